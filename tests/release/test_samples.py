"""Files that release ae43ff0 wrote still open, and go on exactly as they did there."""

import json
from pathlib import Path

import pytest
import tomli_w

import agents
import anachrony_env as an
from anachrony_env.io.reading import read_toml
from tests.release import digests, samples

PINNED = json.loads(Path(__file__).with_name("samples-ae43ff0.json").read_text("utf-8"))
PRESETS = json.loads(Path(__file__).with_name("presets-ae43ff0.json").read_text("utf-8"))
POSITIONS = samples.positions()
SHARES = 8

pytestmark = pytest.mark.filterwarnings("ignore::anachrony_env.StandInWarning")


@pytest.mark.parametrize("share", range(SHARES))
def test_a_position_plays_on_as_it_did(share):
    for number, sample in list(enumerate(POSITIONS))[share::SHARES]:
        game = an.Game.from_json(sample["position"], backend="numba")
        rewritten = an.Game.from_json(game.to_json(), backend="numba")
        assert digests.play_on(game) == sample["played"], f"line {number + 1}"
        assert digests.play_on(rewritten) == sample["played"], f"line {number + 1}, written again"


@pytest.mark.parametrize("name", PINNED["pickles"])
def test_a_pickle_plays_on_as_it_did(name):
    assert samples.continue_pickle(name) == PINNED["pickles"][name]


@pytest.mark.parametrize("learner", PINNED["runs"])
def test_a_half_finished_run_ends_as_it_did(learner, tmp_path):
    pytest.importorskip("torch" if learner == "ppo" else "tensorboard")
    now, then = samples.resume_run(samples.unpack_run(learner, tmp_path)), PINNED["runs"][learner]
    assert [row["steps"] for row in now["rounds"]] == [row["steps"] for row in then["rounds"]]
    assert (now["steps"], now["win_rates"]) == (then["steps"], then["win_rates"])
    for row, pinned in zip(now["rounds"], then["rounds"], strict=True):
        assert {key: row[key] for key in pinned} == pytest.approx(pinned, rel=1e-3, abs=1e-4)
    assert now["moved"] == pytest.approx(then["moved"], rel=1e-3)


@pytest.mark.parametrize("preset", PRESETS)
def test_a_preset_still_resumes_and_fine_tunes_its_runs(preset):
    pytest.importorskip("tensorboard")
    from training.config import presets

    assert read_toml(presets()[preset]) == PRESETS[preset]


@pytest.mark.parametrize(
    ("own_file", "v1"), [("mine", "champion-v1"), ("champion-v1", "champion_v1")]
)
def test_a_half_finished_run_keeps_its_champion(tmp_path, monkeypatch, own_file, v1):
    pytest.importorskip("tensorboard")
    import training

    folder, loaded = samples.unpack_run("td", tmp_path), []
    config = training.load_config(folder / "config.toml").to_dict()
    config["td"]["opponent"] = "Champion"
    config["evaluation"]["opponent"] = "champion@2,label=champion"
    config["evaluation"]["further_opponents"] = ["mcts,evaluator=champion", "greedy"]
    (folder / "config.toml").write_text(tomli_w.dumps(config), "utf-8")
    monkeypatch.chdir(tmp_path)
    (tmp_path / own_file).touch()
    monkeypatch.setattr(
        agents, "load", lambda name: loaded.append(name) or agents.baselines.greedy()
    )
    samples.resume_run(folder)
    frozen = [v1, f"{v1}@2,label=champion", f"mcts,evaluator={v1}"]
    assert loaded == [*frozen, "greedy"]


def test_a_value_checkpoint_values_positions_as_it_did(tmp_path):
    found = samples.value_opinions(samples.unpack_run("td", tmp_path))
    digests.assert_same_opinions(found, PINNED["value"])


def test_a_policy_checkpoint_gives_the_odds_that_it_did(tmp_path):
    found = samples.policy_opinions(samples.unpack_run("ppo", tmp_path))
    for now, then in zip(found, PINNED["policy"], strict=True):
        assert now == pytest.approx(then, abs=1e-5)


def test_a_saved_browser_game_resumes_and_ends_as_it_did(tmp_path):
    pytest.importorskip("flask")
    assert samples.resume_browser_game(tmp_path) == PINNED["browser"]
