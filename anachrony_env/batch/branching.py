"""The compiled loops that search needs: redrawn secrets, children, afterstates and keys."""

from functools import cache
from typing import Any

import numpy as np

from anachrony_env.arguments import Seeds, checked_seed, checked_seeds
from anachrony_env.backend import ENGINE
from anachrony_env.backend.batch_loops import (
    STATE_SIZE,
    BatchOptions,
    LoopArguments,
    box_at,
    game_at,
    game_seed,
)
from anachrony_env.backend.keys import hash_of_copy, position_key
from anachrony_env.batch.memory import SMALL_BYTES, TooLargeError, free_bytes, require_memory
from anachrony_env.native.atomics import atomic_add, atomic_load
from anachrony_env.native.record import (
    Array,
    Int8s,
    Int32s,
    Int64s,
    Record,
    array,
    bytes_of,
    copy,
    number,
    scratch,
)
from anachrony_env.native.threads import spread, usable_cores
from anachrony_env.native.unit import Unit
from anachrony_env.rules.box import Box
from anachrony_env.rules.engine import step
from anachrony_env.rules.moves import WARP_SETS, Act, move_of
from anachrony_env.rules.names import Phase
from anachrony_env.rules.secrets import determinize
from anachrony_env.rules.state import MAX_OPTIONS, State
from anachrony_env.rules.vocabulary import Do
from anachrony_env.storage.columns import field_of

compiled = cache(Unit.compiled)
WARP_NOTHING = WARP_SETS.index("nothing")
MAX_BREADTH = 1024
USUAL_AFTERSTATES = 128
MAX_AFTERSTATES = 350_000
"""About 1 GB."""


def redraw_seeds(seed: Seeds, games: int) -> Int64s:
    """One for each game. None is that of a game which a batch with this seed deals or starts."""
    if isinstance(seed, (list, tuple, np.ndarray)) and np.ndim(seed):
        return checked_seeds(seed, games)
    seeds = np.empty(games, np.int64)
    compiled(BRANCHING, derive_seeds)(checked_seed(seed), seeds)
    return seeds


def derive_seeds(seed: int, seeds: Int64s) -> None:
    for row in range(len(seeds)):
        seeds[row] = game_seed(seed, row, -1)


def determinize_games(
    options: BatchOptions,
    starts: Int8s,
    boxes: Int8s,
    origins: Int32s,
    states: Int8s,
    chosen: Int8s,
    seeds: Int64s,
    copies: Int8s,
    first: int,
    stop: int,
) -> None:
    for row in range(first, stop):
        if chosen[row]:
            game, box = game_at(copies, row), box_at(starts, boxes, origins[row])
            copy(game, game_at(states, row))
            determinize(game, box, max(game.task.seat, 0), seeds[row])


def write_keys(
    options: BatchOptions,
    starts: Int8s,
    boxes: Int8s,
    origins: Int32s,
    states: Int8s,
    keys: Int64s,
    first: int,
    stop: int,
) -> None:
    space = bytes_of(scratch(State))
    for row in range(first, stop):
        game = game_at(states, row)
        box = box_at(starts, boxes, origins[row])
        keys[row] = position_key(game, box, max(game.task.seat, 0), space)


class Moves(Record):
    ids: Array[int] = array(MAX_OPTIONS, number(0, 9999))


def sort_moves(game: State, moves: Moves) -> None:
    for count in range(game.legal_count):
        place = count
        while place > 0 and moves.ids[place - 1] > game.legal[count]:
            moves.ids[place] = moves.ids[place - 1]
            place -= 1
        moves.ids[place] = game.legal[count]


def expand_games(
    options: BatchOptions,
    starts: Int8s,
    boxes: Int8s,
    origins: Int32s,
    states: Int8s,
    first_children: Int64s,
    children: Int8s,
    actions: Int64s,
    first: int,
    stop: int,
) -> None:
    moves = scratch(Moves)
    for row in range(first, stop):
        game, box = game_at(states, row), box_at(starts, boxes, origins[row])
        sort_moves(game, moves)
        for index in range(game.legal_count):
            child = first_children[row] + index
            actions[child] = moves.ids[index]
            copy(game_at(children, child), game)
            step(game_at(children, child), box, moves.ids[index])


class Lines(Record):
    """The turn that is being followed, and the afterstates found for its present first action."""

    seat: int = number(0, 3)
    era: int = number(0, 9)
    phase: int = number(0, 9)
    count: int = number(0, MAX_BREADTH)
    keys: Array[int] = array(MAX_BREADTH, number(0, 2**63 - 1))  # to leave out repeats
    places: Array[int] = array(MAX_BREADTH, number(0, 2**62))  # among the leaves
    space: State  # for working out a key


def goes_on(lines: Lines, game: State) -> bool:
    """Whether the pending choice is one more step of the move that the line began with."""
    is_same_phase = game.phase == lines.phase and game.era == lines.era
    is_new_move = game.task.kind in (Do.TURN, Do.DRAFT)
    return is_same_phase and game.task.seat == lines.seat and not is_new_move


def play_own_move(game: State, box: Box, move: int) -> None:
    """Seats that have yet to choose Warp tiles take none, so that the mover's arrive at once."""
    is_warp = game.task.kind == Do.WARP
    step(game, box, move)
    while is_warp and game.phase == Phase.WARP and game.task.kind == Do.WARP:
        step(game, box, move_of(Act.WARP, WARP_NOTHING))


def default_move(game: State) -> int:
    """The choice made once a lookahead has used up its breadth: the first, but no extra deals."""
    declines = game.task.optional and game.task.kind in (Do.CHOOSE, Do.HYDROCORES)
    return game.legal[game.legal_count - 1 if declines else 0]


def keep(lines: Lines, game: State, leaves: Int8s, used: Int64s) -> None:
    copy(lines.space, game)
    key = hash_of_copy(bytes_of(lines.space))
    for index in range(lines.count):
        if lines.keys[index] == key:
            return
    place = atomic_add(used, 0, 1)
    lines.keys[lines.count], lines.places[lines.count] = key, place
    lines.count += 1
    copy(game_at(leaves, place), game)


def follow(lines: Lines, game: State, box: Box, breadth: int, leaves: Int8s, used: Int64s) -> None:
    """Keep every way to finish a move, up to `breadth` of them. It plays on in `game`."""
    while goes_on(lines, game) and game.legal_count > breadth:
        play_own_move(game, box, default_move(game))
    if not goes_on(lines, game):
        keep(lines, game, leaves, used)
        return
    line, unused = scratch(State), breadth
    for index in range(game.legal_count):
        before = lines.count
        copy(line, game)
        play_own_move(line, box, game.legal[index])
        follow(lines, line, box, unused // (game.legal_count - index), leaves, used)
        unused -= lines.count - before


def find_afterstates(
    options: BatchOptions,
    starts: Int8s,
    boxes: Int8s,
    origins: Int32s,
    states: Int8s,
    seeds: Int64s,
    breadth: int,
    waiting: Int8s,
    used: Int64s,
    limit: int,
    leaves: Int8s,
    parents: Int64s,
    actions: Int64s,
    first: int,
    stop: int,
) -> None:
    """Add the `waiting` games' afterstates to `leaves`, until more than `limit` are `used`."""
    root, line, moves, lines = scratch(State), scratch(State), scratch(Moves), scratch(Lines)
    for row in range(first, stop):
        if waiting[row] == 0 or atomic_load(used, 0) > limit:
            continue
        waiting[row], box = 0, box_at(starts, boxes, origins[row])
        copy(root, game_at(states, row))
        determinize(root, box, max(root.task.seat, 0), seeds[row])
        lines.seat, lines.era, lines.phase = root.task.seat, root.era, root.phase
        sort_moves(root, moves)
        for index in range(root.legal_count):
            lines.count = 0
            copy(line, root)
            play_own_move(line, box, moves.ids[index])
            follow(lines, line, box, breadth, leaves, used)
            for leaf in range(lines.count):
                parents[lines.places[leaf]], actions[lines.places[leaf]] = row, moves.ids[index]


def reorder(states: Int8s, sources: Int64s) -> None:
    """Move the game in row `sources[row]` to each row, without a second array. It uses them up."""
    held = scratch(State)
    for start in range(len(sources)):
        if sources[start] == start:
            continue
        copy(held, game_at(states, start))
        row = start
        while (source := sources[row]) != start:
            copy(game_at(states, row), game_at(states, source))
            sources[row], row = row, source
        copy(game_at(states, row), held)
        sources[row] = row


BRANCHING = Unit(
    "branching",
    [derive_seeds, determinize_games, write_keys, expand_games, find_afterstates, reorder],
    uses=[ENGINE],
)


def afterstates(
    batch: LoopArguments, threads: int, seeds: Int64s, breadth: int, most: int
) -> tuple[Int8s, Int64s, Int64s]:
    """The states, parents and first actions."""
    games, find = len(seeds), compiled(BRANCHING, find_afterstates)
    waiting, used, count = np.ones(games, np.int8), np.zeros(1, np.int64), 0
    leaves, parents, actions = np.empty((0, STATE_SIZE), np.int8), *np.empty((2, 0), np.int64)
    # Each thread may begin one more game just below the limit.
    most_actions = int(field_of(batch[-1], "legal_count").max(initial=0))
    threads = 1 if threads == 1 else min(threads, usable_cores(), games)
    spare = threads * most_actions * breadth
    while left := int(np.count_nonzero(waiting)):
        # Their number is not known beforehand. Room that is never written takes no memory.
        limit = min(count + left * USUAL_AFTERSTATES, most)
        if count == 0 and limit * STATE_SIZE >= SMALL_BYTES:  # a guess is no reason to refuse
            limit = max(0, min(limit, int(0.9 * free_bytes()) // STATE_SIZE - spare))
        require_memory(limit + spare, STATE_SIZE, "places for afterstates")
        leaves, parents, actions = (
            _with_room(found, count, limit + spare) for found in (leaves, parents, actions)
        )
        arguments = seeds, breadth, waiting, used, limit, leaves, parents, actions
        spread(find, games, threads, *batch, *arguments)
        if (count := int(used[0])) > most:
            raise TooLargeError(
                f"these {games:,} games have more than {most:,} afterstates, which take "
                f"{most * STATE_SIZE / 1e9:,.2f} GB; take fewer games at a time, as "
                "afterstates_in_pieces does, or raise max_positions"
            )
    # The threads' afterstates are mixed, but those of each game are in order.
    order = np.argsort(parents[:count], kind="stable")
    parents, actions = parents[order], actions[order]
    compiled(BRANCHING, reorder)(leaves, order)
    return leaves[:count], parents, actions


def _with_room(found: Any, count: int, room: int) -> Any:
    larger = np.empty((room, *found.shape[1:]), found.dtype)
    larger[:count] = found[:count]
    return larger
