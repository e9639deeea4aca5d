"""Refuse overrides that are well formed, but could hang a game or leave it with no legal move."""

from collections import Counter
from collections.abc import Iterable

from anachrony_env.components.fingerprint import describe, effects_of
from anachrony_env.components.keys import Place, place_of
from anachrony_env.errors import ComponentError
from anachrony_env.native.record import NONE
from anachrony_env.rules import names
from anachrony_env.rules.box import Action, Box, ChronobotBoard, Cost, Effect, Script, Use
from anachrony_env.rules.names import Asset, Fate
from anachrony_env.rules.solo.chronossus.turns import needs_exosuit
from anachrony_env.rules.solo_names import CHRONOBOT_SPACES, FIRST_SLOT, TOKENS, Command
from anachrony_env.rules.vocabulary import MENU_START, Do, Good

MAX_REPEATS = 6
"""The most of anything that is resolved one at a time, which keeps the pending work bounded."""

_ONE_AT_A_TIME = {Good.EXOSUIT, *(good for good in Good if good > Good.VP)}
# Verbs with a price of their own. Their legality does not allow for a second price before it.
_SELF_PRICED = {
    Do.PAY_SUPPLY,
    Do.FOCUS_FOR_WATER,
    Do.FOCUS_FOR_RESOURCES,
    Do.COPY_ACTION,
    Do.PLACE_ON_MAIN_BOARD,
    Do.PLACE_ON_PLAYER_BOARD,
}
_WATER_PRICED = {Do.CAPITAL_ACTION, Do.UPGRADE_POWER}
# The Actions that work both as Worker Actions and as Free Actions.
_EITHER_USE = {"buildings", "supply", "power_upgrade", "sensor_upgrade"}


def check_overrides(box: Box, printed: Box, keys: Iterable[str]) -> None:
    """Check each overridden key of `box` against the `printed` values."""
    for key in keys:
        try:
            _check(key, box, printed)
        except ComponentError as error:
            raise ComponentError(f"{key}: {error}") from None


def _require(condition: object, message: str) -> None:
    if not condition:
        raise ComponentError(message)


def _check(key: str, box: Box, printed: Box) -> None:
    place, parts = place_of(key), key.split(".")
    if {"action", "actions", "power_upgrade", "sensor_upgrade"} & {*parts[:-1]}:
        # A key of side A reaches the B sides too, whose Actions may differ.
        for offset in place_of(key.rpartition(".")[0]).offsets:
            action = Place(Action, (offset,))
            _check_action(action.read(box), action.read(printed), parts, printed)
    if place.spec is Script:
        _check_script(effects_of(place.read(box)), effects_of(place.read(printed)), parts)
    match parts:
        case ["deals", menu, deal, _] if _is_free(
            place_of(f"deals.{menu}.{deal}.cost").read(printed)
        ):
            _check_free_deal(place, box)
        case ["superprojects", _, "cost"]:
            _require(not place.read(box).commons, "a Superproject's cost must name its Resources")
        case ["recruit_cards", number]:
            _require(any(box.recruit_cards[int(number) - 1]), "a pool card needs a Worker")
        case ["evacuations", name, "reward_per"]:
            quotas = box.evacuations[names.EVACUATIONS.index(name)].reward_per
            amounts = [quota.amount for quota in quotas if quota.count != NONE]
            _require(amounts and all(amounts), "a set needs at least 1 of each thing in it")
        case ["main", "shape_die"]:
            shown = {*box.main.shape_die}
            _require(len(shown) == len(names.Shape), "rerolls end only if it shows every shape")
        case ["main", "icon_die"]:
            shown = {*box.main.icon_die}
            _require(shown >= {*range(names.ANY_ICON)}, "rerolls end only if it shows every icon")
        case ["main", "breakthrough_copies"] | ["starting_asset_draft", *_]:
            _check_starting_breakthroughs(box)
        case ["chronobot", "token_starts"] | ["chronobot", "spaces", _, "next"]:
            _check_tokens(box.chronobot)
        case ["revised_chronobot", "token_starts", _]:
            starts = {*box.revised_chronobot.token_starts}
            _require(len(starts) == len(TOKENS), "two tokens start on one space")
        case ["revised_chronobot", "short_loop" | "long_loop" as name]:
            others = [c for c in getattr(box.revised_chronobot, name) if c != Command.REBOOT]
            _require(len(others) > 2, "a loop needs three spaces that are not Reboot")
        case ["chronossus", "loops", token]:
            _check_loop(list(box.chronossus.loops[TOKENS.index(token)]))
        case ["doomsday", "experiments", name, "or_worker"]:
            card = printed.doomsday.experiments[names.EXPERIMENTS.index(name)]
            _require(card.or_worker != NONE, "this card has no choice of cost, and cannot gain one")


def _is_free(cost: Cost) -> bool:
    return not any(bytes(cost))


def _check_free_deal(place: Place, box: Box) -> None:
    """A menu of free deals is entered unchecked, so each of them must stay possible."""
    if place.spec is Cost:
        _require(_is_free(place.read(box)), "this deal must stay free; price its Action instead")
        return
    for effect in effects_of(place.read(box)):
        _require(
            effect.optional or (effect.kind, effect.what) != (Do.LOSE, Good.PARADOX),
            "this deal must stay possible with no Paradox; write 'may lose'",
        )


def _check_action(action: Action, printed: Action, parts: list[str], printed_box: Box) -> None:
    if printed.use == Use.NEVER:
        _require(bytes(action) == bytes(printed), "this card has no Action, and cannot gain one")
    elif parts[-1] == "use":
        _require(action.use != Use.NEVER, "a card cannot lose its Action")
        _require(
            action.use == printed.use or _EITHER_USE & {*parts},
            f"this must stay a {Use(printed.use).name.title()} Action",
        )
    elif parts[-1] == "fate":
        _require(
            (action.fate == Fate.SPENT) == (printed.fate == Fate.SPENT),
            "sealing an Anomaly spends its Worker, and no other Action does",
        )
    elif parts[-1] == "cost":
        for effect in effects_of(action.script):
            _check_price(action.cost, effect, printed_box)


def _check_price(cost: Cost, effect: Effect, printed: Box) -> None:
    deals = (
        range(MENU_START[effect.what], MENU_START[effect.what + 1])
        if effect.kind == Do.CHOOSE
        else ()
    )
    if effect.kind in _SELF_PRICED or not all(_is_free(printed.deals[d].cost) for d in deals):
        _require(_is_free(cost), f"{describe(effect)!r} has its own price, so this must stay free")
    if effect.kind in _WATER_PRICED:
        only_water = sum(bytes(cost)) == cost.assets[Asset.WATER]
        _require(only_water, f"only Water can be paid before {describe(effect)!r}")


def _is_plain(effect: Effect) -> bool:
    return effect.kind in (Do.GAIN, Do.LOSE)


def _check_script(effects: list[Effect], printed: list[Effect], parts: list[str]) -> None:
    unused = (effect for effect in printed if not _is_plain(effect))
    obstacle = ""
    for effect in effects:
        text = repr(describe(effect))
        _require(effect.amount > 0, f"{text} needs an amount of at least 1")
        if not _is_plain(effect) or effect.what in _ONE_AT_A_TIME:
            _require(effect.amount <= MAX_REPEATS, f"{text} is above the limit of {MAX_REPEATS}")
        if _is_plain(effect):
            _require(effect.what != NONE, f"{text} names no good")
            _require((effect.kind, effect.what) != (Do.GAIN, Good.WORKER), f"{text} needs a type")
            if effect.kind == Do.LOSE or effect.what in (Good.PARADOX, Good.BREAKTHROUGH):
                obstacle = text
            continue
        # Each match uses up the printed effects before it, which keeps their number and order.
        model = next((other for other in unused if _form(other) == _form(effect)), None)
        if model is None:
            allowed = [describe(other) for other in printed if not _is_plain(other)]
            raise ComponentError(
                f"{text} is not allowed here; besides gain and lose, this takes "
                + (f"only {allowed}, in that order" if allowed else "nothing")
            )
        _require(effect.amount == model.amount or _is_sized(effect), f"{text} takes no amount")
        _require(effect.optional or not obstacle, f"{obstacle} could block {text}; put it after")
    _check_purpose(effects, printed, parts)


def _form(effect: Effect) -> tuple[int, int, bool]:
    return effect.kind, effect.what, effect.optional


def _is_sized(effect: Effect) -> bool:
    has_bonus = effect.kind in (Do.CONSTRUCT, Do.RECRUIT) and effect.what != NONE
    return has_bonus or effect.kind in (Do.FOCUS, Do.RETRIEVE_WARP)


def _check_purpose(effects: list[Effect], printed: list[Effect], parts: list[str]) -> None:
    """The effects that the rules rely on to be there, or not to be."""
    if parts[0] == "collapsing_tiles":
        _require(
            effects and _form(effects[0]) == _form(printed[0]),
            f"a Collapsing Capital tile must start with its Action, {describe(printed[0])!r}",
        )
    if "seal_anomaly" in parts:
        # Sealing has no limit for each Era, so only the supply of Anomalies ends it.
        forms = {(effect.kind, effect.what) for effect in effects}
        _require((Do.GAIN, Good.PARADOX) not in forms, "sealing must not lead to a new Anomaly")
        _require(
            parts[0] == "deals" or (Do.REMOVE_ANOMALY, NONE) in forms,
            "sealing must remove the Anomaly",
        )


def _check_starting_breakthroughs(box: Box) -> None:
    drafted = sum(card.breakthroughs for card in box.draft_cards)
    drafted += box.draft_base.breakthroughs * names.MAX_SEATS
    supply = box.main.breakthrough_copies * len(names.BREAKTHROUGHS)
    _require(drafted <= supply, f"the draft can give {drafted} Breakthroughs, but {supply} exist")


def _check_loop(loop: list[int]) -> None:
    """The Chronossus passes only on an Action that needs an Exosuit, so each loop needs one."""
    spaces = [space for space in loop if space != NONE]
    _require(spaces and loop[: len(spaces)] == spaces, "only the last steps can be none")
    _require(spaces[0] < FIRST_SLOT, "a token cannot start on an Action tile")
    _require(
        any(space < FIRST_SLOT and needs_exosuit(space) for space in spaces),
        "a loop needs an Action that takes an Exosuit",
    )


def _check_tokens(board: ChronobotBoard) -> None:
    """A third token on a space moves on, so each loop needs a space for every two that reach it."""
    _require(max(Counter(board.token_starts).values()) <= 2, "three tokens start on one space")
    loops = Counter(_loop_from(start, board) for start in board.token_starts)
    for loop, tokens in loops.items():
        spaces = ", ".join(CHRONOBOT_SPACES[space] for space in sorted(loop))
        _require(tokens <= 2 * len(loop), f"{tokens} tokens would circle {spaces} for ever")


def _loop_from(space: int, board: ChronobotBoard) -> frozenset[int]:
    trail: list[int] = []
    while space not in trail:
        trail.append(space)
        space = board.spaces[space].next
    return frozenset(trail[trail.index(space) :])
