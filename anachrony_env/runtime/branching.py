"""The compiled loops that search needs: redrawn secrets, children, afterstates and keys."""

from typing import Any

import numpy as np

from anachrony_env.native.record import (
    Array,
    Int8s,
    Int32s,
    Int64s,
    Record,
    array,
    copy,
    number,
    overlay,
    scratch,
)
from anachrony_env.native.unit import Unit
from anachrony_env.rules.box import Box
from anachrony_env.rules.engine import step
from anachrony_env.rules.moves import WARP_SETS, Act, move_of
from anachrony_env.rules.names import Phase
from anachrony_env.rules.secrets import determinize
from anachrony_env.rules.state import MAX_OPTIONS, State
from anachrony_env.rules.vocabulary import Do
from anachrony_env.runtime.backend import ENGINE
from anachrony_env.runtime.batch_loops import (
    STATE_SIZE,
    BatchOptions,
    LoopArguments,
    box_at,
    game_at,
    game_seed,
)
from anachrony_env.runtime.keys import hash_of_copy, position_key

WARP_NOTHING = WARP_SETS.index("nothing")
MAX_BREADTH = 1024
USUAL_AFTERSTATES = 128


def determinize_games(
    options: BatchOptions,
    starts: Int8s,
    boxes: Int8s,
    origins: Int32s,
    states: Int8s,
    chosen: Int8s,
    seed: int,
    copies: Int8s,
    first: int,
    stop: int,
) -> None:
    for row in range(first, stop):
        if chosen[row]:
            game, box = game_at(copies, row), box_at(starts, boxes, origins[row])
            copy(game, game_at(states, row))
            determinize(game, box, max(game.task.seat, 0), game_seed(seed, row, 0))


def write_keys(
    options: BatchOptions,
    starts: Int8s,
    boxes: Int8s,
    origins: Int32s,
    states: Int8s,
    space: Int8s,
    keys: Int64s,
    first: int,
    stop: int,
) -> None:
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
    """The afterstates found so far, and the turn that is being followed."""

    count: int = number(0, 2**62)
    seat: int = number(0, 3)
    era: int = number(0, 9)
    phase: int = number(0, 9)
    # The keys of those that start with the present action, by which repeats are left out.
    key_count: int = number(0, MAX_BREADTH)
    keys: Array[int] = array(MAX_BREADTH, number(0, 2**63 - 1))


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


def keep(lines: Lines, game: State, leaves: Int8s, space: Int8s) -> None:
    copy(overlay(State, space, 0), game)
    key = hash_of_copy(space)
    for index in range(lines.key_count):
        if lines.keys[index] == key:
            return
    lines.keys[lines.key_count] = key
    lines.key_count += 1
    copy(game_at(leaves, lines.count), game)
    lines.count += 1


def follow(lines: Lines, game: State, box: Box, breadth: int, leaves: Int8s, space: Int8s) -> None:
    """Keep every way to finish a move, up to `breadth` of them. It plays on in `game`."""
    while goes_on(lines, game) and game.legal_count > breadth:
        play_own_move(game, box, default_move(game))
    if not goes_on(lines, game):
        keep(lines, game, leaves, space)
        return
    line, unused = scratch(State), breadth
    for index in range(game.legal_count):
        before = lines.count
        copy(line, game)
        play_own_move(line, box, game.legal[index])
        follow(lines, line, box, unused // (game.legal_count - index), leaves, space)
        unused -= lines.count - before


def find_afterstates(
    options: BatchOptions,
    starts: Int8s,
    boxes: Int8s,
    origins: Int32s,
    states: Int8s,
    seed: int,
    breadth: int,
    lines: Lines,
    leaves: Int8s,
    parents: Int64s,
    actions: Int64s,
    space: Int8s,
    first: int,
    stop: int,
) -> int:
    """Add the games' afterstates to `leaves`. Return the first row for which there was no room."""
    root, line, moves = scratch(State), scratch(State), scratch(Moves)
    for row in range(first, stop):
        box = box_at(starts, boxes, origins[row])
        copy(root, game_at(states, row))
        if lines.count + root.legal_count * breadth > len(parents):
            return row
        determinize(root, box, max(root.task.seat, 0), game_seed(seed, row, 0))
        lines.seat, lines.era, lines.phase = root.task.seat, root.era, root.phase
        sort_moves(root, moves)
        for index in range(root.legal_count):
            before, lines.key_count = lines.count, 0
            copy(line, root)
            play_own_move(line, box, moves.ids[index])
            follow(lines, line, box, breadth, leaves, space)
            for leaf in range(before, lines.count):
                parents[leaf], actions[leaf] = row, moves.ids[index]
    return stop


BRANCHING = Unit(
    "branching", [determinize_games, write_keys, expand_games, find_afterstates], uses=[ENGINE]
)


def afterstates(
    batch: LoopArguments, games: int, seed: int, breadth: int
) -> tuple[Int8s, Int64s, Int64s]:
    """The states, parents and first actions."""
    lines, space, row = Lines(), np.empty(STATE_SIZE, np.int8), 0
    leaves, parents, actions = np.empty((0, STATE_SIZE), np.int8), *np.empty((2, 0), np.int64)
    while row < games:
        # Their number is not known beforehand. Room that is never written takes no memory.
        room = lines.count + (games - row) * USUAL_AFTERSTATES + MAX_OPTIONS * breadth
        leaves, parents, actions = (
            _with_room(found, lines.count, room) for found in (leaves, parents, actions)
        )
        row = BRANCHING.compiled(find_afterstates)(
            *batch, seed, breadth, lines, leaves, parents, actions, space, row, games
        )
    return leaves[: lines.count], parents[: lines.count], actions[: lines.count]


def _with_room(found: Any, count: int, room: int) -> Any:
    larger = np.empty((room, *found.shape[1:]), found.dtype)
    larger[:count] = found[:count]
    return larger
