"""The peers' side of `benchmarks.peers`. It runs in their environment, without this project."""

import os
import sys
import time
from collections.abc import Callable
from functools import partial
from importlib import import_module
from typing import Any

import numpy as np

Work = Callable[[], int]
STEPS_A_TURN = 32


def rate_of(work: Work, seconds: float) -> float:
    """Steps in a second of CPU time, which counts every thread of a process on its one core."""
    began, steps = time.process_time(), 0
    while (spent := time.process_time() - began) < seconds:
        steps += work()
    return steps / spent


def pgx_steps(games: int, is_scanned: bool, is_tuned: bool) -> Work:
    """Connect Four, with sampling, step, reset and observation compiled as one function.

    Tuned, it takes JAX's cheapest generator and one draw for each game, in place of Pgx's sampler.
    """
    jax, pgx, extras = map(import_module, ("jax", "pgx", "pgx.experimental"))
    env = pgx.make("connect_four")
    step = jax.vmap(extras.auto_reset(env.step, env.init))

    def sample(key: Any, masks: Any) -> Any:
        if not is_tuned:
            return extras.act_randomly(key, masks)
        counts = masks.cumsum(axis=1)
        return (counts <= jax.random.uniform(key, (games, 1)) * counts[:, -1:]).sum(axis=1)

    def one(carried: Any) -> Any:
        state, key = carried
        key, for_actions, for_games = jax.random.split(key, 3)
        actions = sample(for_actions, state.legal_action_mask)
        return step(state, actions, jax.random.split(for_games, games)), key

    def many(carried: Any) -> Any:
        return jax.lax.scan(lambda own, _: (one(own), None), carried, length=STEPS_A_TURN)[0]

    advance = jax.jit(many if is_scanned else one, donate_argnums=0)
    key = jax.random.key(0, impl="unsafe_rbg" if is_tuned else "threefry2x32")
    carried = jax.jit(jax.vmap(env.init))(jax.random.split(key, games)), key

    def work() -> int:
        nonlocal carried
        for _ in range(1 if is_scanned else STEPS_A_TURN):
            carried = advance(carried)
        jax.block_until_ready(carried)
        return games * STEPS_A_TURN

    return work


def envpool_steps(games: int) -> Work:
    """Backgammon. The step in which it resets a game counts too."""
    env = import_module("envpool").make_gymnasium("Backgammon-v1", num_envs=games, num_threads=1)
    rng, info = np.random.default_rng(0), env.reset()[1]

    def work() -> int:
        nonlocal info
        masks = info["legal_action_mask"]
        rows, legal = np.divmod(np.flatnonzero(masks), masks.shape[1])
        counts = np.bincount(rows, minlength=games)
        picks = counts.cumsum() - counts + (rng.random(games) * counts).astype(np.int64)
        info = env.step(legal.take(picks, mode="clip").astype(np.int32))[-1]
        return games

    return work


PEERS: dict[str, dict[str, Callable[[int], Work]]] = {
    "Pgx's Connect Four": {
        "a step a call": partial(pgx_steps, is_scanned=False, is_tuned=False),
        "scanned": partial(pgx_steps, is_scanned=True, is_tuned=False),
        "a step a call, tuned": partial(pgx_steps, is_scanned=False, is_tuned=True),
        "scanned, tuned": partial(pgx_steps, is_scanned=True, is_tuned=True),
    },
    "EnvPool's Backgammon": {"one thread": envpool_steps},
}


def serve(games: int, seconds: float) -> None:
    """Answer each line of standard input, a peer and its setting, with the rate of one turn."""
    answers, sys.stdout = sys.stdout, sys.stderr
    os.environ["JAX_PLATFORMS"] = "cpu"
    works: dict[str, Work] = {}
    for line in sys.stdin:
        if line not in works:
            peer, setting = line.strip().split("\t")
            works[line] = PEERS[peer][setting](games)
            works[line]()  # it compiles
        print(rate_of(works[line], seconds), file=answers, flush=True)


if __name__ == "__main__":
    serve(int(sys.argv[1]), float(sys.argv[2]))
