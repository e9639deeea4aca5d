"""What every agent must do, and what each is for."""

import warnings
from pathlib import Path

import numpy as np
import pytest

import agents
import anachrony_env as an
from agents.checkpoint import CheckpointError
from tests.games import EVERYTHING, quiet_config, sample, spread
from tests.table import Table
from training.evaluation import TUNING_SEEDS, evaluate

ANY_GAME = ("random", "greedy", "heuristic", "mcts@4")
BASE_GAME = ("champion", "champion-search@4")
BASE_CONFIGS = [an.GameConfig(n, board_side=side) for n in (1, 2, 3, 4) for side in "AB"]


def fits(agent, config):
    return not hasattr(agent, "checkpoint") or agent.checkpoint.fits(config)


def win_rate(name, opponent, players, games):
    rows = evaluate(
        *(agents.load(name), agents.load(opponent), [an.GameConfig(players)]),
        *(None, games, TUNING_SEEDS),
    )
    return np.mean([row.win_rate for row in rows])


@pytest.mark.parametrize("name", ANY_GAME + BASE_GAME)
def test_an_agent_plays_whole_batches_legally(name):
    agent = agents.load(name)
    for config in spread(10) if name in ANY_GAME else BASE_CONFIGS:
        batch = an.BatchEnv(config, num_games=1 if "@" in name else 3, auto_reset=False)
        out = batch.observe()
        while (out.seats >= 0).any():
            out = batch.step(agent.act_batch(batch), out)
        assert batch.game(0).winners()


@pytest.mark.parametrize("name", ANY_GAME + BASE_GAME)
def test_a_move_does_not_depend_on_secrets_and_changes_nothing(name):
    agent, tried = agents.load(name), 0
    for game in sample(games=10, every=7):
        if game.is_over or not fits(agent, game.config):
            continue
        before, other = bytes(game.state), game.determinize(game.seat, seed=tried)
        assert agent.with_seed(1).act(game) == agent.with_seed(1).act(other)
        assert agent.with_seed(1).action_values(game) == agent.with_seed(1).action_values(other)
        assert bytes(game.state) == before
        tried += 1
    assert tried > 100


@pytest.mark.parametrize("name", ["random", "heuristic"])
def test_a_batch_is_played_only_where_asked(name):
    batch, only = an.BatchEnv(num_games=4), np.array([True, False, True, False])
    actions = agents.load(name).act_batch(batch, only)
    assert actions[~only].tolist() == [0, 0]
    assert all(actions[index] in batch.game(index).legal_actions() for index in (0, 2))


def test_an_agent_has_no_move_at_a_roll():
    with pytest.raises(an.AnachronyError, match="a chance outcome is pending"):
        agents.load("greedy").act(an.Game(seed=0, manual_chance=True))


def test_greedy_looks_to_the_end_of_its_turn():
    table = Table()
    table.give(titanium=2, engineers=1, exosuits=1)
    table.offer(building=305)  # 3 VP, and no Life Support has more
    values = agents.load("greedy").action_values(table.game)
    best = max(values, key=values.get)
    assert an.action_name(best) == "construct upper with engineer"
    assert values[best] >= values[an.action_id("pass")] + 3


def test_each_agent_beats_the_one_below_it():
    assert win_rate("greedy", "random", players=4, games=5) >= 0.9
    assert win_rate("heuristic", "greedy", players=4, games=10) >= 0.9
    assert win_rate("champion", "heuristic", players=4, games=15) >= 0.5


def test_the_champion_beats_the_chronobot():
    assert win_rate("champion", "random", players=1, games=25) >= 0.9


def test_the_champion_says_when_it_does_not_fit():
    with pytest.raises(CheckpointError, match=r"champion does not fit this game .*doomsday"):
        agents.load("champion").act(an.Game(quiet_config(**EVERYTHING), seed=0))


def test_the_champions_chances_add_up_and_end_at_the_result():
    agent, game = agents.load("champion"), an.Game(an.GameConfig(3), seed=2)
    while not game.is_over:
        assert sum(agent.win_chances(game)) == pytest.approx(1)
        expected = agent.expected_scores(game)
        game.step(agent.act(game))
    assert expected == pytest.approx(game.scores(), abs=12)
    assert [seat for seat, chance in enumerate(agent.win_chances(game)) if chance] == game.winners()


def test_tied_winners_split_the_win(monkeypatch):
    game = an.Game(an.GameConfig(3), seed=0)
    assert game.win_shares() == [0, 0, 0]
    monkeypatch.setattr(an.Game, "winners", lambda _: [0, 2])
    assert game.win_shares() == [0.5, 0, 0.5]


def test_a_network_warns_once_for_each_unfamiliar_game():
    sample = Path(__file__).parents[1] / "samples"
    configs = [an.GameConfig(2, components={"buildings.305.vp": vp}) for vp in (5, 6)]
    for agent in agents.load("champion"), agents.load(sample / "checkpoint-v1.safetensors"):
        with warnings.catch_warnings(record=True, action="always") as given:
            for config in configs * 2:
                agent.with_seed(1).check(config)
        assert sum("component values" in str(warning.message) for warning in given) == 2
