"""A run's evaluations are played by the referee of the arena."""

import re
from pathlib import Path

import pytest

import agents
import anachrony_env as an
from tests.measuring import bots
from training.evaluation import evaluate
from training.runner import TrainingResult

TWO = an.GameConfig(2)


def test_each_path_plays_the_seeds_in_each_seat_in_turn():
    class First:
        def act(self, game):
            return game.legal_actions()[0]

    rows = evaluate(bots.Last(), First(), [TWO], None, 2, first_seed=40)
    assert [row.path for row in rows] == ["harmony", "dominance", "progress", "salvation"]
    for row in rows:
        wins, own, other = [], 0, 0
        for seat, paths in enumerate([(row.path, None), (None, row.path)]):
            game = an.Game(an.GameConfig(2, paths), 40 + seat)
            while not game.is_over:
                game.step(game.legal_actions()[-1 if game.seat == seat else 0])
            wins.append((40 + seat, game.win_shares()[seat]))
            own += game.scores()[seat] / 2
            other += game.scores()[1 - seat] / 2
        assert (row.wins, row.score, row.opponent_score) == (tuple(wins), own, other)


def test_a_bot_that_plays_one_move_at_a_time_is_made_anew_for_each_game():
    class Remembers:
        era = 0

        def act(self, game):
            assert game.era >= self.era, "it has seen another game"
            self.era = game.era
            return game.legal_actions()[0]

    rows = evaluate("random", Remembers, [TWO], None, 5, 0)
    assert [row.games for row in rows] == [5] * 4


@pytest.mark.parametrize("opponent", [bots.FailsAsProgress, bots.Illegal])
def test_an_opponents_error_is_raised_and_wins_the_learner_nothing(opponent):
    game = an.GameConfig(2, ["harmony", "progress"])
    with pytest.raises((KeyError, an.IllegalActionError), match=r"lost|leader zaida"):
        evaluate(agents.load("random"), opponent, [game], "harmony", 2, 0)


@pytest.mark.parametrize(("fallbacks", "fails"), [(1, False), (1000, True)])
def test_an_opponents_fallbacks_are_shown_and_too_many_fail_the_game(fallbacks, fails):
    (row,) = evaluate(agents.load("random"), bots.FallsBack(fallbacks), [TWO], "harmony", 2, 0)
    assert re.match(r"the opponent model chose .* were fallbacks", row.caveats[0])
    assert any("2 failed" in caveat for caveat in row.caveats) == fails
    assert (row.opponent_score == -300) == fails


def test_a_result_prints_a_table_for_each_opponent():
    learner = agents.load("random")
    first, second = (evaluate(learner, name, [TWO], None, 4, 0) for name in ("random", "heuristic"))
    text = str(TrainingResult(Path("run"), 3000, 2.0, first, second))
    before, after = text.split("2 players, against heuristic; par is 50%")
    assert before.startswith("2 players, against random; par is 50%")
    # All 16 games are lost, and they are on 4 seeds: the exact bound for 0 of 4.
    assert re.search(r"All +16 +0\.0% \(0\.0 to 60\.\d\)", after)
    assert after.endswith("3,000 steps in 2 s (1,500 a second). The weights are in run.")
