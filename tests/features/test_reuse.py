"""A batch reuses parts of the features, and must give the bytes that a game gives by itself."""

import hashlib
import pickle

import numpy as np

import anachrony_env as an
from anachrony_env.rules.names import Asset
from tests.fuzz import overrides
from tests.games import quiet_config, sample, spread

CHANGED = {"buildings.101.vp": -3, "conditions.most_water.count": "genetics_icons"}


def assert_as_from_scratch(batch, out, observers=None):
    for row, seat in enumerate(np.maximum(out.seats, 0) if observers is None else observers):
        assert np.array_equal(out.observations[row], batch.game(row).observe(seat, "features"))


def configs():
    changed = [quiet_config(players=2 + seed, components=overrides(seed)) for seed in range(3)]
    return [*spread(30), *changed]


def test_every_step_of_whole_games():
    batch = an.BatchEnv(configs(), num_games=33, observation="features")
    ended = np.zeros(batch.num_games, bool)
    while not ended.all():
        out = batch.step(batch.random_actions())
        assert_as_from_scratch(batch, out)
        ended |= out.dones


def test_rows_that_change_in_other_ways_than_by_a_step():
    pool = [an.Game(config, seed=0) for config in configs()]
    batch = an.BatchEnv(position=pool, num_games=24, observation="features")
    rich = an.BatchEnv.from_games(sample(games=12, every=23), observation="features")
    rng, snapshot, out = np.random.default_rng(0), batch.snapshot(), None
    everyone = np.arange(batch.num_games)
    changes = [
        lambda: batch.put(everyone, batch.take(rng.permutation(everyone))),
        lambda: batch.put(everyone, rich.take(rng.integers(rich.num_games, size=24))),
        lambda: batch.put(everyone, batch.determinize(seed=1)),
        lambda: batch.put(everyone, pickle.loads(pickle.dumps(batch))),
        lambda: batch.restart(only=rng.random(24) < 0.5),
        lambda: batch.reset(seed=5),
        lambda: batch.restore(snapshot),
    ]
    for change in changes * 3:
        change()
        for _ in range(20):
            out = batch.step(batch.random_actions(), out, only=rng.random(24) < 0.8)
            assert_as_from_scratch(batch, out)


def test_every_byte_of_a_lent_array_is_written():
    batch = an.BatchEnv(configs(), num_games=33, observation="features")
    out = batch.observe()
    for _ in range(5):
        out.observations.fill(99)
        assert batch.step(batch.random_actions(), out) is out
        assert_as_from_scratch(batch, out)


def test_neighbouring_rows():
    games = [game for game in sample(games=24, every=37) if not game.is_over]
    batch = an.BatchEnv.from_games(games, observation="features")
    for rows in (batch, batch.expand().batch, batch.afterstates(breadth=3).batch):
        assert_as_from_scratch(rows, rows.observe())
    assert_as_from_scratch(batch, batch.observe(0), [0] * len(games))


def test_games_that_differ_only_in_their_components_or_side():
    twins = [quiet_config(), quiet_config(components=CHANGED), quiet_config(board_side="B")]
    for game in (game for game in sample(games=4, every=29) if game.config.players == 4):
        games = [an.Game.from_state(config, game.state, "numba") for config in twins]
        games[2].state.side = 1
        batch = an.BatchEnv.from_games(games, observation="features")
        assert_as_from_scratch(batch, batch.observe())


def test_huge_amounts_are_still_compared():
    game = an.Game(quiet_config(players=3), seed=0)
    for _ in range(20):
        game.step(game.legal_actions()[0])
    game.state.conditions[:] = [True, True, *[False] * 9]
    for player, amount in zip(game.state.players, (9998, 9999, 9996), strict=False):
        player.active[:] = player.tired[:] = [amount] * 4
        player.stock[Asset.WATER] = amount
    layout, features = an.layout(game.config, "features"), game.observe(0, "features")
    assert layout.view(features, "conditions.most_water.standings").tolist() == [4, 6, 2, 0]
    assert layout.view(features, "conditions.most_workers.standings").tolist() == [1, 9, 1, 0]


def test_the_values_that_networks_were_trained_on():
    batch = an.BatchEnv([*spread(40), quiet_config(components=CHANGED)], 82, observation="features")
    out, rng, digest = batch.observe(), np.random.RandomState(0), hashlib.sha256()
    for _ in range(500):
        digest.update(out.observations.tobytes())
        out = batch.step((out.masks * (1 + rng.random_sample(out.masks.shape))).argmax(axis=1))
    assert digest.hexdigest()[:16] == "abdec5e9f010b9b8"
