"""A player's board, cards and passive abilities."""

from anachrony_env.native.record import NONE, clear
from anachrony_env.rules import hooks
from anachrony_env.rules.box import Action, Board, Box, Use
from anachrony_env.rules.names import (
    COLUMNS,
    FIRST_BOARD_ACTION,
    FIRST_LEADER,
    FIRST_SUPERPROJECT,
    FORCE_WORKERS,
    SEAL_ANOMALY,
    SPOTS,
    SUPPLY,
    Difficulty,
    Row,
    Worker,
)
from anachrony_env.rules.seats import has_challenge
from anachrony_env.rules.solo_names import Challenge
from anachrony_env.rules.state import Player, Spot, State
from anachrony_env.rules.vocabulary import Perk


def board_of(game: State, box: Box, me: Player) -> Board:
    return box.boards[game.side][me.path]


def action_of(game: State, box: Box, me: Player, card: int) -> Action:
    if card >= FIRST_BOARD_ACTION:
        return board_of(game, box, me).actions[card - FIRST_BOARD_ACTION]
    return box.cards[card].action


def perk(me: Player, kind: int) -> int:
    return me.holdings.perks[kind]


def acts_as(me: Player, worker: int, role: int) -> bool:
    """Whether a placed Worker counts as this type. Geniuses and Guardians count as any."""
    is_promoted = (worker == Worker.SCIENTIST) & (perk(me, Perk.SCIENTISTS_AS_GENIUSES) > 0)
    return (worker == role) | (worker >= Worker.GENIUS) | is_promoted


def leader_card(game: State, me: Player) -> int:
    """The card of the Leader whose ability applies, or NONE."""
    is_barred = game.difficulty == Difficulty.EXPERT or has_challenge(game, Challenge.NO_LEADER)
    if me.leader == NONE or is_barred:
        return NONE
    return FIRST_LEADER + me.leader


def is_empty(spot: Spot) -> bool:
    return (spot.tile == NONE) & (not spot.anomaly)


def is_building(tile: int) -> bool:
    return NONE < tile < FIRST_SUPERPROJECT


def holds_tile(me: Player, spot: int) -> bool:
    """Whether a tile starts on this spot. A Superproject starts on the left of its two."""
    tile = me.spots[spot].tile
    is_new = me.spots[max(spot - 1, 0)].tile != tile
    return (tile != NONE) & (is_new | (spot % COLUMNS == 0))


def spot_of(me: Player, tile: int) -> int:
    for spot in range(len(SPOTS)):
        if me.spots[spot].tile == tile:
            return spot
    return NONE


def hold_action(me: Player, card: int) -> None:
    me.holdings.actions[me.holdings.action_count] = card
    me.holdings.action_count += 1


def hold_card(box: Box, me: Player, card: int) -> None:
    printed = box.cards[card]
    for kind in range(len(Perk)):
        me.holdings.perks[kind] += printed.perks[kind]
    if printed.action.use != Use.NEVER:
        hold_action(me, card)


def update_holdings(game: State, box: Box, seat: int) -> None:
    """Call after any change to a seat's spots or cards."""
    me = game.players[seat]
    holdings = me.holdings
    clear(holdings)
    for row in range(len(Row)):
        holdings.next_spot[row] = NONE
    for spot in range(len(SPOTS)):
        if holds_tile(me, spot) and not me.spots[spot].anomaly:
            hold_card(box, me, me.spots[spot].tile)
        elif is_empty(me.spots[spot]) and holdings.next_spot[spot // COLUMNS] == NONE:
            holdings.next_spot[spot // COLUMNS] = spot
    if leader_card(game, me) != NONE:
        hold_card(box, me, leader_card(game, me))
    if me.path != NONE:
        board = board_of(game, box, me)
        for kind in range(len(Perk)):
            holdings.perks[kind] += board.perks[kind]
        hold_action(me, SUPPLY)
        hold_action(me, FORCE_WORKERS)
        hold_action(me, SEAL_ANOMALY)
    hooks.HOLD_CARDS(game.options, game, box, seat)
