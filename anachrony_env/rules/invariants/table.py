"""The invariants of the Main board, the Timeline and the supply."""

from anachrony_env.native.record import NONE, Array, Record, array, number, scratch
from anachrony_env.rules.additions import TILE_OPTIONS
from anachrony_env.rules.box import Box
from anachrony_env.rules.holdings import holds_tile, is_building
from anachrony_env.rules.invariants.basics import InvariantError, is_laid_out, is_pending
from anachrony_env.rules.names import (
    BREAKTHROUGHS,
    CAPITAL_HEXES,
    COLLAPSING_TILES_PER_ACTION,
    CONDITIONS,
    CONDITIONS_IN_PLAY,
    ERAS,
    HEXES,
    HEXES_PER_ACTION,
    MAX_SEATS,
    SPOTS,
    TILES,
    Option,
    Phase,
    Row,
    Space,
)
from anachrony_env.rules.seats import has_challenge, is_in_box, is_on
from anachrony_env.rules.setup import is_in_card_pool
from anachrony_env.rules.solo_names import Challenge
from anachrony_env.rules.stacks import row_of
from anachrony_env.rules.state import State
from anachrony_env.rules.vocabulary import Do


class Census(Record):
    tiles: Array[int] = array(TILES, number(0, 127))
    breakthroughs: Array[int] = array(BREAKTHROUGHS, number(0, 127))


def check_table(game: State, box: Box) -> None:
    check_time(game)
    check_hexes(game)
    check_cards(game)
    census = scratch(Census)
    count_stacks(game, census)
    count_seats(game, census)
    misplaced = False
    for tile in range(len(TILES)):
        misplaced |= census.tiles[tile] != int(game.revealed[tile])
        if game.revealed[tile] and not is_in_box(game, TILE_OPTIONS[tile]):
            raise InvariantError("config: a tile belongs to a variant that is not in play")
    if misplaced:
        raise InvariantError("stacks: every tile that has been revealed is in exactly one place")
    for breakthrough, left in enumerate(game.breakthrough_supply):
        if left + census.breakthroughs[breakthrough] != box.main.breakthrough_copies:
            raise InvariantError("players: Breakthroughs have appeared or vanished")


def check_time(game: State) -> None:
    if game.phase == Phase.SETUP and game.era != 1:
        raise InvariantError("era: the setup comes before Era 1")
    is_checked = game.phase >= Phase.CLEAN_UP and not (
        is_pending(game, Do.CLEAN_UP) or is_pending(game, Do.CHECK_IMPACT)
    )
    eras_ended = game.era if is_checked else game.era - 1
    if game.impacted and eras_ended < game.impact_after:
        raise InvariantError("impacted: the Era that `impact_after` names has not ended")
    if not game.impacted and game.era > game.impact_after:
        raise InvariantError("impacted: the Era that `impact_after` names is past")
    if game.first_player >= game.seat_count:
        raise InvariantError("first_player: there is no such seat")
    if game.turn_seat >= game.seat_count:
        raise InvariantError("turn_seat: there is no such seat")
    if (game.turn_seat != NONE) != (game.phase == Phase.ACTION_ROUNDS):
        raise InvariantError("turn_seat: a seat is on turn in the Action rounds, and only then")


def check_hexes(game: State) -> None:
    tiles_seen = 0
    has_tiles = game.impacted and not is_pending(game, Do.DRAW_COLLAPSING_TILE)
    for space in range(len(HEXES)):
        here = game.hexes[space]
        if here.occupant >= game.seat_count or (here.closed and here.occupant != NONE):
            raise InvariantError("hexes: an occupant is a seat of this game, on an open hex")
        if here.collapsing != NONE:
            action = here.collapsing // COLLAPSING_TILES_PER_ACTION
            if not game.impacted or action != space // HEXES_PER_ACTION:
                raise InvariantError(
                    "hexes: a Collapsing tile lies on its Action, after the Impact"
                )
            if (tiles_seen >> here.collapsing) & 1 == 1:
                raise InvariantError("hexes: a Collapsing Capital tile lies on two hexes")
            tiles_seen |= 1 << here.collapsing
        elif space < CAPITAL_HEXES and has_tiles and not here.closed:
            raise InvariantError("hexes: after the Impact, open Capital hexes have a tile")
    for space in (Space.CONSTRUCT_LOWER, Space.RECRUIT_LOWER, Space.RESEARCH_LOWER):
        if game.seat_count < MAX_SEATS and not game.hexes[space].closed:
            raise InvariantError("hexes: the lower Capital hexes are open only to four players")
    two_with_guardians = game.seat_count == 2 and is_on(game, Option.GUARDIANS)
    covered_at_set_up = two_with_guardians or has_challenge(game, Challenge.COVERED_COUNCIL)
    is_covered = is_on(game, Option.TIGHT_COUNCIL) or (covered_at_set_up and is_laid_out(game))
    if is_covered and not game.hexes[Space.COUNCIL_RIGHT].closed:
        raise InvariantError("hexes: this configuration closes council_right")


def check_cards(game: State) -> None:
    if sum(game.recruit_cards_drawn) > game.era:
        raise InvariantError("recruit_cards_drawn: one card is drawn in each Era")
    if sum(game.mine_cards_drawn) > game.era:
        raise InvariantError("mine_cards_drawn: one card is drawn in each Era")
    if game.recruit_card == NONE:
        if game.phase > Phase.PREPARATION:
            raise InvariantError("recruit_card: the Preparation phase has drawn one")
    elif not game.recruit_cards_drawn[game.recruit_card]:
        raise InvariantError("recruit_card: it must be among `recruit_cards_drawn`")
    if sum(game.conditions) > (CONDITIONS_IN_PLAY if game.player_count > 1 else 0):
        raise InvariantError("conditions: at most five are in play, and none in a solo game")
    for condition in range(len(CONDITIONS)):
        if game.conditions[condition] and not is_in_card_pool(game, condition):
            raise InvariantError("conditions: one belongs to a module that is not in play")


def count_building(census: Census, building: int, row: int) -> None:
    if building == NONE or row_of(building) != row:
        raise InvariantError("stacks: a stack holds only buildings of its own type")
    census.tiles[building] += 1


def count_stacks(game: State, census: Census) -> None:
    for row in range(len(Row)):
        stacks = game.stacks[row]
        if stacks.secondary_count > (0 if game.phase == Phase.SETUP else game.era):
            raise InvariantError("stacks: a secondary stack grows by one building in each Era")
        if stacks.primary != NONE:
            count_building(census, stacks.primary, row)
        for place in range(stacks.secondary_count):
            count_building(census, stacks.secondary[place], row)
        for place in range(stacks.returned_count):
            count_building(census, stacks.returned[place], row)
    for era in range(1, ERAS + 1):
        tile = game.superprojects[era - 1]
        if tile != NONE:
            if is_building(tile) or era > game.era + 1:
                raise InvariantError("superprojects: only Superprojects, up to the next Era")
            census.tiles[tile] += 1


def count_seats(game: State, census: Census) -> None:
    for seat in range(game.seat_count):
        me = game.players[seat]
        for spot in range(len(SPOTS)):
            if holds_tile(me, spot):
                census.tiles[me.spots[spot].tile] += 1
        for breakthrough in range(len(BREAKTHROUGHS)):
            census.breakthroughs[breakthrough] += me.breakthroughs[breakthrough]
        for sensor in game.pioneers.upgrades[seat].sensors:
            if sensor != NONE:
                census.breakthroughs[sensor] += 1
    for tile in game.opponent.superprojects:
        if is_building(tile):
            raise InvariantError("players: a building is among the opponent's `superprojects`")
        if tile != NONE:
            census.tiles[tile] += 1
