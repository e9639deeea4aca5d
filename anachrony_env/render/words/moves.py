"""Each legal move in the game's words, with its place on the table and the card that it names."""

from collections.abc import Iterable
from dataclasses import replace
from itertools import groupby

from anachrony_env.arguments import as_integer
from anachrony_env.game import Game
from anachrony_env.native.record import NONE
from anachrony_env.render.words import cards, chance, terms
from anachrony_env.render.words.changes import POWERED
from anachrony_env.render.words.decisions import (
    deed_text,
    leaders_have_abilities,
    pending_effect,
    source_text,
)
from anachrony_env.render.words.ending import turning_point
from anachrony_env.render.words.preview import Preview, preview
from anachrony_env.render.words.slots import slots_help
from anachrony_env.render.words.terms import card_name, counted, listing, one, sentence, title
from anachrony_env.render.words.warps import tiles_in
from anachrony_env.rules import names
from anachrony_env.rules.box import Use
from anachrony_env.rules.holdings import action_of
from anachrony_env.rules.moves import ACT_OF, ACTOR_OF, ARG_OF, POWER_UP_ACTS, SPACE_OF, Act, Power
from anachrony_env.rules.names import FIRST_ADVENTURE, FIRST_LEADER, FIRST_SUPERPROJECT, Space
from anachrony_env.rules.vocabulary import Do
from anachrony_env.rules.warp import amount_on_tile, water_to_warp

# The moves whose words need no context: a template, and the names of its argument.
_PLAIN: dict[Act, tuple[str, tuple[str, ...]]] = {
    Act.PASS: ("{}", ("Pass",)),
    Act.HYDROCORES: ("{} 1 Energy Core", ("Sell", "Buy")),
    Act.BUILD: ("Build {}", tuple(map(card_name, range(len(names.TILES))))),
    Act.DECK: ("Draw from the {} deck", names.ADVENTURE_DECKS),
    Act.UPGRADE: ("Fit 1 {}", terms.ASSETS),
    Act.ENLIST: ("Enlist Guardian {}", tuple(str(slot + 1) for slot in range(names.GUARDIANS))),
    Act.SPEND: ("Take range {}", tuple(map(str, range(names.ERAS)))),
    Act.FINISH_POWER_UP: ("{}", ("Finish powering up",)),
    Act.WITH: ("Place {}", tuple(map(one, terms.WORKERS))),
    Act.LEADER: ("Choose {} as Leader", terms.titles(names.LEADERS)),
    Act.CAPITAL: ("Take the {} Action", terms.CAPITAL_ACTIONS),
    Act.DISCOUNT: ("Pay 1 {} less", terms.ASSETS),
    Act.SPEND_BREAKTHROUGH: ("Spend the {}", terms.BREAKTHROUGHS),
    Act.PLACE_SUPERPROJECT: ("Put it on {} and the next", terms.SPOTS),
    Act.RECRUIT: ("Recruit {}", tuple(map(one, terms.WORKERS))),
    Act.SET_SHAPE: ("Set the shape die to {}", terms.SHAPES),
    Act.SET_ICON: ("Set the icon die to {}", terms.ICONS),
    Act.TAKE_BREAKTHROUGH: ("Take the {}", terms.BREAKTHROUGHS),
    Act.REROLL: ("Reroll the {} die", ("shape", "icon")),
    Act.TAKE: ("Take 1 {}", terms.ASSETS),
    Act.PAY: ("Pay 1 {}", terms.ASSETS),
    Act.LOSE_ACTIVE: ("Lose an Active {}", terms.WORKERS),
    Act.LOSE_TIRED: ("Lose a Tired {}", terms.WORKERS),
    Act.RECEIVE: ("Power up {}", tuple(map(one, terms.SUITS))),
    Act.FOCUS: ("Focus on Era {}", tuple(map(str, range(names.ERAS)))),
    Act.REPAY: ("Repay the {} tile", terms.WARP_TILES),
    Act.REPAY_GUARDIAN: ("{}", ("Repay the Exosuit tile with a Guardian",)),
    Act.PLACE_ANOMALY: ("Put the Anomaly on {}", terms.SPOTS),
    Act.REMOVE_ANOMALY: ("Remove the Anomaly from {}", terms.SPOTS),
    Act.PLACE_FIRST: ("Place the {} tile first", terms.WARP_TILES),
    Act.DRAFT_CONDITION: (
        "Draft {}",
        tuple(map(cards.condition_name, range(len(names.CONDITIONS)))),
    ),
}
# The piece that a move's name speaks of, by its argument.
_NAMED_PIECES = {
    **dict.fromkeys((Act.TAKE, Act.PAY, Act.UPGRADE), terms.ASSETS),
    **dict.fromkeys((Act.RECRUIT, Act.LOSE_ACTIVE, Act.LOSE_TIRED), terms.WORKERS),
    **dict.fromkeys((Act.TAKE_BREAKTHROUGH, Act.SPEND_BREAKTHROUGH), terms.BREAKTHROUGHS),
    **{act: (POWERED[suit],) * len(Power) for suit, act in enumerate(POWER_UP_ACTS)},
    **dict.fromkeys((Act.PLACE_ANOMALY, Act.REMOVE_ANOMALY), ("Anomaly",) * len(names.SPOTS)),
    Act.RECEIVE: POWERED,
    Act.HYDROCORES: ("Energy Core",) * 2,
    Act.ENLIST: ("Guardian",) * names.GUARDIANS,
}
_BOUGHT = {Act.BUILD, Act.DECK, Act.ENLIST, *POWER_UP_ACTS}
"""Their price follows their name: "for 2 Titanium"."""
_PAYMENTS = {Act.PAY, Act.LOSE_ACTIVE, Act.LOSE_TIRED, Act.SPEND_BREAKTHROUGH}
_PLACES = {
    Act.PASS: "Done",
    Act.SKIP: "Done",
    Act.FINISH_POWER_UP: "Done",
    Act.LEADER: "Leaders",
    **dict.fromkeys(POWER_UP_ACTS, "Exosuit slots"),
    Act.HYDROCORES: "Leader",
    Act.SET_SHAPE: "Shape die",
    Act.SET_ICON: "Icon die",
    Act.TAKE_BREAKTHROUGH: "Breakthroughs",
    Act.SPEND_BREAKTHROUGH: "Breakthroughs",
    **dict.fromkeys((Act.WITH, Act.LOSE_ACTIVE, Act.LOSE_TIRED, Act.RECRUIT), "Workers"),
    **dict.fromkeys((Act.TAKE, Act.PAY, Act.DISCOUNT, Act.UPGRADE), "Resources"),
    **dict.fromkeys((Act.FOCUS, Act.REPAY, Act.RETRIEVE, Act.PLACE_FIRST), "Timeline"),
    **dict.fromkeys((Act.PLACE_SUPERPROJECT, Act.PLACE_ANOMALY, Act.GIVE_UP), "Player board"),
    **dict.fromkeys((Act.DRAFT_ASSETS, Act.DRAFT_CONDITION), "Hand"),
    **dict.fromkeys((Act.DECK, Act.ATTEMPT), "Adventure"),
    Act.REMOVE_ANOMALY: "Player board",
    Act.REPAY_GUARDIAN: "Timeline",
    Act.ENLIST: "Guardians",
}


def _parts(game: Game, move: int) -> tuple[Act, int]:
    if as_integer(move) not in game.legal_actions():
        raise game.refusal(move)
    return Act(ACT_OF[move]), ARG_OF[move]


def move_text(game: Game, move: int) -> str:
    """A move that is legal now, with what it will cost and give.

    Such as "Build Life Support 301 for 2 Titanium (gain 3 Water)".
    """
    return text_and_preview(game, move)[0]


def text_and_preview(game: Game, move: int) -> tuple[str, Preview]:
    """`move_text`, with the `move_preview` that it was made from."""
    name = move_name(game, move)
    if game.is_chance:
        return name, Preview()
    if _is_named_by_result(game, move):
        name, result = sentence(str(preview(game, move))) or name, Preview()
    else:
        result = move_preview(game, move, name)
    return _with_result(game, move, name, result), result


def _with_result(game: Game, move: int, name: str, result: Preview) -> str:
    act = ACT_OF[move]
    if act in _BOUGHT:
        name += f" for {listing((amount for _, amount in result.costs), 'free')}"
        result = replace(result, costs=())
    effects = str(result) or "to no effect" * (act == Act.USE)
    if (result.costs and act in _PAYMENTS) or (effects and act == Act.WARP):
        effects = f"also {effects}"
    notes = listing(filter(None, [turning_point(game, move), effects]), "")
    if not notes:
        return name
    return f"{name[:-1]}, {notes})" if name.endswith(")") else f"{name} ({notes})"


def move_preview(game: Game, move: int, name: str) -> Preview:
    """What a player's move costs and gives beyond what its `name` says."""
    pieces = _NAMED_PIECES.get(Act(ACT_OF[move]))
    return preview(game, move, name, pieces[ARG_OF[move]] if pieces else "")


def _is_named_by_result(game: Game, move: int) -> bool:
    is_amount = ACT_OF[move] == Act.ACCEPT and game.state.task.kind in (Do.GAIN, Do.LOSE)
    return is_amount or ACT_OF[move] == Act.DEAL


def move_name(game: Game, move: int) -> str:
    """A legal move without its price, for a log that goes on to say what happened."""
    act, arg = _parts(game, move)
    if game.is_chance:
        return chance.chance_text(game, move)
    box, task = game.box, game.state.task
    me = game.state.players[task.seat]
    match act:
        case Act.WARP:
            return f"Warp {warp_text(game, arg)}"
        case _ if _is_named_by_result(game, move):
            return sentence(str(preview(game, move, with_rest=False))) or "Accept, to no effect"
        case Act.SKIP if task.kind == Do.PAY_EXPERIMENT:
            worker = box.doomsday.experiments[_experiment_in_focus(game)].or_worker
            return f"Keep the {terms.WORKERS[worker]}"
        case Act.SKIP:
            return f"Skip: do not {deed_text(game)}{source_text(game)}"
        case Act.ACCEPT:
            return sentence(pending_effect(game))
        case Act.PLACE:
            text = f"{terms.space_place(SPACE_OF[arg])} with {one(terms.ACTORS[ACTOR_OF[arg]])}"
            return f"{text} ({note})" if (note := space_note(game, SPACE_OF[arg])) else text
        case Act.USE:
            return f"{'Copy' if task.kind == Do.COPY_ACTION else 'Use'} {card_name(arg)}"
        case Act.POWER_UP_EXOSUIT | Act.POWER_UP_GUARDIAN:
            return f"Power up {one(terms.SUITS[POWER_UP_ACTS.index(act)])}"
        case Act.RETRIEVE:
            return f"Take back the {terms.WARP_TILES[arg]} tile from Era {me.warps[arg]}"
        case Act.GIVE_UP:
            return f"Give up {card_name(me.spots[arg].tile)} instead"
        case Act.ATTEMPT:
            power = box.pioneers.adventures[arg].power
            return f"Attempt {title(names.ADVENTURES[arg])} (Power {power})"
        case Act.DRAFT_ASSETS:
            return f"Draft {cards.asset_card_text(box, arg)}"
    template, nouns = _PLAIN[act]
    return template.format(nouns[arg])


def line_text(game: Game, moves: Iterable[int]) -> str:
    """Some moves in a row, such as "Mine with an Engineer (upper hex) > Take 1 Gold"."""
    game = game.clone()
    told = []
    for move in moves:
        told.append(move_name(game, move))
        game.step(move)
    runs = ((text, len([*same])) for text, same in groupby(told))
    return " > ".join(text + f" ({times} times)" * (times > 1) for text, times in runs)


def warp_text(game: Game, choice: int) -> str:
    """One of the sets of Warp tiles."""
    tiles = tiles_in(choice)
    goods = [counted(amount_on_tile(game.box, tile), terms.WARP_TILES[tile]) for tile in tiles]
    water = water_to_warp(game.box, choice)
    return (" and ".join(goods) or "nothing") + (f", paying {water} Water" if water else "")


def hex_notes(game: Game, space: int, brief: bool = False) -> list[str]:
    """What a hex costs and adds to its Action."""
    box, tile = game.box, game.state.hexes[space].collapsing
    if tile != NONE:
        return ["collapsing: " * (not brief) + cards.collapsing_text(box, tile, brief)]
    notes = [f"pay {water} Water"] if (water := box.main.hex_water[space]) else []
    if space == Space.COUNCIL_LEFT:
        notes.append("First Player")
    if space >= Space.MINE_UPPER:
        notes.append(f"+1 {terms.ASSETS[box.main.mine_resources[space - Space.MINE_UPPER]]}")
    return notes


def space_note(game: Game, space: int) -> str:
    """Which hex or Experiment a placement takes."""
    if space == Space.EXPERIMENT:
        return title(names.EXPERIMENTS[_experiment_in_focus(game)])
    return f"{terms.hex_name(space)} hex" if space < len(names.HEXES) else ""


def _experiment_in_focus(game: Game) -> int:
    return game.state.doomsday.experiments[game.state.players[game.seat].focus - 1]


def is_free_action(game: Game, move: int) -> bool:
    me = game.state.players[game.seat]
    is_use = ACT_OF[move] == Act.USE
    return is_use and action_of(game.state, game.box, me, ARG_OF[move]).use == Use.FREE


def move_place(game: Game, move: int) -> str:
    """Where on the table a legal move happens, such as "Mine". Menus group their moves by it."""
    act, arg = _parts(game, move)
    if act == Act.PLACE:
        return terms.space_place(SPACE_OF[arg])
    if act == Act.USE:
        return "Free Actions" if is_free_action(game, move) else "Player board"
    if act == Act.BUILD:
        row = arg // names.BUILDINGS_PER_ROW
        return terms.ROWS[row] if arg < FIRST_SUPERPROJECT else "Superproject"
    if act == Act.WARP:
        return ("No Warp", "One Warp tile", "Two Warp tiles")[len(tiles_in(arg))]
    return "Chance" if game.is_chance else _PLACES.get(act, "Choices")


def move_help(game: Game, move: int) -> str:
    """The text of the card or space that a legal move concerns. It may be empty."""
    act, arg = _parts(game, move)
    if act == Act.LEADER and not leaders_have_abilities(game):
        return f"{title(names.LEADERS[arg])} (Leader). No ability in this game."
    first_card = {Act.BUILD: 0, Act.LEADER: FIRST_LEADER, Act.ATTEMPT: FIRST_ADVENTURE}.get(act)
    if first_card is not None:
        return cards.card_text(game.box, first_card + arg)
    if act == Act.PLACE:
        space = SPACE_OF[arg]
        if space == Space.EXPERIMENT:
            return cards.experiment_text(game.box, _experiment_in_focus(game))
        is_collapsing = space < len(names.HEXES) and game.state.hexes[space].collapsing != NONE
        tile = f" This hex is {hex_notes(game, space)[0]}." if is_collapsing else ""
        return cards.space_help(game, space) + tile
    if act == Act.DRAFT_CONDITION:
        return cards.condition_text(game.box, arg)
    if act in (*POWER_UP_ACTS, Act.FINISH_POWER_UP):
        return slots_help(game)
    if act == Act.HYDROCORES:
        return cards.card_text(game.box, FIRST_LEADER + game.state.players[game.seat].leader)
    card = arg if act == Act.USE else game.state.task.card
    return "" if card == NONE or game.is_chance else cards.owned_card_text(game, game.seat, card)


def _is_free_power_up(move: int) -> bool:
    return ACT_OF[move] in POWER_UP_ACTS and ARG_OF[move] == Power.NOTHING


def grouped_moves(game: Game) -> dict[str, list[int]]:
    """The legal moves by `move_place`. A free Power up is first, and passing and skipping last."""
    groups: dict[str, list[int]] = {}
    for move in sorted(game.legal_actions(), key=lambda move: not _is_free_power_up(move)):
        groups.setdefault(move_place(game, move), []).append(move)
    return dict(sorted(groups.items(), key=lambda group: group[0] == "Done"))
