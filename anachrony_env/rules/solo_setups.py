"""Which modules, variants, Action tiles and harder options go with each solo opponent."""

from collections.abc import Collection

from anachrony_env.rules.names import MODULES, Option
from anachrony_env.rules.solo_names import ActionTile, Challenge


def _run(first: Challenge, last: Challenge) -> tuple[Challenge, ...]:
    return tuple(Challenge(value) for value in range(first, last + 1))


_ANY_SOLO = (Option.FIXED_PARADOX, Option.TIGHT_COUNCIL)
ALLOWED_OPTIONS = {
    Option.CHRONOBOT: _ANY_SOLO,
    Option.REVISED_CHRONOBOT: _ANY_SOLO,
    Option.CHRONOSSUS: (
        *MODULES,
        Option.ALTERNATE_TIMELINE,
        Option.PLANNED_EXPERIMENTS,
        *_ANY_SOLO,
        Option.MORE_EXPERIMENTS,
    ),
}
CHALLENGES_OF = {
    Option.CHRONOBOT: (),
    Option.REVISED_CHRONOBOT: _run(Challenge.SKIP_REBOOT, Challenge.COVERED_COUNCIL),
    Option.CHRONOSSUS: _run(Challenge.COVERED_COUNCIL, Challenge.WARP_BONUS_3VP),
}
B_SIDES = tuple(Challenge[f"{tile.name}B"] for tile in ActionTile)
DEGREES = (
    _run(Challenge.EXTRA_CORES_1, Challenge.EXTRA_CORES_3),
    _run(Challenge.OBJECTIVES_2, Challenge.OBJECTIVES_0),
    _run(Challenge.EARLY_MARKERS_1, Challenge.EARLY_MARKERS_6),
)
"""Options that come in degrees, the hardest last. A game takes one degree of each at most."""
NEEDS = {
    **dict.fromkeys(
        _run(Challenge.UNPLANNED_EXPERIMENTS, Challenge.EARLY_MARKERS_6), Option.DOOMSDAY
    ),
    **dict.fromkeys((Challenge.UPGRADE_BOARD_B, Challenge.TOKENS_SCORE), Option.PIONEERS),
    **dict.fromkeys((Challenge.LATE_GUARDIAN_2VP, Challenge.STARTING_GUARDIAN), Option.GUARDIANS),
    Challenge.WARP_BONUS_3VP: Option.ALTERNATE_TIMELINE,
}


def slot_tiles(options: Collection[Option]) -> tuple[ActionTile, ActionTile, ActionTile]:
    """The Action tiles that these modules put on slots I, II and III."""
    tile = ActionTile
    if Option.DOOMSDAY in options:
        return tile.C07, tile.C08, tile.C03
    if Option.PIONEERS in options:
        return tile.C03, tile.C09, tile.C11 if Option.GUARDIANS in options else tile.C02
    if Option.GUARDIANS in options:
        return tile.C02, tile.C11, tile.C03
    return tile.C01, tile.C02, tile.C03


def obstacle(challenge: Challenge, options: Collection[Option], own_layout: bool) -> str:
    """Why a game with these options cannot take one of its opponent's challenges, if it cannot."""
    if challenge in NEEDS and NEEDS[challenge] not in options:
        return f"needs {NEEDS[challenge].name.lower()}"
    if challenge in B_SIDES:
        covering = [ActionTile.C10] if Option.PIONEERS in options else []
        if B_SIDES.index(challenge) not in (*slot_tiles(options), *covering):
            return "is the B side of a tile that these modules do not use"
    if challenge == Challenge.SWAP_TILES and own_layout:
        return "cannot be combined with action_tiles"
    if challenge == Challenge.UNPLANNED_EXPERIMENTS and Option.PLANNED_EXPERIMENTS in options:
        return "cannot be combined with the variant planned_experiments"
    return ""


def possible_challenges(
    opponent: Option, options: Collection[Option], own_layout: bool
) -> list[Challenge]:
    return [c for c in CHALLENGES_OF[opponent] if not obstacle(c, options, own_layout)]


def hardest(possible: Collection[Challenge]) -> list[Challenge]:
    """All of these, each in its hardest degree."""
    easier = {challenge for degrees in DEGREES for challenge in degrees[:-1]}
    return [challenge for challenge in possible if challenge not in easier]
