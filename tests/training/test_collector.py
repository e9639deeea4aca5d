import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
import torch

import agents
import anachrony_env as an
import training
from agents.checkpoint import Checkpoint
from agents.policy import PolicyAgent

LAYOUT = an.layout(an.GameConfig(), "features")
TWO = an.GameConfig(2)


class Uniform:
    observation = "features"

    def evaluate(self, observations, masks):
        return np.zeros(masks.shape), np.zeros((len(masks), 4))


class Linear(torch.nn.Module):
    def __init__(self, layout, action_count):
        super().__init__()
        self.layer = torch.nn.Linear(layout.size, action_count + 4)

    def forward(self, observations, masks):
        out = self.layer(observations / 8)
        return out[:, :-4], out[:, -4:]


def whole_game(config, **options):
    """The first game of a collector with one row, replayed. Only its future rolls are unknown."""
    collector = training.Collector(
        Uniform(), num_games=1, position=an.Game(config, 0), gae_lambda=1, **options
    )
    game = collector._games.batch.game(0)
    rollout, scores = collector.collect(600), []
    while not game.is_over:
        row = len(scores)
        assert rollout.seats[row] == game.seat
        assert np.array_equal(rollout.observations[row], game.observe(game.seat, "features"))
        scores.append(game.scores())
        game.step(rollout.actions[row])
    return training.Rollout._make(column[: len(scores)] for column in rollout), scores, game


def clockwise(values, seat):
    return [*values[seat:], *values[:seat], 0, 0][:4]


def test_each_decision_returns_every_seats_final_reward_clockwise():
    rollout, _, game = whole_game(an.GameConfig(3), reward="margin")
    expected = [clockwise(list(game.rewards("margin")), seat) for seat in rollout.seats]
    np.testing.assert_allclose(rollout.returns, expected, atol=1e-5)
    np.testing.assert_allclose(rollout.rewards, rollout.dones[:, None] * expected, atol=1e-5)
    np.testing.assert_array_equal(rollout.advantages, rollout.returns[:, 0])
    np.testing.assert_allclose(np.exp(-rollout.log_probabilities), rollout.masks.sum(1), rtol=1e-4)


@pytest.mark.parametrize("discount", [1, 0.5])
def test_a_reward_function_pays_its_change_up_to_the_seats_next_decision(discount):
    rollout, scores, game = whole_game(TWO, reward=lambda batch: batch.scores(), discount=discount)
    for seat in range(2):
        rows = np.flatnonzero(rollout.seats == seat)
        gains = np.diff([*(scores[row][seat] for row in rows), game.scores()[seat]])
        expected = [gains[n:] @ discount ** np.arange(len(rows) - n) for n in range(len(rows))]
        np.testing.assert_allclose(rollout.returns[rows, 0], expected, atol=1e-4)
        np.testing.assert_array_equal(rollout.rewards[rows, 0], gains)
        assert np.flatnonzero(rollout.dones[rows]).tolist() == [len(rows) - 1]


def test_the_rewards_of_a_game_add_up_over_short_rollouts():
    start = an.Game(TWO, 0)
    collector = training.Collector(
        Uniform(), num_games=1, position=start, reward="score_delta", opponent="random"
    )
    rollouts = [collector.collect(7)]
    while not len(collector.scores):
        rollouts.append(collector.collect(7))
    whole = training.Rollout._make(map(np.concatenate, zip(*rollouts, strict=True)))
    (end,) = np.flatnonzero(whole.dones)
    assert start.scores()[0] + whole.rewards[: end + 1, 0].sum() == collector.scores[0]


@pytest.mark.filterwarnings("ignore::anachrony_env.StandInWarning")
def test_mixed_games_against_an_opponent_repeat_by_seed_and_lose_no_decision():
    games = [an.GameConfig(1), an.GameConfig(1, opponent="chronossus"), TWO, an.GameConfig(4)]
    one, other = (training.Collector(Uniform(), games, 8, opponent="random") for _ in range(2))
    rollouts = [one.collect(100) for _ in range(3)]
    np.testing.assert_equal(rollouts[0], other.collect(100))
    for rollout in rollouts:
        players = LAYOUT.view(rollout.observations, "setup.players")
        assert (rollout.seats == rollout.slots % players).all()
    assert 0 <= one.steps - sum(len(rollout.actions) for rollout in rollouts) <= 8
    assert len(one.wins) == len(one.scores) > 0


def test_a_torch_module_is_played_with_its_present_weights_and_can_be_stored(tmp_path):
    network = Linear(LAYOUT, LAYOUT.action_count)
    collector = training.Collector(network, TWO, 4, observation="features")
    torch.nn.init.normal_(network.layer.bias)
    rollout = training.Rollout._make(map(torch.from_numpy, collector.collect(20)))
    logits, values = network(rollout.observations, rollout.masks)
    odds = torch.distributions.Categorical(logits=logits.masked_fill(rollout.masks == 0, -1e9))
    torch.testing.assert_close(odds.log_prob(rollout.actions), rollout.log_probabilities)
    torch.testing.assert_close(values, rollout.values)

    Checkpoint.of_module(network, [TWO], "features").save(tmp_path / "mine.safetensors")
    agent = agents.load(tmp_path / "mine.safetensors", network=Linear)
    found = agent.evaluate(rollout.observations.numpy(), rollout.masks.numpy())
    np.testing.assert_allclose(found[0], logits.detach(), atol=1e-5)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"network": Linear}, "the class needs a method"),
        ({"network": "random"}, "with action values, and random has none"),
        ({"observation": "raw"}, "reads features, not raw"),
        ({"discount": 2}, "discount must be from 0 to 1"),
        ({"reward": "wins"}, "did you mean 'win'"),
        ({"reward": lambda batch: batch.seats}, r"in the shape \(2, 2\)"),
        ({"reward": lambda batch: batch.scores() * np.nan}, "not finite"),
    ],
)
def test_bad_arguments_are_refused(options, message):
    with pytest.raises(an.AnachronyError, match=message):
        training.Collector(**{"network": Uniform()} | options, config=TWO, num_games=2).collect(1)


@pytest.mark.parametrize("name", ["champion", "champion@2", "champion-policy", "champion-policy@2"])
@pytest.mark.parametrize("reward", ["win", "margin", "score_delta"])
def test_a_loaded_agents_values_are_on_the_scale_of_the_reward(name, reward):
    game, heuristic = an.Game(TWO, 0), agents.load("heuristic")
    while game.era < 7:
        game.step(heuristic.act(game))
    collector = training.Collector(name, num_games=4, position=game, reward=reward, gae_lambda=1)
    rollout = collector.collect(80)
    assert len(collector.wins) >= 8
    assert rollout.masks[np.arange(len(rollout.actions)), rollout.actions].all()
    assert np.exp(rollout.log_probabilities).mean() > 0.4
    error = np.abs(rollout.values - rollout.returns)[:, :2].mean()
    if reward == "win":
        assert 0.1 < np.abs(rollout.values).max() < 1.3
    else:
        assert np.abs(rollout.values).max() > 2
        assert error < 8


def test_a_loaded_network_can_be_given_as_an_object_and_show_any_observation():
    by_name, given = (
        training.Collector(network, [TWO, an.GameConfig(1)], 2).collect(8)
        for network in ("champion", agents.load("champion"))
    )
    np.testing.assert_equal(given, by_name)
    assert given.observations.shape[1] == LAYOUT.size
    raw = training.Collector("champion-policy", TWO, 2, observation="raw").collect(8)
    assert raw.observations.shape[1] == an.layout(TWO).size


@pytest.mark.parametrize(
    ("name", "reward", "learned"),
    [
        ("champion", "rank", "'margin' or 'score_delta' or 'win'"),
        ("champion@2", lambda batch: batch.scores(), "'margin' or 'score_delta' or 'win'"),
        ("champion-policy", "margin", "'score_delta' or 'win'"),
    ],
)
def test_a_network_that_has_not_learned_the_reward_is_refused(name, reward, learned):
    with pytest.raises(an.ConfigError, match=f"{name} has not learned .* give {learned}$"):
        training.Collector(name, an.GameConfig(1), 2, reward=reward)


def test_ppos_outcome_counts_as_the_win_reward_and_no_other():
    trained = replace(agents.load("champion-policy").checkpoint, extras={"learner": "ppo"})
    assert training.Collector(PolicyAgent(trained), TWO, 2).collect(8).values.any()
    with pytest.raises(an.ConfigError, match="has not learned this reward"):
        training.Collector(PolicyAgent(trained), TWO, 2, reward=lambda batch: batch.scores())


@pytest.mark.filterwarnings("error")
def test_an_agent_without_a_network_gives_values_of_zero():
    rollout = training.Collector("heuristic", an.GameConfig(1), 2).collect(8)
    assert len(rollout.actions) == 14
    assert not rollout.values.any()


def test_a_named_reward_function_takes_options(tmp_path):
    (tmp_path / "pay.py").write_text("def vp(batch, scale=1):\n    return batch.scores() * scale")
    plain, doubled = (
        training.Collector(Uniform(), TWO, 2, reward=f"{tmp_path}/pay.py:vp{options}").collect()
        for options in ("", ",scale=2")
    )
    assert plain.returns.any()
    np.testing.assert_allclose(doubled.returns, 2 * plain.returns, atol=1e-4)
    with pytest.raises(an.AnachronyError, match="unexpected keyword argument 'size'"):
        training.Collector(Uniform(), TWO, 2, reward=f"{tmp_path}/pay.py:vp,size=2")


def test_an_evaluator_is_collected_without_torch():
    code = (
        "import sys; sys.modules['torch'] = None\n"
        "import agents, anachrony_env as an, training\n"
        "policy = agents.load('tests/samples/checkpoint-v1.safetensors')\n"
        "assert len(training.Collector(policy, an.GameConfig(2), 2).collect().actions)"
    )
    subprocess.run([sys.executable, "-W", "ignore", "-c", code], check=True)


def test_a_collector_works_through_more_games_than_it_has_rows():
    collector = training.Collector(Uniform(), [*map(an.GameConfig, (2, 1, 3, 4))], 1)
    rollout = collector.collect(1500)
    players = LAYOUT.view(rollout.observations, "setup.players")
    assert set(players) == {1, 2, 3, 4}
    assert not rollout.returns[players == 2, 2:].any()
