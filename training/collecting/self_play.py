"""The loop that plays a batch of games and records the learner's decisions."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import NamedTuple, TypeAlias

import numpy as np

from agents.networks.policy import padded
from anachrony_env import BatchEnv, Step
from anachrony_env.backend.batch_loops import game_at
from anachrony_env.native.record import NONE, Floats, Int8s, Int32s, Int64s
from anachrony_env.rules.names import MAX_SEATS
from training.collecting.opponents import SeatedAgent
from training.collecting.packing import Packed, Packer, Packing, legal_actions
from training.collecting.sampling import sample
from training.collecting.trajectories import Decisions, Links, Trajectories, owners_of
from training.collecting.turns import Turns, learns, turns_by_player
from training.games import win_shares
from training.pool import ITSELF, Lineup

LONGEST_SEGMENT = 16
_MAX_STAGGER = 170
"""Random moves for each player at the start: about twice as many as a random game has."""


Policy: TypeAlias = Callable[[Packed], tuple[Floats, Floats]]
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
    links: Links
    pairings: Int64s
    """The opponent of each game that goes on."""


class _Ended(NamedTuple):
    """Copies of games that have ended."""

    slots: Int64s
    origins: Int32s
    states: Int8s
    pairings: Int64s


@dataclass
class SelfPlay:
    batch: BatchEnv
    """It must restart games by itself, and keep the finished ones."""
    packing: Packing
    """What the policies read."""
    policy: Policy
    lineup: Lineup
    """Each new game draws its opponent from it."""
    opponents: Mapping[int, Policy | SeatedAgent]
    """By their numbers in the pool."""
    pairings: Int64s
    """For each game, who has the other seats: an opponent, or `ITSELF`, so that all seats learn."""
    earned: Earned
    rng: np.random.Generator
    path: int = NONE
    """If it is given, the learner has the seat with this Path and no other."""
    segment: int = LONGEST_SEGMENT
    """The most decisions in a segment."""

    def stagger(self) -> None:
        """Start the games at different stages, so that no round sees only one Era."""
        batch = self.batch
        out = batch.reset()
        players = max(config.players for config in batch.examples)
        moves = self.rng.integers(_MAX_STAGGER * players, size=batch.num_games)
        for move in range(moves.max()):
            out = batch.step(batch.random_actions(), out, only=moves > move)

    def play(
        self, moves: int, pending: Decisions | None, discount: float, gae_lambda: float
    ) -> Played:
        batch = self.batch
        out = batch.observe()
        steps = 0
        trajectories = Trajectories(batch.num_games)
        packer = Packer(self.packing, batch.num_games * MAX_SEATS, self.segment)
        if pending is not None:
            trajectories.add(pending)
            packed = pending.packed(self.packing)
            packer.go_on_from(packed.arrays()[0], packed.owners)
        actions = np.zeros(batch.num_games, np.int64)
        ended: list[_Ended] = []
        players = [self.policy, *self.opponents.values()]
        places = self._places()
        for _ in range(moves):
            *opposing, own = turns_by_player(batch, places, len(players), self.path)
            for player, turns in zip(players, opposing, strict=True):
                if len(turns.slots):
                    actions[turns.slots] = self._act(player, out, turns, packer)
            decisions = self._decide(out, own, packer)
            actions[own.slots] = decisions.actions
            trajectories.add(decisions)
            steps += len(own.slots)
            out = batch.step(actions, out)
            if len(over := out.dones.nonzero()[0]):
                trajectories.end(over)
                packer.lengths.reshape(-1, MAX_SEATS)[over] = 0
                for player in players:
                    if isinstance(player, SeatedAgent):
                        player.end(over)
                origins, states = batch.kept_rows()
                ended.append(_Ended(over, origins[over], states[over], self.pairings[over]))
                if self.opponents:
                    self.pairings[over] = self.lineup.draw(self.rng, len(over))
                    places = self._places()
        results, finished = self._results(ended)
        made, returns, waiting, links = trajectories.finish(results, discount, gae_lambda)
        pending = made.rows(waiting)
        changes = self.packing.changes(packer.latest[owners_of(pending.slots, pending.seats)])
        pending = pending._replace(changes=changes, firsts=np.ones_like(pending.firsts))
        complete = np.delete(np.arange(len(returns)), waiting)
        return Played(made, returns, complete, steps, finished, pending, links, self.pairings)

    def _places(self) -> Int64s:
        """That of each game's opponent among the players, of whom the learner is the first."""
        places = {number: place for place, number in enumerate([ITSELF, *self.opponents])}
        return np.array([places[number] for number in self.pairings.tolist()])

    def _packed(self, out: Step, turns: Turns, packer: Packer) -> Packed:
        def arrays() -> tuple[Int8s, Int8s]:
            return (
                padded(out.observations[turns.slots], self.packing.layout.size),
                padded(out.masks[turns.slots], self.packing.layout.action_count),
            )

        changes, firsts = packer.changes(out.observations, turns.slots, turns.owners)
        return Packed(changes, firsts, turns.owners, legal_actions(out.masks, turns.slots), arrays)

    def _act(self, player: Policy | SeatedAgent, out: Step, turns: Turns, packer: Packer) -> Int64s:
        if isinstance(player, SeatedAgent):
            return player.moves(self.batch, turns.slots)
        packed = self._packed(out, turns, packer)
        return sample(packed.legal, player(packed)[0], self.rng)[0]

    def _decide(self, out: Step, turns: Turns, packer: Packer) -> Decisions:
        earned = self.earned(self.batch, turns.slots, turns.seats)
        packed = self._packed(out, turns, packer)
        logits, future = self.policy(packed)
        actions, logs = sample(packed.legal, logits, self.rng)
        return Decisions(
            slots=turns.slots,
            seats=turns.seats,
            changes=packed.changes,
            firsts=packed.firsts,
            legal=packed.legal,
            actions=actions,
            log_probabilities=logs,
            earned=earned,
            values=earned + future,
        )

    def _results(self, ended: list[_Ended]) -> tuple[Floats, Floats]:
        """Each seat's result in each of these games, and the rows of `Played.finished`."""
        if not ended:
            return np.empty(0, np.float32), np.empty((0, 3), np.float32)
        slots, origins, states, pairings = map(np.concatenate, zip(*ended, strict=True))
        games = self.batch.take(slots)
        *_, own_origins, own_states = games.loop_arguments()
        own_origins[:] = origins
        own_states[:] = states
        seated = [
            (row, seat, learns(game, slot, seat, int(pairings[row]), self.path))
            for row, slot in enumerate(slots.tolist())
            for game in [game_at(states, row)]
            for seat in range(game.player_count)
        ]
        rows, seats, learned = map(np.array, zip(*seated, strict=True))
        earned = self.earned(games, rows, seats)
        results = np.zeros((len(slots), MAX_SEATS, earned.shape[1]), np.float32)
        results[rows, seats] = earned
        wins = win_shares(games)[rows, seats]
        scores = games.scores()[rows, seats]
        opponents = np.where(games.player_counts > 1, pairings, ITSELF)[rows]
        return results, np.stack([opponents, wins, scores], 1, dtype="f")[learned]
