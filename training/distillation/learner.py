"""The rounds of a student. It learns on one thread while the others play its teacher's games."""

import math
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import replace
from functools import partial
from typing import Generic, TypeAlias, TypeVar

import numpy as np

from agents.checkpoint import Arrays, Checkpoint, CheckpointError
from agents.policy import PolicyAgent
from agents.value import ValueAgent
from anachrony_env import AnachronyError
from anachrony_env.encoding.observation import WITH_COMPONENTS
from training.collecting.agent_policy import require_action_values
from training.distillation.demonstrations import packed_records
from training.distillation.settings import DistillationSettings, StudentSettings
from training.distillation.student import Student
from training.distillation.teacher import AgentTeacher
from training.learner import Setup, Snapshot
from training.policy.threads import use_one_torch_thread
from training.pool import load_player
from training.td.jobs import SelfPlayGame
from training.td.learner import TDLearner
from training.td.rounds import Rounds

S = TypeVar("S", bound=StudentSettings)
Lesson: TypeAlias = Callable[[], tuple[dict[str, float], list[SelfPlayGame]]]
"""Plays one round, and gives the numbers to log and the games."""


class StudentLearner(Generic[S]):
    """A step is one game of the teacher's. The result does not depend on the number of threads."""

    reward: str | None = "win"
    """What the critic learns."""

    def __init__(self, settings: S, setup: Setup) -> None:
        self.settings = settings
        self.setup = setup
        if setup.start is not None and setup.start.kind != "policy":
            raise CheckpointError(
                f"start_from is the student, and {setup.start.source} is not a policy; "
                "a value network goes in distillation.teacher"
            )
        with ExitStack() as held:
            use_one_torch_thread(held)
            self.student = Student(settings, setup.games, setup.seed, setup.start)
            self.games = self._rounds(held)
            self.games.shows_components = settings.student_observation == WITH_COMPONENTS
            held.callback(self.games.close)
            self._held = held.pop_all()

    def _rounds(self, held: ExitStack) -> Rounds:
        raise NotImplementedError

    def _lesson(self) -> Lesson:
        """It is called before the student starts on the round's steps."""
        raise NotImplementedError

    @property
    def steps(self) -> int:
        return self.games.steps

    def advance(self) -> dict[str, float]:
        rng = np.random.default_rng([self.setup.seed, self.games.rounds])
        learning_rate = self.games.scheduled(self.settings.student_learning_rate, 0)
        self.games.seat_opponents(lambda: self.checkpoint().weights, self._past_self)
        lesson = self._lesson()
        learning = self.games.threads.submit(self.student.learn, learning_rate, rng)
        numbers, games = lesson()
        numbers |= learning.result()
        self.student.remember([game.packed for game in games], rng)
        if self.games.ends_run(games):
            numbers |= self.student.finish(learning_rate, rng)
        if not all(map(math.isfinite, numbers.values())):
            raise AnachronyError("training has diverged; lower the learning rates")
        return numbers

    def checkpoint(self) -> Checkpoint:
        predicts_scores = self.settings.category_weight > 0
        return self.student.network.checkpoint(self.setup.games, self.reward, predicts_scores)

    def agent(self) -> PolicyAgent:
        return PolicyAgent(self.checkpoint(), network=self.settings.network)

    def _past_self(self, arrays: Arrays) -> PolicyAgent:
        past = replace(self.checkpoint(), weights=arrays)
        return PolicyAgent(past, temperature=1, network=self.settings.network)

    def snapshot(self) -> Snapshot:
        return {"teacher": self.games.snapshot(), "student": self.student.snapshot()}

    def restore(self, snapshot: Snapshot) -> None:
        self.games.restore(snapshot["teacher"])
        self.student.restore(snapshot["student"])

    def close(self) -> None:
        self._held.close()


class Distillation(StudentLearner[DistillationSettings]):
    def _rounds(self, held: ExitStack) -> Rounds:
        setup = self.setup
        if setup.pool.settings.past_share and self.student.network.takes_one_thread:
            setup = replace(setup, threads=1)
        self.teacher = None
        if self.settings.teacher is not None:
            self.teacher = load_player(self.settings.teacher, self.setup.games)
            require_action_values(self.teacher, "distillation.teacher")
        if self.teacher is None or isinstance(self.teacher, ValueAgent):
            start = None if self.teacher is None else self.teacher.checkpoint
            return TDLearner(self.settings, replace(setup, start=start))
        return Rounds(self.settings, setup)

    def _lesson(self) -> Lesson:
        packing = self.student.network.packing
        if not isinstance(self.games, TDLearner):
            assert self.teacher is not None
            teacher = AgentTeacher(self.teacher, packing)
            return partial(self.games.play, lambda game: teacher)
        play = self.games.learn if self.teacher is None else self.games.play_networks
        return partial(play, partial(packed_records, packing))
