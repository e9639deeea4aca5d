"""Every component and every ruling has a scenario, marked with `covers`."""

import importlib
from pathlib import Path

import pytest

from anachrony_env.native.record import labels
from anachrony_env.rules import names, solo_names
from tests.table import COVERED, PATHS

SERIES = {"": 70, "S": 17, "B": 7, "X": 11, "D": 8, "P": 10, "G": 6, "E": 8}
RULINGS = [f"{letter}{n}" for letter, count in SERIES.items() for n in range(1, count + 1)]


def named(kind, items):
    return [f"{kind} {item}" for item in items]


def numbered(kind, count):
    return named(kind, range(1, count + 1))


NEEDED = {
    "buildings": names.BUILDINGS,
    "superprojects": names.SUPERPROJECTS,
    "leaders": names.LEADERS,
    "evacuation conditions": names.EVACUATIONS,
    "collapsing capital tiles": names.COLLAPSING_TILES,
    "endgame conditions": names.CONDITIONS,
    "recruit pool cards": numbered("recruit card", names.POOL_CARDS),
    "mine pool cards": numbered("mine card", names.POOL_CARDS),
    "player boards": ["side a", *(f"{path} b" for path in PATHS)],
    "board actions": names.BOARD_ACTIONS,
    "options": ["fixed_paradox", "tight_council", "more_experiments"],
    "experiments": names.EXPERIMENTS,
    "adventures": names.ADVENTURES,
    "guardians": numbered("guardian", names.GUARDIANS),
    "starting asset cards": numbered("asset card", names.STARTING_ASSET_CARDS),
    "alternate timeline tiles": numbered("timeline tile", names.ALTERNATE_TILES),
    "commands": named("command", labels(solo_names.Command)),
    "action tile sides": [
        f"tile {tile}{side}" for tile in labels(solo_names.ActionTile) for side in "ab"
    ],
    "solo objectives": named("objective", solo_names.OBJECTIVES),
    "harder options": named("challenge", labels(solo_names.Challenge)),
    "adventures of the chronossus": named("chronossus", names.ADVENTURES),
    "rulings": named("ruling", RULINGS),
}


@pytest.fixture(scope="module")
def covered():
    """The marks of every rules test. Importing them makes this independent of what was selected."""
    folder = Path(__file__).parent
    for path in sorted(folder.rglob("test_*.py")):
        parts = path.relative_to(folder).with_suffix("").parts
        importlib.import_module(".".join(("tests", "rules", *parts)))
    return COVERED


@pytest.mark.parametrize("kind", NEEDED)
def test_everything_has_a_scenario(covered, kind):
    missing = [name for name in NEEDED[kind] if name not in covered]
    assert not missing, f"no test in tests/rules is marked with covers(...) for {missing}"
