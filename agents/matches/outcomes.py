"""What is kept of a game once it has been played."""

import warnings
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Annotated, Any, TypeAlias

from pydantic import AfterValidator, Field

from anachrony_env import ACTION_NAMES, Game
from anachrony_env.arguments import MAX_SEED
from anachrony_env.config import PATHS, PerPlayer
from anachrony_env.episodes.episode import FORFEIT_VP
from anachrony_env.io.spelling import lookup, printable
from anachrony_env.native.record import NONE, Names, labels
from anachrony_env.records import MAX_NAME
from anachrony_env.render.words.terms import title
from anachrony_env.rules import names
from anachrony_env.rules.modules.upgrades import count_sensors
from anachrony_env.rules.moves import ACT_OF, ARG_OF, WARP_FIRST, WARP_SECOND, Act
from anachrony_env.rules.state import State

MAX_AGENTS = 32
MAX_SETUPS = 64
CATEGORIES = labels(names.Score)
DIFFICULTIES = labels(names.Difficulty)


def _one_of(kind: str, choices: Names) -> AfterValidator:
    return AfterValidator(lambda name: lookup(kind, name, choices))


# These limits apply when a result file is read.
Text: TypeAlias = Annotated[str, AfterValidator(lambda text: printable(text[:MAX_NAME]))]
Seed: TypeAlias = Annotated[int, Field(ge=0, le=MAX_SEED)]
Count: TypeAlias = Annotated[int, Field(ge=0, le=2**40)]
Points: TypeAlias = Annotated[int, Field(ge=-(2**20), le=2**20)]
Seat: TypeAlias = Annotated[int, Field(ge=0, lt=names.MAX_SEATS)]
Tiles: TypeAlias = tuple[Annotated[str, _one_of("tile", names.TILES)], ...]


@dataclass(frozen=True, slots=True)
class SeatResult:
    """How one seat did. A solo opponent has no Path, Leader or Evacuation condition."""

    seat: Seat
    agent: Text
    win: Annotated[float, Field(ge=0, le=1)]
    """A shared win counts as its share."""
    score: Points
    categories: dict[Annotated[str, _one_of("category", CATEGORIES)], Points]
    path: Annotated[str, _one_of("Path", PATHS)] | None = None
    leader: Annotated[str, _one_of("Leader", names.LEADERS)] | None = None
    evacuation: Annotated[str, _one_of("Evacuation", names.EVACUATIONS)] | None = None
    built: Tiles = ()
    """The buildings and Superprojects on its board at the end."""
    counts: dict[Text, Count] = field(default_factory=dict)
    """The `COUNTS` of the base game and of the modules in play, and any agent's `fallbacks`."""

    @property
    def own_moves(self) -> float | None:
        """The share of its moves that were its agent's choice. None if all must be."""
        if "fallbacks" not in self.counts or not (moves := self.counts.get("moves")):
            return None
        return max(moves - self.counts["fallbacks"], 0) / moves


@dataclass(frozen=True, slots=True)
class GameResult:
    number: Count
    """Its place in the schedule."""
    seed: Seed
    setup: Annotated[int, Field(ge=0, lt=MAX_SETUPS)]
    """Which of the results' `setups` it used. A comparison has two, and a ladder one a rung."""
    difficulty: Annotated[str, _one_of("difficulty", DIFFICULTIES)] | None
    eras: Annotated[int, Field(ge=1, le=names.ERAS)]
    moves: Count
    revealed: Tiles
    seats: Annotated[tuple[SeatResult, ...], Field(min_length=2, max_length=names.MAX_SEATS)]
    opponent_actions: Count | None = None
    """How many Actions the solo opponent of a finished game took."""
    forfeited: bool = False
    """Whether this stands for a failed game."""


@dataclass(frozen=True, slots=True)
class Failure:
    """A game that stopped because an agent raised an error, chose an illegal action or hung.

    A game also fails, at its end, if too many of a seat's moves were fallbacks.
    """

    number: Count
    seed: Seed
    agent: Text
    seat: Seat
    error: Text
    config: dict[str, Any]
    actions: tuple[Text, ...]
    """Played in `Game(GameConfig.from_dict(config), seed)`, these lead to the position."""
    forfeit: GameResult | None = None
    """The loss that it counts as. Files of version 1 left failed games out, and have none."""

    @property
    def move(self) -> int:
        """The number of the move that failed, counting from 1."""
        return len(self.actions) + 1

    def __str__(self) -> str:
        place = f"game {self.number}, seed {self.seed}, move {self.move}"
        return f"{self.agent} in seat {self.seat} failed in {place}: {self.error}"


class FailureWarning(UserWarning):
    """Some games failed. A measurement counts them as losses, and an export leaves them out."""


def warn_of(failures: Sequence[Failure], games: int, stacklevel: int = 3) -> None:
    if failures:
        message = f"{len(failures):,} of {games:,} games failed. The first: {failures[0]}"
        warnings.warn(message, FailureWarning, stacklevel=stacklevel)


Counting: TypeAlias = Callable[[State, int, Counter[int]], int]


def _played(start: str, end: str = "") -> Counting:
    """Counts actions by name. It would miss a forced one, which the engine plays by itself."""
    ids = [
        i for i, name in enumerate(ACTION_NAMES) if name.startswith(start) and name.endswith(end)
    ]
    return lambda state, seat, played: sum(played[action] for action in ids)


def _warp_tiles(state: State, seat: int, played: Counter[int]) -> int:
    return sum(
        times * ((WARP_FIRST[ARG_OF[action]] != NONE) + (WARP_SECOND[ARG_OF[action]] != NONE))
        for action, times in played.items()
        if ACT_OF[action] == Act.WARP
    )


COUNTS: dict[str, dict[str, Counting]] = {
    "base": {
        "moves": lambda state, seat, played: played.total(),
        "warp_tiles_placed": _warp_tiles,
        "time_travel_steps": lambda state, seat, _: state.players[seat].time_travel,
        "anomalies_sealed": _played("use seal anomaly"),
        "anomalies_left": lambda state, seat, _: sum(s.anomaly for s in state.players[seat].spots),
        "evacuations": lambda state, seat, _: int(state.players[seat].evacuated),
    },
    "doomsday": {"experiments": lambda state, seat, _: state.players[seat].experiments},
    "pioneers": {
        "adventures_begun": _played("adventure with"),
        "adventures_won": lambda state, seat, _: state.players[seat].adventures,
        "power_upgrades": lambda state, seat, _: sum(state.pioneers.upgrades[seat].slots),
        "sensor_upgrades": lambda state, seat, _: count_sensors(state, seat),
    },
    "guardians": {
        "guardians_enlisted": lambda state, seat, _: list(state.guardians.owner).count(seat),
        "guardian_actions": _played("", " with guardian"),
        "private_hex_actions": _played("guardian hex"),
    },
}
"""What is counted for each player, in the base game and in each module."""


def seat_results(
    game: Game,
    agents: Sequence[str],
    actions: Sequence[Sequence[int]],
    fallbacks: Mapping[int, int],
) -> tuple[SeatResult, ...]:
    """Every seat of a game as it stands, given each player's name, actions and fallbacks."""
    state, shares, seats = game.state, game.win_shares(), []
    for seat, sheet in enumerate(game.score_sheet()):
        result = (shares[seat], sum(sheet.values()), sheet)
        if seat == len(agents):
            seats.append(SeatResult(seat, title(game.config.opponent), *result))
            continue
        me, played = state.players[seat], Counter(actions[seat])
        counts = {
            name: count(state, seat, played)
            for topic in ("base", *game.config.modules)
            for name, count in COUNTS[topic].items()
        }
        if seat in fallbacks:
            counts["fallbacks"] = fallbacks[seat]
        seats.append(
            SeatResult(
                *(seat, agents[seat], *result),
                path=_name(PATHS, me.path, game.config.seat_paths, seat),
                leader=_name(names.LEADERS, me.leader, game.config.leaders, seat),
                evacuation=_name(names.EVACUATIONS, me.evacuation, game.config.evacuations, seat),
                built=tuple(names.TILES[t] for t in sorted({s.tile for s in me.spots} - {NONE})),
                counts=counts,
            )
        )
    return tuple(seats)


def _name(choices: Sequence[str], index: int, planned: PerPlayer, seat: int) -> str | None:
    """A game can fail before its Leaders and Evacuation conditions are settled."""
    if index != NONE:
        return choices[index]
    return planned[seat] if planned else None


def forfeit_seats(
    game: Game, seats: Sequence[SeatResult], offenders: Sequence[int]
) -> tuple[SeatResult, ...]:
    """The seats of a failed game, scored so that failing is worse than any way of playing on.

    Every seat of a failed agent loses, so that it cannot hand the win to a copy of itself. If that
    would leave no winner, only the first of the `offenders` loses.
    """
    failed = {seats[offender].agent for offender in offenders}
    losers = {seat.seat for seat in seats if seat.path and seat.agent in failed}
    if len(losers) == len(seats):
        losers = {offenders[0]}
    share = 1 / (len(seats) - len(losers))
    least = game.config.handicap  # which the score sheet lacks during setup
    return tuple(
        replace(seat, win=0.0, score=-int(FORFEIT_VP), categories={})
        if seat.seat in losers
        else replace(seat, win=share, score=max(seat.score, least), categories={})
        for seat in seats
    )


def revealed_tiles(game: Game) -> tuple[str, ...]:
    return tuple(tile for tile, seen in zip(names.TILES, game.state.revealed, strict=True) if seen)
