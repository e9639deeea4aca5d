"""A folder of exported games: `dataset.json`, and the chunks of arrays that it lists."""

import json
import zipfile
import zlib
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import asdict, dataclass, field
from functools import cached_property
from io import BytesIO
from math import prod
from pathlib import Path
from typing import Annotated

import numpy as np
from pydantic import Field

from agents.datasets.columns import seated_as
from agents.datasets.migrations import ADDED_ARRAYS, FORMAT, THEIR_SOURCES, added_arrays
from agents.matches.outcomes import Count, Failure, Text
from agents.matches.stored import RecordedSetup, read_checked
from agents.storage.tensor_files import Arrays
from anachrony_env import SCORE_LINES, AnachronyError, GameConfig
from anachrony_env.config import embedded_config
from anachrony_env.errors import unknown
from anachrony_env.io.paths import FilePath, as_path
from anachrony_env.io.writing import write_atomically
from anachrony_env.records import GameRecord
from anachrony_env.rules.names import MAX_SEATS

MANIFEST = "dataset.json"
MAX_CHUNK = 2**20
_MANIFEST_BYTES = 2**28
_HEADER_BYTES = 2**12
_DAMAGE = (OSError, ValueError, KeyError, EOFError, RuntimeError, zipfile.BadZipFile, zlib.error)
_OF_A_RECORD = ("games", "seeds", "paths", "leaders", "seats", "agents", "actions")

Width = Annotated[int, Field(ge=1, le=2**13)]


@dataclass(frozen=True)
class Fallback:
    """A move that was made for an agent that gave none. It has no row."""

    game: Count
    move: Count
    """How many moves of the game came before it."""
    agent: Text
    action: Count


@dataclass(frozen=True)
class Manifest:
    """What `dataset.json` holds: the options of the export, who played, and the chunks."""

    version: Text
    encoding_version: Count
    """The `ENCODING_VERSION` of its observations and action ids."""
    setup: RecordedSetup
    agents: tuple[Text, ...]
    reward: Text
    observation_size: Width
    action_count: Width
    observation: Text
    seed: Count | None
    lineup: tuple[Text, ...] | None
    """The agents in the order that they were given, with any repeats."""
    deal_leaders: bool
    action_values: bool
    score_sheets: bool
    checksums: tuple[Text | None, ...] | None
    """That of each of `agents`. None if they were not recorded."""
    caveats: tuple[Text, ...]
    built_in: dict[Text, Text] = field(default_factory=dict)
    """For each agent that is an unchanged built-in one, its lasting name."""
    games: Count = 0
    chunks: tuple[Annotated[int, Field(ge=1, le=2 * MAX_CHUNK)], ...] = ()
    """The number of rows in each."""
    old_chunks: Count = 0
    """So many of the first were written without `rewards`, `paths` and `leaders`."""
    failures: tuple[Failure, ...] = ()
    own_moves: dict[Text, Count] = field(default_factory=dict)
    """The number of rows of each agent that can fall back."""
    fallbacks: tuple[Fallback, ...] = ()

    @property
    def own_shares(self) -> dict[str, float]:
        """For each agent that can fall back, the share of its moves that were its own."""
        lost = Counter(fallback.agent for fallback in self.fallbacks)
        return {name: own / (own + lost[name]) for name, own in self.own_moves.items() if own}

    @property
    def arrays(self) -> dict[str, tuple[type, tuple[int, ...]]]:
        """Each array of a chunk, with its type and the shape of one row."""
        arrays: dict[str, tuple[type, tuple[int, ...]]] = {
            "observations": (np.int8, (self.observation_size,)),
            "masks": (np.int8, (self.action_count,)),
            "actions": (np.int16, ()),
            "returns": (np.float32, ()),
            "rewards": (np.float32, ()),
            "dones": (np.bool_, ()),
            "seats": (np.int8, ()),
            "agents": (np.int16, ()),
            "games": (np.int64, ()),
            "seeds": (np.int64, ()),
            "paths": (np.int8, (MAX_SEATS,)),
            "leaders": (np.int8, (MAX_SEATS,)),
        }
        if self.setup.boxes:
            arrays["boxes"] = np.int32, ()
        if self.action_values:
            arrays["action_values"] = np.float32, (self.action_count,)
        if self.score_sheets:
            arrays["score_sheets"] = np.int16, (MAX_SEATS, len(SCORE_LINES))
            arrays["final_rewards"] = np.float32, (MAX_SEATS,)
        return arrays

    def checked_names(self, names: str | Iterable[str] | None) -> list[str]:
        """The names of some of its arrays, or by default of all."""
        if names is None:
            return list(self.arrays)
        listed = names if isinstance(names, Iterable) and not isinstance(names, str) else [names]
        chosen = [str(name) for name in listed]
        if not chosen:
            raise AnachronyError("name at least one array")
        for name in chosen:
            if name not in self.arrays:
                raise AnachronyError(unknown("array of this data set", name, self.arrays))
        return chosen

    def save(self, folder: Path) -> None:
        data = {**FORMAT.header, **asdict(self)}
        write_atomically(folder / MANIFEST, json.dumps(data, indent=1) + "\n")


def chunk_file(folder: Path, number: int) -> Path:
    return folder / f"chunk-{number:05}.npz"


def save_chunk(file: Path, arrays: Arrays) -> None:
    data = BytesIO()
    # The lightest compression takes a fraction of the time of NumPy's, for files nearly as small.
    with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for name, array in arrays.items():
            with archive.open(f"{name}.npy", "w", force_zip64=True) as member:
                np.save(member, array, allow_pickle=False)
    write_atomically(file, data.getvalue())


class Dataset:
    """What `export` wrote. Iterating reads one chunk at a time, as arrays by name.

    `len(dataset)` is the number of chunks, and `dataset[n]` reads one.

    Args:
        folder: The `out` of an export.
    """

    def __init__(self, folder: FilePath) -> None:
        self.folder = as_path(folder)
        self.manifest = read_checked(self.folder / MANIFEST, Manifest, FORMAT, _MANIFEST_BYTES)

    @property
    def rows(self) -> int:
        """The number of decisions in all its chunks."""
        return sum(self.manifest.chunks)

    def __len__(self) -> int:
        return len(self.manifest.chunks)

    def __iter__(self) -> Iterator[Arrays]:
        return (self[number] for number in range(len(self)))

    def __getitem__(self, number: int) -> Arrays:
        return self.read(number)

    def read(self, number: int, names: str | Iterable[str] | None = None) -> Arrays:
        """One chunk's arrays by name. `manifest.arrays` has the type and shape of their rows.

        Args:
            number: The chunk, from 0.
            names: The arrays to read, by default all.
        """
        number = range(len(self))[number]
        names = self.manifest.checked_names(names)
        if number >= self.manifest.old_chunks or {*names}.isdisjoint(ADDED_ARRAYS):
            return self._stored(number, names)
        arrays = self._stored(number, {*names, *THEIR_SOURCES}.difference(ADDED_ARRAYS))
        arrays |= added_arrays(arrays, self._config, self.manifest.deal_leaders)
        return {name: arrays[name] for name in names}

    def records(self) -> Iterator[tuple[int, GameRecord]]:
        """Each game's number and its record, which replays it, in the order of the rows."""
        fallbacks = defaultdict[int, list[Fallback]](list)
        for fallback in self.manifest.fallbacks:
            fallbacks[fallback.game].append(fallback)
        for place in range(len(self)):
            chunk = self.read(place, _OF_A_RECORD)
            for number in dict.fromkeys(chunk["games"].tolist()):
                rows = {name: array[chunk["games"] == number] for name, array in chunk.items()}
                try:
                    yield number, self._record(rows, fallbacks[number])
                except AnachronyError as error:
                    raise AnachronyError(f"{self.folder}: game {number}: {error}") from None

    def _record(self, rows: Arrays, fallbacks: Iterable[Fallback]) -> GameRecord:
        config = seated_as(self._config, rows)
        actions = rows["actions"].tolist()
        for fallback in fallbacks:
            actions.insert(fallback.move, fallback.action)
        names = dict(enumerate(self.manifest.agents))
        seated = dict(zip(rows["seats"].tolist(), map(names.get, rows["agents"]), strict=True))
        players = [seated.get(seat) or "unknown" for seat in range(config.players)]
        return GameRecord.from_actions(config, int(rows["seeds"][0]), actions, players)

    @cached_property
    def _config(self) -> GameConfig:
        return embedded_config(self.manifest.setup.config)

    def _stored(self, number: int, names: Iterable[str]) -> Arrays:
        file = chunk_file(self.folder, number)
        rows = self.manifest.chunks[number]
        try:
            if not file.is_file():
                raise ValueError("there is no such file")
            with zipfile.ZipFile(file) as archive:
                return {name: self._array(archive, name, rows) for name in names}
        except _DAMAGE as error:
            raise AnachronyError(f"{file}: cannot be read: {error}") from None

    def _array(self, archive: zipfile.ZipFile, name: str, rows: int) -> np.ndarray:
        """Its size is checked first, so that a damaged file cannot fill the memory."""
        kind, row_shape = self.manifest.arrays[name]
        shape = (rows, *row_shape)
        dtype = np.dtype(kind)
        wrong = ValueError(f"{name} is not {dtype} of shape {shape}")
        spare = archive.getinfo(f"{name}.npy").file_size - prod(shape) * dtype.itemsize
        with archive.open(f"{name}.npy") as member:
            if not 0 < spare <= _HEADER_BYTES or np.lib.format.read_magic(member) != (1, 0):
                raise wrong
            if np.lib.format.read_array_header_1_0(member) != (shape, False, dtype):
                raise wrong
            member.seek(0)
            array = np.lib.format.read_array(member)
            if member.read(1):
                raise wrong
            return array
