"""The one place that reads users' files, however their editor saved them."""

import codecs
import json
import re
import tomllib
from typing import Any, NoReturn

from anachrony_env.errors import AnachronyError
from anachrony_env.io.paths import FilePath, as_path, cause_of, require_ordinary

MAX_BYTES = 16 * 2**20
MAX_TOML_BYTES = 2**20
MAX_NESTING = 32

# UTF-32 comes first, because its little-endian mark starts with UTF-16's.
_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
# With no mark, the zero bytes around the first character give the encoding away.
_ZEROS = (
    (rb"\0\0\0.", "utf-32-be"),
    (rb".\0\0\0", "utf-32-le"),
    (rb"\0.", "utf-16-be"),
    (rb".\0", "utf-16-le"),
)
# An unclosed string matches too, so that no input makes the scan backtrack.
_STRINGS_AND_COMMENTS = re.compile(
    r'''"""(?:[^"\\]|\\.|"(?!""))*+"*|"(?:[^"\\\n]|\\.)*+"?'''
    r"""|'''(?:[^']|'(?!''))*+'*|'[^'\n]*+'?|\#[^\n]*""",
    re.DOTALL,
)
_LONG_KEY = re.compile(rf"(?:\.[^.=,\n]*+){{{MAX_NESTING}}}")


# Path's own raises on such a name


def read_text(path: FilePath, max_bytes: int = MAX_BYTES) -> str:
    """A UTF-8, UTF-16 or UTF-32 file's text, with no byte-order mark and with plain line ends."""
    return decode(_read_bytes(path, max_bytes), path)


def decode(data: bytes, source: FilePath) -> str:
    """The text in a file's bytes, as `read_text` gives it; errors name `source`."""
    marked = (encoding for mark, encoding in _MARKS if data.startswith(mark))
    unmarked = (encoding for zeros, encoding in _ZEROS if re.match(zeros, data, re.DOTALL))
    encoding = next(marked, None) or next(unmarked, "utf-8")
    try:
        text = data.decode(encoding)
    except UnicodeDecodeError as error:
        raise AnachronyError(
            f"{source}: byte {error.start} is not {encoding.upper()} text; save the file as UTF-8"
        ) from None
    return text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")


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
    """The tables of a TOML file. A repeated key is refused."""
    text = read_text(path, MAX_TOML_BYTES)
    _check_nesting(text, path)
    try:
        return tomllib.loads(_plain_spaces(text))
    except (ValueError, RecursionError) as error:
        raise AnachronyError(f"{path}: not valid TOML: {error}") from None


def _plain_spaces(text: str) -> str:
    """Text pasted from a web page has no-break spaces, which the parsers take only in strings."""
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
            _plain_spaces(text.removeprefix("\ufeff")),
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
    """Refuse before parsing: the parsers recurse on brackets, and are quadratic in a dotted key."""
    bare = _STRINGS_AND_COMMENTS.sub("", text)
    depth = 0
    for bracket in re.sub(r"[^][{}]+", "", bare):
        depth += 1 if bracket in "[{" else -1
        if depth > MAX_NESTING:
            break
    if depth > MAX_NESTING or _LONG_KEY.search(bare):
        raise AnachronyError(f"{source}: nested deeper than the limit of {MAX_NESTING} levels")
