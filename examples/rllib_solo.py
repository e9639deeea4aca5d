"""Train RLlib's PPO against the Chronobot: `python -m examples.rllib_solo`."""

from typing import Any

import gymnasium
import ray
import torch
import typer
from ray.rllib.algorithms.ppo import PPOConfig
from ray.rllib.core import Columns
from ray.rllib.core.rl_module.apis import ValueFunctionAPI
from ray.rllib.core.rl_module.rl_module import RLModuleSpec
from ray.rllib.core.rl_module.torch import TorchRLModule

import anachrony_env as an
from anachrony_env.adapters.masks import MaskInObservation
from benchmarks.local_cluster import local_cluster

LAYOUT = an.layout(an.GameConfig(players=1))


def make_env(config: dict[str, Any]) -> MaskInObservation:
    return MaskInObservation(gymnasium.make("Anachrony/Solo-v0", reward="score_delta"))


class MaskedModule(TorchRLModule, ValueFunctionAPI):
    def setup(self) -> None:
        self.body = torch.nn.Sequential(torch.nn.Linear(LAYOUT.size, 64), torch.nn.Tanh())
        self.policy = torch.nn.Linear(64, LAYOUT.action_count)
        self.value = torch.nn.Linear(64, 1)

    def _forward(self, batch: dict[str, Any], **_: object) -> dict[str, Any]:
        seen = batch[Columns.OBS]
        logits = self.policy(self.body(seen["observation"]))
        return {Columns.ACTION_DIST_INPUTS: logits.masked_fill(seen["action_mask"] == 0, -1e9)}

    def compute_values(self, batch: dict[str, Any], embeddings: object = None) -> torch.Tensor:
        return torch.squeeze(self.value(self.body(batch[Columns.OBS]["observation"])), -1)


def main(updates: int = 10) -> None:
    # RLlib needs a running Ray even with no remote workers. This one stays on loopback.
    with local_cluster(nodes=1) as cluster, ray.init(cluster.address):
        ray.tune.register_env("anachrony", make_env)
        config = (
            PPOConfig()
            # RLlib's checker plays unmasked.
            .environment("anachrony", disable_env_checking=True)
            .env_runners(num_env_runners=0)
            .rl_module(rl_module_spec=RLModuleSpec(module_class=MaskedModule))
            .training(train_batch_size_per_learner=512, num_epochs=2, lr=1e-3)
        )
        ppo = config.build_algo()
        for update in range(1, updates + 1):
            result = ppo.train()
            loss = result["learners"]["default_policy"]["total_loss"]
            score = result["env_runners"]["episode_return_mean"]
            print(f"update {update}: loss {loss:.4f}, mean score {score:.1f}")
        ppo.stop()


if __name__ == "__main__":
    typer.run(main)
