import json

import pytest

import agents
import anachrony_env as an
import training
from anachrony_env.rules.names import EVACUATIONS
from training.games import game_labels
from training.metrics import read_metrics

pytestmark = pytest.mark.filterwarnings("ignore::anachrony_env.StandInWarning")
LEARNERS = {
    "ppo": "ppo = { hidden = [64], num_games = 8, rollout = 16, minibatch = 64 }",
    "td": "td = { seats_per_round = 2, breadth = 2, memory = 1000 }",
}
GAMES = {
    "Revised Chronobot": "opponent = 'revised_chronobot'\nchallenges = 'all'\nhandicap = 5",
    "Chronossus": "opponent = 'chronossus'\nchallenges = ['b_sides']\naction_tiles = 'random'\n"
    "modules = ['doomsday']\nvariants = ['more_experiments']",
}


@pytest.mark.parametrize("opponent", GAMES)
@pytest.mark.parametrize("learner", LEARNERS)
def test_each_learner_trains_evaluates_and_resumes_against_each(learner, opponent, tmp_path):
    file, out = tmp_path / "run.toml", tmp_path / "run"
    file.write_text(
        f"learner = '{learner}'\nsteps = 3\nthreads = 1\n{LEARNERS[learner]}\n"
        "evaluation = { games_per_path = 1, final_games_per_path = 1, every = 999 }\n"
        f"[game]\nplayers = 1\n{GAMES[opponent]}"
    )
    config = training.load_config(file)
    result = training.train(config, out, quiet=True)
    assert [row.opponent for row in result.paths] == [opponent] * 4
    assert all(row.opponent_score > 5 for row in result.paths)
    assert "normal" not in json.dumps(read_metrics(out)) + (out / "results.json").read_text()
    stored = training.load_config(out / "config.toml")
    assert stored.games == config.games
    assert training.train(stored, out, resume=True, quiet=True).paths == result.paths
    game = an.Game(config.games[0], 0)
    assert agents.load(out).act(game) in game.legal_actions()


def test_solo_games_that_differ_are_logged_apart():
    chronossus = an.GameConfig(players=1, opponent="chronossus")
    games = [an.GameConfig(players=1), an.GameConfig(players=1, handicap=5), chronossus]
    games += [chronossus.replace(challenges=name) for name in ("all", "b_sides")]
    games += [chronossus.replace(action_tiles=t) for t in ("random", chronossus.slot_tiles[::-1])]
    labels = [*game_labels(games).values()]
    assert len(set(labels)) == len(games)
    assert labels[:3] == ["solo normal", "solo normal, handicap 5", "solo chronossus"]
    assert labels[3] == "solo chronossus, all challenges"


def test_games_that_differ_in_anything_have_different_names():
    many = [{f"buildings.{number}.vp": vp for number in (101, 102, 103)} for vp in (7, 8)]
    changes = [
        {},
        {"paths": ["harmony", None]},
        {"paths": [None, "harmony"]},
        {"leaders": ["wolfe", None]},
        {"evacuations": [EVACUATIONS[0], None]},
        *({"components": values} for values in [{"main.purify_water": 4}, *many]),
    ]
    labels = [*game_labels(an.GameConfig(2, **change) for change in changes).values()]
    assert len(set(labels)) == len(changes)
    assert labels[:2] == ["2 players", "2 players, paths harmony any"]
