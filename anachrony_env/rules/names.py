"""The names of the game's pieces and places.

A list only ever grows at its end, and `additions.py` says which option brings each new name.
"""

from enum import IntEnum, auto


class Index(IntEnum):
    """An enumeration that counts from zero."""

    @staticmethod
    def _generate_next_value_(name: str, start: int, count: int, last_values: list[int]) -> int:
        return count


MAX_SEATS = 4
CHANCE = -1
"""The seat to move while a chance outcome waits to be chosen by hand."""
NOBODY = -2
"""The seat to move once the game is over."""
ERAS = 7


class Path(Index):
    HARMONY = auto()
    DOMINANCE = auto()
    PROGRESS = auto()
    SALVATION = auto()


class Side(Index):
    A = auto()
    B = auto()


class Option(Index):
    """Everything that can be switched on: the solo opponents, the modules and the variants."""

    CHRONOBOT = auto()
    DOOMSDAY = auto()
    PIONEERS = auto()
    GUARDIANS = auto()
    ALTERNATE_TIMELINE = auto()
    STARTING_ASSET_DRAFT = auto()
    ENDGAME_CONDITION_DRAFT = auto()
    PLANNED_EXPERIMENTS = auto()
    FIXED_PARADOX = auto()
    TIGHT_COUNCIL = auto()
    REVISED_CHRONOBOT = auto()
    CHRONOSSUS = auto()
    MORE_EXPERIMENTS = auto()


OPPONENTS = (Option.CHRONOBOT, Option.REVISED_CHRONOBOT, Option.CHRONOSSUS)
MODULES = (Option.DOOMSDAY, Option.PIONEERS, Option.GUARDIANS)
VARIANTS = tuple(option for option in Option if option not in OPPONENTS + MODULES)


class Difficulty(Index):
    BEGINNER = auto()
    NORMAL = auto()
    EXPERT = auto()


class Phase(Index):
    SETUP = auto()
    PREPARATION = auto()
    PARADOX = auto()
    POWER_UP = auto()
    WARP = auto()
    ACTION_ROUNDS = auto()
    CLEAN_UP = auto()
    OVER = auto()


class Asset(Index):
    TITANIUM = auto()
    URANIUM = auto()
    GOLD = auto()
    NEUTRONIUM = auto()
    WATER = auto()
    ENERGY_CORE = auto()


COMMONS = 3
"""Titanium, Uranium and Gold, the Resources behind every "T/U/G", are the first three Assets."""
RESOURCES = 4
RESOURCE_NAMES = ("titanium", "uranium", "gold", "neutronium")


class Worker(Index):
    SCIENTIST = auto()
    ENGINEER = auto()
    ADMINISTRATOR = auto()
    GENIUS = auto()


GUARDIAN = len(Worker)
"""In place of a Worker type: a Guardian, which acts with no Worker inside."""
ACTORS = ("scientist", "engineer", "administrator", "genius", "guardian")


class Suit(Index):
    EXOSUIT = auto()
    GUARDIAN = auto()


EXOSUITS = 6
"""A player's own Exosuits, and also the hex slots that hold the powered ones."""


class Fate(Index):
    """Where a placed Worker goes at Clean Up. A spent one leaves at once, and frees its space."""

    TIRED = auto()
    MOTIVATED = auto()
    DIES = auto()
    SPENT = auto()


class WarpTile(Index):
    TITANIUM = auto()
    URANIUM = auto()
    GOLD = auto()
    NEUTRONIUM = auto()
    WATER = auto()
    SCIENTIST = auto()
    ENGINEER = auto()
    ADMINISTRATOR = auto()
    EXOSUIT = auto()


class Shape(Index):
    CIRCLE = auto()
    TRIANGLE = auto()
    SQUARE = auto()


ICONS = ("time_travel", "warfare", "genetics", "technology", "society")
ICON_FACES = (*ICONS, "any")
ANY_ICON = len(ICONS)
BREAKTHROUGHS = tuple(f"{shape.name.lower()}_{icon}" for shape in Shape for icon in ICONS)


class Row(Index):
    POWER_PLANT = auto()
    FACTORY = auto()
    LIFE_SUPPORT = auto()
    LAB = auto()


COLUMNS = 3
SPOTS = tuple(f"{row.name.lower()}_{column + 1}" for row in Row for column in range(COLUMNS))


class Die(Index):
    """The Research dice."""

    SHAPE = auto()
    ICON = auto()


class CouncilSpace(Index):
    LEFT = auto()
    RIGHT = auto()


class Exchange(Index):
    """The two directions of Wolfe's ability."""

    SELL_CORE = auto()
    BUY_CORE = auto()


class Tracker(Index):
    """The trackers of the Doomsday track."""

    SAVE_EARTH = auto()
    SEAL_FATE = auto()


class Level(Index):
    """The levels of the Experiments."""

    LEVEL_1 = auto()
    LEVEL_2 = auto()


class DraftKind(Index):
    STARTING_ASSETS = auto()
    ENDGAME_CONDITIONS = auto()


class Capital(Index):
    CONSTRUCT = auto()
    RECRUIT = auto()
    RESEARCH = auto()


class Space(Index):
    """The Main board's spaces: Capital hexes, the other hexes, then the hex pools."""

    CONSTRUCT_UPPER = auto()
    CONSTRUCT_MIDDLE = auto()
    CONSTRUCT_LOWER = auto()
    RECRUIT_UPPER = auto()
    RECRUIT_MIDDLE = auto()
    RECRUIT_LOWER = auto()
    RESEARCH_UPPER = auto()
    RESEARCH_MIDDLE = auto()
    RESEARCH_LOWER = auto()
    COUNCIL_LEFT = auto()
    COUNCIL_RIGHT = auto()
    MINE_UPPER = auto()
    MINE_MIDDLE = auto()
    MINE_LOWER = auto()
    PURIFY_WATER = auto()
    TRADE = auto()
    EVACUATE = auto()
    EXPERIMENT = auto()
    ADVENTURE = auto()
    GUARDIAN_HEX = auto()


HEXES_PER_ACTION = 3
CAPITAL_HEXES = len(Capital) * HEXES_PER_ACTION
HEXES = tuple(space.name.lower() for space in Space if space < Space.PURIFY_WATER)


class Score(Index):
    """The lines of the score sheet."""

    BUILDINGS = auto()
    SUPERPROJECTS = auto()
    ANOMALIES = auto()
    TIME_TRAVEL = auto()
    MORALE = auto()
    VP_TOKENS = auto()
    EVACUATION = auto()
    BREAKTHROUGHS = auto()
    TIMELINE = auto()
    ENDGAME_CONDITIONS = auto()


SCORE_LINES = tuple(line.name.lower() for line in Score)
MORALE_SPACES = 7
TIME_TRAVEL_SPACES = 9
POOL_CARDS = 11
CONDITIONS_IN_PLAY = 5

BUILDINGS_PER_ROW = 15
BUILDINGS = tuple(f"{row + 1}{n + 1:02}" for row in Row for n in range(BUILDINGS_PER_ROW))

# fmt: off
SUPERPROJECTS = (
    "anti_gravity_field", "archive_of_the_eras", "cloning_vat", "continuum_stabilizer",
    "dark_matter_converter", "exocrawler", "grand_reservoir", "neutronium_research_center",
    "outback_conditioner", "particle_collider", "quantum_chameleon", "rescue_pods",
    "synthetic_endorphins", "tectonic_drill", "temporal_tourism", "the_ultimate_plan",
    "uranium_cores", "welfare_society",
)

# Two for each Path, in the order of the Paths.
LEADERS = ("haulani", "zaida", "wolfe", "samira", "valerian", "cornella", "caratacus", "amena")
EVACUATIONS = (
    "welfare_and_prosperity", "natures_resurgence",
    "industrial_revolution", "the_power_of_unity",
    "technological_superiority", "the_apex_of_humanity",
    "overwhelming_power", "masters_of_time",
)

# Five for each Capital Action.
COLLAPSING_TILES = (
    "construct_discount", "construct_neutronium_discount", "construct_spot_vp",
    "construct_superproject_vp", "construct_again",
    "recruit_double_bonus", "recruit_exosuit", "recruit_morale", "recruit_activate",
    "recruit_again",
    "research_set_die", "research_vp", "research_superproject", "research_paradoxes",
    "research_again",
)

# Eight of the base game, then one for each module.
CONDITIONS = (
    "most_workers", "most_water", "most_breakthroughs", "most_occupied_spots", "highest_morale",
    "most_time_travel_range", "most_superprojects", "most_time_travels",
    "most_experiments", "most_adventures", "most_guardians",
)

# Ten of each level, and then ten more of Level 2.
EXPERIMENTS = (
    "ai_research", "examine_temporal_distortion", "hydro_plant_upgrades",
    "interstellar_missile_system", "life_support_improvements", "quantum_mechanics",
    "resistant_genotype", "reverse_water_gas_shift", "technological_singularity",
    "timeline_protection_doctrine",
    "alien_studies", "augmented_time_rifts", "austerity_measures", "caste_system",
    "colony_coordination_protocol", "fortunate_accident", "hive_mind", "irrigation_systems",
    "outback_mapping", "pocket_universe",
    "cyber_reality", "technology_matrix", "time_lapse_zones", "energy_vortex", "forcefield_dome",
    "structural_diversity", "gilded_alloys", "titanium_condensation", "uranium_enrichment",
    "neutronium_fission",
)

# Eighteen in each deck.
ADVENTURE_DECKS = ("5+", "10+")
ADVENTURES = (
    "exosuit_malfunction", "mystical_teachings", "raid_on_nomad_village", "data_archives",
    "journey_through_the_rift", "nuclear_winter", "ancient_gold_mine", "forgotten_time_capsule",
    "irradiated_vermin_tide", "passage_of_the_five_beasts", "electromagnetic_hurricane",
    "secret_tunnels", "temporal_crack", "tribes_of_the_outback", "cargo_ship_wreckage",
    "giant_sandworm", "hidden_resource_storage", "old_sewers",
    "hostile_nomads", "neutronium_cave", "the_time_maker", "broadcast_from_the_past",
    "fountain_of_life", "abandoned_factory", "uncontaminated_reservoir", "underground_laboratory",
    "ancient_temple_ruins", "deserted_carrier", "ice_bound_cryochamber", "adrenaline_shots",
    "rogue_ai", "asteroid_debris", "trails_to_the_lost_city", "secret_military_facility",
    "unstable_neutronium_core", "metropolis_ruins",
)

BOARD_ACTIONS = ("supply", "force_workers", "seal_anomaly", "power_upgrade", "sensor_upgrade")

# The cards that have a Worker Action or a Free Action.
CARDS_WITH_ACTIONS = (
    *(name for name in BUILDINGS if name not in {"311", "312", "315", "401", "402", "405", "406", "411"}),  # noqa: E501
    "cloning_vat", "dark_matter_converter", "exocrawler", "outback_conditioner",
    "particle_collider", "quantum_chameleon", "temporal_tourism", "uranium_cores",
    "welfare_society", "haulani", "caratacus",
    "tribes_of_the_outback", "hidden_resource_storage", "deserted_carrier",
    "trails_to_the_lost_city", *BOARD_ACTIONS,
)
# fmt: on

COLLAPSING_TILES_PER_ACTION = 5
BASE_CONDITIONS = 8
EXPERIMENTS_PER_LEVEL = 10
ADVENTURES_PER_DECK = 18
GUARDIANS = 6
STARTING_ASSET_CARDS = 16
ALTERNATE_TILES = 12
WARP_SLOTS = 8

TILES = (*BUILDINGS, *SUPERPROJECTS)
"""Everything that can be constructed."""
CARDS = (*TILES, *LEADERS, *ADVENTURES, *BOARD_ACTIONS)
"""Everything that can give its owner an Action or a passive ability."""
FIRST_SUPERPROJECT = len(BUILDINGS)
FIRST_LEADER = len(TILES)
FIRST_ADVENTURE = FIRST_LEADER + len(LEADERS)
FIRST_BOARD_ACTION = FIRST_ADVENTURE + len(ADVENTURES)
SUPPLY, FORCE_WORKERS, SEAL_ANOMALY, POWER_UPGRADE, SENSOR_UPGRADE = range(
    FIRST_BOARD_ACTION, len(CARDS)
)
