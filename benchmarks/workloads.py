"""The work that the engine's benchmarks time. It also runs on the first release."""

import random
import time
from collections.abc import Callable, Sequence
from statistics import median
from typing import Any

import anachrony_env as an

Work = Callable[[], int]
"""Does a little work, and returns how many units it did."""

MODULES = ("doomsday", "pioneers", "guardians")
WARM_UP_STEPS = 300
"""Enough to spread a batch's games over all Eras."""


def steps_of(batch: an.BatchEnv) -> Work:
    """Random steps with fresh arrays. Like any user's loop, it holds the last Step meanwhile."""
    out = batch.observe()

    def work() -> int:
        nonlocal out
        out = batch.step(batch.random_actions())
        return batch.num_games

    return work


def batch_under_way(config: an.GameConfig, games: int = 1024, **options: Any) -> an.BatchEnv:
    batch = an.BatchEnv(config, games, **options)
    for _ in range(WARM_UP_STEPS):
        batch.step(batch.random_actions())
    return batch


def batch_steps(config: an.GameConfig, games: int = 1024, **options: Any) -> Work:
    return steps_of(batch_under_way(config, games, **options))


def hanabi_steps() -> Work:
    import pyspiel

    hanabi, rng = pyspiel.load_game("hanabi"), random.Random(0)

    def work() -> int:
        state, decisions = hanabi.new_initial_state(), 0
        while not state.is_terminal():
            if not state.is_chance_node():
                state.observation_tensor()
                state.legal_actions_mask()
                decisions += 1
            state.apply_action(rng.choice(state.legal_actions()))
        return decisions

    return work


def aec_steps(env: Any) -> Work:
    rng = random.Random(0)
    env.reset(seed=0)

    def work() -> int:
        env.reset()
        decisions = 0
        for _ in env.agent_iter():
            observation, _, terminated, truncated, _ = env.last()
            if terminated or truncated:
                env.step(None)
            else:
                legal = observation["action_mask"].nonzero()[0]
                env.step(int(legal[rng.randrange(len(legal))]))
                decisions += 1
        return decisions

    return work


def clones(state: Any) -> Work:
    def work() -> int:
        for _ in range(1000):
            state.clone()
        return 1000

    return work


def rate_of(work: Work, seconds: float, pause: float = 0) -> float:
    """Units a second in one turn. A pause before each call keeps the core busy, and is untimed."""
    end, units, spent = time.perf_counter() + seconds, 0, 0.0
    while (now := time.perf_counter()) < end or not units:
        while (began := time.perf_counter()) < now + pause:
            pass
        units += work()
        spent += time.perf_counter() - began
    return units / spent


def ratio_of(rates: Sequence[float], others: Sequence[float]) -> float:
    """The median over pairs of neighbouring turns, which a drifting machine affects least."""
    return median(rate / other for rate, other in zip(rates, others, strict=True))
