"""Each legal move in the game's words, with its place on the table and the card that it names."""

from anachrony_env.game import Game
from anachrony_env.native.record import NONE
from anachrony_env.render.words import cards, chance, terms
from anachrony_env.render.words.decisions import pending_effect
from anachrony_env.render.words.effects import deal_text, outcome_text
from anachrony_env.render.words.terms import card_name, cost_text, counted, one, sentence, title
from anachrony_env.rules import names, power_up
from anachrony_env.rules.box import Cost, Use
from anachrony_env.rules.construct import free_discounts, write_price
from anachrony_env.rules.evacuation import evacuation_vp
from anachrony_env.rules.holdings import action_of, board_of, perk
from anachrony_env.rules.modules import upgrades
from anachrony_env.rules.moves import (
    ACT_OF,
    ACTOR_OF,
    ARG_OF,
    POWER_UP_ACTS,
    SPACE_OF,
    WARP_FIRST,
    WARP_SECOND,
    Act,
    Power,
)
from anachrony_env.rules.names import FIRST_ADVENTURE, FIRST_LEADER, FIRST_SUPERPROJECT, Space
from anachrony_env.rules.player_board import supply_cost
from anachrony_env.rules.vocabulary import Bonus, Do, Perk
from anachrony_env.rules.warp import amount_on_tile, water_to_warp
from anachrony_env.runtime.arguments import as_integer

# The moves whose words need no context: a template, and the names of its argument.
_PLAIN: dict[Act, tuple[str, tuple[str, ...]]] = {
    Act.PASS: ("{}", ("Pass",)),
    Act.SKIP: ("{}", ("Skip",)),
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
    """What a move that is legal now does, such as "Build Lab 404 for 1 Uranium, 2 Titanium"."""
    act, arg = _parts(game, move)
    if game.is_chance:
        return chance.chance_text(game, move)
    state, box, task = game.state, game.box, game.state.task
    me = state.players[task.seat]
    match act:
        case Act.SKIP if task.kind == Do.PAY_EXPERIMENT:
            printed = box.doomsday.experiments[_experiment_in_focus(game)]
            return f"Keep the {terms.WORKERS[printed.or_worker]}, and pay {cost_text(printed.cost)}"
        case Act.ACCEPT:
            return sentence(pending_effect(game))
        case Act.PLACE:
            return _placement(game, SPACE_OF[arg], ACTOR_OF[arg])
        case Act.USE:
            return _use(game, arg)
        case Act.DEAL:
            return sentence(deal_text(box, arg)) or "Take nothing"
        case Act.POWER_UP_EXOSUIT | Act.POWER_UP_GUARDIAN:
            return _power_up(game, POWER_UP_ACTS.index(act), arg)
        case Act.HYDROCORES:
            return f"{('Sell', 'Buy')[arg]} 1 Energy Core for {box.main.hydrocore_water} Water"
        case Act.WARP:
            return f"Warp {warp_text(game, arg)}"
        case Act.BUILD if task.kind == Do.BUILD_FREE:
            return f"Build {card_name(arg)} for free"
        case Act.BUILD:
            cost = Cost.blank()
            write_price(cost, state, box, me, arg, task.amount, task.what, task.worker)
            off = free_discounts(me, task.amount, task.what)
            return f"Build {card_name(arg)} for {cost_text(cost)}" + f", less {off} T/U/G" * bool(
                off
            )
        case Act.TAKE_BREAKTHROUGH if task.kind == Do.RESEARCH and task.what != Bonus.SET_DIE:
            return f"Take the {terms.BREAKTHROUGHS[arg]} for {perk(me, Perk.BUY_DIE)} Water"
        case Act.SPEND:
            good = "Water" if task.kind == Do.FOCUS_FOR_WATER else "T/U/G"
            return f"Pay {arg} {good} for range {arg}"
        case Act.RETRIEVE:
            return f"Take back the {terms.WARP_TILES[arg]} tile from Era {me.warps[arg]}"
        case Act.GIVE_UP:
            return f"Give up {card_name(me.spots[arg].tile)} instead"
        case Act.DECK:
            water = box.pioneers.deck_water[arg]
            return f"Draw from the {names.ADVENTURE_DECKS[arg]} deck for {water} Water"
        case Act.ATTEMPT:
            power = box.pioneers.adventures[arg].power
            return f"Attempt {title(names.ADVENTURES[arg])} (Power {power})"
        case Act.UPGRADE:
            slot = upgrades.slot_for(state, box, task.seat, arg)
            power = box.pioneers.upgrades[me.path].slots[slot].power
            return f"Fit 1 {terms.ASSETS[arg]} for +{power} Power"
        case Act.ENLIST:
            return f"Enlist Guardian {arg + 1} for {cost_text(box.guardians.costs[arg])}"
        case Act.DRAFT_ASSETS:
            return f"Draft {cards.asset_card_text(box, arg)}"
    template, nouns = _PLAIN[act]
    return template.format(nouns[arg])


def warp_text(game: Game, choice: int) -> str:
    """One of the sets of Warp tiles."""
    tiles = [tile for tile in (WARP_FIRST[choice], WARP_SECOND[choice]) if tile != NONE]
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


def _placement(game: Game, space: int, actor: int) -> str:
    notes = []
    if space < len(names.HEXES):
        notes = [f"{terms.hex_name(space)} hex", *hex_notes(game, space)]
    elif space == Space.EVACUATE:
        notes = [f"{evacuation_vp(game.state, game.box, game.seat)} VP"]
    elif space == Space.EXPERIMENT:
        notes = [title(names.EXPERIMENTS[_experiment_in_focus(game)])]
    text = f"{terms.space_place(space)} with {one(terms.ACTORS[actor])}"
    return f"{text} ({', '.join(notes)})" if notes else text


def _experiment_in_focus(game: Game) -> int:
    return game.state.doomsday.experiments[game.state.players[game.seat].focus - 1]


def _use(game: Game, card: int) -> str:
    state, box, me = game.state, game.box, game.state.players[game.seat]
    outcome = outcome_text(box, action_of(state, box, me, card))
    if card == names.SUPPLY:
        cost = supply_cost(state, box, me)
        outcome = outcome.replace("the Water shown at your Morale", f"{cost} Water")
    verb = "Copy" if state.task.kind == Do.COPY_ACTION else "Use"
    return f"{verb} {card_name(card)} ({outcome})"


def _power_up(game: Game, suit: int, payment: int) -> str:
    text, me = f"Power up {one(terms.SUITS[suit])}", game.state.players[game.seat]
    if payment == Power.NOTHING:
        return f"{text} for free"
    slots = board_of(game.state, game.box, me).slots
    price = power_up.price(slots[power_up.slot_for(game.state, game.box, me, payment)], payment)
    return f"{text} for {counted(price, title(Power(payment).name))}"


def _slots_text(game: Game) -> str:
    me = game.state.players[game.seat]
    board = board_of(game.state, game.box, me)
    empty = sum(power_up.is_open(game.state, me, slot, n) for n, slot in enumerate(board.slots))
    water = board.empty_slot_water
    return (
        "Exosuit slots. A Worker needs a powered Exosuit to act on the Main board."
        f" Empty slots: {empty}"
        + f", and each gives {water} Water if it stays empty" * bool(water)
        + "."
    )


def move_place(game: Game, move: int) -> str:
    """Where on the table a legal move happens, such as "Mine". Menus group their moves by it."""
    act, arg = _parts(game, move)
    if act == Act.PLACE:
        return terms.space_place(SPACE_OF[arg])
    if act == Act.USE:
        action = action_of(game.state, game.box, game.state.players[game.seat], arg)
        return "Free Actions" if action.use == Use.FREE else "Player board"
    if act == Act.BUILD:
        row = arg // names.BUILDINGS_PER_ROW
        return terms.ROWS[row] if arg < FIRST_SUPERPROJECT else "Superproject"
    if act == Act.WARP:
        tiles = (WARP_FIRST[arg] != NONE) + (WARP_SECOND[arg] != NONE)
        return ("No Warp", "One Warp tile", "Two Warp tiles")[tiles]
    return "Chance" if game.is_chance else _PLACES.get(act, "Choices")


def move_help(game: Game, move: int) -> str:
    """The text of the card or space that a legal move concerns. It may be empty."""
    act, arg = _parts(game, move)
    first_card = {Act.BUILD: 0, Act.LEADER: FIRST_LEADER, Act.ATTEMPT: FIRST_ADVENTURE}.get(act)
    if first_card is not None:
        return cards.card_text(game.box, first_card + arg)
    if act == Act.PLACE:
        space = SPACE_OF[arg]
        if space == Space.EXPERIMENT:
            return cards.experiment_text(game.box, _experiment_in_focus(game))
        return cards.space_text(game.box, space)
    if act == Act.DRAFT_CONDITION:
        return cards.condition_text(game.box, arg)
    if act in (*POWER_UP_ACTS, Act.FINISH_POWER_UP):
        return _slots_text(game)
    if act == Act.HYDROCORES:
        return cards.card_text(game.box, FIRST_LEADER + game.state.players[game.seat].leader)
    card = arg if act == Act.USE else game.state.task.card
    return "" if card == NONE or game.is_chance else cards.owned_card_text(game, game.seat, card)


def grouped_moves(game: Game) -> dict[str, list[int]]:
    """The legal moves by `move_place`, with passing and skipping last."""
    groups: dict[str, list[int]] = {}
    for move in game.legal_actions():
        groups.setdefault(move_place(game, move), []).append(move)
    return dict(sorted(groups.items(), key=lambda group: group[0] == "Done"))
