"""PPO's decisions a second, updates included, beside MaskablePPO with the same network.

python -m benchmarks.learner
"""

import time
from contextlib import closing
from itertools import pairwise
from typing import Any

import gymnasium
import torch
import typer
from sb3_contrib import MaskablePPO
from stable_baselines3.common.torch_layers import BaseFeaturesExtractor
from stable_baselines3.common.vec_env import DummyVecEnv

from anachrony_env import GameConfig
from benchmarks.ppo_rate import ppo_rates
from training.ppo import Settings

SETTINGS = Settings(device="cpu")
PEER_GAMES = 64


class SharedLayers(BaseFeaturesExtractor):
    """The hidden layers that both heads share, as in `training.ppo`."""

    def __init__(self, space: gymnasium.spaces.Box) -> None:
        super().__init__(space, SETTINGS.hidden[-1])
        self.layers = torch.nn.Sequential()
        for inputs, outputs in pairwise([space.shape[0], *SETTINGS.hidden]):
            self.layers.extend([torch.nn.Linear(inputs, outputs), torch.nn.ReLU()])

    def forward(self, observations: torch.Tensor) -> Any:
        return self.layers(observations)


def maskable_rate(threads: int, rounds: int) -> float:
    """With the same decisions a round, minibatches and epochs."""
    torch.set_num_threads(threads)
    decisions = SETTINGS.num_games * SETTINGS.rollout
    with closing(DummyVecEnv([lambda: gymnasium.make("Anachrony/Solo-v0")] * PEER_GAMES)) as games:
        model = MaskablePPO(
            "MlpPolicy",
            games,
            n_steps=decisions // PEER_GAMES,
            batch_size=SETTINGS.minibatch,
            n_epochs=SETTINGS.epochs,
            policy_kwargs={"features_extractor_class": SharedLayers, "net_arch": []},
            device="cpu",
            seed=0,
        )
        model.learn(decisions)
        began = time.perf_counter()
        model.learn(rounds * decisions)
        return rounds * decisions / (time.perf_counter() - began)


def main(threads: int = 2, rounds: int = 10) -> None:
    four, solo = (ppo_rates(GameConfig(n), threads, rounds).overall for n in (4, 1))
    peer = maskable_rate(threads, max(rounds // 5, 1))
    print(f"Decisions a second with updates, on {threads} threads")
    print(f"PPO, four players  {four:>9,.0f}")
    print(f"PPO, solo          {solo:>9,.0f}  ({solo / peer:.1f} times MaskablePPO)")
    print(f"MaskablePPO, solo  {peer:>9,.0f}")


if __name__ == "__main__":
    typer.run(main)
