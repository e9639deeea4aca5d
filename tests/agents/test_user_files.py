"""A class named by its file."""

import importlib
import os
import pickle
import sys
from pathlib import Path

import pytest

import agents
import anachrony_env as an

BOT = """
from __future__ import annotations
from dataclasses import dataclass
{imports}

@dataclass
class Bot:
    seed: int = 0
    mood: str = "calm"

    def act(self, game):
        return game.legal_actions()[self.place()]

    def place(self):
        {place}
"""


@pytest.fixture(autouse=True)
def _project(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))
    monkeypatch.setattr(agents, "__path__", list(agents.__path__))
    monkeypatch.setattr(sys, "meta_path", list(sys.meta_path))
    before = set(sys.modules)
    yield
    for name in [n for n in sys.modules.keys() - before if str(tmp_path) in repr(sys.modules[n])]:
        del sys.modules[name]


def write(name, text):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_text(text, "utf-8")


def write_bot(name, place="return -1", imports=""):
    write(name, BOT.format(place=place, imports=imports))
    return f"{name}:Bot"


@pytest.mark.parametrize(
    "name",
    [
        "dqn.py",
        "random.py",
        "agents/dqn.py",
        "agents/policy.py",
        "training/config.py",
        "json/decoder.py",
        "my bots/déjà vu-2.py",
        "runs/2.0@5/dqn.v2.py",
        "./a/../a/dqn.py",
    ],
)
def test_a_class_loads_whatever_its_file_is_called(name, tmp_path):
    spec, game = write_bot(name), an.Game(seed=0)
    for agent in agents.load(spec), agents.load(tmp_path / spec):
        assert agent.act(game) == game.legal_actions()[-1]
    agent = agents.load(spec, seed=3, mood="wild")
    assert (agent.name, agent.bot.seed, agent.with_seed(4).bot.mood) == (spec, 3, "wild")
    assert type(agents.load(f"./{spec}").bot) is type(agents.load(tmp_path / spec).bot)


def test_a_drive_letter_is_not_taken_for_a_module(tmp_path):
    name = tmp_path / "dqn.py" if os.name == "nt" else r"C:\my bots\dqn.py"
    assert agents.load(write_bot(name)).bot.place() == -1


def test_the_home_folder_can_be_named_by_a_tilde(tmp_path, monkeypatch):
    for variable in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(variable, str(tmp_path / "home"))
    write_bot("home/dqn.py")
    assert agents.load("~/dqn.py:Bot").bot.place() == -1


def test_a_file_on_the_path_is_the_module_that_a_script_imports(tmp_path, monkeypatch):
    write_bot("here.py")
    write_bot("library/there.py")
    monkeypatch.syspath_prepend(tmp_path / "library")
    for name in ("here", "there"):
        assert type(agents.load(f"{name}.py:Bot").bot) is __import__(name).Bot


@pytest.mark.parametrize(
    ("imports", "place"),
    [
        ("import net", "return net.PLACE"),
        ("from net import PLACE", "return PLACE"),
        ("from . import net", "return net.PLACE"),
        ("import models.small", "return models.small.PLACE"),
        ("from models.small import PLACE", "return PLACE"),
        ("", "import net; return net.PLACE"),
    ],
)
@pytest.mark.parametrize("folders", [["new"], ["old", "new"], ["old", "new", "."]])
def test_each_file_imports_its_own_siblings(imports, place, folders):
    specs = [write_bot(f"{folder}/bot.py", place, imports) for folder in folders]
    for number, folder in enumerate(folders):
        write(f"{folder}/net.py", "from sizes import PLACE")
        write(f"{folder}/models/small.py", "from net import PLACE")
        write(f"{folder}/sizes.py", f"PLACE = {number}")
    loaded = [agents.load(spec) for spec in specs]
    assert [agent.bot.place() for agent in loaded] == list(range(len(folders)))


@pytest.mark.parametrize("folders", [["new"], ["old", "new"]])
def test_a_sibling_does_not_hide_a_library(folders):
    for folder in folders:
        for name in ("colorsys", "numpy", "agents"):
            write(f"{folder}/{name}.py", "raise RuntimeError")
        imports = "import agents, colorsys, numpy"
        assert agents.load(write_bot(f"{folder}/bot.py", imports=imports)).bot.place() == -1


def test_a_file_imports_from_the_projects_own_agents_folder():
    write("agents/my_net.py", "PLACE = 1")
    write("agents/base.py", "PLACE = 2")
    imports = "from agents import Agent, my_net\nfrom . import base"
    spec = write_bot("agents/my_dqn.py", "return my_net.PLACE, base.PLACE", imports)
    assert agents.load(spec).bot.place() == (1, 2)


@pytest.mark.parametrize("spec", ["bots/dqn.py:Bot", "bots.dqn:Bot"])
def test_an_agent_outlasts_a_new_name_and_a_change_of_folder(spec, tmp_path, monkeypatch):
    write_bot("bots/dqn.py")
    agent = agents.load(spec, mood="wild")
    agent.name = "mine"
    monkeypatch.chdir(tmp_path / "bots")
    for other in agent.with_seed(1), pickle.loads(pickle.dumps(agent)):
        assert (other.name, other.bot.mood) == ("mine", "wild")
        assert other.bot is not agent.bot


def test_a_project_that_is_elsewhere_on_another_machine_is_found(tmp_path, monkeypatch):
    write_bot("here/bots/dqn.py")
    monkeypatch.chdir("here")
    sent = pickle.dumps(agents.load("bots/dqn.py:Bot"))
    monkeypatch.chdir(tmp_path)
    Path("here").rename("there")
    with pytest.raises(an.AnachronyError, match="there is no file"):
        pickle.loads(sent).with_seed(0)
    monkeypatch.chdir("there")
    assert pickle.loads(sent).with_seed(0).bot.place() == -1


def test_files_play_the_same_on_any_number_of_threads():
    specs = [write_bot(f"{folder}/bot.py", "import net; return net.PLACE") for folder in "ab"]
    write("a/net.py", "PLACE = 0")
    write("b/net.py", "PLACE = -1")
    results = agents.solo(*specs, games=4, threads=3)
    assert results == agents.solo(*specs, games=4, threads=1)
    assert (len(results.games), list(results.agents)) == (8, specs)
    assert results.mean_score(specs[0]) != results.mean_score(specs[1])


@pytest.mark.parametrize(
    ("spec", "text", "message"),
    [
        ("bots/dqm.py:Bot", "", r"there is no file .*dqm\.py"),
        (f"bots/{'x' * 999}.py:Bot", "", "there is no file"),
        ("bots/dqn.py", "", r"name the class too, as in bots/dqn\.py:MyBot"),
        ("bots/dqn.py:", "", r"name the class too, as in bots/dqn\.py:MyBot"),
        ("bots/dqn:Bot", "", r"a class is module:Class or file\.py:Class"),
        ("bots/dqn.py:Bot", "Bot = 7", r"dqn\.py has no class 'Bot'"),
        ("bots/dqn.py:Bot", "class Bot: ...", "needs a method act"),
        ("bots/dqn.py:Bot", "\nclass Bot(", r"SyntaxError: .*dqn\.py, line 2"),
        ("bots/dqn.py:Bot", "import absent", "No module named 'absent'"),
        ("bots/dqn.py:Bot", "raise SystemExit(2)", "cannot import .*SystemExit"),
    ],
    ids=lambda value: value[:30],
)
def test_a_bad_file_is_refused_with_the_cause_and_loads_once_mended(spec, text, message):
    write("bots/dqn.py", text)
    with pytest.raises(an.AnachronyError, match=message):
        agents.load(spec)
    if "Bot" not in text:
        assert agents.load(write_bot("bots/dqn.py")).bot.place() == -1


@pytest.mark.parametrize("spec", ["dqn.py:Bot", "dqn:Bot", "bots/dqn.py:Bot", "bots.dqn:Bot"])
def test_an_edit_counts_from_the_next_load_on(spec):
    file = "bots/dqn.py" if "bots" in spec else "dqn.py"
    write_bot(file, "return PLACE", "PLACE = 1")
    old = agents.load(spec)
    sent = pickle.dumps(old)
    write_bot(file, "return PLACE", "PLACE = 2")
    assert pickle.loads(sent).bot.place() == 1
    assert [agents.load(spec).bot.place(), old.with_seed(1).bot.place()] == [2, 1]


@pytest.mark.parametrize("imports", ["import net", "from . import net"])
def test_an_edit_to_a_file_that_a_bot_imports_counts_too(imports):
    spec = write_bot("bots/dqn.py", "return net.PLACE", imports)
    write("bots/net.py", "from sizes import PLACE")
    for place in (1, 2):
        write("bots/sizes.py", f"PLACE = {place}")
        assert agents.load(spec).bot.place() == place


def test_a_module_that_the_program_imported_changes_when_the_program_reloads_it(monkeypatch):
    spec = write_bot("bots/dqn.py", "return PLACE", "from sizes import PLACE")
    write("sizes.py", "PLACE = 1")
    monkeypatch.syspath_prepend(Path.cwd())
    sizes = importlib.import_module("sizes")
    for old, new in ((1, 22), (22, 333)):
        write("sizes.py", f"PLACE = {new}")
        assert agents.load(spec).bot.place() == old
        importlib.reload(sizes)
        assert agents.load(spec).bot.place() == new
