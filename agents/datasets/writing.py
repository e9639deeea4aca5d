"""Writes games into a data set: a new one, or one that an earlier export began."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from agents.checkpoints.tensor_files import Arrays
from agents.datasets.dataset import MANIFEST, Dataset, Manifest, chunk_file, save_chunk
from agents.matches.outcomes import Failure
from agents.matches.running import fresh_folder
from anachrony_env import AnachronyError
from anachrony_env.io.locking import exclusive
from anachrony_env.io.paths import FilePath

MAX_FAILURES = 100
"""An export stops at this many failed games."""
_PROGRESS = ("games", "chunks", "failures")


@contextmanager
def open_for_writing(out: FilePath, wanted: Manifest, resume: bool) -> Iterator[Dataset]:
    """What the folder holds so far. Meanwhile no other export can write there."""
    files = MANIFEST, "chunk-*.npz"
    folder = fresh_folder(out, *(() if resume else files))
    with exclusive(folder / ".lock", f"{out}: another export is writing there"):
        if not (resume and (folder / MANIFEST).exists()):
            wanted.save(fresh_folder(out, *files))
        dataset = Dataset(folder)
        _require_same_options(dataset, wanted)
        yield dataset


def _require_same_options(dataset: Dataset, wanted: Manifest) -> None:
    if dataset.manifest.seed is None:
        raise AnachronyError(
            f"{dataset.folder}: cannot be resumed, since its {MANIFEST} is from before exports "
            "recorded their options; export to another folder with another seed"
        )
    before, now = _options(dataset.manifest), _options(wanted)
    for key in before | now:
        if before.get(key) != now.get(key):
            raise AnachronyError(
                f"{dataset.folder}: cannot be resumed with other options: its {key} is "
                f"{before.get(key)!r:.200}, not {now.get(key)!r:.200}"
            )


def _options(manifest: Manifest) -> dict[str, object]:
    """As JSON holds them. What a user chooses comes before what follows from it."""
    fields: dict[str, Any] = json.loads(json.dumps(asdict(manifest)))
    setup: dict[str, Any] = fields.pop("setup")
    chosen: dict[str, object] = {"observation": manifest.observation, **setup.pop("config")}
    return chosen | setup | {key: v for key, v in fields.items() if key not in _PROGRESS}


def games_missing(dataset: Dataset, games: int) -> NDArray[np.bool_]:
    """Which of the first `games` have neither rows nor a failure. Ctrl-C can leave gaps."""
    missing = np.ones(games, np.bool_)
    failed = np.array([failure.number for failure in dataset.manifest.failures], np.int64)
    missing[failed[failed < games]] = False
    for number in range(len(dataset)):
        played = dataset.read(number, "games")["games"]
        missing[played[(played >= 0) & (played < games)]] = False
    return missing


class DatasetWriter:
    """The manifest is saved after each chunk, so the folder can be read however the run ends."""

    def __init__(self, folder: Path, manifest: Manifest, chunk_rows: int) -> None:
        self.folder, self.manifest, self._chunk_rows = folder, manifest, chunk_rows
        self._games: list[Arrays] = []
        self._rows = 0

    def add(self, game: Arrays | Failure) -> None:
        if isinstance(game, Failure):
            failures = (*self.manifest.failures, game)
            self.manifest = replace(self.manifest, failures=failures)
            if len(failures) >= MAX_FAILURES:
                raise AnachronyError(f"stopped at {MAX_FAILURES} failed games; {failures[0]}")
        else:
            self._games.append(game)
            self._rows += len(game["actions"])
            if self._rows >= self._chunk_rows:
                self.flush()

    def flush(self) -> None:
        old = self.manifest
        if self._games:
            arrays = {key: np.concatenate([one[key] for one in self._games]) for key in old.arrays}
            save_chunk(chunk_file(self.folder, len(old.chunks)), arrays)
            chunks = (*old.chunks, len(arrays["actions"]))
            grown = replace(old, games=old.games + len(self._games), chunks=chunks)
            self.manifest, self._games, self._rows = grown, [], 0
        self.manifest.save(self.folder)
