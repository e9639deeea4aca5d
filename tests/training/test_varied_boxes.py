"""Every learner trains on varied boxes, and stores them by name."""

import numpy as np
import pytest

import agents
import anachrony_env as an
import training

GAME = an.GameConfig(players=2)
KIND = "features+components"
BRIEF = {"threads": 1, "evaluation": {"games_per_path": 1, "final_games_per_path": 1}}
STUDENT = {"seats_per_round": 4, "hidden": [64], "student_observation": KIND}
PPO = {"observation": KIND, "hidden": [64], "num_games": 4, "rollout": 64, "minibatch": 128}
LEARNERS = [
    ("ppo", 256, PPO),
    ("td", 2, {"seats_per_round": 4, "memory": 1000}),
    ("distillation", 2, STUDENT | {"memory": 1000}),
    ("distillation", 2, STUDENT | {"teacher": "heuristic"}),
    ("expert_iteration", 2, STUDENT | {"trains": "policy", "simulations": 2}),
]


def config_for(tmp_path, learner, steps, settings, **changes):
    file = tmp_path / "run.toml"
    file.write_text(f'learner = "{learner}"\nsteps = {steps}\ngame.players = 3')
    return training.load_config(file, **{learner: settings}, **BRIEF, **changes)


@pytest.mark.parametrize(("learner", "steps", "settings"), LEARNERS)
def test_a_run_knows_its_set_by_name(tmp_path, learner, steps, settings):
    boxes = an.varied(GAME)
    config = config_for(tmp_path, learner, steps, settings, games=list(boxes))
    result = training.train(config, tmp_path / "run", quiet=True)
    assert {row.game for row in result.paths} == {"2 players, 1,000 boxes of train-v1"}
    assert (tmp_path / "run/config.toml").stat().st_size < 3000
    assert training.load_config(tmp_path / "run/config.toml").games == (boxes.config,)
    agent = agents.load(tmp_path / "run")
    assert [game.components for game in agent.checkpoint.games] == ["train-v1"]
    assert agent.checkpoint.observation == ("features" if learner == "td" else KIND)
    assert agent.caveats(boxes[7]) == ()
    for other in GAME, an.varied(GAME, "test").config:
        (caveat,) = agent.caveats(other)
        assert "other component values" in caveat


def test_a_resumed_run_ends_like_an_unbroken_one(tmp_path):
    boxes = an.varied(GAME.replace(paths=["harmony/progress", None]))[:50]
    config = config_for(tmp_path, "ppo", 1500, PPO, games=boxes, path="progress")
    training.train(config, tmp_path / "whole", quiet=True)
    training.train(config, tmp_path / "broken", quiet=True, callback=lambda row: True)
    result = training.train(config, tmp_path / "broken", resume=True, quiet=True)
    assert [row.path for row in result.paths] == ["progress"]
    assert agents.load(tmp_path / "broken").checksum == agents.load(tmp_path / "whole").checksum


@pytest.mark.parametrize("teacher", [{"memory": 1000}, {"teacher": "heuristic"}])
def test_each_game_of_a_teacher_shows_the_values_of_its_own_box(tmp_path, teacher):
    boxes = an.varied(GAME, "train", {"main.purify_water": (1, 7)})
    settings = STUDENT | teacher | {"seats_per_round": 12}
    config = config_for(tmp_path, "distillation", 6, settings, games=boxes)
    learner = training.distillation.create(config.settings, training.Setup(config.games, 6))
    learner.advance()
    learner.close()
    (shown,) = learner.student.memory
    packed = learner.student.network.packing.packed(shown.changes, shown.firsts, shown.legal)
    seen = an.layout(GAME, KIND).view(packed.arrays()[0], "components.main.purify_water")
    assert len({*seen.tolist()}) > 1
    assert {*seen.tolist()} <= {*range(4, 11)}


def test_a_best_response_is_trained_and_measured_in_the_boxes(tmp_path):
    brief = {"steps": 2, "td.seats_per_round": 4, "td.memory": 1000, "evaluation.games_per_path": 1}
    boxes = an.varied(GAME, "test")
    found = training.exploit("greedy", boxes, games=4, changes=brief, out=tmp_path, quiet=True)
    assert found.results.setups[0].fingerprint == boxes.config.fingerprint


def test_a_collector_meets_many_boxes():
    collector = training.Collector("heuristic", an.varied(GAME), 8, observation=KIND)
    seen = collector.collect(moves=8).observations
    assert len(np.unique(an.layout(GAME, KIND).view(seen, "components.main"), axis=0)) == 8
