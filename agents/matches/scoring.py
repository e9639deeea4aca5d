"""What is kept of a game as it stands: scores, counts, and the loss that a failure counts as."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from itertools import compress
from typing import TypeAlias

from agents.matches.outcomes import GameResult, SeatResult
from agents.matches.schedules import ScheduledGame
from anachrony_env import ACTION_NAMES, Game
from anachrony_env.config import PATHS, PerPlayer
from anachrony_env.episodes.episode import FORFEIT_VP
from anachrony_env.native.record import NONE
from anachrony_env.render.words.terms import title
from anachrony_env.rules import names
from anachrony_env.rules.modules.upgrades import count_sensors
from anachrony_env.rules.moves import ACT_OF, ARG_OF, WARP_FIRST, WARP_SECOND, Act
from anachrony_env.rules.state import State

Counting: TypeAlias = Callable[[State, int, Counter[int]], int]
_WARP_TILES = {
    action: (WARP_FIRST[ARG_OF[action]] != NONE) + (WARP_SECOND[ARG_OF[action]] != NONE)
    for action in range(len(ACTION_NAMES))
    if ACT_OF[action] == Act.WARP
}


def _played(start: str, end: str = "") -> Counting:
    """Counts actions by name. It would miss a forced one, which the engine plays by itself."""
    ids = [
        i for i, name in enumerate(ACTION_NAMES) if name.startswith(start) and name.endswith(end)
    ]
    return lambda state, seat, played: sum(played[action] for action in ids)


def _warp_tiles(state: State, seat: int, played: Counter[int]) -> int:
    return sum(played[action] * _WARP_TILES[action] for action in played.keys() & _WARP_TILES)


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


def game_result(
    number: int,
    scheduled: ScheduledGame,
    game: Game,
    moves: Sequence[tuple[int, int]],
    tallies: Mapping[int, Mapping[str, int]],
) -> GameResult:
    """`moves` has each move's seat and action, and `tallies` what each seat's agent counted."""
    config, seed, lineup, setup = scheduled
    state = game.state
    shares = game.win_shares()
    is_solo = config.players == 1
    seats = []
    for seat, sheet in enumerate(game.score_sheet()):
        score = sum(sheet.values())
        if seat == config.players:
            seats.append(SeatResult(seat, title(config.opponent), shares[seat], score, sheet))
            continue
        me = state.players[seat]
        played = Counter([action for mover, action in moves if mover == seat])
        counts = {
            name: count(state, seat, played)
            for topic in ("base", *config.modules)
            for name, count in COUNTS[topic].items()
        }
        seats.append(
            SeatResult(
                seat=seat,
                agent=lineup[seat],
                win=shares[seat],
                score=score,
                categories=sheet,
                path=_name(PATHS, me.path, config.seat_paths, seat),
                leader=_name(names.LEADERS, me.leader, config.leaders, seat),
                evacuation=_name(names.EVACUATIONS, me.evacuation, config.evacuations, seat),
                built=tuple(names.TILES[t] for t in sorted({s.tile for s in me.spots} - {NONE})),
                counts={**counts, **tallies.get(seat, {})},
            )
        )
    return GameResult(
        number=number,
        seed=seed,
        setup=setup,
        difficulty=config.difficulty if is_solo else None,
        eras=max(game.era, 1),
        moves=len(moves),
        revealed=tuple(compress(names.TILES, state.revealed)),
        seats=tuple(seats),
        opponent_actions=game.opponent_actions if is_solo and game.is_over else None,
    )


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
