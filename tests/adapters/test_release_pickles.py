"""Gymnasium and SB3 envs that release ae43ff0 pickled in the middle of a game play on alike."""

import gzip
import hashlib
import pickle
from pathlib import Path

import numpy as np
import pytest

PICKLES = Path(__file__).parents[1] / "samples" / "pickles-v1"


def play_on(env):
    """A digest of 300 steps, which cover the ends of several games."""
    digest = hashlib.sha256()
    for _ in range(300):
        observation, reward, over, *_ = env.step(env.action_masks().argmax(-1))
        digest.update(np.round(observation * 1000).astype("<i2").tobytes())
        digest.update(np.asarray(reward, "<f4").tobytes())
        if over is True:
            env.reset()
    return digest.hexdigest()[:16]


@pytest.mark.parametrize(
    ("name", "played"),
    [
        ("gym-seat", "f1acc5bb96326108"),
        ("gym-vector", "86b65d71f1ad049a"),
        ("sb3-vector", "13ec3dfe32ec88f8"),
    ],
)
def test_it_plays_on_as_it_did_on_that_release(name, played):
    env = pickle.loads(gzip.decompress((PICKLES / f"{name}.pkl.gz").read_bytes()))
    assert play_on(env) == played
    env.reset()
    assert env.action_masks().any()
