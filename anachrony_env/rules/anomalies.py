"""Gaining Paradoxes, and placing and removing Anomalies."""

from anachrony_env.native.record import NONE
from anachrony_env.native.vectors import column, sum_of, vector
from anachrony_env.rules.box import Box
from anachrony_env.rules.holdings import holds_tile, is_building, is_empty, perk, update_holdings
from anachrony_env.rules.moves import Act
from anachrony_env.rules.names import COLUMNS, SPOTS, Fate, Phase
from anachrony_env.rules.stacks import return_building
from anachrony_env.rules.state import Player, Spot, State, Task
from anachrony_env.rules.tasks import APPLY, OFFER, POSSIBLE, offer, queue
from anachrony_env.rules.vocabulary import Do, Perk


def gain_paradoxes(game: State, box: Box, seat: int, amount: int) -> None:
    me = game.players[seat]
    me.paradoxes += amount
    if me.paradoxes >= box.main.paradox_limit + perk(me, Perk.PARADOX_LIMIT):
        me.paradoxes = 0
        if game.phase == Phase.PARADOX:
            me.anomaly_due = True
        else:
            queue(game, Do.PLACE_ANOMALY, seat)


def offer_empty_spots(game: State, me: Player) -> None:
    for first in range(COLUMNS):
        for spot in range(first, len(SPOTS), COLUMNS):
            if is_empty(me.spots[spot]):
                offer(game, Act.PLACE_ANOMALY, spot)
        if game.legal_count > 0 and perk(me, Perk.ANOMALIES_ANYWHERE) == 0:
            return


def offer_tiles_to_cover(game: State, me: Player, buildings: bool) -> None:
    for spot in range(len(SPOTS)):
        uncovered = holds_tile(me, spot) and not me.spots[spot].anomaly
        if uncovered and is_building(me.spots[spot].tile) == buildings:
            offer(game, Act.PLACE_ANOMALY, spot)


@OFFER.on(Do.PLACE_ANOMALY)
def offer_anomaly_spots(game: State, box: Box, task: Task) -> None:
    me = game.players[task.seat]
    offer_empty_spots(game, me)
    if game.legal_count == 0:
        offer_tiles_to_cover(game, me, buildings=True)
    if game.legal_count == 0:
        offer_tiles_to_cover(game, me, buildings=False)
    if game.legal_count > 0 and perk(me, Perk.GIVE_UP_BUILDING) > 0:
        for spot in range(len(SPOTS)):
            if is_building(me.spots[spot].tile):
                offer(game, Act.GIVE_UP, spot)


@APPLY.on(Do.PLACE_ANOMALY)
def place_anomaly(game: State, box: Box, task: Task, act: int, spot: int) -> None:
    me = game.players[task.seat]
    if act == Act.GIVE_UP:
        give_up_building(game, me, me.spots[spot])
    else:
        me.spots[spot].anomaly = True
        queue(game, Do.RETRIEVE_WARP, task.seat, 1, optional=True)
    update_holdings(game, box, task.seat)


def change_fate(me: Player, spot: Spot, fate: int) -> None:
    """Change where the Worker on a spot, if any, will go at Clean Up."""
    if spot.worker != NONE:
        me.busy[spot.fate][spot.worker] -= 1
        me.busy[fate][spot.worker] += 1
        spot.fate = fate


def give_up_building(game: State, me: Player, spot: Spot) -> None:
    change_fate(me, spot, Fate.TIRED)
    return_building(game, spot.tile)
    me.used[spot.tile] = False
    spot.tile = NONE
    spot.worker = NONE


@POSSIBLE.on(Do.REMOVE_ANOMALY)
def has_anomaly(game: State, box: Box, seat: int, amount: int, what: int, worker: int) -> bool:
    return sum_of(vector(column(game.players[seat].spots, "anomaly"))) > 0


@OFFER.on(Do.REMOVE_ANOMALY)
def offer_anomalies(game: State, box: Box, task: Task) -> None:
    for spot in range(len(SPOTS)):
        if game.players[task.seat].spots[spot].anomaly:
            offer(game, Act.REMOVE_ANOMALY, spot)


@APPLY.on(Do.REMOVE_ANOMALY)
def remove_anomaly(game: State, box: Box, task: Task, act: int, spot: int) -> None:
    game.players[task.seat].spots[spot].anomaly = False
    update_holdings(game, box, task.seat)
