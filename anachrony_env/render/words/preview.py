"""What a move will really cost and give, found by playing it on a copy.

The copy follows only the work that the move itself brings about. It tries every way to pay, names
the larger choices without making them, and neither rolls a die nor turns a card. If the move leaves
no choice, the copy also does what is left of the Action, as far as the player has no say in it.
"""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import chain

from anachrony_env.game import Game
from anachrony_env.native.record import NONE
from anachrony_env.render.steps import TaskStep, first_step, next_step, with_next_task
from anachrony_env.render.words import changes, terms
from anachrony_env.render.words.changes import Deed
from anachrony_env.render.words.decisions import deed_text, pending_effect
from anachrony_env.render.words.ranges import amounts_in_common
from anachrony_env.render.words.warps import goods_on_tiles, openings
from anachrony_env.rules.moves import ACT_OF, ARG_OF, Act, move_of
from anachrony_env.rules.names import Fate
from anachrony_env.rules.state import Task
from anachrony_env.rules.vocabulary import DECISIONS, FIRST_CHANCE, Do, Good, Menu

MOTIVATED = "keep the Worker Motivated"
SWAPS = ("make a swap", "may make another swap")

_TRIED_EVERY_WAY = {
    Do.PICK_RESOURCE,
    Do.PAY_RESOURCE,
    Do.LOSE_WORKER,
    Do.PICK_EXOSUIT,
    Do.SPEND_BREAKTHROUGH,
    Do.PAY_BREAKTHROUGHS,
    Do.PICK_WORKER,
    Do.DISCOUNT,
    Do.MINE,
    Do.RECRUIT_FROM_CARD,
    Do.UPGRADE_POWER,
    Do.UPGRADE_SENSOR,
    Do.ORDER_WARPS,
}
# The spot makes no difference to the price, and a reward is taken for granted.
_TRIED_ONE_WAY = {Do.PLACE_SUPERPROJECT, Do.PLACE_ANOMALY, Do.REMOVE_ANOMALY, Do.GAIN, Do.LOSE}
_TRIED = _TRIED_EVERY_WAY | _TRIED_ONE_WAY
# The game's own course, which is no part of any player's move.
_COURSE = {Do.WARP, Do.DRAFT, Do.RESOLVE_DRAFT, Do.OPEN_WARP, Do.END_TURN}
_CLOSING = {Act.PASS: "pass", Act.FINISH_POWER_UP: "finish powering up"}
_DRAWN: dict[int, str] = {
    Do.DRAW_BREAKTHROUGH: "random Breakthrough",
    Do.DRAW_RESOURCE: "random T/U/G",
}
_ROLLED: dict[int, str] = {
    Do.ROLL_SHAPE: "roll the shape die",
    Do.ROLL_ICON: "roll the icon die",
    Do.ROLL_ADVENTURE: "roll the Adventure die",
    Do.DRAW_ADVENTURE: "draw {cards}",
}
_FATES = {Fate.MOTIVATED: MOTIVATED, Fate.DIES: "lose the Worker at Clean Up"}


@dataclass(frozen=True)
class Preview:
    """`costs` has the amounts given up, each after its verb: ("pay", "2 Water")."""

    costs: tuple[tuple[str, str], ...] = ()
    gains: tuple[str, ...] = ()
    deeds: tuple[str, ...] = ()
    choices: tuple[str, ...] = ()
    """The choices and rolls that follow."""

    def __str__(self) -> str:
        amounts: dict[str, list[str]] = {}
        for verb, amount in (*self.costs, *(("gain", gain) for gain in self.gains)):
            amounts.setdefault(verb, []).append(amount)
        parts = [*(f"{verb} {', '.join(each)}" for verb, each in amounts.items()), *self.deeds]
        later = ", ".join(self.choices)
        return ", ".join([*parts, f"then {later}"] if parts and later else parts) or later


@dataclass(frozen=True)
class _Way:
    """One way to carry out the move, as far as it has come."""

    game: Game
    is_deal: bool
    """Deals within a deal are only named, as menus may lead to each other in a circle."""
    paid: Counter[str] = field(default_factory=Counter)
    gained: Counter[str] = field(default_factory=Counter)
    deeds: tuple[Deed, ...] = ()
    choices: tuple[str, ...] = ()
    is_exact: bool = True
    """No choice has been left open and no card unturned, so the copy is what the game will be."""
    is_forced: bool = True
    """The player has had no choice since the move, and no die has been rolled."""


def preview(
    game: Game, move: int, name: str = "", named_piece: str = "", with_rest: bool = True
) -> Preview:
    """It leaves out what the move's `name` says already, such as one `named_piece`.

    The rest is what an earlier move brought about, and now follows without a choice.
    """
    if ACT_OF[move] == Act.WARP:
        return _warp_preview(game, ARG_OF[move])
    step = first_step(game, move)
    start = _after(_Way(game, ACT_OF[move] == Act.DEAL), step)
    piece = Counter([named_piece])
    ways = list(_ways(replace(start, paid=start.paid - piece, gained=start.gained - piece), step))
    if with_rest and ways[0].is_forced:
        ways = [_with_rest(ways[0], game.seat)]
    return _summary(ways, name)


def _summary(ways: list[_Way], name: str) -> Preview:
    deeds = dict.fromkeys(chain.from_iterable(way.deeds for way in ways))
    certain = [deed for deed in ways[0].deeds if all(deed in way.deeds for way in ways)]
    possible = [Deed(f"may {deed.text}") for deed in deeds if deed not in certain and deed.is_grave]
    told = [deed for deed in certain + possible if not (deed.subject and deed.subject in name)]
    return Preview(
        _costs(ways),
        tuple(amount for _, amount in amounts_in_common([way.gained for way in ways])),
        tuple(deed.text for deed in told),
        tuple(text for text in max((way.choices for way in ways), key=len) if text not in name),
    )


def _warp_preview(game: Game, choice: int) -> Preview:
    """What the Alternate Timeline's slots add to the tiles, wherever these can land."""
    paid, gained = goods_on_tiles(game, choice)
    ways = [
        replace(way, paid=way.paid - paid, gained=_as_exosuits(way.gained) - gained)
        for step in openings(game, choice)
        for way in _ways(_after(_Way(game, is_deal=False), step), step)
    ]
    tiles = " ".join(f"the {tile} tile" for tile in terms.WARP_TILES)
    return _summary(ways, tiles) if ways else Preview()


def _as_exosuits(gained: Counter[str]) -> Counter[str]:
    """The Exosuit tile may power up a Guardian."""
    exosuit, guardian = changes.POWERED
    return gained + Counter({exosuit: gained[guardian], guardian: -gained[guardian]})


def _with_rest(way: _Way, seat: int) -> _Way:
    while way.game.state.depth:
        task = with_next_task(way.game).state.task
        is_known = task.kind in _TRIED or task.kind >= DECISIONS or way.is_exact
        if task.seat != seat or task.kind in _COURSE or task.kind >= FIRST_CHANCE or not is_known:
            break
        if (step := next_step(way.game)).waits:
            break
        way = _after(way, step)
        if step.move != NONE and (closing := _CLOSING.get(Act(ACT_OF[step.move]))):
            way = replace(way, choices=(*way.choices, f"{closing}, with no other choice"))
    return way


def _costs(ways: list[_Way]) -> tuple[tuple[str, str], ...]:
    paid = amounts_in_common([way.paid for way in ways])
    return tuple((_verb(noun), amount) for noun, amount in paid)


def _verb(noun: str) -> str:
    if noun in (*terms.ASSETS, *terms.BREAKTHROUGHS, *changes.POWERED, "Resource", "Breakthrough"):
        return "pay"
    return {"Anomaly": "remove", "Paradox": "return"}.get(noun, "lose")


def _ways(start: _Way, first: TaskStep) -> Iterator[_Way]:
    floor = first.depth
    # A decision that comes back, as after a Free Action, is no part of the move.
    if start.game.state.depth > floor and _is_again(first.task, start.game.state.stack[floor]):
        floor += 1
    waiting, seen = [start], set()
    while waiting:
        way = waiting.pop()
        if way.game.state.depth <= floor:
            yield way
            continue
        for following in reversed(_go_on(way, floor)):
            # Paying Gold and then Titanium comes to the same as the other way round.
            if (key := (bytes(following.game.state), following.choices)) not in seen:
                seen.add(key)
                waiting.append(following)


def _is_again(task: Task, other: Task) -> bool:
    return task.kind == other.kind and (task.kind != Do.CHOOSE or task.what == other.what)


def _go_on(way: _Way, floor: int) -> list[_Way]:
    pending = with_next_task(way.game)
    task = pending.state.task
    if task.kind >= FIRST_CHANCE:
        return [_without_chance(way, pending, floor)]
    is_tried = task.kind in _TRIED or task.kind >= DECISIONS
    if not is_tried and not way.is_exact:
        return [_left_open(way, pending, _may(task, _any_choice(pending)))]
    step = next_step(way.game)
    if not step.waits:
        return [_after(way, step)]
    game, skip = step.after, move_of(Act.SKIP, 0)
    moves = [move for move in game.legal_actions() if move != skip]
    if is_tried and (not task.optional or _is_reward(task)):
        tried = moves if task.kind in _TRIED_EVERY_WAY else moves[:1]
        return [_after(replace(way, is_forced=False), first_step(game, move)) for move in tried]
    if task.kind == Do.PAY_EXPERIMENT:
        return [_with_either_price(way, game)]
    text = _any_choice(game) if way.is_deal and task.kind == Do.CHOOSE else _choice(game, moves)
    if task.kind == Do.WORLD_COUNCIL and skip in game.legal_actions():
        # Either answer leads on to enlisting, which this one may have made compulsory.
        game = first_step(game, skip).after
        can_enlist = game.state.depth > step.depth and next_step(game).before.state.legal_count
        enlisting = ["may enlist a Guardian"] if can_enlist else []
        return [_left_open(way, step.after, f"may {text}", *enlisting)]
    return [_left_open(way, game, _may(task, text))]


def _with_either_price(way: _Way, game: Game) -> _Way:
    """An Experiment gives the same however it is paid for, so one way stands for all."""
    steps = [first_step(game, move) for move in game.legal_actions()]
    prices = (Preview(_costs([_after(_Way(game, False), step)])) for step in steps)
    either = Deed(" or ".join(dict.fromkeys(map(str, prices))))
    return replace(
        _after(replace(way, deeds=(*way.deeds, either)), steps[0]), paid=way.paid, is_forced=False
    )


def _is_reward(task: Task) -> bool:
    is_relief = task.kind == Do.LOSE and task.what == Good.PARADOX
    return is_relief or task.kind in (Do.GAIN, Do.PICK_RESOURCE, Do.PICK_EXOSUIT, Do.REMOVE_ANOMALY)


def _after(way: _Way, step: TaskStep) -> _Way:
    seat = step.task.seat
    amounts = Counter(changes.amounts(step, seat))
    old, new = step.before.state.players[seat].busy, step.after.state.players[seat].busy
    fates = [Deed(text) for fate, text in _FATES.items() if sum(new[fate]) > sum(old[fate])]
    if step.task.kind == Do.MOVE_TRACKER:
        fates += map(Deed, changes.tracker_moves(step))
    return replace(
        way,
        game=step.after,
        paid=way.paid + -amounts,
        gained=way.gained + +amounts,
        deeds=(*way.deeds, *changes.deeds(step, seat), *fates),
    )


def _left_open(way: _Way, game: Game, *choices: str) -> _Way:
    worded = (text + " again" * (text.removeprefix("may ") in way.choices) for text in choices)
    return replace(way, game=game, choices=(*way.choices, *worded), is_exact=False, is_forced=False)


def _without_chance(way: _Way, pending: Game, floor: int) -> _Way:
    task = pending.state.task
    if task.kind in _ROLLED:
        # All that is left depends on the outcome.
        pending.state.depth = floor
        cards = terms.counted(task.amount, "card")
        return _left_open(way, pending, _ROLLED[task.kind].format(cards=cards))
    if task.kind in _DRAWN:
        way = replace(way, gained=way.gained + Counter({_DRAWN[task.kind]: task.amount}))
    # The next Experiment bears on nothing that is left of a move.
    return replace(way, game=pending, is_exact=way.is_exact and task.kind == Do.REVEAL_EXPERIMENT)


def _may(task: Task, text: str) -> str:
    return f"may {text}" if task.optional and text not in SWAPS else text


def _any_choice(game: Game) -> str:
    """A choice whose options are not known yet."""
    task = game.state.task
    if task.kind == Do.CHOOSE and task.what == Menu.TRADE:
        return SWAPS[task.optional]
    return pending_effect(game) if task.kind in (Do.CHOOSE, Do.FOCUS) else deed_text(game)


def _choice(game: Game, moves: list[int]) -> str:
    task, args = game.state.task, [ARG_OF[move] for move in moves]
    if task.kind == Do.FOCUS:
        return f"move the Focus to Era {terms.alternatives(map(str, args))}"
    if ACT_OF[moves[0]] == Act.CAPITAL:
        actions = terms.alternatives(terms.CAPITAL_ACTIONS[arg] for arg in args)
        return f"copy {actions}" if task.kind == Do.WORLD_COUNCIL else actions
    if task.kind == Do.CHOOSE and task.what != Menu.TRADE:
        previews = (preview(game, move, with_rest=False) for move in moves)
        deals = " or ".join(str(deal) or "take nothing" for deal in previews)
        return "either " * (len(moves) > 1) + deals + f", {task.amount} times" * (task.amount > 1)
    return _any_choice(game)
