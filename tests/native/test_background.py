"""A unit compiles in one child process, which no script waits for and none leaves behind."""

import os
import shutil
import signal
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path
from textwrap import dedent

import pytest
from filelock import FileLock

import anachrony_env as an
from anachrony_env.backend.background import BackgroundLoader
from anachrony_env.native.compiler import cache
from anachrony_env.native.unit import Unit
from tests.native import gated_unit
from tests.native.gated_unit import until
from tests.systems import needs_posix

ROOT = Path(__file__).parents[2]
SWITCH = "ANACHRONY_BACKGROUND_COMPILE"
PREAMBLE = """
import os, signal, sys
from gated_unit import *
signal.signal(signal.SIGINT, signal.default_int_handler)  # a shell's background jobs ignore it
"""
START = "assert not LOADER.is_loaded(); until(compilers)\n"
COMPILING = "anachrony: compiling 'double' in the background;"
KILLED = "ended by signal 15" if os.name == "posix" else "ended with status 15"
NO_FOLDER = """
from anachrony_env.native.compiler import cache
cache._is_writable = lambda folder: False
"""
"""Root can write anywhere, so permissions cannot stand for a read-only disk."""

pytestmark = pytest.mark.timeout(300)


class Project:
    """A folder of scripts without a `__main__` guard, and an empty cache."""

    def __init__(self, folder, stack):
        self.folder, self.stack, self.cache = folder, stack, folder / "cache"
        self.module = Path(shutil.copy(gated_unit.__file__, folder))
        self.settings = {"ANACHRONY_CACHE_DIR": str(self.cache), "PYTHONPATH": str(ROOT)}

    def start(self, body, *flags):
        script = self.folder / f"script{len(list(self.folder.glob('script*')))}.py"
        script.write_text(PREAMBLE + dedent(body), "utf-8")
        process = subprocess.Popen(
            [sys.executable, *flags, script],
            env={name: value for name, value in os.environ.items() if name != SWITCH}
            | self.settings,
            start_new_session=True,
            text=True,
            **dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE),
        )
        self.stack.enter_context(process)
        self.stack.callback(process.kill)
        return process

    def run(self, body, *flags):
        return said_by(self.start(body, *flags))

    def compilers(self):
        return [int(path.stem) for path in self.folder.glob("*.compiler")]

    def wait_for_end(self, compiler, timeout=-1):
        with FileLock(self.folder / f"{compiler}.alive", timeout=timeout):
            pass

    def remove_cache(self):
        self.module.write_text(self.module.read_text("utf-8") + NO_FOLDER, "utf-8")

    def open_gate(self):
        (self.folder / "gate").touch()


def said_by(process):
    out, errors = process.communicate()
    assert process.returncode == 0, out + errors
    return errors.splitlines()


@pytest.fixture
def project(tmp_path):
    with ExitStack() as stack:
        yield Project(tmp_path, stack)


def test_a_child_compiles_and_the_next_script_says_nothing(project):
    ending = "open_gate(); finish(); assert 'numba' not in sys.modules"
    alone = "import threading; assert threading.active_count() == 1\n"
    (line,) = project.run(START + alone + ending, "-Xdev")
    assert line.startswith(COMPILING)
    assert project.run("assert LOADER.is_loaded()") == []
    assert len(project.compilers()) == 1


def test_the_child_has_the_flags_and_the_path_of_its_parent(project):
    # With -I, Python ignores PYTHONPATH and leaves the script's folder off its path.
    launcher = f"""
import runpy, sys
sys.path[:0] = [{str(ROOT)!r}, {str(project.folder)!r}]
runpy.run_path(sys.argv[1])
"""
    body = f"sys.path.remove({str(ROOT)!r}); open_gate(); finish()"
    (line,) = project.run(body, "-O", "-I", "-c", launcher)
    assert line.startswith(COMPILING)


def test_a_short_script_ends_its_child_before_it_exits(project):
    (line,) = project.run(START, "-Xdev")
    assert line.startswith(COMPILING)
    project.wait_for_end(*project.compilers(), timeout=0)
    assert [path.suffix for path in project.cache.iterdir()] == [".unit-lock"]


@needs_posix
@pytest.mark.parametrize("ending", ["SIGKILL", "SIGTERM", "SIGINT"])
def test_the_child_ends_with_its_parent_though_a_fork_lives_on(project, ending):
    # The parent sleeps in turns, because a blocking read misses a signal that just precedes it.
    fork = "if os.fork(): print(flush=True); until(bool)\nos.setsid(); sys.stdin.read()"
    script = project.start(START + fork)
    script.stdout.readline()
    script.send_signal(signal.Signals[ending])
    project.wait_for_end(*project.compilers())
    assert not list(project.cache.glob("*.unit"))


@needs_posix
def test_an_interrupt_that_the_script_survives_does_not_stop_the_compiling(project):
    (line,) = project.run(
        START
        + dedent("""
        try:
            os.killpg(0, signal.SIGINT)
            until(bool)
        except KeyboardInterrupt:
            open_gate(); finish()
        """)
    )
    assert line.startswith(COMPILING)
    assert len(project.compilers()) == 1


@pytest.mark.parametrize(
    ("method", "parent_first"),
    [
        pytest.param("fork", 1, marks=needs_posix),
        pytest.param("fork", 0, marks=needs_posix),
        ("spawn", 0),
    ],
)
def test_daemonic_workers_share_one_compile(project, method, parent_first):
    lines = project.run(f"""
        import multiprocessing
        if __name__ == "__main__":
            if {parent_first}:
                LOADER.is_loaded()
            context = multiprocessing.get_context({method!r})
            started = context.Barrier(4)
            workers = [context.Process(target=work, args=[started], daemon=True) for _ in "abc"]
            for worker in workers:
                worker.start()
            started.wait(); open_gate()
            for worker in workers:
                worker.join()
                assert worker.exitcode == 0
        """)
    assert [line[: len(COMPILING)] for line in lines] == [COMPILING] * (1 if parent_first else 3)
    assert len(project.compilers()) == 1


def test_another_script_takes_over_from_one_that_is_killed(project):
    first = project.start(START + "input()")
    until(project.compilers)
    second = project.start("LOADER.is_loaded(); assert not UNIT._child; print(flush=True);finish()")
    assert second.stdout.readline()
    first.kill()
    until(lambda: len(project.compilers()) == 2)
    project.open_gate()
    assert len(said_by(second)) == 1
    assert len(project.compilers()) == 2


@pytest.mark.parametrize("has_cache", [True, False])
def test_loading_waits_for_the_child_and_does_not_compile_again(project, has_cache):
    if not has_cache:
        project.remove_cache()
    script = project.start(START + "UNIT.load(); finish(); assert 'numba' not in sys.modules")
    assert script.stderr.readline().startswith(COMPILING)
    assert ("waiting for it" in script.stderr.readline()) == has_cache
    project.open_gate()
    said_by(script)
    assert len(project.compilers()) == 1


def test_without_a_cache_the_code_comes_by_a_pipe_and_the_user_is_told(project):
    project.remove_cache()
    _, line = project.run(START + "open_gate(); finish(); assert 'numba' not in sys.modules")
    assert "repeated by every process" in line
    assert str(project.cache) in line


@pytest.mark.parametrize(
    ("cause", "reason"),
    [
        ("(HERE / 'fail').touch(); open_gate()", "RuntimeError: out of luck"),
        (START + "os.kill(int(compilers()[0].stem), signal.SIGTERM)", KILLED),
        ("import gated_unit; gated_unit.FACTOR = 3", "changed after it was imported"),
        ("sys.executable = str(HERE / 'gone')", "cannot start"),
        ("sys.frozen = True", "no Python interpreter"),
    ],
    ids=["error", "killed", "patched", "no interpreter", "frozen"],
)
def test_a_failure_is_told_once_and_not_tried_again(project, cause, reason):
    keep_asking = dedent("""
        from anachrony_env.backend import background
        background.POLL_SECONDS = 0
        until(lambda: LOADER.is_loaded() or not LOADER._may_compile)
        for _ in range(20):
            time.sleep(0.03)
            assert not LOADER.is_loaded() and not UNIT._child
        """)
    *before, line = project.run(cause + keep_asking)
    assert [earlier for earlier in before if not earlier.startswith(COMPILING)] == []
    assert "failed" in line
    assert reason in line
    assert "interpreted" in line


def test_code_that_cannot_be_loaded_is_told_once(monkeypatch, capsys):
    unit = Unit("double", [gated_unit.double])
    monkeypatch.setattr(cache, "read", lambda key: cache.ObjectCode(b"", {}))
    monkeypatch.setattr(unit, "link", lambda built: 1 / 0)
    monkeypatch.setattr("anachrony_env.backend.background.POLL_SECONDS", 0)
    loader = BackgroundLoader(unit, "")
    assert [loader.is_loaded(), loader.is_loaded()] == [False, False]
    assert capsys.readouterr().err.count("failed (division by zero)") == 1


@pytest.mark.parametrize("value", ["maybe", "2"])
def test_a_bad_switch_is_refused(monkeypatch, value):
    monkeypatch.setenv(SWITCH, value)
    with pytest.raises(an.ConfigError, match=f"{SWITCH}: expected 0 or 1, not '{value}'"):
        BackgroundLoader(gated_unit.UNIT, "")


def test_a_draft_that_a_kill_left_is_removed(tmp_path, monkeypatch):
    monkeypatch.setenv("ANACHRONY_CACHE_DIR", str(tmp_path))
    (tmp_path / "sample.123.unit-draft").write_bytes(cache.HEADER)
    assert cache.read("sample") is None
    assert cache.store("sample", cache.ObjectCode(b"code", {}))
    assert [path.name for path in tmp_path.iterdir()] == ["sample.unit"]
