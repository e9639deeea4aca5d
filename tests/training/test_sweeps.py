"""Watching a run, stopping it, keeping its checkpoints and making it longer."""

import numpy as np
import pytest
from tensorboard.backend.event_processing.plugin_event_accumulator import EventAccumulator
from tensorboard.plugins.hparams import metadata

import agents
import anachrony_env as an
import training
from tests.release.samples import RELEASES, unpack_run
from tests.training.test_runner import assert_same_run, command, contents
from training import load_config, train
from training.metrics import read_metrics

RUN = """
learner = "td"
steps = 8
threads = 1
game = { players = 2 }
td = { width = 64, seats_per_round = 4, batch_size = 64, memory = 500 }
evaluation = { opponent = "random", every = 100, games_per_path = 1, final_games_per_path = 1 }
"""


@pytest.fixture
def file(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "run.toml").write_text(RUN)
    return "run.toml"


def test_a_callback_sees_what_is_logged_and_a_stopped_run_goes_on_exactly(file):
    seen = []
    whole = train(load_config(file), "whole", quiet=True, callback=seen.append)
    assert seen == read_metrics(whole.folder)
    assert ["evaluation/score" in row for row in seen] == [False, False, False, True]

    stopped = train(load_config(file), "part", quiet=True, callback=lambda row: row["steps"] >= 4)
    assert (stopped.steps, len(stopped.paths)) == (4, 4)
    assert agents.load("part").checkpoint.extras["steps"] == 4
    train(load_config(file), "part", resume=True, quiet=True)
    assert_same_run(whole.folder, stopped.folder)


def test_only_true_stops_a_run(file):
    answers = iter([57, "logged", np.True_])  # a file's `write` returns a count
    assert train(load_config(file), "run", quiet=True, callback=lambda _: next(answers)).steps == 6


def test_a_callbacks_error_loses_no_round(file):
    with pytest.raises(ZeroDivisionError):
        train(load_config(file), "run", quiet=True, callback=lambda row: 0 / (row["steps"] - 6))
    assert agents.load("run").checkpoint.extras["steps"] == 6
    with pytest.raises(an.AnachronyError, match="callback: expected a function"):
        train(load_config(file), "other", callback=[print])


def test_a_kept_checkpoint_has_the_weights_of_its_step(file, tmp_path, capsys):
    assert command(capsys, file, "--out", "run", "--keep-every", 3)[0] == 0
    kept = [agents.load(each).checkpoint for each in sorted(tmp_path.glob("run/checkpoints/*"))]
    assert [each.extras["steps"] for each in kept] == [4, 6]
    train(load_config(file), "part", quiet=True, callback=lambda row: row["steps"] == 6)
    assert agents.load("part").checksum == kept[1].checksum != kept[0].checksum


@pytest.mark.parametrize("inside", ["step-000000000020.safetensors", "seed-0/weights.safetensors"])
def test_a_folder_of_several_checkpoints_names_one_to_take(inside, tmp_path):
    (tmp_path / inside).parent.mkdir(exist_ok=True)
    agents.load("champion-v1").checkpoint.save(tmp_path / inside)
    with pytest.raises(an.AnachronyError, match=f"name one checkpoint, such as .*{inside[-20:]}"):
        agents.load(tmp_path)


def test_tensorboard_gets_the_settings(file):
    train(load_config(file, steps=1, td={"whims": 0.5}), "run", quiet=True)
    events = EventAccumulator("run/tensorboard").Reload()
    content = events.PluginTagToContent(metadata.PLUGIN_NAME)[metadata.SESSION_START_INFO_TAG]
    shown = metadata.parse_session_start_info_plugin_data(content).hparams
    assert shown["td.whims"].number_value == 0.5
    assert shown["td.remove_luck"].bool_value
    assert shown["evaluation.opponent"].string_value == "random"


def test_a_finished_run_is_extended_and_keeps_its_new_budget(file, tmp_path, capsys):
    before = read_metrics(train(load_config(file), "run", quiet=True).folder)
    longer = load_config(file, steps=16, keep_every=6)
    train(longer, "run", resume=True, quiet=True, callback=lambda row: True)
    assert command(capsys, file, "--out", "run", "--resume")[0] == 0
    rows = read_metrics(tmp_path / "run")
    assert (rows[:4], [row["steps"] for row in rows[4:]]) == (before, [10, 12, 14, 16])
    assert [each.name for each in tmp_path.glob("run/checkpoints/*")] == [
        "step-000000000012.safetensors"
    ]
    assert load_config("run/config.toml").run.steps == 16


def test_a_run_that_was_begun_short_is_not_extended_by_accident(file, tmp_path, capsys):
    train(load_config(file, steps=2), "run", quiet=True)
    before = contents(tmp_path / "run")
    status, _, error = command(capsys, file, "--out", "run", "--resume")
    assert (status, "add --steps 2 to keep it, or --steps 8" in error) == (1, True)
    assert contents(tmp_path / "run") == before


def test_all_seeds_are_extended(file):
    training.train_seeds(load_config(file, steps=2), 2, "runs", quiet=True)
    seeds = training.train_seeds(load_config(file, steps=4), 2, "runs", resume=True, quiet=True)
    assert [run.steps for run in seeds.runs.values()] == [4, 4]


@pytest.mark.parametrize("release", RELEASES)
def test_a_released_run_is_extended_with_the_settings_that_it_had(release, tmp_path):
    stored = unpack_run("td", tmp_path, release) / "config.toml"
    before = load_config(stored).by_dotted_key()
    assert train(load_config(stored, steps=14), stored.parent, True, quiet=True).steps >= 14
    assert load_config(stored).by_dotted_key() == before | {"steps": 14}


@pytest.mark.parametrize("config", ["quick", {"steps": 10}])
def test_a_configuration_must_be_loaded_first(config):
    with pytest.raises(an.ConfigError, match=r"expected what training\.load_config gives"):
        train(config)
    with pytest.raises(an.ConfigError, match=r"expected what training\.load_config gives"):
        training.train_seeds(config, 2)
