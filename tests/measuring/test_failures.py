import csv
import os
import signal
import threading
import time
from pathlib import Path

import pytest

import agents
import anachrony_env as an
from agents.base import SEEDS_AHEAD
from agents.matches import live
from agents.matches.threads import GameThread
from agents.measuring import FailureWarning, Interrupted, Results, UnfinishedError
from anachrony_env.records import GameRecord
from tests.measuring import bots


@pytest.mark.parametrize(
    ("bot", "cause"),
    [
        (bots.FailsAsProgress, "KeyError: 'lost' (bots.py, line"),
        (bots.Illegal, "(leader zaida) is not legal"),
        (bots.Silent, "None is not an action id"),
        (bots.Quits, "SystemExit: 3"),
    ],
)
def test_a_failure_names_its_seed_and_move_and_the_rest_are_kept(bot, cause):
    with pytest.warns(FailureWarning, match="1 of 4 games failed.*seed 2, move"):
        results = agents.solo(bot(), games=4, threads=2)
    (failure,) = results.failures
    assert [game.seed for game in results.games] == [0, 1, 3]
    assert cause in failure.error
    game = an.Game(an.GameConfig.from_dict(failure.config), failure.seed)
    for action in failure.actions:
        assert game.state.era == 1
        game.step(action)
    assert (game.state.era, game.seat, failure.move) == (2, failure.seat, len(failure.actions) + 1)


class GivesUp:
    """Plays as `heuristic` does, but answers with nonsense when it is behind in the last Era."""

    def __init__(self, honest=False):
        self.honest, self.agent = honest, agents.load("heuristic")

    def act(self, game):
        scores = game.scores()
        is_behind = game.era == 7 and scores[game.seat] < max(scores)
        return None if is_behind and not self.honest else self.agent.act(game)


@pytest.mark.filterwarnings("ignore::agents.measuring.FailureWarning")
def test_giving_up_never_pays_in_a_solo_game(tmp_path):
    config = an.GameConfig(1, opponent="chronossus", handicap=10)
    results = agents.solo(GivesUp(), GivesUp(honest=True), config=config, games=16)
    quitter, honest = results.agents
    assert 0 < len(results.failures) < 16
    assert results.win_rate(quitter).size == results.mean_margin(quitter).size == 16
    won = sum(game.seats[0].win for game in results.games if game.seats[0].agent == quitter)
    assert results.win_rate(quitter).value == won / 16
    assert results.difference(quitter, honest).value <= 0
    played_on = {game.seed: game.seats for game in results.games if game.seats[0].agent == honest}
    for failure in results.failures:
        (me, bot), (better, other) = failure.forfeit.seats, played_on[failure.seed]
        assert (me.win, me.score, bot.win) == (0, -300, 1)
        assert me.score - bot.score < better.score - other.score
    row = results.tables["by_agent"].to_data()[0]
    assert (row["games"], row["margin"]) == (16, results.mean_margin(quitter)._asdict())
    assert row["opponent_actions_per_era"]["size"] == 16 - len(results.failures)
    results.save(tmp_path / "r.json")
    assert Results.load(tmp_path / "r.json") == results
    results.save_csv(tmp_path / "g.csv")
    rows = list(csv.DictReader((tmp_path / "g.csv").read_text().splitlines()))
    assert len(rows) == 32
    assert [int(row["game"]) for row in rows if row["error"]] == [
        f.number for f in results.failures
    ]


class FailsAtOnce:
    def act(self, game):
        raise KeyError


@pytest.mark.filterwarnings("ignore::agents.measuring.FailureWarning")
@pytest.mark.parametrize("players", [2, 4])
def test_a_failure_loses_every_seat_of_that_agent(players):
    results = agents.arena("random", FailsAtOnce(), config=an.GameConfig(players), games=4)
    assert (results.games, len(results.failures)) == ((), 4)
    assert [results.win_rate(name).value for name in results.agents] == [1, 0]
    assert results.mean_score("FailsAtOnce").value == -300
    assert list(results.ratings()) == list(results.anchored_ratings()) == ["random", "FailsAtOnce"]


@pytest.mark.filterwarnings("ignore::agents.measuring.FailureWarning")
def test_failing_during_setup_does_not_escape_a_handicap():
    config = an.GameConfig(1, handicap=900)
    results = agents.study(FailsAtOnce(), config=config, games=2)
    assert results.mean_margin().value == -1200
    assert "by_leader" not in results.tables


@pytest.mark.parametrize("threads", [1, 2])
@pytest.mark.parametrize("bot", ["Spins", "Ponders"])
def test_a_hung_bot_loses_its_game_and_is_stopped(run, bot, threads):
    status, out, err = run(f"solo bots:{bot} --games 4 --time-limit 1 --threads {threads} --save r")
    results = Results.load("r")
    assert (status, [game.seed for game in results.games]) == (1, [0, 1, 3])
    assert (results.time_limit, results.win_rate().size) == (1, 4)
    assert "seed 2, move" in err
    assert "time limit of 1 s" in err
    assert "with 1 s for a move" in out
    for thread in threading.enumerate():
        if isinstance(thread, GameThread):
            thread.join()


def test_a_bot_under_a_time_limit_does_not_wait_for_other_games():
    class Crowded(bots.Dice):
        def act(self, game):
            playing.add(self)
            assert len(playing) == 1
            time.sleep(0.001)
            playing.remove(self)
            return super().act(game)

    playing = set()
    assert not agents.solo(Crowded(), games=3, time_limit=500).failures


def test_a_time_limit_that_is_kept_changes_no_game():
    limited = agents.solo("heuristic", games=3, time_limit=500)
    assert limited.games == agents.solo("heuristic", games=3).games


@pytest.mark.parametrize("rival", ["heuristic", "greedy", "random"])
def test_moves_made_in_one_compiled_call_are_those_of_act(rival):
    options = {"config": an.GameConfig(3, variants=["starting_asset_draft"]), "games": 1}
    limited = agents.arena(rival, "heuristic", time_limit=500, **options)
    assert not limited.failures
    assert limited.games == agents.arena(rival, "heuristic", **options).games


def test_a_long_game_of_random_in_compiled_calls_is_the_game_of_act():
    config = an.GameConfig(4)
    fast, slow = (
        agents.arena("random", config=config, games=2, time_limit=limit) for limit in (None, 500)
    )
    assert max(game.moves for game in fast.games) > SEEDS_AHEAD
    assert fast.games == slow.games


def test_a_built_in_agent_with_a_replaced_method_is_asked_for_its_moves():
    agent = agents.load("greedy")
    agent.act = lambda game: game.legal_actions()[-1]
    assert (
        agents.solo(agent, games=2).mean_score() == agents.solo(bots.Last(), games=2).mean_score()
    )


def test_a_slow_move_fails_though_nothing_could_stop_it(monkeypatch):
    class Slow(bots.Dice):
        def act(self, game):
            now[0] += 100 * (game.era == 2)
            return super().act(game)

    now = [0]
    monkeypatch.setattr(live, "monotonic", lambda: now[0])
    with pytest.warns(FailureWarning, match="time limit of 99 s"):
        assert agents.solo(Slow(), games=1, time_limit=99).failures[0].forfeit.eras == 2


@pytest.mark.parametrize("limit", [0, -1, float("nan"), float("inf"), "1", True])
def test_a_bad_time_limit_is_refused(limit):
    with pytest.raises(an.AnachronyError, match="time_limit must be"):
        agents.solo("random", games=1, time_limit=limit)


def test_the_command_says_how_to_repeat_a_failure(run):
    line = "arena random bots:Illegal --games 8"
    status, out, err = run(f"{line} --save r.json --records kept")
    results = Results.load("r.json")
    first = results.failures[0]
    assert (status, len(results.games), len(results.failures)) == (1, 6, 2)
    assert "2 failed, and each counts as a loss" in out
    assert f"error: {first}\n" in err
    assert f"add --only {first.seed}\n" in err
    record = GameRecord.load(f"kept/game-{first.number:06}-seed-{first.seed}.json")
    assert len(record.actions) == first.move - 1
    assert f"error: {first}\n" in run(f"{line} --only {first.seed}")[2]


def test_a_run_in_which_every_game_fails_still_reports(run):
    status, out, _ = run("study bots:Illegal --games 2 --csv g.csv --save r.json")
    assert (status, Results.load("r.json").games) == (1, ())
    assert "2 failed, and each counts as a loss" in out
    report = Path("study.html").read_text()
    assert "leader zaida" in report
    assert run("study bots:Illegal --games 2 --only 1")[0] == 1
    assert Path("study.html").read_text() == report


@pytest.mark.parametrize("name", ["random", "greedy"])
def test_a_game_that_never_ends_is_a_failure(monkeypatch, name):
    monkeypatch.setattr(live, "MAX_MOVES", 5)
    with pytest.warns(FailureWarning, match="move 6: .*not over after 5 moves"):
        agents.solo(name, games=1)


@pytest.mark.parametrize("threads", [1, 2])
def test_ctrl_c_keeps_the_finished_games(run, threads):
    status, out, err = run(f"solo bots:PressesCtrlC --threads {threads} --save r.json")
    seeds = [game.seed for game in Results.load("r.json").games]
    assert (status, seeds) == (130, [0, 1])
    assert "Stopped early" in out
    assert err.endswith("interrupted\n")


@pytest.mark.skipif(os.name != "posix", reason="sends itself a signal")
def test_a_real_signal_stops_the_threads():
    class Signals(bots.Dice):
        def act(self, game):
            if game.config.leaders == ("zaida",) and not sent:
                sent.append(True)
                os.kill(os.getpid(), signal.SIGINT)
            return super().act(game)

    sent = []
    # A job that a shell runs in the background ignores the signal.
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        with pytest.raises(Interrupted) as stop:
            agents.solo(Signals(), threads=2)
    finally:
        signal.signal(signal.SIGINT, before)
    numbers = [game.number for game in stop.value.results.games]
    assert numbers == sorted(set(numbers))
    assert 8 <= len(numbers) < 100


@pytest.mark.usefixtures("temporary")
def test_a_record_that_cannot_be_written_keeps_the_finished_games(tmp_path):
    class Obstructs(bots.Dice):
        def act(self, game):
            (tmp_path / "game-000001-seed-1.json").mkdir(exist_ok=True)
            return super().act(game)

    with pytest.raises(UnfinishedError, match="cannot be written") as stop:
        agents.solo(Obstructs(), games=4, records=tmp_path, threads=1)
    assert len(stop.value.results.games) == 2
