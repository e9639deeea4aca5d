"""A measurement that was stopped or killed goes on, and ends as if nothing had happened."""

import os
import shutil
import signal
import subprocess
import sys
from functools import partial
from pathlib import Path
from time import sleep
from typing import ClassVar

import pytest

import agents
import anachrony_env as an
from agents.matches import threads, workers
from agents.measuring import Interrupted, Results
from tests.measuring import bots
from tests.measuring.test_stopping import CHRONOSSUS, Stops
from tests.systems import needs_posix

pytestmark = pytest.mark.usefixtures("temporary")
ROOT = Path(__file__).parents[2]


def moves_in(measure, *arguments, **options):
    """Its results, and how many moves it asked of `Stops`."""
    Stops.left[:] = [10**9]
    return measure(*arguments, **options), 10**9 - Stops.left[0]


@pytest.mark.parametrize(
    "measure",
    [
        partial(agents.solo, games=12, adjust_luck=True),
        partial(agents.ladder, games=6, rungs=[2, 4]),
        partial(agents.arena, games=12),
        partial(agents.study, games=6, versus={"board_side": "B"}, deal_leaders=True),
    ],
)
@pytest.mark.parametrize(("threads", "batch_size"), [(1, 2), (2, 1)])
def test_a_stopped_run_ends_as_a_whole_one(measure, threads, batch_size, tmp_path):
    measure = partial(measure, Stops(), "random", threads=threads, batch_size=batch_size)
    whole, moves = moves_in(measure)
    options = {"save": tmp_path / "r.json", "records": tmp_path / "records"}
    Stops.left[0] = 0.7 * moves
    with pytest.raises(Interrupted):
        measure(**options)
    resumed, more = moves_in(measure, resume=True, **options)
    assert resumed == whole == Results.load(tmp_path / "r.json")
    assert more < 0.7 * moves
    assert len(list((tmp_path / "records").iterdir())) == len(whole.games)
    assert sorted(file.name for file in tmp_path.iterdir()) == ["r.json", "records"]


def test_a_finished_run_takes_more_games_and_more_agents(tmp_path):
    solo = partial(agents.solo, config=CHRONOSSUS, save=tmp_path / "r.json", resume=True)
    first, moves = moves_in(solo, Stops(), games=4)
    assert moves_in(solo, Stops(), games=4) == (first, 0)
    assert moves_in(solo, "greedy", Stops(), games=4)[1] == 0
    results, more = moves_in(solo, "greedy", Stops(), games=6)
    whole, total = moves_in(agents.solo, "greedy", Stops(), config=CHRONOSSUS, games=6)
    assert (results, moves + more) == (whole, total)


class Dies(bots.Last):
    """Kills its process once the moves in the file `fuse` are used up, and logs all its moves."""

    made: ClassVar[list] = [0]

    def act_batch(self, batch, only):
        self.made[0] += batch.num_games
        Path("made").write_text(str(self.made[0]))
        if Path("fuse").exists() and self.made[0] > int(Path("fuse").read_text()):
            Path("fuse").unlink()
            sleep(0.5)
            os.kill(os.getpid(), signal.SIGKILL)
        return super().act_batch(batch, only)


@needs_posix
def test_kill_9_loses_neither_ended_games_nor_the_moves_of_a_long_batch(run):
    line = "solo tests.measuring.test_resuming_runs:Dies --opponent chronossus --games 16"
    line += " --batch-size 8 --threads 1"
    Dies.made[0] = 0
    run(f"{line} --save whole.json")
    whole = Results.load("whole.json")
    moves = sum(game.moves for game in whole.games)
    Path("fuse").write_text(str(moves * 3 // 4))
    code = (
        "from agents.matches import threads, workers; from anachrony_app.cli import main\n"
        "threads.REPEAT_SECONDS = workers.LONG_SECONDS = 0.02; main()"
    )
    command = [sys.executable, "-c", code, *line.split(), "--save", "r.json"]
    killed = subprocess.run(command, env=os.environ | {"PYTHONPATH": str(ROOT)}, check=False)
    assert killed.returncode == -signal.SIGKILL
    before = int(Path("made").read_text())
    assert run(f"{line} --save r.json --resume")[0] == 0
    assert Results.load("r.json").games == whole.games
    assert not Path("r.json.unfinished").exists()
    assert before + Dies.made[0] - moves <= moves + 8


@pytest.mark.parametrize("name", ["mcts@2", "champion-policy,temperature=1"])
def test_an_agent_without_a_memory_plays_on_as_it_would_have(name, monkeypatch, tmp_path):
    monkeypatch.setattr(threads, "REPEAT_SECONDS", 0.005)
    monkeypatch.setattr(workers, "LONG_SECONDS", 0)
    arena = partial(agents.arena, name, Stops(), games=2, threads=1)
    whole, moves = moves_in(arena)
    count = Stops.count
    monkeypatch.setattr(
        Stops, "count", lambda bot, n: (sleep(0.1 * (bot.left[0] == 0)), count(bot, n))
    )
    Stops.left[0] = moves // 4
    with pytest.raises(Interrupted):
        arena(save=tmp_path / "r.json")
    resumed, more = moves_in(arena, save=tmp_path / "r.json", resume=True)
    assert (resumed, more) == (whole, moves - moves // 4)


def test_a_bot_with_a_memory_begins_its_game_again(monkeypatch, tmp_path):
    class Counts(bots.Dice):
        left: ClassVar[list] = [20]

        def act(self, game):
            self.left[0] -= 1
            if self.left[0] == 0:
                sleep(0.05)
                raise KeyboardInterrupt
            return super().act(game)

    monkeypatch.setattr(threads, "REPEAT_SECONDS", 0.005)
    monkeypatch.setattr(workers, "LONG_SECONDS", 0)
    solo = partial(agents.solo, Counts, games=1, save=tmp_path / "r.json", resume=True)
    with pytest.raises(Interrupted):
        solo()
    assert solo() == agents.solo(Counts, games=1)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ("bots:Dice,label=mine --games 4", "mine has other weights or code"),
        ("bots:Last,label=mine --games 4 --side B", "board_side was A, and is now B"),
        ("bots:Last,label=mine --games 4 --seed 1", "no game of mine on seed 0"),
        ("bots:Last,label=mine --games 3", "no game of mine on seed 3"),
        ("random --games 4", "no game of mine"),
    ],
)
def test_another_run_is_not_resumed_and_nothing_changes(run, change, message):
    run("solo bots:Last,label=mine --games 4 --save r.json")
    before = Path("r.json").read_bytes()
    status, _, errors = run(f"solo {change} --save r.json --resume")
    assert (status, message in errors) == (1, True), errors
    assert [file.read_bytes() for file in Path().iterdir()] == [before]


def test_a_change_that_no_checksum_covers_is_found_by_a_repeated_game(monkeypatch, tmp_path):
    solo = partial(agents.solo, bots.Talkative, save=tmp_path / "r.json", resume=True)
    solo(games=1)
    monkeypatch.setattr(bots.Dice, "act", lambda bot, game: game.legal_actions()[0])
    with pytest.raises(an.AnachronyError, match="no longer plays seed 0"):
        solo(games=2)


def test_forgetting_to_resume_loses_nothing(run):
    assert "with --resume" in run("solo bots:PressesCtrlC --games 4 --threads 1 --save r.json")[2]
    assert "--save r-2.json --resume" in run("solo random --games 1 --save r.json")[2]
    assert run("solo bots:PressesCtrlC --games 2 --save r-2.json --resume")[0] == 0
    assert "has no game" not in run("solo random --games 1 --save r.json --resume")[2]
    assert len(Results.load("r-2.json").games) == 2


def test_forgetting_to_resume_a_finished_run_keeps_its_games_too(run):
    for line in ("bots:Last,label=mine --games 3", *["bots:Dice,label=mine --games 2"] * 2):
        run(f"solo {line} --save r.json")  # an edited bot, or the same games, replace the file
    before = Results.load("r.json")
    assert "is kept as r-2.json" in run("solo random --games 1 --save r.json")[2]
    assert (Results.load("r-2.json"), Results.load("r.json").agents) == (before, ("random",))
    assert len([*Path().iterdir()]) == 2


def test_a_resumed_run_does_not_write_over_another_runs_records(run):
    run("solo greedy --games 3 --records games")
    before = {file: file.read_bytes() for file in Path("games").iterdir()}
    run("solo random --games 1 --save r.json")
    status, _, errors = run("solo random --games 3 --save r.json --resume --records games")
    assert (status, "is of another run" in errors) == (1, True)
    assert {file: file.read_bytes() for file in Path("games").iterdir()} == before


def test_what_cannot_be_resumed_is_refused(run):
    shutil.copy(ROOT / "tests/samples/46144de/results-solo.json", "old.json")
    assert "from before results recorded" in run("solo random --save old.json --resume")[2]
    assert "resume needs save" in run("solo random --resume")[2]
    with pytest.raises(an.AnachronyError, match="cannot be written"):
        agents.solo("random", save="missing/r.json")
    assert [file.name for file in Path().iterdir()] == ["old.json"]


def test_two_runs_cannot_write_one_file(tmp_path):
    class Nested(bots.Dice):
        def act(self, game):
            agents.solo("random", games=1, save=tmp_path / "r.json")

    with pytest.warns(agents.measuring.FailureWarning, match="another run is writing it"):
        agents.solo(Nested, games=1, save=tmp_path / "r.json")
