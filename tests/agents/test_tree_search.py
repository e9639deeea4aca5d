"""Playing with any evaluator: by its policy, by afterstates and by tree search."""

import numpy as np
import pytest

import agents
import anachrony_env as an
from tests.games import sample
from tests.table import Table

LAYOUT = an.layout(an.GameConfig(), "features")


class Leads:
    """No opinion of the actions, and each seat's lead in VP as its value."""

    observation = "features"

    def __init__(self):
        self.sizes = []

    def evaluate(self, observations, masks):
        self.sizes.append(len(masks))
        assert masks.any(axis=1).all()
        return np.zeros(masks.shape), LAYOUT.view(observations, "seats.lead")


class Answers:
    observation = "raw"

    def __init__(self, answer):
        self.evaluate = lambda observations, masks: answer(len(masks))


PLAYERS = [
    agents.EvaluatorAgent,
    lambda evaluator, seed: agents.AfterstateAgent(evaluator, seed, reward="margin", breadth=8),
    lambda evaluator, seed: agents.TreeSearch(evaluator, 12, seed, reward="margin"),
]


@pytest.fixture(scope="module")
def batch():
    return an.BatchEnv.from_games(sample(games=20, every=41), observation="features")


@pytest.mark.parametrize("player", PLAYERS)
def test_moves_are_legal_repeatable_and_blind_to_secrets(batch, player):
    before, live = batch.states.copy(), batch.seats >= 0
    actions = player(Leads(), 3).act_batch(batch)
    assert batch.observe().masks[live, actions[live]].all()
    assert not actions[~live].any()
    assert np.array_equal(player(Leads(), 3).act_batch(batch.determinize(9)), actions)
    assert not np.array_equal(player(Leads(), 4).act_batch(batch), actions)
    assert np.array_equal(batch.states, before)
    only = np.arange(batch.num_games) == 0
    assert not player(Leads(), 3).act_batch(batch, only)[1:].any()
    assert player(Leads(), 3).act(batch.game(0)) in batch.game(0).legal_actions()


def test_a_search_returns_a_policy_and_values_from_large_batches(batch):
    evaluator, live = Leads(), batch.seats >= 0
    result = agents.TreeSearch(evaluator, 20, reward="margin").search(batch)
    masks = batch.observe().masks
    assert len(evaluator.sizes) == 21
    assert evaluator.sizes[0] == live.sum()
    assert result.policy[live].sum(axis=1) == pytest.approx(1, abs=1e-4)
    assert not result.policy[masks == 0].any()
    assert (result.visits.sum(axis=1) == 20 * live).all()
    assert np.array_equal(np.isnan(result.action_values), result.visits == 0)
    assert (result.visits[live, result.actions[live]] == result.visits[live].max(axis=1)).all()
    assert not result.values[batch.seat_counts == 2, 2:].any()


@pytest.mark.parametrize("scale", [0, 0.02, 0.1])
def test_the_improved_policy_is_that_of_mctx(batch, scale):
    """Values are completed by the mixed value, and rescaled over all actions, legal or not."""
    result = agents.TreeSearch(Leads(), 20, value_scale=scale, reward="margin").search(batch)
    out, widened = batch.observe(), 0
    for row in np.flatnonzero(batch.seats >= 0):
        visits, values = result.visits[row], result.action_values[row]
        own = LAYOUT.view(out.observations[row], "seats.lead")[0]
        mixed = (own + visits.sum() * np.nanmean(values)) / (1 + visits.sum())
        completed = np.where(visits > 0, values, mixed)
        rescaled = (completed - completed.min()) / max(np.ptp(completed), 1e-4)
        odds = np.exp((50 + visits.max()) * scale * rescaled) * out.masks[row]
        assert result.policy[row] == pytest.approx(odds / odds.sum(), abs=1e-2)
        is_outside = not np.nanmin(values) <= mixed <= np.nanmax(values)
        widened += is_outside and np.count_nonzero(visits) == out.masks[row].sum()
    assert widened > 3


def test_a_search_that_explores_follows_the_paper(batch):
    plain, papers = (
        agents.TreeSearch(Leads(), 8, gumbel_scale=1, reward="margin", **scale).search(batch)
        for scale in ({}, {"value_scale": 0.1})
    )
    np.testing.assert_equal(plain, papers)


@pytest.mark.parametrize("option", ["gumbel_scale", "value_scale"])
@pytest.mark.parametrize("wrong", ["-1", "nan", "high"])
def test_a_wrong_scale_is_named(option, wrong):
    with pytest.raises(an.AnachronyError, match=f"{option} must be from 0 to 1000"):
        agents.load(f"champion-policy@4,{option}={wrong}")


def last_turn():
    """Seat 0 trails by 7 VP. It wins only by mining Neutronium for a Factory that gives 9."""
    table = Table(era=7, components={"buildings.201.action.script": ["gain 9 vp"],
                                     "buildings.201.action.cost": "1 neutronium"})  # fmt: skip
    table.pools(mine=["neutronium", "gold"], recruit=[])
    table.give(buildings=[201], scientists=1, administrators=1, exosuits=1)
    table.give(1, vp=table.game.scores()[0] - table.game.scores()[1] + 7)
    table.state.manual_chance = False
    return table.game


def test_the_tree_finds_a_win_that_lies_several_moves_deep():
    game, knows_nothing = last_turn(), Answers(lambda n: (np.zeros((n, 568)), np.zeros((n, 4))))
    search = agents.TreeSearch(knows_nothing, 3000, considered=32)
    result = search.search([game])
    assert an.action_name(result.actions[0]).startswith("mine")
    assert result.values[0, 0] == pytest.approx(-result.values[0, 1])
    while not game.is_over:
        game.step(search.act(game))
    assert game.winners() == [0]


def test_each_seat_plays_for_its_own_value():
    def margin(player, seat):
        games, other = (
            an.BatchEnv(an.GameConfig(players=2), 24, auto_reset=False),
            agents.load("random"),
        )
        while (games.seats >= 0).any():
            turn = games.seats == seat
            games.step(player.act_batch(games, turn) + other.act_batch(games, ~turn))
        return games.rewards("margin")[:, seat].mean()

    for seat in (0, 1):
        assert margin(PLAYERS[1](Leads(), 0), seat) > 10
        assert margin(PLAYERS[2](Leads(), 0), seat) > 10


@pytest.mark.parametrize("player", PLAYERS)
@pytest.mark.parametrize(
    ("answer", "message"),
    [
        (lambda n: (np.zeros((n, 568)), np.zeros(n)), r"shapes \(\d+, 568\) and \(\d+, 4\)"),
        (lambda n: (np.zeros((n, 5)), np.zeros((n, 4))), "must return the shapes"),
        (lambda n: None, "two arrays"),
        (lambda n: (np.zeros((n, 568)), np.full((n, 4), np.nan)), "not finite"),
    ],
)
def test_a_wrong_answer_is_named(player, answer, message):
    with pytest.raises(an.AnachronyError, match=message):
        player(Answers(answer), 0).act(an.Game(seed=0))


def test_logits_may_be_masked_with_infinity_but_not_nan():
    game = an.Game(seed=0)
    for player in (PLAYERS[0], PLAYERS[2]):
        masked = Answers(lambda n: (np.full((n, 568), -np.inf), np.zeros((n, 4))))
        assert player(masked, 0).act(game) in game.legal_actions()
        with pytest.raises(an.AnachronyError, match="not a number"):
            player(Answers(lambda n: (np.full((n, 568), np.nan), np.zeros((n, 4)))), 0).act(game)


@pytest.mark.parametrize("wrong", ["champion", Leads, None])
def test_what_is_no_evaluator_is_refused(wrong):
    with pytest.raises(an.AnachronyError, match="a search needs a network"):
        agents.TreeSearch(wrong)
