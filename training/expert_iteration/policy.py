"""Expert iteration for a policy: its teacher is a search over itself, made anew in each round."""

from contextlib import ExitStack
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
from threadpoolctl import threadpool_limits

from agents.base import Agent, Network, seed_from
from agents.search.rollout import RolloutSearch
from agents.search.tree import PAPERS_VALUE_SCALE, TreeSearch
from anachrony_env import BatchEnv, GameConfig
from anachrony_env.native.record import Floats, Int64s
from training.collecting.opponents import SeatedAgent
from training.collecting.rewards import OUTCOME, clockwise_totals, outcomes, reward_function
from training.distillation.learner import Lesson, StudentLearner
from training.distillation.teacher import AgentTeacher, Mask, TeachersMoves
from training.expert_iteration.settings import ExpertIterationSettings
from training.td.rounds import Rounds

LARGEST_REGRET = 3.0
"""In VP. In the last Era, a search puts a move that loses the game up to 200 VP behind."""


@dataclass(frozen=True, kw_only=True)
class SelfTeacher(AgentTeacher):
    """The policy plays alone, and a share of its decisions are searched when the games are over.

    The network then gets thousands of positions at once, where a search in play would give it few.
    """

    search: Agent
    settings: ExpertIterationSettings

    def _reviewed(
        self, batch: BatchEnv, made: TeachersMoves, is_learned: Mask, rng: np.random.Generator
    ) -> TeachersMoves:
        is_drawn = rng.random(len(is_learned)) < self.settings.search_share
        if len(rows := np.flatnonzero(is_learned & is_drawn)):
            positions = batch.take(made.slots[rows])
            positions.states[:] = made.states[rows]
            search = SeatedAgent(self.search, seed_from(rng))
            made.regrets[rows] = search.regrets(positions, np.arange(len(rows)))
        return made._replace(regrets=np.minimum(made.regrets, LARGEST_REGRET))

    def _expects(self, network: Network, game: GameConfig) -> bool:
        return True

    def _targets(self, batch: BatchEnv, slot: int, seats: Int64s, expected: Floats) -> Floats:
        """Each seat's λ-returns, along its own decisions."""
        kind = self.settings.reward
        reward = outcomes if kind == OUTCOME else reward_function(kind)
        every = np.arange(batch.seat_counts[slot])
        returns = clockwise_totals(reward, batch, np.full_like(every, slot), every)
        targets = np.empty_like(expected)
        for row, seat in reversed(list(enumerate(seats))):
            targets[row] = returns[seat]
            returns[seat] = expected[row] + self.settings.trace_decay * (
                returns[seat] - expected[row]
            )
        return targets


class PolicyIteration(StudentLearner[ExpertIterationSettings]):
    def _rounds(self, held: ExitStack) -> Rounds:
        self.reward = None if self.settings.reward == OUTCOME else self.settings.reward
        held.enter_context(threadpool_limits(1, "blas"))
        threads = 1 if self.student.network.takes_one_thread else self.setup.threads
        return Rounds(self.settings, replace(self.setup, threads=threads))

    def _lesson(self) -> Lesson:
        settings = self.settings
        policy = self.agent()
        # Rollouts would go by the critic of the scores, whose biases the policy would then learn.
        reward = self.reward or "win"
        search: Agent = RolloutSearch(policy, settings.simulations, reward=reward)
        if settings.search != "rollouts":
            scale = PAPERS_VALUE_SCALE if settings.search == "bold_tree" else None
            search = TreeSearch(policy, settings.simulations, value_scale=scale, reward=reward)
        teacher = SelfTeacher(
            agent=policy,
            packing=self.student.network.packing,
            reward=reward,
            search=search,
            settings=settings,
        )
        return partial(self.games.play, lambda game: teacher)
