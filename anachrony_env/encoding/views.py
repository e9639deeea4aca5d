"""The observation's blocks, as records of one-byte fields.

Seats are numbered from the observer, clockwise. The comment on a field is its entry in the docs.
A released block never changes, so what is added to the game gets a block of its own.
"""

from typing import Any

from anachrony_env.native.record import Array, Names, Record, array, flag, number
from anachrony_env.rules import first_encoding as first
from anachrony_env.rules import names, solo_names
from anachrony_env.rules.box import WarpSlot
from anachrony_env.rules.moves import ACTION_COUNT
from anachrony_env.rules.names import ERAS, EXOSUITS, MAX_SEATS, Asset, WarpTile, Worker
from anachrony_env.rules.solo_names import CHRONOBOT_SPACES, TOKENS
from anachrony_env.rules.solo_setups import CHALLENGES_OF
from anachrony_env.rules.state import BUSY_FATES

FULL = 127
"""Larger amounts read as this."""
AMOUNT = number(0, FULL)


def flags(index: int | Names) -> Any:
    return array(index, flag())


class SeatView(Record):
    present: bool = flag()  # the seat is in the game
    to_move: bool = flag()  # the pending decision is its own
    on_turn: bool = flag()  # it is its turn in the Action rounds
    first_player: bool = flag()  # it has the First Player's banner
    passed: bool = flag()  # it has passed in this Era
    path: Array[bool] = flags(names.Path)  # its Path; none for a solo opponent
    leader: Array[bool] = flags(names.LEADERS)  # its Leader, once picked
    evacuation: Array[bool] = flags(names.EVACUATIONS)  # its Evacuation condition
    evacuated: bool = flag()  # it has evacuated
    evacuation_vp: int = number(0, 99)  # what that scored
    stock: Array[int] = array(Asset, AMOUNT)  # Resources, Water and Energy Cores
    active: Array[int] = array(Worker, AMOUNT)  # Active Workers
    tired: Array[int] = array(Worker, AMOUNT)  # Tired Workers
    busy: Array[Array[int]] = array(BUSY_FATES, array(Worker, number(0, 99)))  # placed Workers
    vp: int = AMOUNT  # VP tokens
    paradoxes: int = number(0, 99)  # Paradox tokens
    anomaly_due: bool = flag()  # it has stopped rolling, and an Anomaly follows
    morale: int = number(0, names.MORALE_SPACES - 1)  # steps from the left of the track
    time_travel: int = number(0, names.TIME_TRAVEL_SPACES - 1)  # steps on the track
    focus: int = number(0, ERAS - 1)  # Eras between the present and its Focus
    powered: int = number(0, EXOSUITS)  # powered Exosuits on its board
    deployed: int = number(0, EXOSUITS)  # Exosuits on the Main board
    filled_slots: Array[bool] = flags(EXOSUITS)  # slots filled so far while powering up
    warps: Array[int] = array(WarpTile, number(0, ERAS))  # each tile's Era, or 0 in the supply
    has_sealed: bool = flag()  # it has chosen Warp tiles that are not yet shown
    breakthroughs: Array[int] = array(names.BREAKTHROUGHS, number(0, 9))  # Breakthroughs held
    used_supply: bool = flag()  # it has taken Supply in this Era
    used_force_workers: bool = flag()  # it has taken Force Workers in this Era
    used_leader: bool = flag()  # it has taken its Leader's Free Action in this Era
    tiles: Array[int] = array(first.TILES, number(0, 2))  # owned: 1 if used or covered, else 2
    next_spot: Array[int] = array(names.Row, number(0, 3))  # leftmost empty column, or 3 if full
    spot_tile: Array[int] = array(names.SPOTS, number(0, len(first.TILES)))  # 1 + place in `tiles`
    spot_anomaly: Array[bool] = flags(names.SPOTS)  # an Anomaly lies on the spot
    spot_worker: Array[int] = array(names.SPOTS, number(0, len(Worker)))  # 1 + the Worker's type


class TableView(Record):
    options: Array[bool] = flags(first.OPTIONS)  # the solo opponent, modules and variants in play
    side_b: bool = flag()  # the Player boards show side B
    era: Array[bool] = flags(ERAS)  # the present Era
    phase: Array[bool] = flags(names.Phase)  # the present phase
    impact_after: int = number(1, ERAS)  # the Era that the Impact tile follows
    impacted: bool = flag()  # the Impact has happened
    hex_free: Array[bool] = flags(names.HEXES)  # the hex is open and empty
    hex_occupant: Array[int] = array(names.HEXES, number(0, MAX_SEATS))  # 1 + the seat on it
    collapsing: Array[Array[bool]] = array(  # which of its Action's five tiles lies on a hex
        names.HEXES[: names.CAPITAL_HEXES], flags(names.COLLAPSING_TILES_PER_ACTION)
    )
    recruit_pool: Array[int] = array(Worker, number(0, 9))  # Workers on offer
    mine_pool: Array[int] = array(names.RESOURCE_NAMES, number(0, 9))  # Resources on offer
    recruit_card: Array[bool] = flags(names.POOL_CARDS)  # this Era's Recruit pool card
    recruit_cards_drawn: Array[bool] = flags(names.POOL_CARDS)  # Recruit pool cards seen
    mine_cards_drawn: Array[bool] = flags(names.POOL_CARDS)  # Mine pool cards seen
    conditions: Array[bool] = flags(names.CONDITIONS)  # the Endgame Conditions in play
    breakthrough_supply: Array[int] = array(names.BREAKTHROUGHS, number(0, 9))  # tiles left
    on_offer: Array[bool] = flags(first.TILES)  # on top of a stack, or in the observer's Focus
    stack_place: Array[int] = array(  # depth in a secondary stack, or minus its place if returned
        names.BUILDINGS, number(-names.BUILDINGS_PER_ROW, ERAS)
    )
    superproject_era: Array[int] = array(first.SUPERPROJECTS, number(0, ERAS))  # if face up


class DecisionView(Record):
    kind: Array[bool] = flags(first.DECISIONS)  # the pending decision
    amount: int = number(0, 99)  # its size: picks left, range or bonus
    noun: Array[bool] = flags(len(first.GOODS))  # what it concerns, by the verb's nouns
    optional: bool = flag()  # it can be skipped
    worker: Array[bool] = flags(names.ACTORS)  # whose limits and benefits apply
    card: Array[bool] = flags(first.CARDS)  # the card being used, built or resolved
    queued: Array[int] = array(first.DECISIONS, number(0, 40))  # effects that follow, by kind
    water_paid: bool = flag()  # the Grand Reservoir cannot apply now
    bill: Array[int] = array(Asset, number(0, 99))  # what a Construct under way still costs
    shape_die: Array[bool] = flags(names.Shape)  # during Research
    icon_die: Array[bool] = flags(names.ICON_FACES)  # during Research
    own_warp: Array[bool] = flags(WarpTile)  # the observer's sealed Warp tiles


class BaseView(Record):
    seats: Array[SeatView] = array(MAX_SEATS, SeatView)
    table: TableView
    decision: DecisionView


class ChronobotView(Record):
    difficulty: Array[bool] = flags(names.Difficulty)  # the difficulty
    tokens: Array[Array[bool]] = array(6, flags(CHRONOBOT_SPACES))  # each token's space
    actions: int = number(0, 3)  # its Actions in this Era, up to the three that it must take
    anomalies: int = number(0, 3)  # its Anomalies
    superprojects: Array[bool] = flags(first.SUPERPROJECTS)  # its Superprojects


class DoomsdayView(Record):
    era: Array[int] = array(first.EXPERIMENTS, number(0, ERAS + 1))  # its Era; 8 tops the stack
    in_focus: Array[bool] = flags(first.EXPERIMENTS)  # the Experiment in the observer's Focus
    drawn: Array[bool] = flags(first.EXPERIMENTS)  # Experiments seen
    claimed: Array[int] = array(MAX_SEATS, number(0, len(first.EXPERIMENTS)))  # by each seat
    trackers: Array[int] = array(names.Tracker, number(0, 5))  # steps taken
    trajectory: int = number(-9, 9)  # the Trajectory dice rolled so far


class PioneerView(Record):
    power: int = AMOUNT  # Exosuit Power
    slots: Array[bool] = flags(8)  # filled Power Upgrade slots
    sensors: Array[int] = array(names.Shape, number(0, len(names.ICONS)))  # 1 + the icon
    used_power_upgrade: bool = flag()  # in this Era
    used_sensor_upgrade: bool = flag()  # in this Era
    adventures: Array[int] = array(names.ADVENTURES, number(0, 3))  # 1 done; benefit 2 used, 3 not


class PioneersView(Record):
    seats: Array[PioneerView] = array(MAX_SEATS, PioneerView)
    drawn: Array[bool] = flags(names.ADVENTURES)  # Adventures seen
    returned: Array[int] = array(names.ADVENTURES, number(0, 18))  # its place under the deck
    hand: Array[int] = array(names.ADVENTURES, number(0, 4))  # its place among those just drawn
    power_slots_taken: int = number(0, 4)  # in this Era
    power: int = number(-FULL, FULL)  # of the Adventure under way, before the die


class GuardiansView(Record):
    owner: Array[int] = array(names.GUARDIANS, number(0, MAX_SEATS))  # 1 + the seat
    enlisted: Array[int] = array(MAX_SEATS, number(0, names.GUARDIANS))  # by each seat
    powered: Array[int] = array(MAX_SEATS, number(0, names.GUARDIANS))  # on each seat's board
    deployed: Array[int] = array(MAX_SEATS, number(0, names.GUARDIANS))  # placed in this Era
    hexes_used: Array[int] = array(MAX_SEATS, number(0, names.GUARDIANS))  # private hexes


class AlternateTimelineView(Record):
    symbols: Array[Array[int]] = array(  # every Era's slots, as places in `present`'s last axis
        ERAS, array(names.WARP_SLOTS, number(0, len(WarpSlot) - 1))
    )
    present: Array[Array[bool]] = array(names.WARP_SLOTS, flags(WarpSlot))  # this Era's slots
    slots: Array[Array[int]] = array(  # 1 + the slot of each seat's tiles on this Era
        MAX_SEATS, array(WarpTile, number(0, names.WARP_SLOTS))
    )


class DraftView(Record):
    kind: Array[bool] = flags(names.DraftKind)  # the draft under way
    round: int = number(0, 5)  # its round
    hand: Array[bool] = flags(names.STARTING_ASSET_CARDS)  # the observer's hand
    picked: Array[int] = array(names.STARTING_ASSET_CARDS, number(0, 4))  # round of its own picks
    seen: Array[int] = array(names.STARTING_ASSET_CARDS, number(0, 15))  # one bit a round in hand


def shown_challenges(opponent: names.Option) -> tuple[int, ...]:
    return tuple(int(c) for c in CHALLENGES_OF[opponent] if c < len(first.CHALLENGES))


def challenges_of(opponent: names.Option) -> Any:
    return flags([first.CHALLENGES[challenge] for challenge in shown_challenges(opponent)])


class RevisedChronobotView(Record):
    challenges: Array[bool] = challenges_of(names.Option.REVISED_CHRONOBOT)  # its harder options
    tokens: Array[Array[bool]] = array(TOKENS, flags(solo_names.REVISED_SPACES))  # their spaces
    commands: Array[Array[bool]] = array(TOKENS, flags(first.COMMANDS))  # their next Actions
    on_top: Array[bool] = flags(TOKENS)  # the token lies on another
    took_extra_turn: bool = flag()  # in this Era, after the player passed
    actions: int = number(0, 99)  # its Actions in this Era
    anomalies: int = number(0, 3)  # its Anomalies
    superprojects: Array[bool] = flags(first.SUPERPROJECTS)  # its Superprojects


class ChronossusView(Record):
    challenges: Array[bool] = challenges_of(names.Option.CHRONOSSUS)  # its harder options
    tokens: Array[Array[bool]] = array(TOKENS, flags(solo_names.STEPS))  # each one's step
    commands: Array[Array[bool]] = array(TOKENS, flags(first.COMMANDS))  # their next Actions
    tiles: Array[Array[bool]] = array(solo_names.SLOTS, flags(first.ACTION_TILES))  # by slot
    pool: Array[int] = array(solo_names.Core, number(0, 99))  # the cores in the Energy Pool
    drawn: Array[int] = array(solo_names.Core, number(0, 3))  # those drawn, while it powers up
    actions: int = number(0, 99)  # its Actions in this Era
    anomalies: int = number(0, 3)  # its Anomalies
    superprojects: Array[bool] = flags(first.SUPERPROJECTS)  # its Superprojects
    objectives: Array[bool] = flags(first.OBJECTIVES)  # the Solo Objectives in play
    progress: Array[int] = array(first.OBJECTIVES, AMOUNT)  # what the player has for each
    markers: Array[bool] = flags(ERAS)  # its marker is on the Era's Experiment
    upgrades: Array[bool] = flags(names.RESOURCE_NAMES)  # the filled slots of its Upgrade board
    power_tokens: int = number(0, 99)  # the VP tokens on that board
    power: int = AMOUNT  # its Exosuit Power


class AddedExperimentView(Record):
    era: int = number(0, ERAS + 1)  # its Era; 8 tops the stack
    in_focus: bool = flag()  # it is in the observer's Focus
    drawn: bool = flag()  # it has been seen


class AddedSuperprojectView(Record):
    era: int = number(0, ERAS)  # its Era, while it lies face up on the Timeline
    on_offer: bool = flag()  # it is in the observer's Focus
    owner: int = number(0, MAX_SEATS)  # 1 + the seat that built it
    spot: int = number(0, len(names.SPOTS))  # 1 + its left spot
    ready: bool = flag()  # it is neither used nor covered
    pending: bool = flag()  # the pending decision concerns it


class AddedDecisionView(Record):
    pending: bool = flag()  # it is the pending decision
    queued: int = number(0, 40)  # how many such decisions follow


class Mask(Record):
    legal: Array[bool] = flags(ACTION_COUNT)
