"""Writing the blocks that the solo opponent, the modules and the variants append."""

from anachrony_env.encoding.views import (
    FULL,
    AlternateTimelineView,
    ChronobotView,
    DoomsdayView,
    DraftView,
    GuardiansView,
    PioneersView,
)
from anachrony_env.native.dispatch import Switch
from anachrony_env.native.record import NONE, Int8s, Record, clear, copy, overlay, size_of
from anachrony_env.rules.box import Box
from anachrony_env.rules.modules.drafts import holder, picker, rounds_seen
from anachrony_env.rules.modules.upgrades import exosuit_power
from anachrony_env.rules.names import (
    ERAS,
    FIRST_ADVENTURE,
    FIRST_SUPERPROJECT,
    ICONS,
    POWER_UPGRADE,
    SENSOR_UPGRADE,
    STARTING_ASSET_CARDS,
    Option,
    Suit,
)
from anachrony_env.rules.state import State

_DRAFTS = 1 << Option.STARTING_ASSET_DRAFT | 1 << Option.ENDGAME_CONDITION_DRAFT
BLOCKS: dict[str, tuple[int, type[Record]]] = {
    "chronobot": (1 << Option.CHRONOBOT, ChronobotView),
    "doomsday": (1 << Option.DOOMSDAY, DoomsdayView),
    "pioneers": (1 << Option.PIONEERS, PioneersView),
    "guardians": (1 << Option.GUARDIANS, GuardiansView),
    "alternate_timeline": (1 << Option.ALTERNATE_TIMELINE, AlternateTimelineView),
    "draft": (_DRAFTS, DraftView),
}
"""The blocks in their order, each with the option bits that switch it on."""
BLOCK_BITS = tuple(bits for bits, _ in BLOCKS.values())
BLOCK_SIZES = tuple(size_of(view) for _, view in BLOCKS.values())
_block = list(BLOCKS).index


@Switch
def _observe_block(game: State, box: Box, seat: int, buffer: Int8s, offset: int) -> None:
    """Write one block."""


def observe_options(game: State, box: Box, seat: int, buffer: Int8s, offset: int) -> None:
    for block in range(len(BLOCK_BITS)):
        if game.options & BLOCK_BITS[block] != 0:
            _observe_block(block, game, box, seat, buffer, offset)
            offset += BLOCK_SIZES[block]


def relative(game: State, observer: int, seat: int) -> int:
    """How many places clockwise from the observer a seat is."""
    return seat - observer if seat >= observer else seat - observer + game.seat_count


@_observe_block.on(_block("chronobot"))
def observe_chronobot(game: State, box: Box, seat: int, buffer: Int8s, offset: int) -> None:
    view = overlay(ChronobotView, buffer, offset)
    clear(view)
    view.difficulty[game.difficulty] = True
    for token, space in enumerate(game.chronobot.tokens):
        view.tokens[token][space] = True
    view.actions = min(game.chronobot.actions, 3)
    view.anomalies = game.chronobot.anomalies
    for tile in game.chronobot.superprojects:
        if tile != NONE:
            view.superprojects[tile - FIRST_SUPERPROJECT] = True


@_observe_block.on(_block("doomsday"))
def observe_doomsday(game: State, box: Box, seat: int, buffer: Int8s, offset: int) -> None:
    view, doomsday = overlay(DoomsdayView, buffer, offset), game.doomsday
    clear(view)
    for place, experiment in enumerate(doomsday.experiments):
        if experiment != NONE:
            view.era[experiment] = place + 1
            view.in_focus[experiment] = place + 1 == game.players[seat].focus
    if doomsday.next_experiment != NONE:
        view.era[doomsday.next_experiment] = ERAS + 1
    for other in range(game.seat_count):
        view.claimed[relative(game, seat, other)] = game.players[other].experiments
    copy(view.drawn, doomsday.drawn)
    copy(view.trackers, doomsday.trackers)
    view.trajectory = doomsday.trajectory


@_observe_block.on(_block("pioneers"))
def observe_pioneers(game: State, box: Box, seat: int, buffer: Int8s, offset: int) -> None:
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


@_observe_block.on(_block("guardians"))
def observe_guardians(game: State, box: Box, seat: int, buffer: Int8s, offset: int) -> None:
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


@_observe_block.on(_block("alternate_timeline"))
def observe_timeline(game: State, box: Box, seat: int, buffer: Int8s, offset: int) -> None:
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


@_observe_block.on(_block("draft"))
def observe_draft(game: State, box: Box, seat: int, buffer: Int8s, offset: int) -> None:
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
