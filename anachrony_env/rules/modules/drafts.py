"""The Starting Asset draft and the Endgame Condition draft."""

from anachrony_env.native.record import NONE, Array, Record, array, flag, number, reset, scratch
from anachrony_env.rules import hooks
from anachrony_env.rules.box import Box
from anachrony_env.rules.moves import Act
from anachrony_env.rules.names import (
    CONDITIONS,
    CONDITIONS_IN_PLAY,
    STARTING_ASSET_CARDS,
    DraftKind,
    Option,
)
from anachrony_env.rules.setup import is_in_card_pool, take_bundle
from anachrony_env.rules.state import Draft, State, Task
from anachrony_env.rules.streams import draw_secret
from anachrony_env.rules.tasks import APPLY, OFFER, RUN, offer, queue, repeat
from anachrony_env.rules.vocabulary import Do

CARDS = STARTING_ASSET_CARDS
ASSET_PICKS = 4


def is_of_assets(game: State) -> bool:
    return game.draft.kind == DraftKind.STARTING_ASSETS


def rounds(game: State) -> int:
    if is_of_assets(game):
        return ASSET_PICKS
    return 2 if game.player_count == 2 else 1


def is_in_deck(game: State, card: int) -> bool:
    return is_of_assets(game) or (card < len(CONDITIONS) and is_in_card_pool(game, card))


def holder(game: State, card: int, draft_round: int) -> int:
    """The seat that has a card in hand in some round, or NONE. Asset hands pass to the right."""
    draft = game.draft
    dealt_to, picked_in = draft.hand[card], draft.picked_in[card]
    if dealt_to == NONE or 0 < picked_in < draft_round:
        return NONE
    return (dealt_to - draft_round + 1) % game.player_count if is_of_assets(game) else dealt_to


def picker(game: State, card: int) -> int:
    picked_in = game.draft.picked_in[card]
    return holder(game, card, picked_in) if picked_in > 0 else NONE


def start_draft(game: State, kind: int) -> None:
    game.draft.kind = kind
    hand_size = CARDS // game.player_count if is_of_assets(game) else 2 * rounds(game)
    for seat in range(game.player_count):
        queue(game, Do.DEAL_DRAFT_CARD, seat, hand_size)
    queue(game, Do.RESOLVE_DRAFT)


@hooks.DEAL_STARTING_ASSETS.on(Option.STARTING_ASSET_DRAFT)
def draft_starting_assets(game: State, box: Box) -> bool:
    for seat in range(game.player_count - 1, -1, -1):
        take_bundle(game, box, seat, box.draft_base)
    start_draft(game, DraftKind.STARTING_ASSETS)
    return True


@hooks.DEAL_CONDITIONS.on(Option.ENDGAME_CONDITION_DRAFT)
def draft_conditions(game: State, box: Box) -> bool:
    start_draft(game, DraftKind.ENDGAME_CONDITIONS)
    return True


@OFFER.on(Do.DEAL_DRAFT_CARD)
def offer_undealt_cards(game: State, box: Box, task: Task) -> None:
    """With no seat, this completes the Endgame Conditions, from unpicked cards if it must."""
    assets = is_of_assets(game)
    for dealt in range(2):
        for card in range(CARDS):
            available = is_in_deck(game, card) and (assets or not game.conditions[card])
            if available and int(game.draft.hand[card] != NONE) == dealt:
                offer(game, Act.ASSET_CARD if assets else Act.CONDITION, card)
        if game.legal_count > 0:
            return


@APPLY.on(Do.DEAL_DRAFT_CARD)
def deal_draft_card(game: State, box: Box, task: Task, act: int, card: int) -> None:
    if task.seat == NONE:
        game.conditions[card] = True
    else:
        game.draft.hand[card] = task.seat
    repeat(game, task)


@OFFER.on(Do.DRAFT)
def offer_hand(game: State, box: Box, task: Task) -> None:
    for card in range(CARDS):
        if holder(game, card, game.draft.round) == task.seat:
            offer(
                game,
                Act.DRAFT_ASSETS if is_of_assets(game) else Act.DRAFT_CONDITION,
                card,
            )


@APPLY.on(Do.DRAFT)
def pick_card(game: State, box: Box, task: Task, act: int, card: int) -> None:
    game.draft.picked_in[card] = game.draft.round


@RUN.on(Do.RESOLVE_DRAFT)
def next_round(game: State, box: Box, task: Task) -> None:
    draft = game.draft
    draft.round += 1
    if draft.round <= rounds(game):
        for seat in range(game.player_count):
            queue(game, Do.DRAFT, seat)
        queue(game, Do.RESOLVE_DRAFT)
    elif is_of_assets(game):
        hand_out_assets(game, box)
        game.first_player = lowest_hand(game)
        reset(draft)
    elif draft.round == rounds(game) + 1:
        for card in range(len(CONDITIONS)):
            game.conditions[card] = draft.picked_in[card] > 0
        queue(game, Do.DEAL_DRAFT_CARD, amount=CONDITIONS_IN_PLAY - sum(game.conditions))
        queue(game, Do.RESOLVE_DRAFT)
    else:
        reset(draft)


def hand_out_assets(game: State, box: Box) -> None:
    # As without the draft, the last seat draws its Breakthroughs first.
    for seat in range(game.player_count - 1, -1, -1):
        for card in range(CARDS - 1, -1, -1):
            if picker(game, card) == seat:
                take_bundle(game, box, seat, box.draft_cards[card])


def sum_of_picks(game: State, seat: int) -> int:
    total = 0
    for card in range(CARDS):
        if picker(game, card) == seat:
            total += card
    return total


def lowest_hand(game: State) -> int:
    """The seat with the lowest sum of card numbers. The lowest card breaks a tie."""
    lowest = NONE
    for card in range(CARDS):
        seat = picker(game, card)
        if seat != NONE and (
            lowest == NONE or sum_of_picks(game, seat) < sum_of_picks(game, lowest)
        ):
            lowest = seat
    return lowest


def rounds_seen(game: State, seat: int, card: int) -> int:
    """One bit for each round so far in which the seat has had the card in hand."""
    seen = 0
    for draft_round in range(1, max(1, min(game.draft.round, rounds(game))) + 1):
        if holder(game, card, draft_round) == seat:
            seen |= 1 << (draft_round - 1)
    return seen


class Knowledge(Record):
    """What one seat knows of each card of a draft."""

    placed: Array[bool] = array(CARDS, flag())  # it knows just where the card is
    seen: Array[int] = array(CARDS, number(0, 15))  # as `rounds_seen` gives it
    shown: Array[bool] = array(CARDS, flag())  # it is face up among the Endgame Conditions


def are_alike(known: Knowledge, card: int, other: int) -> bool:
    """Whether the seat could not tell if these two cards changed places."""
    if known.placed[card] or known.placed[other]:
        return False
    return known.seen[card] == known.seen[other] and known.shown[card] == known.shown[other]


def comes_before(draft: Draft, card: int, other: int) -> bool:
    if draft.hand[card] != draft.hand[other]:
        return draft.hand[card] < draft.hand[other]
    return draft.picked_in[card] < draft.picked_in[other]


def swap_places(draft: Draft, card: int, other: int) -> None:
    draft.hand[card], draft.hand[other] = draft.hand[other], draft.hand[card]
    draft.picked_in[card], draft.picked_in[other] = draft.picked_in[other], draft.picked_in[card]


@hooks.REDRAW_SECRETS.on(Option.STARTING_ASSET_DRAFT)
@hooks.REDRAW_SECRETS.on(Option.ENDGAME_CONDITION_DRAFT)
def redraw_hands(game: State, box: Box, seat: int) -> None:
    """Shuffle the places of the cards that look alike. Sorting first erases the true order."""
    draft = game.draft
    if draft.kind == NONE:
        return
    known = scratch(Knowledge)
    for card in range(CARDS):
        known.placed[card] = not is_in_deck(game, card) or picker(game, card) == seat
        if not known.placed[card]:
            known.seen[card] = rounds_seen(game, seat, card)
            known.shown[card] = draft.kind == DraftKind.ENDGAME_CONDITIONS and game.conditions[card]
    for card in range(CARDS):
        for other in range(card + 1, CARDS):
            if are_alike(known, card, other) and comes_before(draft, other, card):
                swap_places(draft, card, other)
    for card in range(CARDS):
        chosen, alike = card, 1
        for other in range(card + 1, CARDS):
            if are_alike(known, card, other):
                alike += 1
                if draw_secret(game, alike) == 0:
                    chosen = other
        swap_places(draft, card, chosen)
