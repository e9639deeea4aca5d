"""What holds in every game that the rules can produce, whenever it waits for a move.

The checks compile, for the soak, and also run interpreted on every position that is loaded.
Each message starts with the key of the position that is at fault.
"""

from anachrony_env.native.record import Array, Record, array, flag, scratch
from anachrony_env.rules.box import Box
from anachrony_env.rules.invariants.basics import InvariantError
from anachrony_env.rules.invariants.modules import check_modules
from anachrony_env.rules.invariants.seats import check_seat
from anachrony_env.rules.invariants.table import check_table
from anachrony_env.rules.moves import MOVE_NAMES, is_action
from anachrony_env.rules.names import Phase
from anachrony_env.rules.state import State
from anachrony_env.rules.vocabulary import DECISIONS, FIRST_CHANCE

__all__ = ["InvariantError", "check_game", "check_modules", "check_seat", "check_table"]


class Offered(Record):
    actions: Array[bool] = array(len(MOVE_NAMES), flag())


def check_game(game: State, box: Box) -> None:
    """Raise `InvariantError` unless everything holds."""
    for seat in range(game.seat_count):
        check_seat(game, box, seat)
    check_table(game, box)
    check_modules(game, box)
    check_choice(game)


def check_choice(game: State) -> None:
    if game.phase == Phase.OVER:
        if game.legal_count != 0 or game.depth != 0:
            raise InvariantError("pending: a finished game has no work left")
        return
    if game.legal_count < 2 or DECISIONS <= game.task.kind < FIRST_CHANCE:
        raise InvariantError("pending: a live game waits at a choice between two moves or more")
    is_decision = game.task.kind < DECISIONS
    if is_decision and not 0 <= game.task.seat < game.player_count:
        raise InvariantError("pending: a decision belongs to a player")
    offered = scratch(Offered)
    for index in range(game.legal_count):
        move = game.legal[index]
        if move < 0 or is_action(move) != is_decision:
            raise InvariantError("pending: players choose actions, and nature chooses outcomes")
        if is_decision:
            if offered.actions[move]:
                raise InvariantError("pending: an action is offered once")
            offered.actions[move] = True
