"""The run folders of each release open, and resume with the settings that they stored."""

import json
import shutil

import numpy as np
import pytest
import tomli_w

import agents
from agents.checkpoint import Checkpoint
from anachrony_env.io.reading import read_toml
from tests.release import digests, opinions, samples
from tests.release.configs import make_config
from tests.release.interface import run

RUNS = [(release, name) for release, runs in samples.RUNS.items() for name in runs]
HALF_FINISHED = [(release, name) for release, name in RUNS if name != "finished"]

pytestmark = pytest.mark.filterwarnings("ignore::anachrony_env.StandInWarning")


@pytest.fixture(autouse=True)
def _train_extra():
    pytest.importorskip("torch")
    pytest.importorskip("tensorboard")


def resume(folder, file):
    import training

    return training.train(training.load_config(file), out=folder, resume=True, quiet=True)


def logged(folder):
    _, *rows = map(json.loads, (folder / "metrics.jsonl").read_text("utf-8").splitlines())
    return rows


def weights(folder):
    arrays = Checkpoint.load(folder).weights
    # A release's `spread` is now `volatility`. Sorted by its own name, it would shift the others.
    names = sorted(arrays, key=lambda name: name.replace("spread", "volatility"))
    return np.concatenate([arrays[name].ravel() for name in names])


@pytest.mark.parametrize(("release", "name"), RUNS)
def test_a_checkpoint_values_moves_as_it_did(release, name, tmp_path):
    folder = samples.unpack_run(name, tmp_path, release)
    config = make_config(samples.RUNS[release][name])
    pinned = digests.pinned("samples", release)["networks"][name]
    agent, tolerance = samples.trained_agent(name, folder), 2e-4
    if name.startswith("td"):
        agent.settings.is_exhaustive = True
        tolerance = 4e-3  # the first layer plays in 16 bits
    opinions.assert_same_values(agent, config, pinned, tolerance)
    samples.trained_agent(name, folder / "best.safetensors").check(config)


@pytest.mark.parametrize(("release", "name"), HALF_FINISHED)
def test_a_half_finished_run_goes_on_from_its_state_with_its_settings(release, name, tmp_path):
    folder = samples.unpack_run(name, tmp_path, release)
    twin = shutil.copytree(folder, tmp_path / "twin")
    settings, rows, before = read_toml(folder / "config.toml"), logged(folder), weights(folder)

    result = resume(folder, folder / "config.toml")
    assert rows[-1]["steps"] < settings["steps"] <= result.steps
    assert logged(folder)[: len(rows)] == rows
    assert logged(folder)[len(rows)]["steps"] > rows[-1]["steps"]
    # A fresh network would be dense, and so much further away.
    assert 0 < np.abs(weights(folder) - before).sum() < np.abs(before).sum() / 2

    # The user's own file leaves most settings to the defaults, which may have changed since.
    resume(twin, shutil.copy(samples.users_file(name, release), tmp_path / "mine.toml"))
    assert np.array_equal(weights(twin), weights(folder))


def test_a_finished_run_stays_finished(tmp_path):
    folder = samples.unpack_run("finished", tmp_path, samples.SECOND)
    stored = json.loads((folder / "results.json").read_text("utf-8"))
    rows, before = logged(folder), weights(folder)
    result = resume(folder, samples.users_file("finished", samples.SECOND))
    assert (result.steps, result.seconds) == (stored["steps"], stored["seconds"])
    assert [row.path for row in result.paths] == [row["path"] for row in stored["paths"]]
    assert logged(folder) == rows
    assert np.array_equal(weights(folder), before)


@pytest.mark.parametrize(("release", "name"), HALF_FINISHED)
def test_a_stored_configuration_keeps_what_it_left_unsaid(release, name, tmp_path):
    import training

    folder = samples.unpack_run(name, tmp_path, release)
    stored = read_toml(folder / "config.toml")
    config = training.load_config(folder / "config.toml")
    pool = config.pool
    rivals = pool.agents or [{"ppo": "random"}.get(stored["learner"], "heuristic")]
    settings = config.settings.model_dump() | {
        "opponent": rivals[0],
        "opponent_share": pool.agents_share or 0,
        "scripted": rivals,
        "scripted_share": pool.agents_share or 0,
        "pool_share": pool.past_share,
        "pool_size": pool.past_size,
        "pool_every": pool.past_every,
    }
    written = stored.get(stored["learner"], stored.get("settings"))
    assert written.items() <= settings.items()
    if release == samples.FIRST:
        assert settings["observation"] == {"ppo": "raw", "td": "summary"}[name]
        assert not any(settings.get(key) for key in ("centre_inputs", "momentum", "averaging"))


@pytest.mark.parametrize("release", samples.RELEASES)
@pytest.mark.parametrize(("name", "preset"), [("ppo", "quick"), ("td", "champion")])
def test_a_run_resumes_by_the_name_of_a_preset_that_has_changed(
    release, name, preset, tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    twin = samples.unpack_run(name, tmp_path, release)
    folder = shutil.copytree(twin, tmp_path / "runs" / preset)
    stored = (folder / "config.toml").read_bytes()
    assert run("train", preset, "--resume", "--seed", "99")[0] == 1
    assert run("train", preset, "--resume")[0] == 0
    resume(twin, twin / "config.toml")
    assert np.array_equal(weights(folder), weights(twin))
    assert (folder / "config.toml").read_bytes() == stored


def test_a_half_finished_run_keeps_its_champion(tmp_path, monkeypatch):
    import training

    folder, loaded = samples.unpack_run("td", tmp_path), []
    config = training.load_config(folder / "config.toml").to_dict()
    config["pool"]["agents"] = ["Champion"]
    config["evaluation"]["opponent"] = "champion@2,label=champion"
    config["evaluation"]["further_opponents"] = ["mcts,evaluator=champion", "greedy"]
    (folder / "config.toml").write_text(tomli_w.dumps(config), "utf-8")
    monkeypatch.setattr(
        agents, "load", lambda name: loaded.append(name) or agents.baselines.greedy()
    )
    resume(folder, folder / "config.toml")
    frozen = ["champion-v1", "champion-v1@2,label=champion", "mcts,evaluator=champion-v1"]
    assert loaded == [*frozen, "greedy"]
