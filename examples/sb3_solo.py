"""Train MaskablePPO against the Chronobot: `python examples/sb3_solo.py`."""

from typing import Any

import typer
from sb3_contrib import MaskablePPO
from sb3_contrib.common.maskable.evaluation import evaluate_policy
from stable_baselines3.common.vec_env import VecMonitor, VecNormalize

from anachrony_env.adapters.sb3 import AnachronyVecEnv


def solo_games(count: int) -> VecMonitor:
    # Each move earns the VP that it adds, so a game's return is its score.
    return VecMonitor(AnachronyVecEnv(count, players=1, reward="score_delta"))


def main(steps: int = 400_000, games: int = 1000, out: str = "sb3-solo.zip") -> None:
    env = VecNormalize(solo_games(128), norm_obs=False)
    settings: dict[str, Any] = {
        "n_steps": 32,
        "batch_size": 512,
        "n_epochs": 2,
        "learning_rate": 1e-3,
    }
    model = MaskablePPO("MlpPolicy", env, seed=0, verbose=1, **settings)
    model.learn(steps, log_interval=20).save(out)

    test = solo_games(min(games, 250))
    test.seed(1)
    mean, deviation = evaluate_policy(model, test, games)
    print(f"mean score {mean:.1f} (standard error {deviation / games**0.5:.1f}); saved {out}")


if __name__ == "__main__":
    typer.run(main)
