"""What one step changed, read off the positions before and after it."""

from collections.abc import Iterator
from typing import NamedTuple

from anachrony_env.game import Game
from anachrony_env.native.record import differs
from anachrony_env.render.pieces import anomalies_of, tiles_of
from anachrony_env.render.steps import TaskStep
from anachrony_env.render.words import terms
from anachrony_env.render.words.impact import impact_of
from anachrony_env.render.words.terms import card_name, counted, one
from anachrony_env.rules import names
from anachrony_env.rules.counts import count_workers
from anachrony_env.rules.modules import upgrades
from anachrony_env.rules.modules.doomsday import is_decided, symbols
from anachrony_env.rules.moves import ACT_OF, ARG_OF, Act
from anachrony_env.rules.names import Option, Suit
from anachrony_env.rules.seats import is_on
from anachrony_env.rules.vocabulary import Do, Good

POWERED = tuple(f"powered {suit}" for suit in terms.SUITS)
_NOT_GAINED_OR_LOST = {
    Do.DEAL_PATH: ("Power",),
    Do.LAY_OUT: ("Morale", "Power"),
    Do.RETRIEVE_WORKERS: POWERED,
    Do.END_ERA: POWERED,
}


class Deed(NamedTuple):
    """A change that is not an amount, as an order: "build Lab 404"."""

    text: str
    subject: str = ""
    """Words by which to tell that a move's name says it already."""
    is_grave: bool = False
    """A preview names it even if it is only possible."""

    def told(self) -> str:
        verb, _, rest = self.text.partition(" ")
        return f"{verb}s {rest}".rstrip()


def signed(amount: int, noun: str) -> str:
    return "+" * (amount > 0) + counted(amount, noun)


def amounts(step: TaskStep, seat: int) -> dict[str, int]:
    """How much a seat gained or lost of each thing."""
    if _is_untouched(step, seat):
        return {}
    old, new = _possessions(step.before, seat), _possessions(step.after, seat)
    left_out = _NOT_GAINED_OR_LOST.get(Do(step.task.kind), ())
    left_out += ("Paradox",) * _hits_paradox_limit(step, seat)
    return {n: new[n] - old[n] for n in new if new[n] != old[n] and n not in left_out}


def _is_untouched(step: TaskStep, seat: int) -> bool:
    before, after = step.before.state, step.after.state
    is_same = bytes(before.players[seat]) == bytes(after.players[seat])
    return is_same and before.opponent.anomalies == after.opponent.anomalies


def _possessions(game: Game, seat: int) -> dict[str, int]:
    state, me = game.state, game.state.players[seat]
    workers = [count_workers(me, worker) for worker in range(len(terms.WORKERS))]
    has_upgrades = is_on(state, Option.PIONEERS) and seat < state.player_count
    return {
        **dict(zip(terms.ASSETS, me.stock, strict=True)),
        **dict(zip(terms.WORKERS, workers, strict=True)),
        **dict(zip(terms.BREAKTHROUGHS, me.breakthroughs, strict=True)),
        **{name: me.powered[suit] + me.deployed[suit] for suit, name in enumerate(POWERED)},
        "VP": me.vp + me.evacuation_vp,
        "Morale": me.morale,
        "Paradox": me.paradoxes,
        "Anomaly": anomalies_of(state, seat),
        "Time Travel step": me.time_travel,
        "Guardian": me.suits[Suit.GUARDIAN],
        "Experiment": me.experiments,
        "Power": upgrades.exosuit_power(state, game.box, seat) if has_upgrades else 0,
        "Sensor": upgrades.count_sensors(state, seat) if has_upgrades else 0,
    }


def _hits_paradox_limit(step: TaskStep, seat: int) -> bool:
    task, old, new = step.task, step.before.state.players[seat], step.after.state.players[seat]
    if task.kind == Do.GAIN and task.what == Good.PARADOX:
        return new.paradoxes < old.paradoxes
    return new.anomaly_due and not old.anomaly_due


def deeds(step: TaskStep, seat: int) -> Iterator[Deed]:
    before, after = step.before.state, step.after.state
    if after.first_player == seat != before.first_player:
        yield Deed("become First Player")
    if before.legal_count == 1 and step.task.seat == seat:
        yield from _forced_choice(step)
    if _is_untouched(step, seat):
        return
    old, new = before.players[seat], after.players[seat]
    if step.task.kind == Do.ACTIVATE_WORKERS:
        yield Deed(f"make {counted(sum(old.tired), 'Tired Worker')} Active")
    if seat >= before.player_count or differs(old.spots, new.spots):
        had, has = tiles_of(before, seat), tiles_of(after, seat)
        yield from (Deed(f"build {card_name(t)}", card_name(t)) for t in has if t not in had)
        yield from (Deed(f"give up {card_name(t)}", card_name(t)) for t in had if t not in has)
    if differs(old.warps, new.warps):
        yield from _warps(step, seat)
    if _hits_paradox_limit(step, seat):
        yield Deed("hit the Paradox limit", is_grave=True)
    if new.evacuated and not old.evacuated:
        yield Deed("evacuate", "Evacuate")


def _forced_choice(step: TaskStep) -> Iterator[Deed]:
    """What the engine chooses for a player is told, as no move of theirs says it."""
    act, arg = ACT_OF[step.move], ARG_OF[step.move]
    if act == Act.WITH:
        yield Deed(f"place {one(terms.WORKERS[arg])}")
    elif act == Act.FOCUS:
        yield Deed(f"move the Focus to Era {arg}")
    elif act == Act.USE:
        yield Deed(f"use {card_name(arg)}")


def _warps(step: TaskStep, seat: int) -> Iterator[Deed]:
    state = step.after.state
    pairs = zip(step.before.state.players[seat].warps, state.players[seat].warps, strict=True)
    moved = [(tile, was) for tile, (was, now) in enumerate(pairs) if was != now]
    is_player = seat < state.player_count
    if not is_player and (placed := sum(not was for _, was in moved)):
        yield Deed(f"warp {counted(placed, 'tile')}")
        return
    for tile, was in moved:
        name = f"the {terms.WARP_TILES[tile]} tile" if is_player else "a tile"
        yield Deed(f"take {name} off Era {was}" if was else f"warp {name}", name)


def tracker_moves(step: TaskStep) -> Iterator[str]:
    """A Doomsday tracker's step as an order, with what it changes for each later Trajectory."""
    before, after, box = step.before.state, step.after.state, step.after.box
    for tracker, name in enumerate(terms.TRACKERS):
        if (place := after.doomsday.trackers[tracker]) != before.doomsday.trackers[tracker]:
            yield f"put {name} on step {place} of {box.doomsday.tracks[tracker].length}"
            pull = symbols(after, box, tracker) - symbols(before, box, tracker)
            if pull and not is_decided(after, box):
                later = pull if tracker == names.Tracker.SAVE_EARTH else -pull
                aim = "a later" if later > 0 else "an earlier"
                yield f"add {later:+} to the Trajectory for {aim} Impact"


def shared_changes(step: TaskStep) -> Iterator[str]:
    """The changes that belong to no seat."""
    before, after = step.before.state, step.after.state
    trackers = zip(terms.TRACKERS, before.doomsday.trackers, after.doomsday.trackers, strict=True)
    yield from (f"{name} moves to step {new}" for name, old, new in trackers if new != old)
    if list(before.doomsday.trackers) != list(after.doomsday.trackers):
        if (impact := impact_of(step.after)) != impact_of(step.before):
            yield f"The Impact {impact}"
    elif step.task.kind == Do.MOVE_IMPACT and after.impact_after != impact_of(step.before).era:
        yield f"The Impact moves to the end of Era {after.impact_after}"
    if step.task.kind == Do.RETRIEVE_WORKERS:
        for space, (was, now) in enumerate(zip(before.hexes, after.hexes, strict=True)):
            if now.closed and not was.closed:
                yield f"The {terms.hex_name(space)} {terms.space_place(space)} hex collapses"
