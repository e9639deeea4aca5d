"""Tables with a module switched on, and the steps that its tests share."""

from anachrony_env.native.record import NONE
from anachrony_env.rules import names
from tests.table import Table

_WORKERS = ("scientists", "engineers", "administrators", "geniuses")
_AMOUNTS = (
    *names.RESOURCE_NAMES,
    *_WORKERS,
    *(f"tired_{workers}" for workers in _WORKERS),
    *("water", "cores", "exosuits", "guardians", "vp", "paradoxes", "morale", "time_travel"),
)
_PIECES = ("breakthroughs", "buildings", "superprojects", "anomalies", "warps")


def holdings(seat):
    amounts = {name: getattr(seat, name) for name in _AMOUNTS}
    return amounts | {name: len(getattr(seat, name)) for name in _PIECES}


def changes(seat, before):
    """How much of everything a seat has gained or lost since `before = holdings(seat)`."""
    return {name: now - before[name] for name, now in holdings(seat).items() if now != before[name]}


def paths_from(path):
    """Two Paths, with this one in seat 0."""
    return [path, "progress" if path == "harmony" else "harmony"]


class DoomsdayTable(Table):
    def __init__(self, path="harmony", modules=(), **options):
        super().__init__(paths=paths_from(path), modules=["doomsday", *modules], **options)

    @property
    def experiments(self):
        """The face-up Experiment of each Era, or None."""
        cards = self.state.doomsday.experiments
        return [None if card == NONE else names.EXPERIMENTS[card] for card in cards]

    @property
    def trackers(self):
        """The steps taken towards saving Earth and towards sealing its fate."""
        return tuple(self.state.doomsday.trackers)

    def set_trackers(self, save_earth=0, seal_fate=0):
        self.state.doomsday.trackers[:] = [save_earth, seal_fate]

    def claim(self, move=False):
        """Claim an Experiment that is worth 2 VP, and move the tracker if asked and allowed."""
        self.offer(experiment="timeline_protection_doctrine")
        self.give(engineers=1, exosuits=1, paradoxes=0)
        self.play("experiment with engineer")
        if "skip" in self.legal:
            self.play("accept" if move else "skip")

    def end_era(self, *faces):
        self.play("pass", settle=False)
        for face in faces:
            self.game.step(f"trajectory die {face}")


class PioneersTable(Table):
    def __init__(self, path="harmony", modules=(), **options):
        super().__init__(paths=paths_from(path), modules=["pioneers", *modules], **options)
        self.me = self.seat()

    @property
    def upgrades(self):
        return self.state.pioneers.upgrades[0]

    def set_out(self, deck="5+"):
        """Place a new Worker and pay for a deck with Water given for the purpose."""
        self.give(engineers=self.me.engineers + 1, exosuits=self.me.exosuits + 1)
        self.give(water=self.me.water + 2)
        self.play("adventure with engineer", f"draw from {deck} deck", settle=False)
        self.me.set("water", self.me.water - (deck == "5+"))

    def draw(self, card):
        self.set_out(names.ADVENTURE_DECKS[names.ADVENTURES.index(card) // 18])
        self.game.step(f"draw {card}".replace("_", " "))

    def roll_for(self, card, total):
        """Draw a card, and roll so that the Power comes to `total`."""
        self.draw(card)
        self.state.pioneers.power = total - 1
        self.game.step("adventure die 1")

    def accept(self, *moves):
        """Play the moves, and accept everything that is offered before, between and after them."""
        for move in moves:
            while move not in self.legal and (self.game.is_chance or "accept" in self.legal):
                self.game.step(self.game.sample_chance() if self.game.is_chance else "accept")
            self.game.step(move)
        self.play()
        while "accept" in self.legal:
            self.play("accept")

    def power(self):
        """The Power that an Adventure taken now would have before its die."""
        trial = PioneersTable.__new__(PioneersTable)
        trial.game = self.game.clone()
        trial.me = trial.seat()
        trial.set_out()
        return trial.state.pioneers.power
