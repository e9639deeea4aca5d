"""The opponents that a learner meets: any agents, and its own past selves."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterable
from typing import Annotated, Any, NamedTuple, Self

import numpy as np
from pydantic import Field, model_validator

import agents
from agents.base import Agent
from agents.checkpoint import Arrays
from agents.loading import AgentLike
from anachrony_env import ConfigError, GameConfig
from anachrony_env.episodes.game_log import log_receiver
from anachrony_env.errors import unknown
from anachrony_env.io.plain import plain
from anachrony_env.io.validating import validated
from anachrony_env.native.record import Int64s
from training.agent_names import AgentName
from training.table import Share, Table

ITSELF = 0
"""Stands for no opponent. The agents are numbered from 1 up, and the past selves from -1 down."""
PAST = "past"
MEMORY = 100
"""A running win rate rests on about so many games for each member of the pool."""


class PoolTable(Table):
    """The `[pool]` table. docs/leagues.md explains each key."""

    agents: list[AgentName] = Field(default=[], max_length=256)
    weights: list[Annotated[float, Field(ge=1e-9, le=1e9)]] | None = None
    agents_share: Share | None = None
    """None is every game that the past selves do not have."""
    past_share: Share = 0.0
    past_size: int = Field(default=8, ge=1, le=256)
    past_every: int = Field(default=20, ge=1)
    priority: float = Field(default=0.0, ge=0, le=16)

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if self.past_share + (self.agents_share or 0) > 1:
            raise ValueError("past_share and agents_share add up to more than 1")
        if self.agents_share and not self.agents:
            raise ValueError("agents_share is above 0, so name some agents")
        if self.weights is not None and len(self.weights) != len(self.agents):
            raise ValueError(f"weights: give one for each of the {len(self.agents)} agents")
        return self

    @property
    def share(self) -> float:
        """That of all the games which have an opponent."""
        if self.agents and self.agents_share is None:
            return 1.0
        return self.past_share + (self.agents_share or 0)

    @property
    def playing_agents(self) -> list[str]:
        return self.agents if self.share > self.past_share else []

    def idle_keys(self, is_solo: bool) -> dict[str, str]:
        if is_solo:
            cause = "in solo games, which name their own in game.opponent"
            return dict.fromkeys(("agents", "past_share", "priority"), cause)
        idle = {}
        if not self.playing_agents:
            idle["agents"] = "unless pool.agents_share is above 0"
        if not self.past_share:
            idle["past_size"] = idle["past_every"] = "unless pool.past_share is above 0"
        if not self.share:
            idle["priority"] = "without pool.agents or pool.past_share"
        return idle


class Lineup(NamedTuple):
    """The opponents of one round, by number."""

    chances: dict[int, float]
    """Of being drawn for a new game. In the other games, the learner plays itself."""
    past: dict[int, Arrays]
    """The weights of the past selves that play."""

    def draw(self, rng: np.random.Generator, games: int) -> Int64s:
        """An opponent for each of so many games."""
        if not self.chances:
            return np.full(games, ITSELF)
        bounds = np.cumsum([*self.chances.values()])
        return np.array([*self.chances, ITSELF])[bounds.searchsorted(rng.random(games), "right")]


NO_OPPONENTS = Lineup({}, {})


class Pool:
    """Opponents for a `Collector`: any agents, and the past selves of its network.

    Args:
        *agents: Whatever `agents.load` takes.
        **settings: The other keys of a run's `[pool]` table, such as `past_share` and `priority`.
    """

    def __init__(self, *agents: AgentLike, **settings: Any) -> None:
        keys = [key for key in PoolTable.model_fields if key != "agents"]
        for key in settings.keys() - keys:
            raise ConfigError(unknown("setting of a pool", key, keys))
        names = [each if isinstance(each, str) else "" for each in agents]
        table = plain(settings) | {"agents": names}
        self.settings = validated(PoolTable, table, ConfigError, "pool.")
        playing = agents if self.settings.playing_agents else ()
        self.agents = {number: load_player(each) for number, each in enumerate(playing, 1)}
        self.past: dict[int, Arrays] = {}
        self.rounds = 0
        self._wins: dict[int, float] = {}
        self._games: dict[int, float] = {}
        self._unlogged_wins = defaultdict[str, float](float)
        self._unlogged_games = defaultdict[str, int](int)

    @classmethod
    def of(cls, table: PoolTable) -> Self:
        return cls(*table.agents, **table.model_dump(exclude={"agents"}))

    def check(self, games: Iterable[GameConfig]) -> None:
        for game in games:
            for agent in self.agents.values() if game.players > 1 else ():
                agent.check(game)

    def next_round(
        self, rng: np.random.Generator, weights: Callable[[], Arrays], seated: Iterable[int] = ()
    ) -> Lineup:
        """Keep a copy of the learner's `weights` if one is due, and choose who plays.

        The round's new games all meet the same past self, so that few networks play at once.
        Those that are `seated` in games in progress go on.
        """
        settings = self.settings
        if settings.past_share and self.rounds % settings.past_every == 0:
            self.past[min(self.past, default=0) - 1] = weights()
            for oldest in [*self.past][: -settings.past_size]:
                del self.past[oldest]
        self.rounds += 1
        chances = self._chances()
        if settings.past_share:
            of_past = np.array([chances.pop(number) for number in self.past])
            chances[int(rng.choice([*self.past], p=of_past / of_past.sum()))] = of_past.sum()
        playing = sorted(number for number in {*chances, *seated} if number < ITSELF)
        # The oldest finishes the games of any that has left the pool.
        return Lineup(chances, {each: self.past[min(each, max(self.past))] for each in playing})

    def _chances(self) -> dict[int, float]:
        """Prioritised fictitious self-play (Vinyals et al., 2019) favours the hard opponents."""
        settings = self.settings
        given = settings.weights or [1.0] * len(self.agents)
        weights = {
            number: (settings.share - settings.past_share) * given[number - 1] / sum(given)
            for number in self.agents
        }
        if settings.past_share:
            weights |= dict.fromkeys(self.past, settings.past_share / len(self.past))
        for number in weights:
            # With one more loss, an opponent that has not been met for long is tried again.
            win_rate = self._wins.get(number, 0) / (self._games.get(number, 0) + 1)
            weights[number] *= (1 - win_rate) ** settings.priority
        total = sum(weights.values())
        return {number: settings.share * weight / total for number, weight in weights.items()}

    def record(self, opponents: Iterable[float], wins: Iterable[float]) -> None:
        """Take the opponent of each game that ended, and the learner's share of the win."""
        games = zip(map(int, opponents), map(float, wins), strict=True)
        results = [(number, win) for number, win in games if number != ITSELF]
        if not results:
            return
        members = [*self.agents, *self.past]
        kept = math.exp(-len(results) / (MEMORY * len(members)))
        self._wins = {number: kept * self._wins.get(number, 0) for number in members}
        self._games = {number: kept * self._games.get(number, 0) for number in members}
        for number, win in results:
            if number in self._games:
                self._wins[number] += win
                self._games[number] += 1
                self._log(self._name(number), win)
            if number < ITSELF:
                self._log(PAST, win)

    def _log(self, name: str, win: float) -> None:
        self._unlogged_wins[name] += win
        self._unlogged_games[name] += 1

    def _name(self, number: int) -> str:
        if number < ITSELF:
            return f"{PAST}-{-number}"
        name = self.agents[number].name
        is_taken = any(self.agents[before].name == name for before in range(1, number))
        return f"{name} #{number}" if is_taken or name == PAST else name

    @property
    def win_rates(self) -> dict[str, float]:
        """The learner's recent win rate against each member that it has met, by name."""
        met = (number for number in (*self.agents, *self.past) if self._games.get(number))
        return {self._name(number): self._wins[number] / self._games[number] for number in met}

    def take_numbers(self) -> dict[str, float]:
        """What to log of the games since the last call."""
        numbers = {}
        for name, games in self._unlogged_games.items():
            numbers[f"pool/win_rate/{name}"] = self._unlogged_wins[name] / games
            numbers[f"pool/games/{name}"] = games
        self._unlogged_wins.clear()
        self._unlogged_games.clear()
        return numbers

    def snapshot(self) -> dict[str, Any]:
        """Its past selves and its win rates, as arrays and numbers in dicts."""
        return {
            "rounds": self.rounds,
            "past": dict(self.past),
            "wins": dict(self._wins),
            "games": dict(self._games),
        }

    def restore(self, snapshot: dict[str, Any]) -> None:
        """Go on from the snapshot of a pool that had the same agents and settings."""
        self.rounds = snapshot["rounds"]
        self.past = dict(snapshot["past"])
        self._wins = dict(snapshot["wins"])
        self._games = dict(snapshot["games"])


def load_player(spec: AgentLike, games: Iterable[GameConfig] = ()) -> Agent:
    """The agent, if it can play these games in training."""
    agent = agents.load(spec)
    if log_receiver(agent):
        raise ConfigError(
            f"{agent.name} cannot play in training: it has a method receive_log, and the games of "
            "a learner keep no log"
        )
    for game in games:
        agent.check(game)
    return agent
