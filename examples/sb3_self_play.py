"""Train MaskablePPO against frozen copies of itself: `python examples/sb3_self_play.py`."""

import random
from typing import Any

import typer
from sb3_contrib import MaskablePPO
from sb3_contrib.common.maskable.evaluation import evaluate_policy
from stable_baselines3.common.vec_env import VecMonitor, VecNormalize

import agents
from agents.sb3 import SB3Agent
from anachrony_env.adapters.sb3 import AnachronyVecEnv


def main(
    players: int = 2,
    generations: int = 10,
    steps: int = 40_000,
    games: int = 200,
    out: str = "sb3-self-play.zip",
) -> None:
    """Each generation trains for `steps`, then joins the pool of opponents."""
    table = AnachronyVecEnv(128, players=players, reward="score_delta")
    env = VecNormalize(VecMonitor(table), norm_obs=False)
    settings: dict[str, Any] = {
        "n_steps": 32,
        "batch_size": 512,
        "n_epochs": 2,
        "learning_rate": 1e-3,
    }
    model = MaskablePPO("MlpPolicy", env, seed=0, **settings)
    greedy = agents.load("greedy")
    test = VecMonitor(AnachronyVecEnv(games, players=players, opponents=greedy, reward="margin"))

    pool = []
    draw = random.Random(0)
    for generation in range(1, generations + 1):
        pool.append(SB3Agent(model))
        table.set_opponents(draw.choices(pool[-3:], k=players - 1))
        model.learn(steps, reset_num_timesteps=False).save(out)
        test.seed(1)
        lead, _ = evaluate_policy(model, test, games)
        print(f"generation {generation}: mean lead over greedy {lead:+.1f} VP")


if __name__ == "__main__":
    typer.run(main)
