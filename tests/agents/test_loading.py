import hashlib
import pickle
import shutil
import subprocess
import sys
import warnings
from pathlib import Path

import pytest

import agents
import anachrony_env as an
from agents.loading import NETWORKS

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

class Valuer(Spy):
    def __init__(self, **options):
        self.options = options

    def action_values(self, game):
        return {self.act(game): 1.0}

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


def test_the_shipped_weights_are_frozen():
    digests = {name: hashlib.sha256(file.read_bytes()) for name, file in NETWORKS.items()}
    assert {name: digest.hexdigest()[:16] for name, digest in digests.items()} == {
        "champion-v1": "151aec43cebd90f1",
        "champion-v2": "09a4767eb9dfb031",
        "champion-v3": "cba9e71585b2c7df",
        "champion-policy-v1": "b10a4c2b69c6d9a3",
        "champion-policy-v2": "0474f400acdd2e7a",
    }


def test_a_plain_name_means_a_frozen_agent():
    game = an.Game(seed=1)
    for name, version in ("champion-policy", "v2"), ("champion", "v3"), ("champion-search", "v3"):
        today, frozen = agents.load(name), agents.load(f"{name}-{version}")
        assert today.action_values(game) == frozen.action_values(game)
        assert today.built_in == frozen.built_in == f"{name}-{version}"
    searches = [agents.load(f"champion-search-v{version}") for version in (1, 2, 3)]
    assert [search.simulations for search in searches] == [16, 32, 40]
    assert agents.load("champion-v1@16").built_in is None
    assert agents.load("champion-search", simulations=3).built_in is None


@pytest.mark.parametrize("name", ["champion", "Heuristic", "champion-v1", "mcts@3"])
def test_a_built_in_name_wins_over_a_run_folder_of_that_name(bots, tmp_path, name):
    built_in = agents.load(name)
    (tmp_path / name).mkdir()
    shutil.copy(
        Path(__file__).parents[1] / "samples" / "checkpoint-v1.safetensors",
        tmp_path / name / "weights.safetensors",
    )
    with warnings.catch_warnings(action="error"):
        assert agents.load(name).checksum == built_in.checksum
        for mine in agents.load(f"./{name}"), agents.load(Path(name)):
            assert (mine.name, mine.checksum != built_in.checksum) == (f"./{name}", True)


def test_a_search_takes_a_budget_and_an_evaluator():
    assert agents.load("mcts@7").simulations == 7
    searching = agents.load("mcts", simulations=9, evaluator="greedy")
    assert (searching.simulations, searching.checksum) == (9, agents.load("greedy").checksum)
    assert agents.load("champion@5").checksum == agents.load("champion").checksum


@pytest.mark.parametrize(
    ("spec", "options", "message"),
    [
        ("heuristc", {}, "heuristic"),
        ("", {}, "unknown agent"),
        (7, {}, "an agent is a name"),
        ("runs/nothing", {}, "no such checkpoint"),
        ("mcts@0", {}, "simulations"),
        ("random@10", {}, "needs a value network, a policy or an evaluator"),
        ("greedy", {"depth": 2}, "no option 'depth'"),
        ("no_such_module:Bot", {}, "cannot import"),
        ("my_bots:Missing", {}, "has no class"),
        ("my_bots:Idle", {}, "needs a method act"),
        ("my_bots:Last", {"mood": "wild"}, "could not be created"),
        ("my_bots:Last,mood=wild", {}, "could not be created"),
        ("my_bots:Last@4", {}, "needs a value network, a policy or an evaluator"),
        ("greedy,depth=2", {}, "no option 'depth'"),
        ("greedy@4,considered=2", {}, "no option 'considered'"),
        ("greedy,label=a,label=b", {}, "'label' is given twice"),
        ("mcts,simulations=2", {"simulations": 3}, "'simulations' is given twice"),
        ("greedy,label= ", {}, "label is empty"),
        ("greedy,seed=3", {}, "takes no seed"),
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


@pytest.mark.parametrize(
    ("written", "options"),
    [
        (
            "depth=2,rate=1e-3, fast=true,slow=False",
            {"depth": 2, "rate": 0.001, "fast": True, "slow": False},
        ),
        ("sizes=[1,2],file=C:\\my runs\\a,b.pt", {"sizes": [1, 2], "file": "C:\\my runs\\a,b.pt"}),
        ("a='x,b=1',c=\"7\"", {"a": "x,b=1", "c": "7"}),
    ],
)
def test_options_may_follow_the_name(bots, written, options):
    agent = agents.load(f"my_bots:Valuer,{written}")
    assert (agent.name, agent.bot.options) == (f"my_bots:Valuer,{written}", options)


def test_a_label_names_the_agent_but_the_keyword_goes_to_the_class(bots):
    agent = agents.load("my_bots:Valuer,label=1.50", mood="calm")
    assert (agent.name, agent.bot.options) == ("1.50", {"mood": "calm"})
    assert agents.load("my_bots:Valuer", label="x").bot.options == {"label": "x"}
    assert agents.load("mcts,simulations=3,evaluator=greedy").simulations == 3


def test_a_folder_whose_name_looks_like_options_is_still_a_folder(bots, tmp_path):
    (folder := tmp_path / "lr=1,seed=2").mkdir()
    shutil.copy(NETWORKS["champion-v1"], folder / "weights.safetensors")
    shutil.copy(tmp_path / "my_bots.py", folder)
    assert agents.load(folder.name).name == folder.name
    assert agents.load(f"{folder.name}@3,label=Mine").simulations == 3
    assert agents.load(f"{folder.name}/my_bots.py:Seeded,mood=wild").bot.mood == "wild"


def test_a_policy_with_a_budget_gets_rollouts_unless_an_option_asks_for_a_tree():
    sample = Path(__file__).parents[1] / "samples" / "checkpoint-v1.safetensors"
    assert isinstance(agents.load(f"{sample}@6"), agents.RolloutSearch)
    search = pickle.loads(pickle.dumps(agents.load(f"{sample}@6,considered=3", seed=2)))
    by_hand = agents.TreeSearch(agents.load(sample), 6, 2, considered=3)
    game = an.Game(an.GameConfig(players=2), seed=0)
    assert search.action_values(game) == by_hand.action_values(game)
    with pytest.raises(an.AnachronyError, match="does not fit"):
        search.check(an.GameConfig(players=1))


def test_a_class_gives_its_action_values_from_a_determinized_copy(bots):
    agent, game = agents.load("my_bots:Valuer"), an.Game(seed=5)
    assert agent.action_values(game) == {game.legal_actions()[-1]: 1.0}
    assert bytes(agent.bot.seen.state.streams) != bytes(game.state.streams)
    assert (agent.has_action_values, agents.load("my_bots:Last").has_action_values) == (True, False)


def test_a_class_that_the_first_release_pickled_still_loads(bots):
    stored = b"cagents.custom\n_recreate\n(Vmy_bots:Seeded\nI4\n(dVmood\nVwild\nstR."
    assert vars(pickle.loads(stored).bot) == {"seed": 4, "mood": "wild"}


def test_a_class_never_sees_the_live_game(bots):
    agent, game = agents.load("my_bots:Spy"), an.Game(seed=5)
    agent.act(game)
    assert bytes(agent.bot.seen.state.streams) != bytes(game.state.streams)


@pytest.mark.parametrize(
    "name", ["champion", "champion-v1", "champion-policy", "champion-policy@4"]
)
def test_a_shipped_network_plays_without_torch(name):
    script = (
        "import sys; sys.modules['torch'] = None\n"
        "import agents, anachrony_env as an\n"
        "game = an.Game(seed=0)\n"
        f"assert agents.load({name!r}).act(game) in game.legal_actions()"
    )
    subprocess.run([sys.executable, "-c", script], check=True)
