"""PPO over many `[[games]]` tables, which share batches."""

from collections import Counter

import numpy as np
import pytest

import anachrony_env as an
from tests.training.test_ppo import FOUR, SOLO, TWO, learner
from training.migrations import from_version_2
from training.pool import ITSELF, Pool

TABLES = (SOLO, TWO, TWO.replace(board_side="B"), an.GameConfig(3), FOUR)
SETTINGS = {"observation": "features", "num_games": 20, "games_per_batch": 12}


def rows(ppo):
    batches = map(ppo.worker.new_batch, ppo.batches)
    return [[batch.game(row).config for row in range(batch.num_games)] for batch in batches]


def after(ppo, rounds):
    for _ in range(rounds):
        ppo.advance()
    return ppo.snapshot()


def test_tables_share_batches_and_have_equal_shares_of_the_games():
    with learner(*TABLES, settings=SETTINGS) as ppo:
        first, second = rows(ppo)
    assert (len(first), len(second)) == (12, 8)
    assert Counter(first + second) == dict.fromkeys(TABLES, 4)


@pytest.mark.filterwarnings("ignore::anachrony_env.StandInWarning")
def test_tables_with_different_raw_observations_stay_apart():
    pioneers = TWO.replace(modules=["pioneers"])
    with learner(TWO, pioneers, FOUR) as ppo:
        assert [*map(set, rows(ppo))] == [{TWO, FOUR}, {pioneers}]
        assert after(ppo, 1)["steps"] == 18 * 16


def test_the_pool_plays_at_every_table_with_several_players():
    settings = SETTINGS | {"games_per_batch": 20, "rollout": 512}
    with learner(*TABLES, settings=settings, pool=Pool(past_share=1.0)) as ppo:
        played = ppo.worker.play(*ppo.jobs(np.random.default_rng(0)))
    made = played.decisions
    assert [len(set(made.seats[made.slots == slot])) for slot in range(20)] == [1] * 20
    assert {*played.finished[:, 0]} == {ITSELF, -1}  # a solo game is against neither


@pytest.mark.parametrize("opponent", ["random", "greedy", "champion-v1", "champion-policy"])
def test_built_in_opponents_play_in_a_shared_batch(opponent):
    pool = Pool(opponent, agents_share=0.5, past_share=0.25)
    with learner(*TABLES, settings=SETTINGS | {"rollout": 8}, pool=pool) as ppo:
        assert 0 < after(ppo, 1)["steps"] < 20 * 8


def test_a_users_reward_function_gets_one_configuration_at_a_time(tmp_path):
    code = "def share(batch):\n    return batch.scores() / batch.config.players\n"
    (tmp_path / "mine.py").write_text(code)
    with learner(*TABLES, settings=SETTINGS | {"reward": f"{tmp_path}/mine.py:share"}) as ppo:
        assert after(ppo, 1)["steps"] > 0


def test_neither_threads_nor_resuming_change_the_result():
    with learner(*TABLES, settings=SETTINGS) as ppo:
        halfway = after(ppo, 2)
        unbroken = after(ppo, 2)
    with learner(*TABLES, settings=SETTINGS, threads=3) as ppo:
        ppo.restore(halfway)
        np.testing.assert_equal(after(ppo, 2), unbroken)


def test_a_run_that_was_stored_with_a_batch_for_each_table_goes_on_so(monkeypatch):
    with monkeypatch.context() as earlier:
        earlier.setattr("training.ppo.learner.may_mix_tables", lambda *_: False)
        with learner(*TABLES, settings=SETTINGS) as ppo:
            stored = after(ppo, 1)
            unbroken = after(ppo, 1)
    del stored["mixes_tables"], stored["updates_statistics"]
    stored["pool"] = [stored["network"]]
    with learner(*TABLES, settings=SETTINGS) as ppo:
        ppo.restore(from_version_2(stored))
        np.testing.assert_equal(after(ppo, 1), unbroken)
