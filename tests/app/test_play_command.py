import io
import sys

import pytest

import anachrony_app.table
from anachrony_app import cli
from anachrony_app.table import save
from anachrony_env.records import GameRecord
from tests.app.tables import BOTS


@pytest.fixture
def run(capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(save, "user_data_path", lambda *_: tmp_path)

    def run(*arguments, typed=(), interface="--terminal"):
        monkeypatch.setattr(sys, "stdin", io.StringIO("".join(f"{line}\n" for line in typed)))
        with pytest.raises(SystemExit) as stop:
            cli.main(["play", *interface.split(), *arguments])
        return stop.value.code, *capsys.readouterr()

    return run


def saved(name="game.json"):
    return GameRecord.load(name)


def test_a_whole_solo_game_in_the_terminal_leaves_a_record(run):
    status, out, error = run("--seed", "1", "--name", "Ada", typed=["1"] * 200)
    assert (status, error) == (0, "")
    assert saved().last_position().is_over
    assert saved().players == ("human: Ada",)
    assert "Score sheet" in out
    assert "Chronobot: Rolls" in out
    run()
    assert saved("game-1.json").last_position().is_over
    assert not saved().actions


def test_a_whole_game_against_the_chronossus_with_every_kind_of_option(run):
    options = "--opponent chronossus --challenges new_shapes --action-tiles random --handicap 3"
    status, out, _ = run(*options.split(), "--seed", "1", typed=["1"] * 300)
    config = saved().config
    assert (status, config.challenges, config.handicap) == (0, ("new_shapes",), 3)
    for text in ("Chronossus: Rolls", "Energy Pool", "the last", "The game ended"):
        assert text in out
    assert "Chronobot" not in out


def test_commands_and_bad_answers_change_nothing(run):
    run("--seed", "1", typed=["1", "quit"])
    before = saved()
    typed = ["hint", "?1", "table", "log", "", "0", "9" * 5000, "²", "undoo", "pass", "2", "u", "q"]
    status, out, _ = run("--hint", "greedy", typed=typed)
    assert (status, saved()) == (0, before)
    for text in (
        "Hint from greedy",
        "Each number",
        " VP  Power up",
        "numbered from 1",
        "did you mean 'undo'",
    ):
        assert text in out


def test_a_move_can_be_typed_by_name(run):
    run("--paths", "harmony", typed=["Leader Zaida"])
    assert saved().last_position().action_name(saved().actions[0]) == "leader zaida"


def test_the_same_command_resumes_and_another_game_sets_the_save_aside(run, tmp_path):
    command = ("random", "--players", "3", "--seat", "1", "--side", "B")
    run(*command, typed=["1"] * 3)
    first = saved()
    assert first.players == ("random", "human", "random")
    for same in (command, (), ("random",)):
        run(*same)
        assert saved() == first
    assert "game-1.json" in run("random", "--players", "2")[2]
    assert (saved("game-1.json"), saved().config.players) == (first, 2)


def test_neither_a_held_key_nor_a_repeated_answer_gets_past_a_cover(run):
    command = ("human", "--variants", "starting_asset_draft", "--name", "Ada")
    out = run(*command, typed=["", "", "1", "1"])[1]
    assert ("Hand" in out, saved().actions) == (False, ())
    out = run(*command, typed=["show", "show", "1", "1", "", ""])[1]
    assert out.count("Pass the keyboard") == 2
    assert "Pass the keyboard to Ada." in out
    assert "Hand" not in out.rpartition("Pass the keyboard")[2]
    assert len(saved().actions) == 1
    assert "Hand" not in run(*command, typed=["undo", "undo", "quit"])[1]
    assert not saved().actions


@pytest.mark.parametrize("answer", ["warp nothing", "undo", "quit"])
def test_a_secret_choice_leaves_the_screen_however_it_ends(run, monkeypatch, answer):
    monkeypatch.setenv("TTY_COMPATIBLE", "1")
    monkeypatch.setenv("TERM", "xterm")
    typed = ["finish powering up"] * 2 + ["show", "warp nothing", "show", answer]
    out = run("human", "--leaders", "zaida,cornella", "--seed", "0", typed=typed)[1]
    *secret, last = out.split("\x1b[3J")
    assert [screen.count("No Warp") for screen in secret] == [1, 1]
    assert all("Pass the keyboard" in screen.partition("No Warp")[0] for screen in secret)
    assert "No Warp" not in last


def test_the_terminal_has_the_caveats_of_its_opponents_and_of_a_hint(run):
    out = run(f"{BOTS}:Modest", "--hint", f"{BOTS}:Modest", typed=["hint"])[1]
    assert [part.count("Modest never met") for part in out.split("Hint from")] == [1, 1]


def test_a_damaged_save_is_reported_and_kept(run, tmp_path):
    run(typed=["1"])
    file = tmp_path / "game.json"
    file.write_text(damaged := file.read_text().replace('"leader ', '"header '))
    status, _, error = run()
    assert (status, error.count("\n"), file.read_text()) == (1, 1, damaged)
    assert "unknown move 'header" in error
    assert run("--new")[0] == 0
    assert (tmp_path / "game-1.json").read_text() == damaged


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["heuristik"], "did you mean 'heuristic'"),
        (["random", "--players", "1"], "need 2 seats"),
        (["--seat", "1"], "--seat must be"),
        (["--seed", "-1"], "seed must be"),
        (["--modules", "doomsday"], "a solo game cannot use"),
        (["--save", "."], "not an ordinary file"),
        (["--port", "70000"], "--port"),
    ],
)
def test_a_bad_option_gives_one_line_and_no_save(run, tmp_path, arguments, cause):
    status, _, error = run(*arguments)
    assert status
    assert error.count("\n") == 1
    assert cause in error
    assert not (tmp_path / "game.json").exists()


def test_two_tables_cannot_share_a_save(run):
    with save.locked(None):
        assert "another `anachrony play` is using it" in run()[2]


def test_only_the_browser_needs_the_ui_extra(run, monkeypatch):
    monkeypatch.setitem(sys.modules, "flask", None)
    monkeypatch.delitem(sys.modules, "anachrony_app.table.server", raising=False)
    monkeypatch.delattr(anachrony_app.table, "server", raising=False)
    assert "pip install 'anachrony[ui]'" in run(interface="--no-browser --port 0")[2]
    assert run()[0] == 0
