import numpy as np
from tianshou.env import PettingZooEnv

import anachrony_env as an
from tests.integrations.training_examples import check_trains_legally


def test_the_example_trains_without_an_illegal_move(monkeypatch, capsys):
    check_trains_legally("tianshou_solo", monkeypatch, capsys)


def test_its_pettingzoo_wrapper_plays_a_whole_game():
    env, over = PettingZooEnv(an.env(players=3, reward="score_delta")), False
    seen, _ = env.reset(seed=0)
    totals = np.zeros(3)
    while not over:
        seen, rewards, over, _, _ = env.step(np.argmax(seen["mask"]))
        totals += rewards
    assert totals.tolist() == env.env.unwrapped.game.scores()
