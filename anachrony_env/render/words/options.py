"""What each module, variant and solo option does, and a game's options in a line."""

from anachrony_env.config import GameConfig, stand_in_message
from anachrony_env.render.words.opponents import OPPONENTS
from anachrony_env.render.words.terms import listing, titles

DESCRIPTIONS = {
    "doomsday": "Claim Experiments, and move the Impact nearer or further off.",
    "pioneers": "Upgrade your Exosuits and send them on Adventures.",
    "guardians": "Enlist Guardians at the World Council. They act without a Worker.",
    "alternate_timeline": "Warp tiles fill slots on the Timeline that give bonuses and penalties.",
    "starting_asset_draft": "Draft your starting assets from cards, in place of your Path's own.",
    "endgame_condition_draft": "The players pick most of the Endgame Conditions in secret.",
    "planned_experiments": "With Doomsday: the next Level 2 Experiment is face up, and replaces"
    " a claimed one at once. Against the Chronossus this is the usual way to play.",
    "fixed_paradox": "Every Paradox roll counts as exactly one Paradox.",
    "tight_council": "For one or two players: the right hex of the World Council is closed.",
    "more_experiments": "With Doomsday: ten more Level 2 Experiments join the stack.",
    "beginner": "The Chronobot gains no VP for a failed Action.",
    "normal": "The Chronobot gains Water and VP for a failed Action.",
    "expert": "As Normal, and your Leader has no ability.",
    "handicap": "VP that the opponent starts with. This project's own option, not the publisher's.",
}


def options_text(config: GameConfig) -> str:
    """Such as "Solo against the Chronossus, 2 challenges, side A, Pioneers"."""
    parts = [f"{config.players} players"]
    if config.players == 1:
        opponent = OPPONENTS[config.opponent]
        handicap = f"handicap {config.handicap} VP" * bool(config.handicap)
        parts = [f"Solo against the {opponent.title}", opponent.level(config), handicap]
    parts += [f"side {config.board_side}", *titles(config.modules + config.variants)]
    parts += ["changed component values"] if config.components else []
    return listing(filter(None, parts))


def stand_in_notes(config: GameConfig) -> list[str]:
    """A sentence that names the made-up values of this game, if it has any."""
    return [stand_in_message("This game uses", config.stand_ins)] if config.stand_ins else []


def solo_notes(config: GameConfig) -> list[str]:
    """A sentence for each harder option that is on."""
    challenges = OPPONENTS[config.opponent].challenges()
    notes = [": ".join(challenges[name]) for name in config.challenges]
    if config.handicap:
        notes.append(f"Handicap: {config.handicap} {DESCRIPTIONS['handicap']}")
    return notes
