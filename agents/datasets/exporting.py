"""`export`: games as arrays, for imitation and offline learning."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import compress

from agents.checkpoints.tensor_files import Arrays
from agents.datasets.dataset import MAX_CHUNK, Dataset, Manifest
from agents.datasets.teacher import Teacher, require_action_values
from agents.datasets.trajectories import trajectory
from agents.datasets.writing import DatasetWriter, games_missing, open_for_writing
from agents.matches import running
from agents.matches.entrants import Entrant, enter
from agents.matches.outcomes import Failure, warn_of
from agents.matches.referee import Referee, checked_time_limit
from agents.matches.schedules import (
    GAMES,
    MAX_GAMES,
    TRAINING_SEEDS,
    DuplicateSchedule,
    ScheduledGame,
    config_for,
)
from agents.matches.stored import RecordedSetup
from agents.text.agent import warn_of_replies
from anachrony_env import (
    ENCODING_VERSION,
    GameConfig,
    __version__,
    layout,
)
from anachrony_env.encoding.observation import checked_observation
from anachrony_env.io.paths import FilePath
from anachrony_env.runtime.arguments import reward_kind, thread_count, whole_number

CHUNK_ROWS = 32_768
_SEEDS_PER_EXPORT = 2**32
"""Each `seed` of an export has this many game seeds to itself."""


def export(
    *agents: Entrant,
    out: FilePath,
    config: GameConfig | None = None,
    games: int = GAMES,
    seed: int = 0,
    reward: str = "win",
    observation: str = "raw",
    deal_leaders: bool = False,
    action_values: bool = False,
    score_sheets: bool = False,
    resume: bool = False,
    chunk_rows: int = CHUNK_ROWS,
    threads: int | None = None,
    progress: bool = True,
    time_limit: float | None = None,
) -> Dataset:
    """Write every decision of `games` games, seated as in `arena`, to a new folder.

    A chunk ends with the game that fills `chunk_rows`. One chunk is in memory at a time. Each
    `seed` has games of its own, none of which any measurement uses. Ctrl-C keeps the finished ones,
    and `resume` plays those that the folder lacks, if it was written with the same options.

    `action_values` adds the deciding agent's value of each action, and `score_sheets` adds every
    seat's final score sheet and reward. Neither changes the games.
    """
    config, threads = config_for(agents, config), thread_count(threads)
    games = whole_number("games", games, 1, MAX_GAMES)
    stream = whole_number("seed", seed, 0, TRAINING_SEEDS // _SEEDS_PER_EXPORT - 1)
    chunk_rows = whole_number("chunk_rows", chunk_rows, 1, MAX_CHUNK)
    reward, observation = reward_kind(reward).name.lower(), checked_observation(observation)
    players, lineup = enter(agents)
    referee = Referee(players, time_limit=checked_time_limit(time_limit))
    duplicates = DuplicateSchedule(config, lineup, deal_leaders=deal_leaders)
    for agent in players.values():
        for seated in duplicates.configs:
            agent.check(seated)
    if action_values:
        require_action_values(players.values())
    encoding = layout(config, observation)
    manifest = Manifest(
        *(__version__, ENCODING_VERSION, RecordedSetup.of(config), (*players,), reward),
        observation_size=encoding.size,
        action_count=encoding.action_count,
        observation=observation,
        seed=stream,
        lineup=(*lineup,),
        deal_leaders=bool(deal_leaders),
        action_values=bool(action_values),
        score_sheets=bool(score_sheets),
    )
    matches = enumerate(duplicates.starting_at(TRAINING_SEEDS + stream * _SEEDS_PER_EXPORT))

    def play(
        game: tuple[int, ScheduledGame], stopped: Callable[[], bool]
    ) -> Iterator[Arrays | Failure]:
        notes: list[dict[int, float]] = []
        noted = {name: Teacher(agent, notes) for name, agent in players.items() if action_values}
        played = replace(referee, agents=players | noted).play(*game, stopped)
        if isinstance(played.result, Failure):
            yield played.result
        else:
            yield trajectory(manifest, *game, played.actions, notes)

    def keep(game: Arrays | Failure) -> None:
        writer.add(game)
        advance()

    with open_for_writing(out, manifest, resume) as earlier:
        missing = games_missing(earlier, games)
        writer = DatasetWriter(earlier.folder, earlier.manifest, chunk_rows)
        try:
            with running.progress_bar("export", int(missing.sum()), progress) as advance:
                running.on_threads(play, compress(matches, missing), keep, threads)
        finally:
            writer.flush()
    warn_of(writer.manifest.failures, games)
    warn_of_replies(players, stacklevel=3)
    return Dataset(writer.folder)
