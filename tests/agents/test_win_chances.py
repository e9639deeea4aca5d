from itertools import pairwise

import numpy as np
import pytest

import agents
import anachrony_env as an
from agents.scores import chances_in
from benchmarks.win_chances import positions

CHAMPION = agents.load("champion")


@pytest.mark.parametrize("players", [2, 4])
def test_a_pass_that_the_network_expects_hardly_moves_the_chances(players):
    changes = [
        np.abs(np.subtract(CHAMPION.win_chances(after), CHAMPION.win_chances(before))).max()
        for seed in range(4)
        for before, after in pairwise(positions(CHAMPION, an.GameConfig(players), seed))
        if before.era < 5 and before.seat != after.seat
    ]
    assert np.mean(changes) < 0.04


def test_the_last_move_of_a_game_has_the_chances_of_its_outcome():
    ends = [positions(CHAMPION, an.GameConfig(4), seed)[-2:] for seed in range(30)]
    misses = [np.subtract(CHAMPION.win_chances(last), end.win_shares()) for last, end in ends]
    # A last roll may decide a game, but rarely does.
    assert sum(np.abs(miss).max() > 0.03 for miss in misses) <= 1


def test_play_outs_count_the_winners_of_games_that_go_on_from_the_position():
    game = next(each for each in positions(CHAMPION, an.GameConfig(2), 1) if each.era == 4)
    before = game.key()
    shares = []
    for seed in range(60):
        world = game.determinize(game.seat, seed)
        while not world.is_over:
            world.step(CHAMPION.act(world))
        shares.append(world.win_shares())
    assert CHAMPION.win_chances(game, 200) == pytest.approx(np.mean(shares, axis=0), abs=0.2)
    assert agents.load("champion@8").win_chances(game, playouts=4) == CHAMPION.win_chances(game, 4)
    assert game.key() == before


@pytest.mark.parametrize(("opponent", "wins_ties"), [("chronobot", False), ("chronossus", True)])
def test_a_level_game_favours_an_opponent_that_wins_ties(opponent, wins_ties):
    own, its = chances_in(an.GameConfig(1, opponent=opponent), [60, 60], [50, 50], volatility=1)
    assert its > own if wins_ties else its == own


def test_a_number_of_play_outs_below_0_is_refused():
    with pytest.raises(an.AnachronyError, match="playouts"):
        CHAMPION.win_chances(an.Game(an.GameConfig(2), 0), playouts=-1)
