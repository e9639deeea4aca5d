"""A folder of exported games: `dataset.json`, and the chunks of arrays that it lists."""

import json
import zipfile
import zlib
from collections.abc import Iterator
from dataclasses import asdict, dataclass
from io import BytesIO
from math import prod
from pathlib import Path
from typing import Annotated

import numpy as np
from pydantic import Field

from agents.checkpoints.tensor_files import Arrays
from agents.datasets.trajectories import DTYPES
from agents.matches.outcomes import Count, Failure, Text
from agents.matches.stored import RecordedSetup, read_checked, without_forfeits
from anachrony_env import AnachronyError
from anachrony_env.io.formats import Format
from anachrony_env.io.paths import FilePath, as_path
from anachrony_env.io.reading import MAX_BYTES
from anachrony_env.io.writing import write_atomically

FORMAT = Format("anachrony-dataset", [without_forfeits])
MANIFEST = "dataset.json"
MAX_CHUNK = 2**20
_HEADER_BYTES = 2**12
_DAMAGE = (OSError, ValueError, KeyError, EOFError, RuntimeError, zipfile.BadZipFile, zlib.error)

Width = Annotated[int, Field(ge=1, le=2**13)]


@dataclass(frozen=True)
class Manifest:
    version: Text
    encoding_version: Count
    """The `ENCODING_VERSION` of its observations and action ids."""
    setup: RecordedSetup
    agents: tuple[Text, ...]
    reward: Text
    observation_size: Width
    action_count: Width
    games: Count = 0
    chunks: tuple[Annotated[int, Field(ge=1, le=2 * MAX_CHUNK)], ...] = ()
    """The number of rows in each."""
    failures: tuple[Failure, ...] = ()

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
    """What `export` wrote. Iterating reads one chunk at a time, as arrays by name."""

    def __init__(self, folder: FilePath) -> None:
        self.folder = as_path(folder)
        self.manifest = read_checked(self.folder / MANIFEST, Manifest, FORMAT, MAX_BYTES)

    @property
    def rows(self) -> int:
        return sum(self.manifest.chunks)

    def __len__(self) -> int:
        return len(self.manifest.chunks)

    def __iter__(self) -> Iterator[Arrays]:
        return (self[number] for number in range(len(self)))

    def __getitem__(self, number: int) -> Arrays:
        number = range(len(self))[number]
        file, rows = chunk_file(self.folder, number), self.manifest.chunks[number]
        try:
            if not file.is_file():
                raise ValueError("there is no such file")
            with zipfile.ZipFile(file) as archive:
                return {name: self._array(archive, name, rows) for name in DTYPES}
        except _DAMAGE as error:
            raise AnachronyError(f"{file}: cannot be read: {error}") from None

    def _array(self, archive: zipfile.ZipFile, name: str, rows: int) -> np.ndarray:
        """Its size is checked first, so that a damaged file cannot fill the memory."""
        widths = {
            "observations": self.manifest.observation_size,
            "masks": self.manifest.action_count,
        }
        shape = (rows, widths[name]) if name in widths else (rows,)
        dtype = np.dtype(DTYPES[name])
        wrong = ValueError(f"{name} is not {dtype} of shape {shape}")
        spare = archive.getinfo(f"{name}.npy").file_size - prod(shape) * dtype.itemsize
        with archive.open(f"{name}.npy") as member:
            if not 0 < spare <= _HEADER_BYTES or np.lib.format.read_magic(member) != (1, 0):
                raise wrong
            if np.lib.format.read_array_header_1_0(member) != (shape, False, dtype):
                raise wrong
            return np.frombuffer(bytearray(member.read()), dtype).reshape(shape)
