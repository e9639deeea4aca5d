"""Action ids and their names."""

from anachrony_env.arguments import as_integer
from anachrony_env.errors import IllegalActionError, unknown
from anachrony_env.native.record import NONE
from anachrony_env.rules.moves import ACTION_COUNT, MOVE_NAMES

ACTION_NAMES = MOVE_NAMES[:ACTION_COUNT]
"""The name of each action, by id."""
MOVE_IDS = {name: move for move, name in enumerate(MOVE_NAMES)}


def action_id(name: str) -> int:
    """The id of the action or chance outcome with this name."""
    try:
        return MOVE_IDS[name]
    except KeyError:
        raise IllegalActionError(unknown("action", name, MOVE_NAMES)) from None


def action_name(action: int) -> str:
    """The name of the action or chance outcome with this id."""
    if not 0 <= action < len(MOVE_NAMES):
        raise IllegalActionError(f"there is no action {action}; ids run to {ACTION_COUNT - 1}")
    return MOVE_NAMES[action]


def move_id(action: object) -> int:
    """The id of a move that is given by id or by name. NONE if it is neither."""
    move = MOVE_IDS.get(action) if isinstance(action, str) else as_integer(action)
    return move if move is not None and 0 <= move < len(MOVE_NAMES) else NONE
