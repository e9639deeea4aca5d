"""A table on which a test scripts the Chronossus's Adventures."""

from anachrony_env.rules import names
from tests.rules.solo.opponent_table import ChronossusTable, cubes

C09, C10 = "slot_2", "genius_or_research"
EASY, HARD = names.ADVENTURES[:18], names.ADVENTURES[18:]


class AdventureTable(ChronossusTable):
    def __init__(self, era=1, modules=(), **options):
        super().__init__(era, modules=["pioneers", *modules], **options)

    @property
    def upgrades(self):
        """The cubes on its Upgrade board as initials, in the order "TUGN"."""
        slots = zip("TUGN", self.state.chronossus.upgrades, strict=True)
        return "".join(initial for initial, filled in slots if filled)

    @property
    def power_tokens(self):
        return self.state.chronossus.power_tokens

    @property
    def under_decks(self):
        """The cards that have gone under a deck, the earliest first."""
        decks = self.state.pioneers.decks
        return [names.ADVENTURES[c] for deck in decks for c in deck.returned[: deck.returned_count]]

    def equip(self, upgrades="", tokens=0, slots_taken=0):
        filled = cubes(upgrades)
        self.state.chronossus.upgrades[:] = [name in filled for name in names.RESOURCE_NAMES]
        self.state.chronossus.power_tokens = tokens
        self.state.pioneers.power_slots_taken = slots_taken

    def leave_in_decks(self, *cards):
        self.state.pioneers.drawn[:] = [card not in cards for card in names.ADVENTURES]

    def adventure(self, first, second, die, tile=C09):
        return self.act(tile, f"draw {first}", f"draw {second}", f"adventure die {die}")

    def succeed(self, card):
        """Have it meet a card, drawn before the easiest other one of the same deck."""
        self.equip(tokens=0 if card in EASY else 6)
        other = next(other for other in (EASY if card in EASY else HARD) if other != card)
        return self.adventure(card, other, 6)
