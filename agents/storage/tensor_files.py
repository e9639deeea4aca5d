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
from anachrony_env.io.formats import Format
from anachrony_env.io.paths import FilePath
from anachrony_env.io.reading import parse_json
from anachrony_env.io.writing import write_atomically

Arrays: TypeAlias = dict[str, NDArray[Any]]

MAX_BYTES = 2**32
_HEADER = "anachrony"
"""One metadata key holds everything, because safetensors writes several in no fixed order."""


class CheckpointError(AnachronyError):
    """A checkpoint that cannot be read, or that does not fit."""


def write_tensors(
    path: FilePath, stored: Format, arrays: Mapping[str, NDArray[Any]], header: Mapping[str, Any]
) -> None:
    packed = {name: np.asarray(array, order="C") for name, array in arrays.items()}
    whole = {
        **stored.header,
        "encoding_version": ENCODING_VERSION,
        "checksum": checksum_of(packed),
        **header,
    }
    write_atomically(path, save(packed, {_HEADER: json.dumps(whole, allow_nan=False)}))


def read_tensors(path: Path, stored: Format) -> tuple[Arrays, dict[str, Any]]:
    """The arrays and the header. A migration finds the arrays in the header, under `arrays`."""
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
    if not isinstance(header, dict) or header.get("format") != stored.name:
        raise CheckpointError(f"{path}: a safetensors file, but not of the format {stored.name}")
    try:
        # This comes first, since a later version may work out its checksum in another way.
        stored.version_in(header)
        if (encoding := header.get("encoding_version")) != ENCODING_VERSION:
            raise AnachronyError(
                f"its encoding_version is {encoding!r:.40}, "
                f"but this release reads {ENCODING_VERSION}"
            )
        if header.get("checksum") != checksum_of(arrays):
            raise AnachronyError("damaged: its arrays do not match their checksum")
        contents = stored.read(header | {"arrays": arrays})
    except AnachronyError as error:
        raise CheckpointError(f"{path}: {error}") from None
    return contents.pop("arrays"), contents


def array_of(tensor: Any) -> NDArray[Any]:
    """A copy of a torch tensor. NumPy has no bfloat16, which float32 holds exactly."""
    exact = tensor.float() if str(tensor.dtype) == "torch.bfloat16" else tensor
    return np.array(exact.detach().cpu().numpy())


def arrays_of(module: Any) -> Arrays:
    """A copy of a torch module's state."""
    # `torch.compile` wraps a module, and puts the wrapper's name for it into every key.
    state = module.state_dict()
    return {key.replace("_orig_mod.", ""): array_of(value) for key, value in state.items()}


def checksum_of_modules(*modules: Any) -> str:
    numbered = enumerate(map(arrays_of, modules))
    return checksum_of({f"{n}.{key}": arrays[key] for n, arrays in numbered for key in arrays})


def checksum_of(arrays: Arrays) -> str:
    digest = hashlib.sha256()
    for name in sorted(arrays):
        digest.update(f"{name} {arrays[name].dtype.str} {arrays[name].shape}".encode())
        digest.update(arrays[name].tobytes())
    return digest.hexdigest()
