"""Pioneers of New Earth: the Adventure Action."""

from anachrony_env.native.record import NONE
from anachrony_env.rules import hooks
from anachrony_env.rules.box import Box
from anachrony_env.rules.holdings import update_holdings
from anachrony_env.rules.main_board import offer_space
from anachrony_env.rules.modules.upgrades import count_sensors, exosuit_power
from anachrony_env.rules.moves import Act
from anachrony_env.rules.names import (
    ADVENTURE_DECKS,
    ADVENTURES_PER_DECK,
    FIRST_ADVENTURE,
    Option,
    Space,
)
from anachrony_env.rules.payments import pay_water, spendable_water
from anachrony_env.rules.state import Pioneers, State, Task
from anachrony_env.rules.tasks import APPLY, OFFER, RUN, offer, queue, queue_script, repeat
from anachrony_env.rules.vocabulary import Do


def unseen_cards(pioneers: Pioneers, deck: int) -> int:
    total = 0
    for adventure in range(deck * ADVENTURES_PER_DECK, (deck + 1) * ADVENTURES_PER_DECK):
        total += not pioneers.drawn[adventure]
    return total


def has_cards(pioneers: Pioneers, deck: int) -> bool:
    return pioneers.decks[deck].returned_count > 0 or unseen_cards(pioneers, deck) > 0


def can_choose_deck(game: State, box: Box, seat: int, deck: int) -> bool:
    water = spendable_water(game, game.players[seat])
    return box.pioneers.deck_water[deck] <= water and has_cards(game.pioneers, deck)


@hooks.OFFER_SPACES.on(Option.PIONEERS)
def offer_adventure(game: State, box: Box, seat: int, actor: int) -> None:
    for deck in range(len(ADVENTURE_DECKS)):
        if can_choose_deck(game, box, seat, deck):
            offer_space(game, Space.ADVENTURE, actor)
            return


@hooks.TAKE_SPACE.on(Option.PIONEERS)
def go_adventuring(game: State, box: Box, seat: int, space: int, actor: int) -> None:
    if space == Space.ADVENTURE:
        queue(game, Do.ADVENTURE, seat)


@OFFER.on(Do.ADVENTURE)
def offer_decks(game: State, box: Box, task: Task) -> None:
    for deck in range(len(ADVENTURE_DECKS)):
        if can_choose_deck(game, box, task.seat, deck):
            offer(game, Act.DECK, deck)


def power_slot_bonus(game: State, box: Box) -> int:
    """What the next Adventure's Power slot adds."""
    taken = game.pioneers.power_slots_taken
    slots = box.pioneers.power_slots
    return slots[taken] if taken < len(slots) else box.pioneers.no_slot_power


def take_power_slot(game: State, box: Box) -> int:
    bonus, pioneers = power_slot_bonus(game, box), game.pioneers
    pioneers.power_slots_taken = min(pioneers.power_slots_taken + 1, len(box.pioneers.power_slots))
    return bonus


@APPLY.on(Do.ADVENTURE)
def set_out(game: State, box: Box, task: Task, act: int, deck: int) -> None:
    game.pioneers.power = exosuit_power(game, box, task.seat) + take_power_slot(game, box)
    pay_water(game, game.players[task.seat], box.pioneers.deck_water[deck])
    queue(game, Do.DRAW_ADVENTURE, amount=1 + count_sensors(game, task.seat), what=deck)
    queue(game, Do.PICK_ADVENTURE, task.seat)


@OFFER.on(Do.DRAW_ADVENTURE)
def offer_top_card(game: State, box: Box, task: Task) -> None:
    """An unseen card while there are any, and then the returned ones in their order."""
    pioneers, deck = game.pioneers, task.what
    for adventure in range(deck * ADVENTURES_PER_DECK, (deck + 1) * ADVENTURES_PER_DECK):
        if not pioneers.drawn[adventure]:
            offer(game, Act.ADVENTURE, adventure)
    if game.legal_count == 0 and pioneers.decks[deck].returned_count > 0:
        offer(game, Act.ADVENTURE, pioneers.decks[deck].returned[0])


@APPLY.on(Do.DRAW_ADVENTURE)
def draw_adventure(game: State, box: Box, task: Task, act: int, adventure: int) -> None:
    pioneers = game.pioneers
    if pioneers.drawn[adventure]:
        deck = pioneers.decks[task.what]
        deck.returned_count -= 1
        for place in range(deck.returned_count):
            deck.returned[place] = deck.returned[place + 1]
        deck.returned[deck.returned_count] = NONE
    pioneers.drawn[adventure] = True
    pioneers.hand[pioneers.hand_count] = adventure
    pioneers.hand_count += 1
    repeat(game, task)


def put_under_deck(pioneers: Pioneers, adventure: int) -> None:
    deck = pioneers.decks[adventure // ADVENTURES_PER_DECK]
    deck.returned[deck.returned_count] = adventure
    deck.returned_count += 1


@OFFER.on(Do.PICK_ADVENTURE)
def offer_drawn_cards(game: State, box: Box, task: Task) -> None:
    for place in range(game.pioneers.hand_count):
        offer(game, Act.ATTEMPT, game.pioneers.hand[place])


@APPLY.on(Do.PICK_ADVENTURE)
def pick_adventure(game: State, box: Box, task: Task, act: int, adventure: int) -> None:
    pioneers = game.pioneers
    for place in range(pioneers.hand_count):
        if pioneers.hand[place] != adventure:
            put_under_deck(pioneers, pioneers.hand[place])
        pioneers.hand[place] = NONE
    pioneers.hand[0] = adventure
    pioneers.hand_count = 1
    queue(game, Do.ROLL_ADVENTURE, task.seat)


@OFFER.on(Do.ROLL_ADVENTURE)
def offer_adventure_die(game: State, box: Box, task: Task) -> None:
    for face in box.pioneers.die:
        offer(game, Act.ADVENTURE_DIE, face)


@APPLY.on(Do.ROLL_ADVENTURE)
def resolve_adventure(game: State, box: Box, task: Task, act: int, face: int) -> None:
    pioneers = game.pioneers
    adventure = pioneers.hand[0]
    printed = box.pioneers.adventures[adventure]
    if pioneers.power + face >= printed.power:
        pioneers.owner[adventure] = task.seat
        game.players[task.seat].adventures += 1
        queue_script(game, printed.success, task.seat, NONE, FIRST_ADVENTURE + adventure)
    else:
        put_under_deck(pioneers, adventure)
        queue_script(game, printed.failure, task.seat, NONE, FIRST_ADVENTURE + adventure)
    pioneers.hand[0] = NONE
    pioneers.hand_count = 0
    pioneers.power = 0


@RUN.on(Do.KEEP_BENEFIT)
def keep_benefit(game: State, box: Box, task: Task) -> None:
    game.pioneers.benefit[task.card - FIRST_ADVENTURE] = True
    update_holdings(game, box, task.seat)


@hooks.RETRIEVE.on(Option.PIONEERS)
def free_power_slots(game: State, box: Box) -> None:
    game.pioneers.power_slots_taken = 0
