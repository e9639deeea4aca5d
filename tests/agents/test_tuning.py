import pytest

import anachrony_env as an
from agents.baselines import WEIGHT_FILES, WEIGHT_NAMES, read_weights
from agents.search.lookahead.heuristic import WeightSet

pytest.importorskip("cma")
tuning = pytest.importorskip("training.tune_heuristic")


@pytest.mark.parametrize("weight_set", [WeightSet.CHRONOBOT, WeightSet.REVISED_CHRONOBOT])
def test_the_shipped_weights_are_fitter_than_none(weight_set):
    shipped = read_weights(WEIGHT_FILES[weight_set])
    assert tuning.fitness(weight_set, 0, shipped) > tuning.fitness(weight_set, 0, 0 * shipped) + 10


def test_a_generation_shares_its_deals_with_no_other_and_with_no_measurement():
    shipped = read_weights(WEIGHT_FILES[WeightSet.GENERAL])

    def seeds(weights, generation):
        return {game.seed for game in tuning.play(weights, an.GameConfig(2), 3, generation).games}

    assert seeds(shipped, 0) == seeds(2 * shipped, 0)
    assert len(seeds(shipped, 0) | seeds(shipped, 1)) == 6
    assert min(seeds(shipped, 0)) > 2**40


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
