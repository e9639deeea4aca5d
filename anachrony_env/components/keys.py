"""The keys of a component file, and the place in the `Box` that each one sets."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, TypeAlias

from anachrony_env.components.notation import encode, is_value
from anachrony_env.errors import ComponentError
from anachrony_env.io.spelling import lookup
from anachrony_env.native.record import Repeated, Scalar, Spec, labels, offset_of, size_of
from anachrony_env.rules import names
from anachrony_env.rules.box import Box
from anachrony_env.rules.vocabulary import MENUS


@dataclass(frozen=True)
class Place:
    """A part of the `Box`, by its byte offsets. Several boards may share one key."""

    spec: Spec
    offsets: tuple[int, ...]

    @cached_property
    def parts(self) -> dict[str, "Place"]:
        """The fields of a record or the items of an array. Unnamed items count from 1."""
        spec = self.spec
        if isinstance(spec, Scalar):
            return {}
        if isinstance(spec, Repeated):
            keys, size = spec.keys or range(1, spec.length + 1), size_of(spec.item)
            return {str(key): self._at(spec.item, size * n) for n, key in enumerate(keys)}
        return {key: self._at(inner, offset_of(spec, key)) for key, inner in spec.SPECS.items()}

    def _at(self, spec: Spec, offset: int) -> "Place":
        return Place(spec, tuple([start + offset for start in self.offsets]))

    def __getitem__(self, key: str) -> "Place":
        return self.parts[key]

    def only(self, *keys: str) -> dict[str, "Place"]:
        return {key: self[key] for key in keys}

    def without(self, *keys: str) -> dict[str, "Place"]:
        return {key: part for key, part in self.parts.items() if key not in keys}

    def write(self, box: bytearray, value: object) -> None:
        data = encode(self.spec, value)
        for offset in self.offsets:
            box[offset : offset + len(data)] = data

    def read(self, box: Box) -> Any:
        """A copy of the record that `box` holds here."""
        assert isinstance(self.spec, type)
        return self.spec.from_buffer_copy(box, self.offsets[0])


Node: TypeAlias = Place | Mapping[str, "Node"]

_BOX = Place(Box, (0,))
_PATHS = labels(names.Path)
_UPGRADES = ("power_upgrade", "sensor_upgrade")


def _boards(sides: Iterable[str], paths: Iterable[str]) -> Place:
    boards = [_BOX["boards"][side][path] for side in sides for path in paths]
    return Place(boards[0].spec, tuple(board.offsets[0] for board in boards))


def _player_board(board: Place) -> Node:
    return {**board.parts, "actions": board["actions"].without(*_UPGRADES)}


def _doomsday() -> Node:
    tracks = _BOX["doomsday"]["tracks"]
    movers = {"save_earth": ("harmony", "dominance"), "seal_fate": ("progress", "salvation")}
    return {
        **_BOX["doomsday"].parts,
        "tracks": {
            name: {**tracks[name].parts, "vp": tracks[name]["vp"].only(*paths)}
            for name, paths in movers.items()
        },
    }


def _pioneers() -> Node:
    return {
        **_BOX["pioneers"].without("adventures"),
        "upgrades": {
            path: {**board.parts, **_boards("ab", [path])["actions"].only(*_UPGRADES)}
            for path, board in _BOX["pioneers"]["upgrades"].parts.items()
        },
    }


def _root() -> Mapping[str, Node]:
    cards = _BOX["cards"]
    return {
        "main": _BOX["main"],
        "recruit_cards": _BOX["recruit_cards"],
        "mine_cards": {n: card["resources"] for n, card in _BOX["mine_cards"].parts.items()},
        "collapsing_tiles": _BOX["collapsing_tiles"],
        # Side A is written on every board, and then each side B writes its differences.
        "side_a": _player_board(_boards("ab", _PATHS)),
        "side_b": {path: _player_board(_boards("b", [path])) for path in _PATHS},
        "starting_assets": _BOX["starting_assets"],
        "leaders": {n: cards[n].only("action", "at_clean_up", "perks") for n in names.LEADERS},
        "evacuations": _BOX["evacuations"],
        "buildings": {name: cards[name].without("at_clean_up") for name in names.BUILDINGS},
        "superprojects": {
            name: {**cards[name].without("at_clean_up"), **blueprint.parts}
            for name, blueprint in _BOX["blueprints"].parts.items()
        },
        "deals": {
            menu.name.lower(): {d: _BOX["deals"][f"{menu.name.lower()}:_{d}"] for d in deals}
            for menu, deals in MENUS.items()
        },
        "conditions": _BOX["conditions"],
        **_BOX.only("chronobot", "solo", "revised_chronobot", "chronossus"),
        "doomsday": _doomsday(),
        "pioneers": _pioneers(),
        "adventures": {
            name: {**adventure.parts, **cards[name].only("action", "perks")}
            for name, adventure in _BOX["pioneers"]["adventures"].parts.items()
        },
        "guardians": _BOX["guardians"],
        "starting_asset_draft": {"base": _BOX["draft_base"], "cards": _BOX["draft_cards"]},
        "alternate_timeline": _BOX["alternate_tiles"],
    }


ROOT = _root()
TOPICS = tuple(ROOT)


def _below(node: Node) -> Mapping[str, Node]:
    if isinstance(node, Place):
        return {} if is_value(node.spec) else node.parts
    return node


def place_of(key: str) -> Place:
    """Where a dotted key, spelt as the project spells it, lies in the `Box`."""
    node: Node = ROOT
    for part in key.split("."):
        node = node[part]
    assert isinstance(node, Place)
    return node


def flatten(table: object, node: Node = ROOT, key: str = "") -> Iterator[tuple[str, Any]]:
    """Each value in nested tables, under its dotted key as the project spells it."""
    below = _below(node)
    if not below:
        yield key, table
        return
    if not isinstance(table, Mapping):
        raise ComponentError(
            f"{key or 'components'}: expected a table with keys such as {next(iter(below))!r}, "
            f"not {table!r:.60}"
        )
    for written, value in table.items():
        name, dot, rest = str(written).partition(".")
        if name not in below:
            try:
                name = lookup("key", name, tuple(below), ComponentError)
            except ComponentError as error:
                raise ComponentError(f"{key}: {error}" if key else str(error)) from None
        inner = f"{key}.{name}" if key else name
        yield from flatten({rest: value} if dot else value, below[name], inner)
