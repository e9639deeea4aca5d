import json
import re

import pytest

import anachrony_env as an
from anachrony_env.rules.vocabulary import Do
from tests import fuzz
from tests.games import EVERYTHING, play_on, quiet_config, sample, settled, stops

pytestmark = pytest.mark.filterwarnings("ignore::anachrony_env.config.StandInWarning")
HEADER = {"format": "anachrony-position", "format_version": 1}


def load(data):
    return an.Game.from_json(json.dumps(HEADER | data))


def dumped(game):
    return json.loads(game.to_json())


def legal(game):
    return {an.action_name(action) for action in game.legal_actions()}


def short(**changes):
    """A hand-written position: seat 0's turn in Era 2 of a two-player game."""
    me = {"stock": {"titanium": 2}, "active": {"engineer": 1}, "powered": {"exosuit": 1}}
    return {
        "config": {"players": 2},
        "era": 2,
        "phase": "action_rounds",
        "stacks": {"life_support": {"primary": 305}},
        "players": [me | changes.pop("me", {}), {}],
    } | changes


def test_every_kind_of_pending_work_comes_back_byte_for_byte():
    games = fuzz.varied_games()
    assert len(games) > 150
    for game in games:
        text = game.to_json()
        loaded = an.Game.from_json(text)
        assert (loaded.config, loaded.seed) == (game.config, game.seed)
        assert bytes(loaded.state) == settled(game)
        assert loaded.to_json() == text


def test_a_loaded_game_continues_identically():
    for game in sample(games=20, every=200):
        loaded = an.Game.from_json(game.to_json(), "numba")
        for _, move in play_on(game, 1):
            assert loaded.legal_actions() == game.legal_actions()
            if move is not None:
                loaded.step(move)
        assert (settled(loaded), loaded.scores()) == (settled(game), game.scores())


def test_overridden_values_travel_with_the_position():
    game = an.Game(an.GameConfig(components={"buildings.305.vp": 9}), seed=0)
    assert an.Game.from_json(game.to_json()).config.printed == game.config.printed


def test_a_short_position_takes_defaults_and_plays():
    game = load(short())
    game.step("construct upper with engineer")
    me = dumped(game)["players"][0]
    assert me["spots"] == {"life_support_1": {"tile": 305}}
    assert (me["path"], me["morale"], me["focus"]) == ("harmony", 3, 2)
    assert me["stock"]["titanium"] == 1


def test_a_position_with_only_a_configuration_is_a_new_game():
    game = load({"config": {"players": 3}, "random": {"seed": 7}})
    assert settled(game) == settled(an.Game(an.GameConfig(players=3), seed=7))


@pytest.mark.parametrize("options", [{"players": 1}, {"players": 4}, {"players": 2, **EVERYTHING}])
@pytest.mark.parametrize("era", [1, 4, 6, 7])
@pytest.mark.parametrize(
    "phase", ["preparation", "paradox", "power_up", "warp", "action_rounds", "clean_up", "over"]
)
def test_every_phase_can_be_started_from_defaults(options, era, phase):
    fuzz.play_out(load({"config": options, "era": era, "phase": phase}), seed=era)


def test_a_stack_left_bare_during_the_setup_shows_a_building():
    data = dumped(an.Game(seed=0))
    del data["stacks"]["lab"]
    assert dumped(load(data))["stacks"]["lab"]["primary"] in range(401, 416)


def test_derived_fields_follow_an_edit():
    me = {"spots": {"life_support_1": {"tile": 301}}, "breakthroughs": {"circle_warfare": 2}}
    game = load(short(me=me))
    assert "use 301" in legal(game)
    supply = an.layout(game.config).view(game.observe(0), "table.breakthrough_supply")
    assert supply.tolist() == [3, 1] + [3] * 13


def test_names_are_read_as_people_write_them():
    def position(path, tile, key):
        spots = {"Lab 1": {"tile": tile}, "lab-2": {"Tile": tile}}
        return load(short(me={"path": path, "spots": spots, key: 2}))

    plain = position("salvation", "anti_gravity_field", "time_travel")
    loose = position("Path of Salvation", "Anti-Gravity Field", "Time Travel")
    assert settled(loose) == settled(plain)


def test_numbers_written_with_a_point_are_exact():
    game = an.Game(seed=2**62 + 1)
    text = re.sub(r": (\d+)\b", r": \1.0", game.to_json())
    assert settled(an.Game.from_json(text)) == settled(game)


def turn(*before):
    return [*before, {"kind": "turn", "seat": 0}, {"kind": "end_turn", "seat": 0}]


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"era": 8}, "era: expected a whole number from 1 to 7, not 8"),
        ({"era": True}, "era: expected a whole number from 1 to 7, not true"),
        ({"eras": 2}, "unknown key 'eras'; did you mean 'era'?"),
        ({"Era": 2}, "era: given twice"),
        ({"phase": "lunch"}, "phase: unknown name 'lunch'"),
        ({"impacted": True}, "impacted: the Era"),
        ({"era": 6, "impacted": False}, "impacted: the Era"),
        ({"first_player": 3}, "first_player: there is no such seat"),
        ({"players": [{}, {}, {}]}, "players: expected at most 2"),
        ({"players": [{"path": "progress"}] * 2}, "players[1].path: another player"),
        ({"me": {"stock": {"water": -1}}}, "players[0].stock.water: expected"),
        ({"me": {"stock": {"watter": 1}}}, "players[0].stock: unknown key 'watter'"),
        ({"me": {"leader": "wolfe"}}, "players[0].leader: this Leader belongs"),
        ({"me": {"powered": {"exosuit": 6}, "deployed": {"exosuit": 1}}}, "players[0].powered"),
        ({"me": {"powered": {"guardian": 1}}}, "players[0].powered"),
        ({"me": {"active": {"genius": 9999}}}, "players[0].active.genius: with those Tired"),
        ({"me": {"active": {"genius": 500}, "tired": {"genius": 500}}}, "the limit is 999"),
        ({"me": {"paradoxes": 3}}, "players[0].paradoxes"),
        ({"me": {"focus": 3}}, "players[0].focus"),
        ({"me": {"warps": {"gold": 3}}}, "players[0].warps"),
        ({"me": {"evacuated": True}}, "players[0].evacuated"),
        ({"me": {"busy": {"tired": {"genius": 40}}}}, "players[0].busy"),
        ({"me": {"used": [101]}}, "players[0].used"),
        ({"me": {"passed": True}}, "pending[0].seat: this seat has passed"),
        ({"me": {"breakthroughs": {"circle_warfare": 4}}}, "only 3 of circle_warfare"),
        ({"me": {"spots": {"lab_1": {"tile": 101}}}}, "players[0].spots: a building stands"),
        ({"me": {"spots": {"lab_1": {"tile": "exocrawler"}}}}, "two neighbouring spots"),
        (
            {"me": {"spots": {"life_support_1": {"tile": 305}}}},
            "players[0].spots.life_support_1: 305 is also at stacks.life_support.primary",
        ),
        ({"stacks": {"lab": {"secondary": [None, 401]}}}, "stacks.lab.secondary: a pile has no"),
        ({"stacks": {"lab": {"secondary": [401, 402, 403]}}}, "stacks: a secondary stack"),
        ({"superprojects": {"5": "exocrawler"}}, "superprojects: only"),
        ({"hexes": {"mine_upper": {"occupant": 1}}}, "players[1].deployed"),
        ({"conditions": ["most_guardians"]}, "conditions: one belongs to a module"),
        ({"doomsday": {}}, "doomsday: `config` does not switch this on"),
        ({"config": {"players": 5}}, "config: players: expected"),
        ({"config": {"players": 2, "components": "a.toml"}}, "config.components: write the"),
        ({"config": {"players": 2, "Compo nents": "a.toml"}}, "config.components: write the"),
        (
            {"config": {"players": 2, "paths": ["progress", None]}, "me": {"path": "harmony"}},
            "players[0].path: `config` gives",
        ),
        ({"pending": []}, "pending: a game has work left"),
        ({"pending": [{"kind": "turn", "seat": 0}]}, "pending: the phase action_rounds cannot"),
        ({"pending": turn({"kind": "gain", "seat": 0})}, "pending[0].what"),
        ({"pending": turn({"kind": "mine", "seat": 1})}, "pending[0].seat"),
        ({"pending": turn({"kind": "enlist", "seat": 0})}, "pending[0].kind: it needs guardians"),
        ({"pending": turn({"kind": "pick_worker", "seat": 0, "card": 101})}, "pending[0].card"),
        ({"pending": turn({"kind": "reroll", "seat": 0})}, "pending[0]: `dice`"),
        ({"pending": turn({"kind": "reveal_building", "what": "life_support"})}, "does not fit"),
        (
            {
                "config": {"players": 2, "variants": ["tight_council"]},
                "hexes": {"council_right": {"closed": False}},
            },
            "hexes: this configuration closes council_right",
        ),
        ({"era": 4, "phase": "clean_up", "impacted": True}, "impacted: the Era"),
        ({"random": {"seed": -1}}, "random.seed"),
        ({"format": "anachrony-record"}, "format: expected 'anachrony-position'"),
        ({"format_version": 4}, "format_version: this release reads up to 3"),
    ],
)
def test_an_impossible_position_is_refused_with_its_key(changes, message):
    with pytest.raises(an.PositionError, match=re.escape(message)):
        load(short(**dict(changes)))


def test_a_bill_that_an_edit_has_made_unpayable_is_refused():
    games = (game for seed in range(2, 99, 3) for game, _ in stops(quiet_config(), seed))
    data = dumped(next(g for g in games if g.state.task.kind == Do.DISCOUNT))
    data["bill"]["water"] = 99
    with pytest.raises(an.PositionError, match="cannot pay the `bill`"):
        load(data)


@pytest.mark.parametrize(
    "text",
    ["", "{", "[]", "null", "[" * 10**5, " " * 2**21, b"\xff", 5],
    ids=lambda text: repr(text)[:8],
)
def test_text_that_is_no_position_is_refused(text):
    with pytest.raises(an.PositionError, match=r"^position: "):
        an.Game.from_json(text)


def test_checking_a_position_runs_no_compiled_code(monkeypatch):
    monkeypatch.setattr("anachrony_env.native.unit.Unit.load", None)
    text = (fuzz.SAMPLES / "position-v1.json").read_text()
    assert not an.Game.from_json(text, "python").is_over


def test_a_file_is_saved_and_its_errors_name_it(tmp_path):
    file, game = tmp_path / "ma partie é.json", an.Game(seed=3)
    game.save(file)
    assert settled(an.Game.load(file)) == settled(game)
    file.write_text(game.to_json().replace('"era": 1', '"era": 0'))
    with pytest.raises(an.PositionError, match=r"ma partie é\.json: era: "):
        an.Game.load(file)


def test_the_sample_of_format_1_opens():
    game = an.Game.load(fuzz.SAMPLES / "position-v1.json")
    assert (game.config.modules, game.state.era, game.seat) == (EVERYTHING["modules"], 3, 0)
    assert game.scores() == [6, 12]
    assert legal(game) == {f"lose active {w}" for w in ("scientist", "engineer", "administrator")}


def test_games_from_one_text_are_independent():
    text = an.Game(seed=0).to_json()
    first = an.Game.from_json(text)
    first.step(first.legal_actions()[0])
    assert an.Game.from_json(text).to_json() == text != first.to_json()
