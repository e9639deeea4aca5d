"""Every printed value in the box, as one record that the rules take as an argument.

The values come from the files in `components/data/`. Changing one needs no recompile.
"""

from anachrony_env.native.record import Array, Record, array, flag, number, one_of, optional_number
from anachrony_env.rules import names, solo_names
from anachrony_env.rules.names import Asset, Fate, Index, Path, Shape, Side, Worker
from anachrony_env.rules.solo_names import CHRONOBOT_SPACES, ChronobotAction
from anachrony_env.rules.vocabulary import DEALS, Count, Do, Good, Perk

MAX_EFFECTS = 6
AMOUNT = number(0, 20)
VP = number(-30, 30)


class Effect(Record):
    kind: int = one_of(Do)
    amount: int = AMOUNT
    what: int = optional_number(len(Good) - 1)
    optional: bool = flag()


class Script(Record):
    """Effects, resolved from first to last."""

    count: int = number(0, MAX_EFFECTS)
    effects: Array[Effect] = array(MAX_EFFECTS, Effect)


class Cost(Record):
    assets: Array[int] = array(Asset, AMOUNT)
    commons: int = number(0, 6)  # any mix of Titanium, Uranium and Gold
    workers: Array[int] = array(Worker, number(0, 2))
    any_workers: int = number(0, 2)


class Deal(Record):
    cost: Cost
    script: Script


class Use(Index):
    NEVER = 0
    WORKER = 1
    FREE = 2


class Action(Record):
    """A Worker Action or a Free Action."""

    use: int = one_of(Use)
    needs: int = one_of(Worker, optional=True)
    fate: int = one_of(Fate)
    motivates: int = one_of(Worker, optional=True)  # the one type that is kept Motivated
    cost: Cost
    script: Script


class Card(Record):
    """A building, Superproject, Leader or the lasting part of an Adventure."""

    vp: int = VP
    range: int = number(0, 9)  # towards the Endgame Condition
    action: Action
    when_built: Script
    at_clean_up: Script  # Leaders only
    perks: Array[int] = array(Perk, number(0, 6))


class Blueprint(Record):
    """A Superproject's price: the cost, and either the exact Breakthrough or the two shapes."""

    cost: Cost
    breakthrough: int = one_of(names.BREAKTHROUGHS, optional=True)
    shapes: Array[int] = array(2, one_of(Shape))


class ExosuitSlot(Record):
    """A hex slot. It takes any one of the prices that are not zero, and is free if all are."""

    cores: int = number(0, 3)
    water: int = number(0, 9)
    common: bool = flag()  # one Titanium, Uranium or Gold
    lost_at_impact: bool = flag()


class Board(Record):
    """One side of one Path's Player board, with the Actions of its Exosuit Upgrade board."""

    spot_costs: Array[Array[int]] = array(names.SPOTS, array(Asset, AMOUNT))
    morale_vp: Array[int] = array(names.MORALE_SPACES, VP)
    supply_cost: Array[int] = array(names.MORALE_SPACES, AMOUNT)
    morale_start: int = number(0, names.MORALE_SPACES - 1)
    top_morale_vp: int = AMOUNT
    time_travel_vp: Array[int] = array(names.TIME_TRAVEL_SPACES, VP)
    slots: Array[ExosuitSlot] = array(names.EXOSUITS, ExosuitSlot)
    empty_slot_water: int = number(0, 9)
    perks: Array[int] = array(Perk, number(0, 6))
    actions: Array[Action] = array(names.BOARD_ACTIONS, Action)


class Bundle(Record):
    """Starting assets."""

    assets: Array[int] = array(Asset, AMOUNT)
    active: Array[int] = array(Worker, number(0, 9))
    tired: Array[int] = array(Worker, number(0, 9))
    breakthroughs: int = number(0, 2)


class Quota(Record):
    """So many of something. An unused one has no `count`."""

    count: int = one_of(Count, optional=True)
    amount: int = number(0, 30)


class Evacuation(Record):
    needs: Quota
    vp: int = AMOUNT
    reward_vp: int = AMOUNT  # for each complete set of `reward_per`
    reward_per: Array[Quota] = array(2, Quota)


class Condition(Record):
    count: int = one_of(Count)
    vp: int = AMOUNT


class MineCard(Record):
    resources: Array[int] = array(5, one_of(names.RESOURCE_NAMES))  # topmost first


class MainBoard(Record):
    hex_water: Array[int] = array(names.HEXES, number(0, 9))
    mine_resources: Array[int] = array(names.HEXES_PER_ACTION, one_of(names.RESOURCE_NAMES))
    purify_water: int = AMOUNT
    purify_scientist_water: int = AMOUNT  # in addition
    engineer_discount: int = number(0, 6)
    turn_order_water: Array[int] = array(names.MAX_SEATS, AMOUNT)
    impact_after: int = number(1, names.ERAS)
    evacuation_penalty: int = AMOUNT
    evacuation_limit: int = number(0, 99)
    paradox_limit: int = number(1, 9)
    warp_water: int = number(1, 9)  # on the Water tile
    warp_worker_water: int = number(0, 3)
    hydrocore_water: int = number(1, 9)  # for one Energy Core
    anomaly_vp: int = VP
    warp_vp: int = VP
    breakthrough_vp: int = AMOUNT
    shape_set_vp: int = AMOUNT
    breakthrough_copies: int = number(1, 5)
    paradox_die: Array[int] = array(6, number(0, 2))
    shape_die: Array[int] = array(6, one_of(Shape))
    icon_die: Array[int] = array(6, one_of(names.ICON_FACES))


class ChronobotSpace(Record):
    action: int = one_of(ChronobotAction)
    next: int = one_of(CHRONOBOT_SPACES)


class ChronobotBoard(Record):
    spaces: Array[ChronobotSpace] = array(CHRONOBOT_SPACES, ChronobotSpace)
    token_starts: Array[int] = array(6, one_of(CHRONOBOT_SPACES))
    die: Array[int] = array(6, number(1, 6))
    morale_vp: Array[int] = array(4, VP)
    supply_cost: Array[int] = array(4, AMOUNT)
    time_travel_vp: Array[int] = array(7, VP)
    exosuits_before_impact: int = number(1, names.EXOSUITS)
    exosuits_after_impact: int = number(1, names.EXOSUITS)
    water_space: int = AMOUNT
    idle_water: int = AMOUNT
    idle_vp: int = AMOUNT
    early_superproject_vp: int = AMOUNT
    set_vp: int = AMOUNT
    anomaly_water: int = AMOUNT


class SoloValues(Record):
    """What the revised Chronobot and the Chronossus share."""

    die: Array[int] = array(6, number(2, 5))
    time_travel_vp: Array[int] = array(7, VP)
    set_vp: int = AMOUNT
    recruit_vp: int = AMOUNT
    failed_vp: int = AMOUNT


class RevisedChronobotBoard(Record):
    short_loop: Array[int] = array(solo_names.SHORT_LOOP, one_of(solo_names.BOARD_COMMANDS))
    long_loop: Array[int] = array(solo_names.LONG_LOOP, one_of(solo_names.BOARD_COMMANDS))
    token_starts: Array[int] = array(solo_names.TOKENS, one_of(solo_names.REVISED_SPACES))
    exosuits_before_impact: int = number(1, names.EXOSUITS)
    exosuits_after_impact: int = number(1, names.EXOSUITS)
    least_actions: int = number(0, 6)


class PowerUp(Record):
    exosuits: int = number(0, names.EXOSUITS)  # before those for Energy Cores
    most_exosuits: int = number(1, names.EXOSUITS)


class TileBonus(Record):
    vp: int = AMOUNT
    energy_cores: int = number(0, 3)


class ChronossusUpgrades(Record):
    base_power: int = number(0, 9)
    token_power: int = number(0, 9)  # for each VP token on the board
    slots: Array[int] = array(names.RESOURCE_NAMES, number(0, 9))


class ChronossusBoard(Record):
    loops: Array[Array[int]] = array(
        solo_names.TOKENS,
        array(len(solo_names.STEPS), one_of(solo_names.CHRONOSSUS_SPACES, optional=True)),
    )
    tiles: Array[Array[TileBonus]] = array(solo_names.ActionTile, array(Side, TileBonus))
    pool: Array[int] = array(solo_names.Core, AMOUNT)
    before_impact: PowerUp
    after_impact: PowerUp
    excess_core_vp: int = AMOUNT
    objectives: Array[Array[int]] = array(
        solo_names.OBJECTIVES, array(solo_names.OBJECTIVE_LEVELS, number(0, 30))
    )
    objective_vp: Array[int] = array(solo_names.OBJECTIVE_LEVELS, AMOUNT)
    upgrade_board_a: ChronossusUpgrades
    upgrade_board_b: ChronossusUpgrades
    hard_deck_power: int = number(0, 30)  # with which it draws from the 10+ deck
    lost_adventure_vp: int = AMOUNT
    ongoing_vp: int = AMOUNT  # in place of an Adventure's lasting benefit
    morale_vp: int = AMOUNT  # in place of each step
    warp_bonus_vp: int = AMOUNT


class Experiment(Record):
    vp: int = AMOUNT
    needs: Array[Quota] = array(4, Quota)
    cost: Cost
    or_worker: int = one_of(Worker, optional=True)  # can be paid in place of the cost
    script: Script  # the costs that are effects, such as a Paradox


class DoomsdayTrack(Record):
    """One tracker's way. Both arrays start at the first step from the starting slot."""

    length: int = number(1, 5)
    symbols: Array[int] = array(5, number(0, 3))
    vp: Array[Array[int]] = array(Path, array(5, AMOUNT))


class DoomsdayBoard(Record):
    impact_after: int = number(1, names.ERAS)
    tracks: Array[DoomsdayTrack] = array(names.Tracker, DoomsdayTrack)
    trajectory_die: Array[int] = array(6, number(-1, 1))
    experiments: Array[Experiment] = array(names.EXPERIMENTS, Experiment)


class Adventure(Record):
    power: int = number(0, 30)
    success: Script
    failure: Script


class PowerSlot(Record):
    resource: int = one_of(names.RESOURCE_NAMES, optional=True)
    power: int = number(0, 9)


class Upgrades(Record):
    """One Path's Exosuit Upgrade board."""

    base_power: int = number(0, 9)
    slots: Array[PowerSlot] = array(8, PowerSlot)
    sensor_power: int = number(0, 9)  # for each Breakthrough on it


class AdventureBoard(Record):
    power_slots: Array[int] = array(4, number(-9, 9))
    no_slot_power: int = number(-9, 9)
    deck_water: Array[int] = array(names.ADVENTURE_DECKS, number(0, 9))
    die: Array[int] = array(6, number(1, 6))
    upgrades: Array[Upgrades] = array(Path, Upgrades)
    adventures: Array[Adventure] = array(names.ADVENTURES, Adventure)


class GuardianBoard(Record):
    costs: Array[Cost] = array(names.GUARDIANS, Cost)
    hex_water: int = number(0, 9)


class WarpSlot(Index):
    BLANK = 0
    GAIN_VP = 1
    GAIN_MORALE = 2
    LOSE_MORALE = 3
    GAIN_PARADOX = 4
    LOSE_PARADOX = 5
    DOUBLE = 6


class Box(Record):
    main: MainBoard
    boards: Array[Array[Board]] = array(Side, array(Path, Board))
    cards: Array[Card] = array(names.CARDS[: names.FIRST_BOARD_ACTION], Card)
    blueprints: Array[Blueprint] = array(names.SUPERPROJECTS, Blueprint)
    deals: Array[Deal] = array(DEALS, Deal)
    starting_assets: Array[Bundle] = array(Path, Bundle)
    evacuations: Array[Evacuation] = array(names.EVACUATIONS, Evacuation)
    conditions: Array[Condition] = array(names.CONDITIONS, Condition)
    # The whole Action of the hex: the Capital Action comes first, with its Bonus if any.
    collapsing_tiles: Array[Script] = array(names.COLLAPSING_TILES, Script)
    recruit_cards: Array[Array[int]] = array(names.POOL_CARDS, array(Worker, number(0, 4)))
    mine_cards: Array[MineCard] = array(names.POOL_CARDS, MineCard)

    chronobot: ChronobotBoard
    solo: SoloValues
    revised_chronobot: RevisedChronobotBoard
    chronossus: ChronossusBoard
    doomsday: DoomsdayBoard
    pioneers: AdventureBoard
    guardians: GuardianBoard
    draft_base: Bundle
    draft_cards: Array[Bundle] = array(names.STARTING_ASSET_CARDS, Bundle)
    alternate_tiles: Array[Array[int]] = array(
        names.ALTERNATE_TILES, array(names.WARP_SLOTS, one_of(WarpSlot))
    )
