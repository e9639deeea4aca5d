import copy
import pickle
from dataclasses import astuple, replace

import numpy as np
import pytest

import anachrony_env as an
from tests.games import spread

TWO = an.GameConfig(players=2)


def run(batch, steps):
    """The bytes of everything that the batch shows over some random steps."""
    outs = (batch.step(batch.random_actions()) for _ in range(steps))
    return [hash(tuple(array.tobytes() for array in astuple(out))) for out in outs]


@pytest.mark.parametrize("config", spread(8))
def test_each_lane_plays_like_a_game_of_its_own(config):
    batch = an.BatchEnv(config, num_games=3, seed=1)
    out, ended = batch.reset(), 0
    games = [an.Game(config, batch.game(row).seed, "numba") for row in range(3)]
    while ended < 4:
        for row, game in enumerate(games):
            assert out.seats[row] == game.seat
            assert out.observations[row].tobytes() == game.observe(game.seat).tobytes()
            assert out.masks[row].tobytes() == game.action_mask().tobytes()
        actions = batch.random_actions()
        out = batch.step(actions)
        for row, game in enumerate(games):
            game.step(actions[row])
            assert out.dones[row] == game.is_over
            paid = game.rewards() if game.is_over else [0] * config.players
            assert out.rewards[row].tolist() == pytest.approx(paid)
            if game.is_over:
                assert out.scores[row].tolist() == game.scores()
                games[row], ended = an.Game(config, batch.game(row).seed, "numba"), ended + 1
                assert games[row].seed != game.seed


def test_threads_give_identical_results():
    results = []
    for threads in (1, 2, 3):
        with an.BatchEnv(TWO, num_games=500, seed=2, threads=threads) as batch:
            results.append((run(batch, 130), batch.states.tobytes()))
    assert results[0] == results[1] == results[2]


def test_reset_starts_over_and_a_new_seed_gives_new_games():
    batch = an.BatchEnv(TWO, num_games=4, seed=0)
    first = run(batch, 30)
    batch.reset()
    assert run(batch, 30) == first
    batch.reset(seed=1)
    assert run(batch, 30) != first
    assert len({batch.game(row).seed for row in range(4)}) == 4


@pytest.mark.parametrize("duplicate", [copy.deepcopy, lambda b: pickle.loads(pickle.dumps(b))])
def test_a_copy_continues_identically(duplicate):
    with an.BatchEnv(TWO, num_games=384, threads=2, reward="score_delta") as batch:
        run(batch, 40)
        with duplicate(batch) as twin:
            assert run(twin, 80) == run(batch, 80)


def test_dense_rewards_sum_to_the_final_scores():
    batch = an.BatchEnv(TWO, num_games=16, reward="score_delta")
    totals, ended = np.zeros((16, 2)), 0
    while ended < 40:
        out = batch.step(batch.random_actions())
        totals += out.rewards
        assert np.array_equal(totals[out.dones], out.scores[out.dones])
        totals[out.dones], ended = 0, ended + out.dones.sum()


@pytest.mark.parametrize("bad", [0, -1, 10**6, 2**70, 1.5, None, "pass"])
def test_a_bad_action_names_its_game_and_no_game_moves(bad):
    with an.BatchEnv(TWO, num_games=400, threads=2) as batch:
        actions, before = batch.random_actions().tolist(), batch.states.tobytes()
        actions[290] = bad
        with pytest.raises(an.IllegalActionError, match=r"^game 290: .*legal for seat 0"):
            batch.step(actions)
        assert batch.states.tobytes() == before


@pytest.mark.parametrize("actions", [[1, 2], 5, np.zeros((3, 1), int), np.ones(3), [[1], 2, 3]])
def test_actions_of_the_wrong_shape_or_type_are_refused(actions):
    with pytest.raises(an.IllegalActionError):
        an.BatchEnv(TWO, num_games=3).step(actions)


@pytest.mark.parametrize(
    "bad", [{"num_games": 0}, {"num_games": 2.0}, {"threads": 0}, {"seed": -1}, {"reward": "wins"}]
)
def test_bad_arguments_are_named(bad):
    with pytest.raises(an.AnachronyError, match=next(iter(bad))):
        an.BatchEnv(TWO, **bad)


def test_arrays_already_returned_stay_as_they_are_unless_lent():
    batch, lender = an.BatchEnv(TWO, num_games=4), an.BatchEnv(TWO, num_games=4)
    first, lent = batch.reset(), lender.reset()
    kept = first.observations.copy()
    for _ in range(150):
        actions = batch.random_actions()
        out = batch.step(actions)
        assert lender.step(actions, out=lent) is lent
        assert all(map(np.array_equal, astuple(out), astuple(lent)))
    assert np.array_equal(first.observations, kept)


@pytest.mark.parametrize("field", an.Step.__slots__)
def test_a_lent_array_that_is_too_short_is_refused(field):
    batch = an.BatchEnv(TWO, num_games=4)
    out = batch.reset()
    with pytest.raises(an.AnachronyError, match="out must be a Step"):
        batch.step(batch.random_actions(), out=replace(out, **{field: getattr(out, field)[:3]}))


def test_a_position_given_as_text_is_refused():
    with pytest.raises(an.AnachronyError, match=r"see Game\.from_json"):
        an.BatchEnv(position=an.Game(seed=0).to_json())


def test_only_the_chosen_games_move():
    batch = an.BatchEnv(TWO, num_games=3)
    before = batch.states.copy()
    batch.step(batch.random_actions() * [1, 0, 1], only=np.array([True, False, True]))
    assert (batch.states != before).any(axis=1).tolist() == [True, False, True]


def test_without_auto_reset_a_finished_game_waits():
    batch, dones = an.BatchEnv(TWO, num_games=5, auto_reset=False), np.zeros(5)
    for _ in range(400):
        out = batch.step(batch.random_actions())
        dones += out.dones
    assert (dones == 1).all()
    assert (out.seats == an.NOBODY).all()
    assert not out.masks.any()
    batch.restart(only=np.arange(5) == 2)
    assert (batch.observe().seats != an.NOBODY).tolist() == [False, False, True, False, False]


def test_every_game_can_start_from_one_position_with_its_own_future():
    game = an.Game(TWO, seed=3)
    while game.state.era < 3:
        game.step(game.legal_actions()[0])
    batch = an.BatchEnv(position=game, num_games=4)
    assert (batch.reset().observations == game.observe(game.seat)).all()
    assert len({batch.game(row).seed for row in range(4)}) == 4
    with pytest.raises(an.AnachronyError, match="another configuration"):
        an.BatchEnv(an.GameConfig(players=3), position=game)
