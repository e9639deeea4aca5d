"""Stored formats. Each has its own name, its own version, and a migration from every older one."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

from anachrony_env.errors import AnachronyError
from anachrony_env.io.plain import plain
from anachrony_env.io.spelling import letters, normalise_keys

Migration: TypeAlias = Callable[[dict[str, Any]], dict[str, Any]]
"""Turns the contents of one version, without the header, into those of the next."""

_HEADER_KEYS = ("format", "format_version")


@dataclass(frozen=True)
class Format:
    """A format changes by gaining a migration, so its version cannot rise without one."""

    name: str
    migrations: Sequence[Migration] = ()

    @property
    def version(self) -> int:
        return len(self.migrations) + 1

    @property
    def header(self) -> dict[str, Any]:
        """The keys that a file of this format starts with."""
        return {"format": self.name, "format_version": self.version}

    def read(self, data: object, header_required: bool = True) -> dict[str, Any]:
        """A file's table without its header, brought up to the present version.

        A file that may lack its header, and does, is of version 1: it was valid when written.
        """
        if not isinstance(data, Mapping):
            raise AnachronyError(f"expected a table of keys, not {data!r:.60}")
        wanted = {letters(key) for key in _HEADER_KEYS}
        written = {key: value for key, value in data.items() if letters(str(key)) in wanted}
        header: dict[str, Any] = {} if header_required else self.header | {"format_version": 1}
        version = self.version_in(header | normalise_keys(written, _HEADER_KEYS))
        contents = {key: value for key, value in data.items() if key not in written}
        for migrate in self.migrations[version - 1 :]:
            contents = migrate(contents)
        return contents

    def version_in(self, header: Mapping[str, Any]) -> int:
        """The version of a file with this header, if this release can read it."""
        name, version = header.get("format"), plain(header.get("format_version"))
        if not isinstance(name, str) or letters(name) != letters(self.name):
            raise AnachronyError(f"format: expected {self.name!r}, not {name!r:.60}")
        if type(version) is not int or version < 1:
            raise AnachronyError(
                f"format_version: expected a whole number from 1, not {version!r:.60}"
            )
        if version > self.version:
            raise AnachronyError(
                f"format_version: this release reads up to {self.version}, "
                "and the file is from a later one; upgrade anachrony"
            )
        return version
