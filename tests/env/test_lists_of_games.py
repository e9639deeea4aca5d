"""The rows of a batch work through all of a list, however few they are."""

import pickle

import numpy as np

import anachrony_env as an

CONFIGS = [an.GameConfig(players=1, handicap=handicap) for handicap in range(20)]


def handicaps(batch):
    return [batch.game(row).config.handicap for row in range(batch.num_games)]


def test_a_long_list_is_dealt_in_turn():
    batch, dealt = an.BatchEnv(CONFIGS, 8), []
    assert batch.configs == tuple(CONFIGS)
    for _ in range(5):
        dealt += handicaps(batch)
        batch = pickle.loads(pickle.dumps(batch))
        batch.restart()
    assert dealt == [*range(20)] * 2
    batch.reset()
    assert handicaps(batch) == [*range(8)]


def test_each_game_of_a_long_list_plays_by_its_own_configuration():
    batch, ended = an.BatchEnv(CONFIGS, 3, observation="features", keep_finished=True), set()
    for _ in range(900):
        out = batch.step(batch.random_actions())
        for row in np.flatnonzero(out.dones):
            old, new = batch.last_games().game(row), batch.game(row)
            assert out.scores[row].tolist() == old.scores()
            alone = an.Game(new.config, new.seed)
            assert np.array_equal(out.observations[row], alone.observe(0, "features"))
            ended.add(old.config)
    assert ended == set(CONFIGS)


def test_a_row_keeps_its_configuration_where_the_list_is_short():
    batch = an.BatchEnv(CONFIGS[:3], 4)
    batch.restart()
    assert handicaps(batch) == [0, 1, 2, 0]


def test_a_long_list_of_positions_is_reached_in_full():
    batch, dealt = an.BatchEnv(position=[an.Game(c, 0) for c in CONFIGS], num_games=4), set()
    for _ in range(60):
        dealt.update(handicaps(batch))
        batch.restart()
    assert dealt == set(range(20))
