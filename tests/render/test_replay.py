import base64
import gzip
import json
import os
import re
import shutil
import subprocess

import pytest

import agents
from anachrony_app import cli
from anachrony_env import AnachronyError
from anachrony_env.records import GameRecord
from anachrony_env.render import table_svg
from anachrony_env.render.log import log_text
from anachrony_env.render.replay import replay_html
from tests.golden.playthroughs import record_of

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
    frames = contents((tmp_path / "game.html").read_text())["frames"]
    expected = agents.load("champion").win_chances(opening().resume())
    assert frames[-1]["chances"] == pytest.approx(expected, abs=0.001)


def test_a_champion_that_does_not_fit_leaves_a_note_in_place_of_the_chart(
    run, tmp_path, monkeypatch
):
    def refuse(config):
        raise AnachronyError("it knows no such game")

    misfit = agents.load("random")
    misfit.check = refuse
    monkeypatch.setattr(agents, "load", lambda name: misfit)
    assert run("game.json", "--html", "game.html")[0] == 0
    data = contents((tmp_path / "game.html").read_text())
    assert "it knows no such game" in data["note"]
    assert not any(frame["chances"] for frame in data["frames"])


def test_a_whole_game_makes_a_small_page_that_fetches_nothing():
    record = record_of("solo")
    page = replay_html(record, lambda game: [0.5, 0.5])
    data, end = contents(page), record.last_position()
    last = data["frames"][-1]
    assert "\n".join(data["lines"][n] for n in last["picture"]) == table_svg(
        end, None, record.players
    )
    assert last["scores"][-1] == end.scores()
    assert last["chances"] == [seat in end.winners() for seat in range(2)]
    assert len(data["log"]) == len(record.moves)
    assert len(page) < 300_000
    assert not re.search("https?:|src=|href=", page)


@pytest.mark.skipif(not shutil.which("chromium"), reason="needs Chromium")
def test_in_a_browser_the_keys_step_and_names_stay_text(tmp_path):
    presses = "for (const key of ['End', 'ArrowLeft'])"
    presses += " document.dispatchEvent(new KeyboardEvent('keydown', {key}));"
    page = replay_html(opening(), lambda game: [0.25, 0.75])
    (tmp_path / "game.html").write_text(page.replace("</script>", presses + "</script>"))
    flags = ["headless", "disable-gpu", "disable-quic", "no-first-run", "disable-sync", "dump-dom"]
    flags += [
        "disable-background-networking",
        "disable-component-update",
        "virtual-time-budget=60000",
    ]
    flags += [f"user-data-dir={tmp_path}/profile", *["no-sandbox"] * (os.geteuid() == 0)]
    command = ["chromium", *(f"--{flag}" for flag in flags), (tmp_path / "game.html").as_uri()]
    shown = subprocess.run(command, capture_output=True, text=True, timeout=300).stdout
    assert f"after move {contents(page)['frames'][-2]['played']} of" in shown
    assert " 75%" in shown
    assert "&lt;img src=x&gt;" in shown
    assert "<img" not in shown
