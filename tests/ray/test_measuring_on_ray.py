import os
import signal
import tempfile
from contextlib import suppress
from functools import partial
from importlib import import_module
from time import sleep

import pytest

import agents
import anachrony_env as an
from agents.base import AgentUnavailableError
from agents.matches import threads, workers
from agents.measuring import Results, UnfinishedError
from anachrony_env.records import GameRecord
from tests.app.projects import BOT, SCRIPT, make_project, python
from tests.measuring import bots


def test_a_cluster_gives_the_same_results_though_a_worker_dies(ray_address, tmp_path):
    here, marker = os.getpid(), tmp_path / "died"

    class Mortal:
        def act(self, game):
            if os.getpid() != here and game.state.era == 3:
                with suppress(FileExistsError):
                    marker.touch(exist_ok=False)
                    os.kill(os.getpid(), signal.SIGKILL)
            return game.legal_actions()[-1]

    options = {"config": an.GameConfig(players=2), "versus": {"buildings.101.vp": 9}, "games": 16}
    far = agents.study("heuristic", Mortal(), ray=ray_address, records=tmp_path / "r", **options)
    assert marker.exists()
    assert far == agents.study("heuristic", Mortal(), **options)
    assert [game.number for game in far.games] == list(range(32))
    last = GameRecord.load(max((tmp_path / "r").iterdir())).last_position()
    assert last.scores() == [seat.score for seat in far.games[-1].seats]


def test_batches_give_the_same_results_on_a_cluster(ray_address):
    names = [f"tests.measuring.bots:{name}" for name in ("BatchDice", "Leads@2")]
    far = agents.arena(*names, games=8, batch_size=2, ray=ray_address)
    assert len(far.games) == 8
    assert far == agents.arena(*names, games=8, batch_size=2)


def test_fallbacks_are_counted_on_a_cluster(ray_address):
    far = agents.solo(bots.FallsBack(2), games=3, ray=ray_address)
    assert far == agents.solo(bots.FallsBack(2), games=3)
    assert [game.seats[0].counts["fallbacks"] for game in far.games] == [2, 2, 2]


def test_an_agent_that_goes_offline_stops_a_cluster_where_it_stops_threads(
    ray_address, monkeypatch, tmp_path
):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    with pytest.raises(UnfinishedError, match="the server is down") as stop:
        agents.solo(bots.GoesOffline(), "random", games=200, ray=ray_address)
    start = agents.solo(bots.GoesOffline(), "random", games=2)
    assert (stop.value.results.games, stop.value.results.failures) == (start.games, ())


@pytest.mark.parametrize("more", [{}, {"agents/__init__.py": "raise RuntimeError"}])
def test_a_projects_own_classes_play_on_a_cluster(ray_address, tmp_path, more):
    bot = "from net import PLACE\n" + BOT.replace("from agents.net import PLACE", "")
    make_project(tmp_path, **{"old one/dqn.py": bot, "old one/net.py": "PLACE = 0"}, **more)
    specs = "agents/dqn.py:Bot", "old one/dqn.py:Bot", "agents.dqn:Bot"
    for name, where in {"near": [], "far": ["--ray", ray_address]}.items():
        status, _, errors = python(
            tmp_path, *SCRIPT, "solo", *specs, "--games=2", f"--save={name}", *where
        )
        assert status == 0, errors
    far = Results.load(tmp_path / "far")
    assert far == Results.load(tmp_path / "near")
    assert far.mean_score(specs[0]) == far.mean_score(specs[2]) != far.mean_score(specs[1])


def test_luck_and_verdicts_are_the_same_on_a_cluster(ray_address, tmp_path):
    options = {"adjust_luck": True, "until_decided": True, "games": 200}
    far = agents.solo("greedy", "heuristic", ray=ray_address, save=tmp_path / "r.json", **options)
    near = agents.solo("greedy", "heuristic", **options)
    assert (far, far.machines, far.verdict.better) == (near, near.machines, "heuristic")


def test_a_long_batch_on_a_cluster_is_resumed_in_the_middle(ray_address, monkeypatch, tmp_path):
    in_play = tmp_path / "r.json.unfinished" / "in-play.json"
    log = tmp_path / "log"

    class Stalls(bots.Last):
        def __reduce__(self):
            return hurried, ()

        def act_batch(self, batch, only):
            with log.open("a") as stream:
                stream.write("." * batch.num_games)
            if log.stat().st_size == 20:
                sleep(1)
                while not in_play.exists():
                    sleep(0.02)
                raise AgentUnavailableError("down")
            return super().act_batch(batch, only)

    def hurried():
        import_module("agents.matches.threads").REPEAT_SECONDS = 0.05
        import_module("agents.matches.workers").LONG_SECONDS = 0.5
        return Stalls()

    monkeypatch.setattr(threads, "REPEAT_SECONDS", threads.REPEAT_SECONDS)
    monkeypatch.setattr(workers, "LONG_SECONDS", workers.LONG_SECONDS)
    options = {"games": 2, "difficulties": "normal"}
    solo = partial(agents.solo, Stalls(), ray=ray_address, save=tmp_path / "r.json", **options)
    with pytest.raises(UnfinishedError):
        solo()
    resumed = solo(resume=True)
    assert log.stat().st_size == sum(game.moves for game in resumed.games) + 2
    assert resumed == agents.solo(Stalls(), **options)
