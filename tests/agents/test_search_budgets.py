"""A time a move, and several cores for one search."""

import numpy as np
import pytest

import agents
import anachrony_env as an
from agents.search import budgeted, rollout
from tests.games import sample

TWO = an.GameConfig(players=2)


class Clock:
    """An evaluator that takes a second for each call. Its first legal move leads by some logits."""

    observation = "features"
    reward = "margin"

    def __init__(self, lead, monkeypatch):
        self.lead = lead
        self.now = 0
        monkeypatch.setattr(budgeted, "perf_counter", lambda: self.now)

    def evaluate(self, observations, masks):
        self.now += 1
        logits = np.zeros(masks.shape)
        logits[np.arange(len(masks)), masks.argmax(axis=1)] = self.lead
        return logits, np.zeros((len(masks), 4))


@pytest.mark.parametrize("search", [agents.RolloutSearch, agents.TreeSearch])
@pytest.mark.parametrize(
    ("lead", "seconds", "least", "most"), [(0, 500, 250, 501), (0, 10, 1, 11), (12, 500, 1, 25)]
)
def test_time_is_spent_only_on_a_close_choice(search, lead, seconds, least, most, monkeypatch):
    clock, game = Clock(lead, monkeypatch), an.Game(TWO, seed=0)
    move = search(clock, seconds=seconds).act(game)
    assert least <= clock.now <= most
    assert move in sorted(game.legal_actions())[: 1 if lead else None]


@pytest.mark.parametrize("search", [agents.RolloutSearch, agents.TreeSearch])
def test_no_choice_is_clear_where_one_lucky_win_could_make_it_seem_so(search, monkeypatch):
    clock, game = Clock(4, monkeypatch), an.Game(TWO, seed=0)
    while not game.state.impacted or len(game.legal_actions()) < 2:
        game.step(game.legal_actions()[0])
    monkeypatch.setattr(budgeted, "CLEAR_GAP", 0.0)
    search(clock, seconds=1000).act(game)
    assert 250 <= clock.now <= 1001


def test_the_games_of_a_batch_share_their_time(monkeypatch):
    clock, batch = Clock(0, monkeypatch), an.BatchEnv(TWO, 3)
    result = agents.TreeSearch(clock, seconds=100).search(batch)
    assert 200 < clock.now <= 301
    assert (result.visits.sum(axis=1) > 100).all()


def test_a_compiled_search_with_a_time_gives_its_last_whole_search(monkeypatch):
    game = an.Game(TWO, seed=0)
    monkeypatch.setattr(budgeted, "perf_counter", lambda: 0.0)
    monkeypatch.setattr(budgeted, "CLEAR_GAP", np.inf)
    monkeypatch.setattr(agents.RolloutSearch, "most_simulations", 50)
    timed = agents.load("champion-v2,seconds=1").action_values(game)
    assert timed == agents.load("champion-v2@50").action_values(game)


@pytest.mark.parametrize(
    ("name", "kind"),
    [
        ("mcts", agents.RolloutSearch),
        ("champion", agents.RolloutSearch),
        ("champion-policy", agents.RolloutSearch),
        ("champion-policy,considered=4", agents.TreeSearch),
        ("champion,considered=4", agents.TreeSearch),
        ("tests.measuring.bots:Leads", agents.RolloutSearch),
        (str(agents.loading.NETWORKS["champion-v1"]), agents.RolloutSearch),
    ],
)
def test_a_name_takes_a_time(name, kind):
    agent, game = agents.load(f"{name},seconds=0.001"), an.Game(TWO, seed=0)
    assert (type(agent), agent.seconds, agent.built_in) == (kind, 0.001, None)
    assert set(agent.action_values(game)) == set(game.legal_actions())


def test_a_time_of_none_is_no_time():
    assert agents.load("champion@8", seconds=None).simulations == 8
    with pytest.raises(an.AnachronyError, match="no option 'seconds'"):
        agents.load("champion", seconds=None)


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("champion@8,seconds=1", "simulations or seconds, not both"),
        ("mcts,simulations=8,seconds=1", "simulations or seconds, not both"),
        ("mcts,seconds=0", "seconds must be from"),
        ("random,seconds=1", "needs a value network"),
        ("champion,simulations=4", "as in champion@32"),
        ("champion-policy,gumbel_scale=0", "as in champion@32"),
        ("champion@4,candidate=3", "did you mean 'candidates'"),
        ("champion@1.5", "whole number"),
        ("mcts,threads=0", "threads must be"),
        ("champion-policy@8,threads=2", "is not compiled"),
        ("champion-search@8,considered=2", "no option 'considered'"),
        ("champion-policy@8,considered=2,turns=2", "no option 'turns'"),
    ],
)
def test_a_wrong_budget_is_named(name, message):
    with pytest.raises(an.AnachronyError, match=message):
        agents.load(name)


@pytest.mark.parametrize("name", ["mcts", "champion-search", "champion@300,turns=3"])
def test_no_value_depends_on_the_threads(name):
    batch = an.BatchEnv.from_games(sample(games=4, every=97), observation="features")
    one, three = (agents.load(name, threads=threads).decide(batch) for threads in (1, 3))
    np.testing.assert_equal(one, three)


def test_a_search_of_one_game_gets_every_core_but_not_in_a_measurement(monkeypatch):
    asked = []
    monkeypatch.setattr("anachrony_env.arguments.usable_cores", lambda: 4)
    monkeypatch.setattr(rollout, "spread", lambda loop, rows, threads, *_: asked.append(threads))
    search = agents.load("champion@128,turns=1")
    for threads in (1, 2):
        agents.arena(search, "random", games=2, threads=threads)
    search.act_batch(an.BatchEnv(TWO, 2))
    assert set(asked) == {1}
    asked.clear()
    agents.load("mcts").act(an.Game(TWO, seed=0))
    assert set(asked) == {4}


@pytest.mark.parametrize(
    ("budget", "kind"),
    [
        ("@4", agents.RolloutSearch),
        (",seconds=0.01", agents.RolloutSearch),
        ("@4,considered=2", agents.TreeSearch),
    ],
)
def test_a_class_with_values_can_be_searched_by_name(budget, kind, tmp_path):
    (tmp_path / "mine.py").write_text(
        "import numpy as np\nclass Zeros:\n"
        "    def values(self, batch):\n        return np.zeros((batch.num_games, 4))"
    )
    search, game = agents.load(f"{tmp_path / 'mine.py'}:Zeros{budget}"), an.Game(TWO, seed=0)
    assert type(search) is kind
    assert search.player.name == "Zeros"
    assert search.act(game) in game.legal_actions()


@pytest.mark.parametrize("search", [agents.RolloutSearch, agents.TreeSearch])
def test_simulations_and_seconds_are_refused_together(search):
    with pytest.raises(an.AnachronyError, match="not both"):
        search(agents.load("champion"), simulations=2, seconds=0.3)
