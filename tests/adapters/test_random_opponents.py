"""Against random opponents, a seed gives a vector env the games that it gave in the release."""

from hashlib import sha256

import gymnasium
import numpy as np
import pytest

CASES = {
    "10dfb948959b": {"num_envs": 8},
    "837908e2911d": {"num_envs": 330, "players": 2, "threads": 2, "reward": "score_delta"},
    "6dd8e73b6453": {
        "num_envs": 8,
        "players": 3,
        "autoreset_mode": "next_step",
        "reward": "margin",
    },
    "3165b6e74a68": {
        "num_envs": 9,
        "players": 2,
        "observation": "features",
        "max_episode_steps": 70,
    },
}
"""By the digest that 46144de gives."""


def digest_of(options):
    env, digest = gymnasium.make_vec("Anachrony/Seat-v0", **options), sha256()
    info = env.reset(seed=3)[1]
    for step in range(160):
        counts = info["action_mask"].cumsum(axis=1)
        *arrays, info = env.step((counts > step % counts[:, -1:].clip(min=1)).argmax(axis=1))
        for array in (np.rint(arrays[0][:9] * 1000), *arrays[1:], info["seat"]):
            digest.update(array.tobytes())
    env.close()
    return digest.hexdigest()[:12]


@pytest.mark.parametrize("released", CASES)
def test_the_games_are_those_of_the_release(released):
    assert digest_of(CASES[released]) == released
