"""The Main board: its hexes and pools, the buildings on offer and the Endgame Conditions."""

from collections.abc import Iterable

from anachrony_env.native.record import NONE
from anachrony_env.render import facts
from anachrony_env.render.picture.canvas import NORMAL, SMALL, Rect
from anachrony_env.render.picture.icons import ALARM, FAINT, HEXAGON, LINE, PAPER, SHADE
from anachrony_env.render.picture.parts import Painter, reads
from anachrony_env.render.words import cards, terms
from anachrony_env.render.words.ending import conditions_in_play
from anachrony_env.render.words.moves import hex_notes
from anachrony_env.render.words.opponents import opponent_words
from anachrony_env.render.words.opponents.base import Objective
from anachrony_env.rules import names
from anachrony_env.rules.names import Space
from anachrony_env.rules.stacks import secondary_top
from anachrony_env.rules.state import State

ACTIONS_HEIGHT, OFFERS_HEIGHT = 106, 112


def _main_board(state: State, *_: object) -> list[object]:
    pools = [state.recruit_pool, state.mine_pool, state.breakthrough_supply]
    return [state.hexes, state.impacted, *pools]


@reads(_main_board)
def draw_actions(pen: Painter, box: Rect) -> None:
    *panels, outskirts = box.columns(262, 262, 262, 180, 220, 190)
    places: dict[str, list[int]] = {}
    for space in range(len(names.HEXES)):
        places.setdefault(terms.space_place(space), []).append(space)
    for panel, (place, spaces) in zip(panels, places.items(), strict=True):
        inside = pen.panel(panel, place, cards.space_help(pen.game, spaces[0]))
        for space, cell in zip(spaces, inside.columns(*[1] * len(spaces), gap=2), strict=True):
            _hex(pen, space, cell)
    _pool(pen, panels[1], pen.state.recruit_pool, terms.WORKERS)
    _pool(pen, panels[4], pen.state.mine_pool, terms.ASSETS)
    supply = pen.state.breakthrough_supply
    with pen.hover("Left: " + terms.listing(terms.tally(supply, terms.BREAKTHROUGHS))):
        left = terms.counted(sum(supply), "Breakthrough")
        pen.text(left, panels[2].right - 10, box.y + 15, SMALL, FAINT, anchor="end")
    _outskirts(pen, pen.panel(outskirts, "Open to all"))


def _pool(pen: Painter, panel: Rect, amounts: Iterable[int], nouns: Iterable[str]) -> None:
    pieces = [noun for amount, noun in zip(amounts, nouns, strict=False) for _ in range(amount)]
    width = min(20 * len(pieces), 130)
    pen.symbols(pieces, panel.right - 8 - width, panel.y + 15, width)
    label = "pool" if pieces else "pool empty"
    pen.text(label, panel.right - 13 - width, panel.y + 15, SMALL, FAINT, anchor="end")


def _hex(pen: Painter, space: int, box: Rect) -> None:
    spot, x, y = pen.state.hexes[space], box.middle, box.y + 20
    pen.places["space", space] = box
    name = f"{terms.space_place(space)}, {terms.hex_name(space)} hex"
    with pen.hover(
        f"{name}: {'closed' if spot.closed else terms.listing(hex_notes(pen.game, space), 'free')}"
    ):
        if spot.closed:
            pen.shape(HEXAGON, x, y, 44, SHADE, LINE)
            pen.shape("M-3-3 3 3M3-3-3 3", x, y, 44, "none", FAINT)
            pen.flow("closed", box.inset(0, 42), colour=FAINT, centred=True)
            return
        collapsing = spot.collapsing != NONE
        pen.shape(
            HEXAGON, x, y, 44, "#fbe9e7" if collapsing else PAPER, ALARM if collapsing else FAINT
        )
        if spot.occupant == NONE:
            pen.text(terms.hex_name(space), x, y, 10, FAINT, anchor="middle")
        notes = ", ".join(hex_notes(pen.game, space, brief=True))
        pen.flow(notes, box.inset(0, 42), 2, centred=True)
    if spot.occupant != NONE:
        pen.marker(spot.occupant, x, y, 39)


def _outskirts(pen: Painter, box: Rect) -> None:
    spaces = (Space.PURIFY_WATER, Space.TRADE, Space.EVACUATE)
    notes = (
        f"{pen.values.main.purify_water} Water",
        "with the Nomads",
        "open" if pen.state.impacted else "after the Impact",
    )
    for space, note, row in zip(spaces, notes, box.rows(3, gap=3), strict=True):
        pen.places["space", space] = row
        with pen.hover(cards.space_text(pen.values, space)):
            pen.rect(row, SHADE, "none")
            name, y = terms.space_place(space), row.y + row.height / 2
            used = pen.text(name, row.x + 6, y, NORMAL, bold=True)
            pen.flow(note, Rect(row.x + used + 12, y - 8, 120, 16), colour=FAINT)


def draw_offers(pen: Painter, box: Rect) -> None:
    _stacks(pen, _goals(pen, box))


@reads(lambda state, _: [state.stacks])
def _stacks(pen: Painter, box: Rect) -> None:
    for row, stacks, panel in zip(
        terms.ROWS, pen.state.stacks, box.columns(1, 1, 1, 1), strict=True
    ):
        plural = terms.counted(2, row).removeprefix("2 ")
        cells = pen.panel(panel, plural, f"{plural} on offer").columns(1, 1, gap=5)
        under = list(stacks.secondary)[: max(0, stacks.secondary_count - 1)]
        if under:
            with pen.hover(
                "Under the right one: " + terms.listing(map(terms.card_name, under[::-1]))
            ):
                pen.text(
                    f"{len(under)} beneath",
                    panel.right - 10,
                    panel.y + 15,
                    SMALL,
                    FAINT,
                    anchor="end",
                )
        for tile, cell in zip((stacks.primary, secondary_top(stacks)), cells, strict=True):
            if tile == NONE:
                pen.vacancy(cell, "empty")
            else:
                pen.tile(tile, cell, lines=3)


def draw_score_sheet(pen: Painter, box: Rect) -> None:
    """At the end of the game, this takes the place of the buildings on offer."""
    box = _goals(pen, box)
    pen.panel(box, "Score sheet")
    rows = facts.score_rows(pen.game)
    first, *columns = box.inset(10).columns(*[1] * (len(rows) + 1))
    pitch = 80 / pen.state.seat_count
    for column, (name, _) in zip(columns, rows, strict=True):
        line = name.removeprefix("Endgame ")
        pen.text(
            line, column.middle, box.y + 15, NORMAL, FAINT, anchor="middle", width=column.width + 8
        )
    for seat in range(pen.state.seat_count):
        y = box.y + 27 + (seat + 0.5) * pitch
        pen.rect(Rect(first.x - 4, y - pitch / 2 + 1, box.width - 12, pitch - 2), SHADE, "none")
        pen.marker(seat, first.x + 9, y, 17)
        pen.text(terms.seat_name(pen.state, seat), first.x + 23, y, bold=True)
        for column, (line, vp) in zip(columns, rows, strict=True):
            pen.text(str(vp[seat]), column.middle, y, 14, bold=line == "Total", anchor="middle")


def _goals(pen: Painter, box: Rect) -> Rect:
    """The Endgame Conditions or Solo Objectives, if any. Returns the room that is left."""
    opponent = opponent_words(pen.game)
    objectives = opponent.objectives(pen.game)
    if pen.state.player_count == 1 and not objectives:
        return box
    rest, panel = box.columns(1186, 222)
    inside = pen.panel(panel, opponent.goals)
    _conditions(pen, inside)
    for objective, row in zip(objectives, inside.rows(3, gap=2), strict=False):
        _objective(pen, objective, row)
    return rest


def _objective(pen: Painter, objective: Objective, box: Rect) -> None:
    with pen.hover(f"{objective}."):
        pen.rect(box, SHADE, "none")
        y = box.y + box.height / 2
        pen.text(objective.name, box.x + 4, y, SMALL, width=92)
        levels = "/".join(map(str, objective.levels))
        pen.text(f"{objective.progress} of {levels}", box.right - 31, y, SMALL, FAINT, anchor="end")
        pen.points(objective.vp, box.right - 2, y)


@reads(lambda state, _: [state.players, state.conditions, state.phase])
def _conditions(pen: Painter, box: Rect) -> None:
    for row, (card, leaders) in enumerate(conditions_in_play(pen.game).items()):
        y = box.y + 7 + row * 16
        with pen.hover(cards.condition_text(pen.values, card)):
            pen.text(cards.condition_name(card), box.x + 2, y, SMALL)
        for place, seat in enumerate(reversed(leaders)):
            pen.marker(seat, box.right - 8 - 16 * place, y, 17)
