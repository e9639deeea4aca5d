"""Checking what a file holds against a pydantic model or a dataclass."""

from collections.abc import Callable
from functools import lru_cache
from typing import Any, TypeVar, cast

from pydantic import TypeAdapter, ValidationError

from anachrony_env.errors import AnachronyError
from anachrony_env.io.spelling import printable

T = TypeVar("T")
_adapter: Callable[[Any], TypeAdapter[Any]] = lru_cache(maxsize=64)(TypeAdapter)
"""Making one takes milliseconds, and a long run is resumed from thousands of files."""


def validated(
    kind: type[T],
    data: object,
    error: type[AnachronyError] = AnachronyError,
    prefix: str = "",
    context: object = None,
) -> T:
    """`data` as a `kind`. Otherwise raises `error`: `prefix`, the first wrong key and the cause."""
    try:
        return cast(T, _adapter(kind).validate_python(data, context=context))
    except ValidationError as failure:
        first = failure.errors()[0]
        key = prefix + ".".join(f"{part!s:.80}" for part in first["loc"])
        cause = first["msg"]
        if first["type"] == "value_error":  # our own validators already quote the value
            cause = cause.removeprefix("Value error, ")
        elif not isinstance(first["input"], dict):
            cause += f", not {first['input']!r:.60}"
        raise error(printable(f"{key.rstrip('.: ')}: {cause}")) from None
