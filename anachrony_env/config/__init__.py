"""Which game is played: the seats, the board side, the modules and variants, and the values."""

import warnings
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, fields
from functools import cached_property
from hashlib import sha256
from itertools import product
from typing import Any, Self, TypeAlias

from anachrony_env.arguments import checked_seed, whole_option
from anachrony_env.components import Components, load_components
from anachrony_env.components.sets import ComponentSet, boxes_in, examples_in, one_or_set, stored
from anachrony_env.config import reading
from anachrony_env.config.reading import OR, name_in, per_player, switches_in
from anachrony_env.errors import AnachronyError, ConfigError
from anachrony_env.io.paths import FilePath
from anachrony_env.io.spelling import letters, lookup, normalise_keys
from anachrony_env.native.record import labels
from anachrony_env.rules import names
from anachrony_env.rules.names import Difficulty, Option, Side
from anachrony_env.rules.solo_setups import ALLOWED_OPTIONS, possible_challenges, slot_tiles
from anachrony_env.rules.streams import draw_below

PATHS = labels(names.Path)
MODULES = tuple(option.name.lower() for option in names.MODULES)
VARIANTS = tuple(option.name.lower() for option in names.VARIANTS)
OPPONENTS = tuple(option.name.lower() for option in names.OPPONENTS)
MAX_HANDICAP = 999

PerPlayer: TypeAlias = tuple[str | None, ...] | None

_announced: set[tuple[str, ...]] = {()}


class StandInWarning(UserWarning):
    """A configuration uses values that were made up because the printed ones are not known."""


def stand_in_message(subject: str, names: Iterable[str]) -> str:
    return (
        f"{subject} stand-in values, not the printed ones: {', '.join(names)}. "
        "To enter your own, run `anachrony components --template FILE`."
    )


@dataclass(frozen=True, init=False)
class GameConfig:
    """The options of a game. It never changes, and a bad option raises `ConfigError`.

    Args:
        players: 1 to 4. With 1, it is a solo game against `opponent`.
        paths: One Path a player, such as `"harmony"`. None, for all or for one, has it dealt.
            Several, as in `"harmony/progress"` or in a list, limit the seat to those.
        leaders: One Leader a player, likewise. None lets the player pick.
        evacuations: One Evacuation condition a player, likewise. None has it dealt.
        board_side: The side of the Player boards, `"A"` or `"B"`.
        modules: Any of `"doomsday"`, `"pioneers"` and `"guardians"`.
        variants: Their names, such as `"alternate_timeline"`.
        difficulty: The original Chronobot's: `"beginner"`, `"normal"` or `"expert"`.
        components: Values to override: a TOML file, or the same tables as a mapping.
            With `{"varied": "train"}`, each game draws a box of that set, as from `varied`.
        opponent: `"chronobot"`, `"revised_chronobot"` or `"chronossus"`.
        challenges: The last two's harder options by name, or `"all"` for the hardest mix.
        action_tiles: The Chronossus's tiles for slots I to III, or `"random"`.
        handicap: VP that the opponent starts with. This option is the project's own.
        **misspelt: Any other keyword is refused, with the name of the option that it resembles.
    """

    players: int
    paths: PerPlayer
    leaders: PerPlayer
    evacuations: PerPlayer
    board_side: str
    modules: tuple[str, ...]
    variants: tuple[str, ...]
    difficulty: str
    components: Components | ComponentSet | None
    opponent: str = "chronobot"
    challenges: tuple[str, ...] = ()
    action_tiles: tuple[str, ...] | str | None = None
    handicap: int = 0

    def __init__(
        self,
        players: int = 4,
        paths: Sequence[str | Collection[str] | None] | None = None,
        leaders: Sequence[str | None] | None = None,
        evacuations: Sequence[str | None] | None = None,
        board_side: str = "A",
        modules: Iterable[str] = (),
        variants: Iterable[str] = (),
        difficulty: str = "normal",
        components: FilePath | Mapping[str, Any] | Components | ComponentSet | None = None,
        opponent: str = "chronobot",
        challenges: Iterable[str] = (),
        action_tiles: Sequence[str] | None = None,
        handicap: int = 0,
        **misspelt: object,
    ) -> None:
        for key in misspelt:
            option = lookup("option", key, [field.name for field in fields(self)], ConfigError)
            raise ConfigError(f"write the option {key!r} as {option!r}")
        given = locals()
        self._set({field.name: given[field.name] for field in fields(self)})
        self._announce()

    def _set(self, given: Mapping[str, Any]) -> None:
        count = whole_option("players", given["players"], 1, names.MAX_SEATS)
        vars(self).update(
            players=count,
            paths=reading.paths(given["paths"], count),
            leaders=per_player("leaders", "Leader", given["leaders"], names.LEADERS, count),
            evacuations=per_player(
                "evacuations", "Evacuation", given["evacuations"], names.EVACUATIONS, count
            ),
            board_side=name_in("board_side", "side", given["board_side"], labels(Side)).upper(),
            modules=switches_in("modules", "module", given["modules"], MODULES),
            variants=switches_in("variants", "variant", given["variants"], VARIANTS),
            difficulty=name_in("difficulty", "difficulty", given["difficulty"], labels(Difficulty)),
            components=reading.components(given["components"]),
            opponent=name_in("opponent", "opponent", given["opponent"], OPPONENTS),
            handicap=whole_option("handicap", given["handicap"], 0, MAX_HANDICAP),
        )
        self._check_paths()
        self._check_combination()
        tiles = reading.action_tiles(given["action_tiles"], self._named_options())
        vars(self)["action_tiles"] = tiles
        vars(self)["challenges"] = reading.challenges(given["challenges"], *self._solo_setup())

    @cached_property
    def seat_paths(self) -> tuple[str | None, ...]:
        """Each player's Path, if it is given or follows from their Leader or Evacuation."""
        return tuple(next(iter(self._claims(seat)), None) for seat in range(self.players))

    @cached_property
    def path_choices(self) -> tuple[tuple[str | None, ...], ...]:
        """Each way to give Paths to the seats that are limited to some, in the form of `paths`.

        :meta private:
        """
        allowed = [
            [fixed] if fixed or not entry else entry.split(OR)
            for fixed, entry in zip(self.seat_paths, self.paths or self.seat_paths, strict=True)
        ]
        return tuple(
            seating
            for seating in product(*allowed)
            if len({*seating} - {None}) == self.players - seating.count(None)
        )

    @cached_property
    def _limits_paths(self) -> bool:
        return any(OR in entry for entry in self.paths or () if entry)

    @cached_property
    def is_drawn(self) -> bool:
        """Whether each game draws its box, or the Path of a seat that is limited to some."""
        return self._limits_paths or isinstance(self.components, ComponentSet)

    def drawn(self, seed: int) -> Self:
        """The configuration of the game with this `seed`, with its box and those Paths."""
        if not self.is_drawn:
            return self
        return self._choice(draw_below(self._choice_count, checked_seed(seed)))

    @cached_property
    def choices(self) -> tuple[Self, ...]:
        """All that `drawn` can give.

        :meta private:
        """
        return tuple(map(self._choice, range(self._choice_count))) if self.is_drawn else (self,)

    @property
    def _choice_count(self) -> int:
        return len(boxes_in(self.components)) * len(self.path_choices)

    def _choice(self, number: int) -> Self:
        """A seed has the same box however its Paths are limited, since boxes count slowest."""
        box, seating = divmod(number, len(self.path_choices))
        config = self.with_values(boxes_in(self.components)[box])
        if self._limits_paths:
            vars(config)["paths"] = self.path_choices[seating]
        return config

    def with_values(self, values: Components | ComponentSet | None) -> Self:
        """As `replace(components=values)`, in a fraction of the time.

        :meta private:
        """
        config = object.__new__(type(self))
        vars(config).update(self._options(), components=reading.components(values))
        return config

    @cached_property
    def option_bits(self) -> int:
        """One bit for each `Option` that is on."""
        options = {*self._named_options()}
        # The publisher suggests Planned Experiments against the Chronossus.
        is_planned = "unplanned_experiments" not in self.challenges
        if is_planned and {Option.CHRONOSSUS, Option.DOOMSDAY} <= options:
            options.add(Option.PLANNED_EXPERIMENTS)
        return sum(1 << option for option in options)

    def _named_options(self) -> list[Option]:
        solo = [self.opponent] if self.players == 1 else []
        return [Option[name.upper()] for name in (*solo, *self.modules, *self.variants)]

    @property
    def possible_challenges(self) -> tuple[str, ...]:
        """The harder options that this opponent can take, with these modules and variants."""
        return tuple(c.name.lower() for c in possible_challenges(*self._solo_setup()))

    def _solo_setup(self) -> tuple[Option, list[Option], bool]:
        return Option[self.opponent.upper()], self._named_options(), self.action_tiles is not None

    @property
    def slot_tiles(self) -> tuple[str, ...]:
        """The Chronossus's Action tiles on slots I to III, before any random deal."""
        if isinstance(self.action_tiles, tuple):
            return self.action_tiles
        tiles = tuple(tile.name.lower() for tile in slot_tiles(self._named_options()))
        return tiles[::-1] if "swap_tiles" in self.challenges else tiles

    @cached_property
    def printed(self) -> Components:
        """The component values that this configuration plays with."""
        if isinstance(self.components, ComponentSet):
            raise ConfigError(
                f"this needs one box, and each of these games draws its own from "
                f"{self.components}; pick one, as in boxes[0], or boxes = [0] in a file"
            )
        return (self.components or load_components()).in_play(self.option_bits)

    @cached_property
    def fingerprint(self) -> str:
        """That of its component values, or of all the boxes that its games draw from."""
        if not isinstance(self.components, ComponentSet):
            return self.printed.fingerprint
        printed = self.with_values(None).fingerprint
        return sha256(f"{printed} {self.components.digest}".encode()).hexdigest()[:16]

    @cached_property
    def stand_ins(self) -> tuple[str, ...]:
        """The keys of the made-up values that this configuration uses; `*` is any one name."""
        if not self.modules and not self.variants:
            return ()
        fixed = [path for path in self.seat_paths if path]
        paths = fixed if len(fixed) == self.players else PATHS
        topics = self.modules + self.variants + self.challenges
        boxes = [box.in_play(self.option_bits) for box in examples_in(self.components)]
        return tuple(dict.fromkeys(key for box in boxes for key in box.stand_ins(topics, paths)))

    def to_dict(self) -> dict[str, Any]:
        """Plain data that `from_dict` reads back. It holds the overrides, not their file's name."""
        # An option that came after the first release is written only if it is set.
        unset = [field.name for field in fields(self) if getattr(self, field.name) == field.default]
        options = {key: value for key, value in self._options().items() if key not in unset}
        data = {k: list(v) if isinstance(v, tuple) else v for k, v in options.items()}
        if isinstance(self.components, ComponentSet):
            return data | {"components": stored(self.components)}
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
        config._set(self._options() | spelt)
        if config.stand_ins != self.stand_ins and config.stand_ins not in _announced:
            config._announce(stacklevel=4)
        return config

    def __getstate__(self) -> dict[str, Any]:
        return self._options()

    def _options(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in self.__dataclass_fields__}

    def _announce(self, stacklevel: int = 3) -> None:
        if self.stand_ins:
            message = stand_in_message("this game uses", self.stand_ins)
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
            if entries and (name := entries[seat]) and OR not in name:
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
                if self.paths and path not in (limit := self.paths[seat] or path).split(OR):
                    raise ConfigError(f"{claim} means {path}, but paths[{seat}] = {limit!r}")
        if not self.path_choices:
            raise ConfigError("paths: they leave no way to give each player a Path of their own")

    def _check_combination(self) -> None:
        if self.players == 1:
            self._check_solo()
        else:
            for key, default in (
                ("difficulty", "normal"),
                ("opponent", "chronobot"),
                ("handicap", 0),
            ):
                if (value := getattr(self, key)) != default:
                    raise ConfigError(f"{key}: {value} is for solo games; set players=1")
        for variant in ("planned_experiments", "more_experiments"):
            if variant in self.variants and "doomsday" not in self.modules:
                raise ConfigError(f"variants: {variant} needs the doomsday module")
        if "tight_council" in self.variants and self.players > 2:
            raise ConfigError(f"variants: tight_council needs 1 or 2 players, not {self.players}")

    def _check_solo(self) -> None:
        allowed = [o.name.lower() for o in ALLOWED_OPTIONS[Option[self.opponent.upper()]]]
        for key, chosen in (("modules", self.modules), ("variants", self.variants)):
            if barred := [name for name in chosen if name not in allowed]:
                raise ConfigError(
                    f"{key}: a solo game cannot use {', '.join(barred)} against {self.opponent}; "
                    f"it allows only {', '.join(allowed[:-1])} and {allowed[-1]}"
                )
        if "doomsday" in self.modules and len(self.modules) > 1:
            others = " or ".join(self.modules[1:])
            raise ConfigError(f"modules: the Chronossus cannot play doomsday with {others}")
        if self.opponent != "chronobot" and self.difficulty != "normal":
            raise ConfigError(
                f"difficulty: {self.difficulty} is for the original Chronobot; "
                f"{self.opponent} takes challenges"
            )


ConfigLike: TypeAlias = GameConfig | Sequence[GameConfig] | None
"""A configuration, or boxes of one game, of which each new game draws one."""


def checked_config(config: ConfigLike) -> GameConfig:
    if isinstance(config, GameConfig):
        return config
    if config is None:
        return GameConfig()
    listed = list(config) if isinstance(config, Sequence) else []
    if not listed or not all(isinstance(each, GameConfig) for each in listed):
        raise ConfigError(f"config must be a GameConfig, not {type(config).__name__}")
    first = listed[0]
    for key, value in first._options().items():
        if key != "components" and any(getattr(each, key) != value for each in listed):
            raise ConfigError(f"config: a list may differ only in its components, not in {key}")
    return first.with_values(one_or_set(b for each in listed for b in boxes_in(each.components)))


def embedded_config(options: Any) -> GameConfig:
    """The `config` of a position or a record. Those stand alone, and never open another file."""
    for key, value in options.items() if isinstance(options, dict) else ():
        if letters(key) == "components" and isinstance(value, str):
            raise ConfigError("config.components: write the values here, not a file's name")
    try:
        return GameConfig.from_dict(options)
    except AnachronyError as error:
        raise ConfigError(f"config: {error}") from None
