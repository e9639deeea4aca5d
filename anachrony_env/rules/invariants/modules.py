"""The invariants of the modules and variants."""

from anachrony_env.native.record import NONE, Array, Record, array, number, scratch
from anachrony_env.rules.additions import EXPERIMENT_OPTIONS
from anachrony_env.rules.box import Box
from anachrony_env.rules.breakthroughs import shape_of
from anachrony_env.rules.invariants.basics import InvariantError, is_pending
from anachrony_env.rules.invariants.solo import check_opponent
from anachrony_env.rules.modules.drafts import is_in_deck
from anachrony_env.rules.names import (
    ADVENTURES,
    ADVENTURES_PER_DECK,
    ERAS,
    STARTING_ASSET_CARDS,
    Option,
    Phase,
    Suit,
)
from anachrony_env.rules.seats import is_in_box, is_on
from anachrony_env.rules.state import State
from anachrony_env.rules.vocabulary import Do


class Places(Record):
    adventures: Array[int] = array(ADVENTURES, number(0, 127))


def check_modules(game: State, box: Box) -> None:
    check_opponent(game, box)
    check_experiments(game)
    check_guardians(game)
    if is_on(game, Option.DOOMSDAY):
        check_doomsday_track(game, box)
    if is_on(game, Option.PIONEERS):
        check_adventures(game)
        check_upgrades(game, box)
    if is_on(game, Option.ALTERNATE_TIMELINE):
        check_timeline_tiles(game)
    if game.phase == Phase.SETUP or game.draft.kind != NONE:
        check_draft(game)


def check_experiments(game: State) -> None:
    doomsday = game.doomsday
    seen, found = 0, 0
    for place in range(ERAS + 1):
        card = doomsday.experiments[place] if place < ERAS else doomsday.next_experiment
        if card != NONE:
            if not doomsday.drawn[card] or (seen >> card) & 1 == 1:
                raise InvariantError("doomsday.experiments: each is shown once, and is in `drawn`")
            if game.era < place < ERAS:
                raise InvariantError("doomsday.experiments: they lie only up to the next Era")
            seen |= 1 << card
            found += 1
    for player in game.players:
        found += player.experiments
    for card, options in enumerate(EXPERIMENT_OPTIONS):
        if doomsday.drawn[card] and not is_in_box(game, options):
            raise InvariantError("doomsday.drawn: one needs the variant more_experiments")
    if found != sum(doomsday.drawn):
        raise InvariantError("doomsday.drawn: it lists the Experiments shown and those claimed")
    if doomsday.next_experiment != NONE and not is_on(game, Option.PLANNED_EXPERIMENTS):
        raise InvariantError("doomsday.next_experiment: only Planned Experiments shows one")


def check_doomsday_track(game: State, box: Box) -> None:
    doomsday = game.doomsday
    for tracker, steps in enumerate(doomsday.trackers):
        if steps > box.doomsday.tracks[tracker].length:
            raise InvariantError("doomsday.trackers: a tracker is past the end of its track")
    if abs(doomsday.trajectory) > (1 if game.phase == Phase.CLEAN_UP else 0):
        raise InvariantError("doomsday.trajectory: it holds one die, while the other is rolled")
    if doomsday.earth_saved and game.phase != Phase.OVER:
        raise InvariantError("doomsday.earth_saved: saving the Earth ends the game")


def check_adventures(game: State) -> None:
    pioneers, places = game.pioneers, scratch(Places)
    for number_of_deck, deck in enumerate(pioneers.decks):
        for place in range(deck.returned_count):
            if deck.returned[place] // ADVENTURES_PER_DECK != number_of_deck:
                raise InvariantError("pioneers.decks: an Adventure lies under the other deck")
            places.adventures[deck.returned[place]] += 1
    for place in range(pioneers.hand_count):
        places.adventures[pioneers.hand[place]] += 1
    if pioneers.hand_count > 0 and not (
        is_pending(game, Do.PICK_ADVENTURE)
        or is_pending(game, Do.ROLL_ADVENTURE)
        or is_pending(game, Do.CHRONOSSUS_ADVENTURE)
    ):
        raise InvariantError("pioneers.hand: cards are in hand only during an Adventure")
    completed = 0
    for adventure, owner in enumerate(pioneers.owner):
        if owner >= game.seat_count:
            raise InvariantError("pioneers.owner: there is no such seat")
        if pioneers.benefit[adventure] and not 0 <= owner < game.player_count:
            raise InvariantError("pioneers.benefit: an Adventure in it has no owner who can use it")
        if places.adventures[adventure] + int(owner != NONE) != int(pioneers.drawn[adventure]):
            raise InvariantError("pioneers: every Adventure drawn is in exactly one place")
        completed += owner != NONE
    for player in game.players:
        completed -= player.adventures
    if completed != 0:
        raise InvariantError("pioneers.owner: the players' counts of Adventures differ from it")


def check_upgrades(game: State, box: Box) -> None:
    for seat, board in enumerate(game.pioneers.upgrades):
        path = game.players[seat].path
        for slot, filled in enumerate(board.slots):
            if filled and (path == NONE or box.pioneers.upgrades[path].slots[slot].resource < 0):
                raise InvariantError("pioneers.upgrades: a board has no such Power slot")
        for shape, sensor in enumerate(board.sensors):
            if sensor != NONE and (path == NONE or shape_of(sensor) != shape):
                raise InvariantError("pioneers.upgrades: a Sensor takes only its own shape")


def check_guardians(game: State) -> None:
    for owner in game.guardians.owner:
        if owner >= game.seat_count:
            raise InvariantError("guardians.owner: there is no such seat")
    for seat, player in enumerate(game.players):
        enlisted = 0
        for owner in game.guardians.owner:
            enlisted += owner == seat
        if enlisted != player.suits[Suit.GUARDIAN]:
            raise InvariantError("guardians.owner: a player's count of Guardians differs from it")
        if game.guardians.hexes_used[seat] > player.deployed[Suit.GUARDIAN]:
            raise InvariantError("guardians.hexes_used: more than the seat's deployed Guardians")


def check_timeline_tiles(game: State) -> None:
    seen = 0
    for tile in game.alternate_timeline.tiles:
        if tile == NONE:
            if game.phase != Phase.SETUP:
                raise InvariantError("alternate_timeline.tiles: every Era has one")
        elif (seen >> tile) & 1 == 1:
            raise InvariantError("alternate_timeline.tiles: one tile lies on two Eras")
        else:
            seen |= 1 << tile


def check_draft(game: State) -> None:
    draft = game.draft
    if (draft.kind != NONE) != is_pending(game, Do.RESOLVE_DRAFT):
        raise InvariantError("draft.kind: it is set exactly while a draft is pending")
    for card in range(STARTING_ASSET_CARDS):
        seat = draft.hand[card]
        if seat != NONE and (
            seat >= game.player_count or draft.kind == NONE or not is_in_deck(game, card)
        ):
            raise InvariantError("draft.hand: there is no such seat or card in this draft")
        if draft.picked_in[card] > (0 if seat == NONE else draft.round):
            raise InvariantError("draft.picked_in: a card is picked from a hand, in a round so far")
