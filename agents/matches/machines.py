"""The software and the processor that play games. An agent's exact moves may depend on both."""

import platform
from contextlib import suppress
from functools import cache
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path

from anachrony_env import __version__


@cache
def this_machine() -> dict[str, str]:
    found = {
        "anachrony": __version__,
        "python": platform.python_version(),
        "platform": platform.platform(),
        "processor": _processor(),
    }
    for package in ("numpy", "numba", "torch"):
        with suppress(PackageNotFoundError):
            found[package] = version(package)
    return found


def _processor() -> str:
    with suppress(OSError):  # on Linux, `platform` does not know the model
        for line in Path("/proc/cpuinfo").read_text("utf-8").splitlines():
            if line.startswith("model name"):
                return line.partition(":")[2].strip()
    return platform.processor() or platform.machine()
