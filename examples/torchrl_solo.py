"""Train TorchRL's PPO against the Chronobot: `python examples/torchrl_solo.py`."""

import gymnasium
import torch
import typer
from tensordict.nn import TensorDictModule
from torchrl.collectors import Collector
from torchrl.envs import DTypeCastTransform, GymWrapper, InitTracker, RewardSum
from torchrl.modules import MLP, MaskedCategorical, ProbabilisticActor, ValueOperator
from torchrl.objectives import ClipPPOLoss

import anachrony_env as an
from anachrony_env.adapters.masks import MaskInObservation

FRAMES = 512
LAYOUT = an.layout(an.GameConfig(players=1))


def main(updates: int = 10) -> None:
    game = gymnasium.make("Anachrony/Solo-v0", reward="score_delta")
    inputs = LAYOUT.size
    actions = LAYOUT.action_count
    env = GymWrapper(MaskInObservation(game, mask_key="mask"), categorical_action_encoding=True)
    env = env.append_transform(DTypeCastTransform(torch.int8, torch.bool, ["mask"]))
    env = env.append_transform(RewardSum()).append_transform(InitTracker())

    actor = ProbabilisticActor(
        TensorDictModule(MLP(inputs, actions, num_cells=[64, 64]), ["observation"], ["logits"]),
        in_keys=["logits", "mask"],
        distribution_class=MaskedCategorical,
        return_log_prob=True,
    )
    ppo = ClipPPOLoss(actor, ValueOperator(MLP(inputs, 1, num_cells=[64, 64])))
    optimiser = torch.optim.Adam(ppo.parameters(), lr=1e-3)

    collector = Collector(env, actor, frames_per_batch=FRAMES, total_frames=updates * FRAMES)
    for update, batch in enumerate(collector, 1):
        parts = ppo(batch)
        loss = parts["loss_objective"] + parts["loss_critic"] + parts["loss_entropy"]
        optimiser.zero_grad()
        loss.backward()
        optimiser.step()
        scores = batch["next", "episode_reward"][batch["next", "done"]]
        print(f"update {update}: loss {loss.item():.4f}, mean score {scores.mean():.1f}")
    collector.shutdown()


if __name__ == "__main__":
    typer.run(main)
