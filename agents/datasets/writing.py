"""Writes games into a data set: a new one, or one that an earlier export began."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

import numpy as np

from agents.datasets.dataset import MANIFEST, Dataset, Manifest, chunk_file, save_chunk
from agents.datasets.trajectories import Trajectory, trajectory
from agents.matches.outcomes import Failure
from agents.matches.referee import PlayedGame
from anachrony_env import AnachronyError
from anachrony_env.io.locking import exclusive
from anachrony_env.io.paths import FilePath
from anachrony_env.io.writing import fresh_folder

MAX_FAILURES = 100
"""An export stops at this many failed games."""


@contextmanager
def open_for_writing(out: FilePath, wanted: Manifest, resume: bool) -> Iterator[Dataset]:
    """What the folder holds so far. Meanwhile no other export can write there."""
    files = MANIFEST, "chunk-*.npz"
    folder = fresh_folder(out, *(() if resume else files))
    with exclusive(folder / ".lock", f"{out}: another export is writing there"):
        if not (resume and (folder / MANIFEST).exists()):
            wanted.save(fresh_folder(out, *files))
        yield Dataset(folder)


class DatasetWriter:
    """The manifest is saved after each chunk, so the folder can be read however the run ends."""

    def __init__(self, earlier: Dataset, wanted: Manifest, chunk_rows: int) -> None:
        self.folder = earlier.folder
        self.manifest = replace(
            earlier.manifest,
            checksums=wanted.checksums,
            built_in=wanted.built_in,
            caveats=wanted.caveats,
            own_moves=wanted.own_moves | earlier.manifest.own_moves,
        )
        self._chunk_rows = chunk_rows
        self._failures = {failure.number: failure for failure in self.manifest.failures}
        self._new_failures: list[Failure] = []
        self._games: list[Trajectory] = []
        self._rows = 0

    def add(self, played: PlayedGame) -> None:
        """It takes the place of any earlier failure of that game."""
        result = played.result
        if isinstance(result, Failure):
            self._failures[result.number] = result
            self._new_failures.append(result)
            if len(self._new_failures) >= MAX_FAILURES:
                first = self._new_failures[0]
                raise AnachronyError(f"stopped at {MAX_FAILURES} failed games; {first}")
        else:
            self._games.append(trajectory(self.manifest, played))
            self._failures.pop(result.number, None)
            self._rows += len(self._games[-1].rows["actions"])
            if self._rows >= self._chunk_rows:
                self.flush()

    def flush(self) -> None:
        if self._games:
            # In one statement, so that Ctrl-C cannot get a game written twice.
            self.manifest, self._games, self._rows = self._with_new_chunk(), [], 0
        self.manifest = replace(self.manifest, failures=tuple(self._failures.values()))
        self.manifest.save(self.folder)

    def _with_new_chunk(self) -> Manifest:
        old = self.manifest
        games = self._games
        arrays = {key: np.concatenate([game.rows[key] for game in games]) for key in old.arrays}
        save_chunk(chunk_file(self.folder, len(old.chunks)), arrays)
        return replace(
            old,
            games=old.games + len(games),
            chunks=(*old.chunks, len(arrays["actions"])),
            own_moves={
                name: own + int(np.sum(arrays["agents"] == old.agents.index(name)))
                for name, own in old.own_moves.items()
            },
            fallbacks=(*old.fallbacks, *(each for game in games for each in game.fallbacks)),
        )
