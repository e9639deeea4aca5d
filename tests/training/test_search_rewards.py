"""A search over a trained policy values a finished game as its training did."""

from contextlib import closing

import pytest

import agents
import anachrony_env as an
from agents.evaluator import DenseRewardWarning
from training.learner import Setup
from training.ppo import Settings, create


def stored(folder, reward):
    settings = Settings(reward=reward, num_games=4, hidden=[64])
    with closing(create(settings, Setup((an.GameConfig(2),), steps=10))) as learner:
        learner.checkpoint().save(folder / "weights.safetensors")
    return folder


@pytest.mark.parametrize(("reward", "kind"), [(None, "win"), ("margin", "margin")])
def test_the_runs_reward_is_the_default(tmp_path, reward, kind):
    folder = stored(tmp_path, reward)
    assert agents.load(f"{folder}@4").reward == kind
    assert agents.AfterstateAgent(agents.load(folder)).reward == kind
    assert agents.load(f"{folder}@4,reward=rank").reward == "rank"


def test_values_that_leave_out_what_is_earned_bring_a_warning(tmp_path):
    folder = stored(tmp_path, "score_delta")
    with pytest.warns(DenseRewardWarning, match="trained on a dense reward"):
        agents.load(f"{folder}@4")
    assert agents.load(folder).act(game := an.Game(an.GameConfig(2))) in game.legal_actions()
