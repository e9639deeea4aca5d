"""Several boxes of component values, of which each game draws one."""

import json
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from hashlib import sha256
from itertools import groupby
from typing import Any, Self

from anachrony_env.components.loader import Components, load_components
from anachrony_env.components.varied import (
    BOXES,
    VariedBox,
    name_of,
    recipe_of,
    varied_boxes,
)
from anachrony_env.errors import AnachronyError, ComponentError
from anachrony_env.io.plain import plain


@dataclass(frozen=True, repr=False)
class ComponentSet:
    boxes: tuple[Components, ...]

    @cached_property
    def examples(self) -> tuple[Components, ...]:
        """One box for each varied set that it takes from, and each box that was made by hand."""
        return tuple({kind_of(box): box for box in reversed(self.boxes)}.values())[::-1]

    @cached_property
    def digest(self) -> str:
        """A hash of each box's overrides, in their order."""
        return sha256("\n".join(box.as_json for box in self.boxes).encode()).hexdigest()

    def __hash__(self) -> int:
        return hash(self.digest)

    def __str__(self) -> str:
        return described(stored(self))

    def __repr__(self) -> str:
        return f"<{self}>"

    def __reduce__(self) -> tuple[Any, ...]:
        return from_tables, (stored(self),)

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        return self


def kind_of(box: Components) -> str | Components:
    """What the boxes of one varied set have in common. Any other box is of a kind of its own."""
    return box.recipe if isinstance(box, VariedBox) else box


def boxes_in(values: Components | ComponentSet | None) -> tuple[Components, ...]:
    return values.boxes if isinstance(values, ComponentSet) else (values or load_components(),)


def examples_in(values: Components | ComponentSet | None) -> tuple[Components, ...]:
    return values.examples if isinstance(values, ComponentSet) else boxes_in(values)


def one_or_set(boxes: Iterable[Components]) -> Components | ComponentSet:
    every = tuple(boxes)
    if not every:
        raise ComponentError("components: there is no box to draw")
    return ComponentSet(every) if every[1:] else every[0]


def stored(values: Components | ComponentSet) -> Any:
    """One table or a list of them, in which varied boxes stand by their recipe and numbers."""
    tables = [*_tables(boxes_in(values))]
    return tables if tables[1:] else tables[0]


def _tables(boxes: Iterable[Components]) -> Iterator[dict[str, Any]]:
    for kind, alike in groupby(boxes, kind_of):
        if isinstance(kind, str):
            numbers = [box.number for box in alike if isinstance(box, VariedBox)]
            yield json.loads(kind) | ({} if numbers == [*range(BOXES)] else {"boxes": numbers})
        else:
            yield from (box.overrides for box in alike)


def from_tables(tables: object, source: str = "components") -> Components | ComponentSet:
    """What `stored` gave, or what a user wrote in that form."""
    listed = tables if isinstance(tables, list | tuple) else [tables]
    return one_or_set(box for table in listed for box in _boxes_of(table, source))


def _boxes_of(table: Any, source: str) -> tuple[Components, ...]:
    if not (isinstance(table, Mapping) and "varied" in table):
        if isinstance(table, Mapping) and table.keys() & {"ranges", "boxes"}:
            raise ComponentError(f'{source}: name the split too, as in varied = "train"')
        return (Components(table, source),)
    recipe = dict(table)
    numbers = plain(recipe.pop("boxes", range(BOXES)))
    try:
        if not isinstance(numbers, list) or not all(
            type(n) is int and 0 <= n < BOXES for n in numbers
        ):
            raise ComponentError(f"boxes: expected numbers below {BOXES}, not {numbers!r:.60}")
        boxes = varied_boxes(recipe_of(recipe))
    except AnachronyError as error:
        raise ComponentError(f"{source}: {str(error).removeprefix('components: ')}") from None
    return tuple(boxes[number] for number in numbers)


def box_counts(tables: object) -> Counter[str]:
    """By their origin, for what `stored` gave. Plain overrides have none."""
    counts = Counter[str]()
    for table in tables if isinstance(tables, list) else [tables]:
        match table:
            case {"varied": split, "version": version, **others}:
                numbers = others.pop("boxes", None)
                recipe = json.dumps({"varied": split, "version": version} | others)
                count = len(numbers) if isinstance(numbers, list) else BOXES
                counts[f"of {name_of(recipe)}"] += count
            case _ if isinstance(tables, list):
                counts["made by hand"] += 1
    return counts


def described(tables: object) -> str:
    """Such as "1,000 boxes of train-v1"."""
    counts = box_counts(tables).items()
    return " and ".join(f"{n:,} box{'es' * (n > 1)} {origin}" for origin, n in counts)
