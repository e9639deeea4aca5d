"""Transitions and returns, against games worked out on paper."""

import numpy as np
import pytest

import anachrony_env as an
from training.ppo.network import Network
from training.ppo.rollout import Collector, Job
from training.ppo.settings import Settings
from training.ppo.targets import VP_UNIT
from training.ppo.trails import Decisions, Trails


def play(trails, *moves):
    """Each move is a seat and the critic's value there, in lane 0. The value names the move."""
    for seat, value in moves:
        zero, values = np.zeros(1, np.int64), np.array([[value]], np.float32)
        trails.add(Decisions(zero, zero + seat, zero, zero, zero, zero, values * 0, values))


def end(trails, *results):
    trails.end(np.array([0]), np.array(results, np.float32).reshape(1, -1, 1))


def close(trails, discount, gae_lambda):
    parts, returns, still_open = trails.close(discount, gae_lambda)
    moves = Decisions.joined(parts).values[:, 0].tolist()
    return dict(zip(moves, returns[:, 0].tolist(), strict=True)), still_open


def test_a_decision_leads_to_the_same_seats_next_one_and_every_seat_gets_its_result():
    trails = Trails(1, 3)
    play(trails, (0, 1), (1, 2), (1, 3), (2, 4), (0, 5))
    end(trails, 16, -32, 8)
    returns, still_open = close(trails, discount=0.5, gae_lambda=0.25)
    assert returns == {
        5: 16,
        3: -32,
        4: 8,
        1: 0.5 * (0.75 * 5 + 0.25 * 16),
        2: 0.5 * (0.75 * 3 + 0.25 * -32),
    }
    assert not len(still_open.lanes)


def test_nothing_passes_from_one_game_to_the_next_in_a_lane():
    trails = Trails(1, 2)
    play(trails, (0, 1), (1, 2))
    end(trails, 10, -10)
    play(trails, (0, 3), (0, 4))
    returns, still_open = close(trails, 1, 1)
    assert returns == {1: 10, 2: -10, 3: 4}
    assert still_open.values.tolist() == [[4]]


def test_a_seat_that_last_moved_in_an_earlier_rollout_still_gets_its_result():
    first, second = Trails(1, 2), Trails(1, 2)
    play(first, (1, 1), (0, 2))
    returns, still_open = close(first, 1, 1)
    assert returns == {}
    second.add(still_open)
    play(second, (0, 3))
    end(second, 7, -7)
    assert close(second, 1, 1)[0] == {1: -7, 2: 7, 3: 7}


@pytest.mark.parametrize("players", [1, 3])
def test_each_decision_of_a_real_game_returns_its_own_seats_final_result(players):
    config = an.GameConfig(players)
    settings = Settings(hidden=[64], device="cpu", rollout=600, num_games=1, gae_lambda=1)
    weights = Network([config], settings).arrays()
    batch = an.BatchEnv(config, 1, seed=5)
    game, collect = batch.game(0), Collector([config], settings, None)
    start = collect(Job(config, 1, 0, 5, None, weights, weights)).in_progress
    start["batch"]["states"][:] = batch.states
    start["open"] = {name: column[:0] for name, column in start["open"].items()}
    played = collect(Job(config, 1, 0, 5, start, weights, weights))

    decisions, seats = Decisions.joined(played.decisions), []
    while not game.is_over:
        row = len(seats)
        assert np.array_equal(decisions.observations[row], game.observe(game.seat))
        assert decisions.earned[row].sum() * VP_UNIT == pytest.approx(
            game.scores()[game.seat], abs=1e-4
        )
        seats.append(game.seat)
        game.step(decisions.actions[row])

    scores, results = game.scores(), []
    for seat in range(players):
        lead = scores[seat] - max(scores[:seat] + scores[seat + 1 :])
        outcome = (game.rewards("win")[seat] + np.tanh(lead / 20)) / 2
        results.append([outcome, *(vp / VP_UNIT for vp in game.score_sheet()[seat].values())])
    assert set(seats) == set(range(players))
    np.testing.assert_allclose(played.returns[: len(seats)], np.array(results)[seats], atol=1e-6)
