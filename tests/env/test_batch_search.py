"""Batches for search and curricula, and batches used by several threads or processes."""

import multiprocessing
import pickle
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import anachrony_env as an
from anachrony_env.batch import branching
from anachrony_env.rules.invariants import check_game
from tests.games import quiet_config, sample, settled, stops
from tests.table import Table

MIXED = (
    an.GameConfig(players=1, opponent="chronossus"),
    an.GameConfig(players=3, components={"main.purify_water": 9}),
    quiet_config(players=4, modules=["pioneers"], variants=["starting_asset_draft"]),
)


@pytest.fixture(scope="module")
def games():
    *_, (over, _) = stops(an.GameConfig(players=3), seed=0)
    return [*sample(games=20, every=37), over]


@pytest.fixture
def batch(games):
    return an.BatchEnv.from_games(games, observation="features")


def states(batch):
    return [settled(batch.game(row)) for row in range(batch.num_games)]


def test_a_batch_of_games_shows_each_as_the_game_does(games, batch):
    out, sheets, rewards = batch.observe(), batch.score_sheets(), batch.rewards("rank")
    assert out.finished.any()
    assert batch.seats.tolist() == out.seats.tolist() == [game.seat for game in games]
    assert batch.keys().tolist() == [game.key() for game in games]
    for row, game in enumerate(games):
        seats, players = game.state.seat_count, game.config.players
        assert batch.game(row).config == game.config
        assert np.array_equal(out.observations[row], game.observe(max(game.seat, 0), "features"))
        assert np.array_equal(out.masks[row], game.action_mask())
        lines = [dict(zip(an.SCORE_LINES, sheet, strict=True)) for sheet in sheets[row].tolist()]
        assert lines[:seats] == game.score_sheet()
        assert rewards[row, :players].tolist() == pytest.approx(game.rewards("rank"))
        assert out.finished[row] == game.is_over


def test_mixed_games_play_as_they_would_alone():
    batch = an.BatchEnv(MIXED, 6, observation="features", reward="score_delta", auto_reset=False)
    out, (totals, scores, paths) = batch.reset(), np.zeros((3, 6, 4))
    alone = [an.Game(MIXED[row % 3], batch.game(row).seed) for row in range(6)]
    while not out.finished.all():
        actions = batch.random_actions()
        for game, action in zip(alone, actions, strict=True):
            if not game.is_over:
                game.step(action)
        out = batch.step(actions)
        totals += out.rewards
        # A result is shown once, so programs can add these up.
        scores += out.scores
        paths += out.paths
    assert np.array_equal(scores, batch.scores())
    assert np.array_equal(paths, batch.paths())
    for row, game in enumerate(alone):
        assert scores[row, : len(game.scores())].tolist() == game.scores()
        assert totals[row, : game.config.players].tolist() == game.scores()[: game.config.players]
    assert [(c, rows.tolist()) for c, rows in batch.by_config()] == [
        (config, [row % 3 == place for row in range(6)]) for place, config in enumerate(MIXED)
    ]
    with pytest.raises(an.AnachronyError, match="mixes configurations"):
        _ = batch.config
    with pytest.warns(UserWarning, match="out.finished.all"):
        later = batch.step(actions)
    assert not later.scores.any()
    assert not batch.observe().scores.any()
    assert not later.dones.any()
    assert not later.rewards.any()


def test_different_raw_observations_cannot_be_mixed():
    with pytest.raises(an.AnachronyError, match="observation='features'"):
        an.BatchEnv(MIXED, 3)
    assert an.BatchEnv([an.GameConfig(players=2), an.GameConfig()], 2).seat_counts.tolist() == [
        2,
        4,
    ]


def test_new_games_are_drawn_from_a_pool_of_positions(games):
    pool = [game for game in games if game.era == 6 and not game.is_over][:3]
    batch = an.BatchEnv(position=pool, num_games=60, observation="features", keep_finished=True)
    assert set(batch.keys().tolist()) == {game.key() for game in pool}
    ended = 0
    for _ in range(120):
        out = batch.step(batch.random_actions())
        assert set(batch.keys()[out.dones].tolist()) <= {game.key() for game in pool}
        finished = batch.last_games().take(out.dones)
        assert finished.observe(0).finished.all()
        assert np.array_equal(finished.scores(), out.scores[out.dones])
        ended += out.dones.sum()
    assert ended > 30
    twin = pickle.loads(pickle.dumps(batch))
    assert states(twin.last_games()) == states(batch.last_games())
    for _ in range(60):
        actions = batch.random_actions()
        assert np.array_equal(twin.step(actions).observations, batch.step(actions).observations)


def test_take_and_put_copy_games(batch):
    before, part = states(batch), batch.take([5, 2, 5])
    assert states(part) == [before[5], before[2], before[5]]
    part.step(part.random_actions())
    assert states(batch) == before
    batch.put([0, 1, 3], part)
    assert states(batch)[:4] == [*states(part)[:2], before[2], states(part)[2]]
    stranger = an.BatchEnv(MIXED[1], 1, seed=3)
    batch.put([4], stranger)
    assert (batch.game(4).config, states(batch)[4]) == (MIXED[1], states(stranger)[0])


@pytest.mark.parametrize(
    ("misuse", "message"),
    [
        (lambda b: b.take([4]), "rows from 0 to 3"),
        (lambda b: b.take([-1]), "rows from 0 to 3"),
        (lambda b: b.take([0.5]), "rows from 0 to 3"),
        (lambda b: b.put([0, 1], b.take([2])), "each of 2 rows"),
        (lambda b: b.put([0, 0], b.take([1, 2])), "two games to one row"),
        (lambda b: b.put([0], an.BatchEnv(num_games=1)), "more players"),
        (lambda b: b.put([0], an.BatchEnv(MIXED[0], 1)), "different raw observations"),
        (lambda b: b.last_games(), "keep_finished"),
        (lambda b: b.afterstates(breadth=0), "breadth"),
        (lambda b: b.restore(an.BatchEnv(num_games=4).snapshot()), "other configurations"),
        (lambda b: b.restore(an.BatchEnv(b.config.replace(board_side="B"), 4).snapshot()), "other"),
        (
            lambda b: b.restore(an.BatchEnv(b.config, 4, 5).snapshot() | {"paid": np.zeros(3)}),
            "damaged",
        ),
        (lambda b: b.determinize([1]), "one from 0 to .* for each of"),
        (lambda b: b.afterstates([-1] * b.num_games), "one from 0 to .* for each of"),
        (lambda b: b.from_games([]), "empty"),
        (lambda b: b.from_games([an.Game(manual_chance=True)]), "chance outcome"),
    ],
)
def test_misuse_is_named_and_changes_nothing(misuse, message):
    batch = an.BatchEnv(an.GameConfig(players=2), 4)
    before = states(batch)
    with pytest.raises(an.AnachronyError, match=message):
        misuse(batch)
    assert (states(batch), batch.config.players) == (before, 2)


def test_a_row_deals_its_own_kind_again_after_a_game_that_was_put_there(games):
    batch, fresh = (an.BatchEnv(num_games=3, reward="score_delta") for _ in range(2))
    batch.put([1], an.BatchEnv.from_games(games[-1:]))
    assert (batch.seat_counts.tolist(), len(batch.configs)) == ([4, 3, 4], 2)
    fresh.restore(batch.snapshot())
    assert (states(fresh), fresh.game(1).config) == (states(batch), games[-1].config)
    out, earned = batch.step(batch.random_actions()), 0
    assert not out.scores.any()
    assert (batch.seat_counts.tolist(), batch.config) == ([4, 4, 4], an.GameConfig())
    while not out.dones[1]:
        out = batch.step(batch.random_actions())
        earned += out.rewards[1]
    assert earned.tolist() == out.scores[1].tolist()


def test_rows_of_one_kind_taken_from_a_mixed_batch_are_a_plain_batch():
    part = an.BatchEnv(MIXED, 6, observation="features").take([0, 3], "raw")
    assert part.config == MIXED[0]
    assert np.array_equal(
        pickle.loads(pickle.dumps(part)).observe().observations[1], part.game(1).observe(0)
    )


def test_children_are_what_clone_and_step_give(games, batch):
    children = batch.expand()
    expected = [(row, a) for row, game in enumerate(games) for a in game.legal_actions()]
    assert list(zip(children.parents.tolist(), children.actions.tolist(), strict=True)) == expected
    for child, (row, action) in list(enumerate(expected))[::7]:
        game = games[row].clone()
        game.step(action)
        assert settled(children.batch.game(child)) == settled(game)
    over = batch.take(batch.seats < 0)
    assert (
        over.expand().batch.observe().masks.shape
        == over.afterstates().batch.observe().masks.shape
        == (0, 568)
    )


def test_redrawn_secrets_change_no_view_key_or_afterstate(batch):
    hidden = batch.determinize(1)
    assert states(hidden) != states(batch)
    assert states(hidden.determinize(2)) == states(batch.determinize(2))
    assert np.array_equal(hidden.observe().observations, batch.observe().observations)
    assert np.array_equal(hidden.keys(), batch.keys())
    ours, theirs = batch.afterstates(seed=5), hidden.afterstates(seed=5)
    assert np.array_equal(ours.actions, theirs.actions)
    assert np.array_equal(ours.batch.states, theirs.batch.states)


def test_afterstates_are_sound_games_that_start_with_every_legal_action(games, batch):
    leaves, parents, actions = batch.afterstates(seed=0, breadth=8)
    for row, game in enumerate(games):
        assert sorted({*actions[parents == row].tolist()}) == game.legal_actions()
    assert np.unique(parents * 1000 + actions, return_counts=True)[1].max() == 8
    for row in range(0, leaves.num_games, 41):
        check_game(leaves.game(row).state, leaves.game(row).box)


def test_afterstates_are_each_way_to_finish_a_turn():
    table = Table(others_pass=False)
    table.pools(mine=["gold", "gold", "titanium"], recruit=[])
    table.give(scientists=1, exosuits=1)
    table.give(1, scientists=1, exosuits=1)
    leaves, _, actions = an.BatchEnv.from_games([table.game]).afterstates()
    rows = np.flatnonzero(actions == an.action_id("mine upper with scientist"))
    assert sorted(list(leaves.game(r).state.players[0].stock)[:3] for r in rows) == [
        [0, 1, 1],
        [1, 1, 0],
    ]
    assert leaves.seats[rows].tolist() == [1, 1]


def test_a_key_is_the_same_by_either_order_of_moves_and_differs_otherwise(games):
    def after(*moves):
        table = Table()
        table.give(scientists=1, engineers=2, exosuits=3)
        table.play(*(f"purify water with {worker}" for worker in moves))
        return table.game.key()

    assert after("scientist", "engineer") == after("engineer", "scientist") != after("engineer")
    assert len({game.key() for game in games}) == len(games)
    assert an.Game(MIXED[1], 0).key() != an.Game(MIXED[1].replace(components=None), 0).key()
    assert an.Game(seed=0, backend="python").key() == an.Game(seed=0, backend="numba").key()


def test_lent_arrays_show_the_games_as_they_are_now():
    batch, half = an.BatchEnv(num_games=8), np.arange(8) < 4
    for _ in range(30):
        older = batch.step(batch.random_actions())
    batch.restart(half)
    out = batch.step(batch.random_actions(), out=older, only=~half)
    assert np.array_equal(out.masks, batch.take(range(8)).observe().masks)
    batch.step(batch.random_actions())
    for lent in (out, batch.observe(seat=1)):
        batch.step(batch.random_actions(), out=lent, only=half)
        assert np.array_equal(lent.observations, batch.take(range(8)).observe().observations)


def test_actions_can_be_given_by_name():
    named, numbered = an.BatchEnv(num_games=3), an.BatchEnv(num_games=3)
    actions = numbered.random_actions()
    numbered.step(actions)
    named.step([an.action_name(actions[0]), an.action_name(actions[1]), int(actions[2])])
    assert states(named) == states(numbered)
    with pytest.raises(an.IllegalActionError, match="game 0: 'pass' is not legal"):
        named.step(["pass"] * 3)


def test_two_threads_that_step_one_batch_leave_sound_games():
    batch = an.BatchEnv(num_games=512, threads=2)

    def play(_):
        refused = 0
        for _ in range(150):
            try:
                batch.step(batch.random_actions())
            except an.IllegalActionError:  # the other thread has moved since
                refused += 1
        return refused

    with ThreadPoolExecutor(2) as pool:
        assert sum(pool.map(play, range(2))) < 300
    for row in range(0, 512, 8):
        check_game(batch.game(row).state, batch.game(row).box)


@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
def test_a_forked_process_can_step_a_batch_with_threads():
    batch = an.BatchEnv(num_games=384, threads=2)
    actions, context = batch.random_actions(), multiprocessing.get_context("fork")
    answers = context.Queue()
    child = context.Process(target=lambda: answers.put(batch.step(actions).seats), daemon=True)
    child.start()
    assert np.array_equal(answers.get(timeout=120), batch.step(actions).seats)
    child.join()


def test_a_row_that_is_left_out_needs_no_name():
    batch = an.BatchEnv(num_games=2)
    before, name = batch.keys(), an.action_name(batch.random_actions()[0])
    batch.step([name, None], only=[True, False])
    assert (batch.keys() != before).tolist() == [True, False]


@pytest.mark.parametrize("usual", [1, branching.USUAL_AFTERSTATES])
def test_keys_and_afterstates_do_not_depend_on_the_threads(monkeypatch, usual):
    def found(count):
        batch = an.BatchEnv(num_games=400, threads=count)
        for step in range(60):
            batch.step(batch.random_actions(), only=np.arange(400) % 60 > step)
        leaves, parents, actions = batch.afterstates(breadth=8)
        return [a.tobytes() for a in (batch.keys(), leaves.states, leaves.keys(), parents, actions)]

    alone = found(1)
    monkeypatch.setattr(branching, "USUAL_AFTERSTATES", usual)
    assert found(2) == found(3) == alone
