"""Ray sends an object as a pickle whose arrays arrive in read-only buffers."""

import pickle

import gymnasium
import numpy as np
import pytest

import anachrony_env as an
from anachrony_env.adapters.sb3 import AnachronyVecEnv
from tests.adapters.tables import DUEL, FULL, BatchSpy, vector_env


def sent(value):
    buffers = []
    data = pickle.dumps(value, protocol=5, buffer_callback=buffers.append)
    return pickle.loads(data, buffers=[bytes(buffer.raw()) for buffer in buffers])


@pytest.mark.parametrize(
    "make",
    [
        lambda: an.BatchEnv(FULL, 3, reward="score_delta", keep_finished=True),
        lambda: an.BatchEnv([DUEL, FULL], 1, observation="features"),
        lambda: an.BatchEnv(position=an.Game(DUEL, 0), num_games=2),
        lambda: an.BatchEnv.from_games([an.Game(DUEL, 0)], auto_reset=True),
    ],
)
def test_a_batch_plays_on(make):
    batch = make()
    twin, out = sent((batch, batch.reset()))
    twin.restore(sent(batch.snapshot()))
    for _ in range(300):
        own = batch.step(batch.random_actions())
        out = twin.step(twin.random_actions(), out=out)
        assert np.array_equal(out.observations, own.observations)
    assert np.array_equal(twin.reset().observations, batch.reset().observations)


@pytest.mark.parametrize(
    "make",
    [
        lambda: gymnasium.make("Anachrony/Seat-v0", config=DUEL),
        lambda: vector_env(opponents=BatchSpy(), max_episode_steps=7),
        lambda: vector_env(autoreset_mode="next_step", max_episode_steps=7),
        lambda: AnachronyVecEnv(3, DUEL),
    ],
)
def test_an_env_plays_on(make):
    env = make()
    env.reset()
    for _ in range(20):
        twin, actions = sent(env), env.action_masks().argmax(-1)
        assert np.array_equal(twin.step(actions)[0], env.step(actions)[0])
    twin = sent(env)
    twin.reset()
    env.reset()
    assert np.array_equal(twin.action_masks(), env.action_masks())


@pytest.mark.parametrize("make", [an.env, an.parallel_env])
def test_a_pettingzoo_env_plays_on(make):
    env = make(DUEL)
    env.reset(seed=0)
    twin = sent(env)
    for each in (env, twin):
        action = each.action_space("player_0").sample(each.unwrapped.game.action_mask())
        each.step(action if make is an.env else dict.fromkeys(each.agents, action))
    assert sent(twin.unwrapped.game).to_json() == env.unwrapped.game.to_json()
    assert sent(an.layout(DUEL)).fields == an.layout(DUEL).fields
