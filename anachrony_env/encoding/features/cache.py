"""The parts of the features that a move seldom changes, kept with what they were worked out from.

A part is worked out again whenever the bytes of its inputs differ from the kept ones, and its
function is given no other inputs. So a cache gives the right features for any game, whichever it
served last, and nothing has to tell it of a change. A seat's sealed Warp choice is among the bytes
that are compared, but no part is worked out from it.
"""

from anachrony_env.encoding.features.board_summaries import (
    HexSummary,
    OfferSummary,
    ResearchSummary,
    TileSummary,
    TimelineSummary,
    summarise_hexes,
    summarise_offers,
    summarise_research,
    summarise_tiles,
    summarise_timeline,
)
from anachrony_env.encoding.features.seat_summary import (
    SeatSummary,
    Situation,
    copy_goods,
    summarise_board,
    summarise_goods,
    summarise_nobody,
)
from anachrony_env.native.record import (
    Array,
    Record,
    array,
    bytes_of,
    clear,
    copy,
    differs,
    number,
    overlay,
    prefetch,
    scratch,
    size_of,
)
from anachrony_env.rules.box import Box
from anachrony_env.rules.evacuation import is_one_left_to_evacuate
from anachrony_env.rules.names import MAX_SEATS
from anachrony_env.rules.state import Player, State


class FeatureCache(Record):
    """It starts as zeros, and serves games with one set of component values."""

    box: int = number(0, 2**31 - 1)
    situation: Situation
    players: Array[Player] = array(MAX_SEATS, Player)
    seats: Array[SeatSummary] = array(MAX_SEATS, SeatSummary)
    research: Array[ResearchSummary] = array(MAX_SEATS, ResearchSummary)
    hexes: HexSummary
    offers: OfferSummary
    timeline: TimelineSummary
    tiles: TileSummary


SHARES = 7
SHARE_SIZE = size_of(FeatureCache) // SHARES


class CacheShare(Record):
    of: Array[int] = array(SHARE_SIZE, number(-128, 127))


def prefetch_share(cache: FeatureCache, share: int) -> None:
    prefetch(overlay(CacheShare, bytes_of(cache), share * SHARE_SIZE))


def switch_box(cache: FeatureCache, box: int) -> None:
    """Ready a cache for a game whose component values are known by this number."""
    if cache.box != box:
        clear(cache)
        cache.box = box


def refresh_cache(game: State, box: Box, observer: int, cache: FeatureCache) -> None:
    is_new, is_outdated = refresh_situation(game, cache)
    have_tiles_moved = is_new
    for seat in range(game.seat_count):
        if is_outdated or differs(cache.players[seat], game.players[seat]):
            have_tiles_moved |= refresh_seat(box, game.players[seat], seat, is_new, cache)
    if is_new or differs(cache.hexes.hexes, game.hexes):
        copy(cache.hexes.hexes, game.hexes)
        summarise_hexes(box, cache.hexes)
    if is_new or differs(cache.offers.stacks, game.stacks):
        copy(cache.offers.stacks, game.stacks)
        summarise_offers(box, cache.offers)
        have_tiles_moved = True
    if is_outdated or differs(cache.timeline.superprojects, game.superprojects):
        copy(cache.timeline.superprojects, game.superprojects)
        summarise_timeline(box, cache.situation.era, cache.timeline)
        have_tiles_moved = True
    if have_tiles_moved:
        summarise_tiles(cache.offers, cache.timeline, cache.tiles)
    refresh_research(game, box, game.players[observer], cache.research[observer])


def refresh_situation(game: State, cache: FeatureCache) -> tuple[bool, bool]:
    """Say whether the seating has changed, as in a cache of zeros, and whether anything has."""
    situation = scratch(Situation)
    situation.seating.side, situation.seating.seat_count = game.side, game.seat_count
    situation.era, situation.is_one_left_to_evacuate = game.era, is_one_left_to_evacuate(game)
    if not differs(cache.situation, situation):
        return False, False
    is_new = differs(cache.situation.seating, situation.seating)
    copy(cache.situation, situation)
    for seat in range(game.seat_count, MAX_SEATS):
        summarise_nobody(cache.seats[seat])
        copy(cache.tiles.owned[seat], cache.seats[seat].tiles)
    return is_new, True


def refresh_seat(box: Box, me: Player, seat: int, is_new: bool, cache: FeatureCache) -> bool:
    """Say whether the seat has other tiles than before."""
    kept, summary = cache.players[seat], cache.seats[seat]
    if not is_new:
        copy_goods(kept, me)
    if is_new or differs(kept, me):
        copy(kept, me)
        without_goods = scratch(Player)
        copy(without_goods, me)
        copy_goods(without_goods, scratch(Player))
        summarise_board(box, cache.situation.seating.side, without_goods, summary)
    summarise_goods(box, cache.situation, me, summary)
    has_other_tiles = differs(cache.tiles.owned[seat], summary.tiles)
    copy(cache.tiles.owned[seat], summary.tiles)
    return has_other_tiles


def refresh_research(game: State, box: Box, me: Player, summary: ResearchSummary) -> None:
    has_others = differs(summary.breakthroughs, me.breakthroughs)
    if has_others | differs(summary.superprojects, game.superprojects):
        copy(summary.breakthroughs, me.breakthroughs)
        copy(summary.superprojects, game.superprojects)
        summarise_research(box, summary)
