"""Writing a file so that a failure loses nothing."""

import os
import secrets
import shutil
from contextlib import suppress
from pathlib import Path

from anachrony_env.errors import AnachronyError
from anachrony_env.io.paths import FilePath, as_path, cause_of, require_ordinary


def write_atomically(path: FilePath, data: str | bytes) -> None:
    """Write a file, text as UTF-8, so that it is either wholly replaced or left as it was."""
    # A link stays a link, and what it points to is replaced.
    target = Path(os.path.realpath(as_path(path)))
    draft = target.parent / f".{secrets.token_hex(8)}.part"
    try:
        require_ordinary(target)
        stream = draft.open("xb")
        try:
            with stream:
                if target.exists():
                    with suppress(OSError):  # some disks have no permissions
                        shutil.copymode(target, draft)
                stream.write(data.encode() if isinstance(data, str) else data)
                stream.flush()
                os.fsync(stream.fileno())
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)
    except (OSError, UnicodeError) as error:
        raise AnachronyError(f"{path}: cannot be written: {cause_of(error)}") from None


def fresh_folder(folder: FilePath, *patterns: str) -> Path:
    """Make a folder if need be. It must hold no earlier files with such names."""
    path = as_path(folder)
    try:
        path.mkdir(parents=True, exist_ok=True)
    except (OSError, ValueError) as error:
        raise AnachronyError(f"{folder}: cannot be made a folder: {cause_of(error)}") from None
    for pattern in patterns:
        for earlier in path.glob(pattern):
            advice = "resume the run that wrote it, or choose another folder"
            raise AnachronyError(f"{folder}: already holds {earlier.name}; {advice}")
    return path
