"""A batch that is made from other games has random actions and later deals of its own."""

import copy
import pickle
from itertools import pairwise

import numpy as np
import pytest

import anachrony_env as an
from anachrony_env.rules.vocabulary import Do

TWO = an.GameConfig(players=2)
DERIVED = {
    "take": lambda batch: batch.take(range(batch.num_games)),
    "determinize": lambda batch: batch.determinize(0),
    "take and determinize": lambda batch: batch.take(range(batch.num_games)).determinize(0),
    "from_games": lambda batch: an.BatchEnv.from_games(games_of(batch)),
    "expand": lambda batch: batch.expand().batch,
    "afterstates": lambda batch: batch.afterstates(breadth=1).batch,
    "deepcopy": copy.deepcopy,
}


def games_of(batch):
    return [batch.game(row) for row in range(batch.num_games)]


def texts(batch):
    return [game.to_json() for game in games_of(batch)]


def advanced(batch, steps=30):
    for _ in range(steps):
        batch.step(batch.random_actions())
    return batch


def place_of_draw(batch):
    """Where the first row's random action lies among its legal ones, from 0 to 1."""
    state = batch.game(0).state
    legal = state.legal[: state.legal_count]
    return (legal.index(batch.random_actions()[0]) + 0.5) / len(legal)


def draws_along_a_game(derive):
    batch, rng, places = an.BatchEnv(TWO, 1), np.random.default_rng(0), []
    for _ in range(150):
        places.append(place_of_draw(derive(batch)))
        batch.step([rng.choice(batch.game(0).legal_actions())])
    return places


@pytest.mark.parametrize("kind", DERIVED)
def test_draws_are_independent_from_move_to_move_and_can_be_repeated(kind):
    places = draws_along_a_game(DERIVED[kind])
    assert np.mean(places) == pytest.approx(0.5, abs=0.08)
    # Two independent uniform numbers are 1/3 apart on average.
    assert np.mean([abs(a - b) for a, b in pairwise(places)]) == pytest.approx(1 / 3, abs=0.07)
    assert draws_along_a_game(DERIVED[kind]) == places


def test_copies_of_one_game_draw_apart_in_one_batch_and_in_many():
    batch = an.BatchEnv(TWO, 1)
    while len(legal := batch.game(0).legal_actions()) < 6:
        advanced(batch, 1)
    assert set(batch.take([0] * 400).random_actions()) == set(legal)
    assert {batch.take([0]).random_actions()[0] for _ in range(400)} == set(legal)


def test_draws_and_later_deals_tell_nothing_of_the_secrets():
    batch = an.BatchEnv(TWO, 40)
    while (is_open := np.array([not has_sealed(game) for game in games_of(batch)])).any():
        batch.step(batch.random_actions(), only=is_open)
    twins = [an.BatchEnv.from_games(games_of(b)) for b in (batch, batch.determinize(7))]
    assert np.array_equal(*(twin.random_actions() for twin in twins))
    shown = [each.determinize(1) for each in (batch, *twins)]
    assert len({each.random_actions().tobytes() for each in shown}) == 1
    for each in shown:
        each.reset()
    assert texts(shown[0]) == texts(shown[1]) == texts(shown[2])
    assert not {game.seed for game in games_of(shown[0])} & {game.seed for game in games_of(batch)}


def has_sealed(game):
    return game.state.task.kind == Do.WARP and any(p.sealed_warp >= 0 for p in game.state.players)


def test_other_rows_deal_other_games():
    parts = [an.BatchEnv(TWO, 8).take(rows) for rows in ([0, 1], [4, 5])]
    parts += [parts[0].take([0, 1]), parts[0].take([0, 1])]
    for part in parts:
        part.restart()
    assert len({game.seed for part in parts for game in games_of(part)}) == 8


def test_a_derived_batch_goes_on_alike_from_a_pickle_or_a_snapshot():
    games = games_of(advanced(an.BatchEnv(TWO, 3)))
    for steps in (0, 5):
        batch, restored = (
            advanced(an.BatchEnv.from_games(games), steps),
            an.BatchEnv.from_games(games),
        )
        batch.take([0])
        restored.restore(batch.snapshot())
        twins = [pickle.loads(pickle.dumps(batch)), restored, batch]
        assert len({advanced(twin.take([0, 1])).states.tobytes() for twin in twins}) == 1
        assert len({advanced(twin).states.tobytes() for twin in twins}) == 1


def test_a_batch_of_given_games_keeps_them():
    games = games_of(advanced(an.BatchEnv([TWO, an.GameConfig(players=3)], 4), 60))
    batch = an.BatchEnv.from_games(games, reward="score_delta")
    first = batch.step(batch.random_actions()).rewards
    batch = pickle.loads(pickle.dumps(advanced(batch)))
    out = batch.reset()
    assert texts(batch) == [game.to_json() for game in games]
    assert out.seats.tolist() == [game.seat for game in games]
    assert np.array_equal(batch.step(batch.random_actions()).rewards, first)
    seeds = {game.seed for game in games}
    for start_again in (lambda: batch.reset(seed=1), batch.restart):
        advanced(batch)
        start_again()
        assert batch.keys().tolist() == [game.key() for game in games]
        seeds |= {game.seed for game in games_of(batch)}
    assert len(seeds) == 12


def test_two_batches_can_share_one_step():
    batches, half = [an.BatchEnv(TWO, 8, seed) for seed in (0, 1)], np.arange(8) < 4
    out = batches[0].reset()
    for batch in batches * 5:
        batch.step(batch.random_actions(), out=out, only=half)
        own = batch.take(range(8)).observe()
        for field in ("observations", "masks", "seats"):
            assert np.array_equal(getattr(out, field), getattr(own, field))
