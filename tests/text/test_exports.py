"""A data set holds a model's own moves, and outlasts its outages."""

from itertools import count

import numpy as np
import pytest

import agents
import anachrony_env as an
from agents.base import AgentUnavailableError
from agents.measuring import Dataset, FailureWarning
from anachrony_app import cli
from tests.text.scripts import last_move

SOLO = an.GameConfig(players=1)

pytestmark = pytest.mark.filterwarnings("ignore::agents.ReplyWarning")


class Stutters(agents.TextAgent):
    """Gives no move at one Warp of each game."""

    def __init__(self, seed=0):
        super().__init__(self.reply, seed, tries=1)

    def reply(self, prompt):
        return "Hmm." if "Era 3: Warp. " in prompt else last_move(prompt)


@pytest.mark.parametrize("values", [False, True])
def test_fallbacks_have_no_rows_and_the_game_can_still_be_replayed(tmp_path, values):
    config = an.GameConfig(players=2, paths=["progress", "harmony"])
    model = Stutters()
    agents.export(model, "greedy", out=tmp_path, config=config, games=2, action_values=values)
    manifest, (chunk,) = Dataset(tmp_path).manifest, Dataset(tmp_path)
    own = int(np.sum(chunk["agents"] == 0))
    assert (own, len(manifest.fallbacks)) == (model.counts.moves - 2, 2)
    assert manifest.own_shares == {"text": own / (own + 2)}
    for fallback in manifest.fallbacks:
        rows = chunk["games"] == fallback.game
        game, seen = an.Game(config, int(chunk["seeds"][rows][0])), []
        for move, action in enumerate(
            np.insert(chunk["actions"][rows], fallback.move, fallback.action)
        ):
            if move != fallback.move:
                seen.append(game.observe(game.seat))
            game.step(action)
        assert game.is_over
        assert np.array_equal(seen, chunk["observations"][rows])
        assert chunk["dones"][rows].sum() == 2
        assert dict(Dataset(tmp_path).records())[fallback.game].resume().scores() == game.scores()


def test_the_command_shows_the_share_over_all_resumed_runs(tmp_path, capsys):
    for games in "12":
        with pytest.raises(SystemExit):
            cli.main(
                [
                    "export",
                    f"{__name__}:Stutters",
                    "--players",
                    "1",
                    "--games",
                    games,
                    "--out",
                    str(tmp_path),
                    "--resume",
                ]
            )
    rows = Dataset(tmp_path).rows
    assert f"{rows / (rows + 2):.1%} of the moves of" in capsys.readouterr().out.splitlines()[-1]


def test_a_model_that_gives_no_move_gives_no_rows(tmp_path):
    mute = agents.TextAgent(lambda prompt: "Hmm.")
    with pytest.warns(FailureWarning, match="fallbacks"):
        assert agents.export(mute, out=tmp_path, games=1, config=SOLO).rows == 0


def test_passing_errors_change_no_game(tmp_path, waits):
    calls = count(1)

    def flaky(prompt):
        if next(calls) % 10 == 0:
            raise TimeoutError
        return last_move(prompt)

    options = {"config": SOLO, "games": 2, "threads": 1}
    (steady,) = agents.export(agents.TextAgent(last_move), out=tmp_path / "a", **options)
    (shaky,) = agents.export(agents.TextAgent(flaky), out=tmp_path / "b", **options)
    assert waits
    np.testing.assert_equal(shaky, steady)


@pytest.mark.parametrize("threads", [1, 3])
def test_an_outage_stops_the_export_with_nothing_failed_or_lost(tmp_path, threads):
    asked, is_down = [], [True]

    def ask(prompt):
        asked.append(prompt)
        if is_down and "You are Progress" in prompt and "Era 4: Warp. " in prompt:
            raise ConnectionError("503")
        return last_move(prompt)

    options = {"out": tmp_path, "config": SOLO, "games": 8, "threads": threads, "resume": True}
    with pytest.raises(AgentUnavailableError, match=r"is unfinished, and can be resumed.*503"):
        agents.export(agents.TextAgent(ask), **options)
    stopped = Dataset(tmp_path)
    assert (0 < stopped.manifest.games < 8, stopped.manifest.failures) == (True, ())
    is_down.clear()
    asked.clear()
    resumed = agents.export(agents.TextAgent(ask), **options)
    assert sorted(number for chunk in resumed for number in set(chunk["games"])) == [*range(8)]
    assert len(asked) == resumed.rows - stopped.rows
