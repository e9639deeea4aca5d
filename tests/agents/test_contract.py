"""Every agent has `decide`, and its other methods agree with that."""

import time
from pathlib import Path

import numpy as np
import pytest

import agents
import anachrony_env as an
from agents.policy import PolicyAgent
from tests.games import finished, sample
from tests.measuring import bots

TWO = an.GameConfig(players=2)
POLICY = Path(__file__).parents[1] / "samples" / "checkpoint-v1.safetensors"
SEEDED = [
    "greedy",
    "champion",
    "champion-policy",
    "champion-policy,temperature=1",
    "mcts@4",
    "champion-search@4",
    "champion-policy@4",
    "mcts,evaluator=champion-policy,simulations=4",
    "tests.measuring.bots:Leads",
]


@pytest.fixture(scope="module")
def games():
    return [finished(), *sample(games=6, every=53)]


@pytest.fixture(scope="module")
def batch(games):
    return an.BatchEnv.from_games(games, observation="features")


class Decides:
    """It prefers the highest id, and has no other method."""

    def decide(self, batch):
        masks = batch.observe().masks
        values = np.where(masks, np.arange(masks.shape[1]), np.nan)
        return agents.Decision(np.nanargmax(values, axis=1), values)


@pytest.mark.parametrize("spec", [*SEEDED, "random", bots.Last, bots.Dice(), Decides()])
def test_a_decision_has_a_legal_move_for_each_game_and_values_only_for_legal_ones(spec, batch):
    agent = agents.load(spec)
    before = batch.states.copy()
    observation = "features" if spec in SEEDED else "raw"
    if observation == "raw":
        batch = an.BatchEnv(TWO, 5)
    actions, values = agent.decide(batch)
    masks = batch.observe().masks
    live = batch.seats >= 0
    assert (actions.shape, values.shape) == ((batch.num_games,), masks.shape)
    assert masks[live, actions[live]].all()
    assert not actions[~live].any()
    assert np.isnan(values[masks == 0]).all()
    assert (~np.isnan(values)).any(axis=1).tolist() == (live & agent.has_action_values).tolist()
    assert observation == "raw" or np.array_equal(batch.states, before)


@pytest.mark.parametrize("spec", SEEDED)
def test_act_and_action_values_are_those_of_decide(spec, games):
    agent = agents.load(spec)
    for game in games[::3]:
        if not game.is_over:
            alone = an.BatchEnv.from_games([game])
            decision = agent.with_seed(5).decide(alone)
            assert agent.with_seed(5).act(game) == decision.actions[0]
            assert agent.with_seed(5).act_batch(alone) == decision.actions
            assert agent.with_seed(5).action_values(game) == decision.values_in(0)


def test_a_temperature_samples_by_the_probabilities():
    game = an.Game(TWO, seed=3)
    agent = agents.EvaluatorAgent(bots.Leads(), temperature=2)
    actions = agent.act_batch(an.BatchEnv.from_games([game] * 4000))
    legal = np.array(game.legal_actions())
    odds = np.exp(legal % 3 / 2)
    assert [np.mean(actions == move) for move in legal] == pytest.approx(
        odds / odds.sum(), abs=0.03
    )


def test_a_bot_with_only_decide_is_measured_and_exported(tmp_path):
    options = {"config": an.GameConfig(1), "games": 3}
    scores = agents.solo(Decides, **options).mean_score()
    assert scores == agents.solo(bots.Last, **options).mean_score()
    data = agents.export(Decides(), out=tmp_path, action_values=True, **options)[0]
    assert np.array_equal(np.nanmax(data["action_values"], axis=1), data["actions"])


def test_a_helper_that_is_called_decide_is_left_alone():
    class Helped(bots.Dice):
        def act(self, game):
            return self.decide(game.legal_actions())

    class Last(Helped):
        def decide(self, legal):
            return legal[-1]

    assert agents.solo(Last, games=2).mean_score() == agents.solo(bots.Last, games=2).mean_score()


def test_a_subclass_that_overrides_decide_is_never_bypassed():
    class Overrides(Decides, agents.RolloutSearch):
        pass

    agent = Overrides(agents.load("greedy"))
    game = an.Game(TWO, seed=0)
    assert agent.act(game) == game.legal_actions()[-1]
    assert agents.solo(agent, games=2).mean_score() == agents.solo(bots.Last, games=2).mean_score()


def test_a_users_search_and_network_never_get_the_true_games():
    live, seen = an.BatchEnv(TWO, 3), []

    class Mine(agents.Search):
        def decide_live(self, batch, seeds):
            seen.extend(map(bytes, batch.states))
            return Decides().decide(batch)

    class Values:
        def values(self, batch):
            seen.extend(map(bytes, batch.states))
            return np.zeros((batch.num_games, 4))

    for search in Mine(Values()), agents.TreeSearch(Values(), 2), agents.RolloutSearch(Values(), 2):
        search.decide(live)
    assert seen
    assert set(seen).isdisjoint(map(bytes, live.states))


@pytest.mark.parametrize("method", ["act", "act_batch"])
def test_an_override_of_a_built_in_agent_holds_however_it_is_asked(method):
    agent = type("Mine", (PolicyAgent,), {method: getattr(bots.Last, method)})(POLICY)
    expected = agents.study(bots.Last, config=TWO, games=2).mean_score()
    for batch_size in (1, 8):
        assert (
            agents.study(agent, config=TWO, games=2, batch_size=batch_size).mean_score() == expected
        )
    batch, only = an.BatchEnv(TWO, 3), np.ones(3, bool)
    assert agent.act_batch(batch, only).tolist() == bots.Last().act_batch(batch, only).tolist()


def test_a_bots_own_names_mean_nothing_to_us_but_a_text_agent_inside_it_does():
    class Counts(bots.Last):
        fallbacks = 99

    class Helped(agents.TextAgent):
        def decide(self, reply):
            return reply

    class Wraps:
        def __init__(self):
            self.inner = agents.TextAgent(lambda prompt: "Hm.", tries=1)

        def act(self, game):
            return self.inner.act(game)

    assert not agents.solo(Counts, Helped(lambda prompt: "1"), games=1).failures
    with pytest.warns(UserWarning, match="were fallbacks"):
        assert agents.solo(Wraps, games=1).failures


@pytest.mark.parametrize("hold", [np.array, list, lambda weights: {"w": [{"x": weights[0]}]}])
def test_a_bots_checksum_follows_the_weights_that_it_holds(hold):
    def checksum(weight):
        bot = bots.Dice()
        bot.weights, bot.started = hold([weight]), time.time()
        return agents.load(bot).checksum

    assert checksum(0.5) == checksum(0.5) != checksum(0.25)


def test_each_group_of_games_gets_a_bot_with_a_seed_of_its_own():
    seeds = []

    class Seeded(bots.BatchDice):
        def __init__(self, seed):
            super().__init__(seed)
            seeds.append(seed)

    agents.solo(Seeded, config=an.GameConfig(1, opponent="chronossus"), games=6, batch_size=2)
    assert len(set(seeds)) == len(seeds) == 1 + 3


@pytest.mark.parametrize(
    ("answer", "message"),
    [
        (lambda n: np.zeros(n, int), "must return an agents.Decision"),
        (lambda n: agents.Decision(np.zeros(n, int), np.zeros(n)), "must have the shape"),
        (lambda n: agents.Decision([0], np.zeros((n, 568))), "one action for each of its 2"),
    ],
)
def test_a_wrong_decision_is_named(answer, message):
    bot = type("Bot", (), {"decide": lambda self, batch: answer(batch.num_games)})
    with pytest.raises(an.AnachronyError, match=message):
        agents.load(bot).decide(an.BatchEnv(TWO, 2))
