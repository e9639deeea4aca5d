"""What all the checks share."""

from anachrony_env.rules.names import Phase
from anachrony_env.rules.state import State
from anachrony_env.rules.vocabulary import Do


class InvariantError(Exception):
    """A state that the rules cannot produce."""


def is_pending(game: State, kind: int) -> bool:
    for index in range(game.depth):
        if game.stack[index].kind == kind:
            return True
    return game.phase != Phase.OVER and game.task.kind == kind


def is_laid_out(game: State) -> bool:
    """False while Paths are being dealt, when the table is still bare."""
    return game.phase != Phase.SETUP or not (
        is_pending(game, Do.SET_UP) or is_pending(game, Do.LAY_OUT)
    )


def has_placements(game: State) -> bool:
    """Whether Workers and Exosuits can be out on the boards now."""
    return game.phase == Phase.ACTION_ROUNDS or (
        game.phase == Phase.CLEAN_UP and is_pending(game, Do.RETRIEVE_WORKERS)
    )
