"""The rounds of distillation. The student learns on one thread while the others play."""

import math
from dataclasses import replace

import numpy as np

import agents
from agents.checkpoint import Checkpoint, CheckpointError
from agents.networks.mlp import policy_layers
from agents.policy import PolicyAgent
from agents.value import ValueAgent
from anachrony_env import AnachronyError, ConfigError
from training.distillation.lessons import LessonPacker
from training.distillation.settings import DistillationSettings
from training.distillation.student import Student
from training.learner import Setup, Snapshot
from training.td.learner import TDLearner


class Distillation:
    """A step is one game of the teacher's. The result does not depend on the number of threads."""

    def __init__(self, settings: DistillationSettings, setup: Setup) -> None:
        self.settings, self.setup = settings, setup
        self.student = Student(settings, setup.games, setup.seed)
        if setup.start is not None:
            _check_start(settings, setup.start)
            self.student.network.start_from(setup.start)
        self.teacher = TDLearner(settings, replace(setup, start=_teacher(settings, setup)))

    @property
    def steps(self) -> int:
        return self.teacher.steps

    def advance(self) -> dict[str, float]:
        settings, teacher, student = self.settings, self.teacher, self.student
        rng = np.random.default_rng([self.setup.seed, teacher.rounds])
        learning_rate = teacher.scheduled(settings.student_learning_rate, 0)
        learning = teacher.threads.submit(student.learn, learning_rate, rng)
        pack = LessonPacker(student.network.packing, teacher.spread)
        numbers, games = teacher.play(pack) if settings.teacher else teacher.learn(pack)
        numbers |= learning.result()
        if not all(map(math.isfinite, numbers.values())):
            raise AnachronyError("training has diverged; lower the learning rates")
        student.remember([game.packed for game in games], rng)
        return numbers

    def checkpoint(self) -> Checkpoint:
        return replace(self.student.network.checkpoint(self.setup.games), extras={"reward": "win"})

    def agent(self) -> PolicyAgent:
        return PolicyAgent(self.checkpoint())

    def snapshot(self) -> Snapshot:
        return {"teacher": self.teacher.snapshot(), "student": self.student.snapshot()}

    def restore(self, snapshot: Snapshot) -> None:
        self.teacher.restore(snapshot["teacher"])
        self.student.restore(snapshot["student"])

    def close(self) -> None:
        self.teacher.close()


def _check_start(settings: DistillationSettings, start: Checkpoint) -> None:
    if (start.architecture, start.observation) != ("mlp", "features"):
        raise CheckpointError(
            f"start_from is the student, and {start.source} is not a built-in policy on the "
            "features; a value network goes in distillation.teacher"
        )
    if (hidden := [len(bias) for _, bias in policy_layers(start)[:-1]]) != settings.hidden:
        raise CheckpointError(f"to start from {start.source}, set distillation.hidden = {hidden}")


def _teacher(settings: DistillationSettings, setup: Setup) -> Checkpoint | None:
    if settings.teacher is None:
        return None
    teacher = agents.load(settings.teacher)
    if not isinstance(teacher, ValueAgent):
        raise ConfigError(
            f"distillation.teacher must be champion or a value checkpoint, not {settings.teacher}"
        )
    for game in setup.games:
        teacher.check(game)
    return teacher.checkpoint
