"""A tiny unit whose compiling a test can count, hold up and break, through files beside it.

The tests copy this file into a folder, and run scripts there that import it.
"""

import os
import time
from pathlib import Path

from filelock import FileLock

from anachrony_env.backend.background import BackgroundLoader
from anachrony_env.native.unit import Unit

HERE = Path(__file__).parent
FACTOR = 2


def double(value: int) -> int:
    assert value < 1000  # -O leaves this out, which changes the key
    return FACTOR * value


def until(condition):
    while not condition():
        time.sleep(0.02)


def compilers():
    return list(HERE.glob("*.compiler"))


def open_gate():
    (HERE / "gate").touch()


class GatedUnit(Unit):
    def build(self):
        self.sign_of_life = FileLock(HERE / f"{os.getpid()}.alive")
        self.sign_of_life.acquire()
        (HERE / f"{os.getpid()}.compiler").touch()
        until((HERE / "gate").exists)
        if (HERE / "fail").exists():
            raise RuntimeError("out of\nluck")
        print("noise on stdout", end="")
        built = super().build()
        built.errors[0] = ["." * 300_000]  # like the engine, it is then more than a pipe holds
        return built


UNIT = GatedUnit("double", [double])
LOADER = BackgroundLoader(UNIT, "gated_unit:UNIT")


def finish():
    until(LOADER.is_loaded)
    assert UNIT.compiled(double)(21) == 42


def work(started):
    assert not LOADER.is_loaded()
    started.wait()
    finish()
