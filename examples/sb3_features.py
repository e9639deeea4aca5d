"""MaskablePPO on the features, against the Chronobot: `python examples/sb3_features.py`."""

from typing import Any

import numpy as np
import torch
import typer
from gymnasium import Space
from sb3_contrib import MaskablePPO
from stable_baselines3.common.torch_layers import BaseFeaturesExtractor
from stable_baselines3.common.utils import LinearSchedule
from stable_baselines3.common.vec_env import VecMonitor, VecNormalize

import agents
from anachrony_env.adapters.sb3 import AnachronyVecEnv, LevelsExtractor

WIDTH = 128


def solo_games(count: int) -> AnachronyVecEnv:
    # Paid only for its own VP, the policy scores far more and yet seldom wins.
    return AnachronyVecEnv(count, players=1, observation="features", reward="margin")


def random_observations() -> torch.Tensor:
    env = solo_games(16)
    rng = np.random.default_rng(0)
    seen = []
    env.seed(0)
    env.reset()
    for _ in range(256):
        masks = env.action_masks()
        seen.append(np.asarray(env.step((rng.random(masks.shape) * masks).argmax(1))[0]))
    return torch.from_numpy(np.concatenate(seen))


class CentredLevels(BaseFeaturesExtractor):
    """One layer for the actor and the critic, on levels less their mean in random games."""

    mean: torch.Tensor

    def __init__(self, observation_space: Space[Any]) -> None:
        super().__init__(observation_space, WIDTH)
        self.levels = LevelsExtractor(observation_space, most=8)
        self.register_buffer("mean", self.levels(random_observations()).mean(0))
        self.layer = torch.nn.Linear(self.levels.features_dim, WIDTH)

    def forward(self, observations: torch.Tensor) -> torch.Tensor:
        return torch.relu(self.layer(self.levels(observations).sub_(self.mean)))


def main(steps: int = 3_000_000, games: int = 1000, out: str = "sb3-features.zip") -> None:
    model = MaskablePPO(
        "MlpPolicy",
        VecNormalize(VecMonitor(solo_games(256)), norm_obs=False, gamma=1.0),
        n_steps=32,
        batch_size=1024,
        n_epochs=1,
        gamma=1.0,
        gae_lambda=0.9,
        ent_coef=0.02,
        learning_rate=LinearSchedule(1e-3, 0, end_fraction=1),
        policy_kwargs={
            "features_extractor_class": CentredLevels,
            "net_arch": [WIDTH],
            "activation_fn": torch.nn.ReLU,
        },
        seed=0,
        verbose=1,
    )
    model.learn(steps, log_interval=50).save(out)
    results = agents.solo(out, games=games, difficulties="normal", threads=1)
    wins = results.win_rate()
    score = results.mean_score().value
    interval = f"{wins.low:.1%} to {wins.high:.1%}"
    print(f"wins {wins.value:.1%} ({interval}); mean score {score:.1f}; saved {out}")


if __name__ == "__main__":
    typer.run(main)
