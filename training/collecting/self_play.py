"""The loop that plays a batch of games and records the learner's decisions."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from agents.base import Agent
from agents.policy import best_of_each_row, padded
from anachrony_env import BatchEnv, Step, layout
from anachrony_env.encoding.layouts import Layout
from anachrony_env.native.record import Floats, Int8s, Int64s
from training.collecting.trajectories import Decisions, Trajectories
from training.games import win_shares

ITSELF = 0
_MAX_STAGGER = 170
"""Random moves for each player at the start: about twice as many as a random game has."""


class LegalOdds(NamedTuple):
    """The first three fields have one entry for each legal action of each observation."""

    rows: Int64s
    """The observation that each entry belongs to."""
    actions: Int64s
    log_probabilities: Floats
    future_values: Floats
    """For each observation, what the critic expects on top of what is earned."""


Policy: TypeAlias = Callable[[Int8s, Int8s], LegalOdds]
Earned: TypeAlias = Callable[[BatchEnv, Int64s, Int64s], Floats]
"""What these seats of these games hold so far, of each thing that the critic predicts."""


class Played(NamedTuple):
    decisions: list[Decisions]
    """Left in parts, because a learner joins many batches', and observations are slow to copy."""
    returns: Floats
    steps: int
    """How many decisions the learner made."""
    finished: Floats
    """For each learning seat of each game that ended: its opponent, its win share, its score."""
    pending: Decisions


@dataclass
class SelfPlay:
    batch: BatchEnv
    """It must not restart games by itself."""
    layout: Layout
    """What the policies read."""
    players: Sequence[Policy | Agent]
    """The learner's policy, then its opponents."""
    opponents: Int64s
    """For each game, which of `players` has the other seats. Against `ITSELF`, all seats learn."""
    earned: Earned
    rng: np.random.Generator
    path: int | None = None
    """If it is given, the learner has the seat with this Path and no other."""

    def stagger(self) -> None:
        """Start the games at different stages, so that no round sees only one Era."""
        batch = self.batch
        out, players = batch.reset(), max(config.players for config in batch.configs)
        moves = self.rng.integers(_MAX_STAGGER * players, size=batch.num_games)
        for move in range(moves.max()):
            out = batch.step(batch.random_actions(), out, only=moves > move)
            batch.restart(out.dones)

    def play(
        self, moves: int, pending: Decisions | None, discount: float, gae_lambda: float
    ) -> Played:
        batch, out, steps = self.batch, self.batch.observe(), 0
        slots, nowhere = np.arange(batch.num_games), np.zeros(batch.num_games, np.bool_)
        trajectories = Trajectories(*out.rewards.shape)
        if pending is not None:
            trajectories.add(pending)
        finished, players = [np.empty((0, 3), np.float32)], _player_counts(batch)
        shown = layout(batch.configs[0], batch.observation)
        for _ in range(moves):
            paths = shown.view(out.observations, "seats.0.path").argmax(1)
            learning = self._learns(slots, out.seats, paths, players)
            actions = self._opposing_actions(out, ~learning)
            decisions = self._decide(out, np.flatnonzero(learning))
            actions[decisions.slots] = decisions.actions
            trajectories.add(decisions)
            steps += len(decisions.slots)
            out = batch.step(actions, out)
            if out.dones.any():
                finished.append(self._end_games(out, trajectories, players))
                batch.restart(out.dones)
                players = _player_counts(batch)
                out = batch.step(actions, out, only=nowhere)  # shows just the new games
        complete, returns, pending = trajectories.finish(discount, gae_lambda)
        return Played(complete, returns, steps, np.concatenate(finished), pending)

    def _learns(
        self, slots: Int64s, seats: Int64s, paths: NDArray[np.integer], players: Int64s
    ) -> NDArray[np.bool_]:
        """Whether the learner plays each of these seats. `paths` holds each seat's Path."""
        if self.path is not None:
            return np.asarray(paths == self.path)
        return np.asarray((seats == slots % players[slots]) | (self.opponents[slots] == ITSELF))

    def _seen(self, out: Step, slots: Int64s) -> tuple[Int8s, Int8s]:
        return (
            padded(out.observations[slots], self.layout.size),
            padded(out.masks[slots], self.layout.action_count),
        )

    def _sample(self, odds: LegalOdds) -> Int64s:
        logs = odds.log_probabilities
        return best_of_each_row(odds.rows, logs + self.rng.gumbel(size=len(logs)))

    def _decide(self, out: Step, slots: Int64s) -> Decisions:
        policy, seats, seen = self.players[ITSELF], out.seats[slots], self._seen(out, slots)
        assert not isinstance(policy, Agent)
        odds, held = policy(*seen), self.earned(self.batch, slots, seats)
        picked = self._sample(odds)
        actions, logs = odds.actions[picked], odds.log_probabilities[picked]
        return Decisions(slots, seats, *seen, actions, logs, held, held + odds.future_values)

    def _opposing_actions(self, out: Step, opposing: NDArray[np.bool_]) -> Int64s:
        actions = np.zeros(self.batch.num_games, np.int64)
        for kind, opponent in enumerate(self.players):
            turn = opposing & (self.opponents == kind)
            if not turn.any():
                continue
            if isinstance(opponent, Agent):
                actions[turn] = opponent.act_batch(self.batch, turn)[turn]
            else:
                odds = opponent(*self._seen(out, np.flatnonzero(turn)))
                actions[turn] = odds.actions[self._sample(odds)]
        return actions

    def _end_games(self, out: Step, trajectories: Trajectories, players: Int64s) -> Floats:
        """Give every player of the games that have ended its result. Returns rows of `finished`."""
        ended, width = np.flatnonzero(out.dones), out.rewards.shape[1]
        games = self.batch.take(ended)
        rows, seats = np.nonzero(np.arange(width) < players[ended, None])
        earned = self.earned(games, rows, seats)
        results = np.zeros((len(ended), width, earned.shape[1]), np.float32)
        results[rows, seats] = earned
        trajectories.end(ended, results)
        slots, wins = ended[rows], win_shares(games)[rows, seats]
        table = np.stack([self.opponents[slots], wins, out.scores[slots, seats]], 1, dtype="f")
        return table[self._learns(slots, seats, out.paths[slots, seats], players)]


def _player_counts(batch: BatchEnv) -> Int64s:
    counts = np.empty(batch.num_games, np.int64)
    for config, rows in batch.by_config():
        counts[rows] = config.players
    return counts
