"""A search over a trained policy values a finished game as its training did."""

from contextlib import closing

import pytest

import agents
import anachrony_env as an
from tests.measuring import bots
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
    assert agents.TreeSearch(agents.load(folder)).reward == kind
    assert agents.AfterstateAgent(agents.load(folder)).reward == kind
    assert agents.load(f"{folder}@4,reward=rank").reward == "rank"


def test_a_policy_that_learned_a_dense_reward_is_searched_by_its_scores(tmp_path):
    assert agents.load(f"{stored(tmp_path, 'score_delta')}@4").reward == "score_delta"


@pytest.mark.parametrize(
    "search", [agents.TreeSearch, agents.AfterstateAgent, agents.RolloutSearch]
)
def test_values_that_leave_out_what_is_earned_are_refused(search):
    network = bots.Leads()
    network.reward = "dense"
    with pytest.raises(an.AnachronyError, match="trained on a dense reward"):
        search(network)
