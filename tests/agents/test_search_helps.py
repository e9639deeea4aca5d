"""What makes a search no weaker than its network: it trusts values only as far as they deserve."""

import numpy as np
import pytest

import agents
import anachrony_env as an
from agents.search import rollout
from agents.search.lookahead.move_values import MoveValues, next_seed, sampled_choice
from tests.table import Table

TWO = an.GameConfig(players=2)
SEARCHES = [agents.RolloutSearch, agents.TreeSearch]


class PoorCritic:
    """The logits of `champion-policy`, with values that are noise of this many VP."""

    observation = "features"
    reward = "margin"

    def __init__(self, noise):
        self.policy = agents.load("champion-policy")
        self.noise = noise

    def evaluate(self, observations, masks):
        weights = np.random.default_rng(0).uniform(0, 100, (observations.shape[1], 4))
        values = self.noise * np.sqrt(2) * np.sin(observations @ weights)
        return self.policy.evaluate(observations, masks)[0], values


class Passes:
    """It likes to pass, and its critic knows nothing."""

    observation = "features"
    reward = "margin"

    def evaluate(self, observations, masks):
        logits = np.zeros(masks.shape)
        logits[:, an.action_id("pass")] = 2
        return logits, np.zeros((len(masks), 4))


def games_after(games, moves):
    batch = an.BatchEnv(TWO, games, auto_reset=False, observation="features")
    policy = agents.load("champion-policy")
    for _ in range(moves):
        batch.step(policy.act_batch(batch))
    return batch


@pytest.fixture(scope="module")
def early():
    return games_after(games=48, moves=70)


@pytest.mark.parametrize("search", SEARCHES)
def test_without_evidence_it_plays_as_its_policy_does(search, early):
    network = PoorCritic(noise=0)
    assert (search(network, 8).act_batch(early) == network.policy.act_batch(early)).all()


def test_in_rollouts_a_sealed_warp_is_the_networks_own_choice():
    class NeverWarps(Passes):
        layout = an.layout(TWO, "features")
        both_have_warped = False

        def evaluate(self, observations, masks):
            warps = self.layout.view(observations, "seats.warps")
            self.both_have_warped |= warps[:, :2].all(axis=1).any()
            logits, values = super().evaluate(observations, masks)
            logits[:, an.action_id("warp nothing")] = 1
            return logits, values

    game = an.Game(TWO, seed=0)
    while an.action_id("warp nothing") not in game.legal_actions():
        game.step(game.legal_actions()[0])
    game.step(an.action_id("warp nothing"))
    network = NeverWarps()
    agents.RolloutSearch(network, 16).act(game)
    assert not network.both_have_warped


def test_a_search_does_not_count_on_a_rival_that_warps_at_random():
    network = agents.load("champion-v2")
    search = agents.RolloutSearch(network, 8)
    gains = []
    for seed in range(96):
        game = an.Game(TWO, seed)
        while an.action_id("warp nothing") not in game.legal_actions():
            game.step(network.act(game))
        game.step(network.act(game))
        move = network.act(game)
        gains.append(search.action_values(game)[move] - network.action_values(game)[move])
    assert np.mean(gains) < 0.25  # a random Warp gives away about 0.7 VP


def test_a_tree_explores_only_when_it_is_asked_to(early):
    network = PoorCritic(noise=0)
    exploring = agents.TreeSearch(network, 8, gumbel_scale=1).act_batch(early)
    assert (exploring != network.policy.act_batch(early)).mean() > 0.1


@pytest.mark.parametrize("noise", [1, 4, 30])
@pytest.mark.parametrize("search", SEARCHES)
def test_a_critic_that_is_all_noise_only_changes_close_choices(search, noise, early):
    network = PoorCritic(noise)
    likely = network.policy.decide(early).action_values
    chosen = likely[np.arange(early.num_games), search(network, 8).act_batch(early)]
    assert np.log(np.nanmax(likely, axis=1) / chosen).mean() < 0.15


def test_rollouts_gain_on_the_policy_at_the_end_of_the_game():
    start, policy = games_after(games=16, moves=315), agents.load("champion-policy")

    def leads(player):
        batch = start.take(np.arange(start.num_games))
        while (batch.seats >= 0).any():
            is_rival = batch.seats == 1
            mover, only = (policy, is_rival) if is_rival.any() else (player, None)
            batch.step(mover.act_batch(batch, only), only=only)
        return batch.rewards("margin")[:, 0]

    gains = leads(agents.load("champion-policy@8")) - leads(policy)
    assert gains.mean() > 2 * gains.std() / np.sqrt(len(gains))


def last_worker(lead, scripts):
    """Seat 0 has one Worker left for these Factories, and has less Water than seat 1."""
    components = {}
    for building, script in scripts.items():
        components[f"buildings.{building}.action.script"] = [script]
        components[f"buildings.{building}.action.cost"] = "1 gold"
    table = Table(era=7, components=components)
    table.give(buildings=list(scripts), scientists=1, gold=1)
    table.give(1, water=2)
    table.give(1, vp=table.game.scores()[0] - table.game.scores()[1] - lead)
    table.state.manual_chance = False
    return table.game


def played_out(game, player):
    while not game.is_over:
        game.step(player.act(game))
    return game.winners(), game.scores()[0] - game.scores()[1]


@pytest.mark.parametrize("search", SEARCHES)
def test_the_last_era_is_played_for_the_win_even_if_that_adds_no_vp(search):
    game = last_worker(lead=0, scripts={201: "gain 3 water"})
    assert played_out(game.clone(), agents.load(Passes())) == ([1], 0)
    assert played_out(game, search(Passes(), 32)) == ([0], 0)


@pytest.mark.parametrize("search", SEARCHES)
def test_the_lead_breaks_ties_between_wins(search):
    game = last_worker(lead=5, scripts={201: "gain 3 water", 202: "gain 3 vp"})
    assert played_out(game, search(Passes(), 32)) == ([0], 8)


@pytest.mark.filterwarnings("ignore:.*other component values")
def test_a_choice_that_no_luck_can_reverse_takes_a_quarter_of_the_simulations(monkeypatch):
    game = last_worker(lead=5, scripts={201: "gain 3 water", 202: "gain 1 vp"})
    spread, worlds = rollout.spread, []

    def counting(*arguments):
        worlds.append(arguments[-2].worlds_due)
        spread(*arguments)

    monkeypatch.setattr(rollout, "spread", counting)
    move = agents.load("champion@80,candidates=2").act(game)
    assert (an.action_name(move), 2 * sum(worlds)) == ("use 202", 80 / 4)


def test_a_rival_in_a_rollout_plays_the_softmax_of_its_values():
    choices = MoveValues()
    choices.count = 3
    for index, value in enumerate([7, 7 - np.log(3) / 2, -9]):
        choices.moves[index] = 10 * index
        choices.values[index] = value
    picks = [sampled_choice(choices, 0.5, next_seed(0, world)) for world in range(2000)]
    assert np.bincount(picks, minlength=3) / 2000 == pytest.approx([0.75, 0.25, 0], abs=0.03)
