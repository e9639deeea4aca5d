"""The fields that a position leaves out because they follow from the others."""

from collections.abc import Iterable, Iterator, Sequence

from anachrony_env.errors import PositionError
from anachrony_env.native.record import NONE, Array, labels
from anachrony_env.rules import names
from anachrony_env.rules.box import Box
from anachrony_env.rules.holdings import is_building, update_holdings
from anachrony_env.rules.invariants.basics import is_laid_out
from anachrony_env.rules.names import EXOSUITS, Suit
from anachrony_env.rules.state import State


def derive(state: State, box: Box, opponent: str) -> None:
    pioneers = state.pioneers
    for row, stacks in zip(labels(names.Row), state.stacks, strict=True):
        stacks.secondary_count = _length(stacks.secondary, f"stacks.{row}.secondary")
        stacks.returned_count = _length(stacks.returned, f"stacks.{row}.returned")
    for name, deck in zip(names.ADVENTURE_DECKS, pioneers.decks, strict=True):
        deck.returned_count = _length(deck.returned, f"pioneers.decks.{name}.returned")
    pioneers.hand_count = _length(pioneers.hand, "pioneers.hand")
    _mark(state.revealed, _tiles(state, opponent), names.TILES)
    _mark(pioneers.drawn, _adventures(state), names.ADVENTURES)
    _fill_supply(state, box)
    for seat in range(state.seat_count):
        me = state.players[seat]
        me.suits[Suit.EXOSUIT] = EXOSUITS if is_laid_out(state) else 0
        me.suits[Suit.GUARDIAN] = list(state.guardians.owner).count(seat)
        me.adventures = list(pioneers.owner).count(seat)
        update_holdings(state, box, seat)


def _length(pile: Array[int], key: str) -> int:
    items = list(pile)
    length = len(items) - items.count(NONE)
    if NONE in items[:length]:
        raise PositionError(f"{key}: a pile has no gaps")
    return length


def _mark(seen: Array[bool], places: Iterable[tuple[str, int]], pieces: Sequence[str]) -> None:
    """A piece has been seen if it lies anywhere, and it lies in only one place."""
    found: dict[int, str] = {}
    for key, piece in places:
        if piece in found:
            raise PositionError(f"{key}: {pieces[piece]} is also at {found[piece]}")
        if piece != NONE:
            found[piece], seen[piece] = key, True


def _tiles(state: State, opponent: str) -> Iterator[tuple[str, int]]:
    for row, stacks in zip(labels(names.Row), state.stacks, strict=True):
        yield f"stacks.{row}.primary", stacks.primary
        for pile in ("secondary", "returned"):
            yield from ((f"stacks.{row}.{pile}", tile) for tile in getattr(stacks, pile))
    for era, tile in enumerate(state.superprojects, start=1):
        yield f"superprojects.{era}", tile
    yield from ((f"{opponent}.superprojects", tile) for tile in state.opponent.superprojects)
    for seat, player in enumerate(state.players):
        previous = NONE
        for name, spot in zip(names.SPOTS, player.spots, strict=True):
            if is_building(spot.tile) or spot.tile != previous:
                yield f"players[{seat}].spots.{name}", spot.tile
            previous = spot.tile


def _adventures(state: State) -> Iterator[tuple[str, int]]:
    pioneers = state.pioneers
    for name, deck in zip(names.ADVENTURE_DECKS, pioneers.decks, strict=True):
        yield from ((f"pioneers.decks.{name}.returned", card) for card in deck.returned)
    yield from (("pioneers.hand", card) for card in pioneers.hand)
    yield from (("pioneers.owner", c) for c, owner in enumerate(pioneers.owner) if owner != NONE)


def _fill_supply(state: State, box: Box) -> None:
    sensors = [sensor for board in state.pioneers.upgrades for sensor in board.sensors]
    copies = box.main.breakthrough_copies
    for breakthrough, name in enumerate(names.BREAKTHROUGHS):
        left = copies - sensors.count(breakthrough)
        key = "pioneers.upgrades"
        for seat, player in enumerate(state.players):
            if left >= 0 and player.breakthroughs[breakthrough]:
                left -= player.breakthroughs[breakthrough]
                key = f"players[{seat}].breakthroughs"
        if left < 0:
            raise PositionError(f"{key}: the game has only {copies} of {name}")
        state.breakthrough_supply[breakthrough] = left
