"""What each card and tile does, worded from the values in play, so that overrides show."""

from anachrony_env.game import Game
from anachrony_env.native.record import NONE
from anachrony_env.render.words import terms
from anachrony_env.render.words.effects import (
    action_text,
    deal_text,
    perk_texts,
    quota_text,
    quotas_text,
    script_text,
)
from anachrony_env.render.words.terms import card_name, cost_text, listing, sentence, title
from anachrony_env.rules import names
from anachrony_env.rules.box import Box, WarpSlot
from anachrony_env.rules.holdings import action_of
from anachrony_env.rules.names import FIRST_ADVENTURE, FIRST_LEADER, FIRST_SUPERPROJECT, Space
from anachrony_env.rules.vocabulary import MENU_START, Count, Menu

WARP_SLOTS = {
    WarpSlot.BLANK: "blank",
    WarpSlot.GAIN_VP: "+1 VP",
    WarpSlot.GAIN_MORALE: "+1 Morale",
    WarpSlot.LOSE_MORALE: "-1 Morale",
    WarpSlot.GAIN_PARADOX: "+1 Paradox",
    WarpSlot.LOSE_PARADOX: "-1 Paradox",
    WarpSlot.DOUBLE: "double",
}


def ability_text(box: Box, card: int, brief: bool = False) -> str:
    """What a building, Superproject, Leader or kept Adventure does for its owner."""
    printed = box.cards[card]
    parts = [action_text(box, printed.action, brief), *perk_texts(box, printed.perks, brief)]
    if printed.when_built.count:
        when = "Once" if brief else "When built"
        parts.append(f"{when}: {script_text(box, printed.when_built, brief)}")
    if printed.at_clean_up.count:
        parts.append(f"At Clean Up: {script_text(box, printed.at_clean_up, brief)}")
    return ". ".join(sentence(part) for part in parts if part) or "No effect"


def price_text(box: Box, superproject: int, brief: bool = False) -> str:
    blueprint = box.blueprints[superproject - FIRST_SUPERPROJECT]
    shapes = [terms.SHAPES[shape] for shape in blueprint.shapes]
    ways = [" + ".join(shapes if brief else map(terms.one, shapes))]
    if blueprint.breakthrough != NONE:
        ways.insert(0, "the " * (not brief) + terms.BREAKTHROUGHS[blueprint.breakthrough])
    return cost_text(blueprint.cost) + (", " if brief else ", and ") + " or ".join(ways)


def card_text(box: Box, card: int) -> str:
    """The whole of a building, Superproject, Leader or Adventure, starting with its name."""
    name, ability = card_name(card), ability_text(box, card)
    if card < FIRST_LEADER:
        price = f" Costs {price_text(box, card)}." if card >= FIRST_SUPERPROJECT else ""
        return f"{name} ({box.cards[card].vp} VP). {ability}.{price}"
    if card < FIRST_ADVENTURE:
        return f"{name} (Leader). {ability}."
    printed = box.pioneers.adventures[card - FIRST_ADVENTURE]
    lasting = "" if ability == "No effect" else f" Lasting benefit: {ability}."
    return (
        f"{name} (Power {printed.power}). Success: {script_text(box, printed.success)}."
        f" Failure: {script_text(box, printed.failure)}.{lasting}"
    )


def owned_card_text(game: Game, seat: int, card: int) -> str:
    """As `card_text`, and also the Actions printed on a seat's own boards."""
    if card < names.FIRST_BOARD_ACTION:
        return card_text(game.box, card)
    action = action_of(game.state, game.box, game.state.players[seat], card)
    return f"{card_name(card)}. {action_text(game.box, action)}."


def evacuation_terms(box: Box, evacuation: int) -> str:
    printed = box.evacuations[evacuation]
    needs = "nothing" if printed.needs.count == NONE else quota_text(printed.needs)
    per = quotas_text(printed.reward_per).replace(", ", " + ")
    return f"{needs} -> {printed.vp} VP, +{printed.reward_vp} VP per {per}"


def evacuation_text(box: Box, evacuation: int) -> str:
    name = title(names.EVACUATIONS[evacuation])
    return f"{name} (Evacuation). Needs {evacuation_terms(box, evacuation)}."


def condition_name(condition: int) -> str:
    name = title(names.CONDITIONS[condition])
    return name.replace("Occupied Spots", "occupied spots").replace("Range", "range")


def condition_text(box: Box, condition: int) -> str:
    printed = box.conditions[condition]
    counts = title(Count(printed.count).name)
    return f"{condition_name(condition)}. {printed.vp} VP to all who end in the lead on {counts}."


def collapsing_text(box: Box, tile: int, brief: bool = False) -> str:
    """A Collapsing Capital tile's whole Action or, if `brief`, only what it adds."""
    text = script_text(box, box.collapsing_tiles[tile], brief)
    action = terms.CAPITAL_ACTIONS[tile // names.COLLAPSING_TILES_PER_ACTION]
    if not brief or not text.startswith(action):
        return text
    extra = text.removeprefix(action).lstrip(", ").replace(action, f"{action} again")
    return "+" * extra[:1].isdigit() + extra


def experiment_terms(box: Box, experiment: int, brief: bool = False) -> str:
    printed = box.doomsday.experiments[experiment]
    cost = cost_text(printed.cost, "")
    if printed.or_worker != NONE:
        cost += f" or 1 {terms.WORKERS[printed.or_worker]}"
    costs = [cost, script_text(box, printed.script, brief)]
    price = listing(filter(None, ["pay " * bool(costs[0]) + costs[0], costs[1]]), "pay nothing")
    return f"Have {quotas_text(printed.needs)}; {price}"


def experiment_text(box: Box, experiment: int) -> str:
    name, vp = title(names.EXPERIMENTS[experiment]), box.doomsday.experiments[experiment].vp
    return f"{name} ({vp} VP). {experiment_terms(box, experiment)}."


def track_text(box: Box, tracker: int) -> str:
    """What each step of a Doomsday tracker adds to the Trajectory, and scores for each Path."""
    track = box.doomsday.tracks[tracker]
    rows = {f"Trajectory ({'+-'[tracker]})": track.symbols}
    rows |= {
        f"VP for {path}": vp for path, vp in zip(terms.PATHS, track.vp, strict=True) if any(vp)
    }
    steps = (
        f"{name} {'/'.join(map(str, list(row)[: track.length]))}" for name, row in rows.items()
    )
    return f"By step: {listing(steps)}."


def asset_card_text(box: Box, card: int) -> str:
    return f"card {card + 1}: {terms.bundle_text(box.draft_cards[card])}"


def timeline_tile_text(box: Box, tile: int) -> str:
    """An Alternate Timeline tile's Warp slots that are not blank."""
    slots = enumerate(box.alternate_tiles[tile], 1)
    return listing((f"slot {n} {WARP_SLOTS[WarpSlot(s)]}" for n, s in slots if s), "all blank")


def space_text(box: Box, space: int) -> str:
    """What a Main board Action does, and who is good at it."""
    main, place = box.main, terms.space_place(space)
    trades = range(MENU_START[Menu.TRADE], MENU_START[Menu.TRADE + 1])
    bonuses = (
        f"{worker}: {deal_text(box, MENU_START[Menu.RECRUIT_BONUS] + index)}"
        for index, worker in enumerate(terms.WORKERS[:-1])
    )
    if space == Space.TRADE:
        swaps = "; ".join(deal_text(box, deal, brief=True) for deal in trades)
        return f"Trade. One swap, or two with an Administrator: {swaps}."
    if place == "Recruit":
        return (
            f"Recruit. Take a Worker from the pool with its bonus ({'; '.join(bonuses)};"
            " Genius: any of these). No Scientists here, and an Engineer cannot take a Genius."
        )
    text = {
        "Construct": "Build a building on offer, or the Superproject in your Focus. No"
        f" Administrators here. An Engineer pays {main.engineer_discount} Titanium less.",
        "Research": "A Scientist sets one die, rolls the other and takes that Breakthrough.",
        "World Council": "Copy a Capital Action that has no free hex. The left hex also makes"
        " you First Player.",
        "Mine": "Take one Resource from the pool and the hex's own. An Engineer stays Motivated.",
        "Purify Water": f"Gain {main.purify_water} Water, and {main.purify_scientist_water}"
        " more with a Scientist.",
        "Evacuate": "Once, after the Impact, score your Evacuation condition. The last seat to"
        f" do so gets {main.evacuation_penalty} VP less.",
        "Experiment": "Claim the Experiment in your Focus. You may then move a Doomsday tracker.",
        "Adventure": "Draw from a deck, pick a card, and try to reach its Power with a die roll.",
        "Guardian Hex": f"A Guardian pays {box.guardians.hex_water} Water for any Capital Action.",
    }[place]
    return f"{place}. {text}"


def space_help(game: Game, space: int) -> str:
    """`space_text`, with what this game's modules add."""
    enlists = terms.space_place(space) == "World Council" and "guardians" in game.config.modules
    return space_text(game.box, space) + " You may enlist a Guardian too, or instead." * enlists
