"""A game told in its own words, one entry for each move.

The engine plays forced moves by itself, so each entry also lists what changed on the table.
"""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

from anachrony_env.game import Game
from anachrony_env.native.record import NONE
from anachrony_env.records import GameRecord
from anachrony_env.render import facts
from anachrony_env.render.text import score_sheet_text
from anachrony_env.render.words import move_text, terms
from anachrony_env.render.words.options import options_text, solo_notes
from anachrony_env.render.words.terms import card_name, counted, listing, seat_name
from anachrony_env.rules import names
from anachrony_env.rules.counts import count_workers
from anachrony_env.rules.state import State
from anachrony_env.rules.vocabulary import Do

__all__ = ["Entry", "describe", "entries", "log_text"]

_SECRET_TASKS = {
    Do.WARP: "Chooses Warp tiles in secret",
    Do.DRAFT: "Drafts a card in secret",
    Do.DEAL_DRAFT_CARD: "Is dealt a card face down",
}


@dataclass(frozen=True)
class Entry:
    """One action or chance outcome. `seat` is None, and `who` empty, if it concerns no seat."""

    heading: str
    seat: int | None
    who: str
    text: str
    changes: tuple[str, ...]
    is_chance: bool

    def __str__(self) -> str:
        return f"{self.who}: {self.text}" if self.who else self.text


def describe(before: Game, move: int, viewer: int | None = None) -> Entry:
    """The entry for a legal move. With a `viewer`, it hides every other seat's secrets."""
    viewer, text, after = (
        facts.checked_viewer(before, viewer),
        move_text(before, move),
        before.clone(),
    )
    after.step(move)
    state, task = before.state, before.state.task
    seat = None if task.seat == NONE else task.seat
    if None not in (viewer, seat) and seat != viewer:
        text = _SECRET_TASKS.get(Do(task.kind), text)
    who = "" if seat is None else seat_name(state, seat)
    changes = tuple(_changes(state, after.state))
    return Entry(facts.heading(state), seat, who, text, changes, before.is_chance)


def entries(record: GameRecord, viewer: int | None = None) -> list[Entry]:
    """One entry for each of `record.moves`."""
    return [describe(before, move, viewer) for before, move in record.replay()]


def log_text(record: GameRecord, viewer: int | None = None) -> str:
    """A whole record, with its moves numbered as in the file, and the score sheet."""
    end = record.last_position()
    lines, heading = [options_text(end.config), *solo_notes(end.config)], ""
    for seat, name in enumerate(record.players):
        lines.append(f"Seat {seat}: {name}, as {seat_name(end.state, seat)}")
    for number, entry in enumerate(entries(record, viewer), 1):
        if entry.heading != heading:
            heading = entry.heading
            lines += ["", heading]
        lines += [f"{number:>5}  {entry}", *(f"{'':9}> {change}" for change in entry.changes)]
    ending = facts.prompt(end) if end.is_over else f"Unfinished. {facts.prompt(end)}"
    return "\n".join([*lines, "", score_sheet_text(end), "", ending])


def _changes(before: State, after: State) -> Iterator[str]:
    for seat in range(after.seat_count):
        old, new = _possessions(before, seat), _possessions(after, seat)
        parts = [
            _change(noun, new[noun] - old[noun]) for noun in new | old if new[noun] != old[noun]
        ]
        parts += _events(before, after, seat)
        if parts:
            yield f"{seat_name(after, seat)} {listing(parts)}"
    for name, old_step, step in zip(
        terms.TRACKERS, before.doomsday.trackers, after.doomsday.trackers, strict=True
    ):
        if step != old_step:
            yield f"{name} moves to step {step}"
    if after.impact_after != before.impact_after and before.phase != names.Phase.SETUP:
        yield f"The Impact moves to the end of Era {after.impact_after}"
    if after.impacted and not before.impacted:
        yield "The Impact strikes"


def _change(noun: str, amount: int) -> str:
    return "+" * (amount > 0) + counted(amount, noun)


def _possessions(state: State, seat: int) -> Counter[str]:
    me = state.players[seat]
    workers = [count_workers(me, worker) for worker in names.Worker]
    return Counter(
        {
            **dict(zip(terms.ASSETS, me.stock, strict=True)),
            **dict(zip(terms.WORKERS, workers, strict=True)),
            **dict(zip(terms.BREAKTHROUGHS, me.breakthroughs, strict=True)),
            "VP": me.vp + me.evacuation_vp,
            "Paradox": me.paradoxes,
            "Anomaly": facts.anomalies_of(state, seat),
            "Time Travel step": me.time_travel,
            "Guardian": me.suits[names.Suit.GUARDIAN],
            "Experiment": me.experiments,
        }
    )


def _events(before: State, after: State, seat: int) -> Iterator[str]:
    old, new = before.players[seat], after.players[seat]
    # Before the boards are laid out, the Morale marker is not yet on its starting space.
    if new.morale != old.morale and old.suits[names.Suit.EXOSUIT]:
        yield _change("Morale", new.morale - old.morale)
    had, has = facts.tiles_of(before, seat), facts.tiles_of(after, seat)
    yield from (f"builds {card_name(tile)}" for tile in has if tile not in had)
    yield from (f"gives up {card_name(tile)}" for tile in had if tile not in has)
    for tile, (was, now) in enumerate(zip(old.warps, new.warps, strict=True)):
        name = f"the {terms.WARP_TILES[tile]} tile" if seat < after.player_count else "a tile"
        if was != now:
            yield f"warps {name}" if now else f"takes {name} off Era {was}"
    if new.evacuated and not old.evacuated:
        yield "evacuates"
    if after.first_player == seat != before.first_player:
        yield "becomes First Player"
    if new.passed and not old.passed and before.task.seat != seat:
        yield "passes"
