"""In CI a test that would be skipped fails, and the core tests do not need Linux."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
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
        cwd=ROOT,
        env=os.environ | {"CI": ci},
        capture_output=True,
        text=True,
    )
    assert (done.returncode != 0, "skipped in CI" in done.stdout) == (fails, fails), done.stdout


COLLECT_WITHOUT_POSIX = """
import os, signal, sys
import filelock, numba, pytest, scipy.stats  # these have their own code for each system

for name in ("SIGKILL", "SIGALRM", "SIGHUP", "SIGUSR1", "pthread_kill", "setitimer"):
    vars(signal).pop(name, None)
for name in ("fork", "getuid", "killpg", "register_at_fork", "sched_getaffinity", "setsid"):
    vars(os).pop(name, None)
sys.modules.update(dict.fromkeys(("fcntl", "grp", "pwd", "resource", "termios")))
sys.exit(pytest.main(["--collect-only", "-p", "no:cacheprovider", *sys.argv[1:]]))
"""


def test_what_the_other_systems_run_is_collected_without_posix():
    workflow = (ROOT / ".github/workflows/test.yml").read_text("utf-8")
    (paths,) = re.findall(r"^ +(tests/native .*)", workflow, re.MULTILINE)
    command = [sys.executable, "-c", COLLECT_WITHOUT_POSIX, *paths.split()]
    done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout[-3000:] + done.stderr
