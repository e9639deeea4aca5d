"""The observation's layout: the name, place and bounds of every field."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from math import prod
from typing import Any

import numpy as np
from numpy.typing import NDArray

from anachrony_env.config import GameConfig
from anachrony_env.encoding.blocks import BLOCKS
from anachrony_env.encoding.views import BaseView
from anachrony_env.errors import AnachronyError, unknown
from anachrony_env.native.record import Int8s, Repeated, Scalar, Spec, size_of
from anachrony_env.rules.moves import is_action, moves_of

ENCODING_VERSION = 1
"""Changes whenever an action id or an observation value changes its meaning."""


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


@dataclass(frozen=True, init=False, repr=False, eq=False)
class Layout:
    """The fields of one configuration's observation, such as `seats.0.stock`.

    `size` is the length of an observation, and `action_count` that of an action mask.
    """

    fields: tuple[Field, ...]
    size: int
    action_count: int
    low: Int8s
    high: Int8s
    _by_name: dict[str, Field]

    def __init__(self, fields: tuple[Field, ...], action_count: int) -> None:
        vars(self).update(action_count=action_count, fields=fields, size=fields[-1].stop)
        vars(self).update(
            _by_name={field.name: field for field in fields},
            low=self._spread([field.low for field in fields]),
            high=self._spread([field.high for field in fields]),
        )

    def _spread(self, values: list[int]) -> Int8s:
        spread = np.repeat(values, [prod(field.shape) for field in self.fields]).astype(np.int8)
        return np.frombuffer(spread.tobytes(), np.int8)  # read-only, since games share a layout

    def field(self, name: str) -> Field:
        if name not in self._by_name:
            raise AnachronyError(unknown("observation field", name, self._by_name))
        return self._by_name[name]

    def view(self, observation: NDArray[Any], name: str) -> NDArray[Any]:
        """One field of an observation, or of a batch of them."""
        field = self.field(name)
        return observation[..., field.start : field.stop].reshape(
            observation.shape[:-1] + field.shape
        )


def _fields(spec: Spec, name: str, start: int) -> Iterator[Field]:
    axes = []
    item = spec
    while isinstance(item, Repeated):
        axes.append(item)
        item = item.item
    if isinstance(item, Scalar):
        shape, keys = tuple(axis.length for axis in axes), tuple(axis.keys for axis in axes)
        yield Field(name, start, shape, int(item.low), int(item.high), keys)
        return
    parts = {str(i): item for i in range(axes[0].length)} if axes else item.SPECS
    for part, inner in parts.items():
        yield from _fields(inner, f"{name}.{part}".lstrip("."), start)
        start += size_of(inner)


@cache
def layout_for(option_bits: int) -> Layout:
    fields = list(_fields(BaseView, "", 0))
    for block in BLOCKS:
        if option_bits & block.options:
            fields += _fields(block.view, block.name, fields[-1].stop)
    return Layout(tuple(fields), 1 + max(filter(is_action, moves_of(option_bits))))


def layout(config: GameConfig) -> Layout:
    """The layout of this configuration's observations."""
    return layout_for(config.option_bits)
