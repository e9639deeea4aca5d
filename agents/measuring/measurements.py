"""`solo`, `ladder`, `arena` and `study`: each plays a schedule and returns `Results`."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import count, islice
from typing import Any, Unpack

from agents.loading import AgentLike
from agents.matches.entrants import enter
from agents.matches.ladder import GAMES_PER_RUNG, LADDER, ladder_configs
from agents.matches.outcomes import DIFFICULTIES
from agents.matches.schedules import (
    CELLS_PER_PATH,
    EVALUATION_SEEDS,
    GAMES,
    MAX_CELLS,
    MAX_GAMES,
    DuplicateSchedule,
    ScheduledGame,
    config_for,
    difficulties_of,
    solo_suite,
)
from agents.measuring.adaptations import Adapt
from agents.measuring.options import RunOptions
from agents.measuring.results import Results
from agents.measuring.run import measure
from anachrony_env import AnachronyError, ConfigError, GameConfig
from anachrony_env.arguments import whole_number
from anachrony_env.config import PATHS, ConfigLike, checked_config
from anachrony_env.io.spelling import lookup


def solo(
    *agents: AgentLike,
    games: int | None = None,
    per_path: int | None = None,
    per_cell: int | None = None,
    paths: str | Iterable[str] = PATHS,
    difficulties: str | Iterable[str] = DIFFICULTIES,
    config: ConfigLike = None,
    seed: int = 0,
    **options: Unpack[RunOptions],
) -> Results:
    """The solo benchmark: every agent plays the same first games of an opponent's fixed suite.

    Args:
        *agents: Whatever `agents.load` takes.
        games: The games of each agent. By default a whole suite has 960.
        per_path: In place of `games`, the games as each Path at each difficulty.
        per_cell: In place of either, the games for each Leader, Evacuation and difficulty.
        paths: Play only as these Paths.
        difficulties: Play only at these. No opponent but the original Chronobot has several.
        config: A game of one player, which sets the opponent, the side, the modules and so on.
            Of several boxes, each seed draws one.
        seed: The first seed. Tune on others than the suite's, which start at 0.
        **options: Those of `RunOptions`.
    """
    config = GameConfig(players=1) if config is None else checked_config(config)
    if (
        config.players != 1
        or config.paths
        or any(config.seat_paths)
        or config.difficulty != "normal"
    ):
        raise ConfigError(
            "config: solo needs players=1, and sets the Path, Leader, Evacuation and difficulty "
            "itself; narrow them with paths= and difficulties="
        )
    paths = _some("Path", paths, PATHS)
    difficulties = _some("difficulty", difficulties, DIFFICULTIES)
    levels = difficulties_of(config)
    if {*difficulties} == {*DIFFICULTIES}:
        difficulties = levels
    for difficulty in difficulties:
        config.replace(difficulty=difficulty)  # refuses one that this opponent lacks
    rows = len(paths) * len(difficulties)
    usual = GAMES * rows // (len(PATHS) * len(levels))
    total = _suite_size(rows, usual, games, per_path, per_cell)
    players, _ = enter(agents)
    suite = islice(solo_suite(config, paths, difficulties, _first_seed(seed, total)), total)
    rounds = [[ScheduledGame(cell, seed, (name,)) for name in players] for cell, seed in suite]
    return measure("solo", players, [config], rounds, options, cycle=rows * CELLS_PER_PATH)


def ladder(
    *agents: AgentLike,
    games: int | None = None,
    per_path: int | None = None,
    per_cell: int | None = None,
    paths: str | Iterable[str] = PATHS,
    rungs: int | Iterable[int] | None = None,
    handicap: int = 0,
    seed: int = 0,
    **options: Unpack[RunOptions],
) -> Results:
    """The ladder of solo opponents. Each rung is played as `solo` would play it.

    Args:
        *agents: Whatever `agents.load` takes.
        games: The games of each agent on each rung, by default 400.
        per_path: In place of `games`, the games as each Path.
        per_cell: In place of either, the games for each Leader and Evacuation condition.
        paths: Play only as these Paths.
        rungs: The numbers of the rungs, from 1 to 8. By default it plays all.
        handicap: VP that the opponent of every rung starts with.
        seed: The first seed, as in `solo`.
        **options: Those of `RunOptions`.
    """
    numbers = range(1, len(LADDER) + 1) if rungs is None else rungs
    listed = numbers if isinstance(numbers, Iterable) else [numbers]
    wanted = {whole_number("a rung", number, 1, len(LADDER)) for number in listed}
    if not wanted:
        raise ConfigError("name at least one rung")
    chosen = ladder_configs(wanted, handicap)
    paths = _some("Path", paths, PATHS)
    total = _suite_size(len(paths), GAMES_PER_RUNG, games, per_path, per_cell)
    players, _ = enter(agents)
    seed = _first_seed(seed, total)
    suites = [solo_suite(config, paths, [config.difficulty], seed) for config in chosen.values()]
    # The rungs take turns, so that a run which stops early has played them all alike.
    rounds = [
        [
            ScheduledGame(cell, seed, (name,), setup)
            for setup, (cell, seed) in enumerate(one_of_each)
            for name in players
        ]
        for one_of_each in islice(zip(*suites, strict=True), total)
    ]
    cells = len(paths) * CELLS_PER_PATH
    return measure("ladder", players, [*chosen.values()], rounds, options, [*chosen], cycle=cells)


def arena(
    *agents: AgentLike,
    config: ConfigLike = None,
    games: int = GAMES,
    seed: int = 0,
    **options: Unpack[RunOptions],
) -> Results:
    """Duplicate matches: on each seed, every agent takes every seat of the same deal.

    Args:
        *agents: Whatever `agents.load` takes. Copies of the last one fill any spare seats. With
            more agents than seats, every group of them meets on every seed.
        config: The game, or boxes of which each seed draws one. By default each agent has a seat,
            up to four.
        games: How many games to play, rounded up to finish the last seed.
        seed: The first seed.
        **options: Those of `RunOptions`.
    """
    config = config_for(agents, config)
    if config.players == 1:
        raise ConfigError("players: an arena has 2 to 4; use solo to play a solo opponent")
    players, lineup = enter(agents)
    duplicates = DuplicateSchedule(config, lineup)
    rounds = _deal([duplicates], games, seed)
    return measure("arena", players, [config], rounds, options, cycle=len(duplicates.configs))


def study(
    *agents: AgentLike,
    config: ConfigLike = None,
    versus: ConfigLike | Mapping[str, Any] = None,
    deal_leaders: bool = False,
    adapt: Adapt | None = None,
    games: int = GAMES,
    seed: int = 0,
    **options: Unpack[RunOptions],
) -> Results:
    """Games scheduled as in `arena`, solo ones too, and broken down in every way.

    Args:
        *agents: Whatever `agents.load` takes.
        config: The game, or boxes of which each seed draws one. By default each agent has a seat,
            up to four.
        versus: A second setup to play the same seeds in: a configuration, or changes to the
            first, such as `{"board_side": "B"}`, `{"buildings.101.vp": 5}` or `{"varied": "far"}`.
        deal_leaders: Deal each Leader by the seed, since an agent may always pick the same one.
        adapt: A `training.Adapter`, which fine-tunes the agents for each setup first.
        games: How many games to play in each setup, rounded up to finish the last seed.
        seed: The first seed.
        **options: Those of `RunOptions`.
    """
    config = config_for(agents, config)
    configs = [config] if versus is None else [config, _second_setup(config, versus)]
    players, lineup = enter(agents)
    setups = [DuplicateSchedule(c, lineup, setup, deal_leaders) for setup, c in enumerate(configs)]
    rounds = _deal(setups, games, seed)
    return measure(
        "study", players, configs, rounds, options, deal_leaders=deal_leaders, adapt=adapt
    )


def _some(kind: str, given: str | Iterable[str], choices: Sequence[str]) -> list[str]:
    names = given if isinstance(given, Iterable) and not isinstance(given, str) else [given]
    chosen = list(dict.fromkeys(lookup(kind, name, choices, ConfigError) for name in names))
    if not chosen:
        raise ConfigError(f"name at least one {kind}")
    return chosen


def _suite_size(
    rows: int, usual: int, games: int | None, per_path: int | None, per_cell: int | None
) -> int:
    sizes = (
        ("games", games, 1),
        ("per_path", per_path, rows),
        ("per_cell", per_cell, rows * CELLS_PER_PATH),
    )
    given = [size for size in sizes if size[1] is not None]
    if len(given) > 1:
        raise AnachronyError(f"give only one of {' and '.join(name for name, _, _ in given)}")
    name, number, times = given[0] if given else ("games", usual, 1)
    return whole_number(name, number, 1, MAX_GAMES // times) * times


def _first_seed(seed: int, games: int) -> int:
    return whole_number("seed", seed, 0, EVALUATION_SEEDS - games * MAX_CELLS)


def _deal(setups: Sequence[DuplicateSchedule], games: int, seed: int) -> list[list[ScheduledGame]]:
    """Each seed's games in all setups are one round, so a run that stops early is still paired."""
    games = whole_number("games", games, 1, MAX_GAMES)
    seeds = count(whole_number("seed", seed, 0, EVALUATION_SEEDS - games))
    rounds = []
    while games > 0:
        seed = next(seeds)
        dealt = [setup.matches(seed) for setup in setups]
        rounds.append([match for part in dealt for match in part])
        games -= len(dealt[0])
    return rounds


def _second_setup(config: GameConfig, versus: ConfigLike | Mapping[str, Any]) -> GameConfig:
    if isinstance(versus, Mapping):
        values = {key: value for key, value in versus.items() if "." in str(key) or key == "varied"}
        second = config.replace(**{str(k): v for k, v in versus.items() if k not in values})
        if values:
            tables = second.to_dict()["components"] or {}
            listed = tables if isinstance(tables, list) else [tables]
            second = second.replace(components=[table | values for table in listed])
    else:
        second = checked_config(versus)
    same_values = second.fingerprint == config.fingerprint
    if same_values and second.replace(components=config.components) == config:
        raise ConfigError("versus: the two setups are the same, so there is nothing to compare")
    return second
