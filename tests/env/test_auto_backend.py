"""On an empty cache, `backend="auto"` plays at once and switches over by itself."""

import os
import subprocess
import sys

import pytest

from anachrony_env.backend import ENGINE
from anachrony_env.native.compiler import cache

SWITCH = "ANACHRONY_BACKGROUND_COMPILE"
PLAY_ACROSS_THE_SWITCH = """
import pickle, sys, time
import gymnasium
import anachrony_env as an
from anachrony_env.backend import ENGINE

env, solo = an.env(), gymnasium.make("Anachrony/Solo-v0")
env.reset(seed=0), solo.reset(seed=0), env.last()
plain, game = an.Game(seed=0, backend="python"), env.game
others = [solo.unwrapped.game, game.clone(), pickle.loads(pickle.dumps(game))]
chosen = pickle.loads(pickle.dumps(plain))
assert {each.backend for each in [game, *others]} == {"python"}

def play(moves):
    for _ in range(moves):
        assert (env.last()[0]["observation"] == plain.observe(plain.seat)).all()
        action = plain.legal_actions()[-1]
        env.step(action), plain.step(action)
        assert bytes(game.state) == bytes(plain.state)

play(20)
print("playing", flush=True)
while not ENGINE.is_loaded:  # using the game is enough
    env.last(), time.sleep(0.1)
assert game._backend.step is ENGINE.compiled(an.rules.engine.step)
play(20)
assert {each.backend for each in [game, *others]} == {"numba"}
assert plain.backend == chosen.backend == "python"
assert not {"numba", "torch", "agents"} & set(sys.modules)
"""


@pytest.fixture
def start(tmp_path):
    """Starts a script with an empty cache in `tmp_path`."""
    started = []

    def start(script, switch=""):
        settings = os.environ | {"ANACHRONY_CACHE_DIR": str(tmp_path), SWITCH: switch}
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
        started.append(subprocess.Popen([sys.executable, "-c", script], env=settings, **pipes))
        return started[-1]

    yield start
    for process in started:
        with process:
            process.kill()


def only_line_of(process):
    errors = process.communicate()[1]
    assert (process.returncode, len(errors.splitlines())) == (0, 1), errors
    return errors


def test_a_fresh_install_plays_at_once_and_is_then_compiled(start, tmp_path):
    assert "compiling 'engine' in the background;" in only_line_of(start(PLAY_ACROSS_THE_SWITCH))
    assert [path.stem for path in tmp_path.glob("*.unit")] == [ENGINE.key]


def test_switched_off_it_says_so_and_still_takes_up_what_another_process_compiles(start, tmp_path):
    ENGINE.load()
    built = cache.read(ENGINE.key)
    script = start(PLAY_ACROSS_THE_SWITCH, "0")
    assert script.stdout.readline() == "playing\n"
    assert list(tmp_path.iterdir()) == []
    (tmp_path / f"{ENGINE.key}.unit").write_bytes(cache.encode(ENGINE.key, built))
    assert f"is off ({SWITCH}), so games run interpreted" in only_line_of(script)


def test_an_environment_starts_the_compiling_before_its_first_game(start):
    assert "in the background;" in only_line_of(start("import anachrony_env as an; an.env()"))


def test_choosing_the_interpreter_compiles_nothing_and_says_nothing(start, tmp_path):
    script = start("import anachrony_env as an; an.env(backend='python').reset()")
    assert (*script.communicate(), script.returncode) == ("", "", 0)
    assert list(tmp_path.iterdir()) == []
