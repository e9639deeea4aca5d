"""What each action id means and what each card does, as arrays that a network can embed."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cache, lru_cache
from types import MappingProxyType

import numpy as np
from numpy.typing import NDArray

from anachrony_env.components import Components
from anachrony_env.components.fingerprint import effects_of
from anachrony_env.config import GameConfig, checked_config
from anachrony_env.encoding.observation import layout
from anachrony_env.errors import AnachronyError, unknown
from anachrony_env.native.record import NONE, labels
from anachrony_env.rules import first_encoding, names
from anachrony_env.rules.additions import ADDED_SUPERPROJECTS
from anachrony_env.rules.box import Action, Box, Card, Cost, Script, Use
from anachrony_env.rules.moves import (
    ACT_OF,
    ACTOR_OF,
    ARG_OF,
    MOVE_NAMES,
    SPACE_OF,
    WARP_FIRST,
    WARP_SECOND,
    Act,
    Power,
    is_action,
)
from anachrony_env.rules.names import Asset, Row, Space, WarpTile, Worker
from anachrony_env.rules.vocabulary import DEALS, Do, Good, Perk


@dataclass(frozen=True)
class NamedTable:
    """Whole numbers, with a name for each row and each column. `table["vp"]` is one column."""

    rows: tuple[str, ...]
    columns: tuple[str, ...]
    values: NDArray[np.int64]
    labels: Mapping[str, tuple[str, ...]]
    """For a column whose numbers stand for names, those names. -1 stands for none."""

    def __post_init__(self) -> None:
        self.values.flags.writeable = False

    def __getitem__(self, column: str) -> NDArray[np.int64]:
        if column not in self.columns:
            raise AnachronyError(unknown("column", column, self.columns))
        return self.values[:, self.columns.index(column)].copy()


_CARDS = (*first_encoding.CARDS, *ADDED_SUPERPROJECTS)
"""Added cards come last, so that no card's row changes."""
_ACTION_LABELS = {
    "kind": labels(Act)[: Act.PATH],
    "space": labels(Space),
    "worker": names.ACTORS,
    "card": _CARDS,
    "asset": labels(Asset),
    "spot": names.SPOTS,
    "breakthrough": names.BREAKTHROUGHS,
    "warp_tile": labels(WarpTile),
    "second_warp_tile": labels(WarpTile),
    "deal": tuple(deal.replace(":_", ": ") for deal in DEALS),
}
# The column that each kind's argument fills, and where its values start among that column's.
_ARGUMENTS: dict[Act, tuple[str, int]] = {
    **dict.fromkeys((Act.WITH, Act.RECRUIT, Act.LOSE_ACTIVE, Act.LOSE_TIRED), ("worker", 0)),
    **dict.fromkeys((Act.USE, Act.BUILD), ("card", 0)),
    Act.LEADER: ("card", names.FIRST_LEADER),
    Act.ATTEMPT: ("card", names.FIRST_ADVENTURE),
    **dict.fromkeys((Act.DISCOUNT, Act.TAKE, Act.PAY, Act.UPGRADE), ("asset", 0)),
    **dict.fromkeys((Act.PLACE_SUPERPROJECT, Act.PLACE_ANOMALY), ("spot", 0)),
    **dict.fromkeys((Act.REMOVE_ANOMALY, Act.GIVE_UP), ("spot", 0)),
    **dict.fromkeys((Act.SPEND_BREAKTHROUGH, Act.TAKE_BREAKTHROUGH), ("breakthrough", 0)),
    **dict.fromkeys((Act.REPAY, Act.RETRIEVE, Act.PLACE_FIRST), ("warp_tile", 0)),
    Act.DEAL: ("deal", 0),
    Act.FOCUS: ("era", 0),
}


def _meaning(act: Act, arg: int) -> dict[str, int]:
    match act:
        case Act.PLACE:
            return {"space": SPACE_OF[arg], "worker": ACTOR_OF[arg]}
        case Act.WARP:
            return {"warp_tile": WARP_FIRST[arg], "second_warp_tile": WARP_SECOND[arg]}
        case Act.POWER_UP_EXOSUIT | Act.POWER_UP_GUARDIAN:
            return {} if arg == Power.NOTHING else {"asset": Asset[Power(arg).name]}
        case Act.REPAY_GUARDIAN:
            return {"warp_tile": WarpTile.EXOSUIT}
    if act in _ARGUMENTS:
        column, first = _ARGUMENTS[act]
        return {column: _CARDS.index(names.CARDS[first + arg]) if column == "card" else arg}
    return {"option": arg}


def action_table(config: GameConfig | None = None) -> NamedTable:
    """One row for each action id: its kind, and the space, Worker, card and so on that it names.

    Args:
        config: The game, which decides the number of action ids. By default, the base game.
    """
    return _action_table(layout(checked_config(config)).action_count)


@cache
def _action_table(count: int) -> NamedTable:
    columns = (*_ACTION_LABELS, "era", "option")
    meanings = [
        {"kind": ACT_OF[move], **_meaning(Act(ACT_OF[move]), ARG_OF[move])}
        if is_action(move)
        else {}
        for move in range(count)
    ]
    values = np.array([[meaning.get(column, NONE) for column in columns] for meaning in meanings])
    return NamedTable(MOVE_NAMES[:count], columns, values, MappingProxyType(_ACTION_LABELS))


def _cost(prefix: str, cost: Cost) -> Iterator[tuple[str, int]]:
    goods = (*labels(Asset), "common", *labels(Worker), "worker")
    amounts = (*cost.assets, cost.commons, *cost.workers, cost.any_workers)
    return zip((f"{prefix}.{good}" for good in goods), amounts, strict=True)


def _gains(prefix: str, *scripts: Script) -> Iterator[tuple[str, int]]:
    """What the effects gain of each good, less what they lose."""
    effects = [effect for script in scripts for effect in effects_of(script)]
    signs: dict[int, int] = {Do.GAIN: 1, Do.LOSE: -1}
    for good in Good:
        amounts = (signs.get(e.kind, 0) * e.amount for e in effects if e.what == good)
        yield f"{prefix}.{good.name.lower()}", sum(amounts)


_VERBS = (
    *(Do.CHOOSE, Do.FOCUS, Do.FOCUS_FOR_WATER, Do.FOCUS_FOR_RESOURCES, Do.RETRIEVE_WARP),
    *(Do.RECRUIT, Do.RESEARCH, Do.COPY_ACTION, Do.CAPITAL_ACTION, Do.PLACE_ON_MAIN_BOARD),
    *(Do.PLACE_ON_PLAYER_BOARD, Do.ACTIVATE_WORKERS, Do.CLONE_WORKER, Do.REMOVE_ANOMALY),
)


def _action(action: Action) -> Iterator[tuple[str, int]]:
    yield "worker_action", action.use == Use.WORKER
    yield "free_action", action.use == Use.FREE
    yield from ((f"needs.{name}", action.needs == n) for n, name in enumerate(labels(Worker)))
    yield "motivates", action.fate == names.Fate.MOTIVATED or action.motivates != NONE
    yield "worker_is_lost", action.fate >= names.Fate.DIES
    yield from _cost("use_cost", action.cost)
    yield from _gains("use_gain", action.script)
    for verb in _VERBS:
        amounts = (effect.amount for effect in effects_of(action.script) if effect.kind == verb)
        yield f"use_effect.{verb.name.lower()}", sum(amounts)


def _card(box: Box, card: int) -> Iterator[tuple[str, int]]:
    is_superproject = names.FIRST_SUPERPROJECT <= card < names.FIRST_LEADER
    is_adventure = names.FIRST_ADVENTURE <= card < names.FIRST_BOARD_ACTION
    is_board_action = card >= names.FIRST_BOARD_ACTION
    for row in Row:
        yield row.name.lower(), card // names.BUILDINGS_PER_ROW == row
    yield "superproject", is_superproject
    yield "leader", names.FIRST_LEADER <= card < names.FIRST_ADVENTURE
    yield "adventure", is_adventure
    yield "board_action", is_board_action
    printed = Card.blank() if is_board_action else box.cards[card]
    if is_board_action:
        printed.action = box.boards[names.Side.A][0].actions[card - names.FIRST_BOARD_ACTION]
    yield "vp", printed.vp
    yield "range", printed.range
    adventure = box.pioneers.adventures[card - names.FIRST_ADVENTURE] if is_adventure else None
    yield "power", adventure.power if adventure else 0
    price = box.blueprints[card - names.FIRST_SUPERPROJECT].cost if is_superproject else Cost()
    yield from _cost("cost", price)
    yield from _gains("once", printed.when_built, *([adventure.success] if adventure else []))
    yield from _action(printed.action)
    yield from zip((f"perk.{perk}" for perk in labels(Perk)), printed.perks, strict=True)


def card_table(config: GameConfig | None = None) -> NamedTable:
    """One row for each card, from the component values in play. `action_table` uses this order.

    Args:
        config: The game whose cards and values it lists. By default, the base game.
    """
    config = checked_config(config)
    named = int(action_table(config)["card"].max()) + 1
    return _card_table(config.printed, max(named, len(first_encoding.CARDS)))


@lru_cache(maxsize=16)
def _card_table(components: Components, count: int) -> NamedTable:
    rows = _CARDS[:count]
    cards = [dict(_card(components.box, names.CARDS.index(card))) for card in rows]
    values = np.array([list(card.values()) for card in cards], np.int64)
    return NamedTable(rows, tuple(cards[0]), values, MappingProxyType({}))
