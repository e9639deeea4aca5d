"""The kinds of decision, and the habit that a move shows where the judge prefers another.

A habit follows from the two moves alone, never from their rollouts, so its total is unbiased.
"""

from collections.abc import Sequence

from anachrony_env import Game
from anachrony_env.render.words.moves import is_free_action, move_place
from anachrony_env.render.words.terms import ROWS, one
from anachrony_env.render.words.warps import tiles_in
from anachrony_env.rules.moves import ACT_OF, ARG_OF, POWER_UP_ACTS, Act
from anachrony_env.rules.vocabulary import Do

_OTHER = "Other", "Choosing a worse effect of a card"
# Each kind's name, the habit of choosing badly in it, and its verbs.
_KINDS = {
    ("Leader", "Choosing the wrong Leader"): [Do.PICK_LEADER],
    ("Draft", "Drafting the wrong card"): [Do.DRAFT],
    ("Anomaly", "Choosing the wrong spot of an Anomaly"): [Do.PLACE_ANOMALY, Do.REMOVE_ANOMALY],
    ("Power up", "Powering up in the wrong way"): [Do.POWER_UP, Do.HYDROCORES, Do.PICK_EXOSUIT],
    ("Warp", "Warping the wrong tiles"): [Do.WARP, Do.ORDER_WARPS],
    ("Action", "Choosing the wrong Action"): [
        Do.TURN,
        Do.PLACE_ON_MAIN_BOARD,
        Do.PLACE_ON_PLAYER_BOARD,
        Do.COPY_ACTION,
        Do.CAPITAL_ACTION,
        Do.WORLD_COUNCIL,
    ],
    ("Worker", "Placing the wrong Worker on the Player board"): [Do.PICK_WORKER],
    ("Construct", "Building the wrong tile"): [Do.CONSTRUCT, Do.BUILD_FREE, Do.PLACE_SUPERPROJECT],
    ("Recruit", "Recruiting the wrong Worker"): [Do.RECRUIT, Do.RECRUIT_FROM_CARD],
    ("Research", "Researching the wrong Breakthrough"): [Do.RESEARCH, Do.PICK_ICON, Do.REROLL],
    ("Resources", "Taking the wrong Resource"): [Do.MINE, Do.PICK_RESOURCE],
    ("Time Travel", "Going back for the wrong Warp tile"): [
        Do.FOCUS,
        Do.FOCUS_FOR_WATER,
        Do.FOCUS_FOR_RESOURCES,
        Do.REPAY,
        Do.RETRIEVE_WARP,
    ],
    ("Trade or bonus", "Choosing the wrong trade or bonus"): [Do.CHOOSE],
    ("Payment", "Paying with the wrong thing"): [
        Do.PAY_RESOURCE,
        Do.LOSE_WORKER,
        Do.SPEND_BREAKTHROUGH,
        Do.DISCOUNT,
        Do.PAY_BREAKTHROUGHS,
        Do.PAY_EXPERIMENT,
    ],
    ("Adventure", "Choosing the wrong Adventure"): [Do.ADVENTURE, Do.PICK_ADVENTURE],
    ("Upgrade", "Fitting the wrong upgrade"): [Do.UPGRADE_POWER, Do.UPGRADE_SENSOR],
    ("Guardian", "Enlisting the wrong Guardian"): [Do.ENLIST],
}
_KIND_OF: dict[int, tuple[str, str]] = {
    verb: kind for kind, verbs in _KINDS.items() for verb in verbs
}
# The habits of making such a move where another is better, and of making another in its place.
_TIMING = {
    "Evacuate": ("Evacuating too early", "Evacuating too late"),
    Act.PASS: ("Passing too early", "Acting where passing is better"),
    Act.FINISH_POWER_UP: ("Powering up too few Exosuits", "Powering up too many Exosuits"),
    Act.SKIP: ("Skipping a useful effect", "Taking an effect that is better skipped"),
}


def kind_of(game: Game) -> str:
    return _KIND_OF.get(game.state.task.kind, _OTHER)[0]


def habit_of(game: Game, played: int, best: int, rest: Sequence[int] = ()) -> str:
    """`rest` is the rest of the turn after `best`."""
    kind, plain_habit = _KIND_OF.get(game.state.task.kind, _OTHER)
    place = move_place(game, played)
    better_place = move_place(game, best)
    if place == better_place and ACT_OF[played] == ACT_OF[best] == Act.PLACE:
        return f"Choosing the wrong Worker or hex for {place}"
    if ACT_OF[played] == Act.PASS and is_free_action(game, best) and played in rest:
        return "Leaving a Free Action unused"
    for move, (too_readily, too_seldom) in _TIMING.items():
        if move in (place, ACT_OF[played]):
            return too_readily
        if move in (better_place, ACT_OF[best]) and (
            move != Act.FINISH_POWER_UP or ACT_OF[played] in POWER_UP_ACTS
        ):
            return too_seldom
    if ACT_OF[played] == Act.WARP:
        more = len(tiles_in(ARG_OF[played])) - len(tiles_in(ARG_OF[best]))
        return plain_habit if more == 0 else f"Warping too {'much' if more > 0 else 'little'}"
    if ACT_OF[played] == Act.BUILD and place != better_place:
        if better_place == "Superproject":
            return "Passing over a Superproject"
        if place in (*ROWS, "Superproject"):
            return f"Building {one(place)} where another tile is better"
    if kind == "Action" and ACT_OF[played] == Act.PLACE:
        return f"Choosing {place} where another Action is better"
    if kind == "Action" and ACT_OF[played] == Act.USE:
        action = "a Free Action" if is_free_action(game, played) else "the Player board"
        return f"Using {action} where another Action is better"
    return plain_habit
