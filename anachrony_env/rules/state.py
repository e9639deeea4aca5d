"""The state of a game: one flat record, so that a copy of its bytes is a copy of the game."""

from anachrony_env.native.record import (
    Array,
    Record,
    array,
    flag,
    number,
    one_of,
    optional_number,
)
from anachrony_env.rules import names, solo_names
from anachrony_env.rules.moves import FIRST_ADDED_CHANCE, WARP_SETS, Act
from anachrony_env.rules.names import (
    ERAS,
    EXOSUITS,
    MAX_SEATS,
    Asset,
    Difficulty,
    Option,
    Path,
    Phase,
    Row,
    Side,
    Suit,
    WarpTile,
    Worker,
)
from anachrony_env.rules.vocabulary import Do, Good, Perk

MAX_STOCK = 9999
MAX_TASKS = 40
MAX_OPTIONS = 128
MAX_ACTIONS_OWNED = 24
FIRST_STREAMS = 96
"""The random streams of encoding 1. Those of later sources of chance follow."""
STREAMS = FIRST_STREAMS + MAX_SEATS * (len(Act) - FIRST_ADDED_CHANCE)
MAX_REDRAWS = 127
MAX_CORES, MAX_EXHAUSTED = 99, 20
BUSY_FATES = ("tired", "motivated", "dies")

STOCK = number(0, MAX_STOCK)
SEAT = optional_number(MAX_SEATS - 1)


class Task(Record):
    """A piece of pending work. `what` is an index into the verb's `NOUNS`."""

    kind: int = one_of(Do)
    seat: int = SEAT
    amount: int = number(0, 99)  # how many, how far or how much
    what: int = optional_number(len(Good) - 1)
    optional: bool = flag()
    worker: int = one_of(names.ACTORS, optional=True)  # whose limits and benefits apply
    card: int = one_of(names.CARDS, optional=True)  # the card being used, built or resolved
    era: int = optional_number(ERAS)  # the Timeline tile that it concerns
    space: int = one_of(names.HEXES, optional=True)  # the hex that it concerns
    warp_set: int = one_of(WARP_SETS, optional=True)  # the Warp tiles to place


class Spot(Record):
    """A building spot. A Superproject stands on two, and an Anomaly covers it on the left one."""

    tile: int = one_of(names.TILES, optional=True)
    anomaly: bool = flag()
    worker: int = one_of(Worker, optional=True)
    fate: int = one_of(BUSY_FATES)


class Holdings(Record):
    """What follows from a player's board and cards, kept because every turn needs it."""

    perks: Array[int] = array(Perk, number(-99, 99))
    next_spot: Array[int] = array(Row, optional_number(len(names.SPOTS) - 1))
    action_count: int = number(0, MAX_ACTIONS_OWNED)
    actions: Array[int] = array(MAX_ACTIONS_OWNED, one_of(names.CARDS))


class Player(Record):
    path: int = one_of(Path, optional=True)
    leader: int = one_of(names.LEADERS, optional=True)
    evacuation: int = one_of(names.EVACUATIONS, optional=True)
    passed: bool = flag()

    stock: Array[int] = array(Asset, STOCK)
    active: Array[int] = array(Worker, STOCK)
    tired: Array[int] = array(Worker, STOCK)
    busy: Array[Array[int]] = array(BUSY_FATES, array(Worker, number(0, 99)))
    vp: int = STOCK
    paradoxes: int = number(0, 99)
    anomaly_due: bool = flag()  # only during the Paradox phase's rolls
    morale: int = number(0, names.MORALE_SPACES - 1)
    time_travel: int = number(0, names.TIME_TRAVEL_SPACES - 1)
    focus: int = number(1, ERAS)
    evacuated: bool = flag()
    evacuation_vp: int = number(0, 99)

    # Exosuits that are neither powered nor deployed are in the player's supply.
    suits: Array[int] = array(Suit, number(0, EXOSUITS))
    powered: Array[int] = array(Suit, number(0, EXOSUITS))
    deployed: Array[int] = array(Suit, number(0, EXOSUITS))
    filled_slots: Array[bool] = array(EXOSUITS, flag())  # only while powering up

    warps: Array[int] = array(WarpTile, number(0, ERAS))  # each tile's Era; 0 is the supply
    sealed_warp: int = one_of(WARP_SETS, optional=True)  # secret
    breakthroughs: Array[int] = array(names.BREAKTHROUGHS, number(0, 9))
    spots: Array[Spot] = array(names.SPOTS, Spot)
    holdings: Holdings
    used: Array[bool] = array(names.CARDS, flag())  # this Era

    experiments: int = number(0, len(names.EXPERIMENTS))
    adventures: int = number(0, len(names.ADVENTURES))


class Stacks(Record):
    """One building type's two stacks. The primary one is drawn as it is revealed."""

    primary: int = one_of(names.BUILDINGS, optional=True)
    secondary_count: int = number(0, ERAS)
    secondary: Array[int] = array(ERAS, one_of(names.BUILDINGS, optional=True))  # bottom first
    returned_count: int = number(0, names.BUILDINGS_PER_ROW)
    returned: Array[int] = array(names.BUILDINGS_PER_ROW, one_of(names.BUILDINGS, optional=True))


class Hex(Record):
    occupant: int = SEAT
    closed: bool = flag()
    collapsing: int = one_of(names.COLLAPSING_TILES, optional=True)


class Dice(Record):
    """The Research dice, while a Research Action is under way."""

    shape: int = one_of(names.Shape, optional=True)
    icon: int = one_of(names.ICON_FACES, optional=True)


class SoloOpponent(Record):
    """What every solo opponent has beside its `Player`, in which its Workers count as Active."""

    actions: int = number(0, 99)  # this Era
    total_actions: int = STOCK
    outcome: int = one_of(solo_names.Outcome)  # of its latest Action
    anomalies: int = number(0, 3)
    superprojects: Array[int] = array(3, one_of(names.TILES, optional=True))


class Chronobot(Record):
    tokens: Array[int] = array(6, one_of(solo_names.CHRONOBOT_SPACES))


class RevisedChronobot(Record):
    tokens: Array[int] = array(solo_names.TOKENS, one_of(solo_names.REVISED_SPACES))
    on_top: Array[bool] = array(solo_names.TOKENS, flag())  # it lies on another token
    took_extra_turn: bool = flag()  # in this Era


class Chronossus(Record):
    tokens: Array[int] = array(solo_names.TOKENS, one_of(solo_names.STEPS))  # each on its own loop
    tiles: Array[int] = array(solo_names.SLOTS, one_of(solo_names.ActionTile))
    pool: Array[int] = array(solo_names.Core, number(0, MAX_CORES))
    drawn: Array[int] = array(solo_names.Core, number(0, 3))  # while it powers up
    objectives: Array[bool] = array(solo_names.OBJECTIVES, flag())
    markers: Array[bool] = array(ERAS, flag())  # on each Era's Experiment
    upgrades: Array[bool] = array(names.RESOURCE_NAMES, flag())
    power_tokens: int = number(0, 99)  # VP tokens on its Upgrade board


class Doomsday(Record):
    experiments: Array[int] = array(ERAS, one_of(names.EXPERIMENTS, optional=True))
    drawn: Array[bool] = array(names.EXPERIMENTS, flag())
    next_experiment: int = one_of(names.EXPERIMENTS, optional=True)  # with Planned Experiments
    trackers: Array[int] = array(names.Tracker, number(0, 5))  # steps taken
    trajectory: int = number(-9, 9)  # the dice so far, while they are being rolled
    earth_saved: bool = flag()


class AdventureDeck(Record):
    returned_count: int = number(0, names.ADVENTURES_PER_DECK)
    returned: Array[int] = array(names.ADVENTURES_PER_DECK, one_of(names.ADVENTURES, optional=True))


class UpgradeBoard(Record):
    slots: Array[bool] = array(8, flag())
    sensors: Array[int] = array(names.Shape, one_of(names.BREAKTHROUGHS, optional=True))


class Pioneers(Record):
    decks: Array[AdventureDeck] = array(names.ADVENTURE_DECKS, AdventureDeck)
    drawn: Array[bool] = array(names.ADVENTURES, flag())
    owner: Array[int] = array(names.ADVENTURES, SEAT)
    benefit: Array[bool] = array(names.ADVENTURES, flag())  # its owner took the lasting effect
    upgrades: Array[UpgradeBoard] = array(MAX_SEATS, UpgradeBoard)
    power_slots_taken: int = number(0, 4)
    # The Adventure under way.
    power: int = number(-999, 999)
    hand_count: int = number(0, 4)
    hand: Array[int] = array(4, one_of(names.ADVENTURES, optional=True))


class Guardians(Record):
    owner: Array[int] = array(names.GUARDIANS, SEAT)
    hexes_used: Array[int] = array(MAX_SEATS, number(0, names.GUARDIANS))


class AlternateTimeline(Record):
    tiles: Array[int] = array(ERAS, optional_number(names.ALTERNATE_TILES - 1))
    # The slot that each seat's Warp tile took, which counts only while it lies on this Era.
    slots: Array[Array[int]] = array(MAX_SEATS, array(WarpTile, number(0, names.WARP_SLOTS - 1)))


class Draft(Record):
    """A draft under way. Both arrays are secret."""

    kind: int = one_of(names.DraftKind, optional=True)
    round: int = number(0, 5)
    hand: Array[int] = array(names.STARTING_ASSET_CARDS, SEAT)  # the seat it was dealt to
    picked_in: Array[int] = array(names.STARTING_ASSET_CARDS, number(0, 4))  # a round, or 0


class Streams(Record):
    """The secret random streams: a 64-bit key, and the draws made from each source of chance."""

    key: Array[int] = array(2, number(0, 2**32 - 1))
    draws: Array[int] = array(STREAMS, number(0, 2**15 - 1))
    redraws: int = number(0, MAX_REDRAWS)  # in a row from this key; 0 in a game that it dealt


class State(Record):
    options: int = number(0, 2 ** len(Option) - 1)  # one bit for each Option
    player_count: int = number(1, MAX_SEATS)
    seat_count: int = number(2, MAX_SEATS)  # with the solo opponent
    side: int = one_of(Side)
    difficulty: int = one_of(Difficulty)
    challenges: int = number(0, 2 ** len(solo_names.Challenge) - 1)  # one bit for each
    shuffled_tiles: bool = flag()  # the Chronossus's Action tiles are dealt at random
    manual_chance: bool = flag()

    era: int = number(1, ERAS)
    phase: int = one_of(Phase)
    impact_after: int = number(1, ERAS)
    impacted: bool = flag()
    first_player: int = number(0, MAX_SEATS - 1)
    turn_seat: int = SEAT
    water_paid: bool = flag()  # in this turn

    hexes: Array[Hex] = array(names.HEXES, Hex)
    recruit_pool: Array[int] = array(Worker, number(0, 9))
    mine_pool: Array[int] = array(names.RESOURCE_NAMES, number(0, 9))
    recruit_card: int = optional_number(names.POOL_CARDS - 1)
    recruit_cards_drawn: Array[bool] = array(names.POOL_CARDS, flag())
    mine_cards_drawn: Array[bool] = array(names.POOL_CARDS, flag())
    superprojects: Array[int] = array(ERAS, one_of(names.TILES, optional=True))  # face up, unbuilt
    conditions: Array[bool] = array(names.CONDITIONS, flag())
    breakthrough_supply: Array[int] = array(names.BREAKTHROUGHS, number(0, 9))
    stacks: Array[Stacks] = array(Row, Stacks)
    revealed: Array[bool] = array(names.TILES, flag())
    bill: Array[int] = array(Asset, number(0, 99))  # what a Construct under way still costs
    dice: Dice

    # `task` is the decision that waits for an answer; `stack` is what follows, last first.
    task: Task
    depth: int = number(0, MAX_TASKS)
    stack: Array[Task] = array(MAX_TASKS, Task)
    legal_count: int = number(0, MAX_OPTIONS)
    legal: Array[int] = array(MAX_OPTIONS, number(0, 9999))  # chance repeats its likelier outcomes

    players: Array[Player] = array(MAX_SEATS, Player)
    streams: Streams

    opponent: SoloOpponent
    chronobot: Chronobot
    revised_chronobot: RevisedChronobot
    chronossus: Chronossus
    doomsday: Doomsday
    pioneers: Pioneers
    guardians: Guardians
    alternate_timeline: AlternateTimeline
    draft: Draft
