"""Training goes on while the disk is full, or while a viewer on Windows holds a file open."""

import errno
import io
import sys
from pathlib import Path

import pytest
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

import anachrony_env as an
import training
from training.metrics import read_metrics
from training.ppo.learner import PPO
from training.snapshots import load_snapshot

EXTRAS = {"curve.png", "metrics.jsonl", "best.safetensors", "results.json"}
ESSENTIALS = {"weights.safetensors", "state.safetensors"}


@pytest.fixture
def held(monkeypatch):
    """The names of the files that cannot be written."""
    names, replace, open_file = set(), Path.replace, Path.open

    def refuse(path):
        if path.name in names:
            raise PermissionError(13, "Access is denied", str(path))

    def checked_open(path, mode="r", *arguments, **options):
        if "r" not in mode:
            refuse(path)
        return open_file(path, mode, *arguments, **options)

    monkeypatch.setattr(Path, "replace", lambda path, to: refuse(to) or replace(path, to))
    monkeypatch.setattr(Path, "open", checked_open)
    return names


def test_a_run_ends_though_its_other_files_stay_held(tiny, tmp_path, held, capsys):
    held |= EXTRAS
    assert training.train(training.load_config(tiny), tmp_path).steps >= 1500
    said = capsys.readouterr().err
    assert [said.count(f"{name}: cannot be written") for name in EXTRAS] == [1] * 4
    assert {file.name for file in tmp_path.iterdir()} & (EXTRAS | ESSENTIALS) == ESSENTIALS
    assert not [*tmp_path.glob("*.part")]
    assert load_snapshot(tmp_path / "state.safetensors")["best"] == [-1, 0]


def test_files_catch_up_once_they_are_free(tiny, tmp_path, held, monkeypatch):
    config, free, busy = training.load_config(tiny), tmp_path / "free", tmp_path / "busy"
    training.train(config, free, quiet=True)

    def advance(self, usual=PPO.advance):
        numbers = usual(self)
        held.clear()
        held.update(EXTRAS | ESSENTIALS if self.rounds > 1 and self.steps < 1500 else ())
        return numbers

    monkeypatch.setattr(PPO, "advance", advance)
    training.train(config, busy, quiet=True)
    for name in ("weights.safetensors", "best.safetensors", "curve.png"):
        assert (busy / name).read_bytes() == (free / name).read_bytes()
    assert [r["steps"] for r in read_metrics(busy)] == [r["steps"] for r in read_metrics(free)]


def test_weights_that_stay_held_are_an_error_and_resuming_writes_them(tiny, tmp_path, held):
    config = training.load_config(tiny, steps=1)
    held.add("weights.safetensors")
    with pytest.raises(an.AnachronyError, match=r"weights.safetensors: cannot be .*--resume"):
        training.train(config, tmp_path, quiet=True)
    held.clear()
    training.train(config, tmp_path, resume=True, quiet=True)
    assert (tmp_path / "weights.safetensors").exists()
    assert len(read_metrics(tmp_path)) == 1


def test_a_disk_that_is_full_for_some_rounds_loses_nothing(tiny, tmp_path, monkeypatch):
    resource = pytest.importorskip("resource")
    free = resource.getrlimit(resource.RLIMIT_FSIZE)

    class Log(io.StringIO):
        def write(self, text):
            if resource.getrlimit(resource.RLIMIT_FSIZE) != free:
                raise OSError(errno.ENOSPC, "No space left on device")
            return super().write(text)

    def advance(self, usual=PPO.advance):
        resource.setrlimit(resource.RLIMIT_FSIZE, free)
        numbers = usual(self)
        if self.rounds > 1 and self.steps < 1500:
            # The next events are cut off in the middle, and the other files do not fit at all.
            (events,) = (tmp_path / "tensorboard").iterdir()
            resource.setrlimit(resource.RLIMIT_FSIZE, (events.stat().st_size + 5, free[1]))
        return numbers

    monkeypatch.setattr(PPO, "advance", advance)
    monkeypatch.setattr(sys, "stderr", Log())
    try:
        result = training.train(training.load_config(tiny), tmp_path)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, free)
    events = EventAccumulator(str(tmp_path / "tensorboard")).Reload().Scalars("time/seconds")
    rounds = load_snapshot(tmp_path / "state.safetensors")["learner"]["rounds"]
    assert [event.step for event in events] == [row["steps"] for row in read_metrics(tmp_path)]
    assert (len(events), events[-1].step) == (rounds, result.steps)
    assert {file.name for file in tmp_path.iterdir()} >= EXTRAS | ESSENTIALS
