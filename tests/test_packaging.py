"""The wheel holds every file, needs no extra for its core, and leaves a project's names alone."""

import os
import shutil
import subprocess
import sys
import tarfile
import zipfile
from importlib import import_module
from pathlib import Path

import pytest

from anachrony_app.cli import EXTRAS

ROOT = Path(__file__).parent.parent
PACKAGES = ("anachrony_env", "agents", "training", "anachrony_app")
BUILD_FILES = ("pyproject.toml", "setup.py", "MANIFEST.in", "README.md")
PRESETS = [file.relative_to(ROOT) for file in (ROOT / "configs").glob("*.toml")]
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
BESIDE_A_PROJECT = """
import site, sys
others = len(sys.path)
site.addsitedir(sys.argv[1])
sys.path[1:] = sys.path[others:] + sys.path[1:others]  # ahead of the copy that runs the tests
import configs.mine, training.mine

assert training.__file__.startswith(sys.argv[2]), training.__file__
print(configs.mine.OWNER, training.mine.OWNER, training.load_config("quick").run.steps)
"""


def files_in(folder):
    found = (file for package in PACKAGES for file in (folder / package).rglob("*"))
    return {f.relative_to(folder) for f in found if f.is_file() and "__pycache__" not in f.parts}


def build(kind, source):
    code = f"from setuptools.build_meta import build_{kind}; build_{kind}('dist-{kind}')"
    subprocess.run([sys.executable, "-c", code], cwd=source, check=True, capture_output=True)
    return next((source / f"dist-{kind}").iterdir())


def unpack(wheel, site):
    with zipfile.ZipFile(wheel) as archive:
        archive.extractall(site)
    return site


@pytest.fixture(scope="module")
def checkout(tmp_path_factory):
    source = tmp_path_factory.mktemp("checkout")
    for file in (*files_in(ROOT), *PRESETS, *BUILD_FILES):
        (source / file).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(ROOT / file, source / file)
    return source


@pytest.fixture(scope="module")
def installed(checkout, tmp_path_factory):
    """The folder that the wheel unpacks to. It is built from the sdist, as a release's is."""
    parent = tmp_path_factory.mktemp("sdist")
    with tarfile.open(build("sdist", checkout)) as archive:
        archive.extractall(parent, filter="data")
    return unpack(build("wheel", next(parent.iterdir())), tmp_path_factory.mktemp("site"))


@pytest.fixture(scope="module")
def editable(checkout, tmp_path_factory):
    return unpack(build("editable", checkout), tmp_path_factory.mktemp("editable"))


def test_the_wheel_holds_every_file_of_the_packages_and_no_other_name(installed):
    presets = {Path("training", "presets", file.name) for file in PRESETS}
    assert files_in(installed) == files_in(ROOT) | presets
    assert {entry.name for entry in installed.iterdir() if not entry.suffix} == set(PACKAGES)


@pytest.mark.parametrize("configs_file", ["quick.toml", "__init__.py"])
@pytest.mark.parametrize("install", ["installed", "editable"])
def test_a_projects_own_folders_import_beside_ours(request, tmp_path, install, configs_file):
    for folder in ("training", "configs"):
        (tmp_path / folder).mkdir()
        (tmp_path / folder / "mine.py").write_text("OWNER = 'mine'")
    (tmp_path / "configs" / configs_file).write_text("steps = 1")
    site = request.getfixturevalue(install)
    code = site if install == "installed" else request.getfixturevalue("checkout")
    command = [sys.executable, "-c", BESIDE_A_PROJECT, site, code]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert done.stdout.split() == ["mine", "mine", "10000000"], done.stderr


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
