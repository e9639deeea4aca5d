"""What has joined the game since encoding 1, and the options that bring it.

An addition changes nothing in a game without its option: not the deal of a seed, the observation,
the action ids or the component fingerprint. Once an option is released, what it brings is fixed.
"""

from collections.abc import Iterable

from anachrony_env.native.record import labels
from anachrony_env.rules import first_encoding, names
from anachrony_env.rules.names import Option
from anachrony_env.rules.vocabulary import DECISIONS, Do

_SOLO_RULEBOOK = ("solo", "ai_die", "discarded_shape")
ADDITIONS: dict[Option, tuple[str, ...]] = {
    Option.REVISED_CHRONOBOT: (*_SOLO_RULEBOOK, "revised_chronobot"),
    Option.CHRONOSSUS: (*_SOLO_RULEBOOK, "chronossus", "pool_core", "objective", "action_tile"),
    Option.MORE_EXPERIMENTS: (*names.EXPERIMENTS[20:30], "pay_experiment"),
}
"""Each option's cards, decisions, kinds of move and fields of the `Box`, by their names."""


def options_bringing(*pieces: str) -> int:
    """One bit for each option that brings any of these. It is 0 if every game has them."""
    return sum(1 << option for option, added in ADDITIONS.items() if {*pieces} & {*added})


def left_out(options: int) -> set[str]:
    """The additions that a game with these options does not have."""
    added = {piece for pieces in ADDITIONS.values() for piece in pieces}
    return {piece for piece in added if not options_bringing(piece) & options}


def in_release_order(options: int) -> int:
    """A key that sorts what every game has first, and then the additions as they were made."""
    return options & -options


def _added(whole: Iterable[str], first: tuple[str, ...]) -> tuple[str, ...]:
    added = tuple(name for name in whole if name not in first)
    for name in added:
        if not options_bringing(name):
            raise LookupError(f"{name} is new, so ADDITIONS must name an option that brings it")
    return added


ADDED_SUPERPROJECTS = _added(names.SUPERPROJECTS, first_encoding.SUPERPROJECTS)
ADDED_EXPERIMENTS = _added(names.EXPERIMENTS, first_encoding.EXPERIMENTS)
ADDED_DECISIONS = _added(labels(Do)[:DECISIONS], first_encoding.DECISIONS)
TILE_OPTIONS = tuple(map(options_bringing, names.TILES))
EXPERIMENT_OPTIONS = tuple(map(options_bringing, names.EXPERIMENTS))
