import pickle
import subprocess
import sys

import pytest

import agents
import anachrony_env as an

BOTS = """
class Last:
    def act(self, game):
        return game.legal_actions()[-1]

class Seeded(Last):
    def __init__(self, seed, mood="calm"):
        self.seed, self.mood = seed, mood

class Spy(Last):
    def act(self, game):
        self.seen = game
        return super().act(game)

class Idle:
    pass
"""


@pytest.fixture
def bots(tmp_path, monkeypatch):
    (tmp_path / "my_bots.py").write_text(BOTS)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))
    yield
    sys.modules.pop("my_bots", None)


@pytest.mark.parametrize("name", agents.NAMES)
def test_a_named_agent_has_that_name_and_survives_pickling(name):
    agent, game = agents.load(name, seed=3), an.Game(seed=1)
    assert agent.name == name
    assert pickle.loads(pickle.dumps(agent)).act(game) == agent.act(game)


def test_names_are_read_in_any_case_and_spelling():
    assert agents.load("Champion Search").name == "champion-search"


def test_a_search_takes_a_budget_and_an_evaluator():
    assert agents.load("mcts@7").budget.simulations == 7
    searching = agents.load("mcts", simulations=9, evaluator="greedy")
    assert searching.budget.simulations == 9
    assert searching.settings.kind == agents.load("greedy").settings.kind
    assert agents.load("champion@5").weights.floats.any()


@pytest.mark.parametrize(
    ("spec", "options", "message"),
    [
        ("heuristc", {}, "heuristic"),
        ("", {}, "unknown agent"),
        (7, {}, "an agent is a name"),
        ("runs/nothing", {}, "no such checkpoint"),
        ("mcts@0", {}, "simulations"),
        ("random@10", {}, "needs an evaluator"),
        ("greedy", {"depth": 2}, "no option 'depth'"),
        ("no_such_module:Bot", {}, "cannot import"),
        ("my_bots:Missing", {}, "has no class"),
        ("my_bots:Idle", {}, "needs a method act"),
        ("my_bots:Last", {"mood": "wild"}, "could not be created"),
    ],
)
def test_a_bad_agent_is_refused_with_the_cause(bots, spec, options, message):
    with pytest.raises(an.AnachronyError, match=message):
        agents.load(spec, **options)


def test_a_class_with_one_method_plays_games_and_batches(bots):
    agent, batch = agents.load("my_bots:Last"), an.BatchEnv(num_games=3)
    assert agent.act_batch(batch).tolist() == [batch.game(i).legal_actions()[-1] for i in range(3)]


def test_a_class_gets_the_seed_and_the_options(bots):
    bot = agents.load("my_bots:Seeded", seed=4, mood="wild").with_seed(9).bot
    assert (bot.seed, bot.mood) == (9, "wild")


def test_a_class_never_sees_the_live_game(bots):
    agent, game = agents.load("my_bots:Spy"), an.Game(seed=5)
    agent.act(game)
    assert bytes(agent.bot.seen.state.streams) != bytes(game.state.streams)


def test_the_champion_plays_without_torch():
    script = (
        "import sys; sys.modules['torch'] = None\n"
        "import agents, anachrony_env as an\n"
        "game = an.Game(seed=0)\n"
        "assert agents.load('champion').act(game) in game.legal_actions()"
    )
    subprocess.run([sys.executable, "-c", script], check=True)
