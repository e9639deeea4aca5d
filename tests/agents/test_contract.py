"""Every agent has `decide`, and its other methods agree with that."""

import numpy as np
import pytest

import agents
import anachrony_env as an
from tests.games import finished, sample
from tests.measuring import bots

TWO = an.GameConfig(players=2)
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
