"""Any agent with action values as a teacher. It meets the same games as TD's network would."""

from dataclasses import dataclass
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from agents.base import Agent, Network
from agents.networks.mlp import SCORES
from anachrony_env import BatchEnv, GameConfig
from anachrony_env.native.record import Floats, Int8s, Int32s, Int64s
from anachrony_env.rules.names import MAX_SEATS
from anachrony_env.rules.vocabulary import Do
from anachrony_env.storage.columns import field_of
from training.collecting.agent_policy import can_judge
from training.collecting.opponents import SeatedAgent
from training.collecting.packing import Packing, joined_rows, legal_actions
from training.collecting.rewards import clockwise_totals, reward_function
from training.distillation.demonstrations import Demonstrations
from training.games import win_shares
from training.td.jobs import DealtGames, SelfPlayGame, SelfPlayJob
from training.td.selfplay import ANY_LEADER, SelfPlayTotals

Mask: TypeAlias = NDArray[np.bool_]


class TeachersMoves(NamedTuple):
    slots: Int64s
    seats: Int64s
    states: Int8s
    observations: Int8s
    masks: Int8s
    regrets: Floats
    sheets: Int32s
    """The deciding seat's VP so far, by line."""
    rewards: Floats
    """What the teacher expects, clockwise, or NaN."""


@dataclass(frozen=True)
class AgentTeacher:
    agent: Agent
    packing: Packing
    reward: str = "win"

    @property
    def prefers_batches(self) -> bool:
        return self.agent.prefers_batches

    def __call__(self, job: SelfPlayJob) -> list[SelfPlayGame]:
        games = DealtGames(job)
        batch = games.batch
        rng = np.random.default_rng(job.seeds)
        teacher = SeatedAgent(self.agent, seed=int(rng.integers(2**62)))
        learns = np.array([list(each.seats.learns) for each in games.progress], np.bool_)
        is_opponents = ~learns & (job.opponent is not None)
        steps = []
        while len(live := np.flatnonzero(batch.seats >= 0)):
            if len(rows := live[is_opponents[live, batch.seats[live]]]):
                games.step_opponent(rows)
                continue
            regrets = teacher.regrets(batch, live)
            steps.append(self._decisions(batch, live, regrets))
            picks_leader = field_of(batch.states, "task.kind")[live, None] == Do.PICK_LEADER
            temperatures = np.where(picks_leader, ANY_LEADER, job.options.temperature)
            games.step(live, np.argmin(regrets - temperatures * rng.gumbel(size=regrets.shape), 1))
        made = TeachersMoves._make(map(joined_rows, zip(*steps, strict=True)))
        made = self._reviewed(batch, made, learns[made.slots, made.seats], rng)
        return [self._finished(batch, made, slot, own) for slot, own in enumerate(learns)]

    def _reviewed(
        self, batch: BatchEnv, made: TeachersMoves, is_learned: Mask, rng: np.random.Generator
    ) -> TeachersMoves:
        """The decisions of the finished games, as the student is to see them."""
        return made

    def _expects(self, network: Network, game: GameConfig) -> bool:
        """Whether its values can be the critic's targets."""
        return can_judge(network, self.reward, game)

    def _targets(self, batch: BatchEnv, slot: int, seats: Int64s, expected: Floats) -> Floats:
        """For the critic. Without the teacher's estimate, it learns what really happened."""
        real = clockwise_totals(
            reward_function(self.reward), batch, np.full_like(seats, slot), seats
        )
        return np.where(np.isnan(expected), real, expected)

    def _decisions(self, batch: BatchEnv, slots: Int64s, regrets: Floats) -> TeachersMoves:
        games = batch.take(slots, self.packing.layout.kind)
        out = games.observe()
        network = self.agent.as_network()
        rewards = np.full((len(slots), MAX_SEATS), np.nan, np.float32)
        if network is not None and self._expects(network, batch.examples[0]):
            _, rewards = network.judge(batch.take(slots, network.observation), self.reward)
        sheets = games.score_sheets()[np.arange(len(slots)), out.seats]
        return TeachersMoves(
            slots, out.seats, games.states, out.observations, out.masks, regrets, sheets, rewards
        )

    def _finished(
        self, batch: BatchEnv, made: TeachersMoves, slot: int, learns: Mask
    ) -> SelfPlayGame:
        rows = np.flatnonzero((made.slots == slot) & learns[made.seats])
        seats = made.seats[rows]
        legal = legal_actions(made.masks, rows)
        targets = self._targets(batch, slot, seats, made.rewards[rows])
        gains = batch.score_sheets()[slot, seats] - made.sheets[rows]
        demonstrations = Demonstrations.of_game(
            self.packing,
            observations=made.observations[rows],
            seats=seats,
            legal=legal,
            regrets=made.regrets[rows[legal.rows], legal.entries],
            rewards=targets[:, : batch.seat_counts[slot]],
            gains=gains[:, : SCORES.stop - SCORES.start].astype(np.float32),
        )
        own = np.flatnonzero(learns)
        totals = SelfPlayTotals()
        totals.seats = len(own)
        totals.scores = batch.scores()[slot, own].sum()
        totals.wins = win_shares(batch)[slot, own].sum()
        return SelfPlayGame(batch.examples[0], np.empty(0, np.int8), totals, demonstrations)
