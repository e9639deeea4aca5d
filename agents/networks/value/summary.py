"""The input of `champion-v1` and its like: small counts that sum up a leaf for one seat.

A count above its field's bound reads as the bound. Stored weights depend on every field, so
nothing here may change. Whatever is new goes into the features.
"""

from typing import Any

from anachrony_env.native.record import Array, Names, Record, array, flag, number
from anachrony_env.rules import first_encoding as first
from anachrony_env.rules import names
from anachrony_env.rules.names import ERAS, EXOSUITS, MAX_SEATS, Asset, Row, WarpTile, Worker
from anachrony_env.rules.solo_names import CHRONOBOT_SPACES


def up_to(most: int) -> Any:
    return number(0, most)


def counts(index: int | Names, most: int) -> Any:
    return array(index, up_to(most))


class Own(Record):
    leader: Array[int] = counts(names.LEADERS, 1)
    keeps_the_turn: bool = flag()
    passed: bool = flag()
    turn_order: int = up_to(MAX_SEATS - 1)
    score: int = up_to(12)  # in eights
    stock: Array[int] = counts(Asset, 9)
    more_water: int = up_to(16)
    commons: int = up_to(14)
    active: Array[int] = counts(Worker, 5)
    tired: Array[int] = counts(Worker, 5)
    rested_next_era: Array[int] = counts(Worker, 5)
    workers: Array[int] = counts(Worker, 6)
    all_active: int = up_to(10)
    all_tired: int = up_to(8)
    all_rested_next_era: int = up_to(10)
    all_workers: int = up_to(16)
    supply_shortfall: int = up_to(6)
    used: Array[int] = counts(("supply", "force_workers", "leader"), 1)
    morale: int = up_to(names.MORALE_SPACES - 1)
    powered: int = up_to(EXOSUITS)
    staffed: int = up_to(EXOSUITS)

    time_travel: int = up_to(names.TIME_TRAVEL_SPACES - 1)
    focus: int = up_to(3)
    warp_age: Array[int] = counts(WarpTile, 4)
    warps: int = up_to(9)
    unpayable_warps: int = up_to(5)
    payable_past_warps: int = up_to(4)
    paradoxes: int = up_to(4)
    paradox_rolls: int = up_to(4)
    anomalies: int = up_to(4)

    tiles: Array[int] = counts(first.TILES, 1)  # uncovered
    ready: Array[int] = counts(first.TILES, 1)  # and not yet used, if the seat has not passed
    ready_plants: int = up_to(3)
    ready_actions: int = up_to(6)
    all_buildings: int = up_to(12)
    buildings: Array[int] = counts(Row, 3)
    next_column: Array[int] = counts(Row, 3)
    shortfall: Array[int] = counts(Row, 5)  # Assets lacking for the row's next building
    superprojects: int = up_to(4)
    has_room: bool = flag()
    breakthroughs: Array[int] = counts(names.BREAKTHROUGHS, 1)
    shapes: Array[int] = counts(names.Shape, 4)
    all_breakthroughs: int = up_to(8)
    shape_sets: int = up_to(3)
    # For the Superprojects of the last, this and the next Era: 0 without the Breakthroughs, and
    # then more as fewer Assets are lacking.
    superproject_nearness: Array[int] = counts(3, 6)

    evacuated: bool = flag()
    evacuation_shortfall: int = up_to(6)
    evacuation_vp: int = up_to(30)  # what it would score now
    evacuation_vp_ready: int = up_to(30)  # the same, if the condition is met
    condition_standing: Array[int] = counts(names.CONDITIONS, 8)  # 5 is a tie, 0 not in play

    guardians: int = up_to(4)
    exosuit_power: int = up_to(16)
    adventures: int = up_to(6)
    experiments: int = up_to(6)
    drafted: Array[int] = counts(names.STARTING_ASSET_CARDS, 1)


class Offers(Record):
    free_hexes: Array[int] = counts(names.HEXES, 1)
    open_hexes: Array[int] = counts(names.Capital, 3)
    hexes_to_collapse: int = up_to(names.CAPITAL_HEXES)
    collapsing_tiles: Array[int] = counts(names.COLLAPSING_TILES, 1)
    recruit_pool: Array[int] = counts(Worker, 2)
    mine_pool: Array[int] = counts(names.RESOURCE_NAMES, 3)
    tiles: Array[int] = counts(first.TILES, 2)  # 2 for this Era's Superproject
    trackers: Array[int] = counts(2, 5)


class Leaf(Record):
    """The part that a move can change."""

    own: Own
    offers: Offers


class Rival(Record):
    present: bool = flag()
    passed: bool = flag()
    score: int = up_to(12)
    stock: Array[int] = counts(Asset, 5)
    water: int = up_to(5)  # in threes
    active: int = up_to(8)
    workers: int = up_to(12)
    powered: int = up_to(EXOSUITS)
    buildings: Array[int] = counts(Row, 3)
    breakthroughs: int = up_to(6)
    warps: int = up_to(6)
    time_travel: int = up_to(8)
    morale: int = up_to(6)
    evacuation_vp: int = up_to(10)  # still to come, in threes
    evacuation_ready: bool = flag()


class Setting(Record):
    """The part that no move changes."""

    era: int = up_to(ERAS)
    phase: Array[int] = counts(names.Phase, 1)
    players: int = up_to(MAX_SEATS)
    difficulty: int = up_to(2)
    eras_to_impact: int = up_to(ERAS)
    options: Array[int] = counts(first.OPTIONS, 1)
    path: Array[int] = counts(names.Path, 1)
    side_b: Array[int] = counts(names.Path, 1)
    evacuation: Array[int] = counts(names.EVACUATIONS, 1)
    rivals: Array[Rival] = array(MAX_SEATS - 1, Rival)
    chronobot_tokens: Array[int] = counts(CHRONOBOT_SPACES, 2)
    chronobot_actions: int = up_to(3)
    chronobot_workers: Array[int] = counts(Worker, 1)


class Summary(Record):
    leaf: Leaf
    setting: Setting
