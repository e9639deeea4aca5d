from torchrl.envs import PettingZooWrapper

import anachrony_env as an
from tests.integrations.training_examples import check_trains_legally


def test_the_example_trains_without_an_illegal_move(monkeypatch, capsys):
    check_trains_legally("torchrl_solo", monkeypatch, capsys)


def test_its_pettingzoo_wrapper_plays_a_whole_game():
    table = an.env(players=2, reward="score_delta")
    env = PettingZooWrapper(table, use_mask=True, categorical_actions=True, seed=0)
    steps = env.rollout(5000)
    assert table.unwrapped.game.is_over
    totals = [steps["next", agent, "reward"].sum().item() for agent in table.possible_agents]
    assert totals == table.unwrapped.game.scores()
