"""The solo part of the new-game form: the opponents, and what goes with each."""

from functools import cache
from itertools import combinations, permutations
from typing import Any

from werkzeug.datastructures import MultiDict

from anachrony_env import GameConfig
from anachrony_env.render.words.opponents import OPPONENTS
from anachrony_env.rules import names
from anachrony_env.rules.names import Option
from anachrony_env.rules.solo_names import Challenge
from anachrony_env.rules.solo_setups import (
    ALLOWED_OPTIONS,
    CHALLENGES_OF,
    DEGREES,
    obstacle,
    slot_tiles,
)

_DEGREE_TITLES = ("Extra Energy Cores", "Fewer Objectives", "Early markers")


@cache
def offers() -> dict[str, Any]:
    """`setups` tells the page's script what to offer, by opponent and modules."""
    texts = {name: text for each in OPPONENTS.values() for name, text in each.challenges().items()}
    degrees = {
        title: {name: texts.pop(name) for name in (each.name.lower() for each in challenges)}
        for title, challenges in zip(_DEGREE_TITLES, DEGREES, strict=True)
    }
    setups = {name: _setups(Option[name.upper()]) for name in OPPONENTS}
    layouts = [
        layout
        for setup in setups.values()
        for choices in setup["byModules"].values()
        for layout in choices["layouts"]
    ]
    return {
        "opponents": OPPONENTS,
        "challenges": texts,
        "degrees": degrees,
        "layouts": layouts,
        "setups": setups,
    }


def _setups(opponent: Option) -> dict[str, Any]:
    allowed = ALLOWED_OPTIONS[opponent]
    modules = [option for option in allowed if option in names.MODULES]
    variants = [option for option in allowed if option in names.VARIANTS]
    by_modules = {}
    for size in range(len(modules) + 1):
        for chosen in combinations(modules, size):
            if size > 1 and Option.DOOMSDAY in chosen:
                continue
            rules = {c: _rule(c, chosen, variants) for c in CHALLENGES_OF[opponent]}
            orders = permutations(slot_tiles(chosen)) if opponent == Option.CHRONOSSUS else ()
            by_modules[_joined(chosen)] = {
                "challenges": {c.name.lower(): rule for c, rule in rules.items() if rule},
                "layouts": [_joined(order) for order in orders],
            }
    return {"allowed": [option.name.lower() for option in allowed], "byModules": by_modules}


def _rule(
    challenge: Challenge, modules: tuple[Option, ...], variants: list[Option]
) -> dict[str, list[str]] | None:
    """The variant that a challenge needs and the choices that bar it, if these modules allow it."""
    for needs in ([], *([variant] for variant in variants)):
        options = [*modules, *needs]
        if not obstacle(challenge, options, own_layout=False):
            bars = [v.name.lower() for v in variants if obstacle(challenge, [*options, v], False)]
            bars += ["action_tiles"] if obstacle(challenge, options, own_layout=True) else []
            return {"needs": [variant.name.lower() for variant in needs], "bars": bars}
    return None


def _joined(members: tuple[names.Index, ...]) -> str:
    return ",".join(member.name.lower() for member in members)


def filled(config: GameConfig) -> MultiDict[str, str]:
    tiles = config.action_tiles or ""
    form = MultiDict(
        {
            "opponent": config.opponent,
            "action_tiles": tiles if isinstance(tiles, str) else ",".join(tiles),
            "handicap": str(config.handicap or ""),
        }
    )
    form.setlist("challenges", config.challenges)
    return form
