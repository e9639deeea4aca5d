import csv
import json
import subprocess
import sys
from collections import Counter
from pathlib import Path

import pytest

import agents
import anachrony_env as an
from agents.measuring import Results
from agents.search.lookahead.unit import LOOKAHEAD
from anachrony_env.records import GameRecord
from tests.measuring.bots import Dice


def cell(game):
    me = game.seats[0]
    return me.path, me.leader, me.evacuation, game.difficulty


@pytest.fixture(scope="module")
def results():
    return agents.solo("heuristic", "random", per_cell=1, threads=1)


def test_the_suite_covers_every_cell_and_never_changes(results):
    assert (results.suite_version, results.seeds) == (1, (0, 47))
    assert Counter(Counter(map(cell, results.games)).values()) == {2: 48}
    by_seed = {game.seed: cell(game) for game in results.games}
    assert by_seed[0] == ("harmony", "haulani", "welfare_and_prosperity", "beginner")
    assert by_seed[17] == ("dominance", "wolfe", "the_power_of_unity", "normal")
    assert by_seed[47] == ("salvation", "amena", "masters_of_time", "expert")


def test_part_of_the_suite_plays_the_same_games(results):
    part = agents.solo("random", paths="Path of Progress", difficulties=["Expert"], per_path=4)
    whole = [g for g in results.games if cell(g)[::3] == ("progress", "expert")][1::2]
    assert [(g.seed, g.seats) for g in part.games] == [(g.seed, g.seats) for g in whole]


def test_per_path_gives_each_path_as_many_games_at_each_difficulty():
    games = agents.solo("random", per_path=3).games
    assert Counter(Counter(cell(game)[::3] for game in games).values()) == {3: 12}


def test_the_report_names_even_the_default_opponent(results):
    assert "Setup: solo; opponent chronobot;" in str(results)


def test_results_do_not_depend_on_the_threads(results):
    assert agents.solo("heuristic", "random", per_cell=1, threads=3) == results


@pytest.mark.parametrize("bot", [Dice(5), "tests.measuring.bots:Dice"])
def test_a_bot_with_a_memory_does_not_depend_on_them_either(bot):
    assert agents.solo(bot, games=6, threads=1) == agents.solo(bot, games=6, threads=3)


def test_the_figures_are_those_of_the_games(results):
    mine = [g.seats for g in results.games if g.seats[0].agent == "heuristic"]
    overall = results.tables["by_agent"].to_data()[0]
    assert overall["win_rate"] == results.win_rate("heuristic")._asdict()
    assert overall["win_rate"]["value"] == pytest.approx(sum(me.win for me, _ in mine) / 48)
    assert overall["chronobot_score"]["value"] == pytest.approx(sum(b.score for _, b in mine) / 48)
    lines = [row for row in results.tables["categories"].to_data() if row["agent"] == "heuristic"]
    for side in ("score", "chronobot_score"):
        assert sum(row[side]["value"] for row in lines) == pytest.approx(overall[side]["value"])
    assert results.win_rate("random", path="Harmony", difficulty="expert").size == 4
    assert results.mean_score("heuristic").low > results.mean_score("random").high
    lead = results.win_rate("heuristic").value - results.win_rate("random").value
    assert results.difference("heuristic", "random").value == pytest.approx(lead)
    assert all(taken > 0 for taken in results.milliseconds_per_move().values())


@pytest.mark.parametrize(
    ("where", "message"),
    [({"agent": "heuristik"}, "'heuristic'"), ({"pth": "x"}, "'path'"), ({"seat": 3}, "no finish")],
)
def test_a_wrong_filter_is_refused(results, where, message):
    with pytest.raises(an.AnachronyError, match=message):
        results.win_rate(**where)


def test_the_command_prints_tables_and_writes_files(run):
    status, out, _ = run("solo random --games 5 --side b --csv g.csv --save r.json --records kept")
    assert status == 0
    for heading in ("suite version 1", "side B", "By difficulty", "By Path", "by category", "ms a"):
        assert heading in out
    saved = Results.load("r.json")
    assert out == f"{saved}\n"
    rows = list(csv.DictReader(Path("g.csv").read_text().splitlines()))
    records = [GameRecord.load(file) for file in sorted(Path("kept").iterdir())]
    for game, row, record in zip(saved.games, rows, records, strict=True):
        scores = [seat.score for seat in game.seats]
        assert record.last_position().scores() == scores
        assert [int(row["seat0_score"]), int(row["seat1_score"])] == scores
        assert (record.seed, record.players, len(record.actions)) == (
            game.seed,
            ("random",),
            game.moves,
        )
    status, _, err = run("solo random --games 1 --records kept")
    assert (status, "already holds" in err) == (1, True)


def test_json_is_all_that_is_printed_even_if_a_bot_talks(run):
    status, out, err = run("solo bots:Talkative --games 2 --json")
    data = json.loads(out)
    assert (status, data["version"], len(data["games"])) == (0, an.__version__, 2)
    assert data["setups"][0]["fingerprint"] == an.GameConfig().printed.fingerprint
    assert "thinking" in err


def test_a_terminal_gets_a_progress_bar(run, monkeypatch):
    monkeypatch.setenv("TTY_COMPATIBLE", "1")
    monkeypatch.setenv("TERM", "xterm")
    assert "3/3" in run("solo random --games 3")[2]


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("solo heuristik", "did you mean 'heuristic'"),
        ("solo random --games 0", "games must be"),
        ("solo random --games 4 --per-cell 1", "only one of games and per_cell"),
        ("solo random --path harmonie", "did you mean 'harmony'"),
        ("solo random --threads 0", "threads must be"),
        ("solo random --modules doomsday", "a solo game cannot use doomsday"),
        ("solo random --only 99999", "none of these games"),
        ("solo random --csv no/such.csv", "cannot be written"),
        ("solo random --csv .", "cannot be written"),
        ("solo random --csv x --save x", "two different outputs"),
        ("solo random --variants alternate_timeline", "a solo game cannot use"),
        ("solo random --ray nonsense", "HOST:PORT"),
        ("solo random --opponent chronosus", "did you mean 'chronossus'"),
        ("solo random --opponent chronossus --difficulty expert", "takes challenges"),
        ("solo random --challenges all", "the original Chronobot takes a difficulty"),
        ("solo random --handicap -1", "handicap: expected"),
        ("solo random --ladder --opponent chronossus", "takes no option of the game"),
        ("solo random --ladder --side B", "takes no option of the game"),
        ("solo random --ladder --rungs 9", "a rung must be"),
        ("solo random --rungs 1", "needs --ladder"),
        ("solo random --time-limit 0 --records kept", "time_limit must be"),
        ("solo random --json --format latex", "only one of"),
        ("export random --out data --time-limit -1", "time_limit must be"),
        ("study random --players 2 --opponent chronossus", "is for solo games"),
        ("arena random greedy --players 1", "use solo"),
        (f"arena random greedy --seed {2**40}", "seed must be"),
        ("study random --versus side=A", "the same"),
        ("study random --versus buildings.999.vp=1", "999"),
        ("study random --versus missing.toml", "missing.toml"),
        ("study random --versus side=A --versus side=B", "given twice"),
        ("export random --out data --reward wim", "did you mean 'win'"),
    ],
)
def test_bad_input_gets_one_line_and_writes_nothing(run, line, message):
    status, out, err = run(line)
    assert (status, out, err.count("\n"), list(Path().iterdir())) == (1, "", 1, [])
    assert message in err


@pytest.mark.parametrize(
    ("entrants", "options", "message"),
    [
        ((), {}, "from 1 to"),
        ((object(),), {}, "an object with a method"),
        ((object,), {}, "the class needs a method"),
        (("random",), {"thread": 2}, "did you mean 'threads'"),
        (("random",), {"config": an.GameConfig(players=2)}, "players=1"),
        (("random",), {"paths": []}, "at least one Path"),
    ],
)
def test_bad_arguments_are_refused(entrants, options, message):
    with pytest.raises(an.AnachronyError, match=message):
        agents.solo(*entrants, **options)


def test_measuring_loads_on_demand_and_needs_neither_ray_nor_torch():
    code = (
        "import sys, agents; assert 'agents.measuring' not in sys.modules;"
        "agents.solo('random', games=1); assert not {'ray', 'torch'} & set(sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0


def test_a_new_opponent_is_not_taken_for_changed_component_values():
    with pytest.warns(UserWarning, match="may play worse") as caught:
        agents.load("champion-v1").check(an.GameConfig(players=1, opponent="chronossus"))
    assert ["another opponent" in str(each.message) for each in caught] == [True]


@pytest.mark.parametrize("name", ["greedy", "heuristic", "champion"])
def test_a_game_in_one_compiled_call_is_the_game_move_by_move(name):
    config = an.GameConfig(players=1, opponent="chronossus")
    # Under a time limit, every move goes through Python.
    fast, slow = (
        agents.solo(name, config=config, games=4, time_limit=limit) for limit in (None, 600)
    )
    assert len(fast.games) == 4
    assert fast.games == slow.games


def test_compiling_comes_before_the_clock_of_the_moves(monkeypatch):
    events, load = [], LOOKAHEAD.load
    monkeypatch.setattr(LOOKAHEAD, "load", lambda: (events.append("load"), load()))
    monkeypatch.setattr("agents.matches.live.thread_time", lambda: events.append("clock") or 0.0)
    agents.solo("heuristic", games=1, threads=1)
    assert (events[0], "clock" in events) == ("load", True)
