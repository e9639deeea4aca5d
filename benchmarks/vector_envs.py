"""The vector envs beside the single Gymnasium env, for each game that is stepped.

    python -m benchmarks.vector_envs [--games 8]

The games have four players and all modules. The learner plays a random legal action.
"""

import warnings
from typing import Any

import gymnasium
import numpy as np
import typer

import agents
import anachrony_env as an
from anachrony_env.adapters.sb3 import AnachronyVecEnv
from benchmarks.engine import compare
from benchmarks.workloads import MODULES, Work

ID = "Anachrony/Seat-v0"


def single_steps(**options: Any) -> Work:
    env, rng = gymnasium.make(ID, backend="numba", **options), np.random.default_rng(0)
    info = env.reset(seed=0)[1]

    def work() -> int:
        nonlocal info
        legal = info["action_mask"].nonzero()[0]
        _, _, is_over, _, info = env.step(legal[int(rng.random() * len(legal))])
        if is_over:
            info = env.reset()[1]
        return 1

    return work


def vector_steps(env: Any) -> Work:
    rng = np.random.default_rng(0)
    env.reset()

    def work() -> int:
        masks = env.action_masks()
        env.step((masks * (1 + rng.random(masks.shape, np.float32))).argmax(axis=1))
        return len(masks)

    return work


def main(games: int = 8, rounds: int = 11, seconds: float = 0.1) -> None:
    with warnings.catch_warnings(action="ignore"):
        config = an.GameConfig(players=4, modules=MODULES)
    works, pairs = {}, []
    for name in (None, "random", "greedy", "heuristic", "champion", "champion-policy"):
        options: dict[str, Any] = {"config": config, "opponents": name and agents.load(name)}
        single = f"Single env, opponents={name}"
        works[single] = single_steps(**options)
        for kind, env in (
            ("Gymnasium", gymnasium.make_vec(ID, games, **options)),
            ("SB3", AnachronyVecEnv(games, **options)),
        ):
            works[f"{kind}, opponents={name}"] = vector_steps(env)
            pairs.append((f"{kind}, opponents={name}", single))
    compare(works, pairs, rounds, seconds)


if __name__ == "__main__":
    typer.run(main)
