"""Transitions and returns, against games worked out on paper."""

import numpy as np
import pytest

import anachrony_env as an
from training.collecting.trajectories import Decisions, Trajectories
from training.pool import NO_OPPONENTS
from training.ppo.batches import BatchArguments
from training.ppo.progress import GamesInProgress
from training.ppo.rollout import RolloutJob, RolloutWorker, new_network
from training.ppo.settings import PPOSettings
from training.ppo.targets import VP_UNIT


def play(trajectories, *moves):
    """Each move is a seat and the critic's value there, in slot 0. The value names the move."""
    for seat, value in moves:
        zero, values = np.zeros(1, np.int64), np.array([[value]], np.float32)
        trajectories.add(Decisions(zero, zero + seat, *[zero] * 5, values * 0, values))


def finish(trajectories, discount, gae_lambda, results=()):
    """`results` are each seat's in the game that ended."""
    results = np.array(results, np.float32)[None, :, None]
    made, returns, pending, _ = trajectories.finish(results, discount, gae_lambda)
    moves, returns = (
        np.delete(column[:, 0], pending).tolist() for column in (made.values, returns)
    )
    return dict(zip(moves, returns, strict=True)), made.rows(pending)


def test_a_decision_leads_to_the_same_seats_next_one_and_every_seat_gets_its_result():
    trajectories = Trajectories(1)
    play(trajectories, (0, 1), (1, 2), (1, 3), (2, 4), (0, 5))
    trajectories.end(np.array([0]))
    returns, pending = finish(trajectories, discount=0.5, gae_lambda=0.25, results=[16, -32, 8])
    assert returns == {
        5: 16,
        3: -32,
        4: 8,
        1: 0.5 * (0.75 * 5 + 0.25 * 16),
        2: 0.5 * (0.75 * 3 + 0.25 * -32),
    }
    assert not len(pending.slots)


def test_nothing_passes_from_one_game_to_the_next_in_a_slot():
    trajectories = Trajectories(1)
    play(trajectories, (0, 1), (1, 2))
    trajectories.end(np.array([0]))
    play(trajectories, (0, 3), (0, 4))
    returns, pending = finish(trajectories, 1, 1, [10, -10])
    assert returns == {1: 10, 2: -10, 3: 4}
    assert pending.values.tolist() == [[4]]


def test_a_seat_that_last_moved_in_an_earlier_rollout_still_gets_its_result():
    first, second = Trajectories(1), Trajectories(1)
    play(first, (1, 1), (0, 2))
    returns, pending = finish(first, 1, 1)
    assert returns == {}
    second.add(pending)
    play(second, (0, 3))
    second.end(np.array([0]))
    assert finish(second, 1, 1, [7, -7])[0] == {1: -7, 2: 7, 3: 7}


@pytest.mark.parametrize("players", [1, 3])
def test_each_decision_of_a_real_game_returns_its_own_seats_final_result(players):
    config = an.GameConfig(players)
    settings = PPOSettings(
        hidden=[64],
        device="cpu",
        rollout=600,
        num_games=1,
        gae_lambda=1,
        observation="raw",
        margin_share=0.5,
        margin_scale=20.0,
    )
    network = new_network([config], settings)
    weights = network.arrays()
    batch = an.BatchEnv(config, 1, seed=5, auto_reset=False)
    game, collect = batch.game(0), RolloutWorker([config], settings, None, (), {})
    arguments = BatchArguments((config,), 1, seed=5)
    first = collect(RolloutJob(arguments, 0, None, weights, NO_OPPONENTS))
    none_pending = first.in_progress.pending.rows(np.arange(0))
    start = GamesInProgress.of(batch, none_pending, first.in_progress.pairings)
    played = collect.play(RolloutJob(arguments, 0, start, weights, NO_OPPONENTS))

    decisions, seats, rows = played.decisions, [], []
    observations, _ = decisions.packed(network.packing).arrays()
    while not game.is_over:
        rows.append(row := np.flatnonzero(decisions.seats == game.seat)[seats.count(game.seat)])
        assert np.array_equal(observations[row], game.observe(game.seat))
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
    np.testing.assert_allclose(played.returns[rows], np.array(results)[seats], atol=1e-6)
