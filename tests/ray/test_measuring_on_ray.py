import os
import signal
from contextlib import suppress

import agents
import anachrony_env as an
from anachrony_env.records import GameRecord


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
