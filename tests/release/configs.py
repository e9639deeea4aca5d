"""The configurations whose games are pinned. A new one goes at the end of its table."""

import warnings

import anachrony_env as an

MODULES = ["doomsday", "pioneers", "guardians"]
DRAFTS = ["starting_asset_draft", "endgame_condition_draft"]
VARIANTS = ["alternate_timeline", *DRAFTS, "planned_experiments", "fixed_paradox"]
EVERYTHING = {"modules": MODULES, "variants": VARIANTS}
OVERRIDES = {
    "main.purify_water": 4,
    "main.paradox_die": [0, 0, 1, 1, 2, 2],
    "buildings.305.vp": 5,
    "buildings.101.action.script": ["gain 1 water", "focus 2"],
    "superprojects.anti_gravity_field.cost": "1 neutronium, 2 titanium",
}
FIRST_CONFIGS = {
    **{f"{n}p-{side}": {"players": n, "board_side": side} for n in (2, 3, 4) for side in "AB"},
    **{
        f"solo-{level}-{side}": {"players": 1, "difficulty": level, "board_side": side}
        for level in ("beginner", "normal", "expert")
        for side in "AB"
    },
    "solo-variants": {"players": 1, "variants": ["fixed_paradox", "tight_council"]},
    "solo-fixed": {"players": 1, "leaders": ["amena"], "evacuations": ["masters_of_time"]},
    "solo-overrides": {"players": 1, "components": OVERRIDES},
    **{f"{n}p-{name}": {"players": n, "modules": [name]} for name in MODULES for n in (2, 4)},
    "3p-doomsday-pioneers": {"players": 3, "modules": ["doomsday", "pioneers"]},
    "2p-doomsday-guardians": {"players": 2, "modules": ["doomsday", "guardians"]},
    "3p-pioneers-guardians-B": {"players": 3, "modules": MODULES[1:], "board_side": "B"},
    "3p-alternate-timeline": {"players": 3, "variants": ["alternate_timeline"]},
    "4p-asset-draft": {"players": 4, "variants": DRAFTS[:1]},
    "2p-condition-draft": {"players": 2, "variants": DRAFTS[1:]},
    "3p-drafts": {"players": 3, "variants": DRAFTS},
    "2p-planned": {"players": 2, "modules": ["doomsday"], "variants": ["planned_experiments"]},
    "3p-fixed-paradox": {"players": 3, "variants": ["fixed_paradox"]},
    "2p-tight-council": {"players": 2, "variants": ["tight_council"]},
    "2p-everything": {"players": 2, "modules": MODULES, "variants": [*VARIANTS, "tight_council"]},
    "3p-everything-B": {"players": 3, "board_side": "B", **EVERYTHING},
    "4p-everything": {"players": 4, **EVERYTHING},
    "4p-paths": {"players": 4, "paths": ["salvation", "progress", "dominance", "harmony"]},
    "4p-leaders": {"players": 4, "leaders": ["haulani", "wolfe", "valerian", "caratacus"]},
    "4p-leaders-B": {
        "players": 4,
        "board_side": "B",
        "leaders": ["samira", "zaida", "amena", "cornella"],
    },
    "3p-partly-fixed": {
        "players": 3,
        "paths": [None, "harmony", None],
        "evacuations": ["the_apex_of_humanity", None, None],
    },
    "2p-overrides": {"players": 2, "components": OVERRIDES},
    "2p-module-overrides": {
        "players": 2,
        "modules": ["guardians"],
        "components": {"guardians.costs.1": "1 scientist, 3 water"},
    },
}
"""Those that release ae43ff0 could play."""

REVISED = {"players": 1, "opponent": "revised_chronobot"}
CHRONOSSUS = {"players": 1, "opponent": "chronossus"}
DOOMSDAY = {**CHRONOSSUS, "modules": ["doomsday"]}
PIONEERS = {**CHRONOSSUS, "modules": ["pioneers"]}
GUARDIANS = {**CHRONOSSUS, "modules": ["guardians"]}
TIMELINE = {**CHRONOSSUS, "variants": ["alternate_timeline"]}
SOLO_VARIANTS = ["fixed_paradox", "tight_council"]
MORE = {"modules": ["doomsday"], "variants": ["more_experiments"]}
LATER_CONFIGS = {
    "solo-handicap": {"players": 1, "handicap": 20},
    "revised": REVISED,
    "revised-variants-B": {**REVISED, "variants": SOLO_VARIANTS, "board_side": "B"},
    "revised-hardest": {**REVISED, "challenges": "all"},
    "revised-handicap": {**REVISED, "handicap": 35, "leaders": ["wolfe"]},
    "revised-overrides": {**REVISED, "components": OVERRIDES},
    "chronossus": CHRONOSSUS,
    "chronossus-variants-B": {**CHRONOSSUS, "variants": SOLO_VARIANTS, "board_side": "B"},
    "chronossus-b-sides": {**CHRONOSSUS, "challenges": "b_sides"},
    "chronossus-hardest": {**CHRONOSSUS, "challenges": "all"},
    "chronossus-handicap": {**CHRONOSSUS, "handicap": 150},
    "chronossus-tiles": {**CHRONOSSUS, "action_tiles": ["c03", "c01", "c02"]},
    "chronossus-random-tiles": {**CHRONOSSUS, "action_tiles": "random"},
    "chronossus-overrides": {**CHRONOSSUS, "components": OVERRIDES},
    "chronossus-timeline": TIMELINE,
    "chronossus-doomsday": DOOMSDAY,
    "chronossus-doomsday-hardest": {**DOOMSDAY, "challenges": "all"},
    "chronossus-more-experiments": {**CHRONOSSUS, **MORE},
    "chronossus-pioneers": PIONEERS,
    "chronossus-pioneers-hardest": {**PIONEERS, "challenges": "all"},
    "chronossus-guardians": GUARDIANS,
    "chronossus-guardians-hardest": {**GUARDIANS, "challenges": "all"},
    "chronossus-pioneers-guardians": {**CHRONOSSUS, "modules": MODULES[1:]},
    "chronossus-everything": {
        **TIMELINE,
        "modules": MODULES[1:],
        "action_tiles": "random",
        "challenges": "all",
    },
    "2p-more-experiments": {"players": 2, **MORE},
    "3p-more-experiments-B": {"players": 3, "board_side": "B", **MORE},
    "4p-everything-more": {**EVERYTHING, "variants": [*VARIANTS, "more_experiments"]},
}
"""Those that came with release 46144de."""

CONFIGS = FIRST_CONFIGS | LATER_CONFIGS
CHALLENGES = {
    f"{options['opponent']}+{challenge}": {**options, "challenges": [challenge]}
    for options, challenges in (
        (REVISED, "skip_reboot no_leader extra_turn six_actions covered_council"),
        (CHRONOSSUS, "c01b c02b c03b swap_tiles extra_cores_1 extra_cores_2 extra_cores_3"),
        (CHRONOSSUS, "extra_exosuit cores_score objectives_2 objectives_1 objectives_0"),
        (CHRONOSSUS, "failures_2vp new_shapes covered_council"),
        (DOOMSDAY, "c07b c08b unplanned_experiments"),
        (DOOMSDAY, " ".join(f"early_markers_{count}" for count in range(1, 7))),
        (PIONEERS, "c09b c10b upgrade_board_b tokens_score"),
        (GUARDIANS, "c11b late_guardian_2vp starting_guardian"),
        (TIMELINE, "warp_bonus_3vp"),
    )
    for challenge in challenges.split()
}
"""Each harder option on its own."""

MIXES = {
    "raw": ("solo-beginner-A", "solo-expert-B"),
    "features": ("4p-everything-more", "solo-normal-A", "chronossus-doomsday", "2p-B", "revised"),
}
"""For each observation, configurations that share one batch."""


def make_config(name):
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", an.StandInWarning)
        return an.GameConfig(**(CONFIGS | CHALLENGES)[name])
