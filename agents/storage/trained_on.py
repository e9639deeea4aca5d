"""A checkpoint's record of one game that its network has learned."""

from collections.abc import Iterable
from typing import Self

from pydantic import BaseModel, ConfigDict, field_validator

from anachrony_env import ACTION_NAMES, GameConfig, layout
from anachrony_env.components import Components
from anachrony_env.components.sets import examples_in
from anachrony_env.components.varied import VariedBox, name_of
from anachrony_env.config import MODULES, VARIANTS
from anachrony_env.encoding.layouts import Layout
from anachrony_env.encoding.observation import layout_for
from anachrony_env.io.spelling import lookup
from anachrony_env.rules.names import Option


class TrainedOn(BaseModel):
    model_config = ConfigDict(frozen=True, strict=True)

    players: int
    board_side: str
    modules: list[str]
    variants: list[str]
    difficulty: str
    observation_size: int
    """That of the raw observation."""
    components: str
    """The fingerprint of the component values, or the name of their varied set."""
    stand_ins: list[str]
    action_count: int = len(ACTION_NAMES)
    opponent: str = "chronobot"

    @field_validator("modules", "variants")
    @classmethod
    def _known_options(cls, names: list[str]) -> list[str]:
        return [lookup("option", name, Option) for name in names]

    @field_validator("opponent")
    @classmethod
    def _known_opponent(cls, name: str) -> str:
        return lookup("opponent", name, Option)

    @classmethod
    def each_of(cls, config: GameConfig) -> list[Self]:
        """One for each varied set that its games draw from, and for each other box."""
        return [cls.of(config.with_values(box)) for box in examples_in(config.components)]

    @classmethod
    def of(cls, config: GameConfig) -> Self:
        return cls(
            players=config.players,
            board_side=config.board_side,
            modules=list(config.modules),
            variants=list(config.variants),
            difficulty=config.difficulty,
            observation_size=layout(config).size,
            components=_name(examples_in(config.components)[0], config.option_bits),
            stand_ins=list(config.stand_ins),
            opponent=config.opponent,
            action_count=layout(config).action_count,
        )

    @property
    def options(self) -> set[tuple[str, object]]:
        """Each choice that makes up the game, with every module and variant as on or off."""
        switches = {(name, name in self.modules + self.variants) for name in (*MODULES, *VARIANTS)}
        rivals = self.opponent if self.players == 1 else self.players
        return {("rivals", rivals), ("board_side", self.board_side), *switches}

    def _option_bits(self, with_opponent: bool = True) -> int:
        solo = [self.opponent] if self.players == 1 and with_opponent else []
        options = {Option[name.upper()] for name in (*solo, *self.modules, *self.variants)}
        return sum(1 << option for option in options)

    def layout(self, observation: str, with_opponent: bool = True) -> Layout:
        return layout_for(self._option_bits(with_opponent), observation)

    def has_values_of(self, config: GameConfig) -> bool:
        """Whether the components that were in this game have the same values in that one."""
        bits = self._option_bits()
        return any(_name(box, bits) == self.components for box in examples_in(config.components))

    def __str__(self) -> str:
        solo = "solo" if self.opponent == "chronobot" else f"solo against {self.opponent}"
        seats = solo if self.players == 1 else f"{self.players} players"
        return " + ".join([seats, *self.modules, *self.variants])


def _name(box: Components, options: int) -> str:
    return name_of(box.recipe) if isinstance(box, VariedBox) else box.in_play(options).fingerprint


def has_met_each_option(wanted: TrainedOn, games: Iterable[TrainedOn]) -> bool:
    """Whether each of its options is in one of these games, even if no game has them all."""
    return not wanted.options.difference(*(game.options for game in games))


def widest(layouts: Iterable[Layout]) -> Layout:
    """The layout of a network that learns all of these."""
    every = list(layouts)
    longest = max(every, key=lambda each: each.size)
    return Layout(longest.fields, max(each.action_count for each in every), longest.kind)


def can_read(network: Layout, game: Layout) -> bool:
    """A game may lack the last blocks of a network's input, which then read as zeros."""
    is_start = game.fields == network.fields[: len(game.fields)]
    return is_start and game.action_count <= network.action_count
