"""Any agent as a player in the games that a learner learns from."""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from agents.base import Agent, seed_from
from agents.bots import BotAgent
from agents.decision import Decision, regrets
from agents.search.cores import one_core
from anachrony_env import BatchEnv, IllegalActionError
from anachrony_env.backend.batch_loops import game_at
from anachrony_env.native.record import NONE, Floats, Int64s


class SeatedAgent:
    """An agent's seats in the games of one batch.

    One that remembers gets a copy for each seat, and for each game too unless it takes batches.
    """

    def __init__(self, agent: Agent, seed: int) -> None:
        self.agent = agent
        self._rng = np.random.default_rng(seed)
        self._copies = defaultdict[int, dict[int, Agent]](dict)
        """By slot and seat. `NONE` stands for all of them."""

    @one_core()
    def moves(self, batch: BatchEnv, slots: Int64s) -> Int64s:
        """Its action in each of these games, which are in rising order."""
        actions = np.zeros(batch.num_games, np.int64)
        for player, own in self._players(batch, slots):
            only = np.zeros(batch.num_games, np.bool_)
            only[own] = True
            actions[own] = player.act_batch(batch, only)[own]
        if isinstance(self.agent, BotAgent):
            for slot in slots.tolist():
                self._check(batch, slot, int(actions[slot]))
        return actions[slots]

    @one_core()
    def regrets(self, batch: BatchEnv, slots: Int64s) -> Floats:
        """How many VP worse than the best it finds each action of these games, or infinity."""
        actions, values = Decision.blank(batch)
        for player, own in self._players(batch, slots):
            actions[own], values[own] = player.decide(player.rows_of(batch, own))
        values[~np.isfinite(values)] = np.nan
        # Where it has no values, its move counts as the best.
        unvalued = slots[np.isnan(values[slots]).all(axis=1)]
        values[unvalued, actions[unvalued]] = 1
        return np.nan_to_num(regrets(values[slots], self.agent.value_kind), nan=np.inf)

    def end(self, slots: Int64s) -> None:
        """The games in these slots are over."""
        for slot in slots.tolist():
            self._copies.pop(slot, None)

    def _check(self, batch: BatchEnv, slot: int, action: int) -> None:
        """The batch would refuse it too, but without saying who chose it."""
        state = game_at(batch.states, slot)
        if action not in list(state.legal)[: state.legal_count]:
            raise IllegalActionError(f"{self.agent.name}: {batch.game(slot).refusal(action)}")

    def _players(self, batch: BatchEnv, slots: Int64s) -> Iterator[tuple[Agent, Int64s]]:
        if not self.agent.has_memory:
            yield self._copy(NONE, NONE), slots
            return
        seats = batch.seats[slots]
        if self.agent.prefers_batches:
            for seat in np.unique(seats).tolist():
                yield self._copy(NONE, seat), slots[seats == seat]
        else:
            for slot, seat in zip(slots.tolist(), seats.tolist(), strict=True):
                yield self._copy(slot, seat), np.array([slot])

    def _copy(self, slot: int, seat: int) -> Agent:
        copies = self._copies[slot]
        if seat not in copies:
            copies[seat] = self.agent.with_seed(seed_from(self._rng))
        return copies[seat]
