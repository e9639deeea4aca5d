"""Each roll and draw in words."""

from anachrony_env.game import Game
from anachrony_env.native.record import NONE
from anachrony_env.render.steps import first_step
from anachrony_env.render.words import cards, terms
from anachrony_env.render.words.decisions import source_text
from anachrony_env.render.words.opponents import opponent_words
from anachrony_env.render.words.terms import card_name, counted, listing, tally, title
from anachrony_env.rules import names
from anachrony_env.rules.moves import ACT_OF, ARG_OF, Act
from anachrony_env.rules.names import Option
from anachrony_env.rules.seats import is_on
from anachrony_env.rules.vocabulary import Do


def chance_text(game: Game, move: int) -> str:
    told = opponent_words(game).tell(first_step(game, move)) if game.config.players == 1 else ""
    return told or _outcome_text(game, Act(ACT_OF[move]), ARG_OF[move])


def _outcome_text(game: Game, act: Act, arg: int) -> str:
    state, box, task = game.state, game.box, game.state.task
    match act:
        case Act.PATH:
            return f"Is dealt the Path of {terms.PATHS[arg]}"
        case Act.EVACUATION:
            return f"Is dealt the Evacuation condition {title(names.EVACUATIONS[arg])}"
        case Act.CONDITION:
            return f"Endgame Condition dealt: {cards.condition_name(arg)}"
        case Act.REVEAL:
            return f"{card_name(arg)} comes on offer"
        case Act.SUPERPROJECT:
            return f"Superproject of Era {task.era}: {title(names.SUPERPROJECTS[arg])}"
        case Act.RECRUIT_CARD:
            return f"Recruit pool: {listing(tally(box.recruit_cards[arg], terms.WORKERS))}"
        case Act.MINE_CARD:
            cubes = [terms.ASSETS[resource] for resource in box.mine_cards[arg].resources]
            return f"Mine pool: {listing(['Neutronium', *cubes[1:]] if state.impacted else cubes)}"
        case Act.COLLAPSING_TILE:
            place = f"{terms.hex_name(task.space)} {terms.space_place(task.space)}"
            return f"The {place} hex is collapsing: {cards.collapsing_text(box, arg)}"
        case Act.BREAKTHROUGH:
            return f"Draws the {terms.BREAKTHROUGHS[arg]}"
        case Act.RESOURCE:
            return f"Draws 1 {terms.ASSETS[arg]}{source_text(game)}"
        case Act.PARADOX_DIE:
            noun = "Warp tile" if task.kind == Do.OPPONENT_WARP else "Paradox"
            is_fixed = task.kind != Do.OPPONENT_WARP and is_on(state, Option.FIXED_PARADOX)
            return f"{'Takes' if is_fixed else 'Rolls'} {counted(arg, noun)}"
        case Act.SHAPE_DIE:
            return f"Rolls the shape die: {terms.SHAPES[arg]}"
        case Act.ICON_DIE:
            return f"Rolls the icon die: {terms.ICONS[arg]}"
        case Act.DISCARDED_SHAPE:
            return f"Discards a {terms.SHAPES[arg]} for its Superproject"
        case Act.EXPERIMENT:
            place = f"Experiment of Era {task.era}" if task.era != NONE else "Next Experiment"
            return f"{place}: {title(names.EXPERIMENTS[arg])}"
        case Act.TRAJECTORY_DIE:
            return f"Trajectory die: {('minus', 'blank', 'plus')[arg]}"
        case Act.ADVENTURE:
            return f"Adventure drawn: {title(names.ADVENTURES[arg])}"
        case Act.ADVENTURE_DIE:
            adventure, power = state.pioneers.hand[0], state.pioneers.power + arg
            needed = box.pioneers.adventures[adventure].power
            result = "succeeds" if power >= needed else "fails"
            name = title(names.ADVENTURES[adventure])
            return f"Rolls {arg} and {result} at {name}, with Power {power} against {needed}"
        case Act.ALTERNATE_TILE:
            return f"Timeline tile of Era {task.era}: {cards.timeline_tile_text(box, arg)}"
        case Act.ASSET_CARD:
            return f"Is dealt {cards.asset_card_text(box, arg)}"
    raise NotImplementedError(act)
