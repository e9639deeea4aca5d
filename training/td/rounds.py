"""Rounds of whole games, on threads or on Ray. The results do not depend on which, or how many."""

from collections import defaultdict
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from itertools import chain

import numpy as np

from agents.base import Agent
from agents.checkpoint import Arrays
from agents.cluster import connect
from agents.search.lookahead.agent import LookaheadAgent
from agents.search.lookahead.leaves import LeafValue
from anachrony_env import GameConfig
from anachrony_env.backend.batch_loops import game_seed
from anachrony_env.config import PATHS
from anachrony_env.encoding.features.writing import BOUNDS
from anachrony_env.native.record import NONE
from training.games import game_labels
from training.learner import Setup, Snapshot
from training.pool import NO_OPPONENTS
from training.td.crossing import crossed
from training.td.jobs import TD, JobPlayer, SelfPlayGame, SelfPlayJob, play_all
from training.td.selfplay import SelfPlayOptions, SelfPlayTotals
from training.td.settings import TDSettings

GAMES_AT_ONCE = 16
"""In a job with an agent that gains from batches. Others have one, so threads finish together."""


class Rounds:
    """A step is one game."""

    shows_components = False
    """Whether the demonstrations have the component values after the features."""

    def __init__(self, settings: TDSettings, setup: Setup) -> None:
        self.settings = settings
        self.setup = setup
        setup.pool.check(setup.games)
        self._lineup = NO_OPPONENTS
        self._opponents = dict(setup.pool.agents)
        self.labels = _labels(setup)
        self.steps = self.rounds = 0
        TD.load()
        self.actors = None
        with ExitStack() as held:
            self.threads = ThreadPoolExecutor(setup.threads, thread_name_prefix="td")
            if setup.ray is not None:
                cluster = held.enter_context(connect(setup.ray))
                self.actors = cluster.actor_pool(play_all, len(setup.games))
            held.callback(self.threads.shutdown, cancel_futures=True)
            self._held = held.pop_all()

    def scheduled(self, first: float, last: float) -> float:
        return first + (last - first) * min(self.steps / self.setup.steps, 1.0)

    def seat_opponents(
        self, weights: Callable[[], Arrays], past_self: Callable[[Arrays], Agent]
    ) -> None:
        """Choose those of the next round. The two functions keep a past self, and bring it back."""
        pool = self.setup.pool
        rng = np.random.default_rng([self.setup.seed, self.rounds, len(self.setup.games)])
        self._lineup = pool.next_round(rng, weights)
        for number in self._opponents.keys() - {*pool.agents, *pool.past}:
            del self._opponents[number]
        for number in self._lineup.past.keys() - self._opponents.keys():
            self._opponents[number] = past_self(self._lineup.past[number])

    def play(
        self, player_for: Callable[[GameConfig], JobPlayer]
    ) -> tuple[dict[str, float], list[SelfPlayGame]]:
        """One round: the numbers to log, and the games."""
        jobs = [self._jobs(table, player_for) for table in range(len(self.setup.games))]
        started = (
            self.actors.map(jobs)
            if self.actors
            else [self.threads.map(SelfPlayJob.play, each) for each in jobs]
        )
        played = [list(chain.from_iterable(each)) for each in started]
        self.steps += sum(map(len, played))
        self.rounds += 1
        games = list(chain.from_iterable(played))
        pairings = [job.pairing for job in chain.from_iterable(jobs) for _ in job.seeds]
        self.setup.pool.record(pairings, [game.totals.wins for game in games])
        return self._numbers(played), games

    def ends_run(self, games: list[SelfPlayGame]) -> bool:
        """Whether these, the latest round's games, spent the budget. No later round learns them."""
        return self.steps - len(games) < self.setup.steps <= self.steps

    def _numbers(self, played: list[list[SelfPlayGame]]) -> dict[str, float]:
        numbers = {}
        totals = defaultdict[str, list[SelfPlayTotals]](list)  # several tables may hold one game
        for config, label, games in zip(self.setup.games, self.labels, played, strict=True):
            totals[label] += (game.totals for game in games)
            seats = max(sum(each.seats for each in totals[label]), 1)
            numbers[f"score/{label}"] = sum(each.scores for each in totals[label]) / seats
            if config.players == 1 or self.setup.pool.settings.share == 1:
                numbers[f"win_rate/{label}"] = sum(each.wins for each in totals[label]) / seats
        return numbers

    def options_for(self, opponent: Agent | None) -> SelfPlayOptions:
        settings = self.settings
        options = SelfPlayOptions()
        options.bounds = BOUNDS
        options.shows_components = self.shows_components
        options.has_opponent = opponent is not None
        options.path = NONE if self.setup.path is None else PATHS.index(self.setup.path)
        options.temperature = self.scheduled(settings.temperature, settings.final_temperature)
        options.whims = self.scheduled(settings.whims, 0)
        options.remove_luck = settings.remove_luck
        options.trace_decay = settings.trace_decay
        options.head_starts = settings.head_starts
        options.own_returns = settings.own_returns
        options.lookahead.kind = LeafValue.NETWORK
        options.lookahead.breadth = settings.breadth
        if isinstance(opponent, LookaheadAgent):
            options.has_compiled_opponent = True
            options.opponent_lookahead = opponent.settings
            options.opponent_lookahead.breadth = settings.breadth
        return options

    def _jobs(self, table: int, player_for: Callable[[GameConfig], JobPlayer]) -> list[SelfPlayJob]:
        settings = self.settings
        game = self.setup.games[table]
        rng = np.random.default_rng([self.setup.seed, self.rounds, table])
        if rng.random() < settings.crossing:
            game = crossed(game, self.setup.games, rng)
        player = player_for(game)
        count = max(1, settings.seats_per_round // len(self.setup.games) // game.players)
        first_slot = table * settings.seats_per_round
        seeds = [game_seed(self.setup.seed, first_slot + n, self.rounds) for n in range(count)]
        pairings = (self._lineup if game.players > 1 else NO_OPPONENTS).draw(rng, count)
        jobs = []
        for pairing in np.unique(pairings).tolist():
            opponent = self._opponents.get(pairing)
            options = self.options_for(opponent)
            own = np.compress(pairings == pairing, seeds)
            is_batched = player.prefers_batches or (opponent and opponent.prefers_batches)
            for group in np.array_split(own, -(-len(own) // (GAMES_AT_ONCE if is_batched else 1))):
                jobs.append(SelfPlayJob(game, options, group.tolist(), player, opponent, pairing))
        return jobs

    def snapshot(self) -> Snapshot:
        return {"steps": self.steps, "rounds": self.rounds}

    def restore(self, snapshot: Snapshot) -> None:
        self.steps = snapshot["steps"]
        self.rounds = snapshot["rounds"]

    def close(self) -> None:
        self._held.close()


def _labels(setup: Setup) -> list[str]:
    """The seatings of the one Path that is learned count as one game."""
    games = [
        game.replace(paths=game.paths and [None if p == setup.path else p for p in game.paths])
        for game in setup.games
    ]
    labels = game_labels(games)
    return [labels[game] for game in games]
