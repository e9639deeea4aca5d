"""The loop that plays a batch of games and records the learner's decisions."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from agents.base import Agent
from agents.policy import padded
from anachrony_env import BatchEnv, Step, layout
from anachrony_env.native.record import Floats, Int8s, Int32s, Int64s
from anachrony_env.rules.names import MAX_SEATS
from training.collecting.packing import Packer, Packing, Seen, legal_actions
from training.collecting.sampling import sample
from training.collecting.trajectories import Decisions, Trajectories, owners_of
from training.games import win_shares

ITSELF = 0
LONGEST_SEGMENT = 16
_MAX_STAGGER = 170
"""Random moves for each player at the start: about twice as many as a random game has."""


Policy: TypeAlias = Callable[[Seen], tuple[Floats, Floats]]
"""Gives the logit of each legal action, and the future values.

Those are what the critic expects on top of what is earned.
"""
Earned: TypeAlias = Callable[[BatchEnv, Int64s, Int64s], Floats]
"""What these seats of these games hold so far, of each thing that the critic predicts."""


class Played(NamedTuple):
    decisions: Decisions
    """In the order of play."""
    returns: Floats
    complete: Int64s
    """The rows of those that are not pending."""
    steps: int
    """How many decisions the learner made."""
    finished: Floats
    """For each learning seat of each game that ended: its opponent, its win share, its score."""
    pending: Decisions
    """Each is the first of a segment."""


class _Ended(NamedTuple):
    """Copies of games that have ended."""

    slots: Int64s
    players: Int64s
    origins: Int32s
    states: Int8s


@dataclass
class SelfPlay:
    batch: BatchEnv
    """It must not restart games by itself."""
    packing: Packing
    """What the policies read."""
    players: Sequence[Policy | Agent]
    """The learner's policy, then its opponents."""
    opponents: Int64s
    """For each game, which of `players` has the other seats. Against `ITSELF`, all seats learn."""
    earned: Earned
    rng: np.random.Generator
    path: int | None = None
    """If it is given, the learner has the seat with this Path and no other."""
    segment: int = LONGEST_SEGMENT
    """The most decisions in a segment."""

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
        packer = Packer(self.packing, batch.num_games * MAX_SEATS, self.segment)
        if pending is not None:
            trajectories.add(pending)
            owners = owners_of(pending.slots, pending.seats)
            packer.go_on_from(
                self.packing.observations(pending.changes, pending.firsts, owners), owners
            )
        ended: list[_Ended] = []
        players, shown = _player_counts(batch), layout(batch.configs[0], batch.observation)
        for _ in range(moves):
            paths = slots
            if self.path is not None:
                paths = shown.view(out.observations, "seats.0.path").argmax(1)
            learning = self._learns(slots, out.seats, paths, players)
            actions = self._opposing_actions(out, ~learning, packer)
            decisions = self._decide(out, learning.nonzero()[0], packer)
            actions[decisions.slots] = decisions.actions
            trajectories.add(decisions)
            steps += len(decisions.slots)
            out = batch.step(actions, out)
            if len(over := out.dones.nonzero()[0]):
                trajectories.end(over)
                packer.lengths.reshape(-1, MAX_SEATS)[over] = 0
                *_, origins, states = batch.loop_arguments()
                ended.append(_Ended(over, players[over], origins[over], states[over]))
                batch.restart(out.dones)
                players = _player_counts(batch)
                out = batch.step(actions, out, only=nowhere)  # shows just the new games
        results, finished = self._results(ended, out.rewards.shape[1])
        made, returns, waiting = trajectories.finish(results, discount, gae_lambda)
        pending = made.rows(waiting)
        changes = self.packing.changes(packer.latest[owners_of(pending.slots, pending.seats)])
        pending = pending._replace(changes=changes, firsts=np.ones_like(pending.firsts))
        complete = np.delete(np.arange(len(returns)), waiting)
        return Played(made, returns, complete, steps, finished, pending)

    def _learns(
        self, slots: Int64s, seats: Int64s, paths: NDArray[np.integer], players: Int64s
    ) -> NDArray[np.bool_]:
        """Whether the learner plays each of these seats, given its Path and its game's players."""
        if self.path is not None:
            return np.asarray(paths == self.path)
        return np.asarray((seats == slots % players) | (self.opponents[slots] == ITSELF))

    def _seen(self, out: Step, slots: Int64s, packer: Packer) -> Seen:
        def arrays() -> tuple[Int8s, Int8s]:
            return (
                padded(out.observations[slots], self.packing.layout.size),
                padded(out.masks[slots], self.packing.layout.action_count),
            )

        owners = owners_of(slots, out.seats[slots])
        changes, firsts = packer.changes(out.observations, slots, owners)
        return Seen(changes, firsts, owners, legal_actions(out.masks, slots), arrays)

    def _decide(self, out: Step, slots: Int64s, packer: Packer) -> Decisions:
        policy, seats, seen = self.players[ITSELF], out.seats[slots], self._seen(out, slots, packer)
        assert not isinstance(policy, Agent)
        (logits, future), held = policy(seen), self.earned(self.batch, slots, seats)
        actions, logs = sample(seen.legal, logits, self.rng)
        shown = seen.changes, seen.firsts, seen.legal
        return Decisions(slots, seats, *shown, actions, logs, held, held + future)

    def _opposing_actions(self, out: Step, opposing: NDArray[np.bool_], packer: Packer) -> Int64s:
        actions = np.zeros(self.batch.num_games, np.int64)
        for kind, opponent in enumerate(self.players):
            turn = opposing & (self.opponents == kind)
            if not turn.any():
                continue
            if isinstance(opponent, Agent):
                actions[turn] = opponent.act_batch(self.batch, turn)[turn]
            else:
                seen = self._seen(out, turn.nonzero()[0], packer)
                actions[turn] = sample(seen.legal, opponent(seen)[0], self.rng)[0]
        return actions

    def _results(self, ended: list[_Ended], width: int) -> tuple[Floats, Floats]:
        """Each seat's result in each of these games, and the rows of `Played.finished`."""
        if not ended:
            return np.empty(0, np.float32), np.empty((0, 3), np.float32)
        slots, players, origins, states = map(np.concatenate, zip(*ended, strict=True))
        games = self.batch.take(slots)
        *_, own_origins, own_states = games.loop_arguments()
        own_origins[:], own_states[:] = origins, states
        rows, seats = np.divmod(np.flatnonzero(np.arange(width) < players[:, None]), width)
        earned = self.earned(games, rows, seats)
        results = np.zeros((len(slots), width, earned.shape[1]), np.float32)
        results[rows, seats] = earned
        columns = (
            self.opponents[slots[rows]],
            win_shares(games)[rows, seats],
            games.scores()[rows, seats],
        )
        learned = self._learns(slots[rows], seats, games.paths()[rows, seats], players[rows])
        return results, np.stack(columns, 1, dtype="f")[learned]


def _player_counts(batch: BatchEnv) -> Int64s:
    counts = np.empty(batch.num_games, np.int64)
    for config, rows in batch.by_config():
        counts[rows] = config.players
    return counts
