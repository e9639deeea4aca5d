import json
import random
from pathlib import Path

import pytest

import anachrony_env as an
from anachrony_env import records
from anachrony_env.records import GameRecord, RecordError
from anachrony_env.render import table_svg
from anachrony_env.render.log import log_text
from tests.golden.player import playthrough
from tests.golden.playthroughs import GAMES, record_of

pytestmark = pytest.mark.filterwarnings("ignore:this game uses stand-in")
SAMPLE = Path(__file__).parents[1] / "samples" / "record-v1.json"


@pytest.fixture
def data():
    return json.loads(record_of("solo").to_json())


def opened(data):
    return GameRecord.from_json(json.dumps(data), "game.json")


def test_the_first_formats_sample_still_opens():
    record = GameRecord.load(SAMPLE)
    assert record.players == ("heuristic",)
    assert record.last_position().scores() == json.loads(SAMPLE.read_text())["scores"]


@pytest.mark.parametrize("name", GAMES)
def test_a_saved_record_replays_the_game_that_was_played(name, tmp_path):
    record_of(name).save(tmp_path / "game.json")
    record = GameRecord.load(tmp_path / "game.json")
    assert record == record_of(name)
    game = an.Game(record.config, record.seed)
    for action in record.actions:
        game.step(action)
    assert bytes(record.resume().state) == bytes(game.state)


def test_a_replay_draws_no_random_number(data):
    assert log_text(opened(data | {"seed": 12345})) == log_text(record_of("solo"))


def test_an_unfinished_game_resumes_as_if_it_had_never_stopped():
    whole = record_of("two_players")
    part = GameRecord.from_actions(whole.config, whole.seed, whole.actions[:50])
    game = GameRecord.from_json(part.to_json()).resume()
    assert "Unfinished" in log_text(part)
    for action in whole.actions[50:]:
        game.step(action)
    assert game.score_sheet() == whole.last_position().score_sheet()


def test_overridden_values_travel_inside_the_record():
    config = an.GameConfig(players=1, components={"chronobot": {"idle_vp": 9}})
    record = GameRecord.from_json(playthrough(config, 0).to_json())
    assert record.config.printed.box.chronobot.idle_vp == 9


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"])
def test_it_opens_however_an_editor_saved_it(encoding, tmp_path):
    file = tmp_path / "mes parties à moi" / "game.json"
    file.parent.mkdir()
    file.write_bytes(record_of("solo").to_json().replace("\n", "\r\n").encode(encoding))
    assert GameRecord.load(file) == record_of("solo")


@pytest.mark.parametrize("respell", [str.upper, str.title, lambda name: name.replace(" ", "-")])
def test_names_may_differ_in_case_and_hyphens(respell):
    record = record_of("everything")
    data = json.loads(record.to_json())
    data["moves"] = [respell(name) for name in data["moves"]]
    assert opened({respell(key.replace("_", " ")): v for key, v in data.items()}) == record


def test_no_two_moves_are_spelt_alike():
    assert len(records._moves_by_letters()) == len(records.MOVE_NAMES)


@pytest.mark.parametrize(
    ("move", "cause"),
    [
        ("leader amena", "move 41, 'leader amena', is not legal in Era"),
        ("mine uper", "move 41: unknown move 'mine uper'; did you mean"),
        (7, "move 41: expected a name"),
    ],
)
def test_a_damaged_record_names_the_first_bad_move(data, move, cause):
    data["moves"][40], data["moves"][60] = move, "nonsense"
    with pytest.raises(RecordError, match=f"^game.json: {cause}"):
        opened(data)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"format": "anachrony-position"}, "expected 'anachrony-record', not 'anachrony-position'"),
        ({"format_version": 2}, "upgrade"),
        ({"movs": []}, "did you mean 'moves'"),
        ({"Seed": 1}, "seed: given twice"),
        ({"seed": -1}, "seed must be"),
        ({"moves": []}, "moves stop in Era 1"),
        ({"moves": ["pass"] * 10_001}, "limit of 10,000"),
        ({"scores": [0, 0]}, "scores: the moves lead to"),
        ({"scores": [0, 0], "fingerprint": "0"}, "other component values"),
        ({"players": ["x" * 501]}, "up to 500"),
        ({"config": {"players": 9}}, "config: players"),
        ({"config": {"components": "values.toml"}}, "not a file's name"),
        ({"config": {"The Components": "values.toml"}}, "not a file's name"),
        ({"Format": "anachrony-record"}, "format: given twice"),
    ],
)
def test_a_wrong_field_is_named(data, change, cause):
    with pytest.raises(RecordError, match=cause):
        opened(data | change)


def test_a_move_after_the_end_is_refused(data):
    with pytest.raises(RecordError, match="comes after the end"):
        opened(data | {"moves": [*data["moves"], "pass"]})


@pytest.mark.parametrize(
    ("text", "cause"), [(" " * 2**21 + "{}", "larger"), ("[" * 99, "nested")], ids=["size", "depth"]
)
def test_the_limits_hold_for_files_and_for_text(text, cause, tmp_path):
    (tmp_path / "game.json").write_text(text)
    with pytest.raises(RecordError, match=cause):
        GameRecord.load(tmp_path / "game.json")
    with pytest.raises(RecordError, match=cause):
        GameRecord.from_json(text)


def test_control_characters_in_a_name_never_reach_the_terminal(data):
    assert "\x1b" not in log_text(opened(data | {"players": ["\x1b[2J"]}))


ODD = [
    None,
    True,
    -1,
    3,
    2**70,
    1.5,
    "",
    "pass",
    "B",
    "\ud800",
    [],
    [[]],
    ["doomsday"],
    {},
    {"": 0},
]


def damage(rng, record):
    data = json.loads(record.to_json())
    moves = data["moves"] = data["moves"][: rng.randrange(1, 120)]
    data["scores"] = None
    table = rng.choice([data, data["config"], moves, moves])
    key = rng.randrange(len(moves)) if table is moves else rng.choice(list(table))
    if rng.random() < 0.2:
        del table[key]
    else:
        table[key] = rng.choice([*ODD, rng.choice(records.MOVE_NAMES), table[key]])
    blob = bytearray(json.dumps(data).encode(rng.choice(["utf-8", "utf-16"])))
    if rng.random() < 0.2:
        blob[rng.randrange(len(blob))] = rng.randrange(256)
    return blob


def test_a_fuzzed_record_is_refused_or_can_be_played_on(tmp_path):
    rng, file, accepted = random.Random(0), tmp_path / "game.json", 0
    for _ in range(600):
        file.write_bytes(damage(rng, record_of(rng.choice(["solo", "everything"]))))
        try:
            game = GameRecord.load(file).resume()
        except RecordError:
            continue
        accepted += 1
        assert table_svg(game).encode()
        while not game.is_over:
            game.step(rng.choice(game.legal_actions()))
    assert 20 < accepted < 300
