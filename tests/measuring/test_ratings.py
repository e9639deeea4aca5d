from dataclasses import replace
from math import log10
from random import Random

import pytest

import agents
import anachrony_env as an
from agents.loading import LATEST
from agents.measuring.statistics.estimates import rate
from agents.measuring.statistics.ratings import REFERENCES, rate_agents, rate_anchored


@pytest.fixture(scope="module")
def game():
    return agents.arena("random", "greedy", games=1).games[0]


def matches(game, strengths, pair, seeds, rng):
    """Games that are won as often as the Elo model says."""
    chance = 1 / (1 + 10 ** ((strengths[pair[1]] - strengths[pair[0]]) / 400))
    for seed in range(seeds):
        first_wins = rng.random() < chance
        seats = [
            replace(seat, agent=name, win=float(first_wins == (name == pair[0])))
            for seat, name in zip(game.seats, pair, strict=True)
        ]
        yield replace(game, seed=seed, seats=tuple(seats))


def test_intervals_hold_the_true_rating_whichever_frozen_agent_is_met(game):
    strengths, rng, held = {"weak": 2800, "mine": 3000, "other": 3100, "strong": 3300}, Random(0), 0
    for run in range(100):
        anchor = ("weak", "strong")[run % 2]
        games = [*matches(game, strengths, ("other", anchor), 100, rng)]
        games += matches(game, strengths, ("mine", "other"), 100, rng)
        ratings = rate_anchored(games, {anchor: strengths[anchor]})
        assert ratings[anchor][:3] == (strengths[anchor], None, None)
        assert ratings["mine"].high - ratings["mine"].low < 400
        held += ratings["mine"].low < 3000 < ratings["mine"].high
    assert 89 <= held <= 99


def test_the_scale_never_changes():
    frozen = {"random": 0, "greedy": 1320, "heuristic": 2580}
    frozen |= {"champion-v1": 3320, "champion-search-v1": 3430, "champion-v2": 3460}
    frozen |= {"champion-search-v2": 3590, "champion-policy-v1": 3440}
    frozen |= {"champion-v3": 3610, "champion-search-v3": 3900, "champion-policy-v2": 3570}
    assert {name: REFERENCES[agents.load(name).built_in] for name in frozen} == frozen


def test_every_plain_name_has_a_rating():
    assert set(LATEST.values()) <= set(REFERENCES)


@pytest.mark.parametrize("frozen", [0, 3000])
def test_a_one_sided_match_gives_a_bound(game, frozen):
    # The least chance that wins 50 of 50 once in 40 tries, as a lead in Elo.
    chance = 0.025 ** (1 / 50)
    lead = 400 * log10(chance / (1 - chance))
    games = [*matches(game, {"mine": 9000, "frozen": 0}, ("mine", "frozen"), 50, Random(0))]
    low, high = pytest.approx(frozen + lead, abs=2), pytest.approx(frozen - lead, abs=2)
    winner = rate_anchored(games, {"frozen": frozen})["mine"]
    loser = rate_anchored(games, {"mine": frozen})["frozen"]
    assert (winner[1:], loser[1:]) == ((low, None, 50), (None, high, 50))
    assert frozen - 1500 < loser.value < loser.high < winner.low < winner.value < frozen + 1500


@pytest.mark.parametrize("names", [("random", "greedy"), ("greedy", "heuristic", "random")])
def test_values_follow_the_order_of_the_results_however_few_the_games(names):
    ratings = agents.arena(*names, config=an.GameConfig(2), games=4).ratings()
    values = [rating.value for rating in ratings.values()]
    assert list(ratings) == [name for name in ("heuristic", "greedy", "random") if name in names]
    assert values == sorted(set(values), reverse=True)


def test_a_bound_is_shown_as_one(tmp_path):
    results = agents.arena("heuristic", "tests.measuring.bots:Dice", games=8)
    results.save_html(tmp_path / "r.html")
    bound = f"at most {results.anchored_ratings()['tests.measuring.bots:Dice'].high:,.0f}"
    assert bound in str(results)
    assert bound in (tmp_path / "r.html").read_text("utf-8")


def test_the_order_of_the_games_does_not_matter(game):
    strengths, rng = {"a": 0, "b": 10, "c": 20}, Random(0)
    games = [g for pair in ("ab", "ac", "bc") for g in matches(game, strengths, pair, 60, rng)]
    ratings = rate_agents(games, ["a", "b", "c"])
    assert ratings["a"] == (0, None, None, 120)
    for _ in range(3):
        rng.shuffle(games)
        assert list(rate_agents(games, ["a", "b", "c"]).items()) == list(ratings.items())


def test_two_agents_are_rated_as_their_win_rate_says(game):
    games = [*matches(game, {"a": 0, "b": 150}, "ab", 80, Random(0))]
    won = rate([(game.seed, game.seats[1].win) for game in games])
    expected = [400 * log10(chance / (1 - chance)) for chance in won[:3]]
    assert rate_agents(games, ["a", "b"])["b"][:3] == pytest.approx(expected, abs=0.1)


def test_an_agent_that_never_wins_does_not_hide_the_others_gaps(game):
    strengths, rng = {"a": -9000, "b": 0, "c": 100}, Random(0)
    games = [g for pair in ("ab", "ac", "bc") for g in matches(game, strengths, pair, 60, rng)]
    ratings = rate_agents(games, ["a", "b", "c"])
    assert (ratings["b"].value, ratings["a"].low, list(ratings)[-1]) == (0, None, "a")
    alone = rate_agents(games[120:], ["b"])["c"]
    assert ratings["c"].value == pytest.approx(alone.value, abs=0.1)
    assert ratings["c"].high - ratings["c"].low == pytest.approx(alone.high - alone.low, rel=0.1)


def test_only_an_unchanged_built_in_agent_is_an_anchor():
    impostor = agents.load("greedy@1")
    impostor.name = "heuristic"
    results = agents.arena(impostor, "champion", agents.load("random"), games=3)
    ratings = results.anchored_ratings()
    assert ratings["champion"].value == REFERENCES[LATEST["champion"]]
    assert ratings["random"].value == REFERENCES["random"]
    assert ratings["heuristic"].low < ratings["heuristic"].value < ratings["heuristic"].high
    rows = results.tables["anchored_ratings"].to_data()
    assert [(row["agent"], row["basis"]) for row in rows if row["basis"] != "frozen"] == [
        ("heuristic", "these games")
    ]
    for unanchored in (agents.arena(impostor, "mcts@1", games=1), agents.solo("random", games=1)):
        with pytest.raises(an.AnachronyError, match=r"need an arena .*champion-v1"):
            unanchored.anchored_ratings()


def test_a_retuned_heuristic_is_no_anchor(monkeypatch):
    assert [agents.load(name).built_in for name in ("heuristic", "mcts")] == ["heuristic", "mcts"]
    shipped = agents.baselines.read_weights
    monkeypatch.setattr(agents.baselines, "read_weights", lambda file: shipped(file) + 1)
    assert [agents.load(name).built_in for name in ("heuristic", "mcts")] == [None, None]


def test_a_ladder_is_rated_on_all_its_rungs():
    results = agents.ladder("random", "greedy", games=2)
    assert results.ratings() == rate_agents(results.games, results.agents)
    assert {"random", "greedy"} <= results.ratings().keys()
