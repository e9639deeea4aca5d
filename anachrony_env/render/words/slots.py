"""A player's Exosuit slots, as they stand during the Power up phase."""

from typing import NamedTuple

from anachrony_env.game import Game
from anachrony_env.render.words.terms import tally
from anachrony_env.rules.holdings import board_of
from anachrony_env.rules.power_up import is_open
from anachrony_env.rules.vocabulary import Do


class SlotView(NamedTuple):
    status: str
    """One of "empty", "filled" and "lost", which is to the Impact."""
    price: str

    def __str__(self) -> str:
        return self.price if self.status == "empty" else self.status


def exosuit_slots(game: Game, seat: int) -> list[SlotView]:
    """Empty unless this seat is powering up."""
    state, me = game.state, game.state.players[seat]
    if game.seat != seat or state.task.kind != Do.POWER_UP:
        return []
    slots = []
    for index, slot in enumerate(board_of(state, game.box, me).slots):
        prices = tally(
            (slot.cores, slot.water, int(slot.common)), ("Energy Core", "Water", "T/U/G")
        )
        closed = "filled" if me.filled_slots[index] else "lost"
        status = "empty" if is_open(state, me, slot, index) else closed
        slots.append(SlotView(status, " or ".join(prices) or "free"))
    return slots


def slots_help(game: Game) -> str:
    empty = sum(slot.status == "empty" for slot in exosuit_slots(game, game.seat))
    water = board_of(game.state, game.box, game.state.players[game.seat]).empty_slot_water
    return (
        "Exosuit slots. A Worker needs a powered Exosuit to act on the Main board."
        f" Empty slots: {empty}"
        + f", and each gives {water} Water if it stays empty" * bool(water)
        + "."
    )
