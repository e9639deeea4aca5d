"""The rounds of distillation. The student learns on one thread while the others play."""

import math
from contextlib import ExitStack
from dataclasses import replace
from functools import partial

import numpy as np

from agents.checkpoint import Checkpoint, CheckpointError
from agents.policy import PolicyAgent
from agents.value import ValueAgent
from anachrony_env import AnachronyError
from training.collecting.agent_policy import require_action_values
from training.collecting.opponents import load_player
from training.distillation.demonstrations import packed_records
from training.distillation.settings import DistillationSettings
from training.distillation.student import Student
from training.distillation.teacher import AgentTeacher
from training.learner import Setup, Snapshot
from training.policy.threads import use_one_torch_thread
from training.td.jobs import SelfPlayGame
from training.td.learner import TDLearner
from training.td.rounds import Rounds


class Distillation:
    """A step is one game of the teacher's. The result does not depend on the number of threads."""

    def __init__(self, settings: DistillationSettings, setup: Setup) -> None:
        self.settings = settings
        self.setup = setup
        with ExitStack() as held:
            use_one_torch_thread(held)
            self._prepare(settings, setup)
            held.callback(self.games.close)
            self._held = held.pop_all()

    def _prepare(self, settings: DistillationSettings, setup: Setup) -> None:
        self.student = Student(settings, setup.games, setup.seed)
        if setup.start is not None:
            _check_start(setup.start)
            self.student.network.start_from(setup.start, settings.TABLE)
        self.teacher = None
        if settings.teacher is not None:
            self.teacher = load_player(settings.teacher, setup.games)
            require_action_values(self.teacher, "distillation.teacher")
        self.games: Rounds
        if self.teacher is None or isinstance(self.teacher, ValueAgent):
            start = None if self.teacher is None else self.teacher.checkpoint
            self.games = TDLearner(settings, replace(setup, start=start))
        else:
            self.games = Rounds(settings, setup)

    @property
    def steps(self) -> int:
        return self.games.steps

    def advance(self) -> dict[str, float]:
        rng = np.random.default_rng([self.setup.seed, self.games.rounds])
        learning_rate = self.games.scheduled(self.settings.student_learning_rate, 0)
        learning = self.games.threads.submit(self.student.learn, learning_rate, rng)
        numbers, games = self._demonstrate()
        numbers |= learning.result()
        self.student.remember([game.packed for game in games], rng)
        if self.games.ends_run(games):
            numbers |= self.student.finish(learning_rate, rng)
        if not all(map(math.isfinite, numbers.values())):
            raise AnachronyError("training has diverged; lower the learning rates")
        return numbers

    def _demonstrate(self) -> tuple[dict[str, float], list[SelfPlayGame]]:
        packing = self.student.network.packing
        if not isinstance(self.games, TDLearner):
            assert self.teacher is not None
            teacher = AgentTeacher(self.teacher, packing)
            return self.games.play(lambda game: teacher)
        pack = partial(packed_records, packing)
        return self.games.learn(pack) if self.teacher is None else self.games.play_networks(pack)

    def checkpoint(self) -> Checkpoint:
        predicts_scores = self.settings.category_weight > 0
        return self.student.network.checkpoint(self.setup.games, "win", predicts_scores)

    def agent(self) -> PolicyAgent:
        return PolicyAgent(self.checkpoint())

    def snapshot(self) -> Snapshot:
        return {"teacher": self.games.snapshot(), "student": self.student.snapshot()}

    def restore(self, snapshot: Snapshot) -> None:
        self.games.restore(snapshot["teacher"])
        self.student.restore(snapshot["student"])

    def close(self) -> None:
        self._held.close()


def _check_start(start: Checkpoint) -> None:
    if (start.architecture, start.observation) != ("mlp", "features"):
        raise CheckpointError(
            f"start_from is the student, and {start.source} is not a built-in policy on the "
            "features; a value network goes in distillation.teacher"
        )
