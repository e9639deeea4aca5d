"""A seat's tiles and Anomalies, which a solo opponent keeps in other places than a player."""

from anachrony_env.native.record import NONE
from anachrony_env.rules.holdings import holds_tile
from anachrony_env.rules.names import SPOTS
from anachrony_env.rules.state import State


def tiles_of(state: State, seat: int) -> list[int]:
    me = state.players[seat]
    tiles = [me.spots[spot].tile for spot in range(len(SPOTS)) if holds_tile(me, spot)]
    extra = state.opponent.superprojects if seat >= state.player_count else ()
    return tiles + [tile for tile in extra if tile != NONE]


def anomalies_of(state: State, seat: int) -> int:
    if seat >= state.player_count:
        return state.opponent.anomalies
    return sum(spot.anomaly for spot in state.players[seat].spots)
