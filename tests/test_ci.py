"""In CI, a test that would be skipped fails."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

BROWSER = "@pytest.mark.skipif(True, reason='needs Chromium')\ndef test_it(): pass"
CUDA = BROWSER.replace("Chromium", "a CUDA device")
SYSTEM = """
from unittest import mock
with mock.patch("sys.platform", "win32"), mock.patch("os.name", "nt"):
    from tests.systems import needs_linux, needs_posix
@needs_linux
def test_proc(): assert False
@needs_posix
def test_fork(): assert False
"""
EXTRA = "pytest.importorskip('not_installed')"


@pytest.mark.parametrize(
    ("ci", "source", "fails"),
    [
        ("true", BROWSER, True),
        ("true", EXTRA, True),
        ("true", CUDA, False),
        ("true", SYSTEM, False),
        ("", BROWSER, False),
    ],
    ids=["browser", "extra", "cuda", "system", "outside CI"],
)
def test_only_a_missing_gpu_or_system_excuses_a_skip(tmp_path, ci, source, fails):
    (tmp_path / "test_sample.py").write_text(f"import pytest\n{source}\n")
    done = subprocess.run(
        [sys.executable, "-m", "pytest", "-p", "tests.conftest", tmp_path],
        cwd=Path(__file__).parents[1],
        env=os.environ | {"CI": ci},
        capture_output=True,
        text=True,
    )
    assert (done.returncode != 0, "skipped in CI" in done.stdout) == (fails, fails), done.stdout
