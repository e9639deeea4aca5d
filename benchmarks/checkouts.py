"""Running a benchmark's code on the packages of another checkout."""

import os
import subprocess
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path


@contextmanager
def served(file: str, checkout: Path, **variables: str) -> Iterator[Callable[[str], str]]:
    """Start the `serve` function of `file` there. It answers each line with a line."""
    with subprocess.Popen(
        [sys.executable, "-c", f"import runpy; runpy.run_path({file!r})['serve']()"],
        cwd=checkout,
        env=os.environ | {"PYTHONPATH": str(checkout.resolve())} | variables,
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        text=True,
    ) as process:

        def ask(line: str) -> str:
            assert process.stdin
            assert process.stdout
            print(line, file=process.stdin, flush=True)
            return process.stdout.readline()

        yield ask
