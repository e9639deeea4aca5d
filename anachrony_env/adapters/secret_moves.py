"""The moves that only one seat sees, for interfaces in which a game is its list of moves."""

from anachrony_env.game import Game
from anachrony_env.native.record import NONE
from anachrony_env.rules.moves import ARG_OF
from anachrony_env.rules.vocabulary import Do

_SECRET = frozenset(map(int, (Do.WARP, Do.DRAFT, Do.DEAL_DRAFT_CARD)))


def sole_witness(game: Game) -> int:
    """The only seat that sees the pending move, or NONE if all do."""
    task = game.state.task
    return task.seat if task.kind in _SECRET else NONE


def has_secrets(game: Game) -> bool:
    state = game.state
    sealed = (state.players[seat].sealed_warp != NONE for seat in range(state.player_count))
    return state.draft.kind != NONE or any(sealed)


def move_towards(goal: Game, game: Game, played: int, seat: int) -> int:
    """What takes the place of `played` in a replay that is to end in `goal`.

    `goal` is the replayed game's last position, determinized for `seat`. NONE if no move fits.
    """
    owner, now, then = sole_witness(game), game.state, goal.state
    if owner in (NONE, seat):
        return played
    if now.task.kind == Do.WARP:
        sealed = then.players[owner].sealed_warp
        if now.era != then.era or sealed == NONE:
            return played
        wanted = [sealed]
    elif now.draft.kind != then.draft.kind:
        return played
    elif now.task.kind == Do.DRAFT:
        wanted = [card for card, at in enumerate(then.draft.picked_in) if at == now.draft.round]
    else:
        wanted = [card for card, holder in enumerate(then.draft.hand) if holder == owner]
    return next((move for move in game.legal_actions() if ARG_OF[move] in wanted), NONE)
