"""The defaults that depend on the moment, so that a short position can be written by hand."""

from collections.abc import Sequence

from anachrony_env.native.record import NONE, copy, reset
from anachrony_env.rules import engine, hooks
from anachrony_env.rules.box import Box
from anachrony_env.rules.holdings import board_of
from anachrony_env.rules.invariants.basics import is_laid_out
from anachrony_env.rules.names import CAPITAL_HEXES, ERAS, Option, Path, Phase, Row
from anachrony_env.rules.seats import is_on
from anachrony_env.rules.setup import set_up
from anachrony_env.rules.stacks import uncover_primary
from anachrony_env.rules.state import State, Task
from anachrony_env.rules.tasks import pop, put_in_order, queue
from anachrony_env.rules.vocabulary import Do

PHASE_STARTS = {
    Phase.SETUP: Do.SET_UP,
    Phase.PREPARATION: Do.PREPARATION,
    Phase.PARADOX: Do.PARADOX_PHASE,
    Phase.POWER_UP: Do.POWER_UP_PHASE,
    Phase.WARP: Do.WARP_PHASE,
    Phase.ACTION_ROUNDS: Do.START_TURN,
    Phase.CLEAN_UP: Do.CLEAN_UP,
}


def prepare(state: State, sketch: State, box: Box) -> None:
    """Give an opening `state` the defaults for the moment and the Paths that `sketch` shows."""
    set_up(state, box, state.task)
    if sketch.phase != Phase.SETUP:
        hooks.SET_UP(state.options, state, box)
        hooks.OPPONENT_SET_UP(state.options, state, box)
        _seat_players(state, sketch, box)
    while state.depth > 0:
        pop(state)
    if sketch.phase == Phase.ACTION_ROUNDS:
        state.turn_seat = 0 if state.player_count == 1 else sketch.first_player
        state.water_paid = False
    if sketch.phase > Phase.PREPARATION:
        state.recruit_card = max(sketch.recruit_card, 0)
        state.recruit_cards_drawn[state.recruit_card] = not any(sketch.recruit_cards_drawn)
    if sketch.phase != Phase.SETUP and is_on(state, Option.ALTERNATE_TIMELINE):
        for era in range(ERAS):
            state.alternate_timeline.tiles[era] = era


def _seat_players(state: State, sketch: State, box: Box) -> None:
    free = [path for path in Path if all(player.path != path for player in sketch.players)]
    for seat in range(state.seat_count):
        me, path = state.players[seat], sketch.players[seat].path
        me.focus = sketch.era
        if seat < state.player_count:
            me.path = free.pop(0) if path == NONE else path
            me.evacuation = 2 * me.path if me.evacuation == NONE else me.evacuation
            me.morale = board_of(state, box, me).morale_start


def add_pending(state: State) -> None:
    """With no work written down, the turn or the phase starts."""
    reset(state.task)
    if state.phase != Phase.OVER:
        state.task.kind = PHASE_STARTS[Phase(state.phase)]
        state.task.seat = state.turn_seat


def deal_missing(state: State, box: Box, tasks: Sequence[Task]) -> None:
    """Draw the tops of bare stacks and the tiles of bare Capital hexes, unless `tasks` will."""
    if not is_laid_out(state):
        return
    work = State.from_buffer_copy(state)
    while work.depth > 0:
        pop(work)
    due = {task.what for task in tasks if task.kind == Do.REVEAL_BUILDING}
    for row in Row:
        if work.stacks[row].primary == NONE and row not in due:
            uncover_primary(work, row)
    if work.impacted and all(task.kind != Do.DRAW_COLLAPSING_TILE for task in tasks):
        for space in reversed(range(CAPITAL_HEXES)):
            if work.hexes[space].collapsing == NONE and not work.hexes[space].closed:
                queue(work, Do.DRAW_COLLAPSING_TILE, space=space)
    put_in_order(work, 0)
    work.manual_chance = False
    while work.depth > 0:
        engine.take_next_task(work, box)
    for field in ("stacks", "revealed", "hexes", "streams"):
        copy(getattr(state, field), getattr(work, field))
