"""Boxes with made-up values, each of which follows from a recipe and its number."""

import json
from collections.abc import Mapping
from functools import lru_cache
from hashlib import sha256, shake_128
from typing import Any

import numpy as np
from numpy.typing import NDArray

from anachrony_env.components.keys import place_of
from anachrony_env.components.loader import Components, checked_overrides
from anachrony_env.components.notation import encode
from anachrony_env.components.ranges import (
    VARIED_RANGES,
    Range,
    VariableValue,
    checked_ranges,
    covers,
    require_effect,
    variable_values,
)
from anachrony_env.errors import ComponentError
from anachrony_env.io.plain import plain
from anachrony_env.io.spelling import lookup
from anachrony_env.native.record import read_only
from anachrony_env.rules.box import Box

SPLITS = ("train", "test", "far")
VERSION = 1
"""A change to any box of any set needs a new one, beside which the earlier ones stay."""
BOXES = 1_000


class VariedBox(Components):
    """Its values are overrides like any others, and it knows where they came from."""

    recipe: str
    number: int

    def __init__(self, recipe: str, number: int, overrides: Mapping[str, Any], box: Box) -> None:
        """Its values are sound by their making, and checking 1,000 boxes would take seconds."""
        self._adopt(overrides, read_only(box), f"box {number} of {name_of(recipe)}")
        vars(self).update(recipe=recipe, number=number)

    def __reduce__(self) -> tuple[Any, ...]:
        return varied_box, (self.recipe, self.number)


def recipe_of(table: Mapping[str, Any]) -> str:
    """JSON of `varied`, `version`, any `ranges`, and the overrides that the changes start from."""
    others = dict(table)
    recipe = {
        "varied": lookup("split", others.pop("varied"), SPLITS, ComponentError),
        "version": plain(others.pop("version", VERSION)),
    }
    if type(recipe["version"]) is not int or recipe["version"] != VERSION:
        raise ComponentError(
            f"this release has version {VERSION} of the varied sets, not {recipe['version']!r:.40}"
        )
    if (ranges := others.pop("ranges", None)) is not None:
        checked = checked_ranges(ranges)
        # Their order matters, since the last that covers a key holds.
        if [*checked.items()] != [*VARIED_RANGES.items()]:
            recipe["ranges"] = checked
    return json.dumps(recipe | dict(sorted(checked_overrides(others).items())))


@lru_cache(maxsize=64)
def name_of(recipe: str) -> str:
    """Such as `train-v1`. Your own ranges or values add a hash to it."""
    table = json.loads(recipe)
    name = f"{table.pop('varied')}-v{table.pop('version')}"
    return f"{name}-{sha256(recipe.encode()).hexdigest()[:8]}" if table else name


def varied_box(recipe: str, number: int) -> VariedBox:
    return varied_boxes(recipe)[number]


@lru_cache(maxsize=8)
def varied_boxes(recipe: str) -> tuple[VariedBox, ...]:
    overrides = json.loads(recipe)
    split = overrides.pop("varied")
    version = overrides.pop("version")
    ranges = overrides.pop("ranges", VARIED_RANGES)
    base = Components(overrides)
    values = {value.key: value.value for value in base.values()}
    variables = {variable.key: variable for variable in variable_values(values)}
    require_effect(ranges, [*variables])

    rows = np.tile(np.frombuffer(bytes(base.box), np.uint8), (BOXES, 1))
    columns = {key: [value] * BOXES for key, value in overrides.items()}
    for key, value in values.items():
        covering = [each for pattern, each in ranges.items() if covers(pattern, key)]
        if key in variables and covering:
            changes = _changes(covering[-1], is_far=split == "far")
            versions, picks = _drawn(variables[key], changes, f"{version} {split} {key}")
            columns[key] = [versions[pick] for pick in picks.tolist()]
            _write(rows, key, versions, picks)
        elif key.startswith("side_b."):  # side A has been written on every board
            _write(rows, key, [value], np.zeros(BOXES, np.intp))

    boxes = []
    for number, row in enumerate(rows):
        own = {key: column[number] for key, column in columns.items()}
        boxes.append(VariedBox(recipe, number, own, Box.from_buffer(row)))
    return tuple(boxes)


def _changes(span: Range, is_far: bool) -> list[int]:
    """`far` has only those that lie outside the range, by up to half of its width."""
    least, most = span
    beyond = -(-(most - least) // 2)
    if is_far and beyond:
        return [*range(least - beyond, least), *range(most + 1, most + beyond + 1)]
    return [*range(least, most + 1)]


def _drawn(
    variable: VariableValue, changes: list[int], name: str
) -> tuple[list[Any], NDArray[np.intp]]:
    """The versions of a value that the boxes have, and which of them each box has.

    The draws are a standard hash of their name, so no library or other key can change them.
    """
    luck = np.frombuffer(shake_128(name.encode()).digest(4 * BOXES * variable.draws), "<u4")
    draws = np.take(changes, luck % len(changes)).reshape(BOXES, variable.draws)
    distinct, picks = np.unique(draws, axis=0, return_inverse=True)
    return [variable.changed(each) for each in distinct.tolist()], picks.reshape(BOXES)


def _write(rows: NDArray[np.uint8], key: str, versions: list[Any], picks: NDArray[np.intp]) -> None:
    place = place_of(key)
    data = np.array([np.frombuffer(encode(place.spec, each), np.uint8) for each in versions])
    for offset in place.offsets:
        rows[:, offset : offset + data.shape[1]] = data[picks]
