"""A Player board, and the parts of it that a solo opponent's board shares."""

from collections.abc import Iterable

from anachrony_env.native.record import NONE
from anachrony_env.render import facts
from anachrony_env.render.picture.canvas import LARGE, NORMAL, SMALL, Rect, text_width
from anachrony_env.render.picture.icons import ALARM, FAINT, INK, LINE, PAPER, SHADE
from anachrony_env.render.picture.modules import UPGRADES_HEIGHT, draw_upgrades
from anachrony_env.render.picture.parts import Painter, reads
from anachrony_env.render.words import cards, terms
from anachrony_env.render.words.effects import perk_texts
from anachrony_env.render.words.slots import SlotView, exosuit_slots
from anachrony_env.rules import names
from anachrony_env.rules.holdings import board_of, holds_tile, is_building, leader_card
from anachrony_env.rules.names import COLUMNS, Option, Suit
from anachrony_env.rules.player_board import supply_cost
from anachrony_env.rules.seats import is_on
from anachrony_env.rules.state import State

GRID_TOP, GRID = 230, 222


def board_height(state: State) -> float:
    return GRID_TOP + GRID + 6 + UPGRADES_HEIGHT * is_on(state, Option.PIONEERS)


def _own_board(state: State, seat: int, *_: object) -> list[object]:
    return [state.players[seat]]


def _own_path(state: State, seat: int, *_: object) -> list[object]:
    me = state.players[seat]
    return [me.leader, me.evacuation, me.evacuated, me.evacuation_vp]


def _own_cards(state: State, seat: int, *_: object) -> list[object]:
    me = state.players[seat]
    return [me.spots, me.holdings, me.used]


def draw_frame(pen: Painter, seat: int, player: str, box: Rect) -> None:
    """The board's outline and its band, with the name, the badges and the score."""
    colour, moving = pen.colour(seat), pen.game.seat == seat
    pen.rect(box, PAPER, colour if moving else LINE, 3 if moving else 1)
    sheet = pen.score_sheet[seat]
    with pen.hover(terms.listing(f"{terms.title(line)} {vp}" for line, vp in sheet.items())):
        pen.rect(Rect(box.x, box.y, box.width, 28), colour, colour)
        score = f"{sum(sheet.values())} VP"
        right = box.right - 16
        right -= pen.text(score, box.right - 9, box.y + 14, 16, PAPER, bold=True, anchor="end")
    for badge in facts.badges(pen.game, seat):
        label = badge.replace("First Player", "first")
        width = text_width(label, SMALL, bold=True) + 12
        with pen.hover(badge):
            pen.rect(Rect(right - width, box.y + 5, width, 18), PAPER, "none")
            pen.text(
                label, right - width / 2, box.y + 14, SMALL, colour, bold=True, anchor="middle"
            )
        right -= width + 4
    left = box.x + 16
    left += pen.text(terms.seat_name(pen.state, seat), box.x + 9, box.y + 14, 16, PAPER, bold=True)
    with pen.hover(player):
        pen.text(player, left, box.y + 15, SMALL, PAPER, width=right - left)


@reads(_own_board)
def draw_holdings(pen: Painter, seat: int, box: Rect, assets: int = len(names.Asset)) -> None:
    """Stock, Workers, Exosuits and Breakthroughs, in four lines. It shows the first `assets`."""
    me = pen.state.players[seat]
    pen.places["holdings", seat] = box._replace(height=92)
    *cells, last = box.columns(*[1] * 7, 1.1, gap=0)
    stock = [*zip(terms.ASSETS[:assets], me.stock, strict=False), ("VP", me.vp)]
    for cell, (name, count) in zip(cells, stock, strict=False):
        pen.amount(name, count, cell.x, box.y + 12)
    with pen.hover("Paradoxes, and how many bring an Anomaly"):
        pen.symbol("Paradox", last.x + 9, box.y + 12, faded=not me.paradoxes)
        pen.text(f"{me.paradoxes}/{facts.paradox_limit(pen.game, seat)}", last.x + 21, box.y + 12)
    left, right = box.columns(1, 1)
    groups = (("Active", me.active), ("Tired", me.tired), ("Busy", facts.busy_workers(me)))
    for row, (label, workers) in enumerate(groups if seat < pen.state.player_count else groups[:1]):
        _line(pen, left, row, label, _each(workers, terms.WORKERS), 42)
    powered, placed = _each(me.powered, terms.SUITS), _each(me.deployed, terms.SUITS)
    _line(pen, right, 0, "Powered", powered, 54)
    _line(pen, right, 1, "Placed", placed, 54)
    _line(pen, right, 2, "Research", _each(me.breakthroughs, terms.BREAKTHROUGHS), 54)


def _each(amounts: Iterable[int], nouns: Iterable[str]) -> list[str]:
    return [noun for amount, noun in zip(amounts, nouns, strict=True) for _ in range(amount)]


def _line(pen: Painter, box: Rect, row: int, label: str, pieces: list[str], indent: int) -> None:
    y = box.y + 38 + 21 * row
    pen.text(label, box.x + 1, y, SMALL, FAINT)
    kinds = list(dict.fromkeys(pieces))
    if len(pieces) * 15 > box.width - indent >= len(kinds) * 29:
        text = " ".join(f"{pieces.count(kind)} {kind}" for kind in kinds)
        pen.flow(text, Rect(box.x + indent, y - 8, box.width, 16), size=NORMAL)
    else:
        pen.symbols(pieces, box.x + indent, y, box.width - indent)


def draw_tracks(
    pen: Painter, seat: int, box: Rect, morale: Iterable[int], travel: Iterable[int], supply: int
) -> None:
    me, morale, travel = pen.state.players[seat], list(morale), list(travel)
    left, right = box.columns(max(7, len(morale)), len(travel))
    draw_track(pen, seat, left, f"Morale (Supply {supply} Water)", morale, me.morale)
    draw_track(pen, seat, right, "Time Travel", travel, me.time_travel)


def draw_track(
    pen: Painter, seat: int, box: Rect, label: str, vp: Iterable[int], step: int
) -> None:
    pen.flow(label, box, colour=FAINT)
    pen.track(Rect(box.x, box.y + 17, box.width, 19), list(map(str, vp)), step, pen.colour(seat))


def draw_player(pen: Painter, seat: int, box: Rect) -> None:
    inside = box.inset(7)
    _leader_and_evacuation(pen, seat, inside.inset(1, 32))
    draw_holdings(pen, seat, inside.inset(0, 72))
    _tracks(pen, seat, inside.inset(0, 165))
    secrets = facts.secrets_of(pen.game, seat, pen.viewer)
    line = Rect(inside.x, box.y + 206, inside.width, 19)
    pen.places["slots", seat] = line
    pen.places["board actions", seat] = line.inset(0, -44)  # Supply is named above its track
    if secrets.warp:
        pen.rect(line, "#fcf1c2", "none")
        pen.flow(f"Sealed Warp: {secrets.warp}", line.inset(5, 2))
    elif slots := exosuit_slots(pen.game, seat):
        _slots(pen, slots, line)
    else:
        _board_actions(pen, seat, line)
    grid = Rect(inside.x, box.y + GRID_TOP, inside.width, GRID)
    if secrets.hand or secrets.picks:
        pen.rect(grid, SHADE, "none")
        held = [f"In hand: {c}" for c in secrets.hand] + [f"Drafted: {c}" for c in secrets.picks]
        for row, text in enumerate(held):
            pen.flow(text, grid.inset(8, 4 + 18 * row), size=NORMAL)
    else:
        _spots(pen, seat, grid)
    if is_on(pen.state, Option.PIONEERS):
        draw_upgrades(pen, seat, Rect(inside.x, grid.bottom + 4, inside.width, UPGRADES_HEIGHT))


@reads(_own_board)
def _tracks(pen: Painter, seat: int, box: Rect) -> None:
    me = pen.state.players[seat]
    board = board_of(pen.state, pen.values, me)
    supply = supply_cost(pen.state, pen.values, me)
    draw_tracks(pen, seat, box, board.morale_vp, board.time_travel_vp, supply)


def _slots(pen: Painter, slots: list[SlotView], box: Rect) -> None:
    for slot, cell in zip(slots, box.columns(*[1] * len(slots), gap=2), strict=True):
        with pen.hover(f"Exosuit slot: {slot.price}. It is {slot.status}."):
            is_lost = slot.status == "lost"
            pen.rect(
                cell, SHADE if is_lost else "#e3eaee", LINE if is_lost else FAINT, dashed=is_lost
            )
            text = "Exosuit" if slot.status == "filled" else str(slot).replace(" or ", "/")
            pen.flow(text, cell.inset(0, 2), colour=FAINT if is_lost else INK, centred=True)


@reads(_own_path)
def _leader_and_evacuation(pen: Painter, seat: int, box: Rect) -> None:
    me, values = pen.state.players[seat], pen.values
    pen.places["leader", seat] = box._replace(height=16)
    if (leader := leader_card(pen.state, me)) != NONE:
        with pen.hover(cards.card_text(values, leader)):
            used = pen.text(terms.card_name(leader), box.x, box.y + 8, SMALL, bold=True) + 6
            ability = cards.ability_text(values, leader, brief=True)
            pen.flow(ability, Rect(box.x + used, box.y, box.width - used - 8, 16))
    if me.evacuation != NONE:
        with pen.hover(cards.evacuation_text(values, me.evacuation)):
            label = "Evacuated" if me.evacuated else "Evacuate"
            used = pen.text(label, box.x, box.y + 26, SMALL, bold=True) + 6
            offer = cards.evacuation_terms(values, me.evacuation).replace(
                "Time Travel step", "travel"
            )
            text = f"for {me.evacuation_vp} VP" if me.evacuated else offer
            pen.flow(text, Rect(box.x + used, box.y + 18, box.width - used - 8, 16))


@reads(_own_board)
def _board_actions(pen: Painter, seat: int, box: Rect) -> None:
    """The Actions that are on no tile, ticked once they are used."""
    me = pen.state.players[seat]
    held = list(me.holdings.actions)[: me.holdings.action_count]
    held = [card for card in held if card >= names.FIRST_LEADER and card != names.SEAL_ANOMALY]
    used = terms.listing((terms.card_name(card) for card in held if me.used[card]), "")
    notes = [f"Used: {used}"] if used else []
    notes += [terms.counted(me.experiments, "Experiment")] if me.experiments else []
    notes += [terms.counted(n, "Guardian")] if (n := me.suits[Suit.GUARDIAN]) else []
    notes.append(terms.counted(len(facts.warps_on(pen.state, seat, 0)), "Warp tile") + " left")
    help_text = [
        cards.owned_card_text(pen.game, seat, card) for card in (*held, names.SEAL_ANOMALY)
    ]
    perks = perk_texts(pen.values, board_of(pen.state, pen.values, me).perks)
    with pen.hover(
        " ".join([f"{'; '.join(notes)}.", *help_text, *(f"{terms.sentence(p)}." for p in perks)])
    ):
        pen.text("; ".join(notes), box.x + 1, box.y + 10, SMALL, FAINT, width=box.width)


@reads(_own_cards)
def _spots(pen: Painter, seat: int, box: Rect) -> None:
    me = pen.state.players[seat]
    costs = board_of(pen.state, pen.values, me).spot_costs
    cells = [
        cell for row in box.rows(len(names.Row)) for cell in row.columns(*[1] * COLUMNS, gap=4)
    ]
    for index, (spot, cell) in enumerate(zip(me.spots, cells, strict=True)):
        pen.places[names.SPOTS[index], seat] = cell
        if holds_tile(me, index):
            if not is_building(spot.tile):
                cell = cell._replace(width=2 * cell.width + 4)
            pen.tile(spot.tile, cell, reserve=30 * me.used[spot.tile])
            if spot.worker != NONE:
                pen.symbols([terms.WORKERS[spot.worker]], cell.right - 50, cell.y + 10, 18)
            elif me.used[spot.tile]:
                pen.text("used", cell.right - 32, cell.y + 11, SMALL, FAINT, anchor="end")
        elif spot.tile == NONE and not spot.anomaly:
            price = terms.listing(terms.tally(costs[index], terms.ASSETS))
            with pen.hover(f"{terms.SPOTS[index]} costs {price}"):
                pen.vacancy(cell)
                pen.text(terms.ROWS[index // COLUMNS], cell.x + 5, cell.y + 11, SMALL, FAINT)
                if me.holdings.next_spot[index // COLUMNS] == index:
                    pen.flow(price, cell.inset(4, 23), 2, colour=INK)
        if spot.anomaly:
            draw_anomaly(pen, cell, spot.tile)


def draw_anomaly(pen: Painter, box: Rect, covered: int = NONE) -> None:
    under = "" if covered == NONE else f" It covers {cards.card_text(pen.values, covered)}"
    with pen.hover(f"Anomaly ({pen.values.main.anomaly_vp} VP).{under}"):
        pen.rect(box, "#3b2733", ALARM)
        pen.text("Anomaly", box.middle, box.y + 19, LARGE, PAPER, bold=True, anchor="middle")
        note = f"{pen.values.main.anomaly_vp} VP" if covered == NONE else terms.card_name(covered)
        pen.text(note, box.middle, box.y + 36, SMALL, PAPER, anchor="middle", width=box.width)
