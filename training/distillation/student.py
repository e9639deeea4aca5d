"""The policy, and how it learns from the demonstrations of the last few rounds."""

import math
from collections import deque
from collections.abc import Sequence
from statistics import fmean

import numpy as np
import torch
from torch import Tensor

from agents.checkpoint import Checkpoint, CheckpointError
from agents.networks.mlp import OTHER_OUTCOMES, OUTCOME, SCORES
from anachrony_env import GameConfig
from anachrony_env.rules.names import MAX_SEATS
from training.collecting.packing import Packed, packing_for, shuffled_pieces
from training.distillation.demonstrations import Demonstrations
from training.distillation.settings import StudentSettings
from training.learner import Snapshot
from training.policy.network import ActorCritic, BuiltInNetwork, find_device
from training.policy.optimiser import Optimiser
from training.policy.user_network import UserNetwork
from training.row_blocks import BLOCK

MAX_GRADIENT_NORM = 1.0
LEAST_LOG = -40.0
"""Smaller probabilities count as this, since a CPU is very slow on tiny floats."""


class Student:
    def __init__(
        self,
        settings: StudentSettings,
        games: Sequence[GameConfig],
        seed: int,
        start: Checkpoint | None,
    ) -> None:
        self.settings = settings
        packing = packing_for(tuple(games), settings.student_observation)
        self.network: ActorCritic
        if settings.network is None:
            self.network = BuiltInNetwork(packing, settings.hidden, OTHER_OUTCOMES.stop, seed)
        else:  # nothing reads its critic of the scores, so that is as small as can be
            self.network = UserNetwork(settings.network, packing, [BLOCK], seed)
        self.network.to(find_device(settings.device, settings.TABLE))
        self.network.rehearse(games[0])
        if start is not None:
            self._start_from(start)
        self.optimiser = Optimiser(self.network.trainable, MAX_GRADIENT_NORM)
        self.memory = deque[Demonstrations](maxlen=settings.student_memory)
        """Each round's demonstrations with their segments shuffled, the latest round first."""

    def _start_from(self, start: Checkpoint) -> None:
        if start.observation == "raw":
            raise CheckpointError(
                f"{start.source} reads the {start.observation} observation, and a student reads "
                'the features; to start from it, set learner = "ppo"'
            )
        if start.observation != self.settings.student_observation:
            raise CheckpointError(
                f"to start from {start.source}, set {self.settings.TABLE}.student_observation = "
                f'"{start.observation}"'
            )
        self.network.start_from(start, self.settings.TABLE)

    def remember(self, games: Sequence[Demonstrations], rng: np.random.Generator) -> None:
        joined = Demonstrations.joined(games)
        (shuffled,) = shuffled_pieces(joined.firsts, 1, rng)
        self.memory.appendleft(joined.rows(shuffled))

    def replay(self, later: int = 0) -> Demonstrations:
        """The next slice of each round in the memory, so that all come up equally often.

        With `later`, it is what would be left for a turn so many rounds from now.
        """
        share = self.settings.student_reuse / self.settings.student_memory
        slices = [
            _segments(demonstrations, start=age * share, stop=(age + 1) * share)
            for age, demonstrations in enumerate(self.memory, later)
            if age < self.settings.student_memory
        ]
        return Demonstrations.joined(slices)

    def learn(self, learning_rate: float, rng: np.random.Generator) -> dict[str, float]:
        """Take one round's gradient steps, and return the mean of each logged number."""
        return _means(self._steps(self.replay(), learning_rate, rng)) if self.memory else {}

    def finish(self, learning_rate: float, rng: np.random.Generator) -> dict[str, float]:
        """Learn from every slice whose turn has not come yet, at a rate that falls to 0."""
        rounds = self.settings.student_memory
        logged = []
        for later in range(rounds):
            logged += self._steps(self.replay(later), learning_rate * (1 - later / rounds), rng)
        return _means(logged)

    def _steps(
        self, replayed: Demonstrations, learning_rate: float, rng: np.random.Generator
    ) -> list[dict[str, float]]:
        if not len(replayed.firsts):
            return []
        network = self.network
        mean = None
        if self.settings.network is None:
            mean = network.mean_inputs(replayed.changes, replayed.firsts)
        batches = max(round(len(replayed.firsts) / self.settings.student_batch_size), 1)
        logged = []
        pieces = list(filter(len, shuffled_pieces(replayed.firsts, batches, rng)))
        for batch in map(replayed.rows, pieces):
            with network.learning():
                logits, values = network(self._packed(batch))
                loss, numbers = distillation_loss(logits, values, batch, self.settings)
                gradients = network.gradients([loss], [torch.ones_like(loss)])
            self.optimiser.step([gradients], learning_rate, mean)
            logged.append(numbers)
        if network.updates_statistics:
            shown = (self._packed(replayed.rows(rows)) for rows in pieces)
            network.update_statistics(shown, seed=int(rng.integers(2**62)))
        return logged

    def _packed(self, batch: Demonstrations) -> Packed:
        return self.network.packing.packed(batch.changes, batch.firsts, batch.legal)

    def snapshot(self) -> Snapshot:
        return {
            "network": self.network.arrays(),
            "optimiser": self.optimiser.snapshot(),
            "memory": [demonstrations.snapshot() for demonstrations in self.memory],
        }

    def restore(self, snapshot: Snapshot) -> None:
        self.network.load_arrays(snapshot["network"])
        self.optimiser.restore(snapshot["optimiser"])
        self.memory.clear()
        self.memory.extend(map(Demonstrations.from_snapshot, snapshot["memory"]))


def _means(logged: Sequence[dict[str, float]]) -> dict[str, float]:
    return {f"student/{name}": fmean(each[name] for each in logged) for name in logged[0]}


def _segments(demonstrations: Demonstrations, start: float, stop: float) -> Demonstrations:
    """The whole segments between two shares of the way through. Beyond 1, they begin again."""
    starts = np.flatnonzero(demonstrations.firsts)
    count = len(demonstrations.firsts)

    def row_at(share: float) -> int:
        laps, segment = divmod(math.ceil(share * len(starts)), len(starts))
        return laps * count + int(starts[segment])

    return demonstrations.rows(np.arange(row_at(start), row_at(stop)) % count)


def distillation_loss(
    logits: Tensor, values: Tensor, batch: Demonstrations, settings: StudentSettings
) -> tuple[Tensor, dict[str, float]]:
    """The mean over the decisions, and the numbers to log. The logits are the legal actions'."""
    rows = torch.as_tensor(batch.legal.rows, device=logits.device)
    regrets = torch.as_tensor(batch.regrets, device=logits.device)
    targets = torch.as_tensor(batch.targets, device=logits.device)
    zeros = logits.new_zeros(len(targets))

    def log_softmax(shifted: Tensor) -> Tensor:
        """Within each decision, of numbers whose highest is 0."""
        totals = zeros.scatter_add(0, rows, shifted.clamp(min=LEAST_LOG).exp())
        return shifted - totals.log().index_select(0, rows)

    highest = zeros.scatter_reduce(0, rows, logits.detach(), "amax", include_self=False)
    shifted = logits - highest.index_select(0, rows)
    logs = log_softmax(shifted)
    labels = log_softmax(-regrets / settings.label_temperature).clamp(min=LEAST_LOG).exp()
    cross_entropy = -labels.dot(logs) / len(targets)
    probabilities = logs.clamp(min=LEAST_LOG).exp()
    regret = probabilities.dot(regrets) / len(targets)
    entropy = -probabilities.dot(logs) / len(targets)
    errors = (values - targets).square().mean(0)
    value_loss = errors[OUTCOME] + errors[OTHER_OUTCOMES].sum() / (MAX_SEATS - 1)
    weights = settings.policy_loss
    loss = (
        weights.cross_entropy * cross_entropy
        + weights.regret * regret
        - weights.entropy * entropy
        + settings.value_weight * value_loss
        + settings.category_weight * errors[SCORES].sum()
    )
    return loss, {
        "cross_entropy": cross_entropy.item(),
        "entropy": entropy.item(),
        "regret": regrets[shifted == 0].mean().item(),
        "value_loss": errors[OUTCOME].item(),
    }
