"""Records as plain JSON values, and back, by their fields' specs.

A name stands for an index, `null` for nothing, a list of names for an array of flags, and a table
for any other array that has keys. What has its default is left out.
"""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from anachrony_env.errors import PositionError
from anachrony_env.io.spelling import lookup
from anachrony_env.native.record import NONE, Record, Repeated, Scalar, Spec, flag


@dataclass(frozen=True)
class Fields:
    """A record's written fields. Those in `always` are written even when they have the default."""

    fields: Mapping[str, "Form"]
    always: frozenset[str] = field(default_factory=frozenset)


@dataclass(frozen=True)
class Items:
    """An array. With `keys` it is a table, which `whole` writes without leaving anything out.

    Flags are read on top of their defaults, unless the list `replaces` those.
    """

    item: "Form"
    length: int
    keys: tuple[str, ...] | None = None
    whole: bool = False
    replaces: bool = False


Form = Scalar | Fields | Items
_FLAG = flag()


def form_of(spec: Spec, tables: Mapping[type[Record], Fields]) -> Form:
    """How a spec is written, given the `tables` of the records that need their own."""
    if isinstance(spec, Scalar):
        return spec
    if isinstance(spec, Repeated):
        return Items(form_of(spec.item, tables), spec.length, spec.keys)
    return tables.get(spec) or Fields({k: form_of(v, tables) for k, v in spec.SPECS.items()})


def _is_default(form: Form, value: Any) -> bool:
    if isinstance(form, Scalar):
        return bool(value == form.default)
    if isinstance(form, Items):
        return all(_is_default(form.item, item) for item in value)
    return all(_is_default(inner, getattr(value, key)) for key, inner in form.fields.items())


def _name(label: str) -> str | int:
    return int(label) if label.isdigit() else label


def write(form: Form, value: Any) -> Any:
    if isinstance(form, Scalar):
        if value == NONE and form.default == NONE:
            return None
        return _name(form.names[value]) if form.names else value
    if isinstance(form, Fields):
        return {
            key: write(inner, getattr(value, key))
            for key, inner in form.fields.items()
            if key in form.always or not _is_default(inner, getattr(value, key))
        }
    items = list(value)
    if form.keys is None:
        while items and not form.whole and _is_default(form.item, items[-1]):
            items.pop()
        return [write(form.item, item) for item in items]
    pairs = zip(form.keys, items, strict=True)
    kept = {key: item for key, item in pairs if form.whole or not _is_default(form.item, item)}
    if form.item == _FLAG:
        return [_name(key) for key in kept]
    return {key: write(form.item, item) for key, item in kept.items()}


def refusal(key: str, expected: str, value: object) -> PositionError:
    return PositionError(f"{key}: expected {expected}, not {json.dumps(value):.60}")


def _index(kind: str, name: object, names: Sequence[str], key: str) -> int:
    if type(name) is not int and not isinstance(name, str):
        raise refusal(key, f"a name such as {_name(names[0])!r}", name)
    try:
        return names.index(lookup(kind, str(name), names, PositionError))
    except PositionError as error:
        raise PositionError(f"{key}: {error}" if key else str(error)) from None


def entries(data: object, names: Sequence[str], key: str) -> dict[str, Any]:
    """A table's entries, under their keys as the project spells them."""
    if not isinstance(data, dict):
        raise refusal(key, f"a table with keys such as {names[0]!r}", data)
    spelt: dict[str, Any] = {}
    for written, value in data.items():
        name = names[_index("key", written, names, key)]
        if name in spelt:
            raise PositionError(f"{_below(key, name)}: given twice, in different spellings")
        spelt[name] = value
    return spelt


def _below(key: str, name: str) -> str:
    return f"{key}.{name}" if key else name


def listed(data: object, most: int, key: str) -> list[Any]:
    if not isinstance(data, list):
        raise refusal(key, "a list", data)
    if len(data) > most:
        raise PositionError(f"{key}: expected at most {most} entries, not {len(data)}")
    return data


def scalar(form: Scalar, data: object, key: str) -> int:
    if form == _FLAG:
        if not isinstance(data, bool):
            raise refusal(key, "true or false", data)
        return data
    if data is None and form.default == NONE:
        return NONE
    if form.names:
        return _index("name", data, form.names, key)
    low = 0 if form.default == NONE else form.low
    if type(data) is not int or not low <= data <= form.high:
        raise refusal(key, f"a whole number from {low} to {form.high}", data)
    return data


def read(form: Fields | Items, target: Any, data: object, key: str) -> None:
    """Write `data` over `target`, which keeps whatever `data` leaves out."""
    if isinstance(form, Fields):
        for name, value in entries(data, tuple(form.fields), key).items():
            inner = form.fields[name]
            if isinstance(inner, Scalar):
                setattr(target, name, scalar(inner, value, _below(key, name)))
            else:
                read(inner, getattr(target, name), value, _below(key, name))
        return
    if form.keys is None:
        parts = [(n, f"{key}[{n}]", v) for n, v in enumerate(listed(data, form.length, key))]
    elif form.item == _FLAG:
        chosen = [_index("name", name, form.keys, key) for name in listed(data, form.length, key)]
        if len(set(chosen)) < len(chosen):
            raise PositionError(f"{key}: {form.keys[max(chosen, key=chosen.count)]} is given twice")
        places = range(form.length) if form.replaces else chosen
        parts = [(index, key, index in chosen) for index in places]
    else:
        given = entries(data, form.keys, key)
        parts = [(form.keys.index(name), f"{key}.{name}", value) for name, value in given.items()]
    for index, place, value in parts:
        if isinstance(form.item, Scalar):
            target[index] = scalar(form.item, value, place)
        else:
            read(form.item, target[index], value, place)
