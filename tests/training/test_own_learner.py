"""A learner from a user's file, trained through the command."""

import json
import shutil
from pathlib import Path

import pytest
import torch

import agents
from anachrony_app.cli import main
from training.metrics import read_metrics
from training.snapshots import load_snapshot, save_snapshot

LEARNER = """
import signal

import agents
import training
from agents.checkpoint import Checkpoint
from pathlib import Path

Path(__file__).with_suffix(".ran").touch()


class Counter:
    class Settings(training.Table):
        stride: int = 1
        stop_at: int = 0

    def __init__(self, settings, setup):
        self.settings, self.setup, self.steps = settings, setup, 0

    def advance(self):
        self.steps += self.settings.stride
        if self.steps == self.settings.stop_at:
            signal.raise_signal(signal.SIGINT)
        return {"mine/seed": self.setup.seed}

    def checkpoint(self):
        return agents.load("champion").checkpoint

    def agent(self):
        return agents.load("greedy" if self.setup.seed % 2 else "random")

    def snapshot(self):
        return {"steps": self.steps}

    def restore(self, snapshot):
        self.steps = snapshot["steps"]

    def close(self):
        pass


def incomplete(settings, setup):
    return object()
"""
CONFIG = """
learner = "counting.py:Counter"
steps = 6
game = { players = 2 }
settings = { stride = 2 }
evaluation = { games_per_path = 1, final_games_per_path = 2, every = 100 }
"""


@pytest.fixture
def train(tmp_path, monkeypatch, capsys):
    (tmp_path / "project").mkdir()
    (tmp_path / "project" / "counting.py").write_text(LEARNER)
    (tmp_path / "project" / "run.toml").write_text(CONFIG)
    monkeypatch.chdir(tmp_path)

    def command(*arguments, config="project/run.toml"):
        with pytest.raises(SystemExit) as stop:
            main(["train", config, "--out", "out", *arguments])
        return stop.value.code, "".join(capsys.readouterr())

    return command


def logged(folder, name="steps"):
    return [row[name] for row in read_metrics(folder)]


def test_it_trains_and_resumes_after_its_project_has_moved(train, tmp_path):
    assert train("--set", "settings.stop_at=4")[0] != 0
    assert logged(tmp_path / "out") == [2, 4]
    shutil.move("project", "moved")
    assert train("--set", "settings.stop_at=4", "--resume", config="moved/run.toml")[0] == 0
    assert logged(tmp_path / "out") == [2, 4, 6]
    assert agents.load("out").checkpoint.kind == "value"


def test_resuming_never_imports_a_learner_that_only_the_folder_names(train, tmp_path):
    assert train()[0] == 0
    shutil.copy("project/counting.py", "project/other.py")
    stored = tmp_path / "out" / "config.toml"
    stored.write_text(stored.read_text().replace("counting.py", "other.py"))
    assert "another value of learner" in train("--resume")[1]
    assert not (tmp_path / "project" / "other.ran").exists()


def test_seeds_get_a_folder_each_and_their_spread_is_reported(train, tmp_path):
    status, text = train("--seeds", "2", "--seed", "4")
    folders = [tmp_path / "out" / f"seed-{seed}" for seed in (4, 5)]
    assert (status, [logged(folder, "mine/seed")[0] for folder in folders]) == (0, [4, 5])
    tables = [json.loads((folder / "results.json").read_text())["paths"] for folder in folders]
    one, other = (sum(row["score"] for row in table) / 4 for table in tables)
    lines = {line.split()[0]: line for line in text.splitlines() if line.strip()}
    assert f"{(one + other) / 2:.1f}" in lines["Mean"]
    assert f"{abs(one - other) / 2**0.5:.1f}" in lines["Standard"]
    assert "already exists" in train("--seeds", "3", "--seed", "4")[1]
    assert train("--seeds", "3", "--seed", "4", "--resume")[0] == 0
    assert logged(folders[0]) == logged(tmp_path / "out" / "seed-6") == [2, 4, 6]


def test_the_seeds_share_a_curve_and_its_failure_loses_no_result(train, tmp_path):
    curve = tmp_path / "out" / "curve.png"
    assert train("--seeds", "2")[0] == 0
    of_two = curve.read_bytes()
    assert of_two.startswith(b"\x89PNG")
    assert train("--seeds", "3", "--resume")[0] == 0
    assert curve.read_bytes() != of_two

    curve.unlink()
    curve.mkdir()
    status, text = train("--seeds", "3", "--resume")
    assert (status, "curve.png" in text, "Standard deviation" in text) == (0, True, True), text
    assert "resuming them draws the curve again" in text

    curve.rmdir()
    assert train("--seeds", "3", "--resume")[0] == 0
    assert curve.read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--set", "settings.strides=2"], "did you mean 'stride'"),
        (["--set", "settings.stride=two"], "settings.stride: "),
        (["--set", "settings.stride"], "expected KEY=VALUE"),
        (["--set", "ppo.clip=0.1"], "[ppo] has no effect"),
        (["--set", "learner=td"], "[settings] has no effect"),
        (["--set", "learner=project/counting.py:Absent"], "has no function or class 'Absent'"),
        (["--seeds", "1"], "seeds must be"),
        (["--seeds", "2", "--resume"], "no runs of these seeds"),
    ],
)
def test_a_mistake_is_named_and_leaves_no_folder(train, tmp_path, arguments, message):
    status, text = train(*arguments)
    assert (status, message in text) == (1, True), text
    assert not (tmp_path / "out").exists()


def test_a_learner_that_lacks_methods_is_refused(train, tmp_path):
    (tmp_path / "bare.toml").write_text('learner = "project/counting.py:incomplete"\nsteps = 1')
    assert "lacks steps, advance, checkpoint" in train(config="bare.toml")[1]


def edit_learner(old, new):
    assert old in LEARNER
    Path("project/counting.py").write_text(LEARNER.replace(old, new))


def test_an_edited_learner_trains_in_the_same_process(train, tmp_path):
    assert train()[0] == 0
    shutil.rmtree("out")
    edit_learner("mine/seed", "mine/edit")
    assert train()[0] == 0
    assert logged(tmp_path / "out", "mine/edit") == [0, 0, 0]


def test_a_snapshot_that_cannot_be_saved_is_refused_before_any_training(train, tmp_path):
    edit_learner('{"steps": self.steps}', '{"steps": self.steps, "seen": [{1}]}')
    assert "snapshot()['seen'][0] is {1}, which cannot be saved" in train()[1]
    assert not (tmp_path / "out").exists()


def test_a_snapshot_holds_the_state_of_a_torch_module_and_its_optimiser(tmp_path):
    module = torch.nn.Linear(2, 2, dtype=torch.bfloat16)
    optimiser = torch.optim.Adam(module.parameters())
    module.weight.sum().backward()
    optimiser.step()
    state = {
        "module": module.state_dict(),
        "optimiser": optimiser.state_dict()["state"],
        "live": module.weight,
        "generator": torch.get_rng_state(),
        "best": {(1, 2): -torch.inf, "$array": 3},
    }
    save_snapshot(tmp_path / "state", state)
    torch.testing.assert_close(load_snapshot(tmp_path / "state"), state, rtol=0, atol=0)


def test_an_opponent_that_fails_in_an_evaluation_loses_no_training(train, tmp_path):
    Path("failing.py").write_text("class Bot:\n    def act(self, game):\n        return -5")
    assert train("--set", "evaluation.opponent=failing.py:Bot")[0] == 1
    assert load_snapshot(tmp_path / "out" / "state.safetensors")["learner"] == {"steps": 6}
