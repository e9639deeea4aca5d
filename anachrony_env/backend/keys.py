"""A number that stands for a position as one seat knows it."""

from anachrony_env.native.record import (
    Array,
    Int8s,
    Record,
    array,
    clear,
    copy,
    number,
    overlay,
    size_of,
)
from anachrony_env.rules.box import Box
from anachrony_env.rules.names import Phase
from anachrony_env.rules.secrets import determinize
from anachrony_env.rules.state import State
from anachrony_env.rules.streams import WORD

WORDS = size_of(State) // 8
LOW_63_BITS = 2**63 - 1
MULTIPLIER = 0x2545F4914F6CDD1D


class Words(Record):
    """A `State` as one array."""

    of: Array[int] = array(WORDS, number(-(2**63), 2**63 - 1))


def has_secret_choices(game: State) -> bool:
    """Drafts and sealed Warps happen in these two phases."""
    return game.phase in (Phase.SETUP, Phase.WARP)


def combine(key: int, word: int) -> int:
    key = ((key ^ word ^ ((word >> 32) & WORD)) * MULTIPLIER) & LOW_63_BITS
    return key ^ (key >> 29)


def hash_of_copy(space: Int8s) -> int:
    """The hash of the state in `space`, once the leftovers of its past have been erased there."""
    game = overlay(State, space, 0)
    clear(game.streams)
    game.manual_chance = False
    game.opponent.total_actions = game.opponent.outcome = 0
    for index in range(game.legal_count, len(game.legal)):
        game.legal[index] = 0
    # Four hashes take the words in turn, so that the processor can work on all at once.
    first, second, third, fourth = 1, 2, 3, 4
    for word in overlay(Words, space, 0).of:
        first, second, third, fourth = second, third, fourth, combine(first, word)
    return combine(combine(combine(combine(0, first), second), third), fourth)


def position_key(game: State, box: Box, seat: int, space: Int8s) -> int:
    """It is the same for any two games that the seat cannot tell apart. `space` holds a state."""
    copy(overlay(State, space, 0), game)
    if has_secret_choices(game):
        overlay(State, space, 0).manual_chance = True
        clear(overlay(State, space, 0).streams)
        determinize(overlay(State, space, 0), box, seat, 0)
    return hash_of_copy(space)
