"""`max_episode_steps` and `max_cycles` cut an episode short, in every env."""

from functools import partial

import gymnasium
import numpy as np
import pytest
from gymnasium.error import ResetNeeded
from gymnasium.vector import AutoresetMode
from pettingzoo import test as zoo

import anachrony_env as an
from anachrony_env.adapters.gym_env import SeatEnv
from anachrony_env.adapters.sb3 import AnachronyVecEnv
from tests.adapters.tables import DUEL, SOLO, vector_env

KEYS = pytest.mark.parametrize("key", ["max_episode_steps", "max_cycles"])


@pytest.mark.parametrize(("key", "moves"), [("max_episode_steps", 9), ("max_cycles", 18)])
def test_the_aec_env_truncates_every_agent_at_once(key, moves):
    env = an.env(DUEL, backend="numba", reward="score_delta", **{key: 9})
    for _ in range(2):
        env.reset(seed=0)
        flags, total = [], 0
        for _agent in env.agent_iter():
            observation, reward, over, cut, _ = env.last()
            flags.append((over, cut))
            total += reward
            env.step(None if cut else observation["action_mask"].argmax())
        assert flags == [(False, False)] * moves + [(False, True)] * 2
        assert total == sum(env.game.scores())


@KEYS
def test_the_parallel_env_counts_steps(key):
    env, cuts = an.parallel_env(DUEL, backend="numba", **{key: 5}), []
    observations, _ = env.reset(seed=0)
    while env.agents:
        actions = {agent: seen["action_mask"].argmax() for agent, seen in observations.items()}
        observations, _, over, cut, _ = env.step(actions)
        assert not any(over.values())
        cuts.append(list(cut.values()))
    assert cuts == [[False, False]] * 4 + [[True, True]]


@pytest.mark.filterwarnings("ignore:Observation (is not|space for)", "ignore:Action mask")
def test_pettingzoos_checks_pass_with_a_limit():
    zoo.api_test(an.env(DUEL, backend="numba", max_cycles=4), num_cycles=20)
    zoo.parallel_api_test(an.parallel_env(DUEL, backend="numba", max_cycles=4))


@KEYS
@pytest.mark.parametrize("make", [SeatEnv, partial(gymnasium.make, "Anachrony/Seat-v0")])
def test_a_single_env_counts_the_learners_steps(make, key):
    env = make(config=DUEL, backend="numba", **{key: 3})
    for _ in range(2):
        info, flags = env.reset(seed=0)[1], []
        for _ in range(3):
            _, _, over, cut, info = env.step(info["action_mask"].argmax())
            flags.append((over, cut))
        assert flags == [(False, False), (False, False), (False, True)]
    if make is SeatEnv:
        with pytest.raises(ResetNeeded):
            env.step(info["action_mask"].argmax())


def test_a_game_that_ends_on_its_last_step_is_not_truncated():
    def flags(**limit):
        env, seen = vector_env(SOLO, 1, **limit), []
        env.reset(seed=0)
        while not seen or seen[-1] == (False, False):
            _, _, over, cut, _ = env.step(env.action_masks().argmax(1))
            seen.append((over[0], cut[0]))
        return seen

    whole = flags()
    assert flags(max_episode_steps=len(whole)) == whole


@KEYS
@pytest.mark.parametrize("mode", [AutoresetMode.SAME_STEP, AutoresetMode.NEXT_STEP])
def test_a_vector_env_shows_where_an_endless_one_would_be(mode, key):
    env, endless = vector_env(autoreset_mode=mode, **{key: 3}), vector_env()
    cuts, ends = [], []
    for each in (env, endless):
        each.reset(seed=0)
    for _ in range(7):
        observations, _, over, cut, info = env.step(env.action_masks().argmax(1))
        assert not over.any()
        cuts.append(int(cut.sum()))
        masks = info.get("final_info", info)["action_mask"]
        ends.append((np.stack(info.get("final_obs", observations)), masks))
    same_step = mode is AutoresetMode.SAME_STEP
    assert cuts == ([0, 0, 4, 0, 0, 4, 0] if same_step else [0, 0, 4, 0, 0, 0, 4])
    for _ in range(3):
        observations, *_ = endless.step(endless.action_masks().argmax(1))
    np.testing.assert_equal(ends[2], (observations, endless.action_masks()))


@KEYS
def test_sb3_is_told_to_bootstrap(key):
    env = AnachronyVecEnv(2, DUEL, **{key: 2})
    env.reset()
    assert not env.step(env.action_masks().argmax(1))[2].any()
    observations, _, dones, infos = env.step(env.action_masks().argmax(1))
    assert dones.all()
    assert [info["TimeLimit.truncated"] for info in infos] == [True, True]
    assert not np.array_equal(infos[0]["terminal_observation"], observations[0])


@KEYS
@pytest.mark.parametrize("make", [an.env, an.parallel_env, SeatEnv, vector_env])
@pytest.mark.parametrize("wrong", [0, 2.5, "9", True])
def test_a_bad_limit_is_refused_by_name(make, key, wrong):
    with pytest.raises(an.AnachronyError, match=f"{key} must be an integer from 1"):
        make(**{key: wrong})
