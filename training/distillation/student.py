"""The policy, and how it learns from the lessons of the last few rounds."""

from collections import deque
from collections.abc import Sequence
from statistics import fmean

import numpy as np
import torch

from agents.networks.mlp import OTHER_OUTCOMES, SCORES
from anachrony_env import GameConfig
from anachrony_env.native.record import Floats
from anachrony_env.rules.names import MAX_SEATS
from training.collecting.packing import shuffled_pieces
from training.distillation.lessons import Lessons
from training.distillation.settings import DistillationSettings
from training.learner import Snapshot
from training.ppo.adam import Adam
from training.ppo.centring import Centring
from training.ppo.network import find_device, new_network
from training.ppo.settings import PPOSettings

MAX_GRADIENT_NORM = 1.0


class Student:
    def __init__(
        self, settings: DistillationSettings, games: Sequence[GameConfig], seed: int
    ) -> None:
        # The network is too small for torch's own threads.
        torch.set_num_threads(1)
        device = str(find_device(settings.device, settings.TABLE))
        shape = PPOSettings(observation="features", hidden=settings.hidden, device=device)
        self.settings, self.network = settings, new_network(games, shape, seed)
        self.optimiser = Adam(self.network.trainable, MAX_GRADIENT_NORM, threads=1)
        self.memory = deque[Lessons](maxlen=settings.student_memory)
        """Each round's lessons with their segments shuffled, the latest round first."""
        self.critic_weights = np.full(OTHER_OUTCOMES.stop, settings.value_weight, np.float32)
        self.critic_weights[SCORES] = settings.category_weight
        self.critic_weights[OTHER_OUTCOMES] /= MAX_SEATS - 1

    def remember(self, games: Sequence[Lessons], rng: np.random.Generator) -> None:
        lessons = Lessons.joined(games)
        self.memory.appendleft(lessons.rows(shuffled_pieces(lessons.firsts, 1, rng)[0]))

    def due(self) -> Lessons:
        """The next part of each round, so that every lesson comes up equally often."""
        share, parts = self.settings.student_reuse / self.settings.student_memory, []
        for age, lessons in enumerate(self.memory):
            starts, count = np.flatnonzero(lessons.firsts), len(lessons.firsts)
            turns, places = np.divmod(
                np.ceil(np.array([age, age + 1]) * share * len(starts)).astype(int), len(starts)
            )
            parts.append(lessons.rows(np.arange(*turns * count + starts[places]) % count))
        return Lessons.joined(parts)

    def learn(self, learning_rate: float, rng: np.random.Generator) -> dict[str, float]:
        """Take one round's gradient steps, and return the mean of each logged number."""
        if not self.memory:
            return {}
        lessons, network, logged = self.due(), self.network, []
        centring = Centring(network, lessons.changes, lessons.firsts)
        batches = max(round(len(lessons.firsts) / self.settings.student_batch_size), 1)
        for rows in filter(len, shuffled_pieces(lessons.firsts, batches, rng)):
            batch = lessons.rows(rows)
            outputs = network(batch.seen(network.packing))
            logits, values = (output.detach().cpu().numpy() for output in outputs)
            numbers, by_logits = self.policy_loss(logits, batch)
            errors = values - batch.targets
            by_values = errors * (2 / len(rows) * self.critic_weights)
            gradients = network.gradients(outputs, [by_logits, by_values])
            centring.centre(gradients)
            with centring.stepping():
                self.optimiser.step([gradients], learning_rate)
            logged.append(numbers | {"value_loss": float(np.square(errors[:, 0]).mean())})
        return {f"student/{name}": fmean(each[name] for each in logged) for name in logged[0]}

    def policy_loss(self, logits: Floats, batch: Lessons) -> tuple[dict[str, float], Floats]:
        """The numbers to log, and the gradient by the legal actions' logits.

        The loss is the cross-entropy from the teacher's softmax, plus the policy's mean regret.
        """
        starts, rows, regrets = batch.legal.starts[:-1], batch.legal.rows, batch.regrets

        def softmax(shifted: Floats) -> Floats:
            odds = np.exp(np.maximum(shifted, -40))
            return np.asarray(odds / np.add.reduceat(odds, starts)[rows])

        shifted = logits - np.maximum.reduceat(logits, starts)[rows]
        policy, labels = softmax(shifted), softmax(regrets / -self.settings.label_temperature)
        surprise = regrets - np.add.reduceat(policy * regrets, starts)[rows]
        gradient = policy - labels + self.settings.regret_weight * policy * surprise
        numbers = {
            "cross_entropy": float(labels @ -np.log(policy)) / len(starts),
            "regret": float(regrets[shifted == 0].mean()),
        }
        return numbers, gradient / np.float32(len(starts))

    def snapshot(self) -> Snapshot:
        return {
            "network": self.network.arrays(),
            "optimiser": self.optimiser.snapshot(),
            "memory": [lessons.snapshot() for lessons in self.memory],
        }

    def restore(self, snapshot: Snapshot) -> None:
        self.network.load_arrays(snapshot["network"])
        self.optimiser.restore(snapshot["optimiser"])
        self.memory.clear()
        self.memory.extend(map(Lessons.from_snapshot, snapshot["memory"]))
