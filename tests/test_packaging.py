"""The wheel holds every file, and its core runs with none of the extras."""

import os
import shutil
import subprocess
import sys
import zipfile
from importlib import import_module
from pathlib import Path

import pytest

from anachrony_app.cli import EXTRAS

ROOT = Path(__file__).parent.parent
PACKAGES = ("anachrony_env", "agents", "training", "anachrony_app", "configs")
CORE_ONLY = f"""
import sys
sys.modules.update(dict.fromkeys({list(EXTRAS)}))
import anachrony_env as an
from anachrony_app.cli import main

assert an.__file__.startswith(sys.path[1]), an.__file__
env = an.env(render_mode="ansi")
env.reset(seed=0)
assert "Era 1" in env.render()
main(sys.argv[1:])
"""


def files_in(folder):
    found = (file for package in PACKAGES for file in (folder / package).rglob("*"))
    return {f.relative_to(folder) for f in found if f.is_file() and "__pycache__" not in f.parts}


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    """The folder that the wheel unpacks to."""
    source, site = tmp_path_factory.mktemp("source"), tmp_path_factory.mktemp("site")
    for file in {*files_in(ROOT), Path("pyproject.toml"), Path("README.md")}:
        (source / file).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(ROOT / file, source / file)
    build = "from setuptools.build_meta import build_wheel; build_wheel('dist')"
    subprocess.run([sys.executable, "-c", build], cwd=source, check=True, capture_output=True)
    with zipfile.ZipFile(next((source / "dist").glob("*.whl"))) as wheel:
        wheel.extractall(site)
    return site


def test_the_wheel_holds_every_file_of_the_packages(installed):
    assert files_in(installed) == files_in(ROOT)


@pytest.mark.parametrize(
    ("line", "status", "says"),
    [
        ("solo heuristic --games 2", 0, "2 games"),
        ("solo champion --games 2", 0, "2 games"),
        ("train quick", 1, "pip install 'anachrony[train]'"),
        ("play --save game.json", 1, "pip install 'anachrony[ui]'"),
    ],
)
def test_the_core_runs_without_the_extras(installed, tmp_path, line, status, says):
    done = subprocess.run(
        [sys.executable, "-c", CORE_ONLY, *line.split()],
        cwd=tmp_path,
        env=os.environ | {"PYTHONPATH": str(installed)},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    )
    assert (done.returncode, says in done.stdout) == (status, True), done.stdout


@pytest.mark.parametrize("name", ["anachrony_env", "agents", "training"])
def test_every_public_name_exists_and_is_listed(name):
    package = import_module(name)
    assert [n for n in package.__all__ if not hasattr(package, n) or n not in dir(package)] == []
