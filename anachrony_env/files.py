"""The one place that reads users' files, however their editor saved them."""

import codecs
import json
import os
import re
import secrets
import shutil
import tomllib
import unicodedata
from collections.abc import Iterator, Mapping
from contextlib import suppress
from itertools import count
from pathlib import Path
from typing import Any, NoReturn, TypeAlias

from anachrony_env.errors import AnachronyError, unknown
from anachrony_env.native.record import Names, labels

FilePath: TypeAlias = str | os.PathLike[str]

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
_TITLE = re.compile(
    r"^(?:(?:the_)?path_of|patriarch|matriarch|captain|treasure_hunter|patron|librarian|shepherd"
    r"|high_sunwalker)_"
)


def as_path(path: FilePath) -> Path:
    """The path with its `~` expanded. A name such as `~draft.json` stays as it is."""
    if not isinstance(path, str | os.PathLike):
        raise AnachronyError(f"expected the name of a file or folder, not {path!r:.60}")
    if "\0" in (name := os.fsdecode(path)):
        raise AnachronyError(f"the name {name!r:.60} cannot be read: it holds a null character")
    return Path(os.path.expanduser(name))  # noqa: PTH111  # Path's own raises on such a name


def numbered(path: Path) -> Iterator[Path]:
    """`study.html`, `study-2.html` and so on, for an output that must replace nothing."""
    yield path
    for number in count(2):
        yield path.with_stem(f"{path.stem}-{number}")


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
        _require_ordinary(file)
        with file.open("rb") as stream:
            data = stream.read(min(file.stat().st_size, max_bytes) + 1)
    except (OSError, ValueError) as error:
        raise AnachronyError(f"{path}: cannot be read: {_cause(error)}") from None
    if len(data) > max_bytes:
        raise AnachronyError(f"{path}: larger than the limit of {max_bytes:,} bytes")
    return data


def _require_ordinary(file: Path) -> None:
    """Reading a pipe or a device could wait for ever, and replacing one would destroy it."""
    if file.exists() and not file.is_file():
        raise OSError("it is a folder" if file.is_dir() else "it is not an ordinary file")


def _cause(error: Exception) -> str:
    return str(getattr(error, "strerror", None) or error)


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


def check_format(data: object, name: str, version: int, required: bool = True) -> dict[str, Any]:
    """A file's table without its `format` and `format_version`, which this release must know."""
    if not isinstance(data, Mapping):
        raise AnachronyError(f"expected a table of keys, not {data!r:.60}")
    heading = {k: v for k, v in data.items() if letters(str(k)) in ("format", "formatversion")}
    header: dict[str, Any] = {} if required else {"format": name, "format_version": version}
    header |= respelt(heading, ("format", "format_version"))
    kind, number = header.get("format"), header.get("format_version")
    if not isinstance(kind, str) or letters(kind) != letters(name):
        raise AnachronyError(f"format: expected {name!r}, not {kind!r:.60}")
    if type(number) is not int or number < 1:
        raise AnachronyError(f"format_version: expected a whole number from 1, not {number!r:.60}")
    if number > version:
        raise AnachronyError(f"format_version: this release reads up to {version}; upgrade it")
    return {key: value for key, value in data.items() if key not in heading}


def write_atomically(path: FilePath, data: str | bytes) -> None:
    """Write a file, text as UTF-8, so that it is either wholly replaced or left as it was."""
    # A link stays a link, and what it points to is replaced.
    target = Path(os.path.realpath(as_path(path)))
    draft = target.parent / f".{secrets.token_hex(8)}.part"
    try:
        _require_ordinary(target)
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
        raise AnachronyError(f"{path}: cannot be written: {_cause(error)}") from None


def normalise(name: str) -> str:
    """A name as the project spells it: "Path of Harmony" is `harmony`, "Captain Wolfe" `wolfe`."""
    plain = re.sub("['`\u2018\u2019]", "", unicodedata.normalize("NFKC", name)).casefold()
    return _TITLE.sub("", re.sub(r"[\s_\-\u2010-\u2015]+", "_", plain).strip("_"))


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
    # The nearest name is judged on the normalised spelling, but the message quotes the user's.
    hint = unknown(kind, normalise(name[:80]), choices).rpartition(";")[2] if choices else ""
    raise error(f"unknown {kind} {name[:80]!r};{hint}".rstrip(";"))


def respelt(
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


def letters(name: str) -> str:
    """What all the spellings of a name have in common."""
    return normalise(name).removeprefix("the_").replace("_", "")
