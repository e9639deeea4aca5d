import copy
import pickle

import numpy as np
import pytest

import anachrony_env as an
from tests.games import play_on, sample, settled


@pytest.fixture(params=["python", "numba"])
def game(request):
    return an.Game(an.GameConfig(players=2), seed=1, backend=request.param)


def finished(config, seed):
    return list(play_on(an.Game(config, seed, "numba"), seed))[-1][0]


def test_a_seed_decides_the_game():
    first, again, other = (settled(an.Game(seed=seed)) for seed in (5, 5, 6))
    assert first == again != other


def test_an_unseeded_game_tells_its_seed():
    game = an.Game()
    assert settled(an.Game(seed=game.seed)) == settled(game)
    assert game.seed != an.Game().seed


def test_an_action_is_an_int_a_numpy_integer_or_a_name(game):
    action = game.legal_actions()[0]
    copies = [game.clone() for _ in range(3)]
    for each, form in zip(
        copies, (action, np.int16(action), game.action_name(action)), strict=True
    ):
        each.step(form)
    assert len({bytes(each.state) for each in copies}) == 1
    assert bytes(copies[0].state) != bytes(game.state)


@pytest.mark.parametrize(
    "action", [0, -1, 600, 10**6, 2**70, 1.0, True, None, "pass", "pas", [1], np.array([1, 2])]
)
def test_a_bad_action_names_the_legal_ones_and_changes_nothing(game, action):
    before = bytes(game.state)
    with pytest.raises(an.IllegalActionError) as error:
        game.step(action)
    assert isinstance(error.value, ValueError)
    assert all(game.action_name(legal) in str(error.value) for legal in game.legal_actions())
    assert bytes(game.state) == before


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"seed": -1}, "seed"),
        ({"seed": 1.5}, "seed"),
        ({"seed": 2**63}, "seed"),
        ({"backend": "numpy"}, "did you mean 'numba'"),
        ({"config": {"players": 2}}, "must be a GameConfig"),
    ],
)
def test_bad_arguments_are_named(arguments, message):
    with pytest.raises(an.AnachronyError, match=message):
        an.Game(**arguments)


@pytest.mark.parametrize("seat", [-1, 2, 1.0, "0", True])
def test_a_bad_seat_is_refused(game, seat):
    for method in (game.observe, game.action_mask, game.determinize):
        with pytest.raises(an.AnachronyError, match="seat must be"):
            method(seat)


@pytest.mark.parametrize("players", [1, 2, 3, 4])
def test_a_finished_game_has_a_result_and_no_moves(players):
    game = finished(an.GameConfig(players=players), seed=players)
    scores = game.scores()
    assert (game.seat, game.legal_actions(), len(scores)) == (an.NOBODY, [], max(players, 2))
    assert [sum(sheet.values()) for sheet in game.score_sheet()] == scores
    assert {scores[seat] for seat in game.winners()} == {max(scores)}
    assert game.rewards("score_delta") == scores[:players]
    for kind in ("win", "rank", "margin") if players > 1 else ():
        assert sum(game.rewards(kind)) == pytest.approx(0)
    with pytest.raises(an.IllegalActionError, match="the game is over"):
        game.step("pass")


def test_nobody_has_won_a_live_game(game):
    assert game.winners() == []


@pytest.mark.parametrize(
    "duplicate", [an.Game.clone, copy.copy, copy.deepcopy, lambda g: pickle.loads(pickle.dumps(g))]
)
def test_a_copy_at_any_point_is_independent_and_continues_identically(duplicate):
    for game in sample(games=10, every=150, manual_chance=True):
        twin, before = duplicate(game), bytes(game.state)
        moves = [move for _, move in play_on(twin, 3)][:-1]
        assert bytes(game.state) == before
        for move in moves:
            game.step(move)
        assert (game.config, bytes(game.state)) == (twin.config, bytes(twin.state))


def test_arrays_are_fresh(game):
    game.observe(0)[:] = 9
    game.action_mask()[:] = 9
    assert game.observe(0).dtype == game.action_mask().dtype == np.int8
    assert game.observe(0).min() == game.action_mask().min() == 0


def test_chance_can_be_driven_by_hand():
    game = an.Game(an.GameConfig(players=2), seed=0, manual_chance=True)
    assert (game.seat, game.action_mask(0).any()) == (an.CHANCE, False)
    assert [odds for _, odds in game.chance_outcomes()] == [0.25] * 4
    game.step("path progress")
    outcomes = {game.action_name(outcome) for outcome, _ in game.chance_outcomes()}
    assert outcomes == {"evacuation technological superiority", "evacuation the apex of humanity"}
    with pytest.raises(an.IllegalActionError, match="legal for chance"):
        game.step("path harmony")


def test_there_is_no_outcome_to_sample_at_a_decision(game):
    assert game.chance_outcomes() == []
    with pytest.raises(an.AnachronyError, match="no chance outcome"):
        game.sample_chance()


def test_determinize_changes_the_future_and_not_the_original(game):
    before = bytes(game.state)
    endings = {tuple(list(play_on(game.determinize(0, s), 0))[-1][0].scores()) for s in range(3)}
    assert len(endings) > 1
    assert bytes(game.state) == before
