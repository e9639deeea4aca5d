import pytest

import agents
import anachrony_env as an
from agents.baselines import WEIGHT_FILES, WEIGHT_NAMES, read_weights
from agents.search.lookahead.heuristic import WeightSet

pytest.importorskip("cma")
tuning = pytest.importorskip("training.tune_heuristic")


def test_the_fitness_counts_each_games_final_scores_once():
    config = an.GameConfig(1, opponent="chronossus")
    batch, agent = an.BatchEnv(config, 4, 7, auto_reset=False), agents.load("heuristic")
    while not all(batch.game(row).is_over for row in range(4)):
        batch.step(agent.act_batch(batch))
    found = tuning.final_scores(agents.load("heuristic"), config, 4, 7)
    assert found.tolist() == [batch.game(row).scores() for row in range(4)]


@pytest.mark.parametrize("opponent", ["revised_chronobot", "chronossus"])
def test_tuning_writes_only_that_opponents_set(opponent, tmp_path, monkeypatch):
    files = WEIGHT_FILES | {
        each: tmp_path / f"{each.name.lower()}.toml" for each in [*WeightSet][1:]
    }
    monkeypatch.setattr(tuning, "WEIGHT_FILES", files)
    monkeypatch.setattr(tuning, "fitness", lambda _, seed, weights: weights.sum())
    tuning.main(opponent=opponent, generations=3, threads=1)
    (file,) = tmp_path.iterdir()
    tuned = read_weights(file)
    assert file.stem == opponent
    assert tuned.sum() > read_weights(files[WeightSet.GENERAL]).sum()
    assert (tuned[WEIGHT_NAMES.index("objective_reached_share")] != 0) == (opponent == "chronossus")
