"""Timing PPO's rounds."""

import time
from contextlib import closing
from typing import NamedTuple

from anachrony_env import GameConfig
from training.learner import Setup
from training.ppo import Settings
from training.ppo.learner import PPO

WARM_UP_ROUNDS = 2


class Rates(NamedTuple):
    """Decisions a second, once everything is compiled and started."""

    overall: float
    collecting: float
    updating: float


def ppo_rates(game: GameConfig, threads: int, rounds: int, ray: str | None = None) -> Rates:
    setup = Setup((game,), steps=10**9, threads=threads, ray=ray)
    with closing(PPO(Settings(device="cpu"), setup)) as learner:
        for _ in range(WARM_UP_ROUNDS):
            learner.advance()
        before, began = learner.steps, time.perf_counter()
        collecting = sum(learner.advance()["time/collecting"] for _ in range(rounds))
        steps, seconds = learner.steps - before, time.perf_counter() - began
    return Rates(steps / seconds, steps / collecting, steps / (seconds - collecting))
