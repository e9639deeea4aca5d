"""Writing the blocks that follow the base block, and those of the modules and variants."""

from anachrony_env.encoding import observe_solo  # noqa: F401  # it registers its blocks
from anachrony_env.encoding.blocks import BLOCKS, OBSERVE_BLOCK, key_of
from anachrony_env.encoding.views import (
    FULL,
    AddedDecisionView,
    AddedExperimentView,
    AddedSuperprojectView,
    AlternateTimelineView,
    DoomsdayView,
    DraftView,
    GuardiansView,
    PioneersView,
)
from anachrony_env.native.record import NONE, Int8s, clear, copy, overlay, size_of
from anachrony_env.rules.box import Box
from anachrony_env.rules.holdings import spot_of
from anachrony_env.rules.modules.drafts import holder, picker, rounds_seen
from anachrony_env.rules.modules.upgrades import exosuit_power
from anachrony_env.rules.names import (
    ERAS,
    FIRST_ADVENTURE,
    ICONS,
    POWER_UPGRADE,
    SENSOR_UPGRADE,
    STARTING_ASSET_CARDS,
    Suit,
)
from anachrony_env.rules.state import State

BLOCK_OPTIONS = tuple(block.options for block in BLOCKS)
BLOCK_KEYS = tuple(key_of(block.view) for block in BLOCKS)
BLOCK_SUBJECTS = tuple(block.subject for block in BLOCKS)
BLOCK_SIZES = tuple(size_of(block.view) for block in BLOCKS)


def observe_options(game: State, box: Box, seat: int, buffer: Int8s, offset: int) -> None:
    for block in range(len(BLOCK_OPTIONS)):
        if game.options & BLOCK_OPTIONS[block] != 0:
            OBSERVE_BLOCK(BLOCK_KEYS[block], game, box, seat, BLOCK_SUBJECTS[block], buffer, offset)
            offset += BLOCK_SIZES[block]


def relative(game: State, observer: int, seat: int) -> int:
    """How many places clockwise from the observer a seat is."""
    return seat - observer if seat >= observer else seat - observer + game.seat_count


@OBSERVE_BLOCK.on(key_of(DoomsdayView))
def observe_doomsday(
    game: State, box: Box, seat: int, subject: int, buffer: Int8s, offset: int
) -> None:
    view, doomsday = overlay(DoomsdayView, buffer, offset), game.doomsday
    clear(view)
    for place, experiment in enumerate(doomsday.experiments):
        if NONE < experiment < len(view.era):
            view.era[experiment] = place + 1
            view.in_focus[experiment] = place + 1 == game.players[seat].focus
    if NONE < doomsday.next_experiment < len(view.era):
        view.era[doomsday.next_experiment] = ERAS + 1
    for other in range(game.seat_count):
        view.claimed[relative(game, seat, other)] = min(
            game.players[other].experiments, len(view.era)
        )
    for experiment in range(len(view.drawn)):
        view.drawn[experiment] = doomsday.drawn[experiment]
    copy(view.trackers, doomsday.trackers)
    view.trajectory = doomsday.trajectory


@OBSERVE_BLOCK.on(key_of(PioneersView))
def observe_pioneers(
    game: State, box: Box, seat: int, subject: int, buffer: Int8s, offset: int
) -> None:
    view, pioneers = overlay(PioneersView, buffer, offset), game.pioneers
    clear(view)
    for other in range(game.seat_count):
        player, theirs = game.players[other], view.seats[relative(game, seat, other)]
        if player.path != NONE:
            theirs.power = min(exosuit_power(game, box, other), FULL)
        copy(theirs.slots, pioneers.upgrades[other].slots)
        for shape, sensor in enumerate(pioneers.upgrades[other].sensors):
            theirs.sensors[shape] = 0 if sensor == NONE else 1 + sensor - shape * len(ICONS)
        theirs.used_power_upgrade = player.used[POWER_UPGRADE]
        theirs.used_sensor_upgrade = player.used[SENSOR_UPGRADE]
    for adventure, owner in enumerate(pioneers.owner):
        if owner != NONE:
            used = game.players[owner].used[FIRST_ADVENTURE + adventure]
            status = 3 - int(used) if pioneers.benefit[adventure] else 1
            view.seats[relative(game, seat, owner)].adventures[adventure] = status
    copy(view.drawn, pioneers.drawn)
    for deck in pioneers.decks:
        for place in range(deck.returned_count):
            view.returned[deck.returned[place]] = place + 1
    for place in range(pioneers.hand_count):
        view.hand[pioneers.hand[place]] = place + 1
    view.power_slots_taken = pioneers.power_slots_taken
    view.power = max(-FULL, min(pioneers.power, FULL))


@OBSERVE_BLOCK.on(key_of(GuardiansView))
def observe_guardians(
    game: State, box: Box, seat: int, subject: int, buffer: Int8s, offset: int
) -> None:
    view = overlay(GuardiansView, buffer, offset)
    clear(view)
    for slot, owner in enumerate(game.guardians.owner):
        view.owner[slot] = 0 if owner == NONE else 1 + relative(game, seat, owner)
    for other in range(game.seat_count):
        player, place = game.players[other], relative(game, seat, other)
        view.enlisted[place] = player.suits[Suit.GUARDIAN]
        view.powered[place] = player.powered[Suit.GUARDIAN]
        view.deployed[place] = player.deployed[Suit.GUARDIAN]
        view.hexes_used[place] = game.guardians.hexes_used[other]


@OBSERVE_BLOCK.on(key_of(AlternateTimelineView))
def observe_timeline(
    game: State, box: Box, seat: int, subject: int, buffer: Int8s, offset: int
) -> None:
    view, timeline = overlay(AlternateTimelineView, buffer, offset), game.alternate_timeline
    clear(view)
    for era, tile in enumerate(timeline.tiles):
        if tile != NONE:
            copy(view.symbols[era], box.alternate_tiles[tile])
    for slot, symbol in enumerate(view.symbols[game.era - 1]):
        view.present[slot][symbol] = True
    for other in range(game.seat_count):
        slots = view.slots[relative(game, seat, other)]
        for tile, era in enumerate(game.players[other].warps):
            slots[tile] = 1 + timeline.slots[other][tile] if era == game.era else 0


@OBSERVE_BLOCK.on(key_of(DraftView))
def observe_draft(
    game: State, box: Box, seat: int, subject: int, buffer: Int8s, offset: int
) -> None:
    view, draft = overlay(DraftView, buffer, offset), game.draft
    clear(view)
    if draft.kind == NONE:
        return
    view.kind[draft.kind] = True
    view.round = draft.round
    for card in range(STARTING_ASSET_CARDS):
        view.seen[card] = rounds_seen(game, seat, card)
        if picker(game, card) == seat:
            view.picked[card] = draft.picked_in[card]
        else:
            view.hand[card] = holder(game, card, max(1, draft.round)) == seat


@OBSERVE_BLOCK.on(key_of(AddedSuperprojectView))
def observe_superproject(
    game: State, box: Box, seat: int, tile: int, buffer: Int8s, offset: int
) -> None:
    view = overlay(AddedSuperprojectView, buffer, offset)
    clear(view)
    view.pending = game.task.card == tile
    for era, shown in enumerate(game.superprojects, 1):
        if shown == tile:
            view.era = era
            view.on_offer = era == game.players[seat].focus
    for other in range(game.seat_count):
        owner = game.players[other]
        spot = spot_of(owner, tile)
        if spot != NONE:
            view.owner = 1 + relative(game, seat, other)
            view.spot = 1 + spot
            view.ready = not (owner.spots[spot].anomaly or owner.used[tile])
    if tile in game.opponent.superprojects:
        view.owner = 1 + relative(game, seat, game.player_count)


@OBSERVE_BLOCK.on(key_of(AddedExperimentView))
def observe_experiment(
    game: State, box: Box, seat: int, card: int, buffer: Int8s, offset: int
) -> None:
    view, doomsday = overlay(AddedExperimentView, buffer, offset), game.doomsday
    clear(view)
    view.drawn = doomsday.drawn[card]
    if doomsday.next_experiment == card:
        view.era = ERAS + 1
    for era, shown in enumerate(doomsday.experiments, 1):
        if shown == card:
            view.era = era
            view.in_focus = era == game.players[seat].focus


@OBSERVE_BLOCK.on(key_of(AddedDecisionView))
def observe_decision(
    game: State, box: Box, seat: int, verb: int, buffer: Int8s, offset: int
) -> None:
    view = overlay(AddedDecisionView, buffer, offset)
    clear(view)
    view.pending = game.task.kind == verb
    for index in range(game.depth):
        view.queued += game.stack[index].kind == verb
