"""The fields of the `features` observation, as records of one-byte counts.

Seats are numbered from the observer, clockwise. A count beyond its bounds reads as the bound.
The comment on a field is its entry in the docs. Lists that can grow end in spare places, which
stay 0 until something new takes them, so the shape never changes.
"""

from typing import Any

from anachrony_env.encoding.views import FULL, DecisionView, flags
from anachrony_env.native.record import Array, Names, Record, array, flag, labels, number
from anachrony_env.rules import first_encoding, names, solo_names
from anachrony_env.rules.box import WarpSlot
from anachrony_env.rules.names import ERAS, EXOSUITS, MAX_SEATS, Asset, Row, WarpTile, Worker
from anachrony_env.rules.vocabulary import DECISIONS, Do


def byte(value: int) -> int:
    """The nearest value that fits a field. The field's own bounds are applied at the end."""
    return max(-FULL - 1, min(value, FULL))


def up_to(most: int) -> Any:
    return number(0, most)


def counts(index: int | Names, most: int) -> Any:
    return array(index, up_to(most))


def with_room(listed: Names, places: int) -> tuple[str, ...]:
    if len(listed) > places:
        raise ValueError(f"the features have no place left for {labels(listed)[places]}")
    return (*labels(listed), *(f"spare_{place}" for place in range(len(listed), places)))


SEATS = tuple(str(seat) for seat in range(MAX_SEATS))
TILES = with_room(names.TILES, 86)
EXPERIMENTS = with_room(names.EXPERIMENTS, 44)
LATER_DECISIONS = with_room(labels(Do)[len(first_encoding.DECISIONS) : DECISIONS], 6)
OPPONENT_ACTIONS = with_room(("supply", "water", *labels(solo_names.Command)), 24)
FAR = 4
"""A lead or a lag of this much or more reads as this."""


class GameSetup(Record):
    players: int = number(1, MAX_SEATS)  # the number of players
    side_b: bool = flag()  # the Player boards show side B
    options: Array[bool] = flags(with_room(names.Option, 24))  # opponent, modules and variants
    difficulty: int = up_to(2)  # the original Chronobot's, from Beginner; otherwise 1
    challenges: Array[bool] = flags(with_room(solo_names.Challenge, 52))  # the harder options


class SeatFeatures(Record):
    present: bool = flag()  # the seat is in the game
    is_opponent: bool = flag()  # it is the solo opponent
    to_move: bool = flag()  # the pending decision is its own
    turn_order: int = up_to(MAX_SEATS - 1)  # its place after the First Player
    passed: bool = flag()  # it has passed in this Era
    path: Array[bool] = flags(names.Path)  # its Path
    leader: Array[bool] = flags(names.LEADERS)  # its Leader, once picked
    score: int = number(-15, 127)  # its score as things stand
    lead: int = number(-32, 32)  # its score less the best of the others'

    stock: Array[int] = counts(names.RESOURCE_NAMES, 8)  # Resources
    water: int = up_to(24)  # Water
    energy_cores: int = up_to(8)  # Energy Cores
    commons: int = up_to(14)  # Titanium, Uranium and Gold together
    active: Array[int] = counts(Worker, 5)  # Active Workers
    workers: Array[int] = counts(Worker, 6)  # Workers, Active, Tired or busy
    all_active: int = up_to(10)  # Active Workers of every type
    all_tired: int = up_to(8)  # Tired Workers of every type
    all_workers: int = up_to(16)  # Workers of every type
    active_next_era: int = up_to(10)  # Workers that are Active or will come back Motivated
    morale: int = up_to(names.MORALE_SPACES - 1)  # steps from the left of the track
    supply_cost: int = up_to(8)  # the Water that Supply costs it
    supply_shortfall: int = up_to(6)  # the Water that it lacks for Supply
    used: Array[bool] = flags(("supply", "force_workers", "leader"))  # taken in this Era
    powered: int = up_to(EXOSUITS)  # powered Exosuits and Guardians
    placements: int = up_to(EXOSUITS)  # those that it has a Worker for, until it passes

    time_travel: int = up_to(names.TIME_TRAVEL_SPACES - 1)  # steps on the track
    focus: int = up_to(3)  # Eras between the present and its Focus
    warps: int = up_to(9)  # Warp tiles on the Timeline
    unpayable_warps: int = up_to(5)  # those that it could not repay now
    payable_past_warps: int = up_to(4)  # those on past Eras that it could repay now
    paradoxes: int = up_to(4)  # Paradox tokens
    paradox_rolls: int = up_to(4)  # the Eras on which it has the most Warp tiles
    anomalies: int = up_to(4)  # Anomalies

    buildings: Array[int] = counts(Row, 3)  # buildings, by type
    superprojects: int = up_to(4)  # Superprojects
    ready_plants: int = up_to(3)  # Power Plants that it can still use in this Era
    ready_actions: int = up_to(6)  # tiles with an Action that it can still use in this Era
    shapes: Array[int] = counts(names.Shape, 4)  # Breakthroughs, by shape
    breakthroughs: int = up_to(9)  # Breakthroughs of every shape
    shape_sets: int = up_to(3)  # sets of all three shapes

    evacuation: Array[bool] = flags(names.EVACUATIONS)  # its Evacuation condition
    evacuated: bool = flag()  # it has evacuated
    evacuation_shortfall: int = up_to(6)  # how far it is from meeting the condition
    evacuation_vp: int = up_to(30)  # what evacuating would score now, until it has
    evacuation_vp_ready: int = up_to(30)  # the same, if it meets the condition
    conditions_led: int = up_to(names.CONDITIONS_IN_PLAY)  # Endgame Conditions that it would score

    guardians: int = up_to(5)  # enlisted Guardians
    power: int = up_to(20)  # Exosuit Power, with Pioneers
    adventures: int = up_to(12)  # successful Adventures
    experiments: int = up_to(10)  # completed Experiments


class OwnFeatures(Record):
    score_sheet: Array[int] = array(names.Score, number(-15, 49))  # the observer's, by line
    tired: Array[int] = counts(Worker, 5)  # its Tired Workers
    active_next_era: Array[int] = counts(Worker, 5)  # those Active or coming back Motivated
    breakthroughs: Array[int] = counts(names.BREAKTHROUGHS, 2)  # its Breakthroughs
    warp_age: Array[int] = counts(WarpTile, 5)  # 1 on this Era, 2 on the last; 0 in the supply
    warp_payable: Array[bool] = flags(WarpTile)  # it could repay the tile now
    filled_slots: Array[bool] = flags(EXOSUITS)  # slots filled so far while powering up
    has_room: bool = flag()  # it has two free spots for a Superproject
    spot_taken: Array[bool] = flags(names.SPOTS)  # the spot holds a tile or an Anomaly
    spot_anomaly: Array[bool] = flags(names.SPOTS)  # the spot holds an Anomaly
    benefits: Array[bool] = flags(names.ADVENTURES)  # its Adventures' lasting benefits
    upgrades: int = up_to(8)  # its filled Power Upgrade slots
    sensors: Array[bool] = flags(names.Shape)  # its Sensor Upgrades
    powered_guardians: int = up_to(3)  # its powered Guardians
    draft_hand: Array[bool] = flags(names.STARTING_ASSET_CARDS)  # its hand, during a draft
    drafted: Array[bool] = flags(names.STARTING_ASSET_CARDS)  # its picks, during a draft


class TableFeatures(Record):
    era: int = number(1, ERAS)  # the present Era
    phase: Array[bool] = flags(names.Phase)  # the present phase
    eras_to_impact: int = up_to(ERAS)  # Eras that start before the Impact, this one included
    is_last_era: bool = flag()  # the game ends with this Era, as things stand
    free_hexes: Array[int] = counts(names.Capital, 3)  # free hexes of each Capital Action
    hexes_to_collapse: int = up_to(names.CAPITAL_HEXES)  # free hexes with a Collapsing tile
    recruit_pool: Array[int] = counts(Worker, 3)  # Workers on offer
    mine_pool: Array[int] = counts(names.RESOURCE_NAMES, 3)  # Resources on offer
    trackers: Array[int] = counts(names.Tracker, 5)  # steps taken on the Doomsday track
    trajectory: int = number(-3, 3)  # the Doomsday track's symbols for a later Impact
    experiment: Array[bool] = flags(EXPERIMENTS)  # the Experiment in the observer's Focus
    power_slot: int = number(-3, 3)  # what the next Adventure's Power slot adds
    adventure_odds: Array[int] = counts(names.ADVENTURES, 7)  # if drawn, 1 + the faces that meet it
    guardians_left: int = up_to(names.GUARDIANS)  # Guardians that can still be enlisted
    guardians_affordable: int = up_to(names.GUARDIANS)  # those that the observer can pay for
    warp_slots: Array[int] = counts(WarpSlot, 3)  # this Era's Alternate Timeline slots, by symbol
    next_warp_slots: Array[Array[bool]] = array(2, flags(WarpSlot))  # the first two that are free


class TileFeatures(Record):
    owned: bool = flag()  # the observer has it, uncovered
    ready: bool = flag()  # and has not used it in this Era
    taken: bool = flag()  # another seat has it
    on_offer: int = up_to(2)  # 1 if face up; 2 if on top of a stack, or in the observer's Focus


class OfferFeatures(Record):
    columns_taken: int = up_to(3)  # the observer's spots before its first free one; 3 if full
    cost: Array[int] = counts(Asset, 4)  # what its next building of this type costs
    lacking: Array[int] = counts(Asset, 3)  # what it lacks for that, before discounts
    shortfall: int = up_to(5)  # all that it lacks
    shown: Array[bool] = flags(("primary", "secondary"))  # the stack shows a building
    vp: Array[int] = counts(("primary", "secondary"), 8)  # that building's VP
    gives: Array[int] = counts(("primary", "secondary"), 8)  # the goods that one use gains
    takes: Array[int] = counts(("primary", "secondary"), 4)  # the goods that one use costs


class HexFeatures(Record):
    free: bool = flag()  # it is open and empty
    own: bool = flag()  # the observer occupies it
    water: int = up_to(3)  # what placing there costs
    collapsing: Array[bool] = flags(names.COLLAPSING_TILES_PER_ACTION)  # its tile, while it is open


class EraFeatures(Record):
    is_past: bool = flag()  # it comes before the present Era
    is_present: bool = flag()  # it is the present Era
    in_focus: bool = flag()  # the observer's Focus is on it
    own_warps: int = up_to(2)  # the observer's Warp tiles on it
    most_other_warps: int = up_to(2)  # the most that another seat has on it
    superproject: bool = flag()  # a Superproject lies face up above it
    vp: int = up_to(10)  # that Superproject's VP
    cost: Array[int] = counts(Asset, 4)  # the Assets that it costs
    workers: int = up_to(2)  # the Workers that it costs
    shortfall: int = up_to(6)  # the Assets that the observer lacks for it
    has_breakthroughs: bool = flag()  # the observer has the Breakthroughs for it
    experiment_vp: int = up_to(4)  # the VP of the Experiment below it, if there is one
    experiment_met: bool = flag()  # the observer meets that Experiment's conditions and cost
    marker: bool = flag()  # the Chronossus has marked that Experiment


class ConditionFeatures(Record):
    in_play: bool = flag()  # this Endgame Condition is in play
    standings: Array[int] = counts(SEATS, 2 * FAR + 1)  # 5 + each seat's lead over the best other
    objective: bool = flag()  # the Solo Objective that counts the same is in play
    objective_vp: int = up_to(4)  # what that scores now
    objective_shortfall: int = up_to(6)  # what is lacking for its next level


class OpponentFeatures(Record):
    next_actions: Array[int] = counts(OPPONENT_ACTIONS, 6)  # the faces of its die that call each
    actions: int = up_to(8)  # its Actions in this Era
    stops_at_pass: bool = flag()  # the player's pass ends its Era, once it owes no Actions
    actions_owed: int = up_to(7)  # those that it would still take after that pass
    pool: Array[int] = counts(solo_names.Core, 10)  # the Chronossus's Energy Pool


class Features(Record):
    seats: Array[SeatFeatures] = array(SEATS, SeatFeatures)
    own: OwnFeatures
    table: TableFeatures
    tiles: Array[TileFeatures] = array(TILES, TileFeatures)
    offers: Array[OfferFeatures] = array(Row, OfferFeatures)
    hexes: Array[HexFeatures] = array(names.HEXES, HexFeatures)
    eras: Array[EraFeatures] = array([str(era + 1) for era in range(ERAS)], EraFeatures)
    conditions: Array[ConditionFeatures] = array(names.CONDITIONS, ConditionFeatures)
    opponent: OpponentFeatures
    decision: DecisionView
    later_decision: Array[bool] = flags(LATER_DECISIONS)  # a decision that `decision.kind` lacks
    setup: GameSetup
    spare: Array[int] = counts(16, 3)  # room for what is added later
