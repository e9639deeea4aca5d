"""Writing a run's files while it trains, when the disk may be full or a file held open."""

import sys
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

from anachrony_env import AnachronyError
from anachrony_env.io.paths import cause_of
from anachrony_env.io.writing import write_atomically


class Outputs:
    """A write that fails is reported once and tried again later, so that training goes on."""

    def __init__(self, say: Callable[[str], None]) -> None:
        self._say = say
        self.waiting: dict[str, Callable[[], None]] = {}
        """The latest write of each file that is out of date."""

    def write(self, name: str, action: Callable[[], None]) -> None:
        try:
            action()
        except (AnachronyError, OSError) as error:
            if name not in self.waiting:
                self._say(f"{error}. The run goes on without it for now.")
            self.waiting[name] = action
        else:
            self.waiting.pop(name, None)

    def retry(self) -> None:
        for name, action in list(self.waiting.items()):
            self.write(name, action)


class GrowingFile:
    """A file that is only added to, and that is whole again after a write has failed half-way."""

    def __init__(self, path: Path, outputs: Outputs) -> None:
        self._path, self._outputs = path, outputs
        self._parts: list[bytes] = []
        self._written = 0

    def write(self, data: bytes) -> None:
        self._parts.append(data)
        self._outputs.write(self._path.name, self._catch_up)

    def _catch_up(self) -> None:
        """Append what is new. The first time, and after a failure, replace the whole file."""
        written, self._written = self._written, 0
        try:
            if written:
                with self._path.open("ab") as file:
                    file.writelines(self._parts[written:])
            else:
                self._path.parent.mkdir(exist_ok=True)
                write_atomically(self._path, b"".join(self._parts))
        except OSError as error:
            raise AnachronyError(f"{self._path}: cannot be written: {cause_of(error)}") from None
        self._written = len(self._parts)


class Messages:
    """The standard error stream, which may lead to the same full disk. A lost line ends no run."""

    def __init__(self) -> None:
        self._stream = sys.stderr

    def write(self, text: str) -> None:
        with suppress(OSError):
            self._stream.write(text)

    def flush(self) -> None:
        with suppress(OSError):
            self._stream.flush()

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)
