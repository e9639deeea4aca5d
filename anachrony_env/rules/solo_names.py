"""The names of the solo opponents' boards, tiles, cards and harder options."""

from enum import auto

from anachrony_env.native.record import labels
from anachrony_env.rules.names import Index

CHRONOBOT_SPACES = ("a1", "a2", "a3", "b1", "b2", "b3", "b4", "b5", "b6", "b7", "b0", "c1", "c2")


class ChronobotAction(Index):
    """The original Chronobot's Actions. Its Constructs come first, in the order of the rows."""

    POWER_PLANT = auto()
    FACTORY = auto()
    LIFE_SUPPORT = auto()
    LAB = auto()
    SUPERPROJECT = auto()
    RECRUIT = auto()
    RESEARCH = auto()
    MINE = auto()
    TIME_TRAVEL = auto()
    SUPPLY = auto()
    REMOVE_ANOMALY = auto()
    WATER = auto()


class Command(Index):
    """The Actions that a Command token can call for. The Constructs come first, as above."""

    POWER_PLANT = auto()
    FACTORY = auto()
    LIFE_SUPPORT = auto()
    LAB = auto()
    SUPERPROJECT = auto()
    RECRUIT = auto()
    RESEARCH = auto()
    GENIUS_OR_RESEARCH = auto()
    MINE = auto()
    TIME_TRAVEL = auto()
    REMOVE_ANOMALY = auto()
    REBOOT = auto()

    # Only on the Chronossus's Action tiles.
    LEVEL_1_EXPERIMENT = auto()
    LEVEL_2_EXPERIMENT = auto()
    ADVENTURE = auto()
    ACQUIRE_GUARDIAN = auto()


class Outcome(Index):
    """How an opponent's Action went. Every outcome but `DONE` is a reason that it failed."""

    DONE = auto()
    NO_SPACE = auto()
    NOTHING_ON_OFFER = auto()
    AT_LIMIT = auto()
    CANNOT_PAY = auto()
    NO_WARP_TILE = auto()
    NO_ANOMALY = auto()
    AFTER_IMPACT = auto()


TOKENS = ("2", "3", "4", "5")
"""The Command tokens, by the faces of the AI die."""
FIRST_TOKEN = 2
BOARD_COMMANDS = labels(Command)[: Command.LEVEL_1_EXPERIMENT]

SHORT_LOOP, LONG_LOOP = 4, 8
REVISED_SPACES = (
    *(f"short_{step + 1}" for step in range(SHORT_LOOP)),
    *(f"long_{step + 1}" for step in range(LONG_LOOP)),
)

SLOTS = ("slot_1", "slot_2", "slot_3")
FIRST_SLOT = len(BOARD_COMMANDS)
CHRONOSSUS_SPACES = (*BOARD_COMMANDS, *SLOTS)
STEPS = ("1", "2", "3", "4", "5")


class ActionTile(Index):
    C01 = auto()
    C02 = auto()
    C03 = auto()
    C07 = auto()
    C08 = auto()
    C09 = auto()
    C10 = auto()
    C11 = auto()


class Core(Index):
    """The tokens of the Energy Pool."""

    ENERGY = auto()
    EXHAUSTED = auto()


# In the order of the Endgame Conditions that count the same things.
# fmt: off
OBJECTIVES = (
    "workers", "water", "breakthroughs", "occupied_spots", "morale", "time_travel_range",
    "superprojects", "time_travels", "experiments", "adventures", "guardians",
)
# fmt: on
OBJECTIVE_LEVELS = 3


class Challenge(Index):
    """The harder options of the revised Chronobot and the Chronossus. A new one goes at the end."""

    SKIP_REBOOT = auto()
    NO_LEADER = auto()
    EXTRA_TURN = auto()
    SIX_ACTIONS = auto()
    COVERED_COUNCIL = auto()  # both opponents have this one, and the Chronossus has the rest

    C01B = auto()
    C02B = auto()
    C03B = auto()
    C07B = auto()
    C08B = auto()
    C09B = auto()
    C10B = auto()
    C11B = auto()
    SWAP_TILES = auto()
    EXTRA_CORES_1 = auto()
    EXTRA_CORES_2 = auto()
    EXTRA_CORES_3 = auto()
    EXTRA_EXOSUIT = auto()
    CORES_SCORE = auto()
    OBJECTIVES_2 = auto()
    OBJECTIVES_1 = auto()
    OBJECTIVES_0 = auto()
    FAILURES_2VP = auto()
    NEW_SHAPES = auto()

    UNPLANNED_EXPERIMENTS = auto()
    EARLY_MARKERS_1 = auto()
    EARLY_MARKERS_2 = auto()
    EARLY_MARKERS_3 = auto()
    EARLY_MARKERS_4 = auto()
    EARLY_MARKERS_5 = auto()
    EARLY_MARKERS_6 = auto()
    UPGRADE_BOARD_B = auto()
    TOKENS_SCORE = auto()
    LATE_GUARDIAN_2VP = auto()
    STARTING_GUARDIAN = auto()
    WARP_BONUS_3VP = auto()
