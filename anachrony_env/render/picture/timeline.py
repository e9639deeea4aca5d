"""The Timeline: each Era's Superproject, Warp tiles and Focus markers, and the Impact."""

from anachrony_env.native.record import NONE
from anachrony_env.render import facts
from anachrony_env.render.picture.canvas import LARGE, SMALL, Rect
from anachrony_env.render.picture.icons import ALARM, FAINT, INK, LINE, PAPER, SHADE
from anachrony_env.render.picture.parts import Painter, reads
from anachrony_env.render.words import cards, terms
from anachrony_env.render.words.impact import Impact, impact_of
from anachrony_env.render.words.opponents import opponent_words
from anachrony_env.rules import names
from anachrony_env.rules.box import WarpSlot
from anachrony_env.rules.modules.alternate_timeline import is_taken
from anachrony_env.rules.names import Option
from anachrony_env.rules.seats import is_on
from anachrony_env.rules.state import State

_BURST = "M0-10 2-4 8-7 5-1 10 2 4 3 5 9 0 5-5 9-4 3-10 2-5-1-8-7-2-4z"
_SUPERPROJECT, _EXPERIMENT, _SLOTS, _WARP_ROW = 86, 56, 25, 21


def timeline_height(state: State) -> float:
    extras = _EXPERIMENT * is_on(state, Option.DOOMSDAY)
    extras += _SLOTS * is_on(state, Option.ALTERNATE_TIMELINE)
    return 34 + _SUPERPROJECT + extras + _WARP_ROW * ((state.seat_count + 1) // 2)


def _timeline(state: State, *_: object) -> list[object]:
    time = [state.era, state.phase, state.impacted, state.impact_after]
    tiles = [state.superprojects, state.doomsday, state.alternate_timeline]
    markers = [field for player in state.players for field in (player.warps, player.focus)]
    return [*time, *tiles, *markers, state.chronossus.markers]


@reads(_timeline)
def draw_timeline(pen: Painter, box: Rect) -> None:
    impact = impact_of(pen.game)
    shares = [1.0] * names.ERAS
    shares.insert(impact.era, 0.24)
    columns = box.columns(*shares, gap=6)
    _impact(pen, impact, columns.pop(impact.era))
    for era, column in enumerate(columns, 1):
        _era(pen, era, column)


def _impact(pen: Painter, impact: Impact, box: Rect) -> None:
    struck, y = impact.status == "struck", box.y + box.height / 2
    fill, ink = {"struck": (ALARM, PAPER), "averted": (SHADE, FAINT)}.get(
        impact.status, ("#fbe9e7", ALARM)
    )
    with pen.hover(f"The Impact {impact}"):
        pen.rect(box, fill, ALARM if struck else ink, dashed=not struck)
        pen.shape(_BURST, box.middle, y - 20, 32, ink, ink)
        pen.text("Impact", box.middle, y + 8, SMALL, ink, bold=True, anchor="middle")
        for row, word in enumerate(impact.status.split()):
            pen.text(word, box.middle, y + 23 + 13 * row, SMALL, ink, anchor="middle")


def _era(pen: Painter, era: int, box: Rect) -> None:
    state, now = pen.state, era == pen.state.era
    pen.places["era", era] = box
    pen.rect(box, PAPER if era <= state.era else SHADE, INK if now else LINE, 2.5 if now else 1)
    pen.text(f"Era {era}" + " (now)" * now, box.x + 9, box.y + 14, LARGE, bold=True)
    focused = [seat for seat in range(state.player_count) if state.players[seat].focus == era]
    for place, seat in enumerate(reversed(focused)):
        pen.marker(seat, box.right - 15 - 17 * place, box.y + 14, 18)
    if focused:
        pen.text("Focus", box.right - 10 - 17 * len(focused), box.y + 14, 10, FAINT, anchor="end")
    x, y, width = box.x + 5, box.y + 27, box.width - 10
    _superproject(pen, era, Rect(x, y, width, _SUPERPROJECT))
    y += _SUPERPROJECT + 3
    if is_on(state, Option.DOOMSDAY):
        empty = "face down" if era > state.era + 1 else "no Experiment"
        card = Rect(x, y, width, _EXPERIMENT - 3)
        draw_experiment(pen, state.doomsday.experiments[era - 1], card, empty)
        if era in opponent_words(pen.game).marked_eras(pen.game):
            pen.marker(state.player_count, card.right - 12, card.bottom - 11, 19)
        y += _EXPERIMENT
    if (tile := state.alternate_timeline.tiles[era - 1]) != NONE:
        _warp_slots(pen, tile, now, Rect(x, y, width, _SLOTS - 3))
        y += _SLOTS
    _warps(pen, era, Rect(x, y, width, 0))


def _warp_slots(pen: Painter, tile: int, now: bool, box: Rect) -> None:
    """The Alternate Timeline's slots, in the order that they fill."""
    slots = list(pen.values.alternate_tiles[tile])
    with pen.hover(f"Warp slots: {cards.timeline_tile_text(pen.values, tile)}"):
        cells = box.columns(*(1.7 if slot else 0.6 for slot in slots), gap=2)
        for place, (slot, cell) in enumerate(zip(slots, cells, strict=True)):
            taken = now and is_taken(pen.state, place)
            pen.rect(cell, *((LINE, FAINT) if taken else (PAPER, LINE)))
            text = cards.WARP_SLOTS[WarpSlot(slot)].replace("1 ", "").replace("double", "x2")
            pen.flow(text if slot else "", cell.inset(0, 3), centred=True)


def _superproject(pen: Painter, era: int, box: Rect) -> None:
    tile = pen.state.superprojects[era - 1]
    if tile == NONE:
        shown = era <= pen.state.era + 1 and pen.state.phase > names.Phase.PREPARATION
        pen.vacancy(box, "built" if shown or era < pen.state.era else "face down")
        return
    pen.tile(tile, box)
    with pen.hover(cards.card_text(pen.values, tile)):
        price, _, breakthroughs = cards.price_text(pen.values, tile, brief=True).rpartition(", ")
        pen.flow(f"Cost {price}", box.inset(5, 51), colour=FAINT)
        pen.flow(f"and {breakthroughs}", box.inset(5, 67), colour=FAINT)


def draw_experiment(pen: Painter, experiment: int, box: Rect, empty: str = "none left") -> None:
    if experiment == NONE:
        pen.vacancy(box, empty)
        return
    with pen.hover(cards.experiment_text(pen.values, experiment)):
        pen.rect(box, "#dff1ee")
        name = terms.title(names.EXPERIMENTS[experiment])
        pen.text(name, box.x + 5, box.y + 11, SMALL, bold=True, width=box.width - 36)
        pen.points(pen.values.doomsday.experiments[experiment].vp, box.right - 3, box.y + 11)
        pen.flow(cards.experiment_terms(pen.values, experiment, brief=True), box.inset(5, 19), 2)


def _warps(pen: Painter, era: int, box: Rect) -> None:
    warps = {seat: facts.warps_on(pen.state, seat, era) for seat in range(pen.state.seat_count)}
    for place, seat in enumerate(seat for seat, tiles in warps.items() if tiles):
        half = box.columns(1, 1, gap=4)[place % 2]
        chip = Rect(half.x, box.y + place // 2 * _WARP_ROW, half.width, _WARP_ROW - 2)
        pen.rect(chip, PAPER, pen.colour(seat))
        y, tiles = chip.y + chip.height / 2, warps[seat]
        pen.marker(seat, chip.x + 11, y, 17)
        if seat < pen.state.player_count:
            pen.symbols([terms.WARP_TILES[t] for t in tiles], chip.x + 24, y, chip.width - 28, 16)
        else:
            pen.text(terms.counted(len(tiles), "Warp"), chip.x + 24, y, SMALL)
