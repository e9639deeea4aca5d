import pickle
import re
import warnings

import pytest

import anachrony_env as an
from anachrony_app import cli
from anachrony_env.backend import ENGINE
from anachrony_env.components import Components, Grade, load_components
from anachrony_env.components.template import template
from anachrony_env.config import StandInWarning
from anachrony_env.rules.names import TILES
from tests.fuzz import SAMPLES, hardest_solo_configs, soak_with
from tests.games import EVERYTHING, quiet_config
from tests.table import Table


@pytest.fixture
def file(tmp_path):
    def write(text):
        (tmp_path / "my box.toml").write_text(text, encoding="utf-8")
        return tmp_path / "my box.toml"

    return write


def test_a_partial_file_overrides_only_what_it_names(file):
    box = load_components(file("[buildings.305]\nvp = 9")).box
    printed = load_components().box
    assert box.cards[TILES.index("305")].vp == 9
    assert sum(a != b for a, b in zip(bytes(box), bytes(printed), strict=True)) == 1


def test_an_override_is_played_by_the_compiled_engine_with_no_recompile(file, monkeypatch):
    ENGINE.load()
    monkeypatch.setattr("anachrony_env.native.compiler.cache.fetch", None)
    table = Table(components=file("main.purify_water = 7"))
    table.give(engineers=1, exosuits=2)
    game = an.Game.from_state(table.game.config, table.state, "numba")
    game.step("purify water with engineer")
    assert table.seat().water == 7


def test_side_a_reaches_the_b_sides_that_do_not_differ():
    boards = Components({"side_a.empty_slot_water": 5}).box.boards
    assert [board.empty_slot_water for board in boards[0]] == [5, 5, 5, 5]
    assert [board.empty_slot_water for board in boards[1]] == [2, 0, 5, 5]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("building.305.vp = 1", "unknown key 'building'; did you mean 'buildings'?"),
        ("buildings.316.vp = 1", "buildings: unknown key '316'"),
        ("buildings.305.vp = 31", "buildings.305.vp: expected a whole number from -30 to 30"),
        ("buildings.305.vp = true", "buildings.305.vp: expected a whole number"),
        ("buildings.305.vp = 2001-01-01", "buildings.305.vp: expected a whole number"),
        ("buildings.305 = 3", "buildings.305: expected a table"),
        ("buildings.305.vp = 1\nBuildings.305.VP = 2", "buildings.305.vp: given twice"),
        ("main.paradox_die = [1, 1]", "main.paradox_die: expected 6 entries, not 2"),
        ('guardians.costs.1 = ""', "guardians.costs.1: expected amounts and names"),
        ('guardians.costs.1 = "1 gould"', "did you mean 'gold'?"),
        ('guardians.costs.1 = "99 gold"', "expected at most 20 gold"),
        ('buildings.101.action.script = ["end_game"]', "is not allowed here"),
        ('buildings.311.action.use = "worker"', "cannot gain one"),
        ('recruit_cards.1 = "none"', "a pool card needs a Worker"),
        ("main.shape_die = " + str(["circle"] * 6), "rerolls end only if"),
        ("chronobot.token_starts = " + str(["a1"] * 6), "three tokens"),
        ("format_version = 2", "format_version: this release reads up to 1"),
        ('format = "anachrony-position"', "format: expected 'anachrony-components'"),
        ("[main", "not valid TOML"),
        ("", "the file is empty"),
    ],
)
def test_a_wrong_key_or_value_is_refused_with_the_file_and_the_key(file, text, message):
    with pytest.raises(an.ComponentError, match=r"my box\.toml: .*" + re.escape(message)):
        an.GameConfig(components=file(text))


def test_the_fingerprint_follows_the_values_and_not_their_spelling():
    def mark(**cost):
        return Components({"superprojects": {k: {"cost": v} for k, v in cost.items()}}).fingerprint

    plain = mark(anti_gravity_field="1 gold, 2 water")
    assert plain == mark(**{"Anti-Gravity Field": "2 Water,1 GOLD"})
    assert len({plain, mark(anti_gravity_field="1 gold, 3 water"), mark()}) == 3
    assert Components({"main.purify_water": 3}).fingerprint == load_components().fingerprint


def test_a_configuration_keeps_its_values_when_the_file_is_gone(file):
    path = file("main.purify_water = 7")
    config = an.GameConfig(components=path)
    path.unlink()
    for copy in (pickle.loads(pickle.dumps(config)), an.GameConfig.from_dict(config.to_dict())):
        assert (copy, copy.printed.box.main.purify_water) == (config, 7)


def warned(**options):
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        game = an.Game(an.GameConfig(**options), seed=0)
        an.Game.from_json(game.to_json()).clone()
        an.BatchEnv(pickle.loads(pickle.dumps(game.config)), num_games=1)
    return [str(warning.message) for warning in caught if warning.category is StandInWarning]


def test_stand_ins_give_one_warning_that_names_them():
    (message,) = warned(**EVERYTHING)
    for topic in ("doomsday.", "pioneers.", "guardians.costs", "draft.cards", "alternate_timeline"):
        assert topic in message
    (message,) = warned(modules=["guardians"])
    assert "doomsday" not in message


@pytest.mark.parametrize("players", [1, 4])
def test_the_base_game_uses_no_stand_in(players):
    assert warned(players=players, board_side="B", variants=["fixed_paradox"]) == []


def test_values_that_are_filled_in_stop_being_stand_ins():
    costs = {f"guardians.costs.{n}": "1 worker" for n in range(1, 6)}
    assert quiet_config(modules=["guardians"], components=costs).stand_ins == ("guardians.costs.6",)
    assert warned(modules=["guardians"], components=costs | {"guardians.costs.6": "free"}) == []


def test_the_template_changes_nothing_until_it_is_filled_in(file):
    text, printed = template(load_components()), load_components()
    assert an.GameConfig(components=file(text)).components is None
    filled = load_components(file(re.sub(r"(?m)^# (\S+ = )", r"\1", text)))
    assert {value.grade for value in filled.values()} == {Grade.OVERRIDDEN}
    assert filled.fingerprint == printed.fingerprint


def test_a_template_keeps_the_overrides_that_it_was_made_with(file):
    mine = load_components(SAMPLES / "components-v1.toml")
    assert load_components(file(template(mine))) == mine


def test_the_sample_of_format_1_opens():
    box = load_components(SAMPLES / "components-v1.toml").box
    assert (box.main.purify_water, list(box.main.paradox_die)) == (4, [0, 0, 1, 1, 2, 2])
    assert box.cards[TILES.index("305")].vp == 5
    assert box.cards[TILES.index("101")].action.script.count == 2
    assert list(box.blueprints[0].cost.assets) == [2, 0, 0, 1, 0, 0]
    assert list(box.guardians.costs[0].workers) == [1, 0, 0, 0]


@pytest.fixture
def command(capsys):
    def run(*arguments):
        with pytest.raises(SystemExit) as stop:
            cli.main(["components", *map(str, arguments)])
        return stop.value.code, *capsys.readouterr()

    return run


def test_the_command_lists_values_with_their_grades_and_sources(command):
    status, out, _ = command()
    assert status == 0
    assert re.search(r"(?m)^transcribed +bga +buildings\.305\.vp = 3$", out)
    assert re.search(r"(?m)^rulebook +rulebook +main\.purify_water = 3$", out)
    assert "github.com/mcdull76/BGAAnachrony" in out
    assert "Values: 6 stand-in." in command("Guardians", "--grade", "stand in")[1]
    out = command("--components", SAMPLES / "components-v1.toml", "--grade", "overridden")[1]
    assert "Values: 6 overridden." in out


def test_the_command_writes_a_template_and_never_over_a_file(command, tmp_path):
    path = tmp_path / "box.toml"
    assert command("--template", path)[0] == 0
    assert path.read_text(encoding="utf-8") == template(load_components())
    path.write_text("mine")
    status, _, err = command("--template", path)
    assert (status, err.count("\n"), path.read_text()) == (1, 1, "mine")


@pytest.mark.parametrize("arguments", [["bildings"], ["--grade", "x"], ["--components", "none"]])
def test_the_command_reports_bad_input_in_one_line(command, arguments):
    status, out, err = command(*arguments)
    assert (status, out, err.count("\n")) == (1, "", 1)


def loops(*spaces):
    return {f"chronossus.loops.{n}": [*spaces, *["none"] * (5 - len(spaces))] for n in range(2, 6)}


@pytest.mark.parametrize(
    ("values", "message"),
    [
        ({"solo.die": [1] * 6}, "solo.die: expected a whole number from 2 to 5"),
        ({"revised_chronobot.token_starts.2": "short_1"}, "two tokens start on one space"),
        ({"revised_chronobot.short_loop": ["reboot"] * 4}, "three spaces that are not Reboot"),
        (loops(), "only the last steps can be none"),
        (loops("mine", "none", "mine"), "only the last steps can be none"),
        (loops("slot_1", "mine"), "cannot start on an Action tile"),
        (loops("time_travel", "slot_1"), "an Action that takes an Exosuit"),
    ],
)
def test_a_solo_opponent_that_could_jam_is_refused(values, message):
    with pytest.raises(an.ComponentError, match=message):
        Components(values)


@pytest.mark.filterwarnings("ignore::anachrony_env.StandInWarning")
@pytest.mark.parametrize(
    "values",
    [
        loops("genius_or_research"),
        loops("mine", "slot_1", "slot_1", "slot_3", "slot_2") | {"solo.failed_vp": 20},
        loops("time_travel", "remove_anomaly", "slot_2", "slot_2", "superproject"),
        {"chronossus.pool": {"energy": 0, "exhausted": 0}, "chronossus.before_impact.exosuits": 0},
        {"chronossus.pool": {"energy": 20, "exhausted": 20}, "solo.die": [5] * 6},
        {
            "revised_chronobot.short_loop": ["reboot", *["time_travel"] * 3],
            "revised_chronobot.token_starts": {n: f"short_{n - 1}" for n in range(2, 6)},
            "solo.failed_vp": 20,
        },
    ],
)
def test_a_solo_opponent_with_extreme_values_plays_to_the_end(values):
    assert soak_with(Components(values), hardest_solo_configs(), 48, seed=0)
