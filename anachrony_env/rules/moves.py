"""Every move that a player or nature can make, with its id and its name.

A move is an `Act` and an argument. The ids of encoding 1 come first: the players' moves below
`ACTION_COUNT`, and then the chance outcomes. The moves of each addition follow, so no id changes.
"""

import re
from collections.abc import Iterable
from enum import auto
from functools import cache
from itertools import accumulate, combinations

from anachrony_env.native.record import NONE, Names, labels
from anachrony_env.rules import names, solo_names
from anachrony_env.rules.additions import in_release_order, options_bringing
from anachrony_env.rules.names import ACTORS, Index, Space, WarpTile, Worker
from anachrony_env.rules.vocabulary import DEALS


class Act(Index):
    PASS = auto()
    SKIP = auto()
    ACCEPT = auto()
    PLACE = auto()
    USE = auto()
    WITH = auto()
    DEAL = auto()
    LEADER = auto()
    POWER_UP_EXOSUIT = auto()
    POWER_UP_GUARDIAN = auto()
    FINISH_POWER_UP = auto()
    HYDROCORES = auto()
    WARP = auto()
    CAPITAL = auto()
    BUILD = auto()
    DISCOUNT = auto()
    SPEND_BREAKTHROUGH = auto()
    PLACE_SUPERPROJECT = auto()
    RECRUIT = auto()
    SET_SHAPE = auto()
    SET_ICON = auto()
    TAKE_BREAKTHROUGH = auto()
    REROLL = auto()
    TAKE = auto()
    PAY = auto()
    LOSE_ACTIVE = auto()
    LOSE_TIRED = auto()
    RECEIVE = auto()
    SPEND = auto()
    FOCUS = auto()
    REPAY = auto()
    REPAY_GUARDIAN = auto()
    RETRIEVE = auto()
    PLACE_ANOMALY = auto()
    REMOVE_ANOMALY = auto()
    GIVE_UP = auto()
    DECK = auto()
    ATTEMPT = auto()
    UPGRADE = auto()
    ENLIST = auto()
    PLACE_FIRST = auto()
    DRAFT_ASSETS = auto()
    DRAFT_CONDITION = auto()

    # Chance. Each of these has its own random streams.
    PATH = auto()
    EVACUATION = auto()
    CONDITION = auto()
    REVEAL = auto()
    SUPERPROJECT = auto()
    RECRUIT_CARD = auto()
    MINE_CARD = auto()
    COLLAPSING_TILE = auto()
    BREAKTHROUGH = auto()
    RESOURCE = auto()
    PARADOX_DIE = auto()
    SHAPE_DIE = auto()
    ICON_DIE = auto()
    CHRONOBOT_DIE = auto()
    EXPERIMENT = auto()
    TRAJECTORY_DIE = auto()
    ADVENTURE = auto()
    ADVENTURE_DIE = auto()
    ALTERNATE_TILE = auto()
    ASSET_CARD = auto()
    AI_DIE = auto()
    DISCARDED_SHAPE = auto()
    POOL_CORE = auto()
    OBJECTIVE = auto()
    ACTION_TILE = auto()


FIRST_ADDED_CHANCE = Act.ASSET_CARD + 1
POWER_UP_ACTS = (Act.POWER_UP_EXOSUIT, Act.POWER_UP_GUARDIAN)
"""One for each `Suit`."""


class Power(Index):
    """The ways to pay for an Exosuit slot. The Resources come first, in their own order."""

    TITANIUM = auto()
    URANIUM = auto()
    GOLD = auto()
    WATER = auto()
    ENERGY_CORE = auto()
    NOTHING = auto()


_WARP_SETS = [tiles for size in range(3) for tiles in combinations(WarpTile, size)]
WARP_SETS = tuple(" and ".join(t.name.lower() for t in tiles) or "nothing" for tiles in _WARP_SETS)
WARP_FIRST = tuple(int(tiles[0]) if tiles else NONE for tiles in _WARP_SETS)
WARP_SECOND = tuple(int(tiles[1]) if len(tiles) > 1 else NONE for tiles in _WARP_SETS)

_PLACEMENTS = [(space, actor) for space in Space for actor in range(len(ACTORS))]
SPACE_OF = tuple(int(space) for space, _ in _PLACEMENTS)
ACTOR_OF = tuple(actor for _, actor in _PLACEMENTS)


def placement_of(space: int, actor: int) -> int:
    """The argument of `Act.PLACE`, which `SPACE_OF` and `ACTOR_OF` read."""
    return space * len(ACTORS) + actor


def _each(template: str, items: Names | Iterable[int]) -> list[str | None]:
    words = labels(items) if isinstance(items, type) else items
    return [template.format(word) for word in words]


def _placement(space: Space, actor: str) -> str | None:
    barred = {
        "construct": {"administrator"},
        "recruit": set(),  # Valerian's Scientists count as Geniuses
        "research": {"engineer", "administrator"},
        "guardian": set(labels(Worker)),
    }.get(space.name.lower().split("_")[0], set())
    return None if actor in barred else f"{space.name.lower()} with {actor}"


def _power_up(suit: str, price: str) -> str:
    return f"power up {suit}" + ("" if price == "nothing" else f" with {price}")


_COMMONS = names.RESOURCE_NAMES[: names.COMMONS]
_PAST_ERAS = range(1, names.ERAS)
_ASSET_CARDS = range(1, names.STARTING_ASSET_CARDS + 1)

# One name for each argument of each Act, or None for an argument that no rule can offer.
_NAMES: dict[Act, list[str | None]] = {
    Act.PASS: ["pass"],
    Act.SKIP: ["skip"],
    Act.ACCEPT: ["accept"],
    Act.PLACE: [_placement(space, ACTORS[actor]) for space, actor in _PLACEMENTS],
    Act.USE: [f"use {card}" if card in names.CARDS_WITH_ACTIONS else None for card in names.CARDS],
    Act.WITH: _each("with {}", Worker),
    Act.DEAL: list(DEALS),
    Act.LEADER: _each("leader {}", names.LEADERS),
    Act.POWER_UP_EXOSUIT: [_power_up("exosuit", price) for price in labels(Power)],
    Act.POWER_UP_GUARDIAN: [_power_up("guardian", price) for price in labels(Power)],
    Act.FINISH_POWER_UP: ["finish powering up"],
    Act.HYDROCORES: ["sell energy core", "buy energy core"],
    Act.WARP: _each("warp {}", WARP_SETS),
    Act.CAPITAL: _each("choose {}", names.Capital),
    Act.BUILD: _each("build {}", names.TILES),
    Act.DISCOUNT: _each("discount {}", _COMMONS),
    Act.SPEND_BREAKTHROUGH: _each("spend {}", names.BREAKTHROUGHS),
    Act.PLACE_SUPERPROJECT: [
        None if spot.endswith("3") else f"place superproject on {spot}" for spot in names.SPOTS
    ],
    Act.RECRUIT: _each("recruit {}", Worker),
    Act.SET_SHAPE: _each("set {}", names.Shape),
    Act.SET_ICON: _each("set {}", names.ICONS),
    Act.TAKE_BREAKTHROUGH: _each("take {}", names.BREAKTHROUGHS),
    Act.REROLL: _each("reroll {}", names.Die),
    Act.TAKE: _each("take {}", names.RESOURCE_NAMES),
    Act.PAY: _each("pay {}", _COMMONS),
    Act.LOSE_ACTIVE: _each("lose active {}", Worker),
    Act.LOSE_TIRED: _each("lose tired {}", Worker),
    Act.RECEIVE: _each("receive {}", names.Suit),
    Act.SPEND: [None, *_each("spend {}", _PAST_ERAS)],
    Act.FOCUS: [None, *_each("focus era {}", _PAST_ERAS)],
    Act.REPAY: _each("repay {}", WarpTile),
    Act.REPAY_GUARDIAN: ["repay guardian"],
    Act.RETRIEVE: _each("retrieve {}", WarpTile),
    Act.PLACE_ANOMALY: _each("place anomaly on {}", names.SPOTS),
    Act.REMOVE_ANOMALY: _each("remove anomaly from {}", names.SPOTS),
    Act.GIVE_UP: _each("give up {}", names.SPOTS),
    Act.DECK: _each("draw from {} deck", names.ADVENTURE_DECKS),
    Act.ATTEMPT: _each("attempt {}", names.ADVENTURES),
    Act.UPGRADE: _each("upgrade with {}", names.RESOURCE_NAMES),
    Act.ENLIST: _each("enlist guardian {}", range(1, names.GUARDIANS + 1)),
    Act.PLACE_FIRST: _each("place {} first", WarpTile),
    Act.DRAFT_ASSETS: _each("draft asset card {}", _ASSET_CARDS),
    Act.DRAFT_CONDITION: _each("draft {}", names.CONDITIONS),
    Act.PATH: _each("path {}", names.Path),
    Act.EVACUATION: _each("evacuation {}", names.EVACUATIONS),
    Act.CONDITION: _each("condition {}", names.CONDITIONS),
    Act.REVEAL: _each("reveal {}", names.BUILDINGS),
    Act.SUPERPROJECT: _each("reveal {}", names.SUPERPROJECTS),
    Act.RECRUIT_CARD: _each("recruit card {}", range(1, names.POOL_CARDS + 1)),
    Act.MINE_CARD: _each("mine card {}", range(1, names.POOL_CARDS + 1)),
    Act.COLLAPSING_TILE: _each("collapsing {}", names.COLLAPSING_TILES),
    Act.BREAKTHROUGH: _each("draw {}", names.BREAKTHROUGHS),
    Act.RESOURCE: _each("draw {}", _COMMONS),
    Act.PARADOX_DIE: _each("paradox die {}", range(3)),
    Act.SHAPE_DIE: _each("shape die {}", names.Shape),
    Act.ICON_DIE: _each("icon die {}", names.ICON_FACES),
    Act.CHRONOBOT_DIE: [None, *_each("chronobot die {}", range(1, 7))],
    Act.EXPERIMENT: _each("reveal {}", names.EXPERIMENTS),
    Act.TRAJECTORY_DIE: _each("trajectory die {}", ("minus", "blank", "plus")),
    Act.ADVENTURE: _each("draw {}", names.ADVENTURES),
    Act.ADVENTURE_DIE: [None, *_each("adventure die {}", range(1, 7))],
    Act.ALTERNATE_TILE: _each("timeline tile {}", range(1, names.ALTERNATE_TILES + 1)),
    Act.ASSET_CARD: _each("deal asset card {}", _ASSET_CARDS),
    Act.AI_DIE: [None, None, *_each("ai die {}", solo_names.TOKENS)],
    Act.DISCARDED_SHAPE: _each("discard {}", names.Shape),
    Act.POOL_CORE: _each("draw {} core", solo_names.Core),
    Act.OBJECTIVE: _each("objective {}", solo_names.OBJECTIVES),
    Act.ACTION_TILE: _each("action tile {}", solo_names.ActionTile),
}


def _options_of(act: Act, name: str) -> int:
    return options_bringing(act.name.lower(), *re.split("[ :]", name))


_SLOTS = [(act, arg, name) for act in Act for arg, name in enumerate(_NAMES[act])]
_MOVES = sorted(
    ((act, arg, name) for act, arg, name in _SLOTS if name is not None),
    key=lambda move: in_release_order(_options_of(move[0], move[2])),
)
_IDS = {(act, arg): move for move, (act, arg, _) in enumerate(_MOVES)}

MOVE_NAMES = tuple(name.replace("_", " ") for _, _, name in _MOVES)
ACT_OF = tuple(int(act) for act, _, _ in _MOVES)
ARG_OF = tuple(arg for _, arg, _ in _MOVES)
OPTIONS_OF = tuple(_options_of(act, name) for act, _, name in _MOVES)
"""The options that bring each move, or 0 for a move of encoding 1."""
ACTION_COUNT = ACT_OF.index(Act.PATH)

_FIRST_SLOT = (0, *accumulate(len(_NAMES[act]) for act in Act))
_MOVE_AT = tuple(_IDS.get((act, arg), NONE) for act, arg, _ in _SLOTS)


def move_of(act: int, arg: int) -> int:
    return _MOVE_AT[_FIRST_SLOT[act] + arg]


def is_action(move: int) -> bool:
    """Whether a player makes this move. The others are chance outcomes."""
    return ACT_OF[move] < Act.PATH


@cache
def moves_of(options: int) -> tuple[int, ...]:
    """The ids that a game with these options can meet."""
    return tuple(move for move, needed in enumerate(OPTIONS_OF) if not needed or needed & options)
