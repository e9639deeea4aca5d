"""The title and the description of each of the Chronossus's harder options."""

from anachrony_env.render.words.opponents.actions import COVERED_COUNCIL
from anachrony_env.render.words.terms import counted

CHALLENGES = {
    **COVERED_COUNCIL,
    "c01b": ("Tile C01B", "In place of Reboot, it gains VP by Autoleap."),
    "c02b": ("Tile C02B", "It gains an Energy Core beside the tile's VP."),
    "c03b": ("Tile C03B", "It gains the tile's Energy Core by Autoleap."),
    "c07b": ("Tile C07B", "Its Level 1 Experiment also gives an Energy Core."),
    "c08b": ("Tile C08B", "Its Level 2 Experiment also gives VP and an Energy Core."),
    "c09b": ("Tile C09B", "The Adventure on this tile also gives VP."),
    "c10b": ("Tile C10B", "The Adventure on this tile also gives an Energy Core."),
    "c11b": ("Tile C11B", "Acquire Guardian also gives VP."),
    "swap_tiles": ("Swap tiles", "The Action tiles on slots I and III change places."),
    **{
        f"extra_cores_{cores}": (
            counted(cores, "extra Energy Core"),
            f"Its Energy Pool starts with {counted(cores, 'more Energy Core')}.",
        )
        for cores in range(1, 4)
    },
    "extra_exosuit": ("Extra Exosuit", "It powers one more Exosuit an Era, or gains VP instead."),
    "cores_score": ("Cores score", "Each Energy Core left in its pool at the end scores 1 VP."),
    "objectives_2": ("2 Objectives", "You play for two Solo Objectives, not three."),
    "objectives_1": ("1 Objective", "You play for one Solo Objective, not three."),
    "objectives_0": ("No Objectives", "You play without Solo Objectives."),
    "failures_2vp": ("Failures give 2 VP", "Each of its failed Actions gives it 2 VP."),
    "new_shapes": ("New shapes", "Its Research takes a shape that it does not hold."),
    "unplanned_experiments": (
        "Unplanned Experiments",
        "You play without Planned Experiments, so a claimed card is replaced in the next Era.",
    ),
    **{
        f"early_markers_{markers}": (
            counted(markers, "early marker"),
            f"It starts with markers on the Experiments of {counted(markers, 'Era')}, from Era 2.",
        )
        for markers in range(1, 7)
    },
    "upgrade_board_b": ("Upgrade board B", "Its Exosuits start with more Power, and gain more."),
    "tokens_score": ("Tokens score", "The VP tokens on its Upgrade board count in its score."),
    "late_guardian_2vp": ("Late Guardian VP", "Acquire Guardian gives it 2 VP after the Impact."),
    "starting_guardian": ("Starting Guardian", "It starts with the leftmost Guardian."),
    "warp_bonus_3vp": ("Warp bonus 3 VP", "Each bonus slot that it fills gives it 3 VP."),
}
