"""The invariants of one seat. Their keys are those inside its entry of `players`."""

from anachrony_env.native.record import NONE, Array, Record, array, number, scratch
from anachrony_env.rules.box import Box
from anachrony_env.rules.holdings import holds_tile, is_building, perk
from anachrony_env.rules.invariants.basics import InvariantError, has_placements, is_laid_out
from anachrony_env.rules.invariants.solo import check_opponents_seat
from anachrony_env.rules.names import COLUMNS, EXOSUITS, SPOTS, TILES, Phase, Suit, Worker
from anachrony_env.rules.seats import is_player
from anachrony_env.rules.stacks import row_of
from anachrony_env.rules.state import BUSY_FATES, MAX_STOCK, Player, State
from anachrony_env.rules.vocabulary import Perk
from anachrony_env.rules.warp import can_warp


class Staff(Record):
    on_spots: Array[Array[int]] = array(BUSY_FATES, array(Worker, number(0, len(SPOTS))))


def check_seat(game: State, box: Box, seat: int) -> None:
    me = game.players[seat]
    check_goods(game, box, me)
    check_placements(game, seat)
    check_spots(me)
    if is_player(game, seat):
        check_identity(game, seat)
        check_phase_marks(game, box, me)
    else:
        check_opponents_seat(game, box, me)


def check_goods(game: State, box: Box, me: Player) -> None:
    for amount in me.stock:
        if not 0 <= amount <= MAX_STOCK:
            raise InvariantError("stock: an amount is out of range")
    if not 0 <= me.vp <= MAX_STOCK:
        raise InvariantError("vp: the amount is out of range")
    for worker in range(len(Worker)):
        if me.active[worker] < 0 or me.tired[worker] < 0:
            raise InvariantError("active: a number of Workers is negative")
    if me.paradoxes >= box.main.paradox_limit + perk(me, Perk.PARADOX_LIMIT):
        raise InvariantError("paradoxes: so many would have become an Anomaly")
    if me.focus > game.era:
        raise InvariantError("focus: the Focus cannot lie after the present Era")
    latest = game.era if game.phase >= Phase.WARP else game.era - 1
    for era in me.warps:
        if era > latest:
            raise InvariantError("warps: a tile lies on an Era whose Warp phase has not come")
    if me.evacuated and not game.impacted:
        raise InvariantError("evacuated: nobody evacuates before the Impact")
    if me.evacuation_vp > 0 and not me.evacuated:
        raise InvariantError("evacuation_vp: only a player who has evacuated scores for it")


def check_placements(game: State, seat: int) -> None:
    me = game.players[seat]
    if me.suits[Suit.EXOSUIT] != (EXOSUITS if is_laid_out(game) else 0):
        raise InvariantError("suits: every seat owns six Exosuits")
    for suit in range(len(Suit)):
        if me.powered[suit] + me.deployed[suit] > me.suits[suit]:
            raise InvariantError("powered: with those deployed, these are more than the seat owns")
    if sum(me.powered) > EXOSUITS:
        raise InvariantError("powered: a Player board has only six slots")
    on_hexes = 0
    for space in game.hexes:
        on_hexes += space.occupant == seat
    if on_hexes > sum(me.deployed):
        raise InvariantError("deployed: fewer than the hexes that this seat occupies")
    busy = 0
    for workers in me.busy:
        busy += sum(workers)
    # A Worker stays busy when the building under it is given up.
    displaced = len(SPOTS) if perk(me, Perk.GIVE_UP_BUILDING) > 0 else 0
    if busy > me.deployed[Suit.EXOSUIT] + sum(me.used) + displaced:
        raise InvariantError("busy: each is in a `deployed` Exosuit, or on a card in `used`")
    if not has_placements(game):
        if busy > 0:
            raise InvariantError("busy: Workers are placed only in the Action rounds")
        if sum(me.deployed) > 0:
            raise InvariantError("deployed: Exosuits are placed only in the Action rounds")
        if me.passed:
            raise InvariantError("passed: a seat passes only in the Action rounds")


def check_spots(me: Player) -> None:
    staff, used_tiles = scratch(Staff), 0
    for tile in range(len(TILES)):
        used_tiles += me.used[tile]
    for index in range(len(SPOTS)):
        spot = me.spots[index]
        if is_building(spot.tile):
            if row_of(spot.tile) != index // COLUMNS:
                raise InvariantError("spots: a building stands in the row of another type")
        elif spot.tile != NONE:
            check_superproject(me, index)
        if holds_tile(me, index):
            used_tiles -= me.used[spot.tile]
        if spot.worker != NONE:
            if spot.tile == NONE or not me.used[spot.tile]:
                raise InvariantError("spots: a Worker stands only on a tile that is in `used`")
            staff.on_spots[spot.fate][spot.worker] += 1
            if staff.on_spots[spot.fate][spot.worker] > me.busy[spot.fate][spot.worker]:
                raise InvariantError("busy: every Worker on a spot counts here, under its fate")
    if used_tiles > 0:
        raise InvariantError("used: a tile in it is not on this seat's `spots`")


def check_superproject(me: Player, index: int) -> None:
    spot, column = me.spots[index], index % COLUMNS
    is_right = column > 0 and me.spots[index - 1].tile == spot.tile
    is_left = column < COLUMNS - 1 and me.spots[index + 1].tile == spot.tile
    if is_left == is_right:
        raise InvariantError("spots: a Superproject stands on two neighbouring spots of one row")
    if is_right and (spot.anomaly or spot.worker != NONE):
        raise InvariantError("spots: what lies on a Superproject goes on its left spot")


def check_identity(game: State, seat: int) -> None:
    me = game.players[seat]
    if is_laid_out(game) and (me.path == NONE or me.evacuation == NONE):
        raise InvariantError("path: every player has a Path and an Evacuation condition")
    for other in range(seat):
        if me.path != NONE and game.players[other].path == me.path:
            raise InvariantError("path: another player has this Path")
    if me.leader != NONE and me.leader // 2 != me.path:
        raise InvariantError("leader: this Leader belongs to another Path")
    if me.evacuation != NONE and me.evacuation // 2 != me.path:
        raise InvariantError("evacuation: this condition belongs to another Path")


def check_phase_marks(game: State, box: Box, me: Player) -> None:
    if me.anomaly_due and game.phase != Phase.PARADOX:
        raise InvariantError("anomaly_due: an Anomaly waits only in the Paradox phase")
    if sum(me.filled_slots) > (sum(me.powered) if game.phase == Phase.POWER_UP else 0):
        raise InvariantError("filled_slots: only the Exosuits being powered up fill slots")
    if me.sealed_warp != NONE:
        if game.phase != Phase.WARP:
            raise InvariantError("sealed_warp: a choice is sealed only in the Warp phase")
        if not can_warp(box, me, me.sealed_warp):
            raise InvariantError("sealed_warp: this player cannot warp these tiles")
