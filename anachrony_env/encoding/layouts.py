"""Where each field of an observation lies, with its bounds and the names along its axes."""

from collections.abc import Iterator
from dataclasses import dataclass
from math import prod
from typing import TYPE_CHECKING, Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from anachrony_env.errors import AnachronyError, unknown
from anachrony_env.native.record import Int8s, Repeated, Scalar, Spec, size_of

if TYPE_CHECKING:
    from torch import Tensor

Values = TypeVar("Values", NDArray[Any], "Tensor")


@dataclass(frozen=True)
class Field:
    name: str
    start: int
    shape: tuple[int, ...]
    low: int
    high: int
    keys: tuple[tuple[str, ...] | None, ...]
    """For each axis, the names of its entries if they have any."""

    @property
    def stop(self) -> int:
        return self.start + prod(self.shape)


@dataclass(frozen=True)
class Entity:
    """Things of one kind, such as the seats, which each have the same fields in the same order."""

    name: str
    start: int
    keys: tuple[str, ...]
    """The name of each thing."""
    size: int
    """How many values each has."""

    @property
    def stop(self) -> int:
        return self.start + len(self.keys) * self.size


@dataclass(frozen=True, init=False, repr=False, eq=False)
class Layout:
    """The fields of an observation, such as `seats.0.stock`. `anachrony_env.layout` gives one.

    Attributes:
        kind: `"raw"`, `"features"` or `"features+components"`.
        size: The length of an observation.
        action_count: The length of an action mask.
        low: Shape `(size,)`. The least that each value can be.
        high: Shape `(size,)`. The most.
    """

    fields: tuple[Field, ...]
    entities: tuple[Entity, ...]
    kind: str
    size: int
    action_count: int
    low: Int8s
    high: Int8s
    _by_name: dict[str, Field]
    _groups: dict[str, slice]

    def __init__(self, fields: tuple[Field, ...], action_count: int, kind: str = "raw") -> None:
        vars(self).update(fields=fields, action_count=action_count, kind=kind, size=fields[-1].stop)
        vars(self).update(
            _by_name={field.name: field for field in fields},
            _groups=_groups(fields),
            entities=tuple(_entities(fields)),
            low=self._spread([field.low for field in fields]),
            high=self._spread([field.high for field in fields]),
        )

    def _spread(self, values: list[int]) -> Int8s:
        spread = np.repeat(values, [prod(field.shape) for field in self.fields]).astype(np.int8)
        return np.frombuffer(spread.tobytes(), np.int8)  # read-only, since games share a layout

    def field(self, name: str) -> Field:
        """The field with this name: its `start`, `shape`, `low`, `high` and its axes' `keys`."""
        if name not in self._by_name:
            raise AnachronyError(unknown("observation field", name, self._by_name))
        return self._by_name[name]

    def entity(self, name: str) -> Entity:
        """The things with this name, such as `seats`: their `keys` and the `size` of one."""
        by_name = {entity.name: entity for entity in self.entities}
        if name not in by_name:
            raise AnachronyError(unknown("entity", name, by_name))
        return by_name[name]

    def view(self, observation: Values, name: str) -> Values:
        """The part with this name of an array or a tensor of shape `(..., size)`.

        `seats.0.stock` is one field, `seats.stock` is that field of every seat, and `seats` is all
        the values of every seat. `own` is all the fields whose names start so, in one row.
        """
        if self.kind != "raw" and observation.shape[-1] != self.size:
            raise AnachronyError(
                f"the {self.kind} are {self.size} values, not {observation.shape[-1]}; "
                f"ask for observation={self.kind!r}"
            )
        rows: tuple[int, ...] = tuple(observation.shape[:-1])
        for entity in () if name in self._by_name else self.entities:
            column = self._by_name.get(
                name.replace(entity.name, f"{entity.name}.{entity.keys[0]}", 1)
            )
            if name == entity.name or (column and name.startswith(f"{entity.name}.")):
                shape: tuple[int, ...] = (*rows, len(entity.keys))
                things = observation[..., entity.start : entity.stop].reshape((*shape, entity.size))
                if column is None:
                    return things
                start, stop = column.start - entity.start, column.stop - entity.start
                return things[..., start:stop].reshape(shape + column.shape)
        if name in self._groups:
            return observation[..., self._groups[name]]
        field = self.field(name)
        return observation[..., field.start : field.stop].reshape(rows + field.shape)


def fields_of(spec: Spec, name: str = "", start: int = 0) -> Iterator[Field]:
    axes = []
    item = spec
    while isinstance(item, Repeated):
        axes.append(item)
        item = item.item
    if isinstance(item, Scalar):
        shape, keys = tuple(axis.length for axis in axes), tuple(axis.keys for axis in axes)
        yield Field(name, start, shape, int(item.low), int(item.high), keys)
        return
    things = (axes[0].keys or map(str, range(axes[0].length))) if axes else ()
    for part, inner in (dict.fromkeys(things, item) if axes else item.SPECS).items():
        yield from fields_of(inner, f"{name}.{part}".lstrip("."), start)
        start += size_of(inner)


def _groups(fields: tuple[Field, ...]) -> dict[str, slice]:
    """A field called `a.b.c` lies in the groups `a` and `a.b`."""
    groups: dict[str, slice] = {}
    for field in fields:
        name = field.name
        while name := name.rpartition(".")[0]:
            groups[name] = slice(groups[name].start if name in groups else field.start, field.stop)
    return groups


def _entities(fields: tuple[Field, ...]) -> Iterator[Entity]:
    """A field called `kind.thing.column` belongs to one thing of a kind."""
    starts: dict[str, dict[str, int]] = {}
    for field in fields:
        if field.name.count(".") > 1:
            kind, thing, _ = field.name.rsplit(".", 2)
            starts.setdefault(kind, {}).setdefault(thing, field.start)
    for name, things in starts.items():
        if len(things) > 1:
            first, second, *_ = things.values()
            yield Entity(name, first, tuple(things), second - first)
