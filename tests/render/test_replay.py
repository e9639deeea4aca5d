import base64
import gzip
import json
import re

import pytest

import agents
from anachrony_app import cli
from anachrony_env import AnachronyError, GameConfig
from anachrony_env.config import MODULES
from anachrony_env.records import GameRecord
from anachrony_env.render import table_svg
from anachrony_env.render.log import log_text
from anachrony_env.render.replay import Commentary, Remark, replay_html
from tests.app.browser import sideways_scrolling
from tests.app.tables import BOTS
from tests.golden.player import playthrough
from tests.golden.playthroughs import record_of

pytestmark = pytest.mark.filterwarnings("ignore:this game uses stand-in")
NAME = "</script><img src=x>"


def opening(name="two_players"):
    whole = record_of(name)
    return GameRecord.from_actions(whole.config, whole.seed, whole.actions[:12], [NAME, "b"])


def contents(page):
    return json.loads(gzip.decompress(base64.b64decode(re.search(r'atob\("(.*?)"', page)[1])))


@pytest.fixture
def run(capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    opening().save("game.json")

    def run(*arguments):
        with pytest.raises(SystemExit) as stop:
            cli.main(["replay", *arguments])
        return stop.value.code, *capsys.readouterr()

    return run


def test_the_command_prints_the_log(run):
    assert run("game.json") == (0, log_text(opening()) + "\n", "")


def test_a_damaged_record_gives_one_line_and_no_page(run, tmp_path):
    file = tmp_path / "game.json"
    file.write_text(file.read_text().replace('"leader ', '"header ', 1))
    status, out, error = run("game.json", "--html", "game.html")
    assert (status, out, error.count("\n")) == (1, "", 1)
    assert re.search(r"game.json: move \d+: unknown move 'header", error)
    assert not (tmp_path / "game.html").exists()


def test_the_page_never_replaces_the_record(run):
    assert run("game.json", "--html", "./game.json")[0] == 1
    assert GameRecord.load("game.json") == opening()


def test_the_page_charts_the_champions_estimate(run, tmp_path):
    assert run("game.json", "--html", "game.html")[0] == 0
    page = contents((tmp_path / "game.html").read_text())
    expected = agents.load("champion").win_chances(opening().resume())
    assert page["charts"]["chances"][-1] == pytest.approx(expected, abs=0.001)
    assert sum(page["charts"]["margins"][-1]) == pytest.approx(0, abs=0.01)
    assert page["luck"]
    assert page["mistakes"] is None


def test_the_page_shows_the_caveats_of_its_agent(run, page, tmp_path):
    assert run("game.json", "--agent", f"{BOTS}:Modest", "--html", "game.html")[0] == 0
    page.goto((tmp_path / "game.html").as_uri())
    assert page.inner_text("#caveats div") == "Modest never met <2> players"


def test_a_champion_that_does_not_fit_leaves_a_chart_of_the_score(run, tmp_path, monkeypatch):
    def refuse(config):
        raise AnachronyError("it knows no such game")

    misfit = agents.load("random")
    misfit.check = refuse
    monkeypatch.setattr("agents.reviewing.page.load", lambda name: misfit)
    assert run("game.json", "--html", "game.html")[0] == 0
    data = contents((tmp_path / "game.html").read_text())
    assert "it knows no such game" in data["note"]
    assert data["charts"] == {"scores": [frame["scores"][-1] for frame in data["frames"]]}


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [(["--html", "game.html"], "random does not estimate"), ([], "add --html")],
)
def test_a_named_agent_that_cannot_fill_the_chart_is_refused(run, tmp_path, arguments, cause):
    status, _, error = run("game.json", "--agent", "random", *arguments)
    assert status == 1
    assert cause in error
    assert not (tmp_path / "game.html").exists()


def test_sides_that_only_disagree_make_no_zigzag():
    data = contents(replay_html(opening(), lambda game: [[0.9, 0.1], [0.1, 0.9]][game.seat]))
    assert data["charts"]["chances"][1:] == [[0.5, 0.5]] * (len(data["frames"]) - 1)


@pytest.mark.parametrize("name", ["everything", "chronossus_doomsday", "solo"])
def test_each_frame_is_the_picture_of_its_position(name):
    record = record_of(name)
    data = contents(replay_html(record))
    games = [game for game, _ in record.replay()]
    for frame in data["frames"][:-1]:
        game = games[frame["played"]]
        picture = table_svg(game, game.seat if game.seat >= 0 else None, record.players)
        assert "\n".join(data["lines"][n] for n in frame["picture"]) == picture
        assert "Chance:" not in picture
    assert name != "solo" or any("The Chronobot takes a turn" in line for line in data["lines"])


def test_the_log_and_the_page_name_the_stand_in_values():
    record = GameRecord.from_actions(GameConfig(2, modules=["doomsday"]), 0, [])
    for text in (log_text(record), *contents(replay_html(record))["caveats"][:1]):
        assert "stand-in values, not the printed ones: doomsday.trajectory_die" in text
    assert contents(replay_html(record))["caveats"]
    assert "stand-in" not in log_text(opening())


def test_a_whole_game_makes_a_small_page_that_fetches_nothing():
    record = record_of("solo")
    page = replay_html(record, lambda game: [0.5, 0.5])
    data, end = contents(page), record.last_position()
    last = data["frames"][-1]
    assert "\n".join(data["lines"][n] for n in last["picture"]) == table_svg(
        end, None, record.players
    )
    assert last["scores"][-1] == end.scores()
    assert data["charts"]["chances"][-1] == [seat in end.winners() for seat in range(2)]
    assert len(data["log"]) == len(record.moves)
    assert len(page) < 300_000
    assert not re.search("https?:|src=|href=", page)


def test_in_a_browser_the_keys_step_and_names_stay_text(page, tmp_path):
    html = replay_html(opening(), lambda game: [0.25, 0.75])
    (tmp_path / "game.html").write_text(html)
    page.goto((tmp_path / "game.html").as_uri())
    page.wait_for_selector("#table svg")
    for key in ("End", "ArrowLeft"):
        page.keyboard.press(key)
    place = f"move {contents(html)['frames'][-2]['played']} of"
    assert place in page.inner_text("#counter")
    assert " 75%" in page.inner_text("#legend")
    assert page.locator("#chart text").all_text_contents() == ["0%", "50%", "100%", "Era 1"]
    assert NAME in page.text_content("#scores")
    assert not page.locator("img").count()
    page.reload()
    page.wait_for_selector("#table svg")
    assert place in page.inner_text("#counter")


def test_the_largest_table_fits_a_laptop_with_its_chart_score_sheet_and_log(page, tmp_path):
    config = GameConfig(4, modules=MODULES, variants=["alternate_timeline"])
    whole = playthrough(config, 0)
    record = GameRecord.from_actions(config, 0, whole.actions[:90])
    remark = Remark(number=len(record.moves), seat=0, vp=1.5)
    commentary = Commentary(luck=[remark] * 10, summary=["Lucky."])
    (tmp_path / "game.html").write_text(replay_html(record, commentary=commentary))
    page.goto((tmp_path / "game.html").as_uri())
    page.click("#remarks button")
    for width, height in ((1024, 700), (1366, 650), (1440, 790)):
        page.set_viewport_size({"width": width, "height": height})
        assert not sideways_scrolling(page)
        for part in ("#table > svg > rect", "#chart", "#review", "#scores", "#log"):
            box = page.locator(part).first.bounding_box()
            assert 0 <= round(box["y"]) < round(box["y"] + box["height"]) <= height
            assert 0 <= round(box["x"]) < round(box["x"] + box["width"]) <= width
    assert "0 VP" in page.locator("#chart text").all_text_contents()
