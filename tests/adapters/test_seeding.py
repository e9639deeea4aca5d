"""An env's first seed also decides what its action spaces sample."""

import pytest

import anachrony_env as an
from anachrony_env.adapters.gym_env import SeatEnv
from anachrony_env.adapters.sb3 import AnachronyVecEnv
from tests.adapters.tables import DUEL, vector_env

MAKERS = pytest.mark.parametrize(
    "make", [an.env, an.parallel_env, SeatEnv, vector_env, lambda game: AnachronyVecEnv(2, game)]
)


def spaces(env):
    agents = getattr(env, "possible_agents", None)
    return [*map(env.action_space, agents)] if agents else [env.action_space]


def samples(env, seed):
    if isinstance(env, AnachronyVecEnv):
        env.seed(seed)
        env.reset()
    else:
        env.reset(seed=seed)
    return [str([space.sample() for _ in range(8)]) for space in spaces(env)]


@MAKERS
def test_a_seeded_program_samples_alike_but_not_twice_the_same(make):
    env = make(DUEL)
    first = samples(env, 0)
    assert len(set(first)) == len(first)
    assert first == samples(make(DUEL), 0) != samples(make(DUEL), 1)
    assert samples(env, 0) != first


@MAKERS
def test_the_users_own_seed_of_a_space_stands(make):
    envs = make(DUEL), make(DUEL)
    for space in (*spaces(envs[0]), *spaces(envs[1])):
        space.seed(7)
    assert samples(envs[0], 0) == samples(envs[1], 1)


@MAKERS
def test_each_env_has_its_own_metadata(make):
    changed = make(DUEL).metadata
    changed["render_fps"] = 60
    changed["render_modes"].append("mine")
    assert make(DUEL).metadata["render_fps"] == 2
    assert "mine" not in make(DUEL).metadata["render_modes"]
