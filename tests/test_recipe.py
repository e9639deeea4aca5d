"""The manual's recipes for growing the project work, and change nothing that was released."""

import os
import pickle
import re
import shutil
import subprocess
import sys
import textwrap
from pathlib import Path

import pytest

import anachrony_env as an

ROOT = Path(__file__).parent.parent
FOLDERS = ("anachrony_env", "agents", "training", "anachrony_app", "configs", "tests")
RECIPES = ("adding-a-card.md", "adding-a-solo-opponent.md", "adding-a-search.md")

PLAY_THE_CARD = """
import pickle, sys
import numpy as np
import pytest
from pettingzoo.test import api_test
import agents
import anachrony_env as an
from anachrony_env.render import table_svg, table_text, words
from anachrony_env.soak import soak
from tests.table import Table

with pytest.warns(an.StandInWarning, match="desalination_grid"):
    config = an.GameConfig(players=2, variants=["desalination"])
base, layout = an.GameConfig(players=2), an.layout(config)
assert config.printed.fingerprint != base.printed.fingerprint
assert layout.fields[: len(an.layout(base).fields)] == an.layout(base).fields
features = an.layout(config, "features")
assert features.size == int(sys.argv[1])
assert layout.action_count == an.action_id("build desalination grid") + 1

table = Table(variants=["desalination"])
table.offer(superproject="desalination_grid")
shapes = ["circle_warfare", "square_warfare"]
me = table.give(scientists=1, engineers=2, exosuits=1, titanium=1, gold=1, breakthroughs=shapes)
assert layout.view(table.game.observe(0), "desalination_grid.on_offer") == 1
table.play("construct upper with engineer")
if "build desalination grid" in table.legal:
    table.play("build desalination grid")
table.play("place superproject on lab 1")
assert layout.view(table.game.observe(1), "desalination_grid.owner") == 2
assert features.view(table.game.observe(0, "features"), "tiles.desalination_grid.owned") == 1
use = an.action_id("use desalination grid")
assert table.game.action_mask()[use] == 1
assert "Desalination Grid" in words.move_text(table.game, use)
assert all("Desalination Grid" in show(table.game) for show in (table_text, table_svg))
table.use("desalination_grid", "engineer")
assert (me.water, me.vp, me.score["superprojects"]) == (6, 1, 5)

report = soak(300, configs=[config])
assert report.failures == []
assert report.played[use] > 0
assert soak(300, configs=[base]).played[use] == 0
api_test(an.env(config), num_cycles=300)
batch, player = an.BatchEnv(config, 16), agents.load("heuristic")
for _ in range(400):
    out = batch.step(player.act_batch(batch))
    assert np.array_equal(out.masks[0], batch.game(0).action_mask())
assert an.Game.from_json(batch.game(0).to_json()).legal_actions() == batch.game(0).legal_actions()

older, observation = pickle.loads(sys.stdin.buffer.read())
assert np.array_equal(older.observe(0), observation)
"""


def blocks(page, language):
    text = (ROOT / "docs" / page).read_text("utf-8")
    found = re.findall(rf"^ *```{language}\n(.*?)^ *```", text, re.MULTILINE | re.DOTALL)
    return [textwrap.dedent(block) for block in found]


def follow_recipe(page, project):
    """A `py` block that starts with a file's name is that file.

    In a `diff` block, each `--- file` is followed by lines to find there, add and take out.
    """
    for block in blocks(page, "py"):
        if named := re.match(r"# (\S+\.py)\n", block):
            (project / named[1]).write_text(block[named.end() :], "utf-8")
    for block in blocks(page, "diff"):
        for change in block.split("--- ")[1:]:
            name, *lines = change.splitlines()
            old = "\n".join(line[1:] for line in lines if not line.startswith("+"))
            text = (project / name).read_text("utf-8")
            assert text.count(old) == 1, (name, old)
            new = "\n".join(line[1:] for line in lines if not line.startswith("-"))
            (project / name).write_text(text.replace(old, new), "utf-8")


@pytest.fixture(scope="module")
def grown(tmp_path_factory):
    project = tmp_path_factory.mktemp("grown")
    for folder in FOLDERS:
        shutil.copytree(ROOT / folder, project / folder, ignore=shutil.ignore_patterns("*.pyc"))
    shutil.copy(ROOT / "pyproject.toml", project)
    for page in RECIPES:
        follow_recipe(page, project)
    return project


def run(project, *arguments, **options):
    environment = os.environ | {"PYTHONPATH": str(project)}
    done = subprocess.run(
        [sys.executable, *arguments], cwd=project, env=environment, capture_output=True, **options
    )
    assert done.returncode == 0, (done.stdout + done.stderr).decode()[-3000:]


@pytest.mark.timeout(1800)  # it compiles the grown engine and its agents
def test_the_card_is_played_and_the_release_is_unchanged(grown):
    game = an.Game(seed=3)
    for _ in range(60):
        game.step(game.legal_actions()[-1])
    run(
        grown,
        "-c",
        PLAY_THE_CARD,
        str(an.layout(game.config, "features").size),
        input=pickle.dumps((game, game.observe(0))),
    )
    run(
        grown,
        "-m",
        "pytest",
        "-x",
        "tests/release/test_digests.py",
        "tests/release/test_samples.py",
    )


@pytest.mark.timeout(1800)
@pytest.mark.parametrize("page", RECIPES[1:])
def test_a_recipe_s_last_example_runs(page, grown):
    run(grown, "-c", blocks(page, "py")[-1])
