"""Tables as Markdown and LaTeX, and output in encodings that lack some letters."""

import io
import re
import sys
from pathlib import Path

import pytest
from markdown_it import MarkdownIt

import agents
from anachrony_app import cli

NAME = r"[a](b) | *c* _d_ `e` <i>&amp; ~~f~~ $g$ \| % # {^}"
IN_LATEX = (
    r"{[}a](b) \textbar{} {*}c{*} \_d\_ `e` \textless{}i\textgreater{}\&amp; "
    r"\textasciitilde{}\textasciitilde{}f\textasciitilde{}\textasciitilde{} \$g\$ "
    r"\textbackslash{}\textbar{} \% \# \{\textasciicircum{}\}"
)


@pytest.fixture(scope="module")
def results():
    agent = agents.load("random")
    agent.name = NAME
    return agents.study(agent, "greedy", games=4, versus={"buildings.101.vp": 5})


def test_markdown_shows_every_table_and_keeps_names_as_text(results):
    tokens = MarkdownIt("js-default", {"html": True}).parse(results.to_markdown())
    inside = [child for token in tokens for child in token.children or ()]
    assert {child.type for child in inside} == {"text", "strong_open", "strong_close"}
    assert NAME in [child.content for child in inside]
    tables = [table for table in results.tables.values() if not table.is_repeat]
    assert sum(token.type == "table_open" for token in tokens) == len(tables)
    assert sum(token.type == "tr_open" for token in tokens) == sum(len(t.rows) + 1 for t in tables)


def test_latex_keeps_names_as_text_and_every_row_whole(results):
    assert IN_LATEX in results.tables["by_agent"].to_latex()
    assert not re.search(r"(?<!\\)[%#$_]", results.to_latex())
    for table in results.tables.values():
        rows = [line for line in table.to_latex().splitlines() if line.endswith(r"\\")]
        cells = [len(re.split(r"(?<!\\)&", row)) for row in rows]
        assert cells == [len(table.columns)] * (len(table.rows) + 1)


@pytest.mark.parametrize(("markup", "mark"), [("markdown", "|:--"), ("latex", r"\begin{tabular}")])
@pytest.mark.parametrize("line", ["solo random --ladder", "arena random greedy", "study random"])
def test_a_command_prints_its_tables_as_asked(run, line, markup, mark):
    status, out, _ = run(f"{line} --games 1 --format {markup}")
    assert (status, mark in out) == (0, True)


@pytest.mark.filterwarnings("ignore::anachrony_env.StandInWarning")
@pytest.mark.parametrize("encoding", ["cp1252", "ascii"])
@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("--help", "solo"),
        ("compile", "compiled"),
        ("components", "Fingerprint"),
        ("components --template Ω.toml", ".toml"),
        ("solo Ω.py:Bot --games 2", ".py:Bot"),
        ("solo Ω.py:Bot --ladder --games 1 --format markdown", "Hardest Chronossus"),
        ("arena Ω.py:Bot random --games 2 --format latex", ".py:Bot"),
        ("study Ω.py:Bot --games 2 --html Ω.html", "By Leader"),
        ("export random --games 1 --out Ω", "decisions"),
        ("soak --games 2 --opponent chronobot", "0 failures"),
        ("play --terminal --save Ω.json --name Ω --opponent chronossus", "Chronossus"),
        (f"replay {Path(__file__).parents[1] / 'samples' / 'record-v1.json'}", "Era 7"),
    ],
)
def test_a_command_prints_in_any_encoding(monkeypatch, tmp_path, encoding, line, expected):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))
    Path("Ω.py").write_text("class Bot:\n def act(self, game): return game.legal_actions()[0]")
    # These are the streams that PYTHONIOENCODING, or a redirection on Windows, would give.
    out = io.TextIOWrapper(io.BytesIO(), encoding)
    monkeypatch.setattr(sys, "stdout", out)
    monkeypatch.setattr(sys, "stdin", io.StringIO("1\ntable\nlog\nquit\n"))
    with pytest.raises(SystemExit) as stop:
        cli.main(line.split(maxsplit=1 if line.startswith("replay") else -1))
    out.flush()
    printed = out.buffer.getvalue()
    assert (stop.value.code, expected.encode() in printed) == (0, True)
    assert b"\\u25" not in printed  # rules and boxes are drawn with letters that every encoding has
