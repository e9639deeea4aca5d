"""The Starting Asset draft and the Endgame Condition draft."""

from anachrony_env.native.record import NONE, Array, Record, array, number, reset, scratch
from anachrony_env.rules import hooks
from anachrony_env.rules.box import Box
from anachrony_env.rules.moves import Act
from anachrony_env.rules.names import CONDITIONS, CONDITIONS_IN_PLAY, STARTING_ASSET_CARDS, Option
from anachrony_env.rules.setup import is_in_card_pool, take_bundle
from anachrony_env.rules.state import State, Task
from anachrony_env.rules.streams import draw_secret
from anachrony_env.rules.tasks import APPLY, OFFER, RUN, offer, push, repeat
from anachrony_env.rules.vocabulary import Do

ASSETS, ENDGAME = 0, 1
CARDS = STARTING_ASSET_CARDS
ASSET_PICKS = 4


def rounds(game: State) -> int:
    if game.draft.kind == ASSETS:
        return ASSET_PICKS
    return 2 if game.player_count == 2 else 1


def is_in_deck(game: State, card: int) -> bool:
    return game.draft.kind == ASSETS or (card < len(CONDITIONS) and is_in_card_pool(game, card))


def holder(game: State, card: int, draft_round: int) -> int:
    """The seat that has a card in hand in some round, or NONE. Asset hands pass to the right."""
    draft = game.draft
    dealt_to, picked_in = draft.hand[card], draft.picked_in[card]
    if dealt_to == NONE or 0 < picked_in < draft_round:
        return NONE
    return (dealt_to - draft_round + 1) % game.player_count if draft.kind == ASSETS else dealt_to


def picker(game: State, card: int) -> int:
    picked_in = game.draft.picked_in[card]
    return holder(game, card, picked_in) if picked_in > 0 else NONE


def start_draft(game: State, kind: int) -> None:
    game.draft.kind = kind
    hand_size = CARDS // game.player_count if kind == ASSETS else 2 * rounds(game)
    push(game, Do.RESOLVE_DRAFT)
    for seat in range(game.player_count - 1, -1, -1):
        push(game, Do.DEAL_DRAFT_CARD, seat, hand_size)


@hooks.DEAL_STARTING_ASSETS.on(Option.STARTING_ASSET_DRAFT)
def draft_starting_assets(game: State, box: Box) -> bool:
    start_draft(game, ASSETS)
    for seat in range(game.player_count):
        take_bundle(game, box, seat, box.draft_base)
    return True


@hooks.DEAL_CONDITIONS.on(Option.ENDGAME_CONDITION_DRAFT)
def draft_conditions(game: State, box: Box) -> bool:
    start_draft(game, ENDGAME)
    return True


@OFFER.on(Do.DEAL_DRAFT_CARD)
def offer_undealt_cards(game: State, box: Box, task: Task) -> None:
    """With no seat, this completes the Endgame Conditions, from unpicked cards if it must."""
    assets = game.draft.kind == ASSETS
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
                game, Act.DRAFT_ASSETS if game.draft.kind == ASSETS else Act.DRAFT_CONDITION, card
            )


@APPLY.on(Do.DRAFT)
def pick_card(game: State, box: Box, task: Task, act: int, card: int) -> None:
    game.draft.picked_in[card] = game.draft.round


@RUN.on(Do.RESOLVE_DRAFT)
def next_round(game: State, box: Box, task: Task) -> None:
    draft = game.draft
    draft.round += 1
    if draft.round <= rounds(game):
        push(game, Do.RESOLVE_DRAFT)
        for seat in range(game.player_count - 1, -1, -1):
            push(game, Do.DRAFT, seat)
    elif draft.kind == ASSETS:
        hand_out_assets(game, box)
        reset(draft)
    elif draft.round == rounds(game) + 1:
        for card in range(len(CONDITIONS)):
            game.conditions[card] = draft.picked_in[card] > 0
        push(game, Do.RESOLVE_DRAFT)
        push(game, Do.DEAL_DRAFT_CARD, amount=CONDITIONS_IN_PLAY - sum(game.conditions))
    else:
        reset(draft)


def hand_out_assets(game: State, box: Box) -> None:
    """The lowest sum of card numbers starts, and the lowest card breaks a tie."""
    best = CARDS * CARDS * CARDS
    for seat in range(game.player_count):
        total = 0
        lowest = CARDS
        for card in range(CARDS):
            if picker(game, card) == seat:
                take_bundle(game, box, seat, box.draft_cards[card])
                total += card
                lowest = min(lowest, card)
        if total * CARDS + lowest < best:
            best = total * CARDS + lowest
            game.first_player = seat


def rounds_seen(game: State, seat: int, card: int) -> int:
    """One bit for each round so far in which the seat has had the card in hand."""
    seen = 0
    for draft_round in range(1, max(1, min(game.draft.round, rounds(game))) + 1):
        if holder(game, card, draft_round) == seat:
            seen |= 1 << (draft_round - 1)
    return seen


class Whereabouts(Record):
    """The cards of a draft, grouped by what one seat knows of them."""

    group: Array[int] = array(CARDS, number(-1, 99))
    place: Array[int] = array(CARDS, number(0, 99))


PLACES_PER_HAND = ASSET_PICKS + 1


def group_of(game: State, seat: int, card: int) -> int:
    """Cards of one group look alike to the seat. NONE is a card whose place stays as it is."""
    if not is_in_deck(game, card) or picker(game, card) == seat:
        return NONE
    shown = game.draft.kind == ENDGAME and game.conditions[card]
    return 2 * rounds_seen(game, seat, card) + int(shown)


@hooks.REDRAW_SECRETS.on(Option.STARTING_ASSET_DRAFT)
@hooks.REDRAW_SECRETS.on(Option.ENDGAME_CONDITION_DRAFT)
def redraw_hands(game: State, box: Box, seat: int) -> None:
    """Shuffle the places within each group. Sorting first erases the true order."""
    draft = game.draft
    if draft.kind == NONE:
        return
    cards = scratch(Whereabouts)
    for card in range(CARDS):
        cards.group[card] = group_of(game, seat, card)
        cards.place[card] = (draft.hand[card] + 1) * PLACES_PER_HAND + draft.picked_in[card]
    for card in range(CARDS):
        for other in range(card + 1, CARDS):
            if are_alike(cards, card, other) and cards.place[other] < cards.place[card]:
                swap_places(cards, card, other)
    for card in range(CARDS):
        chosen, alike = card, 1
        for other in range(card + 1, CARDS):
            if are_alike(cards, card, other):
                alike += 1
                if draw_secret(game, alike) == 0:
                    chosen = other
        swap_places(cards, card, chosen)
        draft.hand[card] = cards.place[card] // PLACES_PER_HAND - 1
        draft.picked_in[card] = cards.place[card] % PLACES_PER_HAND


def are_alike(cards: Whereabouts, card: int, other: int) -> bool:
    return cards.group[card] != NONE and cards.group[card] == cards.group[other]


def swap_places(cards: Whereabouts, card: int, other: int) -> None:
    cards.place[card], cards.place[other] = cards.place[other], cards.place[card]
