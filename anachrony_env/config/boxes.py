"""`varied`: one game in many boxes, each with other component values."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import overload

from anachrony_env.arguments import checked_seed
from anachrony_env.components.sets import ComponentSet, boxes_in, one_or_set, stored
from anachrony_env.components.varied import VERSION
from anachrony_env.config import ConfigLike, GameConfig, checked_config
from anachrony_env.rules.streams import draw_below


@dataclass(frozen=True)
class Boxes(Sequence[GameConfig]):
    """Configurations that differ only in their component values, as `varied` gives them.

    Wherever it stands for a configuration, each new game draws one of them. So it does from a
    slice, and from the sum of two.

    Attributes:
        config: One configuration that stands for them all.
    """

    config: GameConfig

    def __len__(self) -> int:
        return len(boxes_in(self.config.components))

    @overload
    def __getitem__(self, index: int) -> GameConfig: ...
    @overload
    def __getitem__(self, index: slice) -> "Boxes": ...
    def __getitem__(self, index: int | slice) -> "GameConfig | Boxes":
        boxes = boxes_in(self.config.components)
        if isinstance(index, slice):
            return Boxes(self.config.with_values(one_or_set(boxes[index])))
        return self.config.with_values(boxes[index])

    def __add__(self, other: Sequence[GameConfig]) -> "Boxes":
        return Boxes(checked_config([*self, *other]))

    def index_for(self, seed: int) -> int:
        """The place of the box that the game with this `seed` draws."""
        return draw_below(len(self), checked_seed(seed))


def varied(
    config: ConfigLike = None,
    split: str = "train",
    ranges: Mapping[str, tuple[int, int]] | None = None,
    version: int = VERSION,
) -> Boxes:
    """A frozen set of 1,000 boxes, whose costs, VP, yields and tracks are made up.

    Args:
        config: The game, whose values the changes start from. By default, the base game for four.
            For a varied set, it gives another split of that set, with its ranges and its size.
        split: `"train"`, `"test"` from the same ranges, or `"far"` from beyond them.
        ranges: The least and the most to add to each value, by its key, in which `*` is any text.
            Only these values vary. By default they are `VARIED_RANGES`.
        version: A version's sets never change.
    """
    config = checked_config(config)
    table = stored(config.components) if isinstance(config.components, ComponentSet) else None
    start = table if isinstance(table, dict) else config.printed.overrides
    own_ranges = {} if ranges is None else {"ranges": ranges}
    recipe = start | {"varied": split, "version": version} | own_ranges
    return Boxes(config.replace(components=recipe))
