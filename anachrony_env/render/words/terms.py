"""The names of pieces, places and seats, as a player says them."""

from collections.abc import Iterable
from functools import lru_cache

from anachrony_env.native.record import NONE, labels
from anachrony_env.rules import names
from anachrony_env.rules.box import Bundle, Cost
from anachrony_env.rules.names import Asset, Option, Row, Worker
from anachrony_env.rules.seats import is_on
from anachrony_env.rules.state import State
from anachrony_env.rules.vocabulary import Good

_SMALL_WORDS = {"of", "the", "and", "on", "from", "to", "through"}
_SPELLINGS = {
    "vp": "VP",
    "common": "T/U/G",
    "any": "?",
    "ai_research": "AI Research",
    "rogue_ai": "Rogue AI",
    "anti_gravity_field": "Anti-Gravity Field",
    "ice_bound_cryochamber": "Ice-Bound Cryochamber",
    "reverse_water_gas_shift": "Reverse Water-Gas Shift",
    "natures_resurgence": "Nature's Resurgence",
    "action_rounds": "Action rounds",
    "over": "Game over",
    "vp_tokens": "VP tokens",
}
_OPPONENTS = {
    Option.CHRONOBOT: "Chronobot",
    Option.REVISED_CHRONOBOT: "Chronobot",
    Option.CHRONOSSUS: "Chronossus",
}
_UNCOUNTED = {"Titanium", "Uranium", "Gold", "Neutronium", "Water", "VP", "Morale", "Power"}


@lru_cache(1024)
def title(name: str) -> str:
    """A name in the code, such as `archive_of_the_eras`, as it is printed."""
    first, *rest = name.lower().split("_")
    words = [first.capitalize(), *(w if w in _SMALL_WORDS else w.capitalize() for w in rest)]
    return _SPELLINGS.get(name.lower(), " ".join(words))


def titles(items: Iterable[str]) -> tuple[str, ...]:
    return tuple(map(title, items))


ASSETS, ACTORS, ROWS = titles(labels(Asset)), titles(names.ACTORS), titles(labels(Row))
WORKERS = ACTORS[: len(Worker)]
GOODS = tuple(n + " step" * (n == "Time Travel") for n in titles(labels(Good)))
PATHS, PHASES = titles(labels(names.Path)), titles(labels(names.Phase))
WARP_TILES, SHAPES = titles(labels(names.WarpTile)), labels(names.Shape)
ICONS, SUITS = titles(names.ICON_FACES), titles(labels(names.Suit))
CAPITAL_ACTIONS = titles(labels(names.Capital))
BREAKTHROUGHS = tuple(f"{icon} {shape}" for shape in SHAPES for icon in titles(names.ICONS))
SPOTS = tuple(f"{row} spot {column + 1}" for row in ROWS for column in range(names.COLUMNS))
TRACKERS = ("Save Earth", "Seal Fate")


def counted(amount: int, noun: str) -> str:
    """Such as "1 Genius", "2 Geniuses" and "2 Water"."""
    if " of " in noun:
        head, _, rest = noun.partition(" of ")
        return f"{counted(amount, head)} of {rest}"
    if abs(amount) != 1 and noun not in _UNCOUNTED and "/" not in noun:
        ending = "es" if noun.endswith(("s", "x")) else "s"
        noun = noun[:-1] + "ies" if noun.endswith("y") else noun + ending
    return f"{amount} {noun}"


def one(noun: str) -> str:
    return f"an {noun}" if noun[0] in "AEIO" else f"a {noun}"


def sentence(text: str) -> str:
    return text[:1].upper() + text[1:]


def tally(amounts: Iterable[int], nouns: Iterable[str]) -> list[str]:
    """The amounts that are not zero, each with its noun."""
    return [counted(amount, noun) for amount, noun in zip(amounts, nouns, strict=True) if amount]


def listing(parts: Iterable[str], empty: str = "nothing") -> str:
    return ", ".join(parts) or empty


def alternatives(parts: Iterable[str]) -> str:
    """Such as "1, 2 or 3"."""
    *others, last = parts
    return f"{listing(others)} or {last}" if others else last


def cost_text(cost: Cost, empty: str = "nothing") -> str:
    amounts = (*cost.assets, cost.commons, *cost.workers, cost.any_workers)
    return listing(tally(amounts, (*ASSETS, "T/U/G", *WORKERS, "Worker")), empty)


def bundle_text(bundle: Bundle) -> str:
    amounts = (*bundle.assets, *bundle.active, *bundle.tired, bundle.breakthroughs)
    nouns = (*ASSETS, *WORKERS, *(f"Tired {worker}" for worker in WORKERS), "Breakthrough")
    return listing(tally(amounts, nouns))


def card_name(card: int) -> str:
    """The name of one of `names.CARDS`. A building goes by its type and number."""
    if card < names.FIRST_SUPERPROJECT:
        return f"{ROWS[card // names.BUILDINGS_PER_ROW]} {names.CARDS[card]}"
    return title(names.CARDS[card])


def seat_name(state: State, seat: int) -> str:
    """A seat goes by its Path, once it has one."""
    if seat >= state.player_count:
        return next(name for option, name in _OPPONENTS.items() if is_on(state, option))
    path = state.players[seat].path
    return f"Seat {seat}" if path == NONE else PATHS[path]


def space_place(space: int) -> str:
    """The Main board Action that a space belongs to."""
    if space < len(names.HEXES):
        action = names.HEXES[space].partition("_")[0]
        return "World Council" if action == "council" else title(action)
    return title(names.Space(space).name)


def hex_name(space: int) -> str:
    """Such as "upper" or "left"."""
    return names.HEXES[space].partition("_")[2]
