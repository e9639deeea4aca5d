"""Summing up one seat: everything that follows from its own things, whoever observes it.

Most moves change only a seat's goods, so all that does not depend on those is worked out apart.
"""

from anachrony_env.encoding.features.fields import SeatFeatures, byte
from anachrony_env.encoding.views import FULL, flags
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
from anachrony_env.rules.box import Box, Quota, Use
from anachrony_env.rules.building import fits_superproject
from anachrony_env.rules.counts import count_of_tile, count_owned, counts_tiles
from anachrony_env.rules.evacuation import evacuation_vp_with, is_enough_to_evacuate
from anachrony_env.rules.holdings import holds_tile, is_building, is_empty
from anachrony_env.rules.names import (
    COLUMNS,
    ERAS,
    SPOTS,
    Asset,
    Fate,
    Row,
    Score,
    Shape,
    Suit,
    WarpTile,
    Worker,
)
from anachrony_env.rules.paradox import warps_on
from anachrony_env.rules.payments import commons
from anachrony_env.rules.player_board import supply_cost_on
from anachrony_env.rules.scoring import own_vp, timeline_vp, vp_of_tile
from anachrony_env.rules.state import Player
from anachrony_env.rules.time_travel import can_repay
from anachrony_env.rules.vocabulary import Count

LEAST = -(2**20)
LARGE = number(LEAST, -LEAST)


class Seating(Record):
    side: int = one_of(names.Side)
    seat_count: int = number(2, names.MAX_SEATS)


class Situation(Record):
    """All that a summary depends on, besides the seat's own things and the component values."""

    seating: Seating
    era: int = number(1, ERAS)
    is_one_left_to_evacuate: bool = flag()


class SeatSummary(Record):
    shown: SeatFeatures  # without what compares it with the others
    warps: Array[int] = array(ERAS, number(0, len(WarpTile)))  # on each Era
    payable: Array[bool] = flags(WarpTile)  # the tile is on the Timeline, and could be repaid now
    has_room: bool = flag()  # for a Superproject
    occupied: Array[bool] = flags(SPOTS)
    tiles: Array[int] = array(SPOTS, one_of(names.TILES, optional=True))  # that start on each spot
    is_plant: Array[bool] = flags(SPOTS)
    has_action: Array[bool] = flags(SPOTS)
    lines: Array[int] = array(Score, number(-9999, 9999))  # but for the Endgame Conditions
    board_vp: int = number(-9999, 9999)  # the sum of those that the goods play no part in
    vp: int = LARGE  # the sum of all
    counts: Array[int] = array(Count, LARGE)


class WarpFlags(Record):
    of: Array[bool] = flags(WarpTile)


def copy_goods(target: Player, source: Player) -> None:
    """Copy what `summarise_board` does without. Anything left out here is merely slower."""
    copy(target.stock, source.stock)
    copy(target.active, source.active)
    copy(target.tired, source.tired)
    copy(target.busy, source.busy)
    copy(target.powered, source.powered)
    copy(target.deployed, source.deployed)
    copy(target.filled_slots, source.filled_slots)
    copy(target.used, source.used)
    target.passed, target.vp, target.paradoxes = source.passed, source.vp, source.paradoxes
    target.focus, target.sealed_warp = source.focus, source.sealed_warp
    for index, spot in enumerate(source.spots):
        target.spots[index].worker, target.spots[index].fate = spot.worker, spot.fate


def counts_goods(kind: int) -> bool:
    return kind <= Count.GENIUSES or kind in (Count.WORKERS, Count.POWERED_EXOSUITS)


def summarise_nobody(summary: SeatSummary) -> None:
    """An empty seat has less of everything than any other."""
    clear(summary)
    for kind in range(len(Count)):
        summary.counts[kind] = LEAST
    for index in range(len(SPOTS)):
        summary.tiles[index] = NONE


def summarise_board(box: Box, side: int, me: Player, summary: SeatSummary) -> None:
    """Start a summary, from a seat without its goods."""
    clear(summary)
    for index in range(len(SPOTS)):
        summary.tiles[index] = NONE
    for index in places_of(vector(column(me.spots, "tile")) != NONE):
        if holds_tile(me, index):
            add_tile(box, me, index, summary)
    count_board(box, side, me, summary)
    write_counts(me, summary, summary.shown)
    # A solo opponent has no Path, and neither has a player at the very start.
    if me.path != NONE:
        write_players_board(box, side, me, summary)


@unrolled
def add_tile(box: Box, me: Player, index: int, summary: SeatSummary) -> None:
    summary.tiles[index] = tile = me.spots[index].tile
    for kind in range(len(Count)):
        if counts_tiles(kind):
            summary.counts[kind] += count_of_tile(box, tile, kind)
    for line in (Score.BUILDINGS, Score.SUPERPROJECTS):
        summary.lines[line] += vp_of_tile(box, me, tile, line)
    summary.is_plant[index] = is_building(tile) & (index // COLUMNS == Row.POWER_PLANT)
    summary.has_action[index] = box.cards[tile].action.use != Use.NEVER


@unrolled
def count_board(box: Box, side: int, me: Player, summary: SeatSummary) -> None:
    for kind in range(len(Count)):
        if not (counts_tiles(kind) or counts_goods(kind)):
            summary.counts[kind] = count_owned(box, side, me, kind)
    for index in range(len(SPOTS)):
        summary.occupied[index] = not is_empty(me.spots[index])
        summary.has_room |= fits_superproject(me, index)
    for era in range(ERAS):
        summary.warps[era] = warps_on(me, era + 1)


def write_counts(me: Player, summary: SeatSummary, view: SeatFeatures) -> None:
    counts = summary.counts
    view.present, view.morale, view.time_travel = True, me.morale, me.time_travel
    view.adventures, view.experiments = me.adventures, me.experiments
    view.guardians = counts[Count.GUARDIANS]
    view.warps = len(WarpTile) - counts[Count.UNUSED_WARP_TILES]
    view.anomalies, view.superprojects = counts[Count.ANOMALIES], counts[Count.SUPERPROJECTS]
    for row in range(len(Row)):
        view.buildings[row] = counts[Count.POWER_PLANTS + row]
    for shape in range(len(Shape)):
        view.shapes[shape] = counts[Count.CIRCLES + shape]
    view.breakthroughs = counts[Count.BREAKTHROUGHS]
    view.shape_sets = min(view.shapes[0], view.shapes[1], view.shapes[2])


@unrolled
def write_players_board(box: Box, side: int, me: Player, summary: SeatSummary) -> None:
    board, view = box.boards[side][me.path], summary.shown
    for line in range(Score.ANOMALIES, Score.ENDGAME_CONDITIONS):
        if line not in (Score.VP_TOKENS, Score.TIMELINE):
            summary.lines[line] = own_vp(box, board, me, line)
    summary.board_vp = sum(summary.lines)
    view.supply_cost = supply_cost_on(board, me)
    view.path[me.path] = True
    if me.leader != NONE:
        view.leader[me.leader] = True
    if me.evacuation != NONE:
        view.evacuation[me.evacuation], view.evacuated = True, me.evacuated


def summarise_goods(box: Box, situation: Situation, me: Player, summary: SeatSummary) -> None:
    """Finish a summary. It overwrites all that it wrote for the same board with other goods."""
    count_goods(box, situation, me, summary)
    find_payable_warps(box, situation, me, summary)
    write_goods(me, summary)
    if me.path != NONE:
        write_players_goods(box, situation.era, me, summary)
        write_ready_tiles(me, summary)
        if me.evacuation != NONE and not me.evacuated:
            write_evacuation(box, situation, me, summary)


@unrolled
def count_goods(box: Box, situation: Situation, me: Player, summary: SeatSummary) -> None:
    for kind in range(len(Count)):
        if counts_goods(kind):
            summary.counts[kind] = count_owned(box, situation.seating.side, me, kind)


@unrolled
def find_payable_warps(box: Box, situation: Situation, me: Player, summary: SeatSummary) -> None:
    covered = scratch(WarpFlags)
    for tile in range(len(WarpTile)):
        covered.of[tile] = can_repay(box, me, tile)
    eras = vector(me.warps)
    payable = vector(covered.of) & (eras != 0)
    store(summary.payable, payable)
    if me.path != NONE:
        summary.shown.unpayable_warps = summary.shown.warps - sum_of(payable)
        summary.shown.payable_past_warps = sum_of(payable & (eras < situation.era))


def write_goods(me: Player, summary: SeatSummary) -> None:
    counts, view = summary.counts, summary.shown
    for resource in range(names.RESOURCES):
        view.stock[resource] = min(me.stock[resource], FULL)
    view.water = min(me.stock[Asset.WATER], FULL)
    view.energy_cores = min(me.stock[Asset.ENERGY_CORE], FULL)
    view.commons = min(commons(me), FULL)
    for worker in range(len(Worker)):
        view.workers[worker] = min(counts[Count.SCIENTISTS + worker], FULL)
    active = vector(me.active)
    store(view.active, active)
    view.all_workers = min(counts[Count.WORKERS], FULL)
    view.all_active = min(sum_of(active), FULL)
    view.all_tired = min(sum_of(vector(me.tired)), FULL)
    view.active_next_era = min(sum_of(active + vector(me.busy[Fate.MOTIVATED])), FULL)
    view.powered = counts[Count.POWERED_EXOSUITS]
    view.passed, view.paradoxes = me.passed, me.paradoxes


def write_players_goods(box: Box, era: int, me: Player, summary: SeatSummary) -> None:
    view = summary.shown
    summary.lines[Score.TIMELINE] = timeline_vp(box, view.unpayable_warps)
    summary.lines[Score.VP_TOKENS] = me.vp
    summary.vp = summary.board_vp + me.vp + summary.lines[Score.TIMELINE]
    view.supply_shortfall = max(0, view.supply_cost - view.water)
    placements = min(me.powered[Suit.EXOSUIT], view.all_active) + me.powered[Suit.GUARDIAN]
    view.focus = era - me.focus
    view.placements = 0 if me.passed else placements
    view.used[0], view.used[1] = me.used[names.SUPPLY], me.used[names.FORCE_WORKERS]
    view.used[2] = me.leader != NONE and me.used[names.FIRST_LEADER + me.leader]


def write_ready_tiles(me: Player, summary: SeatSummary) -> None:
    plants = actions = 0
    for index in places_of((vector(summary.tiles) != NONE) & (not me.passed)):
        is_ready = not (me.spots[index].anomaly | me.used[summary.tiles[index]])
        plants += is_ready & summary.is_plant[index]
        actions += is_ready & summary.has_action[index]
    summary.shown.ready_plants, summary.shown.ready_actions = plants, actions


def held_for(quota: Quota, summary: SeatSummary) -> int:
    return summary.counts[max(0, quota.count)]


def write_evacuation(box: Box, situation: Situation, me: Player, summary: SeatSummary) -> None:
    card, view = box.evacuations[me.evacuation], summary.shown
    first, second = held_for(card.reward_per[0], summary), held_for(card.reward_per[1], summary)
    vp = evacuation_vp_with(box, card, first, second, situation.is_one_left_to_evacuate)
    held = held_for(card.needs, summary)
    is_enough = is_enough_to_evacuate(box, me, held)
    view.evacuation_vp, view.evacuation_vp_ready = vp, vp if is_enough else 0
    view.evacuation_shortfall = 0 if is_enough else byte(card.needs.amount - held)
