"""Which game is played: the seats, the board side, the modules and variants, and the values."""

import os
import warnings
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, fields
from functools import cached_property
from numbers import Integral
from typing import Any, Self, TypeAlias

from anachrony_env.components import Components, load_components
from anachrony_env.errors import AnachronyError, ConfigError
from anachrony_env.io.paths import FilePath
from anachrony_env.io.spelling import letters, lookup, normalise, normalise_keys
from anachrony_env.native.record import labels
from anachrony_env.rules import names
from anachrony_env.rules.names import Difficulty, Option, Side

PATHS = labels(names.Path)
MODULES = tuple(option.name.lower() for option in names.MODULES)
VARIANTS = tuple(option.name.lower() for option in names.VARIANTS)
SOLO_VARIANTS = ("fixed_paradox", "tight_council")

PerPlayer: TypeAlias = tuple[str | None, ...] | None

_FULL_TITLES = {"pioneers_of_new_earth": "pioneers", "guardians_of_the_council": "guardians"}
_announced: set[tuple[str, ...]] = {()}


class StandInWarning(UserWarning):
    """A configuration uses values that were made up because the printed ones are not known."""


@dataclass(frozen=True, init=False)
class GameConfig:
    """The options of a game. A bad one raises `ConfigError`.

    `players=1` is a solo game against the Chronobot. `paths`, `leaders` and `evacuations` take one
    name a player; None, for all or for one, leaves it to the deal or, for a Leader, to the player.
    `components` is a TOML file of overrides, the same tables as a mapping, or a `Components`.
    """

    players: int
    paths: PerPlayer
    leaders: PerPlayer
    evacuations: PerPlayer
    board_side: str
    modules: tuple[str, ...]
    variants: tuple[str, ...]
    difficulty: str
    components: Components | None

    def __init__(
        self,
        players: int = 4,
        paths: Sequence[str | None] | None = None,
        leaders: Sequence[str | None] | None = None,
        evacuations: Sequence[str | None] | None = None,
        board_side: str = "A",
        modules: Iterable[str] = (),
        variants: Iterable[str] = (),
        difficulty: str = "normal",
        components: FilePath | Mapping[str, Any] | Components | None = None,
        **misspelt: object,
    ) -> None:
        for key in misspelt:
            raise ConfigError(f"write the option {key!r} as {_option(key)!r}")
        self._set(
            players,
            paths,
            leaders,
            evacuations,
            board_side,
            modules,
            variants,
            difficulty,
            components,
        )
        self._announce()

    def _set(self, *given: Any) -> None:
        players, paths, leaders, evacuations, side, modules, variants, difficulty, components = (
            given
        )
        count = _player_count(players)
        vars(self).update(
            players=count,
            paths=_per_player("paths", "Path", paths, PATHS, count),
            leaders=_per_player("leaders", "Leader", leaders, names.LEADERS, count),
            evacuations=_per_player(
                "evacuations", "Evacuation", evacuations, names.EVACUATIONS, count
            ),
            board_side=_name("board_side", "side", side, labels(Side)).upper(),
            modules=_switches("modules", "module", modules, MODULES),
            variants=_switches("variants", "variant", variants, VARIANTS),
            difficulty=_name("difficulty", "difficulty", difficulty, labels(Difficulty)),
            components=_components(components),
        )
        self._check_paths()
        self._check_combination()

    @cached_property
    def seat_paths(self) -> tuple[str | None, ...]:
        """Each player's Path, if it is given or follows from their Leader or Evacuation."""
        return tuple(next(iter(self._claims(seat)), None) for seat in range(self.players))

    @cached_property
    def option_bits(self) -> int:
        """One bit for each `Option` that is on."""
        solo = ["chronobot"] if self.players == 1 else []
        return sum(1 << Option[name.upper()] for name in (*solo, *self.modules, *self.variants))

    @cached_property
    def printed(self) -> Components:
        """The component values that this configuration plays with."""
        return (self.components or load_components()).in_play(self.option_bits)

    @cached_property
    def stand_ins(self) -> tuple[str, ...]:
        """The keys of the made-up values that this configuration uses; `*` is any one name."""
        if not self.modules and not self.variants:
            return ()
        fixed = [path for path in self.seat_paths if path]
        paths = fixed if len(fixed) == self.players else PATHS
        return self.printed.stand_ins(self.modules + self.variants, paths)

    def to_dict(self) -> dict[str, Any]:
        """Plain data that `from_dict` reads back. It holds the overrides, not their file's name."""
        data = {k: list(v) if isinstance(v, tuple) else v for k, v in self._options().items()}
        return data | {"components": self.components and self.components.overrides}

    @classmethod
    def from_dict(cls, data: Mapping[str, Any]) -> Self:
        """The configuration with these options, in any spelling. The rest keep their defaults."""
        if not isinstance(data, Mapping):
            raise ConfigError(f"a configuration is a table of options, not {data!r:.60}")
        return cls()._with(data)

    def replace(self, **changes: Any) -> Self:
        """A copy with some options changed."""
        return self._with(changes)

    def _with(self, changes: Mapping[str, Any]) -> Self:
        spelt = normalise_keys(changes, list(self._options()), "option", ConfigError)
        config = object.__new__(type(self))
        config._set(*(self._options() | spelt).values())
        if config.stand_ins != self.stand_ins and config.stand_ins not in _announced:
            config._announce(stacklevel=4)
        return config

    def __getstate__(self) -> dict[str, Any]:
        return self._options()

    def _options(self) -> dict[str, Any]:
        return {field.name: getattr(self, field.name) for field in fields(self)}

    def _announce(self, stacklevel: int = 3) -> None:
        if self.stand_ins:
            message = (
                "this game uses stand-in values, not the printed ones: "
                f"{', '.join(self.stand_ins)}. "
                "To enter your own, run `anachrony components --template FILE`."
            )
            warnings.warn(message, StandInWarning, stacklevel=stacklevel)
            _announced.add(self.stand_ins)

    def _claims(self, seat: int) -> dict[str, str]:
        """The Paths that a seat's options ask for, each with the option that asks."""
        claims: dict[str, str] = {}
        for key, entries, choices in (
            ("paths", self.paths, PATHS),
            ("leaders", self.leaders, names.LEADERS),
            ("evacuations", self.evacuations, names.EVACUATIONS),
        ):
            if entries and (name := entries[seat]):
                path = PATHS[choices.index(name) * len(PATHS) // len(choices)]
                claims.setdefault(path, f"{key}[{seat}] = {name!r}")
        return claims

    def _check_paths(self) -> None:
        taken: dict[str, str] = {}
        for seat in range(self.players):
            claims = self._claims(seat)
            if len(claims) > 1:
                both = " but ".join(f"{claim} means {path}" for path, claim in claims.items())
                raise ConfigError(f"{both}; a player has one Path")
            for path, claim in claims.items():
                if path in taken:
                    raise ConfigError(f"{taken[path]} and {claim} give two players the Path {path}")
                taken[path] = claim

    def _check_combination(self) -> None:
        if self.players == 1:
            for key, chosen in (("modules", self.modules), ("variants", self.variants)):
                if barred := [name for name in chosen if name not in SOLO_VARIANTS]:
                    raise ConfigError(
                        f"{key}: a solo game cannot use {', '.join(barred)}; "
                        f"it allows only {' and '.join(SOLO_VARIANTS)}"
                    )
        elif self.difficulty != "normal":
            raise ConfigError(f"difficulty: {self.difficulty} is for solo games; set players=1")
        if "planned_experiments" in self.variants and "doomsday" not in self.modules:
            raise ConfigError("variants: planned_experiments needs the doomsday module")
        if "tight_council" in self.variants and self.players > 2:
            raise ConfigError(f"variants: tight_council needs 1 or 2 players, not {self.players}")


def embedded_config(options: Any) -> GameConfig:
    """The `config` of a position or a record. Those stand alone, and never open another file."""
    for key, value in options.items() if isinstance(options, dict) else ():
        if letters(key) == "components" and isinstance(value, str):
            raise ConfigError("config.components: write the values here, not a file's name")
    try:
        return GameConfig.from_dict(options)
    except AnachronyError as error:
        raise ConfigError(f"config: {error}") from None


def _option(key: object) -> str:
    return lookup("option", key, [field.name for field in fields(GameConfig)], ConfigError)


def _player_count(players: Any) -> int:
    whole = isinstance(players, Integral) and not isinstance(players, bool)
    if not whole or not 1 <= players <= names.MAX_SEATS:
        raise ConfigError(
            f"players: expected a whole number from 1 to {names.MAX_SEATS}, not {players!r:.60}"
        )
    return int(players)


def _name(key: str, kind: str, name: object, choices: Sequence[str]) -> str:
    if not isinstance(name, str):
        raise ConfigError(f"{key}: expected a name such as {choices[0]!r}, not {name!r:.60}")
    try:
        return lookup(
            kind, _FULL_TITLES.get(normalise(name).removeprefix("the_"), str(name)), choices
        )
    except ValueError as error:
        raise ConfigError(f"{key}: {error}") from None


def _entries(key: str, value: object) -> list[object]:
    if isinstance(value, str):
        return [value]
    if isinstance(value, Mapping | bytes) or not isinstance(value, Iterable):
        raise ConfigError(f"{key}: expected a list of names, not {value!r:.60}")
    return list(value)


def _per_player(
    key: str, kind: str, value: object, choices: Sequence[str], count: int
) -> PerPlayer:
    if value is None:
        return None
    if isinstance(value, set | frozenset):
        raise ConfigError(f"{key}: expected a list in seat order, not a set")
    entries = _entries(key, value)
    if len(entries) != count:
        raise ConfigError(f"{key}: expected one entry a player, so {count}, not {len(entries)}")
    chosen = tuple(None if name is None else _name(key, kind, name, choices) for name in entries)
    return chosen if any(chosen) else None


def _switches(key: str, kind: str, value: object, choices: Sequence[str]) -> tuple[str, ...]:
    """The chosen names in a fixed order, so that equal games have equal configurations."""
    entries = [] if value is None else _entries(key, value)
    for name in entries:
        if isinstance(name, str) and normalise(name) in {*MODULES, *VARIANTS} - {*choices}:
            other = "variants" if key == "modules" else "modules"
            raise ConfigError(f"{key}: {name!r} is not a {kind}; put it in {other}")
    chosen = [_name(key, kind, name, choices) for name in entries]
    for choice in choices:
        if chosen.count(choice) > 1:
            raise ConfigError(f"{key}: {choice} is given twice")
    return tuple(choice for choice in choices if choice in chosen)


def _components(value: object) -> Components | None:
    if isinstance(value, str | os.PathLike):
        value = load_components(value)
    elif isinstance(value, Mapping):
        value = Components(value)
    if value is None or isinstance(value, Components):
        return value if value and value.overrides else None
    raise ConfigError(f"components: expected the name of a TOML file, not {value!r:.60}")
