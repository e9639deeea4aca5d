"""A run's configuration: a TOML file, or one of the presets in `configs/`."""

import os
import re
import warnings
from collections.abc import Container, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from difflib import get_close_matches
from itertools import groupby, starmap
from pathlib import Path
from typing import Any, TypeVar

from pydantic import Field

from agents.checkpoint import Checkpoint
from agents.loading import LATEST, NETWORKS
from anachrony_env import AnachronyError, Boxes, ConfigError, GameConfig
from anachrony_env.arguments import MAX_SEED, MAX_THREADS, thread_count
from anachrony_env.components.varied import VariedBox
from anachrony_env.config import PATHS, StandInWarning, checked_config, stand_in_message
from anachrony_env.io.formats import Format
from anachrony_env.io.options import typed_names
from anachrony_env.io.paths import FilePath, as_path
from anachrony_env.io.plain import plain
from anachrony_env.io.reading import read_toml
from anachrony_env.io.spelling import letters, lookup, normalise, normalise_keys
from anachrony_env.io.validating import validated
from training.agent_names import (
    AgentName,
    anchored,
    as_given,
    folder_of,
    start_name,
    with_options_of,
)
from training.changes import with_changes
from training.games import seatings
from training.learner import LEARNERS, OWN_TABLE, is_users_own, learner_module, table_name
from training.migrations import (
    config_from_version_1,
    config_from_version_2,
    folder_of_names,
    is_written_out,
    moves_to_pool,
)
from training.pool import PoolTable
from training.table import Table

T = TypeVar("T", bound=Table)
_PACKAGED = Path(__file__).with_name("presets")
PRESETS = _PACKAGED if _PACKAGED.is_dir() else Path(__file__).parents[1] / "configs"
"""A wheel carries them inside this package, and a checkout has them at its top."""
CONFIG = "config.toml"
DERIVED = "derived"
"""The table in which config.toml notes the defaults that followed something else."""
MAX_GAME_TABLES = 256
_PER_PLAYER = ("paths", "leaders", "evacuations")
_LISTS = (*_PER_PLAYER, "modules", "variants", "challenges", "action_tiles")
_GAME_KEYS = tuple(GameConfig.__dataclass_fields__)


FORMAT = Format("anachrony-training", [config_from_version_1, config_from_version_2])


class EvaluationTable(Table):
    opponent: AgentName = "heuristic"
    further_opponents: list[AgentName] = Field([], max_length=16)
    every: int | None = Field(None, ge=1)
    at_start: bool = False
    games_per_path: int = Field(50, ge=1, le=100_000)
    final_games_per_path: int = Field(250, ge=1, le=100_000)


class RunTable(Table):
    learner: str = "ppo"
    steps: int = Field(ge=1)
    seed: int = Field(0, ge=0, le=MAX_SEED)
    threads: int | None = Field(None, ge=1, le=MAX_THREADS)
    save_seconds: float = Field(60, ge=0)
    keep_every: int | None = Field(None, ge=1)
    start_from: str | None = None
    path: str | None = None


@dataclass(frozen=True)
class RunConfig:
    """A run's settings, as `load_config` gives them and `train` takes them."""

    name: str
    run: RunTable
    games: tuple[GameConfig, ...]
    settings: Table
    """The learner's own table."""
    evaluation: EvaluationTable
    evaluation_games: tuple[GameConfig, ...]
    evaluation_follows_games: bool = field(default=False, compare=False)
    """Whether `evaluation_games` was left to its default."""
    derived: Mapping[str, Any] = field(default_factory=dict, compare=False, repr=False)
    """The values in `settings` that follow the budget, `start_from` or another key."""
    assumed: Mapping[str, Any] = field(default_factory=dict, compare=False, repr=False)
    """By dotted key, the values that a default or a preset chose, and not the user."""
    idle: tuple[str, ...] = field(default=(), compare=False, repr=False)
    """A refusal for each key that the user changed to no effect. Only a new run is refused."""
    pool: PoolTable = field(default_factory=PoolTable)
    sets_steps: bool = field(default=False, compare=False, repr=False)
    """Whether the budget was given as a change, as `--steps` gives it. Only that extends a run."""

    @property
    def threads(self) -> int:
        return thread_count(self.run.threads)

    @property
    def training_games(self) -> tuple[GameConfig, ...]:
        """The games to train on. If only one Path is learned, each game has it in some seat."""
        if self.run.path is None:
            return self.games
        games: list[GameConfig] = []
        for game in self.games:
            has_every_path = game.players == len(PATHS)
            games += [game] if has_every_path else seatings(game, self.run.path).values()
        return tuple(games)

    def to_dict(self) -> dict[str, Any]:
        """Tables that `load_config` reads back, with every default written out."""
        evaluation = self.evaluation.model_dump(exclude_none=True)
        if not self.evaluation_follows_games or self.evaluation_games != self.games:
            evaluation["games"] = [game_table(game) for game in self.evaluation_games]
        settings = self.settings.model_dump(exclude_none=True)
        derived = {key: settings[key] for key in self._following if key in settings}
        return {
            **FORMAT.header,
            **self.run.model_dump(exclude_none=True),
            "games": [game_table(game) for game in self.games],
            table_name(self.run.learner): settings,
            "pool": self.pool.model_dump(exclude_none=True),
            "evaluation": evaluation,
            **({DERIVED: derived} if derived else {}),
        }

    def by_dotted_key(self) -> dict[str, Any]:
        """Every value that the run has, under a key such as `ppo.clip`."""
        tables = replace(self, evaluation_follows_games=False, derived={}).to_dict()
        return _dotted(tables)

    @property
    def _following(self) -> list[str]:
        return [key for key, value in self.derived.items() if getattr(self.settings, key) == value]

    def with_derived_defaults(self) -> "RunConfig":
        """The configuration with those defaults worked out afresh that follow something else."""
        start = None
        if name := self.run.start_from:
            # Resuming does without the file, and a new run reports what is wrong with it.
            with suppress(AnachronyError):
                start = Checkpoint.load(NETWORKS.get(name, name))
        given = self.settings.model_fields_set - {*self._following}
        values = {key: getattr(self.settings, key) for key in given}
        defaults = self.settings.model_construct(**values).derived_defaults(self.run.steps, start)
        if not defaults:
            return self
        derived = {key: value for key, value in defaults.items() if key not in given}
        values |= derived
        if start is not None and start.network and values.get("network"):
            values["network"] = with_options_of(start.network, values["network"])
        prefix = f"{table_name(self.run.learner)}."
        settings = validated(type(self.settings), values, ConfigError, prefix)
        return replace(self, settings=settings, derived=derived)


def presets() -> dict[str, Path]:
    """Each preset's file. One that trains a champion also goes by the champion's frozen name."""
    files = {file.stem: file for file in sorted(PRESETS.glob("*.toml"))}
    return files | {LATEST[name]: file for name, file in files.items() if name in LATEST}


def _preset(name: str) -> str:
    return lookup("preset", name, tuple(presets()), ConfigError)


def require_loaded(config: object) -> None:
    if not isinstance(config, RunConfig):
        raise ConfigError(f"config: expected what training.load_config gives, not {config!r:.60}")


def load_config(source: FilePath, **changes: Any) -> RunConfig:
    """Read a file or a preset, with these changes.

    Args:
        source: A TOML file, or the name of a preset.
        **changes: New values. A key may be dotted, as `ppo.learning_rate` is. A dict changes only
            the keys that it has. Inside a table, None restores the default; at the top, as in
            `seed=None`, it changes nothing. `games` and `evaluation.games` also take
            configurations, and the boxes of `varied`.
    """
    changes = dict(starmap(_with_games_as_tables, changes.items()))
    if not isinstance(changes.get("start_from"), str | None):  # a path never means a built-in
        changes["start_from"] = os.fspath(as_path(changes["start_from"]).absolute())
    return changed_config(source, {k: v for k, v in changes.items() if v is not None or "." in k})


def _with_games_as_tables(key: str, value: Any) -> tuple[str, Any]:
    """A configuration, or a list of them, takes the place of all the games."""
    listed = [value] if isinstance(value, GameConfig | Boxes) else value
    if key.rpartition(".")[2] not in ("game", "games") or not isinstance(listed, list | tuple):
        return key, value
    if not all(isinstance(each, GameConfig | Boxes) for each in listed):
        return key, value
    games: list[GameConfig] = []
    # Neighbouring boxes of one varied set are one game, however they were listed.
    for (_, is_varied), alike in groupby(map(checked_config, listed), _kind_of_game):
        boxes = list(alike)
        games += [checked_config(boxes)] if is_varied else boxes
    return f"{key.removesuffix('s')}s", [game_table(game) for game in games]


def _kind_of_game(game: GameConfig) -> tuple[GameConfig, bool]:
    return game.with_values(None), isinstance(game.components, VariedBox)


def changed_config(source: FilePath, changes: Mapping[str, Any]) -> RunConfig:
    """As `load_config`, but any key that is changed to None goes back to its default."""
    file = as_path(source)
    name = file.stem
    is_preset = not file.is_file() and not file.suffix and len(file.parts) == 1
    if is_preset:
        name = _preset(name)
        file = presets()[name]
    tables = read_toml(file)
    has_old_defaults = is_written_out(tables) and not FORMAT.header.items() <= tables.items()
    try:
        tables = _without_derived(FORMAT.read(tables, header_required=False))
        tables = with_changes(_with_presets_games(tables), as_given(plain(changes)))
        moved = moves_to_pool(tables)
        tables = with_changes(tables, moved)
        config = _parsed(file, _with_presets_games(tables)).with_derived_defaults()
    except AnachronyError as error:
        raise ConfigError(f"{source}: {error}") from None
    values = config.by_dotted_key()
    unchanged = _others(values, _dotted(changes) | moved)
    assumed = unchanged if is_preset else _others(values, _dotted(tables))
    idle = _idle(config, excused=unchanged if has_old_defaults else assumed)
    return replace(
        config, name=name, assumed=assumed, idle=idle, sets_steps="steps" not in unchanged
    )


def _idle(config: RunConfig, excused: Container[str]) -> tuple[str, ...]:
    has_positions = getattr(config.settings, "positions", None)  # which bring their own games
    is_solo = not has_positions and all(game.players == 1 for game in config.games)
    return tuple(
        f"{name}.{key} has no effect {cause}; change that, or leave it out"
        for name, table in (
            (table_name(config.run.learner), config.settings),
            ("pool", config.pool),
        )
        for key, cause in table.idle_keys(is_solo).items()
        if f"{name}.{key}" not in excused and getattr(table, key) != table.plain_defaults(key)[key]
    )


def stored_config(file: Path, learner: str) -> RunConfig:
    """A run's own config.toml with the very values that it has, for this learner."""
    tables = read_toml(file)
    try:
        tables = FORMAT.read(tables, header_required=False)
        return _parsed(file, with_changes(tables, {DERIVED: None, "learner": learner}))
    except AnachronyError as error:
        raise ConfigError(f"{file}: {error}") from None


def _without_derived(tables: dict[str, Any]) -> dict[str, Any]:
    """A key that still has the value noted in `[derived]` goes back to following its source."""
    derived = tables.pop(DERIVED, {})
    if not isinstance(derived, dict):
        raise ConfigError(f"{DERIVED}: expected a table, not {derived!r:.60}")
    for name in (*LEARNERS, OWN_TABLE):
        if isinstance(table := tables.get(name), dict):
            tables[name] = {key: value for key, value in table.items() if value != derived.get(key)}
    return tables


def _with_presets_games(tables: dict[str, Any]) -> dict[str, Any]:
    """In `games`, a preset's name stands for all its games."""
    if not isinstance(listed := tables.get("games"), list):
        return tables
    games: list[Any] = []
    for entry in listed:
        if isinstance(entry, str):
            preset = _with_presets_games(read_toml(presets()[_preset(entry)]))
            games += preset.get("games") or [preset.get("game", {})]
        else:
            games.append(entry)
    return tables | {"games": games}


def _dotted(tables: Mapping[str, Any]) -> dict[str, Any]:
    flat: dict[str, Any] = {}
    for key, value in tables.items():
        if isinstance(value, Mapping) and letters(key) not in ("game", "games"):
            flat |= {f"{key}.{inner}": entry for inner, entry in value.items()}
        else:
            flat[key] = value
    return flat


def _others(values: Mapping[str, Any], chosen: Mapping[str, Any]) -> dict[str, Any]:
    """The values whose keys are not among those chosen, however these are spelt."""

    def spelt(key: str) -> list[str]:
        return ["games" if part == "game" else part for part in map(letters, key.split("."))]

    taken = [spelt(key) for key, value in chosen.items() if value is not None]

    def is_chosen(parts: list[str]) -> bool:
        return any(each[: len(parts)] == parts for each in taken)

    return {key: value for key, value in values.items() if not is_chosen(spelt(key))}


def _parsed(file: Path, tables: Mapping[str, Any]) -> RunConfig:
    folder = folder_of_names(file)
    learner = {letters(key): value for key, value in tables.items()}.get("learner", "ppo")
    if is_users_own(learner):
        learner = anchored(learner, folder_of(learner, folder))
    else:
        learner = lookup("learner", learner, tuple(LEARNERS))
    own = table_name(learner)
    model = learner_module(learner).Settings
    top = plain(_top_table(tables, own, model)) | {"learner": learner}
    games = _games("", top, file.parent) or (GameConfig(),)
    evaluation_keys = _normalised(
        "evaluation.", top.pop("evaluation", {}), (*EvaluationTable.model_fields, "game", "games")
    )
    evaluation_games = _games("evaluation.", evaluation_keys, file.parent)
    pool = _table("pool.", top.pop("pool", {}), PoolTable, folder)
    settings = _table(f"{own}.", top.pop(own, {}), model, folder)
    if isinstance(start := top.get("start_from"), str):
        top["start_from"] = start_name(start, folder_of(start, file.parent))
    if "path" in top:
        path = top["path"] = lookup("Path", top["path"], PATHS)
        if not all(seatings(game, path) for game in (*games, *evaluation_games)):
            raise ConfigError(f"path: a game fixes every player's Path, and none is {path}")
    return RunConfig(
        name=file.stem,
        games=games,
        settings=settings,
        pool=pool,
        evaluation=_table("evaluation.", evaluation_keys, EvaluationTable, folder),
        evaluation_games=evaluation_games or games,
        evaluation_follows_games=not evaluation_games,
        run=_table("", top, RunTable, folder),
    )


def _top_table(tables: Mapping[str, Any], own: str, model: type[Table]) -> dict[str, Any]:
    """An unknown key here is most often one that belongs in a table, so those are suggested too."""
    learner_tables = (*LEARNERS, OWN_TABLE)
    keys = (*RunTable.model_fields, *learner_tables, "game", "games", "pool", "evaluation")
    game = "games.0" if "games" in map(letters, tables) else "game"
    inner = {
        own: model.model_fields,
        "pool": PoolTable.model_fields,
        "evaluation": EvaluationTable.model_fields,
        game: _GAME_KEYS,
    }
    dotted = [*keys, *(f"{table}.{key}" for table in inner for key in inner[table])]
    for key in tables:
        if letters(key) not in map(letters, keys):
            raise _unknown("key", key, dotted)
    top = _normalised("", tables, keys)
    for other in top.keys() & set(learner_tables) - {own}:
        raise ConfigError(
            f"[{other}] has no effect, because the learner's table is [{own}]; "
            f"leave it out, as with --set {other}=None"
        )
    return top


def _normalised(prefix: str, table: object, keys: tuple[str, ...]) -> dict[str, Any]:
    """The table with its keys in the project's spelling."""
    if not isinstance(table, Mapping):
        raise ConfigError(f"{prefix.rstrip('.')}: expected a table, not {table!r:.60}")
    kind = f"[{prefix.rstrip('.')}] key" if prefix else "key"
    for key in map(str, table):
        if letters(key) not in map(letters, keys):
            raise _unknown(kind, key, keys)
    return normalise_keys(table, keys, kind, ConfigError, prefix)


def _unknown(kind: str, key: str, known: Sequence[str]) -> ConfigError:
    """It suggests only a key that is spelt much alike, or that has these initials."""
    ends = {name: name.rpartition(".")[2] for name in known}
    wanted = normalise(key[:80])
    initialled = [end for end in ends.values() if re.sub("([^_])[^_]*_?", r"\1", end) == wanted]
    nearest = get_close_matches(wanted, ends.values(), n=1, cutoff=0.65) or initialled[:1]
    if meant := [repr(name) for name, end in ends.items() if end in nearest]:
        return ConfigError(f"unknown {kind} {key[:80]!r}; did you mean {' or '.join(meant)}?")
    keys = ", ".join(name for name in known if "." not in name) or "none"
    return ConfigError(f"unknown {kind} {key[:80]!r}; the keys are {keys}")


def _table(prefix: str, table: object, model: type[T], folder: Path) -> T:
    spelt = _normalised(prefix, table, tuple(model.model_fields))
    return validated(model, spelt, ConfigError, prefix, context=folder)


def _games(prefix: str, table: dict[str, Any], folder: Path) -> tuple[GameConfig, ...]:
    """Take `[game]` or `[[games]]` out of a table."""
    if "game" in table and "games" in table:
        raise ConfigError(f"give [{prefix}game] or [[{prefix}games]], not both")
    if "game" in table:
        return (_game(f"{prefix}game", table.pop("game"), folder),)
    listed = table.pop("games", [])
    if not isinstance(listed, list) or len(listed) > MAX_GAME_TABLES:
        raise ConfigError(f"{prefix}games: expected up to {MAX_GAME_TABLES} [[games]] tables")
    with warnings.catch_warnings(action="ignore", category=StandInWarning):
        games = tuple(_game(f"{prefix}games[{i}]", game, folder) for i, game in enumerate(listed))
    if stand_ins := dict.fromkeys(name for game in games for name in game.stand_ins):
        warnings.warn(stand_in_message("these games use", stand_ins), StandInWarning, stacklevel=5)
    return games


def _game(key: str, table: object, folder: Path) -> GameConfig:
    options = _normalised(f"{key}.", table, _GAME_KEYS)
    if isinstance(components := options.get("components"), str):
        options["components"] = folder_of(components, folder) / as_path(components)
    for name in _LISTS:
        if isinstance(options.get(name), str):
            options[name] = typed_names(options[name])
    try:
        return GameConfig.from_dict(options)
    except AnachronyError as error:
        raise ConfigError(f"{key}: {error}") from None


def game_table(game: GameConfig) -> dict[str, Any]:
    table = {key: value for key, value in game.to_dict().items() if value is not None}
    if game.challenges:
        table["challenges"] = _grouped_challenges(game)
    return table | {key: [n or "any" for n in table[key]] for key in _PER_PLAYER if key in table}


def _grouped_challenges(game: GameConfig) -> list[str]:
    """What `all` and `b_sides` hold depends on the modules, so they are stored by those names."""
    for group in ("all", "b_sides"):
        with suppress(ConfigError), warnings.catch_warnings(action="ignore"):
            members = game.replace(challenges=group).challenges
            if set(members) <= set(game.challenges):
                return [group, *(name for name in game.challenges if name not in members)]
    return list(game.challenges)
