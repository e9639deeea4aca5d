"""Refusing a batch that would not fit in memory, before any of it is made."""

import re
import sys
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import numpy as np

from anachrony_env.errors import AnachronyError

SMALL_BYTES = 2**26
"""Less than this is not checked, because asking the system takes as long as a small batch does."""
ROOT = Path("/")
_CGROUPS = (
    (r"^0::/(.*)", "sys/fs/cgroup", "memory.max", "anon"),
    (r"^\d+:memory:/(.*)", "sys/fs/cgroup/memory", "memory.limit_in_bytes", "total_rss"),
)


class TooLargeError(AnachronyError, MemoryError):
    """A batch that does not fit in memory."""


def free_bytes() -> int:
    """Linux grants more than this, and then kills the process. Other systems refuse or swap."""
    with suppress(OSError, KeyError):
        kilobytes = _counts(ROOT / "proc/meminfo")
        free = 1024 * (kilobytes["MemAvailable"] + kilobytes["SwapFree"])
        return max(0, min([free, *_free_in_containers()]))
    return sys.maxsize


def _counts(file: Path) -> dict[str, int]:
    return {name: int(count) for name, count in re.findall(r"(\S+?):? +(\d+)", file.read_text())}


def _free_in_containers() -> Iterator[int]:
    """What each control group above this process has left, if it has a limit."""
    for pattern, mount, limit, used in _CGROUPS:
        for own in re.findall(pattern, (ROOT / "proc/self/cgroup").read_text(), re.MULTILINE):
            for group in (Path(own), *Path(own).parents):
                folder = ROOT / mount / group
                with suppress(OSError, KeyError, ValueError):
                    yield int((folder / limit).read_text()) - _counts(folder / "memory.stat")[used]


def require_memory(games: int, bytes_each: int, what: str = "games") -> None:
    if (size := games * bytes_each) < SMALL_BYTES:
        return
    reason = "the system refuses that much"
    if size > (free := free_bytes()):
        reason = f"only {free / 1e9:,.2f} GB is free"
    else:
        with suppress(MemoryError):
            np.empty(size, np.int8)  # it is never written, so it costs nothing
            return
    raise TooLargeError(
        f"{games:,} {what} need {size / 1e9:,.2f} GB of memory, but {reason}; use smaller batches"
    )
