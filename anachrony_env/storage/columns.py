"""States as named columns, which a later release can read after `State` has grown.

A column holds one field of every state, such as `players.stock`. The names along its axes and the
names of its values travel with it, so they are matched by name and not by place.
"""

import json
import zlib
from collections.abc import Iterator, Mapping, Sequence
from functools import cache, lru_cache
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from anachrony_env.errors import AnachronyError
from anachrony_env.io.formats import Format
from anachrony_env.native.record import NONE, Int8s, Repeated, Scalar, Spec, offset_of, size_of
from anachrony_env.positions.migrations import SUBJECT_IN_AMOUNT
from anachrony_env.rules.state import State

Columns: TypeAlias = dict[str, NDArray[Any]]

FORMAT = Format("anachrony-states")
"""A migration gets each column by its name, as its `array`, its `keys` and its `values`."""
_NAMES = "names"
_FIRST_RELEASE = Path(__file__).with_name("first_release_state.json")
_FIRST_SIZE = 2680


class Column(NamedTuple):
    """Where a field lies in a state's bytes, and what its places and values are called."""

    dtype: str
    offset: int
    shape: Sequence[int]
    strides: Sequence[int]
    keys: Sequence[Sequence[str] | None]
    values: Sequence[str] | None

    def of(self, states: Int8s) -> NDArray[Any]:
        shape, strides = (len(states), *self.shape), (states.shape[1], *self.strides)
        if not len(states):
            return np.empty(shape, self.dtype)
        return np.ndarray(shape, self.dtype, states, self.offset, strides)


def _columns(
    spec: Spec, name: str = "", offset: int = 0, axes: tuple[Repeated, ...] = ()
) -> Iterator[tuple[str, Column]]:
    if isinstance(spec, Scalar):
        shape, strides = [axis.length for axis in axes], [size_of(axis.item) for axis in axes]
        keys = [axis.keys for axis in axes]
        yield name, Column(np.dtype(spec.ctype).str, offset, shape, strides, keys, spec.names)
    elif isinstance(spec, Repeated):
        yield from _columns(spec.item, name, offset, (*axes, spec))
    else:
        for field, inner in spec.SPECS.items():
            path = f"{name}.{field}" if name else field
            yield from _columns(inner, path, offset + offset_of(spec, field), axes)


_PRESENT = dict(_columns(State))


def field_of(states: Int8s, name: str) -> NDArray[Any]:
    """A view of one field of every state."""
    return _PRESENT[name].of(states)


def _names(layout: Mapping[str, Column], version: int) -> bytes:
    labels = {name: {"keys": c.keys, "values": c.values} for name, c in layout.items()}
    return json.dumps(FORMAT.header | {"format_version": version, "columns": labels}).encode()


@cache
def _present_names() -> bytes:
    return _names(_PRESENT, FORMAT.version)


def _read(states: Int8s, layout: Mapping[str, Column], version: int) -> Columns:
    states = np.ascontiguousarray(states)
    names = _present_names() if layout is _PRESENT else _names(layout, version)
    columns = {name: column.of(states).copy() for name, column in layout.items()}
    return columns | {_NAMES: np.frombuffer(names, np.uint8)}


def to_columns(states: Int8s) -> Columns:
    """The states, one to a row of bytes, as arrays by field."""
    return _read(states, _PRESENT, FORMAT.version)


def from_columns(columns: Mapping[str, NDArray[Any]]) -> Int8s:
    """The states that `to_columns` gave, in any release. A newer field gets its default."""
    try:
        states = np.tile(np.frombuffer(bytes(State.blank()), np.int8), (len(columns["era"]), 1))
        if (names := columns[_NAMES].tobytes()) == _present_names():
            for name, own in _PRESENT.items():
                _write(states, own, columns[name], own.keys, own.values)
            return states
        header = json.loads(names)
        stored = {
            name: own | {"array": columns[name]} for name, own in header.pop("columns").items()
        }
        for name, column in FORMAT.read(header | stored).items():
            _write(states, _PRESENT[name], column["array"], column["keys"], column["values"])
    except (LookupError, TypeError, ValueError) as error:
        raise AnachronyError(
            f"the stored games are damaged, or from a later release ({error!r})"
        ) from None
    return states


@lru_cache(maxsize=256)
def _renumbering(then: tuple[str, ...], now: tuple[str, ...]) -> NDArray[Any]:
    # NONE is -1, which picks the last entry.
    return np.array([*map(now.index, then), NONE])


def _write(
    states: Int8s,
    column: Column,
    stored: NDArray[Any],
    keys: Sequence[Sequence[str] | None],
    values: Sequence[str] | None,
) -> None:
    if values and column.values:
        stored = _renumbering(tuple(values), tuple(column.values)).take(stored)
    target = column.of(states)
    if keys == column.keys and stored.shape == target.shape:
        target[:] = stored
        return
    places = [
        list(map(now.index, then)) if then and now else list(range(length))
        for then, now, length in zip(keys, column.keys, stored.shape[1:], strict=True)
    ]
    if places == [list(range(length)) for length in column.shape]:
        target[:] = stored.reshape(target.shape)
    else:
        target[np.ix_(range(len(states)), *places)] = stored


def _layout(described: Mapping[str, Any]) -> dict[str, Column]:
    return {name: Column(*column) for name, column in described.items()}


def columns_of_release_bytes(states: Int8s) -> Columns:
    """The columns of states that the first release stored as bytes, with no names."""
    if states.ndim != 2 or states.shape[1] != _FIRST_SIZE or states.dtype != np.int8:
        raise AnachronyError("the stored games are damaged: they have the wrong size")
    layout = _layout(json.loads(_FIRST_RELEASE.read_bytes()))
    verbs = list(layout["task.kind"].values or ())
    # Its tasks kept an Era, a hex or a set of Warp tiles in `amount`.
    for task in ("task", "stack"):
        for field, _ in SUBJECT_IN_AMOUNT.values():
            layout[f"{task}.{field}"] = layout[f"{task}.amount"]
    columns = _read(states, layout, version=1)
    for task in ("task", "stack"):
        for field, _ in SUBJECT_IN_AMOUNT.values():
            own = [verbs.index(verb) for verb, (f, _) in SUBJECT_IN_AMOUNT.items() if f == field]
            has_field = np.isin(columns[f"{task}.kind"], own)
            columns[f"{task}.{field}"][~has_field] = NONE
            columns[f"{task}.amount"][has_field] = 0
        eras = columns[f"{task}.era"]
        eras[eras == 0] = NONE
    return columns


@cache
def state_fields() -> bytes:
    """A description of `State`'s bytes, for a pickle to carry beside them."""
    return zlib.compress(json.dumps([FORMAT.version, _PRESENT]).encode())


def upgraded(states: Int8s, fields: bytes) -> Int8s:
    """Pickled states in the present layout, given the `state_fields` that came with them."""
    if fields == state_fields():
        return states
    version, layout = json.loads(zlib.decompress(fields))
    return from_columns(_read(states, _layout(layout), version))
