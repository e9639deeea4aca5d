"""The manual's examples run, its links lead somewhere, and its site builds."""

import os
import re
import subprocess
import sys
import warnings
from contextlib import chdir
from pathlib import Path

import nbformat
import pytest
from nbclient import NotebookClient

import agents.measuring
import anachrony_env
import training
from docs import make_notebook
from tests.rules.test_coverage import RULINGS

ROOT = Path(__file__).parent.parent
PAGES = [*sorted(ROOT.glob("*.md")), *sorted((ROOT / "docs").glob("*.md"))]
TIMINGS = re.compile(r"CPU ms a move *\n(?:.+\n)+")


def examples(page):
    return re.findall(r"^```python\n(.*?)^```", page.read_text("utf-8"), re.MULTILINE | re.DOTALL)


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text("utf-8"), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize(
    "page", [p for p in PAGES if examples(p) and p != make_notebook.PAGE], ids=lambda p: p.name
)
def test_the_examples_of_a_page_run_in_order_and_print_the_same_twice(
    page, tmp_path, monkeypatch, capsys
):
    printed, folder = [], tmp_path / "work"
    monkeypatch.syspath_prepend(folder)
    for run in ("first", "second"):
        folder.mkdir()
        namespace = {"__name__": "example"}
        with chdir(folder), warnings.catch_warnings(action="ignore"):
            for number, example in enumerate(examples(page), 1):
                exec(compile(example, f"{page.name}, example {number}", "exec"), namespace)
        printed.append(TIMINGS.sub("", capsys.readouterr().out))
        folder.rename(tmp_path / run)
    assert printed[0] == printed[1]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_link_has_a_target(page):
    for link in re.findall(r"\]\((?!https?:)([^)\s]+)\)", page.read_text("utf-8")):
        file, _, anchor = link.partition("#")
        target = page.parent / file if file else page
        assert target.exists(), link
        assert not anchor or anchor in anchors(target), link


def test_the_site_builds_without_a_warning_and_has_every_public_name(tmp_path):
    """A page that the README does not list is a warning too."""
    options = ["--fail-on-warning", "--quiet", "--conf-dir", "docs"]
    build = [sys.executable, "-m", "sphinx", *options, ".", tmp_path]
    done = subprocess.run(build, cwd=ROOT, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert 'href="docs/tutorial.html"' in (tmp_path / "index.html").read_text("utf-8")
    reference = "".join(page.read_text("utf-8") for page in tmp_path.glob("docs/api-*.html"))
    for package in (anachrony_env, agents, agents.measuring, training):
        for name in package.__all__:
            entry = rf'id="[\w.]+\.{name}"' if callable(getattr(package, name)) else name
            assert re.search(entry, reference), name


def test_the_notebook_is_the_tutorial():
    stored = nbformat.read(make_notebook.NOTEBOOK, as_version=4)
    assert stored.cells == make_notebook.notebook().cells, "run make docs"


def test_the_notebook_runs_with_fewer_games(tmp_path, monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(ROOT), prepend=os.pathsep)
    monkeypatch.setenv("IPYTHONDIR", str(tmp_path / "ipython"))
    notebook = make_notebook.notebook()
    for cell in notebook.cells:
        cell.source = re.sub(r"(?m)^(\w*GAMES) = .*", r"\1 = 4", cell.source)
    NotebookClient(notebook, resources={"metadata": {"path": tmp_path}}).execute()
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", ())]
    assert any("image/svg+xml" in output.get("data", {}) for output in outputs)
    assert (tmp_path / "runs/first/weights.safetensors").exists()


def test_the_rulings_are_numbered_without_a_gap():
    page = (ROOT / "docs/rulings.md").read_text("utf-8")
    assert sorted(re.findall(r"^\| ([A-Z]?\d+) \|", page, re.M)) == sorted(RULINGS)
