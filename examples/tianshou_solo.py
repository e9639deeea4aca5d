"""Train Tianshou's DQN against the Chronobot: `python examples/tianshou_solo.py`."""

import gymnasium
import typer
from tianshou.algorithm import DQN
from tianshou.algorithm.modelfree.dqn import DiscreteQLearningPolicy
from tianshou.algorithm.optim import AdamOptimizerFactory
from tianshou.data import Collector, VectorReplayBuffer
from tianshou.env import DummyVectorEnv
from tianshou.utils.net.common import Net
from tianshou.utils.torch_utils import policy_within_training_step

import anachrony_env as an
from anachrony_env.adapters.masks import MaskInObservation

GAMES = 4
LAYOUT = an.layout(an.GameConfig(players=1))


def make_env() -> MaskInObservation:
    env = gymnasium.make("Anachrony/Solo-v0", reward="score_delta")
    return MaskInObservation(env, "obs", "mask")


def main(updates: int = 10) -> None:
    actions = make_env().action_space
    net = Net(state_shape=(LAYOUT.size,), action_shape=LAYOUT.action_count, hidden_sizes=[64, 64])
    policy = DiscreteQLearningPolicy(model=net, action_space=actions, eps_training=0.3)
    dqn = DQN(policy=policy, optim=AdamOptimizerFactory(lr=1e-3), target_update_freq=5)
    buffer = VectorReplayBuffer(10_000, GAMES)
    collector = Collector(dqn, DummyVectorEnv([make_env] * GAMES), buffer, exploration_noise=True)
    collector.reset()

    with policy_within_training_step(policy):
        for update in range(1, updates + 1):
            scores = collector.collect(n_episode=GAMES, reset_before_collect=True).returns
            loss = dqn.update(buffer, sample_size=256).loss
            print(f"update {update}: loss {loss:.4f}, mean score {scores.mean():.1f}")


if __name__ == "__main__":
    typer.run(main)
