"""A unit's key follows everything that is compiled into it, and nothing else."""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest

import anachrony_env as an
from anachrony_env.native.unit import Unit
from tests.systems import needs_posix

SOURCE = """
from enum import IntEnum

from anachrony_env.native.dispatch import AnyHook, ExclusiveHook
from anachrony_env.native.record import Int8s, Int32s, Record, number

LIMIT = 40
PRICES = (3, 4)

class Colour(IntEnum):
    RED = 1

class Purse(Record):
    coins: int = number(0, 99)

@AnyHook
def is_rich(purse: Purse) -> bool:
    return False

@is_rich.on(2)
def has_many(purse: Purse) -> bool:
    return purse.coins > LIMIT

def weigh(first: int = 6, second: int = 0) -> int:
    return 7 * first + 1000 * second + PRICES[0]

def count(raw: Int8s) -> int:
    return len(raw)

def entry(purse: Purse, raw: Int8s) -> int:
    return weigh(second=Colour.RED) + is_rich(5, purse) + count(raw)
"""


def key_of(source):
    names = {"__name__": "sample"}
    exec(compile(source, "sample.py", "exec"), names)
    return Unit("sample", [names["entry"]]).key


def test_the_same_source_has_the_same_key():
    assert key_of(SOURCE) == key_of(SOURCE + "UNUSED = 1")


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("7 *", "8 *"),
        ("1000 *", "1001 *"),
        ("7 *", "7 +"),
        ("LIMIT = 40", "LIMIT = 41"),
        ("(3, 4)", "(5, 4)"),
        ("RED = 1", "RED = 2"),
        ("number(0, 99)", "number(0, 999)"),
        ("int = 6", "int = 5"),
        ("weigh(second=", "weigh( first="),
        (": Int8s", ": Int32s"),
        ("on(2)", "on(2, 3)"),
        ("@AnyHook", "@ExclusiveHook"),
    ],
)
def test_an_edit_changes_the_key(old, new):
    assert key_of(SOURCE.replace(old, new)) != key_of(SOURCE)


def test_a_global_is_followed_from_a_long_function():
    names = [f"N{index}" for index in range(300)]
    source = "".join(f"{name} = 0\n" for name in names)
    source += f"def entry() -> int:\n return max({', '.join(names)})"
    assert key_of(source) != key_of(source.replace("N299 = 0", "N299 = 1"))


def test_numbas_variables_name_the_processor_so_that_a_cache_can_travel(tmp_path):
    script = (
        "from agents.picking import PICKING; from anachrony_env.native.compiler.linker import host;"
        "PICKING.load(); print(host()[1:], PICKING.key)"
    )

    def said(**variables):
        settings = os.environ | {"ANACHRONY_CACHE_DIR": str(tmp_path)} | variables
        command = [sys.executable, "-c", script]
        return subprocess.check_output(
            command, cwd=Path(__file__).parents[2], env=settings, text=True
        )

    generic = said(NUMBA_CPU_NAME="generic")
    assert generic.startswith("('generic', '')")
    assert generic.split()[-1] != said().split()[-1]


def test_the_engine_has_one_key_whether_or_not_python_has_cached_its_bytecode(tmp_path):
    script = "from anachrony_env.backend import ENGINE; print(ENGINE.key)"
    settings = os.environ | {"PYTHONPYCACHEPREFIX": str(tmp_path), "PYTHONDONTWRITEBYTECODE": ""}
    keys = {
        subprocess.check_output(
            [sys.executable, "-c", script],
            cwd=Path(__file__).parents[2],
            env=settings | {"PYTHONHASHSEED": seed},
        )
        for seed in ("1", "2")
    }
    assert len(keys) == 1


def test_a_cached_unit_is_loaded_and_a_damaged_one_is_compiled_again(tmp_path, monkeypatch):
    def double(value: int) -> int:
        return 2 * value

    monkeypatch.setenv("ANACHRONY_CACHE_DIR", str(tmp_path))
    assert not Unit("double", [double]).is_cached()
    Unit("double", [double]).load()
    assert Unit("double", [double]).is_cached()
    assert Unit("double", [double]).compiled(double)(4) == 8
    (file,) = tmp_path.glob("*.unit")
    file.write_bytes(file.read_bytes()[:-1])
    assert not Unit("double", [double]).is_cached()
    assert Unit("double", [double]).compiled(double)(4) == 8


@needs_posix
@pytest.mark.parametrize("chosen", ["", "~/cache"])
def test_a_process_with_no_home_folder_caches_in_the_temporary_one(tmp_path, monkeypatch, chosen):
    def triple(value: int) -> int:
        return 3 * value

    monkeypatch.setattr("pwd.getpwuid", {}.__getitem__)
    for name in ("HOME", "XDG_CACHE_HOME"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("ANACHRONY_CACHE_DIR", chosen)
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    monkeypatch.chdir(tmp_path)
    assert Unit("triple", [triple]).compiled(triple)(4) == 12
    assert Unit("triple", [triple]).is_cached()
    with pytest.raises(an.AnachronyError, match="no home folder"):
        an.Game(seed=0, backend="python").save("~/game.json")
    assert [path.name for path in tmp_path.iterdir()] == [f"anachrony-{os.getuid()}"]
