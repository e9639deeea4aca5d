"""A whole number is read alike from NumPy, from Python and from a file that writes it as 2.0."""

import re
from pathlib import Path

import numpy as np
import pytest

import anachrony_env as an
from agents.measuring import Results
from anachrony_env.components import Components, load_components
from anachrony_env.io.reading import read_toml
from anachrony_env.records import GameRecord, RecordError

SAMPLES = Path(__file__).parents[1] / "samples"


@pytest.mark.parametrize(
    ("key", "given", "meant"),
    [
        ("buildings.305.vp", np.arange(9)[5], 5),
        ("buildings.305.vp", np.linspace(0, 10, 3)[1], 5),
        ("buildings.305.vp", np.array(5, np.uint8), 5),
        ("solo.time_travel_vp", np.arange(7), [0, 1, 2, 3, 4, 5, 6]),
        ("solo.time_travel_vp", range(7), [0, 1, 2, 3, 4, 5, 6]),
        ("solo.time_travel_vp", tuple(np.arange(7.0)), [0, 1, 2, 3, 4, 5, 6]),
        ("buildings.201.action.script", np.array(["gain 1 vp"]), ["gain 1 vp"]),
    ],
)
def test_a_component_value_may_come_from_numpy(key, given, meant):
    assert Components({key: given}) == Components({key: meant})


@pytest.mark.parametrize("wrong", [np.True_, np.float32(1.5), np.nan, np.inf, np.arange(2)])
def test_what_is_not_a_whole_number_is_still_refused(wrong):
    with pytest.raises(an.ComponentError, match="expected a whole number"):
        Components({"buildings.305.vp": wrong})


def test_a_record_takes_numpys_seed_actions_and_names():
    record = GameRecord.load(SAMPLES / "record-v1.json")
    parts = np.int64(record.seed), np.array(record.actions), np.array(record.players)
    assert GameRecord.from_actions(record.config, *parts).to_json() == record.to_json()


@pytest.mark.parametrize(
    ("name", "load"),
    [
        ("record-v1.json", GameRecord.load),
        ("browser-game-v1.json", GameRecord.load),
        ("results-v1.json", Results.load),
        ("components-v1.toml", load_components),
        ("game-v1.toml", lambda file: an.GameConfig.from_dict(read_toml(file))),
    ],
)
def test_a_file_may_write_every_number_with_a_point(name, load, tmp_path):
    text = (SAMPLES / name).read_text("utf-8")
    value = r'"[^"\n]*"|(?<=[\s:,\[])(\d+)(?=[,\]}\n])'
    pointed = re.sub(value, lambda match: f"{match[1]}.0" if match[1] else match[0], text)
    assert pointed != text
    (tmp_path / name).write_text(pointed, "utf-8")
    assert load(tmp_path / name) == load(SAMPLES / name)


def test_a_fraction_in_a_record_is_refused():
    text = GameRecord.from_actions(an.GameConfig(2), 7, []).to_json()
    with pytest.raises(RecordError, match=r"seed .* not 7\.5"):
        GameRecord.from_json(text.replace('"seed": 7', '"seed": 7.5'))
