"""An agent's name with options after it, as in `runs/mine@32,network=mine:Net,label=Mine`."""

import json
import os
import re
from collections.abc import Container
from pathlib import Path
from typing import Any, NamedTuple

from anachrony_env import AnachronyError
from anachrony_env.io.options import option_value
from anachrony_env.io.paths import as_path

_KEY = r",\s*([^\W\d]\w*)="
_ENCLOSED = r""""(?:[^"\\]|\\.)*"|'[^']*'|\{[^{}]*\}|\[[^\[\]]*\]"""
_OPTION = re.compile(rf"{_KEY}({_ENCLOSED}|.*?)(?={_KEY}|\Z)", re.DOTALL)


class AgentSpec(NamedTuple):
    name: str
    written: dict[str, str]
    """Each option's value as it is written."""

    @classmethod
    def parse(
        cls, text: str, folder: Path = Path(), keys: Container[str] | None = None
    ) -> "AgentSpec":
        """The options start at the first `,key=`, unless that is part of a file's name.

        For a file that may be gone, `keys` says which options to expect.
        """
        found = re.finditer(_KEY, text)
        ends = [*(key.start() for key in found if keys is None or key[1] in keys), len(text)]
        # Path's own test raises on a long name.
        files = (end for end in ends[:0:-1] if os.path.exists(folder / file_of(text[:end])))  # noqa: PTH110
        end, written = next(files, ends[0]), {}
        for match in _OPTION.finditer(text, end):
            if match[1] in written:
                raise AnachronyError(f"{text:.300}: the option {match[1]!r} is given twice")
            written[match[1]] = match[2]
        return cls(text[:end], written)

    @property
    def options(self) -> dict[str, Any]:
        return {key: option_value(text) for key, text in self.written.items()}

    def text(self, key: str) -> str:
        """An option that is text, even if it looks like a number."""
        value = option_value(self.written[key])
        return value if isinstance(value, str) else self.written[key]

    def with_text(self, key: str, text: str) -> "AgentSpec":
        is_plain = option_value(text) == text and not re.search(_KEY, text)
        written = text if is_plain else json.dumps(text, ensure_ascii=False)
        return self._replace(written=self.written | {key: written})

    def __str__(self) -> str:
        return self.name + "".join(f",{key}={text}" for key, text in self.written.items())


def file_of(name: str) -> Path:
    """The file that `bot.py:Bot` or `net.safetensors@9` would be read from."""
    return as_path(re.sub(r"(:\w+)?(@-?\d+)*$", "", name, count=1))
