"""`export`: games as arrays, for imitation and offline learning."""

from collections.abc import Callable
from dataclasses import replace
from itertools import islice
from pathlib import Path

import numpy as np

from agents.checkpoints.tensor_files import Arrays
from agents.datasets.dataset import MANIFEST, MAX_CHUNK, Dataset, Manifest, chunk_file, save_chunk
from agents.datasets.trajectories import DTYPES, trajectory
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
from anachrony_env import (
    ENCODING_VERSION,
    AnachronyError,
    Game,
    GameConfig,
    __version__,
    layout,
)
from anachrony_env.io.paths import FilePath
from anachrony_env.runtime.arguments import reward_kind, thread_count, whole_number

CHUNK_ROWS = 32_768
MAX_FAILURES = 100
"""An export stops at this many failed games."""
_SEEDS_PER_EXPORT = 2**32
"""Each `seed` of an export has this many game seeds to itself."""


def export(
    *agents: Entrant,
    out: FilePath,
    config: GameConfig | None = None,
    games: int = GAMES,
    seed: int = 0,
    reward: str = "win",
    chunk_rows: int = CHUNK_ROWS,
    threads: int | None = None,
    progress: bool = True,
    time_limit: float | None = None,
) -> Dataset:
    """Write every decision of `games` games, seated as in `arena`, to a new folder.

    A chunk ends with the game that fills `chunk_rows`. One chunk is in memory at a time. Each
    `seed` has games of its own, none of which any measurement uses. Ctrl-C keeps the finished ones.
    """
    config, threads = config_for(agents, config), thread_count(threads)
    games = whole_number("games", games, 1, MAX_GAMES)
    stream = whole_number("seed", seed, 0, TRAINING_SEEDS // _SEEDS_PER_EXPORT - 1)
    chunk_rows = whole_number("chunk_rows", chunk_rows, 1, MAX_CHUNK)
    reward_kind(reward)
    players, lineup = enter(agents)
    referee = Referee(players, time_limit=checked_time_limit(time_limit))
    duplicates = DuplicateSchedule(config, lineup)
    for agent in players.values():
        for seated in duplicates.configs:
            agent.check(seated)
    sizes = layout(config).size, layout(config).action_count
    manifest = Manifest(
        __version__, ENCODING_VERSION, RecordedSetup.of(config), (*players,), reward, *sizes
    )
    writer = _Writer(running.fresh_folder(out, MANIFEST, "chunk-*.npz"), manifest, chunk_rows)
    matches = islice(duplicates.starting_at(TRAINING_SEEDS + stream * _SEEDS_PER_EXPORT), games)

    def play(
        number: int, scheduled: ScheduledGame, stopped: Callable[[], bool]
    ) -> Arrays | Failure:
        played = referee.play(number, scheduled, stopped)
        if isinstance(played.result, Failure):
            return played.result
        numbers = [manifest.agents.index(name) for name in scheduled.lineup]
        game = Game(scheduled.config, scheduled.seed, "numba")
        return trajectory(game, played.actions, reward, number, numbers)

    def keep(game: Arrays | Failure) -> None:
        writer.add(game)
        advance()

    try:
        with running.progress_bar("export", games, progress) as advance:
            running.on_threads(play, enumerate(matches), keep, threads)
    finally:
        writer.flush()
    warn_of(writer.manifest.failures, games)
    return Dataset(writer.folder)


class _Writer:
    """The manifest is saved after each chunk, so the folder can be read however the run ends."""

    def __init__(self, folder: Path, manifest: Manifest, chunk_rows: int) -> None:
        self.folder, self.manifest, self._chunk_rows = folder, manifest, chunk_rows
        self._games: list[Arrays] = []
        self._rows = 0
        manifest.save(folder)

    def add(self, game: Arrays | Failure) -> None:
        if isinstance(game, Failure):
            failures = (*self.manifest.failures, game)
            self.manifest = replace(self.manifest, failures=failures)
            if len(failures) == MAX_FAILURES:
                raise AnachronyError(f"stopped at {MAX_FAILURES} failed games; {failures[0]}")
        else:
            self._games.append(game)
            self._rows += len(game["actions"])
            if self._rows >= self._chunk_rows:
                self.flush()

    def flush(self) -> None:
        old = self.manifest
        if self._games:
            arrays = {name: np.concatenate([game[name] for game in self._games]) for name in DTYPES}
            save_chunk(chunk_file(self.folder, len(old.chunks)), arrays)
            chunks = (*old.chunks, len(arrays["actions"]))
            grown = replace(old, games=old.games + len(self._games), chunks=chunks)
            self.manifest, self._games, self._rows = grown, [], 0
        self.manifest.save(self.folder)
