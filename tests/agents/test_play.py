"""What every agent must do, and what each is for."""

import warnings
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import agents
import anachrony_env as an
from agents.checkpoint import CheckpointError
from agents.search.lookahead.heuristic import (
    HeuristicWeights,
    WeightSet,
    denial_worth,
    objectives_worth,
)
from agents.search.lookahead.unit import LOOKAHEADS_PER_CALL
from agents.value import ValueAgent
from anachrony_env.config import OPPONENTS
from anachrony_env.rules.names import Asset
from anachrony_env.rules.solo_names import OBJECTIVES
from tests.games import EVERYTHING, quiet_config, sample, spread
from tests.table import Table
from training.evaluation import TUNING_SEEDS, evaluate

ANY_GAME = ("random", "greedy", "heuristic", "mcts@4", "champion", "champion-policy")
BASE_GAME = ("champion-v1", "champion-search-v1@4")
BASE_CONFIGS = [an.GameConfig(n, board_side=side) for n in (1, 2, 3, 4) for side in "AB"]
SOLO_CONFIGS = [an.GameConfig(1, opponent=opponent) for opponent in OPPONENTS]
POLICY = Path(__file__).parents[1] / "samples" / "checkpoint-v1.safetensors"


def fits(agent, config):
    network = agent.as_network()
    return network is None or network.checkpoint.fits(config)


def win_rate(name, opponent, players, games):
    config = an.GameConfig(players)
    rows = evaluate(agents.load(name), agents.load(opponent), [config], None, games, TUNING_SEEDS)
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


@pytest.mark.parametrize("spec", ["random", "heuristic", "tests.measuring.bots:Dice", POLICY])
@pytest.mark.parametrize("only", [np.array([0, 2]), np.array([0, 1, 2]), np.array([True]), True])
def test_a_batch_refuses_anything_but_a_mask(spec, only):
    agent = agents.load(spec)
    batch = an.BatchEnv(an.GameConfig(players=2), num_games=3)
    with pytest.raises(an.AnachronyError, match="only must be 3 bools"):
        agent.act_batch(batch, only=only)


@pytest.mark.parametrize("name", ["heuristic", POLICY])
def test_a_batch_that_takes_several_calls_is_played_whole(name, monkeypatch):
    monkeypatch.setattr("agents.base.BatchAgent.rows_per_call", 100)
    batch = an.BatchEnv(an.GameConfig(players=2), num_games=LOOKAHEADS_PER_CALL + 9)
    for _ in range(6):
        batch.step(batch.random_actions())
    actions = agents.load(name).act_batch(batch)
    last = np.arange(batch.num_games) >= LOOKAHEADS_PER_CALL - 9
    assert np.array_equal(agents.load(name).act_batch(batch, last), actions * last)
    batch.step(actions)


def test_each_solo_opponent_meets_weights_of_its_own():
    for weight_set, config in zip(WeightSet, [BASE_CONFIGS[2], *SOLO_CONFIGS], strict=True):
        game = an.Game(config, seed=0)
        values = agents.load("heuristic").action_values(game)
        for other in WeightSet:
            agent = agents.load("heuristic")
            agent.settings.weights[other].asset[Asset.WATER] += 1
            assert (agent.action_values(game) != values) == (other == weight_set)


@pytest.mark.parametrize(
    ("opponent", "challenges", "actions", "stops"),
    [
        ("revised_chronobot", (), 2, False),
        ("revised_chronobot", (), 3, True),
        ("revised_chronobot", "six_actions", 3, False),
        ("chronossus", (), 6, False),
    ],
)
def test_a_pass_is_valued_as_stopping_only_an_opponent_that_it_stops(
    opponent, challenges, actions, stops
):
    game = an.Game(an.GameConfig(1, opponent=opponent, challenges=challenges), seed=0)
    game.state.players[0].passed, game.state.opponent.actions = True, actions
    game.state.players[1].powered[0] = 2
    weights = HeuristicWeights()
    weights.stopping_the_chronobot = 1
    assert denial_worth(weights, game.state, game.box) == stops


@pytest.mark.parametrize(("water", "vp"), [(0, 0), (4, 0.5), (8, 1), (15, 3), (30, 4)])
def test_an_objective_is_valued_on_a_line_between_its_levels(water, vp):
    game, weights = an.Game(SOLO_CONFIGS[-1], seed=0), HeuristicWeights()
    game.state.chronossus.objectives[:] = [name == "water" for name in OBJECTIVES]
    game.state.players[0].stock[Asset.WATER] = water
    weights.objective_progress_share = 1
    assert objectives_worth(weights, game.state, game.box) == vp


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


def test_the_choices_that_a_network_leaves_out_cost_it_next_to_nothing():
    champion, exhaustive = agents.load("champion"), agents.load("champion")
    exhaustive.settings.is_exhaustive = True
    batch, losses = an.BatchEnv(an.GameConfig(2), 8, auto_reset=False), np.zeros(8)
    while (live := batch.seats >= 0).any():
        actions = champion.with_seed(0).act_batch(batch)
        values = exhaustive.with_seed(0).decide(batch).action_values[live]
        losses[live] += np.nanmax(values, axis=1) - values[range(live.sum()), actions[live]]
        batch.step(actions)
    assert 0 < losses.mean() / 2 < 1  # VP a seat and game, by its own estimate


def test_no_weights_can_overflow_the_sums_of_a_playing_network():
    network = agents.load("champion-v2")
    stored = network.checkpoint
    scaled = {name: stored.weights[name] * 1000 for name in ("first", "first_bias")}
    scaled["second"] = stored.weights["second"] / 1000
    large = ValueAgent(replace(stored, weights=stored.weights | scaled))
    batch = an.BatchEnv.from_games(sample(games=4, every=31), observation="features")
    assert np.median(np.abs(large.values(batch) - network.values(batch))) < 0.1


def test_each_agent_beats_the_one_below_it():
    assert win_rate("greedy", "random", players=4, games=5) >= 0.9
    assert win_rate("heuristic", "greedy", players=4, games=10) >= 0.9
    assert win_rate("champion-v1", "heuristic", players=4, games=15) >= 0.5
    assert win_rate("champion-policy", "heuristic", players=4, games=15) >= 0.5
    assert win_rate("champion", "champion-v1", players=2, games=40) > 0.5


def test_the_champion_beats_the_chronobot():
    assert win_rate("champion", "random", players=1, games=25) >= 0.9


@pytest.mark.parametrize("name", ["champion", "champion-policy"])
def test_a_champion_has_met_every_option(name):
    champion = agents.load(name)
    with warnings.catch_warnings(action="error"):
        for config in spread(60):
            champion.check(config)


def test_the_first_champion_says_when_it_does_not_fit():
    with pytest.raises(CheckpointError, match=r"champion-v1 does not fit this game .*doomsday"):
        agents.load("champion-v1").act(an.Game(quiet_config(**EVERYTHING), seed=0))


@pytest.mark.parametrize("name", ["champion", "champion-v1"])
def test_a_champions_chances_add_up_and_end_at_the_result(name):
    agent, game = agents.load(name), an.Game(an.GameConfig(3), seed=2)
    while not game.is_over:
        assert sum(agent.win_chances(game)) == pytest.approx(1)
        expected = agent.values(an.BatchEnv.from_games([game]))[0, :3]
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


@pytest.mark.parametrize("players", [1, 2, 4])
def test_the_choices_that_the_champion_skips_cost_it_little(players):
    """In VP a game, by its own values."""
    pruning, thorough = agents.load("champion"), agents.load("champion")
    thorough.settings.is_exhaustive = True
    opponent = {"opponent": "chronossus"} if players == 1 else {}
    batch = an.BatchEnv(an.GameConfig(players, **opponent), 48 // players, auto_reset=False)
    lost = 0.0
    while len(rows := np.flatnonzero(batch.seats >= 0)):
        values = thorough.decide(batch).action_values[rows]
        actions = pruning.act_batch(batch)
        lost += np.nansum(np.nanmax(values, axis=1) - values[np.arange(len(rows)), actions[rows]])
        batch.step(actions, only=batch.seats >= 0)
    assert lost / 48 < 0.2
