import json
import re
import shutil
import signal
import subprocess
import sys
from contextlib import closing

import numpy as np
import pytest
from filelock import FileLock
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

import agents
import anachrony_env as an
import training
from agents.checkpoint import Checkpoint
from anachrony_app.cli import main
from tests.release.samples import unpack_run
from training.evaluation import evaluate
from training.learner import Setup, learner_module
from training.metrics import read_metrics
from training.ppo.learner import PPO
from training.snapshots import load_snapshot, save_snapshot

KILLED_IN_ROUND_SIX = """
import os, signal, sys
sys.modules["ray"] = None  # nothing may import it
import training
from training import runner
from training.ppo.learner import PPO

def advance(self, usual=PPO.advance):
    if self.rounds == 5:
        os.kill(os.getpid(), signal.SIGKILL)
    return usual(self)

def save(self, usual=runner.Trainer.save):
    if self.learner.rounds <= 3:
        usual(self)

PPO.advance, runner.Trainer.save = advance, save
training.train(training.load_config(sys.argv[1]), sys.argv[2])
"""


@pytest.fixture(scope="module")
def unbroken(tiny, tmp_path_factory):
    folder = tmp_path_factory.mktemp("runs") / "an unbroken run, é"
    return training.train(training.load_config(tiny), folder, quiet=True).folder


def command(capsys, *arguments):
    with pytest.raises(SystemExit) as stop:
        main(["train", *map(str, arguments)])
    return stop.value.code, *capsys.readouterr()


def contents(folder):
    return {file: file.read_bytes() for file in folder.rglob("[!.]*") if file.is_file()}


def assert_same_run(one, other):
    for name in ("weights.safetensors", "best.safetensors"):
        assert (one / name).read_bytes() == (other / name).read_bytes()
    for part in ("learner", "pool"):
        np.testing.assert_equal(
            *(load_snapshot(f / "state.safetensors")[part] for f in (one, other))
        )
    first, second = (
        [
            {k: v for k, v in row.items() if not k.startswith("time/")}
            for row in read_metrics(folder)
        ]
        for folder in (one, other)
    )
    assert first == second


def test_a_run_folder_describes_its_run(tiny, unbroken):
    resolved = training.load_config(unbroken / "config.toml")
    assert resolved.to_dict() == training.load_config(tiny).to_dict()
    assert "gae_lambda" in (unbroken / "config.toml").read_text()
    assert json.loads((unbroken / "versions.json").read_text())["anachrony"] == an.__version__
    assert (unbroken / "curve.png").read_bytes().startswith(b"\x89PNG")
    rows = read_metrics(unbroken)
    assert rows[-2]["steps"] < 1500 <= rows[-1]["steps"]
    assert sum("evaluation/win_rate/harmony" in row for row in rows) == 2
    events = EventAccumulator(str(unbroken / "tensorboard")).Reload().Scalars("ppo/entropy")
    assert [event.step for event in events] == [row["steps"] for row in rows]
    assert Checkpoint.load(unbroken).extras["steps"] == rows[-1]["steps"]


def test_a_run_folder_plays_without_torch_or_ray(unbroken):
    code = (
        "import sys; sys.modules['torch'] = sys.modules['ray'] = None\n"
        "import agents, anachrony_env as an\n"
        "game = an.Game(an.GameConfig(2), 0)\n"
        "print(agents.load(sys.argv[1]).act(game) in game.legal_actions())"
    )
    assert subprocess.check_output([sys.executable, "-c", code, unbroken]).strip() == b"True"


def test_resuming_after_kill_9_matches_an_unbroken_run(tiny, unbroken, tmp_path):
    script = KILLED_IN_ROUND_SIX
    killed = subprocess.run([sys.executable, "-c", script, tiny, tmp_path], capture_output=True)
    assert killed.returncode == -signal.SIGKILL, killed.stderr
    assert load_snapshot(tmp_path / "state.safetensors")["learner"]["rounds"] == 3
    assert len(read_metrics(tmp_path)) == 5
    with (tmp_path / "metrics.jsonl").open("a") as file:
        file.write('{"steps": 12')
    training.train(training.load_config(tiny, threads=2), tmp_path, resume=True, quiet=True)
    assert_same_run(tmp_path, unbroken)


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_saves_the_round_in_progress(stop, tiny, unbroken, tmp_path, monkeypatch, capsys):
    def advance(self, usual=PPO.advance):
        if self.rounds == 1:
            signal.raise_signal(stop)
        return usual(self)

    with monkeypatch.context() as patch:
        patch.setattr(PPO, "advance", advance)
        with pytest.raises(KeyboardInterrupt):
            training.train(training.load_config(tiny, save_seconds=1e6), tmp_path)
    assert "continue with --resume" in capsys.readouterr().err
    assert load_snapshot(tmp_path / "state.safetensors")["learner"]["rounds"] == 2
    assert command(capsys, tiny, "--out", tmp_path, "--resume")[0] == 0
    assert_same_run(tmp_path, unbroken)


def test_a_second_run_gets_its_own_folder_and_a_table(tiny, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    for folder in ("tiny", "tiny-2"):
        status, table, _ = command(capsys, tiny, "--steps", 1)
        assert status == 0
        assert all(word in table for word in ("Harmony", "Salvation", "Win rate", folder))
    assert "tiny-2" in command(capsys, tiny, "--steps", 1, "--resume")[1]


def test_the_final_table_has_each_opponent_with_intervals_and_par(tiny, tmp_path, capsys):
    further = "--set", "evaluation={opponent=random,further_opponents=[heuristic]}"
    _, table, _ = command(capsys, tiny, "--steps", 1, "--out", tmp_path, *further)
    first, second = table.split("2 players, against heuristic; par is 50%")
    assert first.startswith("2 players, against random; par is 50%")
    # An untrained policy loses all 16 games, which are on 4 seeds: the exact bound for 0 of 4.
    assert re.search(r"All +16 +0\.0% \(0\.0 to 60\.\d\)", second)
    stored = json.loads((tmp_path / "results.json").read_text())
    assert [row["opponent"] for row in stored["paths"]] == ["random"] * 4
    assert [row["opponent"] for row in stored["further"]] == ["heuristic"] * 4
    assert stored["further"][0]["interval"] == pytest.approx([0, 1 - 0.025**0.25], abs=0.003)


def test_a_built_in_network_is_fine_tuned_by_name_and_a_folder_by_its_path(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    evaluation = {"opponent": "random", "games_per_path": 1, "final_games_per_path": 1}
    changes = {"steps": 1, "evaluation": evaluation, "td.seats_per_round": 1}
    config = training.load_config("champion-v1", start_from="Champion V1", **changes)
    assert config.run.start_from == "champion-v1"
    folder = training.train(config, "champion-v1", quiet=True).folder
    tuned, shipped = (agents.load(each).checkpoint.weights for each in (folder, "champion_v1"))
    assert 0 < np.abs(tuned["third"] - shipped["third"]).max() < 0.02
    assert (
        training.load_config("champion-v1", start_from="champion-v1").run.start_from
        == "champion-v1"
    )
    config = training.load_config("champion-v1", start_from="./champion-v1")
    assert config.run.start_from == str(tmp_path / "champion-v1")


@pytest.mark.filterwarnings("ignore:.*was trained with other variants")
def test_a_fine_tuned_network_resumes_in_games_that_only_it_can_read(tmp_path):
    games = [{"players": 2, "variants": ["endgame_condition_draft"]}]
    evaluation = {"games": games, "games_per_path": 1, "final_games_per_path": 1}
    changes = {"steps": 1, "evaluation": evaluation, "td.seats_per_round": 1}
    config = training.load_config("best-response-2p", **changes)
    first = training.train(config, tmp_path, quiet=True)
    assert training.train(config, tmp_path, resume=True, quiet=True).paths == first.paths


def test_a_built_in_that_cannot_be_fine_tuned_is_refused_by_its_frozen_name(tmp_path):
    with pytest.raises(an.AnachronyError, match=r"^champion-policy-v2: holds a policy, not a val"):
        training.train(training.load_config("champion-v1", start_from="champion-policy"), tmp_path)


def test_one_path_can_be_fine_tuned(tiny, unbroken, tmp_path):
    config = training.load_config(tiny, steps=1, start_from=unbroken, path="Path of Progress")
    assert [game.paths for game in config.training_games] == [
        ("progress", None),
        (None, "progress"),
    ]
    result = training.train(config, tmp_path, quiet=True)
    assert [row.path for row in result.paths] == ["progress"]
    before, after = (Checkpoint.load(f).weights["hidden.0.weight"] for f in (unbroken, tmp_path))
    assert 0 < np.abs(after - before).max() < 0.01


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([], "already exists"),
        (
            ["--resume", "--steps", "999"],
            "a budget of 1,500 steps, and a resumed run can only raise",
        ),
        (["--resume", "--seed", "1"], "another value of seed"),
        (["--resume", "--path", "harmony"], "another value of path"),
    ],
)
def test_a_run_folder_is_never_overwritten(tiny, unbroken, capsys, arguments, message):
    before = contents(unbroken)
    status, _, error = command(capsys, tiny, "--out", unbroken, *arguments)
    assert (status, error.count("\n")) == (1, 1)
    assert message in error
    assert contents(unbroken) == before


def test_a_folder_in_use_or_with_a_damaged_state_is_left_alone(tiny, unbroken, tmp_path, capsys):
    folder = shutil.copytree(unbroken, tmp_path / "copy")
    with FileLock(folder / ".lock"):
        assert "another process" in command(capsys, tiny, "--out", folder, "--resume")[2]
    state = folder / "state.safetensors"
    state.write_bytes(state.read_bytes()[:-100])
    before = contents(folder)
    assert "truncated" in command(capsys, tiny, "--out", folder, "--resume")[2]
    assert contents(folder) == before


@pytest.mark.parametrize(
    ("name", "version"),
    [("config.toml", 3), ("versions.json", 1), ("metrics.jsonl", 1), ("state.safetensors", 4)],
)
def test_a_file_from_a_later_release_is_refused_and_left_alone(
    tiny, unbroken, tmp_path, capsys, name, version
):
    folder = shutil.copytree(unbroken, tmp_path / "copy")
    written = rb"(format_version[^0-9]{1,4})%d" % version
    later, count = re.subn(written, rb"\g<1>%d" % (version + 1), (folder / name).read_bytes())
    assert count == 1
    (folder / name).write_bytes(later)
    before = contents(folder)
    status, _, error = command(capsys, tiny, "--out", folder, "--resume")
    assert status == 1
    assert re.search(f"{name}: .*reads up to {version}, .* upgrade anachrony", error)
    assert contents(folder) == before


def leaves(value, path=""):
    if isinstance(value, dict | list):
        for key, item in value.items() if isinstance(value, dict) else enumerate(value):
            yield from leaves(item, f"{path}/{key}")
    else:
        yield path, value


def test_a_saved_state_has_no_private_name_and_no_raw_game(unbroken):
    saved = dict(leaves(load_snapshot(unbroken / "state.safetensors")))
    assert saved["/learner/in_progress/1/batch/games.era"].shape == (8,)
    assert [path for path in saved if "/_" in path] == []
    raw_games = an.BatchEnv(num_games=8).states.shape
    assert [path for path, value in saved.items() if np.shape(value) == raw_games] == []


@pytest.mark.parametrize("name", ["ppo", "td"])
def test_a_version_1_state_saved_again_goes_on_in_the_same_way(tmp_path, name):
    folder, runs = unpack_run(name, tmp_path), []
    config, file = training.load_config(folder / "config.toml"), folder / "state.safetensors"
    setup = Setup(config.training_games, config.run.steps, config.run.seed)
    for _ in range(2):
        with closing(learner_module(name).create(config.settings, setup)) as learner:
            learner.restore(load_snapshot(file)["learner"])
            save_snapshot(file, {"learner": learner.snapshot()})
            learner.advance()
            runs.append(learner.snapshot())
    np.testing.assert_equal(*runs)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [(["--resume"], "no run to resume"), (["--start-from", "absent"], "no such file")],
)
def test_a_refused_run_leaves_no_folder(tiny, tmp_path, capsys, arguments, message):
    assert message in command(capsys, tiny, "--out", tmp_path / "run", *arguments)[2]
    assert not (tmp_path / "run").exists()


@pytest.mark.filterwarnings("ignore::agents.checkpoint.UnfamiliarGameWarning")
def test_games_are_reported_apart_and_with_their_caveats(tiny, tmp_path, capsys):
    games = "[{players=2}, {players=2, components={main.purify_water=4}}]"
    arguments = "--steps", 1, "--out", tmp_path, "--set", f"evaluation.games={games}"
    plain, changed = command(capsys, tiny, *arguments)[1].split("2 players, main.purify_water=4, ")
    caveat = "was trained with other component values"
    assert (caveat in plain, caveat in changed) == (False, True)

    rows = json.loads((tmp_path / "results.json").read_text())["paths"]
    assert [caveat in "".join(row["caveats"]) for row in rows] == [False] * 4 + [True] * 4
    (logged,) = read_metrics(tmp_path)
    for label, own in (("2 players", rows[:4]), ("2 players, main.purify_water=4", rows[4:])):
        assert f"evaluation/score/{label}" in logged
        assert {row["game"] for row in own} == {label}
    assert caveat in (tmp_path / "metrics.jsonl").read_text().splitlines()[0]
    events = EventAccumulator(str(tmp_path / "tensorboard")).Reload()
    assert caveat in str(events.Tensors("evaluation/caveats"))


@pytest.mark.filterwarnings("ignore::agents.checkpoint.UnfamiliarGameWarning")
def test_an_opponents_caveat_is_part_of_the_result(unbroken):
    players = agents.load("random"), agents.load(unbroken)
    (result,) = evaluate(*players, [an.GameConfig(3)], "harmony", 1, first_seed=0)
    assert "other numbers of players" in result.caveats[0]
