"""A solo table, on which a test picks the Chronobot's next Action and scripts its dice."""

from anachrony_env.rules import names
from tests.table import Table

BOT = 1
POWER_PLANT, TIME_TRAVEL, REMOVE_ANOMALY = "a1", "a2", "a3"
SUPPLY, LAB, RESEARCH, MINE, LIFE_SUPPORT, RECRUIT, FACTORY = (f"b{n}" for n in range(1, 8))
WATER, SUPERPROJECT = "c1", "c2"
CHRONOBOT_DIE = {f"chronobot die {face}" for face in range(1, 7)}
PARADOX_DIE = {f"paradox die {face}" for face in range(3)}


class SoloTable(Table):
    """The player is to move, and the Chronobot has powered up and not yet acted."""

    def __init__(self, era=1, **options):
        super().__init__(players=1, era=era, others_pass=False, **options)
        self.me, self.bot = self.seat(0), self.seat(BOT)

    def waste_turn(self):
        """Take a turn that leaves every hex and the Chronobot alone."""
        self.me.record.deployed[names.Suit.EXOSUIT] = 0
        self.give(engineers=1, exosuits=1)
        self.play("purify water with engineer", settle=False)

    def roll(self, face, *outcomes):
        self.waste_turn()
        for outcome in (f"chronobot die {face}", *outcomes):
            self.game.step(outcome)

    def act(self, space, *outcomes):
        """Have the Chronobot take the Action of a space on its board."""
        self.tokens(one=space)
        self.roll(1, *outcomes)
        self.play()

    def lay_warps(self, *eras):
        """Put one of the Chronobot's interchangeable Warp tiles on each Era named."""
        self.bot.record.warps[: len(eras)] = eras

    @property
    def warp_eras(self):
        return sorted(self.bot.warps.values())

    @property
    def blocked(self):
        """The hexes that hold the Chronobot's Exosuits."""
        return [name for name in names.HEXES if self.hex(name).occupant == BOT]

    @property
    def resources(self):
        """The Chronobot's cubes as initials, in the order "TUGN"."""
        return "".join(name[0].upper() * getattr(self.bot, name) for name in names.RESOURCE_NAMES)

    def hold(self, initials):
        cubes = {name: initials.count(name[0].upper()) for name in names.RESOURCE_NAMES}
        self.give(BOT, **cubes)

    @property
    def did_nothing(self):
        """Whether the Chronobot, from empty hands, has just the 2 Water and 1 VP of a lost turn."""
        return (self.bot.water, self.bot.vp) == (2, 1)
