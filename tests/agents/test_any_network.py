"""Any search takes a value network, a policy or a user's own network."""

import pickle

import numpy as np
import pytest

import agents
import anachrony_env as an
from tests.games import finished, sample
from tests.measuring import bots

TWO = an.GameConfig(players=2)


class PresentScores:
    """A value network that expects every seat to stay as it is."""

    def values(self, batch):
        scores = batch.scores()
        return np.pad(scores, ((0, 0), (0, 4 - scores.shape[1])))


class Margins(bots.Leads):
    reward = "margin"


NETWORKS = {
    "champion": lambda: agents.load("champion"),
    "policy": lambda: agents.load("champion-policy"),
    "evaluator": Margins,
    "values": PresentScores,
}
SEARCHES = {
    "rollouts": lambda network: agents.RolloutSearch(network, 4, turns=1),
    "tree": lambda network: agents.TreeSearch(network, 4),
    "afterstates": lambda network: agents.AfterstateAgent(network, breadth=1),
}


@pytest.fixture(scope="module")
def batch():
    return an.BatchEnv.from_games([finished(), *sample(games=6, every=97)], observation="features")


def played(config, games, every):
    """Positions from games of `champion`, and the scores that each ended with."""
    champion = agents.load("champion")
    positions, finals = [], []
    for seed in range(games):
        game, seen = an.Game(config, seed), []
        while not game.is_over:
            seen.append(game.clone())
            game.step(champion.act(game))
        positions += seen[::every]
        finals += [game.scores()] * len(seen[::every])
    return an.BatchEnv.from_games(positions), np.array(finals)


@pytest.mark.parametrize("network", NETWORKS)
@pytest.mark.parametrize("search", SEARCHES)
def test_it_values_every_legal_move_and_reads_no_secret(search, network, batch):
    agent = SEARCHES[search](NETWORKS[network]())
    actions, values = agent.with_seed(1).decide(batch)
    assert np.array_equal(np.isfinite(values), batch.observe().masks != 0)
    copy = pickle.loads(pickle.dumps(agent)).with_seed(1)
    np.testing.assert_equal(copy.decide(batch.determinize(7)), (actions, values))
    if search != "tree":
        live = np.flatnonzero(batch.seats >= 0)
        assert np.array_equal(values[live, actions[live]], np.nanmax(values[live], axis=1))


@pytest.mark.parametrize("network", ["evaluator", "values"])
def test_rollouts_with_a_network_that_knows_only_the_score_beat_random_play(network):
    search = agents.RolloutSearch(NETWORKS[network](), 8, turns=1, candidates=8)
    assert agents.arena(search, "random", games=24).mean_margin(search.name).low > 0


def test_a_game_s_rollouts_do_not_depend_on_the_other_games():
    search = agents.RolloutSearch(Margins(), 4, turns=1)
    options = {"config": an.GameConfig(1, opponent="chronossus"), "games": 2}
    assert agents.solo(search, **options) == agents.solo(search, batch_size=1, **options)


@pytest.mark.parametrize("name", ["champion", "champion-policy"])
@pytest.mark.parametrize("players", [2, 4])
def test_values_foretell_each_seat_s_final_score(name, players):
    positions, finals = played(an.GameConfig(players), games=6, every=11)
    values = agents.load(name).values(positions)
    assert not values[:, players:].any()
    errors = values[:, :players] - finals
    assert np.sqrt(np.mean(errors**2)) < 12 < np.sqrt(np.mean((positions.scores() - finals) ** 2))
    is_late = positions.scores().max(axis=1) > 60
    assert np.corrcoef(values[is_late, :players].ravel(), finals[is_late].ravel())[0, 1] > 0.7


@pytest.mark.parametrize("name", ["champion", "champion-policy"])
def test_values_are_exact_at_the_end_and_read_no_secret(name, batch):
    values = agents.load(name).values(batch)
    over = batch.seats < 0
    assert over.any()
    assert np.array_equal(values[over, :2], batch.scores()[over, :2])
    np.testing.assert_equal(agents.load(name, seed=5).values(batch.determinize(3)), values)


def test_a_value_network_s_lead_is_that_of_its_best_move(batch):
    champion = agents.load("champion")
    live = batch.take(batch.seats >= 0)
    values = champion.values(live)
    own = values[np.arange(live.num_games), live.seats]
    lead = own - (values.sum(axis=1) - own) / (live.seat_counts - 1)
    best = np.nanmax(champion.decide(live).action_values, axis=1)
    assert np.median(np.abs(lead - best)) < 0.01


def test_a_policy_does_not_guess_a_solo_opponent_s_score():
    policy, solo = agents.load("champion-policy"), an.BatchEnv(an.GameConfig(1), 2)
    assert np.isnan(policy.values(solo)).tolist() == [[False, True, False, False]] * 2
    with pytest.raises(an.AnachronyError, match="use reward='score_delta'"):
        agents.TreeSearch(policy, 2, reward="margin").decide(solo)


@pytest.mark.parametrize(("reward", "limit"), [("win", 1), ("margin", 30), ("score_delta", 150)])
def test_a_tree_s_values_are_on_the_scale_of_its_reward(reward, limit):
    search = agents.TreeSearch(agents.load("champion"), 4, reward=reward)
    values = search.search(an.BatchEnv(TWO, 3)).values
    assert limit / 100 < np.abs(values).max() <= limit
    assert (np.abs(values.sum(axis=1)) < 1e-3).all() == (reward != "score_delta")


@pytest.mark.parametrize("search", [agents.TreeSearch, agents.AfterstateAgent])
def test_an_agent_without_a_network_is_refused(search):
    with pytest.raises(an.AnachronyError, match="which heuristic is not"):
        search(agents.load("heuristic"))


class FirstMove(agents.Search):
    def __init__(self, simulations=1):
        super().__init__(agents.load("champion"))
        self.simulations = simulations

    def decide_live(self, batch, seeds):
        decision = agents.Decision.blank(batch)
        decision.actions[:] = batch.observe().masks.argmax(axis=1)
        return decision


def test_a_budget_after_a_users_search_goes_to_that_search(batch):
    agent = agents.load(f"{__name__}:FirstMove@7")
    assert agent.bot.simulations == 7
    assert (agent.act_batch(batch) == FirstMove().act_batch(batch)).all()


def test_a_users_search_does_not_pass_for_its_network():
    assert FirstMove().name == "FirstMove"


def test_a_temperature_that_a_search_would_ignore_is_refused():
    with pytest.raises(an.AnachronyError, match="takes no temperature"):
        agents.load("champion-policy@4,temperature=1")


def test_a_bot_has_the_caveats_of_the_network_that_it_holds():
    class Holder:
        network = None

        def act(self, game):
            return self.network.act(game)

    bot = Holder()
    bot.network = agents.load("champion-v1")
    config = an.GameConfig(players=1, opponent="chronossus")
    assert agents.load(bot).caveats(config) == bot.network.caveats(config) != ()


def test_a_checkpoint_in_memory_plays_as_its_file_does(batch):
    champion = agents.load("champion")
    assert (agents.load(champion.checkpoint).act_batch(batch) == champion.act_batch(batch)).all()


@pytest.mark.parametrize("name", ["champion", "champion-policy"])
def test_values_of_one_game_say_how_to_make_a_batch(name):
    with pytest.raises(an.AnachronyError, match="from_games"):
        agents.load(name).values(an.Game(TWO))


def test_a_torch_module_keeps_its_reward_and_may_answer_in_tensors(batch):
    torch = pytest.importorskip("torch")

    class Scores(torch.nn.Linear):
        reward = "margin"

        def values(self, batch):
            return self(torch.as_tensor(PresentScores().values(batch), dtype=torch.float32))

    module = Scores(4, 4)
    assert agents.TreeSearch(agents.ModuleEvaluator(module, "features")).reward == "margin"
    assert np.isfinite(agents.AfterstateAgent(module).decide(batch).action_values).any()
