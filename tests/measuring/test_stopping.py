"""A run that stops reports only a fair part, which is not lost and replaces no whole result."""

import pickle
from functools import partial
from pathlib import Path
from typing import ClassVar

import pytest

import agents
import anachrony_env as an
from agents.base import AgentUnavailableError
from agents.measuring import Interrupted, Results, UnfinishedError
from tests.measuring import bots

pytestmark = pytest.mark.usefixtures("temporary")

CHRONOSSUS = an.GameConfig(players=1, opponent="chronossus")


class Stops(bots.Last):
    """Raises `error` when the moves that all its copies may still make are used up."""

    left: ClassVar[list] = []
    error = KeyboardInterrupt

    def count(self, moves):
        self.left[0] -= moves
        if self.left[0] < 0:
            raise self.error

    def act(self, game):
        self.count(1)
        return super().act(game)

    def act_batch(self, batch, only):
        self.count(batch.num_games)
        return super().act_batch(batch, only)


@pytest.mark.parametrize(
    ("measure", "games_in_a_round"),
    [
        (partial(agents.solo, games=36), 2),
        (partial(agents.ladder, games=9, rungs=[2, 4]), 4),
        (partial(agents.arena, games=18), 2),
        (partial(agents.study, games=18, versus={"board_side": "B"}), 4),
    ],
)
@pytest.mark.parametrize(("threads", "batch_size"), [(1, 3), (3, 3), (3, 1)])
def test_the_part_is_the_start_of_the_whole_run(measure, games_in_a_round, threads, batch_size):
    Stops.left[:] = [10**9]
    whole = measure(Stops(), "random", threads=1)
    Stops.left[0] = 0.85 * (10**9 - Stops.left[0])
    with pytest.raises(Interrupted) as stop:
        measure(Stops(), "random", threads=threads, batch_size=batch_size)
    part = stop.value.results
    assert 0 < len(part.games) < len(whole.games)
    assert part.games == whole.games[: len(part.games)]
    assert len(part.games) % games_in_a_round == 0
    assert part.seeds[1] == max(game.seed for game in part.games)


@pytest.mark.parametrize("threads", [1, 2])
def test_the_short_games_of_an_unfinished_group_do_not_count(threads, tmp_path):
    class StopsInTheSmallerGroup(bots.Last):
        most = 0

        def act_batch(self, batch, only):
            self.most = max(self.most, batch.num_games)
            if self.most == 7 and batch.num_games == 1:
                raise KeyboardInterrupt
            return super().act_batch(batch, only)

    options = {"config": CHRONOSSUS, "games": 15, "batch_size": 8, "threads": threads}
    with pytest.raises(Interrupted) as stop:
        agents.solo(StopsInTheSmallerGroup(), records=tmp_path, **options)
    assert [game.number for game in stop.value.results.games] == list(range(8))
    assert len(list(tmp_path.iterdir())) == 8


@pytest.mark.parametrize("stopper", ["bots:PressesCtrlC", "bots:GoesOffline", "random --only 3"])
def test_a_part_goes_beside_the_files_of_a_whole_run(run, stopper):
    line = "--players 1 --games 4 --save r.json --csv g.csv --html r.html"
    assert run(f"study random {line}")[0] == 0
    whole = {file: file.read_bytes() for file in Path().iterdir()}
    for suffix in ("partial", "partial-2"):
        errors = run(f"study {stopper} {line}")[2]
        assert f"Wrote r-{suffix}.json\n" in errors
        part = Results.load(f"r-{suffix}.json")
        assert len(Path(f"g-{suffix}.csv").read_text().splitlines()) == len(part.games) + 1 > 1
        assert part.caveats()[0] in Path(f"r-{suffix}.html").read_text("utf-8")
    assert {file: file.read_bytes() for file in whole} == whole
    assert run(f"study greedy {line}")[0] == 0
    assert Results.load("r.json").agents == ("greedy",)


def test_a_program_cannot_replace_a_whole_run_by_a_part(tmp_path):
    file = agents.solo("random", games=4).save(tmp_path / "r.json")
    with pytest.raises(Interrupted) as stop:
        agents.solo(bots.PressesCtrlC(), games=4)
    with pytest.warns(UserWarning, match=r"r\.json is kept"):
        beside = stop.value.results.save(file)
    assert [len(Results.load(each).games) for each in (file, beside)] == [4, 2]


@pytest.mark.parametrize("options", ["--threads 1", "--threads 3", "--time-limit 500"])
def test_an_agent_that_goes_offline_stops_the_run_and_loses_no_game(run, options):
    status, out, err = run(f"solo random bots:GoesOffline --games 40 --save r.json {options}")
    part = Results.load("r.json")
    assert (status, [game.seed for game in part.games], part.failures) == (1, [0, 0, 1, 1], ())
    assert "error: the server is down" in err
    for text in ("Stopped early: 76 of 80", "the server is down"):
        assert (text in out, text in str(part)) == (True, True)


def test_going_offline_in_a_batch_is_no_failed_game(monkeypatch):
    monkeypatch.setattr(Stops, "error", AgentUnavailableError("down"))
    Stops.left[:] = [20]
    with pytest.raises(UnfinishedError, match="down") as stop:
        agents.solo(Stops(), config=CHRONOSSUS, games=4)
    assert (stop.value.results.games, stop.value.results.failures) == ((), ())


def test_a_batched_rival_does_not_hold_back_a_models_games():
    class Model(bots.FallsBack):
        def act(self, game):
            if game.config.paths[0] == "progress":
                raise AgentUnavailableError("down")
            return super().act(game)

    with pytest.raises(UnfinishedError) as stop:
        agents.arena(Model(), bots.Last(), games=8)
    assert [game.seed for game in stop.value.results.games] == [0, 0, 1, 1]


def test_a_program_that_does_not_expect_the_error_keeps_its_games():
    with pytest.raises(UnfinishedError) as stop:
        agents.solo(bots.GoesOffline(), games=4)
    assert Results.load(str(stop.value).partition("kept in ")[2]) == stop.value.results
    assert isinstance(stop.value.__cause__, AgentUnavailableError)
    assert len(pickle.loads(pickle.dumps(stop.value)).results.games) == 2


class TakesTheName(bots.Dice):
    def act(self, game):
        Path("r.json").mkdir(exist_ok=True)
        return super().act(game)


def test_a_file_that_cannot_be_written_does_not_stop_the_others(run):
    status, out, err = run(f"study {__name__}:TakesTheName --games 1 --save r.json --csv g.csv")
    assert (status, "By Path" in out, "error: r.json: cannot be written" in err) == (1, True, True)
    assert (Path("g.csv").is_file(), Path("study.html").is_file()) == (True, True)
