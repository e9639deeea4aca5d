"""The lists that size the blocks of encoding 1, which never change.

The lists in `names.py`, `solo_names.py` and `vocabulary.py` grow. Observations, action ids and
shipped weights are sized by these parts of them, so they stay as they are.
"""

from anachrony_env.native.record import Names, labels
from anachrony_env.rules import names, solo_names
from anachrony_env.rules.vocabulary import Do, Good


def _through(whole: Names, last: str) -> tuple[str, ...]:
    return labels(whole)[: labels(whole).index(last) + 1]


OPTIONS = _through(names.Option, "tight_council")
DECISIONS = _through(Do, "draft")
GOODS = _through(Good, "worker")
SUPERPROJECTS = _through(names.SUPERPROJECTS, "welfare_society")
EXPERIMENTS = _through(names.EXPERIMENTS, "pocket_universe")
COMMANDS = _through(solo_names.Command, "acquire_guardian")
ACTION_TILES = _through(solo_names.ActionTile, "c11")
OBJECTIVES = _through(solo_names.OBJECTIVES, "guardians")
CHALLENGES = _through(solo_names.Challenge, "warp_bonus_3vp")
TILES = (*names.BUILDINGS, *SUPERPROJECTS)
CARDS = (*TILES, *names.LEADERS, *names.ADVENTURES, *names.BOARD_ACTIONS)
