"""`solo`, `arena` and `study`: each draws up a schedule, plays it and returns `Results`."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import count, islice
from typing import Any, Unpack

from agents.matches.entrants import Entrant, enter
from agents.matches.outcomes import DIFFICULTIES
from agents.matches.schedules import (
    CELLS_PER_PATH,
    EVALUATION_SEEDS,
    GAMES,
    MAX_GAMES,
    DuplicateSchedule,
    ScheduledGame,
    config_for,
    solo_suite,
)
from agents.measuring.results import Results
from agents.measuring.session import RunOptions, measure
from anachrony_env import AnachronyError, ConfigError, GameConfig
from anachrony_env.config import PATHS, checked_config
from anachrony_env.io.spelling import lookup
from anachrony_env.runtime.arguments import whole_number

GAMES_PER_CELL = 20


def solo(
    *agents: Entrant,
    games: int | None = None,
    per_path: int | None = None,
    per_cell: int | None = None,
    paths: str | Iterable[str] = PATHS,
    difficulties: str | Iterable[str] = DIFFICULTIES,
    config: GameConfig | None = None,
    **options: Unpack[RunOptions],
) -> Results:
    """The Chronobot benchmark: every agent plays the same first games of a fixed suite.

    Give at most one of `games` (for each agent), `per_path` (at each difficulty) and `per_cell` (a
    Path, Leader, Evacuation and difficulty). `config` can set the side, variants and components.
    """
    config = GameConfig(players=1) if config is None else checked_config(config)
    if config.players != 1 or any(config.seat_paths) or config.difficulty != "normal":
        raise ConfigError(
            "config: solo needs players=1, and sets the Path, Leader, Evacuation and difficulty "
            "itself; narrow them with paths= and difficulties="
        )
    paths, difficulties = (
        _some("Path", paths, PATHS),
        _some("difficulty", difficulties, DIFFICULTIES),
    )
    total = _suite_size(len(paths) * len(difficulties), games, per_path, per_cell)
    players, _ = enter(agents)
    suite = islice(solo_suite(config, paths, difficulties), total)
    matches = [ScheduledGame(cell, seed, (name,)) for cell, seed in suite for name in players]
    return measure("solo", players, [config], matches, options)


def arena(
    *agents: Entrant,
    config: GameConfig | None = None,
    games: int = GAMES,
    seed: int = 0,
    **options: Unpack[RunOptions],
) -> Results:
    """Duplicate matches, on as many seeds from `seed` as it takes to play `games`.

    By default there is a seat for each agent, up to four. Copies of the last agent fill any spare
    seats. With more agents than seats, every group of them meets on every seed.
    """
    config = config_for(agents, config)
    if config.players == 1:
        raise ConfigError("players: an arena has 2 to 4; use solo to play the Chronobot")
    players, lineup = enter(agents)
    matches = _deal([DuplicateSchedule(config, lineup)], games, seed)
    return measure("arena", players, [config], matches, options)


def study(
    *agents: Entrant,
    config: GameConfig | None = None,
    versus: GameConfig | Mapping[str, Any] | None = None,
    deal_leaders: bool = False,
    games: int = GAMES,
    seed: int = 0,
    **options: Unpack[RunOptions],
) -> Results:
    """Games scheduled as in `arena`, solo ones too, and broken down in every way.

    `versus` plays the same seeds in a second setup. It is a configuration, or changes to the first
    one: options such as `{"board_side": "B"}`, and components such as `{"buildings.101.vp": 5}`.
    `deal_leaders` deals each Leader by the seed, since an agent may always pick the same one.
    """
    config = config_for(agents, config)
    configs = [config] if versus is None else [config, _second_setup(config, versus)]
    players, lineup = enter(agents)
    setups = [DuplicateSchedule(c, lineup, setup, deal_leaders) for setup, c in enumerate(configs)]
    return measure("study", players, configs, _deal(setups, games, seed), options)


def _some(kind: str, given: str | Iterable[str], choices: Sequence[str]) -> list[str]:
    names = given if isinstance(given, Iterable) and not isinstance(given, str) else [given]
    chosen = list(dict.fromkeys(lookup(kind, name, choices, ConfigError) for name in names))
    if not chosen:
        raise ConfigError(f"name at least one {kind}")
    return chosen


def _suite_size(rows: int, games: int | None, per_path: int | None, per_cell: int | None) -> int:
    sizes = (
        ("games", games, 1),
        ("per_path", per_path, rows),
        ("per_cell", per_cell, rows * CELLS_PER_PATH),
    )
    given = [size for size in sizes if size[1] is not None]
    if len(given) > 1:
        raise AnachronyError(f"give only one of {' and '.join(name for name, _, _ in given)}")
    name, number, times = given[0] if given else ("", GAMES_PER_CELL, rows * CELLS_PER_PATH)
    return whole_number(name, number, 1, MAX_GAMES // times) * times


def _deal(setups: Sequence[DuplicateSchedule], games: int, seed: int) -> list[ScheduledGame]:
    """Each seed's games in all setups come together, so a run that stops early is still paired."""
    games = whole_number("games", games, 1, MAX_GAMES)
    seeds = count(whole_number("seed", seed, 0, EVALUATION_SEEDS - games))
    matches: list[ScheduledGame] = []
    while games > 0:
        seed = next(seeds)
        dealt = [setup.matches(seed) for setup in setups]
        matches += (match for part in dealt for match in part)
        games -= len(dealt[0])
    return matches


def _second_setup(config: GameConfig, versus: GameConfig | Mapping[str, Any]) -> GameConfig:
    if isinstance(versus, Mapping):
        values = {key: value for key, value in versus.items() if "." in str(key)}
        second = config.replace(**{str(k): v for k, v in versus.items() if k not in values})
        if values:
            second = second.replace(components=second.printed.overrides | values)
    else:
        second = checked_config(versus)
    same_values = second.printed.fingerprint == config.printed.fingerprint
    if same_values and second.replace(components=config.components) == config:
        raise ConfigError("versus: the two setups are the same, so there is nothing to compare")
    return second
