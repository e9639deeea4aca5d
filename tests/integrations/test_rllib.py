import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env

from tests.integrations.training_examples import check_trains_legally


def test_the_example_trains_without_an_illegal_move(monkeypatch, capsys, tmp_path):
    # RLlib would leave a log folder in the home folder.
    monkeypatch.setattr("ray.tune.trainable.trainable.DEFAULT_STORAGE_PATH", str(tmp_path))
    check_trains_legally("rllib_solo", monkeypatch, capsys)


@pytest.mark.parametrize("name", ["anachrony_env:Anachrony/Solo-v0", "Anachrony/Seat-v0"])
def test_the_envs_work_on_the_gymnasium_release_that_rllib_pins(name):
    check_env(gymnasium.make(name, illegal="forfeit"), skip_render_check=True)
    envs, ended = gymnasium.make_vec(name, 2), np.zeros(2, bool)
    envs.reset(seed=0)
    while not ended.any():
        _, _, ended, _, info = envs.step(envs.action_masks().argmax(1))
    assert info["_final_obs"].tolist() == ended.tolist()
