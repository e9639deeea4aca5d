"""The boards of the three modules."""

from anachrony_env.native.record import NONE
from anachrony_env.render import facts
from anachrony_env.render.picture.canvas import NORMAL, SMALL, Rect
from anachrony_env.render.picture.icons import ALARM, FAINT, NEUTRAL, SEAT_COLOURS, SHADE
from anachrony_env.render.picture.parts import Painter, reads
from anachrony_env.render.picture.timeline import draw_experiment
from anachrony_env.render.words import cards, terms
from anachrony_env.rules import names
from anachrony_env.rules.modules import upgrades
from anachrony_env.rules.names import Option, Space
from anachrony_env.rules.seats import is_on

MODULES_HEIGHT, UPGRADES_HEIGHT = 88, 44


def draw_modules(pen: Painter, box: Rect) -> None:
    boards = {
        "doomsday": (_doomsday, Space.EXPERIMENT),
        "pioneers": (_adventures, Space.ADVENTURE),
        "guardians": (_guardians, Space.GUARDIAN_HEX),
    }
    modules = pen.game.config.modules
    for module, panel in zip(modules, box.columns(*[1] * len(modules)), strict=True):
        draw, space = boards[module]
        pen.places["space", space] = panel
        draw(pen, pen.panel(panel, terms.title(module), cards.space_text(pen.values, space)))


@reads(lambda state, _: [state.doomsday])
def _doomsday(pen: Painter, box: Rect) -> None:
    if is_on(pen.state, Option.PLANNED_EXPERIMENTS):
        box, card = box.columns(3, 2)
        pen.text("next Experiment", card.x + 4, card.y - 12, SMALL, FAINT)
        draw_experiment(pen, pen.state.doomsday.next_experiment, card)
    for tracker, row in enumerate(box.rows(2)):
        track, steps = pen.values.doomsday.tracks[tracker], pen.state.doomsday.trackers[tracker]
        name, sign = terms.TRACKERS[tracker], "+-"[tracker]
        spaces = [
            "start",
            *(f"{sign}{n}" if n else "0" for n in list(track.symbols)[: track.length]),
        ]
        spaces[-1] = ("saved", "sealed")[tracker]
        with pen.hover(f"{name}: step {steps}. {cards.track_text(pen.values, tracker)}"):
            pen.text(name, row.x + 2, row.y + row.height / 2, NORMAL)
            colour = (SEAT_COLOURS["Harmony"], ALARM)[tracker]
            pen.track(Rect(row.x + 70, row.y, row.width - 70, row.height), spaces, steps, colour)


@reads(lambda state, _: [state.pioneers])
def _adventures(pen: Painter, box: Rect) -> None:
    board, state = pen.values.pioneers, pen.state
    decks, slots = box.columns(1, 1)
    for deck, row in enumerate(decks.rows(2)):
        pen.rect(row, SHADE, "none")
        size, water = terms.counted(facts.deck_size(state, deck), "card"), board.deck_water[deck]
        text = f"{names.ADVENTURE_DECKS[deck]} deck: {size}, pay {water} Water"
        pen.flow(text, row.inset(6, 4), size=NORMAL)
    top, lower = slots.rows(2)
    if hand := facts.adventure_hand(state):
        pen.text(f"Power {state.pioneers.power} and a die", top.x, top.y - 13, SMALL, bold=True)
        for line, adventure in enumerate(hand):
            with pen.hover(text := cards.card_text(pen.values, adventure)):
                pen.text(
                    text.partition(". ")[0], top.x, top.y + 3 + 14 * line, SMALL, width=top.width
                )
        return
    pen.text("The next Adventure's Power slot", top.x, top.y + 12, SMALL, FAINT)
    powers = [f"{power:+}" for power in (*board.power_slots, board.no_slot_power)]
    pen.track(lower, powers, state.pioneers.power_slots_taken, NEUTRAL)


@reads(lambda state, _: [state.guardians])
def _guardians(pen: Painter, box: Rect) -> None:
    cells = box.columns(*[1] * names.GUARDIANS, gap=4)
    for slot, (cell, owner) in enumerate(zip(cells, pen.state.guardians.owner, strict=True)):
        price = terms.cost_text(pen.values.guardians.costs[slot], "free")
        with pen.hover(f"Guardian {slot + 1} costs {price}"):
            pen.rect(cell, SHADE, "none")
            if owner == NONE:
                pen.symbol("Guardian", cell.middle, cell.y + 17, 26)
                pen.flow(price, cell.inset(2, 34), centred=True)
            else:
                pen.flow("enlisted", cell.inset(2, 34), colour=FAINT, centred=True)
        if owner != NONE:
            pen.marker(owner, cell.middle, cell.y + 17, 28)


@reads(lambda state, seat, _: [state.pioneers, state.players[seat].holdings])
def draw_upgrades(pen: Painter, seat: int, box: Rect) -> None:
    """A player's Exosuit Upgrade board and completed Adventures."""
    state, board = pen.state, pen.state.pioneers.upgrades[seat]
    x, y = box.x + 70, box.y + 11
    power = upgrades.exosuit_power(state, pen.values, seat)
    pen.text(f"Power {power}", box.x + 2, y, NORMAL, bold=True)
    slots = pen.values.pioneers.upgrades[state.players[seat].path].slots
    for slot, filled in zip(slots, board.slots, strict=True):
        if slot.resource != NONE:
            with pen.hover(f"{terms.ASSETS[slot.resource]}: +{slot.power} Power"):
                pen.symbol(terms.ASSETS[slot.resource], x, y, 17, faded=not filled)
            x += 19
    x += 10 + pen.text("Sensors", x + 4, y, SMALL, FAINT)
    for place, (shape, sensor) in enumerate(zip(terms.SHAPES, board.sensors, strict=True)):
        name = shape if sensor == NONE else terms.BREAKTHROUGHS[sensor]
        pen.symbol(name, x + 10 + 21 * place, y, faded=sensor == NONE)
    done = facts.adventures_of(state, seat)
    kept = [terms.card_name(card) for card in done if facts.is_kept(state, card)]
    with pen.hover(" ".join(cards.card_text(pen.values, card) for card in done)):
        text = terms.counted(len(done), "Adventure") + f"; kept {terms.listing(kept)}" * bool(kept)
        pen.text(text, box.x + 2, y + 20, SMALL, FAINT, width=box.width)
