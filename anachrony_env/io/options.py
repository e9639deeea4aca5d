"""Reading the values that users type for options."""

import re
import tomllib
from typing import Any

_CONSTANTS = {"true": True, "false": False, "True": True, "False": False, "None": None}
_SHORT_DECIMAL = re.compile(r"[+-]?(\.[0-9]+|[0-9]+\.)([eE][+-]?[0-9]+)?")
_ENTRY = re.compile(r"""("(?:[^"\\]|\\.)*+"|'[^']*+'|[^\s\[\]{},=][^\[\]{},=]*+)(\s*=)?""")
"""A single value in a list or a table, or a key with its sign."""


def option_value(text: str) -> Any:
    """What a user typed after `key=`, as TOML or Python writes it. Text needs no quotes."""
    if not text.lstrip().startswith(("[", "{")):
        return _single_value(text)
    entries: dict[str, Any] = {}

    def numbered(entry: re.Match[str]) -> str:
        if entry[2]:
            return entry[0]
        number = f"{len(entries)}.0"
        entries[number] = _single_value(entry[1].strip())
        return number

    # TOML reads the brackets, with a number standing in for each entry.
    try:
        brackets = _ENTRY.sub(numbered, text)
        return tomllib.loads(f"value = {brackets}", parse_float=entries.__getitem__)["value"]
    except (ValueError, RecursionError):
        return text


def _single_value(text: str) -> Any:
    word = text.strip()
    if word in _CONSTANTS:
        return _CONSTANTS[word]
    if _SHORT_DECIMAL.fullmatch(word):
        return float(word)
    if not re.fullmatch(r"""[\w.+-]+|".*"|'.*'""", word, re.DOTALL):
        return text  # TOML would drop what follows a `#`
    try:
        value = tomllib.loads(f"value = {word}")["value"]
    except (ValueError, RecursionError):
        return text
    return value if isinstance(value, str | int | float) else text  # a date stays text


def typed_names(text: str) -> list[str]:
    """The names in `a,b` or `[a,b]`. `None` alone is no name, and in a list it is `any`."""
    value = option_value(text)
    if isinstance(value, list):
        return ["any" if name is None else str(name) for name in value]
    names = [] if value is None else str(value).split(",")
    return [name.strip() for name in names if name.strip()]
