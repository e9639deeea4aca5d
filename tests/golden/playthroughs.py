"""Whole games as readable text, so that a change to a rule shows as a diff.

`make golden` rewrites the files.
"""

import warnings
from functools import cache
from pathlib import Path

from anachrony_env import GameConfig
from anachrony_env.config import MODULES, StandInWarning
from anachrony_env.render import table_text
from anachrony_env.render.log import log_text
from tests.golden.player import playthrough

DRAFTS = ("starting_asset_draft", "endgame_condition_draft")
GAMES = {
    "two_players": {"players": 2},
    "four_players": {"players": 4},
    "side_b": {"players": 4, "board_side": "B"},
    "solo": {"players": 1},
    "doomsday": {"players": 2, "modules": ["doomsday"]},
    "pioneers": {"players": 2, "modules": ["pioneers"]},
    "guardians": {"players": 3, "modules": ["guardians"]},
    "variants": {
        "players": 2,
        "variants": ["alternate_timeline", *DRAFTS, "fixed_paradox", "tight_council"],
    },
    "everything": {
        "players": 3,
        "modules": MODULES,
        "variants": ["alternate_timeline", *DRAFTS, "planned_experiments"],
    },
    "revised_chronobot": {"players": 1, "opponent": "revised_chronobot"},
    "chronossus": {"players": 1, "opponent": "chronossus"},
    "chronossus_doomsday": {
        "players": 1,
        "opponent": "chronossus",
        "modules": ["doomsday"],
        "variants": ["more_experiments", "alternate_timeline"],
        "action_tiles": "random",
        "handicap": 5,
    },
    "chronossus_pioneers_guardians": {
        "players": 1,
        "opponent": "chronossus",
        "modules": ["pioneers", "guardians"],
        "challenges": ["b_sides", "extra_exosuit", "failures_2vp", "new_shapes", "cores_score"],
    },
}


SEEDS = {"four_players": 12}
"""Seeds chosen for an eventful game. Any other game's seed is its place in `GAMES`."""


@cache
def record_of(name):
    with warnings.catch_warnings(action="ignore", category=StandInWarning):
        return playthrough(GameConfig(**GAMES[name]), SEEDS.get(name, list(GAMES).index(name)))


def text_of(name):
    record = record_of(name)
    return f"{log_text(record)}\n\nThe final table\n\n{table_text(record.last_position())}\n"


def file_of(name):
    return Path(__file__).with_name(f"{name}.txt")


if __name__ == "__main__":
    for name in GAMES:
        file_of(name).write_text(text_of(name), encoding="utf-8", newline="\n")
        print(file_of(name))
