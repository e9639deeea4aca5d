"""Living beside a project's own `agents/` and `training/`."""

import shutil
from pathlib import Path

import pytest
import typer

from anachrony_app import cli
from tests.app.projects import ROOT, SCRIPT, make_project, python

RECORD = Path(__file__).parents[1] / "samples" / "record-v1.json"
FOREIGN = "raise RuntimeError('this must not run')"
NEEDING_AGENTS = {
    "arena": "random greedy",
    "compile": "",
    "exploit": "random",
    "export": "random --out data",
    "merge": "a.json",
    "play": "--save game.json --terminal",
    "review": "game.json",
    "solo": "random",
    "study": "random",
    "train": "quick",
}
OTHERS = {
    "components": ["buildings"],
    "replay": [str(RECORD)],
    "soak": ["--games", "1"],
}


def test_a_script_imports_the_projects_agents_and_ours(tmp_path):
    script = "from agents.dqn import Bot; import agents; print(agents.solo(Bot(), games=2))"
    status, out, errors = python(make_project(tmp_path), "-c", script)
    assert (status, errors) == (0, [])
    assert "2 games" in out


@pytest.mark.parametrize("more", [{}, {"agents/__init__.py": "", "training/__init__.py": ""}])
def test_the_command_plays_a_class_of_the_project_by_file_or_by_module(tmp_path, more):
    specs = "agents/dqn.py:Bot", "agents.dqn:Bot"
    status, out, errors = python(
        make_project(tmp_path, **more), *SCRIPT, "solo", *specs, "--games=2"
    )
    assert (status, errors) == (0, [])
    assert all(text in out for text in (*specs, "4 games"))


def test_a_bots_file_is_not_taken_for_an_output(tmp_path):
    line = "solo agents/dqn.py:Bot --games 1 --csv agents/dqn.py"
    status, _, (error,) = python(make_project(tmp_path), *SCRIPT, *line.split())
    assert (status, "this run reads it" in error) == (1, True)
    assert "class Bot" in (tmp_path / "agents" / "dqn.py").read_text()


def test_every_command_is_tried_with_our_agents_hidden():
    assert {*NEEDING_AGENTS, *OTHERS} == set(typer.main.get_command(cli.app).commands)


@pytest.mark.parametrize(
    ("command", "file"),
    [
        *((command, "agents/__init__.py") for command in NEEDING_AGENTS),
        ("solo", "agents.py"),
        ("train", "training/__init__.py"),
    ],
)
def test_a_hidden_package_gets_one_line_with_the_way_out(tmp_path, command, file):
    arguments = "-m", "anachrony_app", command, *NEEDING_AGENTS[command].split()
    status, out, (error,) = python(make_project(tmp_path, **{file: FOREIGN}), *arguments)
    assert (status, out) == (1, "")
    assert f"{tmp_path.resolve() / Path(file).parts[0]} hides" in error
    assert "run `anachrony` in place of `python -m`" in error


@pytest.mark.parametrize(
    ("hidden", "arguments"),
    [
        *(("agents", [command, *rest]) for command, rest in OTHERS.items()),
        ("agents", ["--version"]),
        ("agents", ["solo", "--help"]),
        ("training", ["solo", "random", "--games", "1"]),
    ],
)
def test_a_command_that_does_not_need_the_hidden_package_works(tmp_path, hidden, arguments):
    make_project(tmp_path, **{f"{hidden}/__init__.py": FOREIGN})
    status, out, _ = python(tmp_path, "-m", "anachrony_app", *arguments)
    assert (status, bool(out)) == (0, True)


def test_a_replay_page_charts_the_score_without_our_agents(tmp_path):
    make_project(tmp_path, **{"agents/__init__.py": FOREIGN})
    status, _, errors = python(tmp_path, "-m", "anachrony_app", "replay", RECORD, "--html=a.html")
    assert (status, (tmp_path / "a.html").exists()) == (0, True)
    assert "charts the score, not the chances" in errors[-1]
    assert "hides" in errors[-1]


def test_a_package_installed_over_ours_gets_one_line(tmp_path):
    for package in ("anachrony_app", "anachrony_env"):
        shutil.copytree(ROOT / package, tmp_path / package)
    make_project(tmp_path, **{"agents/__init__.py": "class Runner: ..."})
    status, _, (error,) = python(tmp_path, *SCRIPT, "solo", "random", site=tmp_path)
    assert (status, "another distribution" in error) == (1, True)
