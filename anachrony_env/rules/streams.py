"""Counter-based random streams, one for each source of chance."""

from anachrony_env.native.record import clear
from anachrony_env.rules.moves import FIRST_ADDED_CHANCE, Act
from anachrony_env.rules.names import MAX_SEATS
from anachrony_env.rules.state import FIRST_STREAMS, MAX_REDRAWS, State

WORD = 0xFFFFFFFF
DRAWS_PER_STREAM = 2**15
COUNTERS_PER_REDRAW = 2**24
"""More than all the streams of one game have, so that a redraw shares none with a deal."""
RESTARTED = MAX_REDRAWS - 1
"""A real game that needs other luck has this count of redraws or the next. No look ahead has."""
SECRETS_STREAM = FIRST_STREAMS - 1


def mix(value: int) -> int:
    """A 32-bit hash, with the constants of Chris Wellons's `lowbias32`."""
    value &= WORD
    value = ((value ^ (value >> 16)) * 0x7FEB352D) & WORD
    value = ((value ^ (value >> 15)) * 0x846CA68B) & WORD
    return value ^ (value >> 16)


def hash_below(key_low: int, key_high: int, counter: int, limit: int) -> int:
    """The `counter`th number below `limit` of the sequence with this key."""
    return (mix(mix(mix(counter + 1) ^ key_low) + key_high) * limit) >> 32


def draw_below(limit: int, seed: int) -> int:
    """The one draw that comes before a game, which picks its box or its start position."""
    return hash_below(seed >> 32, seed & WORD, 0, limit)


def seed_of(game: State) -> int:
    return game.streams.key[1] << 32 | game.streams.key[0]


def seed_streams(game: State, seed: int) -> None:
    """Give a new game the luck that `seed` deals. A look ahead needs `redraw_streams`."""
    game.streams.key[0] = seed & WORD
    game.streams.key[1] = (seed >> 32) & WORD
    game.streams.redraws = 0
    clear(game.streams.draws)


def redraw_streams(game: State, seed: int) -> None:
    """Give a game luck that no seed deals, and that is not the luck which it had."""
    repeats = game.streams.redraws if seed == seed_of(game) else 0
    seed_streams(game, seed)
    game.streams.redraws = repeats % (RESTARTED - 1) + 1


def reseed_streams(game: State, seed: int) -> None:
    """Start a position anew. It is dealt its luck, unless that could be its true future."""
    redraws = game.streams.redraws
    is_own_seed = seed == seed_of(game)
    seed_streams(game, seed)
    if redraws > 0 or is_own_seed:
        game.streams.redraws = RESTARTED + (is_own_seed and redraws == RESTARTED)


def first_stream(act: int) -> int:
    """Each source of chance has four streams, from this one on."""
    if act < FIRST_ADDED_CHANCE:
        return (act - Act.PATH) * MAX_SEATS
    return FIRST_STREAMS + (act - FIRST_ADDED_CHANCE) * MAX_SEATS


def counter_of(stream: int, draws: int) -> int:
    """A number that no other draw has. Later streams lie above all the counters of the first."""
    if stream < FIRST_STREAMS:
        return draws * FIRST_STREAMS + stream
    return stream * DRAWS_PER_STREAM + draws


def stream_of(game: State, act: int) -> int:
    """The pending chance task's stream. Each seat has its own dice, and each deck its own order."""
    which = game.task.seat if game.task.seat >= 0 else max(game.task.what, 0) % MAX_SEATS
    return first_stream(act) + which


def peek(game: State, stream: int, limit: int) -> int:
    streams = game.streams
    counter = counter_of(stream, streams.draws[stream]) + streams.redraws * COUNTERS_PER_REDRAW
    return hash_below(streams.key[0], streams.key[1], counter, limit)


def advance_stream(game: State, stream: int) -> None:
    game.streams.draws[stream] = (game.streams.draws[stream] + 1) & (DRAWS_PER_STREAM - 1)


def draw_secret(game: State, limit: int) -> int:
    """A random number below `limit`, for redrawing secrets."""
    value = peek(game, SECRETS_STREAM, limit)
    advance_stream(game, SECRETS_STREAM)
    return value
