"""Tables against the revised Chronobot and the Chronossus, which both move Command tokens.

The boards below are copied from the Solo rulebook, not from the engine's data. A turn returns what
the opponent gained and lost in it, so that a test also states everything that did not happen.
"""

from collections import Counter

import pytest

from anachrony_env.native.record import NONE, labels
from anachrony_env.rules import names, solo_names
from tests.rules.modules.module_tables import holdings
from tests.rules.solo.solo_table import BOT, SoloTable
from tests.table import covers

AI_DIE = {f"ai die {face}" for face in range(2, 6)}
SHAPE_DIE = {f"shape die {shape}" for shape in labels(names.Shape)}
COUNCIL = ("council_left", "council_right")
PLACED = {"exosuits": -1}
FAILED = {"vp": 1}

# fmt: off
REVISED_BOARD = {
    "life_support": "short_1", "time_travel": "short_2", "superproject": "short_3",
    "remove_anomaly": "short_4",
    "mine": "long_1", "power_plant": "long_2", "recruit": "long_3", "factory": "long_4",
    "reboot": "long_5", "genius_or_research": "long_6", "lab": "long_7", "research": "long_8",
}
# fmt: on
REVISED_START = {2: "factory", 3: "life_support", 4: "power_plant", 5: "research"}
CHRONOSSUS_LOOPS = {
    2: ("power_plant", "mine", "slot_1", "recruit", "research"),
    3: ("life_support", "time_travel", "slot_2", "superproject", "remove_anomaly"),
    4: ("factory", "slot_1", "mine", "lab", "genius_or_research"),
    5: ("recruit", "research", "power_plant", "slot_3"),
}

# What each Action gives an opponent that `ready_for_anything` has prepared.
EFFECTS = {
    **{row: {row: 1, **PLACED} for row in labels(names.Row)},
    "superproject": {"superprojects": 1, "breakthroughs": -1, **PLACED},
    "recruit": {"administrators": 1, "vp": 1, **PLACED},
    "genius_or_research": {"geniuses": 1, "vp": 1, **PLACED},
    "research": {"breakthroughs": 1, **PLACED},
    "mine": {"gold": 1, "uranium": 1, **PLACED},
    "time_travel": {"time_travel": 1, "warps": -1},
    "remove_anomaly": {"anomalies": -1, "neutronium": -1},
    "reboot": {},
}


def rulings(*numbers):
    return covers(*(f"ruling {number}" for number in numbers))


def challenges(*harder):
    return covers(*(f"challenge {name}" for name in harder))


def row(marks, *values):
    return pytest.param(*values, marks=marks)


def added(*changes):
    """The sum of several changes, without the zeros."""
    total = Counter()
    for change in changes:
        total.update(change)
    return {name: amount for name, amount in total.items() if amount}


def cubes(initials):
    """Resource names from their initials: "GU" is ["gold", "uranium"]."""
    by_initial = {name[0].upper(): name for name in names.RESOURCE_NAMES}
    return [by_initial[initial] for initial in initials]


class OpponentTable(SoloTable):
    """The player is to move. The opponent has its most Exosuits and has not acted in this Era."""

    opponent = None
    no_space = None  # what it gains and loses when an Action has no space

    def __init__(self, era=1, **options):
        super().__init__(era, opponent=self.opponent, **options)
        self.give(BOT, exosuits=4 if self.state.impacted else 6, guardians=0)

    @classmethod
    def fresh(cls, **options):
        options = {"paths": ["harmony"], "opponent": cls.opponent, **options}
        table = super().fresh(players=1, **options)
        table.me, table.bot = table.seat(0), table.seat(BOT)
        return table

    @classmethod
    def set_up(cls, **options):
        """A game whose setup has just ended."""
        table = cls.fresh(**options)
        table.go_to("preparation", era=1)
        return table

    @classmethod
    def before(cls, era, first=0, **options):
        """The last turn before an Era, which `first` will start. The opponent has passed."""
        table = cls(era - 1, **options)
        table.state.first_player = first
        table.give(BOT, passed=True)
        return table

    @classmethod
    def last_turn(cls, **options):
        return cls.before(names.ERAS + 1, **options)

    @classmethod
    def ready_for_anything(cls, **options):
        """Era 2, where each Action succeeds and has an effect that no other Action has."""
        table = cls(era=2, **options)
        table.lay_warps(1)
        table.state.opponent.anomalies = 1
        table.give(BOT, neutronium=1, geniuses=1, breakthroughs=["circle_warfare"])
        table.pools(recruit=["genius", "administrator"], mine=cubes("GG"))
        return table

    def holdings(self):
        held = holdings(self.bot)
        del held["buildings"]
        rows = Counter(labels(names.Row)[tile // 100 - 1] for tile in self.bot.buildings)
        enlisted = list(self.state.guardians.owner).count(BOT)
        return held | rows | {"anomalies": self.state.opponent.anomalies, "enlisted": enlisted}

    def changes_since(self, before):
        return added(self.holdings(), {name: -amount for name, amount in before.items()})

    def roll(self, face, *outcomes):
        """Give the opponent a turn, and stop after these outcomes."""
        if self.legal != AI_DIE:
            self.waste_turn()
        for outcome in (f"ai die {face}", *outcomes):
            self.game.step(outcome.replace("_", " "))

    def turn(self, face, *outcomes):
        """Play a whole turn of the opponent, and return what it gained and lost."""
        before = self.holdings()
        self.roll(face, *outcomes)
        while self.game.is_chance and self.legal != AI_DIE:
            self.game.step(self.game.sample_chance())
        return self.changes_since(before)

    def act(self, space, *outcomes):
        return self.turn(self.stand_on(space), *outcomes)

    def start(self, space, *outcomes):
        """Begin a space's Action, and stop at its next chance step."""
        self.roll(self.stand_on(space), *outcomes)

    def fill(self, *actions):
        """Put the player on every space of these Actions, such as "construct" or "council"."""
        self.occupy(*(name for name in names.HEXES if name.startswith(actions)), seat=0)

    def own_superprojects(self, *projects):
        for place, name in enumerate(projects):
            self._withdraw(names.TILES.index(name))
            self.state.opponent.superprojects[place] = names.TILES.index(name)

    def timeline(self, *projects):
        """Lay Superprojects from Era 1 on. None is a gap."""
        for era, name in enumerate(projects, 1):
            self.offer(superproject=name, era=era)
            if name is None:
                self.state.superprojects[era - 1] = NONE

    def exhaust(self, *shapes):
        """Hand the player every Breakthrough of these shapes that is left."""
        supply = zip(names.BREAKTHROUGHS, self.state.breakthrough_supply, strict=True)
        left = [name for name, count in supply for _ in range(count) if name.startswith(shapes)]
        self.give(breakthroughs=left)


class RevisedTable(OpponentTable):
    opponent = "revised_chronobot"
    no_space = FAILED

    @property
    def spaces(self):
        """The Action that each token stands on."""
        actions = {space: action for action, space in REVISED_BOARD.items()}
        tokens = enumerate(self.state.revised_chronobot.tokens, 2)
        return {token: actions[solo_names.REVISED_SPACES[space]] for token, space in tokens}

    def move(self, token, action):
        board = self.state.revised_chronobot
        board.tokens[token - 2] = solo_names.REVISED_SPACES.index(REVISED_BOARD[action])
        board.on_top[token - 2] = False

    def stand_on(self, action):
        """Put a token alone on an Action and the rest on their starts, and return its number."""
        for token, start in REVISED_START.items():
            self.move(token, start)
        starters = {start: token for token, start in REVISED_START.items()}
        token = starters.get(action, 3 if REVISED_BOARD[action].startswith("short") else 2)
        self.move(token, action)
        return token


class ChronossusTable(OpponentTable):
    opponent = "chronossus"
    no_space = FAILED | PLACED

    @property
    def spaces(self):
        tokens = enumerate(self.state.chronossus.tokens, 2)
        return {token: CHRONOSSUS_LOOPS[token][step] for token, step in tokens}

    @property
    def tiles(self):
        return [labels(solo_names.ActionTile)[tile] for tile in self.state.chronossus.tiles]

    @property
    def pool(self):
        """The Energy Cores and the Exhausted cores in the Energy Pool."""
        return tuple(self.state.chronossus.pool)

    @property
    def objectives(self):
        shown = zip(solo_names.OBJECTIVES, self.state.chronossus.objectives, strict=True)
        return [name for name, revealed in shown if revealed]

    def holdings(self):
        energy, exhausted = self.pool
        return super().holdings() | {"pool": energy, "exhausted": exhausted}

    def move(self, token, space):
        self.state.chronossus.tokens[token - 2] = CHRONOSSUS_LOOPS[token].index(space)

    def stand_on(self, space):
        token = next(token for token, loop in CHRONOSSUS_LOOPS.items() if space in loop)
        self.move(token, space)
        return token

    def leap(self):
        """Arrive on slot II by a Time Travel, and return what the slot's tile added to it."""
        self.lay_warps(1)
        return added(self.act("time_travel"), {"time_travel": -1, "warps": 1})

    def power_up(self, energy, pool=(5, 5)):
        """Go on to the next Power up, and have this many Energy Cores among the three drawn."""
        self.state.chronossus.pool[:] = pool
        self.play_until(lambda: "draw energy core" in self.legal)
        self.give(BOT, vp=0)
        for core in ["energy"] * energy + ["exhausted"] * (3 - energy):
            self.game.step(f"draw {core} core")


both_opponents = pytest.mark.parametrize(
    "against", [RevisedTable, ChronossusTable], ids=lambda table: table.opponent
)
"""Run a test, or a module as its `pytestmark`, with `against` as each opponent's table."""
