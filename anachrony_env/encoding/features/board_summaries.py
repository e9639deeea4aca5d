"""Summing up the hexes, the tiles and the Timeline.

Each summary starts with the inputs that the rest of it is worked out from.
"""

from anachrony_env.encoding.features.fields import (
    TILES,
    EraFeatures,
    HexFeatures,
    OfferFeatures,
    TileFeatures,
    byte,
)
from anachrony_env.native.hints import unrolled
from anachrony_env.native.record import (
    NONE,
    Array,
    Record,
    array,
    clear,
    copy,
    flag,
    number,
    one_of,
    scratch,
)
from anachrony_env.native.vectors import column, places_of, store, sum_of, vector
from anachrony_env.rules import names
from anachrony_env.rules.box import Box, Card
from anachrony_env.rules.breakthroughs import has_breakthroughs_for
from anachrony_env.rules.capital import is_vacant
from anachrony_env.rules.names import ERAS, Asset, Row
from anachrony_env.rules.stacks import secondary_top
from anachrony_env.rules.state import Hex, Player, Stacks
from anachrony_env.rules.vocabulary import Do

FACE_UP, WITHIN_REACH = 1, 2
TILE = one_of(names.TILES, optional=True)


class HexSummary(Record):
    hexes: Array[Hex] = array(names.HEXES, Hex)
    shown: Array[HexFeatures] = array(names.HEXES, HexFeatures)
    free: Array[int] = array(names.Capital, number(0, names.HEXES_PER_ACTION))
    to_collapse: int = number(0, names.CAPITAL_HEXES)


class OfferSummary(Record):
    stacks: Array[Stacks] = array(Row, Stacks)
    shown: Array[OfferFeatures] = array(Row, OfferFeatures)
    tiles: Array[int] = array(2 * len(Row), TILE)


class TimelineSummary(Record):
    superprojects: Array[int] = array(ERAS, TILE)
    shown: Array[EraFeatures] = array(ERAS, EraFeatures)
    costs: Array[Array[int]] = array(Asset, array(ERAS, number(0, 20)))


class ResearchSummary(Record):
    """The Superprojects that one seat has the Breakthroughs for."""

    superprojects: Array[int] = array(ERAS, TILE)
    breakthroughs: Array[int] = array(names.BREAKTHROUGHS, number(0, 9))
    is_enough: Array[bool] = array(ERAS, flag())


class TileSummary(Record):
    """The tiles, for an observer who owns none."""

    owned: Array[Array[int]] = array(names.MAX_SEATS, array(names.SPOTS, TILE))
    shown: Array[TileFeatures] = array(TILES, TileFeatures)


def summarise_hexes(box: Box, summary: HexSummary) -> None:
    clear(summary.shown)
    find_free_hexes(summary)
    tiles = vector(column(summary.hexes, "collapsing"))
    store(column(summary.shown, "water"), (tiles == NONE) * vector(box.main.hex_water))
    summary.to_collapse = 0
    for index in places_of(tiles != NONE):
        space, view = summary.hexes[index], summary.shown[index]
        view.collapsing[space.collapsing % names.COLLAPSING_TILES_PER_ACTION] = not space.closed
        summary.to_collapse += view.free


@unrolled
def find_free_hexes(summary: HexSummary) -> None:
    clear(summary.free)
    for index, space in enumerate(summary.hexes):
        summary.shown[index].free = is_vacant(space)
        if index < names.CAPITAL_HEXES:
            summary.free[index // names.HEXES_PER_ACTION] += summary.shown[index].free


def summarise_offers(box: Box, summary: OfferSummary) -> None:
    clear(summary.shown)
    for row, stacks in enumerate(summary.stacks):
        for place, tile in enumerate((stacks.primary, secondary_top(stacks))):
            summary.tiles[2 * row + place] = tile
            if tile != NONE:
                write_building(box.cards[tile], place, summary.shown[row])


def write_building(card: Card, place: int, view: OfferFeatures) -> None:
    cost, script, gives = card.action.cost, card.action.script, 0
    for index in range(script.count):
        gives += script.effects[index].amount * (script.effects[index].kind == Do.GAIN)
    view.takes[place] = byte(sum_of(vector(cost.assets)) + cost.commons)
    view.shown[place], view.vp[place], view.gives[place] = True, card.vp, gives


def summarise_timeline(box: Box, present: int, summary: TimelineSummary) -> None:
    clear(summary.shown)
    clear(summary.costs)
    for index, view in enumerate(summary.shown):
        view.is_past, view.is_present = index + 1 < present, index + 1 == present
    for index in places_of(vector(summary.superprojects) != NONE):
        tile, view = summary.superprojects[index], summary.shown[index]
        cost = box.blueprints[tile - names.FIRST_SUPERPROJECT].cost
        view.superproject, view.vp = True, box.cards[tile].vp
        view.workers = sum(cost.workers) + cost.any_workers
        copy(view.cost, cost.assets)
        for asset, amount in enumerate(cost.assets):
            summary.costs[asset][index] = amount


def summarise_research(box: Box, summary: ResearchSummary) -> None:
    clear(summary.is_enough)
    if sum(summary.breakthroughs) > 0:
        me = scratch(Player)
        copy(me.breakthroughs, summary.breakthroughs)
        for index in places_of(vector(summary.superprojects) != NONE):
            summary.is_enough[index] = has_breakthroughs_for(box, me, summary.superprojects[index])


def summarise_tiles(offers: OfferSummary, timeline: TimelineSummary, summary: TileSummary) -> None:
    clear(summary.shown)
    for tiles in summary.owned:
        for index in places_of(vector(tiles) != NONE):
            summary.shown[tiles[index]].taken = True
    for tile in offers.tiles:
        if tile != NONE:
            summary.shown[tile].on_offer = WITHIN_REACH
    for index in places_of(vector(timeline.superprojects) != NONE):
        summary.shown[timeline.superprojects[index]].on_offer = FACE_UP
