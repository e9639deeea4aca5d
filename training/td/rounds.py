"""Rounds of whole games, on threads or on Ray. The results do not depend on which, or how many."""

from collections import defaultdict
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from itertools import chain

import numpy as np

from agents.cluster import connect
from agents.search.lookahead.agent import LookaheadAgent
from agents.search.lookahead.leaves import LeafValue
from anachrony_env import GameConfig
from anachrony_env.backend.batch_loops import game_seed
from anachrony_env.backend.opening import opening_state
from anachrony_env.config import PATHS
from anachrony_env.encoding.features.writing import BOUNDS
from anachrony_env.native.record import NONE
from training.collecting.opponents import load_opponent
from training.games import game_labels
from training.learner import Setup, Snapshot
from training.td.crossing import crossed
from training.td.jobs import TD, JobPlayer, SelfPlayGame, SelfPlayJob, play_all
from training.td.selfplay import SelfPlayOptions, SelfPlayTotals
from training.td.settings import TDSettings

GAMES_AT_ONCE = 16
"""In a job with an agent that gains from batches. Others have one, so threads finish together."""


class Rounds:
    """A step is one game."""

    def __init__(self, settings: TDSettings, setup: Setup) -> None:
        self.settings = settings
        self.setup = setup
        self.opponent = None
        if settings.opponent_share:
            self.opponent = load_opponent(settings.opponent, setup.games)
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
        return self._numbers(played), list(chain.from_iterable(played))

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
            if config.players == 1 or self.settings.opponent_share == 1:
                numbers[f"win_rate/{label}"] = sum(each.wins for each in totals[label]) / seats
        return numbers

    def options_for(self, game: GameConfig) -> SelfPlayOptions:
        settings = self.settings
        options = SelfPlayOptions()
        options.opening = opening_state(game)
        options.bounds = BOUNDS
        options.opponent_share = settings.opponent_share
        options.path = NONE if self.setup.path is None else PATHS.index(self.setup.path)
        options.temperature = self.scheduled(settings.temperature, settings.final_temperature)
        options.whims = self.scheduled(settings.whims, 0)
        options.remove_luck = settings.remove_luck
        options.trace_decay = settings.trace_decay
        options.head_starts = settings.head_starts
        options.own_returns = settings.own_returns
        options.lookahead.kind = LeafValue.NETWORK
        options.lookahead.breadth = settings.breadth
        if isinstance(self.opponent, LookaheadAgent):
            options.has_compiled_opponent = True
            options.opponent_lookahead = self.opponent.settings
            options.opponent_lookahead.breadth = settings.breadth
        return options

    def _jobs(self, table: int, player_for: Callable[[GameConfig], JobPlayer]) -> list[SelfPlayJob]:
        settings = self.settings
        game = self.setup.games[table]
        rng = np.random.default_rng([self.setup.seed, self.rounds, table])
        if rng.random() < settings.crossing:
            game = crossed(game, self.setup.games, rng)
        player = player_for(game)
        options = self.options_for(game)
        count = max(1, settings.seats_per_round // len(self.setup.games) // game.players)
        first_slot = table * settings.seats_per_round
        seeds = [game_seed(self.setup.seed, first_slot + n, self.rounds) for n in range(count)]
        is_batched = player.prefers_batches or (self.opponent and self.opponent.prefers_batches)
        groups = np.array_split(seeds, -(-count // GAMES_AT_ONCE) if is_batched else count)
        return [SelfPlayJob(game, options, each.tolist(), player, self.opponent) for each in groups]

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
