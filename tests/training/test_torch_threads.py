"""Training leaves torch with the number of threads that the program gave it."""

import pytest
import tomli_w
import torch

import anachrony_env as an
import training
from training.collecting.collector import Collector
from training.ppo.learner import PPO

SMALL = {
    "ppo": {"hidden": [64], "num_games": 4, "rollout": 8},
    "distillation": {"hidden": [64], "teacher": "champion-v1", "seats_per_round": 2},
}


@pytest.fixture(autouse=True)
def three_threads():
    usual = torch.get_num_threads()
    torch.set_num_threads(3)
    yield
    left = torch.get_num_threads()
    torch.set_num_threads(usual)
    assert left == 3


def train(learner, folder, **settings):
    tables = {
        "learner": learner,
        "steps": 1,
        "game": {"players": 2},
        learner: SMALL[learner] | settings,
        "evaluation": {"games_per_path": 1, "final_games_per_path": 1},
    }
    file = folder / "run.toml"
    file.write_text(tomli_w.dumps(tables))
    return training.train(training.load_config(file), folder / "run", quiet=True)


@pytest.mark.parametrize("learner", SMALL)
def test_after_a_run_and_after_a_refusal(learner, tmp_path):
    with pytest.raises(an.ConfigError, match="no such device"):
        train(learner, tmp_path, device="cuda:99")
    assert torch.get_num_threads() == 3
    assert train(learner, tmp_path).steps > 0


def test_after_an_error_in_a_round(tmp_path, monkeypatch):
    def advance(_):
        raise RuntimeError(f"{torch.get_num_threads()} thread")

    monkeypatch.setattr(PPO, "advance", advance)
    with pytest.raises(RuntimeError, match="1 thread"):
        train("ppo", tmp_path)


def test_after_collecting():
    assert len(Collector("champion-policy", an.GameConfig(2), 2).collect(8).actions)
