"""A component file that lists every value as a comment, ready to be filled in."""

import json
import re
from itertools import groupby

from anachrony_env.components.loader import FORMAT, Components
from anachrony_env.components.printed import Grade, Value

_HEADER = f"""\
# Component values for Anachrony. To change one, remove the # before it and write your own.
# Whatever stays commented out keeps its built-in value. Use the file as `components=`.
format = "{FORMAT.name}"
format_version = {FORMAT.version}
"""
_SECTIONS = {
    Grade.OVERRIDDEN: "Your own values.",
    Grade.STAND_IN: "Stand-ins. These are made up: copy the printed ones from your box.",
    Grade.TRANSCRIBED: "Transcribed from public sources, and not checked against a box.",
    Grade.RULEBOOK: "Stated in the rulebook.",
}


def written(value: Value) -> str:
    """A value as TOML. For numbers, text and lists of them, that is also its JSON."""
    return json.dumps(value.value, ensure_ascii=False)


def template(components: Components) -> str:
    """The least certain values come first. Those that `components` overrides stay in force."""
    lines, values = [_HEADER], components.values()
    for grade, title in _SECTIONS.items():
        graded = [value for value in values if value.grade == grade]
        lines += [f"\n## {title}\n"] if graded else []
        mark = "" if grade == Grade.OVERRIDDEN else "# "
        for _, topic in groupby(graded, lambda value: value.key.partition(".")[0]):
            lines += [*(f"{mark}{_quoted(v.key)} = {written(v)}" for v in topic), ""]
    return "\n".join(lines)


def _quoted(key: str) -> str:
    return ".".join(part if re.fullmatch(r"\w+", part) else f'"{part}"' for part in key.split("."))
