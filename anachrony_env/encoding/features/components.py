"""What `features+components` adds to the features: every component value that can vary.

A value beyond its bounds reads as the bound. The comment on a field is its entry in the docs.
"""

from anachrony_env.encoding.features.fields import SEATS, Features, counts, up_to
from anachrony_env.encoding.layouts import Layout, fields_of
from anachrony_env.encoding.observe_options import relative
from anachrony_env.native.record import (
    NONE,
    Array,
    Int8s,
    Record,
    array,
    bytes_of,
    clear,
    copy,
    labels,
    number,
    overlay,
    scratch,
    size_of,
)
from anachrony_env.rules import first_encoding, names
from anachrony_env.rules.box import Board, Box, Cost, MainBoard, Script
from anachrony_env.rules.holdings import is_building
from anachrony_env.rules.names import Asset, Path, Row
from anachrony_env.rules.stacks import secondary_top
from anachrony_env.rules.state import State
from anachrony_env.rules.vocabulary import DEALS, MENU_START, Do, Good, Menu

COSTS = (*labels(Asset), "common")
GAINS = (*COSTS, "vp")
COMMON = GAINS.index("common")
VP = GAINS.index("vp")
SHOWN_DEALS = tuple(deal.replace(":", "") for deal in DEALS[: MENU_START[Menu.FACTORY_210]])
STACKS = tuple(f"{row}_{stack}" for row in labels(Row) for stack in ("primary", "secondary"))


class MainValues(Record):
    purify_water: int = up_to(10)  # the Water that Purify Water gives
    purify_scientist_water: int = up_to(6)  # what a Scientist adds to that
    engineer_discount: int = up_to(6)  # the Titanium that an Engineer saves on a Construct
    hex_water: Array[int] = counts(names.HEXES, 6)  # what placing on each hex costs
    warp_water: int = up_to(6)  # the Water on its Warp tile
    evacuation_penalty: int = up_to(10)  # the VP that the last to evacuate loses
    anomaly_vp: int = number(-10, 0)  # for each Anomaly
    warp_vp: int = number(-10, 0)  # for each Warp tile that is not repaid
    breakthrough_vp: int = up_to(10)  # for each Breakthrough
    shape_set_vp: int = up_to(10)  # for each set of all three shapes


class BoardValues(Record):
    spot_costs: Array[Array[int]] = array(names.SPOTS, counts(Asset, 6))  # building on each spot
    morale_vp: Array[int] = array(names.MORALE_SPACES, number(-16, 16))  # the Morale track's VP
    supply_cost: Array[int] = counts(names.MORALE_SPACES, 12)  # Supply's Water on each space
    time_travel_vp: Array[int] = counts(names.TIME_TRAVEL_SPACES, 30)  # the Time Travel track
    top_morale_vp: int = up_to(10)  # for Morale beyond the end of the track
    empty_slot_water: int = up_to(6)  # for each empty Exosuit slot
    starting_assets: Array[int] = counts(Asset, 10)  # those of its Path


class BuildingValues(Record):
    vp: int = up_to(10)  # its VP
    cost: Array[int] = counts(COSTS, 6)  # what one use costs
    gain: Array[int] = counts(GAINS, 10)  # what one use gains
    water_when_built: int = up_to(12)  # the Water that building it gains


class SuperprojectValues(Record):
    vp: int = up_to(12)  # its VP
    cost: Array[int] = counts(Asset, 6)  # the Assets that it costs


class DealValues(Record):
    cost: Array[int] = counts(COSTS, 6)  # what the trade, or sealing an Anomaly, costs
    gain: Array[int] = counts(GAINS, 10)  # what the trade or the Recruit bonus gains


class EvacuationValues(Record):
    vp: int = up_to(10)  # for meeting the condition
    reward_vp: int = up_to(10)  # for each set of its further reward


class ComponentFeatures(Record):
    main: MainValues
    boards: Array[BoardValues] = array(SEATS, BoardValues)
    buildings: Array[BuildingValues] = array(names.BUILDINGS, BuildingValues)
    superprojects: Array[SuperprojectValues] = array(
        first_encoding.SUPERPROJECTS, SuperprojectValues
    )
    deals: Array[DealValues] = array(SHOWN_DEALS, DealValues)
    evacuations: Array[EvacuationValues] = array(names.EVACUATIONS, EvacuationValues)
    condition_vp: Array[int] = counts(names.CONDITIONS, 10)  # that of each Endgame Condition
    offered: Array[BuildingValues] = array(STACKS, BuildingValues)
    built: Array[BuildingValues] = array(names.SPOTS, BuildingValues)


START = size_of(Features)
_LAYOUT = Layout(tuple(fields_of(ComponentFeatures)), action_count=0)
LOWS = tuple(_LAYOUT.low.tolist())
HIGHS = tuple(_LAYOUT.high.tolist())


def write_components(game: State, box: Box, seat: int, buffer: Int8s, offset: int) -> None:
    """Add to the features that start at `offset`."""
    listed = scratch(ComponentFeatures)
    list_values(box, game.side, listed)
    show_values(game, seat, listed, buffer, offset)


def show_values(
    game: State, observer: int, listed: ComponentFeatures, buffer: Int8s, offset: int
) -> None:
    """A network could hardly look up the buildings at hand, so their values come a second time."""
    view = overlay(ComponentFeatures, buffer, offset + START)
    copy(view, listed)
    clear(view.boards)
    for seat in range(game.player_count):
        if (path := game.players[seat].path) != NONE:
            copy(view.boards[relative(game, observer, seat)], listed.boards[path])
    for row, stacks in enumerate(game.stacks):
        for place, tile in enumerate((stacks.primary, secondary_top(stacks))):
            if tile != NONE:
                copy(view.offered[2 * row + place], listed.buildings[tile])
    for place, spot in enumerate(game.players[observer].spots):
        if spot.tile != NONE and is_building(spot.tile):
            copy(view.built[place], listed.buildings[spot.tile])


def list_values(box: Box, side: int, listed: ComponentFeatures) -> None:
    """What no move changes, with the boards in the order of the Paths."""
    clear(listed)
    list_main_board(box.main, listed.main)
    for path in range(len(Path)):
        list_board(box.boards[side][path], listed.boards[path])
        copy(listed.boards[path].starting_assets, box.starting_assets[path].assets)
    for tile, building in enumerate(listed.buildings):
        card = box.cards[tile]
        building.vp = card.vp
        use = scratch(DealValues)
        list_deal(card.action.cost, card.action.script, use)
        copy(building.cost, use.cost)
        copy(building.gain, use.gain)
        building.water_when_built = gained(card.when_built, Good.WATER)
    for index, superproject in enumerate(listed.superprojects):
        superproject.vp = box.cards[names.FIRST_SUPERPROJECT + index].vp
        copy(superproject.cost, box.blueprints[index].cost.assets)
    for index, deal in enumerate(listed.deals):
        list_deal(box.deals[index].cost, box.deals[index].script, deal)
    for index, evacuation in enumerate(listed.evacuations):
        evacuation.vp = box.evacuations[index].vp
        evacuation.reward_vp = box.evacuations[index].reward_vp
    for index, condition in enumerate(box.conditions):
        listed.condition_vp[index] = condition.vp
    values = bytes_of(listed)
    for index in range(len(LOWS)):
        values[index] = max(LOWS[index], min(int(values[index]), HIGHS[index]))


def list_main_board(main: MainBoard, listed: MainValues) -> None:
    listed.purify_water = main.purify_water
    listed.purify_scientist_water = main.purify_scientist_water
    listed.engineer_discount = main.engineer_discount
    copy(listed.hex_water, main.hex_water)
    listed.warp_water = main.warp_water
    listed.evacuation_penalty = main.evacuation_penalty
    listed.anomaly_vp = main.anomaly_vp
    listed.warp_vp = main.warp_vp
    listed.breakthrough_vp = main.breakthrough_vp
    listed.shape_set_vp = main.shape_set_vp


def list_board(board: Board, listed: BoardValues) -> None:
    copy(listed.spot_costs, board.spot_costs)
    copy(listed.morale_vp, board.morale_vp)
    copy(listed.supply_cost, board.supply_cost)
    copy(listed.time_travel_vp, board.time_travel_vp)
    listed.top_morale_vp = board.top_morale_vp
    listed.empty_slot_water = board.empty_slot_water


def list_deal(cost: Cost, script: Script, listed: DealValues) -> None:
    for asset in range(len(Asset)):
        listed.cost[asset] = cost.assets[asset]
        listed.gain[asset] = gained(script, asset)
    listed.cost[COMMON] = cost.commons
    listed.gain[COMMON] = gained(script, Good.COMMON)
    listed.gain[VP] = gained(script, Good.VP)


def gained(script: Script, good: int) -> int:
    total = 0
    for index in range(script.count):
        effect = script.effects[index]
        total += effect.amount * (effect.kind == Do.GAIN and effect.what == good)
    return total
