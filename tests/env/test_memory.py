"""Batches that do not fit in memory, and afterstates within a limit."""

import pickle
import subprocess
import sys

import gymnasium
import numpy as np
import pytest

import anachrony_env as an
from anachrony_env.batch import memory
from tests.systems import needs_linux

GAMES = 40_000
PLENTY = "MemAvailable: 90000000 kB\nSwapFree: 0 kB\n"
SYSTEMS = {
    "machine": {"proc/meminfo": "MemAvailable: 40000 kB\nSwapFree: 9000 kB\n"},
    "container": {
        "sys/fs/cgroup/memory.max": "80000000\n",
        "sys/fs/cgroup/memory.stat": "anon 30000000\nfile 45000000\n",
    },
    "job": {
        "proc/self/cgroup": "4:memory:/job/step\n0::/\n",
        "sys/fs/cgroup/memory.max": "max\n",
        "sys/fs/cgroup/memory/job/memory.limit_in_bytes": "80000000\n",
        "sys/fs/cgroup/memory/job/memory.stat": "rss 0\ntotal_rss 30000000\n",
    },
}
"""Each has 0.05 GB free."""


@pytest.fixture
def run_on(tmp_path, monkeypatch):
    def pretend(files):
        for name, text in ({"proc/meminfo": PLENTY, "proc/self/cgroup": "0::/\n"} | files).items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_text(text)
        monkeypatch.setattr(memory, "ROOT", tmp_path)

    return pretend


@pytest.fixture(scope="module")
def large():
    return an.BatchEnv(num_games=GAMES, keep_finished=True)


@pytest.fixture
def batch():
    batch = an.BatchEnv([an.GameConfig(), an.GameConfig(players=2)], 50)
    for step in range(100):
        batch.step(batch.random_actions(), only=np.arange(50) * 2 > step)
    return batch


@pytest.mark.parametrize("system", SYSTEMS)
def test_the_refusal_names_the_size_and_what_is_free(run_on, system):
    run_on(SYSTEMS[system])
    with pytest.raises(an.AnachronyError, match=r"100,000 games need 0\.5\d GB .* only 0\.05 GB"):
        an.BatchEnv(num_games=100_000)
    assert an.BatchEnv(num_games=1000).num_games == 1000


@pytest.mark.parametrize(
    "call",
    [
        lambda batch: batch.take(np.zeros(GAMES, int)),
        lambda batch: batch.determinize(),
        lambda batch: batch.expand(),
        lambda batch: batch.last_games(),
        lambda batch: batch.afterstates(),
        lambda batch: batch.afterstates_in_pieces(),
        lambda batch: batch.observe(),
        lambda batch: batch.step(batch.random_actions()),
        lambda batch: an.BatchEnv.from_games([batch.game(0)] * GAMES),
        lambda batch: gymnasium.make_vec("Anachrony/Seat-v0", 5000),
    ],
)
def test_every_call_that_makes_a_batch_refuses_and_changes_nothing(run_on, large, call):
    before = large.states.copy()
    run_on(SYSTEMS["machine"])
    with pytest.raises(an.AnachronyError, match="GB of memory") as refusal:
        call(large)
    assert isinstance(refusal.value, MemoryError)
    assert np.array_equal(large.states, before)


def test_a_pickle_from_a_larger_machine_is_refused(run_on):
    stored = pickle.dumps(an.BatchEnv(num_games=12_000))
    run_on(SYSTEMS["machine"])
    with pytest.raises(an.AnachronyError, match="12,000 games need"):
        pickle.loads(stored)


def test_afterstates_that_fit_are_not_refused_for_a_guess(run_on):
    batch = an.BatchEnv(num_games=1000)  # each picks one of two Leaders
    run_on(SYSTEMS["machine"])
    assert batch.afterstates().batch.num_games == 2000


@needs_linux
def test_a_limit_on_the_address_space_gives_the_refusal_too():
    script = (
        "import resource, anachrony_env as an; an.BatchEnv(num_games=1);"
        "used = int(open('/proc/self/statm').read().split()[0]) * resource.getpagesize();"
        "resource.setrlimit(resource.RLIMIT_AS, (used + 10**8,) * 2);"
        "an.BatchEnv(num_games=100_000)"
    )
    result = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert "100,000 games need" in result.stderr


def test_afterstates_stop_exactly_at_their_limit(batch):
    count = batch.afterstates().batch.num_games
    assert batch.afterstates(max_positions=count).batch.num_games == count
    with pytest.raises(an.AnachronyError, match=f"more than {count - 1:,} .*afterstates_in_pieces"):
        batch.afterstates(max_positions=count - 1)


@pytest.mark.parametrize("seed", [7, list(range(50))])
def test_the_pieces_make_up_the_afterstates_of_the_games_as_they_stood(batch, seed):
    whole = batch.afterstates(seed, breadth=8)
    pieces = batch.afterstates_in_pieces(seed, breadth=8, games_per_piece=16)
    batch.step(batch.random_actions())
    leaves, parents, actions = zip(*pieces, strict=True)
    assert [len(set(own)) for own in parents] == [16, 16, 16, 2]
    assert np.array_equal(np.concatenate(parents), whole.parents)
    assert np.array_equal(np.concatenate(actions), whole.actions)
    assert np.array_equal(np.concatenate([own.states for own in leaves]), whole.batch.states)
    assert np.array_equal(np.concatenate([own.keys() for own in leaves]), whole.batch.keys())
