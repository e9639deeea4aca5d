"""PPO's decisions a second, updates included, beside its limit, another checkout and MaskablePPO.

python -m benchmarks.learner [--against FOLDER]
"""

import time
from contextlib import closing
from itertools import pairwise
from pathlib import Path
from typing import Any

import gymnasium
import torch
import typer
from sb3_contrib import MaskablePPO
from stable_baselines3.common.torch_layers import BaseFeaturesExtractor
from stable_baselines3.common.vec_env import DummyVecEnv

from benchmarks.ppo_arithmetic import limits
from benchmarks.ppo_rate import Trial, rate, ratio, timed_rounds
from training.ppo import Settings

SETTINGS = Settings(device="cpu")
PEER_GAMES = 64
WIDE = [256, 256]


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


def main(threads: int = 2, rounds: int = 9, against: Path | None = None, peer: bool = True) -> None:
    """`against` is a checkout of another commit, and `peer` times MaskablePPO too."""
    # Written out, since the other checkout may have other defaults.
    features = {key: value for key, value in SETTINGS if key != "device"}
    raw = features | {"observation": "raw"}
    trials = {
        "features, one thread": Trial(1, features),
        "features": Trial(threads, features),
        **({"features, there": Trial(threads, features, checkout=against)} if against else {}),
        f"features, {WIDE}": Trial(threads, features | {"hidden": WIDE}),
        "raw, one thread": Trial(1, raw),
        "raw": Trial(threads, raw),
        "raw, solo": Trial(threads, raw, players=1),
    }
    timed = dict(zip(trials, timed_rounds([*trials.values()], rounds), strict=True))
    print(f"Decisions a second with updates, on {threads} threads")
    for name, each in timed.items():
        print(f"{name:24}{rate(each):10,.0f}")
    if against:
        print(f"features: {ratio(timed['features'], timed['features, there']):.2f} times {against}")
    for name in ("raw", "features"):
        needed, dense = limits(Settings(device="cpu", observation=name))
        one = timed[f"{name}, one thread"]
        print(
            f"{name}: {ratio(timed[name], one):.2f} times one thread, which reaches "
            f"{rate(one) / needed:.0%} of the {needed:,.0f} that its arithmetic allows "
            f"({dense:,.0f} with dense layers)",
            flush=True,
        )
    if peer:
        theirs = maskable_rate(threads, max(rounds // 4, 1))
        times = rate(timed["raw, solo"]) / theirs
        print(f"MaskablePPO, solo: {theirs:,.0f}; PPO is {times:.1f} times as fast")


if __name__ == "__main__":
    typer.run(main)
