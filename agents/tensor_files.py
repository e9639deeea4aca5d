"""Arrays and a JSON header in one safetensors file, written whole and checked when read."""

import hashlib
import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save

from anachrony_env import ENCODING_VERSION, AnachronyError
from anachrony_env.io.paths import FilePath
from anachrony_env.io.reading import parse_json
from anachrony_env.io.writing import write_atomically

Arrays: TypeAlias = dict[str, NDArray[Any]]

FORMAT_VERSION = 1
MAX_BYTES = 2**32
_HEADER = "anachrony"
"""One metadata key holds everything, because safetensors writes several in no fixed order."""


class CheckpointError(AnachronyError):
    """A checkpoint that cannot be read, or that does not fit."""


def write_tensors(
    path: FilePath, format_name: str, arrays: Mapping[str, NDArray[Any]], header: Mapping[str, Any]
) -> None:
    packed = {name: np.asarray(array, order="C") for name, array in arrays.items()}
    whole = {
        "format": format_name,
        "format_version": FORMAT_VERSION,
        "encoding_version": ENCODING_VERSION,
        "checksum": _checksum(packed),
        **header,
    }
    write_atomically(path, save(packed, {_HEADER: json.dumps(whole, allow_nan=False)}))


def read_tensors(path: Path, format_name: str) -> tuple[Arrays, dict[str, Any]]:
    if not path.is_file():
        raise CheckpointError(f"{path}: there is no such file")
    if path.stat().st_size > MAX_BYTES:
        raise CheckpointError(f"{path}: larger than the limit of {MAX_BYTES:,} bytes")
    try:
        with safe_open(path, "np") as file:
            text, names = (file.metadata() or {}).get(_HEADER, "{}"), file.keys()
            arrays = {name: file.get_tensor(name) for name in names}
    except (SafetensorError, OSError, TypeError, ValueError, AttributeError) as error:
        raise CheckpointError(f"{path}: truncated, or not a safetensors file ({error})") from None
    header = parse_json(text, path)
    if not isinstance(header, dict) or header.get("format") != format_name:
        raise CheckpointError(f"{path}: a safetensors file, but not of the format {format_name}")
    for key, known in (("format_version", FORMAT_VERSION), ("encoding_version", ENCODING_VERSION)):
        if header.get(key) != known:
            raise CheckpointError(
                f"{path}: its {key} is {header.get(key)!r:.40}, but this release reads {known}"
            )
    if header.get("checksum") != _checksum(arrays):
        raise CheckpointError(f"{path}: damaged: its arrays do not match their checksum")
    return arrays, header


def _checksum(arrays: Arrays) -> str:
    digest = hashlib.sha256()
    for name in sorted(arrays):
        digest.update(f"{name} {arrays[name].dtype.str} {arrays[name].shape}".encode())
        digest.update(arrays[name].tobytes())
    return digest.hexdigest()
