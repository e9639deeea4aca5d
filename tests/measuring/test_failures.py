import os
import signal
from pathlib import Path

import pytest

import agents
import anachrony_env as an
from agents.matches import referee
from agents.measuring import FailureWarning, Interrupted, Results, UnfinishedError
from anachrony_env.records import GameRecord
from tests.measuring import bots


@pytest.mark.parametrize(
    ("bot", "cause"),
    [
        (bots.FailsAsProgress, "KeyError: 'lost' (bots.py, line"),
        (bots.Illegal, "'leader zaida' is not legal"),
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


def test_the_command_says_how_to_repeat_a_failure(run):
    line = "arena random bots:Illegal --games 8"
    status, out, err = run(f"{line} --save r.json --records kept")
    results = Results.load("r.json")
    first = results.failures[0]
    assert (status, len(results.games), len(results.failures)) == (1, 6, 2)
    assert "2 more failed" in out
    assert f"error: {first}\n" in err
    assert f"add --only {first.seed} " in err
    record = GameRecord.load(f"kept/game-{first.number:06}-seed-{first.seed}.json")
    assert len(record.actions) == first.move - 1
    assert f"error: {first}\n" in run(f"{line} --only {first.seed}")[2]


def test_a_run_in_which_every_game_fails_still_reports(run):
    status, out, _ = run("study bots:Illegal --games 2 --csv g.csv --save r.json")
    assert (status, Results.load("r.json").games) == (1, ())
    assert "2 more failed" in out
    report = Path("study.html").read_text()
    assert "leader zaida" in report
    assert run("study bots:Illegal --games 2 --only 1")[0] == 1
    assert Path("study.html").read_text() == report


def test_a_game_that_never_ends_is_a_failure(monkeypatch):
    monkeypatch.setattr(referee, "MAX_MOVES", 5)
    with pytest.warns(FailureWarning, match="move 6: .*not over after 5 moves"):
        agents.solo("random", games=1)


@pytest.mark.parametrize("threads", [1, 2])
def test_ctrl_c_keeps_the_finished_games(run, threads):
    status, out, err = run(f"solo bots:PressesCtrlC --threads {threads} --save r.json")
    seeds = [game.seed for game in Results.load("r.json").games]
    assert (status, seeds[:2], 2 in seeds) == (130, [0, 1], False)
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


def test_a_record_that_cannot_be_written_keeps_the_finished_games(tmp_path):
    class Obstructs(bots.Dice):
        def act(self, game):
            (tmp_path / "game-000001-seed-1.json").mkdir(exist_ok=True)
            return super().act(game)

    with pytest.raises(UnfinishedError, match="cannot be written") as stop:
        agents.solo(Obstructs(), games=4, records=tmp_path, threads=1)
    assert len(stop.value.results.games) == 2
