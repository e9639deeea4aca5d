"""Names, in any of the ways that people spell them."""

import re
import unicodedata
from collections.abc import Mapping
from difflib import get_close_matches
from typing import Any

from anachrony_env.errors import AnachronyError, unknown
from anachrony_env.native.record import Names, labels

_FEW = 4
"""Up to so many choices are all named, if none is like the name that was given."""
_TITLE = re.compile(
    r"^(?:(?:the_)?path_of|patriarch|matriarch|captain|treasure_hunter|patron|librarian|shepherd"
    r"|high_sunwalker)_"
)
# Not `str.isprintable`, which also refuses the joiners and tags inside emoji and in many scripts,
# wide spaces, and every letter that is newer than this Python.
_CONTROLS = re.compile(
    r"[\x00-\x1f\x7f-\x9f\u2028\u2029"  # These act on a terminal, or end the line.
    r"\u202a-\u202e\u2066-\u206f\ufff9-\ufffb"  # These reorder or hide the text that follows.
    r"\ud800-\udfff\ufffe\uffff]"  # UTF-8 or XML cannot hold these.
)


def normalise(name: str) -> str:
    """A name as the project spells it: "Path of Harmony" is `harmony`, "Captain Wolfe" `wolfe`."""
    plain = re.sub("['`\u2018\u2019]", "", unicodedata.normalize("NFKC", name)).casefold()
    return _TITLE.sub("", re.sub(r"[\s_\-\u2010-\u2015]+", "_", plain).strip("_"))


def letters(name: str) -> str:
    """What all the spellings of a name have in common."""
    return normalise(name).removeprefix("the_").replace("_", "")


def printable(text: str) -> str:
    """The text with a space for each control character and direction override."""
    return _CONTROLS.sub(" ", text)


def lookup(
    kind: str, name: object, names: Names, error: type[AnachronyError] = AnachronyError
) -> str:
    """The one of `names` that `name` means. Otherwise raises `error`, with the nearest."""
    choices = labels(names)
    if not isinstance(name, str):
        raise error(unknown(kind, name, choices))
    if name in choices:
        return name
    wanted = letters(name)
    for choice in choices:
        if letters(choice) == wanted:
            return choice
    if 1 < len(choices) <= _FEW and not get_close_matches(wanted[:80], choices, cutoff=0.4):
        raise error(f"unknown {kind} {name[:80]!r}; the choices are {', '.join(choices)}")
    # The nearest name is judged on the normalised spelling, but the message quotes the user's.
    hint = unknown(kind, normalise(name[:80]), choices).rpartition(";")[2] if choices else ""
    raise error(f"unknown {kind} {name[:80]!r};{hint}".rstrip(";"))


def normalise_keys(
    table: Mapping[Any, Any],
    keys: Names,
    kind: str = "key",
    error: type[AnachronyError] = AnachronyError,
    prefix: str = "",
) -> dict[str, Any]:
    """The table under the `keys` that its own keys mean. An unknown or repeated one is refused."""
    spelt: dict[str, Any] = {}
    for written, value in table.items():
        key = lookup(kind, written, keys, error)
        if key in spelt:
            raise error(f"{prefix}{key}: given twice, in different spellings")
        spelt[key] = value
    return spelt
