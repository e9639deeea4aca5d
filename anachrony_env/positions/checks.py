"""Refusing an impossible position, with the interpreted rules alone."""

from anachrony_env.config import GameConfig
from anachrony_env.errors import PositionError
from anachrony_env.positions.defaults import deal_missing
from anachrony_env.positions.document import pending_tasks
from anachrony_env.positions.pending import check_tasks
from anachrony_env.positions.schedule import check_order
from anachrony_env.rules import engine, invariants
from anachrony_env.rules.box import Box
from anachrony_env.rules.invariants import InvariantError
from anachrony_env.rules.names import Phase, Worker
from anachrony_env.rules.state import Player, State
from anachrony_env.rules.streams import hash_below
from anachrony_env.rules.vocabulary import Do

MAX_WORKERS = 999
"""Of one type, for one seat. Gains of Workers are not capped, so the state needs room above it."""
REHEARSALS = 2
REHEARSED_MOVES = 150
_PLAIN_DECISIONS = (Do.TURN, Do.POWER_UP)


def settle(state: State, config: GameConfig) -> None:
    """Check a state whose fields are in range, and advance it to its first choice."""
    box = config.printed.box
    tasks = pending_tasks(state)
    check_order(Phase(state.phase), tasks)
    deal_missing(state, box, tasks)
    _check_pieces(state, box)
    if state.phase == Phase.OVER:
        return
    check_tasks(state, box, tasks)
    try:
        engine.refresh(state, box)
        invariants.check_game(state, box)
        for attempt in range(REHEARSALS):
            _rehearse(State.from_buffer_copy(state), box, attempt)
    except (InvariantError, IndexError, RuntimeError) as error:
        raise PositionError(
            f"pending: it does not fit the rest of the position ({error})"
        ) from None


def _check_pieces(state: State, box: Box) -> None:
    prefix = ""
    try:
        for seat in range(state.seat_count):
            prefix = f"players[{seat}]."
            invariants.check_seat(state, box, seat)
            _check_workers(state.players[seat])
        prefix = ""
        invariants.check_table(state, box)
        invariants.check_modules(state, box)
    except InvariantError as error:
        raise PositionError(f"{prefix}{error}") from None


def _check_workers(me: Player) -> None:
    for worker in Worker:
        owned = me.active[worker] + me.tired[worker] + sum(fate[worker] for fate in me.busy)
        if owned > MAX_WORKERS:
            raise InvariantError(
                f"active.{worker.name.lower()}: with those Tired and busy there are {owned:,}, "
                f"and the limit is {MAX_WORKERS}"
            )


def _rehearse(state: State, box: Box, attempt: int) -> None:
    """Play the written work out. Its tasks can each be sound, and still not fit together."""
    for count in range(REHEARSED_MOVES):
        if state.phase == Phase.OVER or state.task.kind in _PLAIN_DECISIONS:
            return
        engine.step(state, box, state.legal[hash_below(attempt, 0, count, state.legal_count)])
        if state.phase != Phase.SETUP:
            invariants.check_game(state, box)
