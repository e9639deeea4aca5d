"""The effect vocabulary that cards are written in, and every other kind of pending work.

A card's effect and a task on the stack have the same form, `[may] verb [amount] [noun]`, so
playing a card is queuing its effects.
"""

from enum import auto

from anachrony_env.native.record import Names
from anachrony_env.rules import names
from anachrony_env.rules.names import Index
from anachrony_env.rules.solo_names import TOKENS


class Do(Index):
    """The verbs. Those before `SET_UP` can be put to a player; the rest never are."""

    GAIN = auto()
    LOSE = auto()
    CHOOSE = auto()
    PICK_RESOURCE = auto()
    PAY_RESOURCE = auto()
    LOSE_WORKER = auto()
    PICK_EXOSUIT = auto()
    SPEND_BREAKTHROUGH = auto()
    PICK_LEADER = auto()
    PLACE_ANOMALY = auto()
    REMOVE_ANOMALY = auto()
    POWER_UP = auto()
    HYDROCORES = auto()
    WARP = auto()
    TURN = auto()
    PLACE_ON_MAIN_BOARD = auto()
    PLACE_ON_PLAYER_BOARD = auto()
    PICK_WORKER = auto()
    COPY_ACTION = auto()
    CAPITAL_ACTION = auto()
    WORLD_COUNCIL = auto()
    CONSTRUCT = auto()
    BUILD_FREE = auto()
    DISCOUNT = auto()
    PAY_BREAKTHROUGHS = auto()
    PLACE_SUPERPROJECT = auto()
    RECRUIT = auto()
    RECRUIT_FROM_CARD = auto()
    RESEARCH = auto()
    PICK_ICON = auto()
    REROLL = auto()
    MINE = auto()
    FOCUS = auto()
    FOCUS_FOR_WATER = auto()
    FOCUS_FOR_RESOURCES = auto()
    REPAY = auto()
    RETRIEVE_WARP = auto()
    MOVE_TRACKER = auto()
    ADVENTURE = auto()
    PICK_ADVENTURE = auto()
    KEEP_BENEFIT = auto()
    UPGRADE_POWER = auto()
    UPGRADE_SENSOR = auto()
    ENLIST = auto()
    ORDER_WARPS = auto()
    DRAFT = auto()
    PAY_EXPERIMENT = auto()

    # Steps that need no choice.
    SET_UP = auto()
    LAY_OUT = auto()
    TAKE_STARTING_ASSETS = auto()
    START_GAME = auto()
    PREPARATION = auto()
    PARADOX_PHASE = auto()
    CHECK_WARPS = auto()
    SUFFER_ANOMALIES = auto()
    POWER_UP_PHASE = auto()
    WARP_PHASE = auto()
    REVEAL_WARPS = auto()
    OPEN_WARP = auto()
    ACTION_ROUNDS = auto()
    START_TURN = auto()
    END_TURN = auto()
    CLEAN_UP = auto()
    RETRIEVE_WORKERS = auto()
    CHECK_IMPACT = auto()
    END_ERA = auto()
    END_GAME = auto()
    ACTIVATE_WORKERS = auto()
    CLONE_WORKER = auto()
    PAY_SUPPLY = auto()
    PAY_BILL = auto()
    READ_DICE = auto()
    PLACE_WARP = auto()
    RESOLVE_DRAFT = auto()
    MOVE_IMPACT = auto()
    OPPONENT_ANOMALY = auto()
    CHRONOSSUS_POWER_UP = auto()
    CHRONOSSUS_MOVE = auto()
    CHRONOSSUS_BUILD = auto()
    CHRONOSSUS_UPGRADE = auto()

    # Nature's decisions.
    DEAL_PATH = auto()
    DEAL_EVACUATION = auto()
    DEAL_CONDITION = auto()
    REVEAL_BUILDING = auto()
    REVEAL_SUPERPROJECT = auto()
    DRAW_RECRUIT_CARD = auto()
    DRAW_MINE_CARD = auto()
    DRAW_COLLAPSING_TILE = auto()
    DRAW_BREAKTHROUGH = auto()
    DRAW_RESOURCE = auto()
    ROLL_PARADOX = auto()
    ROLL_SHAPE = auto()
    ROLL_ICON = auto()
    REVEAL_EXPERIMENT = auto()
    ROLL_TRAJECTORY = auto()
    DRAW_ADVENTURE = auto()
    ROLL_ADVENTURE = auto()
    DEAL_ALTERNATE_TILE = auto()
    DEAL_DRAFT_CARD = auto()
    CHRONOBOT_TURN = auto()
    OPPONENT_PARADOX = auto()
    OPPONENT_WARP = auto()
    CHRONOBOT_RESEARCH = auto()
    REVISED_CHRONOBOT_TURN = auto()
    OPPONENT_RESEARCH = auto()
    OPPONENT_SUPERPROJECT = auto()
    DEAL_ACTION_TILE = auto()
    DEAL_OBJECTIVE = auto()
    DRAW_CORE = auto()
    CHRONOSSUS_TURN = auto()
    CHRONOSSUS_ADVENTURE = auto()


DECISIONS = int(Do.SET_UP)
FIRST_CHANCE = int(Do.DEAL_PATH)


class Good(Index):
    """What can be gained or lost. The Assets and the Workers come first, in their own order."""

    TITANIUM = auto()
    URANIUM = auto()
    GOLD = auto()
    NEUTRONIUM = auto()
    WATER = auto()
    ENERGY_CORE = auto()
    SCIENTIST = auto()
    ENGINEER = auto()
    ADMINISTRATOR = auto()
    GENIUS = auto()
    EXOSUIT = auto()
    VP = auto()
    MORALE = auto()
    PARADOX = auto()
    TIME_TRAVEL = auto()
    COMMON = auto()  # Titanium, Uranium or Gold, by the player's choice
    BREAKTHROUGH = auto()  # random when gained, chosen when lost
    WORKER = auto()  # any type; can only be lost


class Bonus(Index):
    """A change to one Capital Action, sized by the effect's amount."""

    DISCOUNT = auto()
    NEUTRONIUM_DISCOUNT = auto()
    SPOT_VP = auto()
    SUPERPROJECT_VP = auto()
    SUPERPROJECT_ONLY = auto()
    EXTRA_BONUS = auto()
    SET_DIE = auto()


class Build(Index):
    """What may be built for free. The rows come first, in their own order."""

    POWER_PLANT = auto()
    FACTORY = auto()
    LIFE_SUPPORT = auto()
    LAB = auto()
    BUILDING = auto()
    SUPERPROJECT = auto()


class Reach(Index):
    """How a Focus range counts. With no noun, Labs extend it and any nearer Era will do."""

    UNAIDED = auto()  # Labs do not extend it
    PAID = auto()  # no nearer than the amount


class Perk(Index):
    """Passive abilities. A player's value is the sum over their board and uncovered cards."""

    RANGE = auto()
    PARADOX_LIMIT = auto()
    ANOMALY_VP = auto()
    SUPPLY_RELIEF = auto()  # 1 halves the cost of Supply, and 2 waives it
    BUY_DIE = auto()  # the Water that sets a second Research die
    CONSTRUCT_DISCOUNT = auto()
    TIME_TRAVEL_VP = auto()
    SUPERPROJECT_VP = auto()
    WATER_DISCOUNT = auto()
    RESCUE_PODS = auto()
    ENDORPHINS = auto()
    EXTRA_MINING = auto()
    SCIENTISTS_AS_GENIUSES = auto()
    HARDENED_EXOSUITS = auto()
    HYDROCORES = auto()
    MOTIVATED_SCIENTISTS = auto()
    GIVE_UP_BUILDING = auto()
    SUPERPROJECTS_ANYWHERE = auto()
    ANOMALIES_ANYWHERE = auto()
    TOP_MORALE_VP = auto()
    SPARE_CONDITION = auto()
    PURIFY_WATER = auto()
    POWER = auto()


class Count(Index):
    """What Evacuation conditions, Endgame Conditions and Experiments count."""

    TITANIUM = auto()
    URANIUM = auto()
    GOLD = auto()
    NEUTRONIUM = auto()
    WATER = auto()
    ENERGY_CORES = auto()
    SCIENTISTS = auto()
    ENGINEERS = auto()
    ADMINISTRATORS = auto()
    GENIUSES = auto()
    POWER_PLANTS = auto()
    FACTORIES = auto()
    LIFE_SUPPORTS = auto()
    LABS = auto()
    TIME_TRAVEL_ICONS = auto()
    WARFARE_ICONS = auto()
    GENETICS_ICONS = auto()
    TECHNOLOGY_ICONS = auto()
    SOCIETY_ICONS = auto()
    WORKERS = auto()
    BUILDINGS = auto()
    SUPERPROJECTS = auto()
    ANOMALIES = auto()
    OCCUPIED_SPOTS = auto()
    BREAKTHROUGHS = auto()
    MORALE = auto()  # steps from the left end of the track
    MORALE_VP = auto()
    TIME_TRAVELS = auto()
    TIME_TRAVEL_RANGE = auto()
    UNUSED_WARP_TILES = auto()
    POWERED_EXOSUITS = auto()
    EXPERIMENTS = auto()
    ADVENTURES = auto()
    GUARDIANS = auto()
    CIRCLES = auto()  # in the order of the shapes
    TRIANGLES = auto()
    SQUARES = auto()
    BUILDINGS_OF_ONE_TYPE = auto()


class Menu(Index):
    """The sets of deals that a `choose` effect offers."""

    TRADE = auto()
    RECRUIT_BONUS = auto()
    SEAL_ANOMALY = auto()
    FACTORY_210 = auto()
    LAB_409 = auto()
    DARK_MATTER_CONVERTER = auto()
    PARTICLE_COLLIDER = auto()
    ZAIDA = auto()
    SAMIRA = auto()
    CORNELLA = auto()
    CARATACUS = auto()
    METROPOLIS_RUINS = auto()


# fmt: off
MENUS = {
    Menu.TRADE: (
        "water_for_core", "core_for_water", "core_for_neutronium", "neutronium_for_core",
        "neutronium_for_resources", "resources_for_neutronium",
        "resources_for_water", "water_for_resources",
    ),
    Menu.RECRUIT_BONUS: ("water", "core", "vp"),  # in the order of the Workers that give them
    Menu.SEAL_ANOMALY: ("resources", "neutronium"),
    Menu.FACTORY_210: ("resources", "neutronium"),
    Menu.LAB_409: ("scientist", "engineer"),
    Menu.DARK_MATTER_CONVERTER: ("genius", "neutronium", "core"),
    Menu.PARTICLE_COLLIDER: ("resources_for_neutronium", "neutronium_for_resources"),
    Menu.ZAIDA: ("recruit",),
    Menu.SAMIRA: ("buy_resource",),
    Menu.CORNELLA: ("research",),
    Menu.CARATACUS: ("take_water", "return_paradox"),
    Menu.METROPOLIS_RUINS: ("superproject", "buildings"),
}
# fmt: on
DEALS = tuple(f"{menu.name.lower()}:_{deal}" for menu, deals in MENUS.items() for deal in deals)
MENU_START = tuple(sum(len(MENUS[m]) for m in Menu if m < menu) for menu in range(len(Menu) + 1))
"""The deals of a menu run from its own entry to the next one."""

NOUNS: dict[Do, Names] = {
    Do.GAIN: Good,
    Do.LOSE: Good,
    Do.CHOOSE: Menu,
    Do.LOSE_WORKER: names.Worker,
    Do.SPEND_BREAKTHROUGH: names.Shape,
    Do.POWER_UP: ("after_selling_cores", "after_buying_cores"),
    Do.HYDROCORES: ("after_selling_cores", "after_buying_cores"),
    Do.WORLD_COUNCIL: names.CouncilSpace,
    Do.CONSTRUCT: Bonus,
    Do.BUILD_FREE: Build,
    Do.RECRUIT: Bonus,
    Do.RESEARCH: Bonus,
    Do.FOCUS: Reach,
    Do.PLACE_WARP: names.WarpTile,
    Do.REVEAL_BUILDING: names.Row,
    Do.DRAW_BREAKTHROUGH: names.Shape,
    Do.REVEAL_EXPERIMENT: names.Level,
    Do.DRAW_ADVENTURE: names.ADVENTURE_DECKS,
    Do.CHRONOSSUS_MOVE: TOKENS,
    Do.CHRONOSSUS_BUILD: Build,
}
"""The names of each verb's noun. Other verbs take none."""
