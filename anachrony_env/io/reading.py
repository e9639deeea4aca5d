"""The one place that reads users' files, however their editor saved them."""

import io
import json
import re
import tomllib
from typing import Any, NoReturn

from anachrony_env.errors import AnachronyError
from anachrony_env.io.paths import FilePath, as_path, cause_of, require_ordinary

MAX_BYTES = 16 * 2**20
MAX_TOML_BYTES = 2**20
MAX_NESTING = 32

# An unclosed string matches too, so that no input makes the scan backtrack.
_STRINGS_AND_COMMENTS = re.compile(
    r'''"""(?:[^"\\]|\\.|"(?!""))*+"*|"(?:[^"\\\n]|\\.)*+"?'''
    r"""|'''(?:[^']|'(?!''))*+'*|'[^'\n]*+'?|\#[^\n]*""",
    re.DOTALL,
)
_LONG_KEY = re.compile(rf"(?:\.[^.=,\n]*+){{{MAX_NESTING}}}")


def read_text(path: FilePath, max_bytes: int = MAX_BYTES) -> str:
    """A UTF-8, UTF-16 or UTF-32 file's text, with no byte-order mark and with plain line ends."""
    return decode(_read_bytes(path, max_bytes), path)


def decode(data: bytes, source: FilePath) -> str:
    """The text in a file's bytes, as `read_text` gives it; errors name `source`."""
    try:
        return io.TextIOWrapper(io.BytesIO(data), json.detect_encoding(data)).read()
    except UnicodeDecodeError as error:
        raise AnachronyError(
            f"{source}: byte {error.start} is not {error.encoding.upper()} text; "
            "save the file as UTF-8"
        ) from None


def _read_bytes(path: FilePath, max_bytes: int) -> bytes:
    file = as_path(path)
    try:
        require_ordinary(file)
        with file.open("rb") as stream:
            data = stream.read(min(file.stat().st_size, max_bytes) + 1)
    except (OSError, ValueError) as error:
        raise AnachronyError(f"{path}: cannot be read: {cause_of(error)}") from None
    if len(data) > max_bytes:
        raise AnachronyError(f"{path}: larger than the limit of {max_bytes:,} bytes")
    return data


def read_toml(path: FilePath) -> dict[str, Any]:
    """The tables of a TOML file. A repeated key is refused, and 2.0 is read as 2."""
    text = read_text(path, MAX_TOML_BYTES)
    _check_nesting(text, path)
    try:
        return tomllib.loads(_without_stray_characters(text), parse_float=_whole)
    except (ValueError, RecursionError) as error:
        raise AnachronyError(f"{path}: not valid TOML: {error}") from None


def _without_stray_characters(text: str) -> str:
    """Pasted text may have a byte-order mark, and no-break spaces outside its strings."""
    text = text.removeprefix("\ufeff")
    if "\xa0" not in text:
        return text
    pattern = re.compile(f"({_STRINGS_AND_COMMENTS.pattern})|\xa0", re.DOTALL)
    return pattern.sub(lambda match: match[1] or " ", text)


def parse_json(
    text: str, source: FilePath, limit: int = MAX_BYTES, whole_numbers: bool = False
) -> Any:
    """The value of a JSON text; errors name `source`. A repeated key and NaN are refused.

    With `whole_numbers`, 2.0 is read as 2, since some tools write every number with a point.
    """
    if not isinstance(text, str):
        raise AnachronyError(f"{source}: expected JSON text, not {type(text).__name__}")
    if len(text) > limit:
        raise AnachronyError(f"{source}: larger than the limit of {limit:,} bytes")
    _check_nesting(text, source)
    try:
        return json.loads(
            _without_stray_characters(text),
            object_pairs_hook=_unique,
            parse_constant=_no_constant,
            parse_float=_whole if whole_numbers else float,
        )
    except (ValueError, RecursionError) as error:
        raise AnachronyError(f"{source}: not valid JSON: {error}") from None


def _unique(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    table: dict[str, Any] = {}
    for key, value in pairs:
        if key in table:
            raise ValueError(f"the key {key!r} is given twice")
        table[key] = value
    return table


def _whole(number: str) -> float:
    digits, _, fraction = number.partition(".")
    return int(digits) if fraction and not fraction.strip("0") else float(number)


def _no_constant(name: str) -> NoReturn:
    raise ValueError(f"{name} is not a number")


def _check_nesting(text: str, source: FilePath) -> None:
    """Refuse deep nesting before parsing, because the parsers' own limits come too late.

    tomllib's time grows with the square of a dotted key's length, and from Python 3.14 json
    accepts values that are nested too deeply for our own code to walk.
    """
    bare = _STRINGS_AND_COMMENTS.sub("", text)
    depth = 0
    for bracket in re.sub(r"[^][{}]+", "", bare):
        depth += 1 if bracket in "[{" else -1
        if depth > MAX_NESTING:
            break
    if depth > MAX_NESTING or _LONG_KEY.search(bare):
        raise AnachronyError(f"{source}: nested deeper than the limit of {MAX_NESTING} levels")
