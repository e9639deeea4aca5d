"""Writing a `Summary`. Everything that it reads is public, or the seat's own."""

from agents.lookahead.afterstates import keeps_the_turn
from agents.lookahead.rivals import Rivals, condition_lead, paradox_rolls, settled_score
from agents.lookahead.summary import Offers, Own, Rival, Setting
from anachrony_env.encoding.views import FULL
from anachrony_env.native.record import NONE, copy
from anachrony_env.rules import names
from anachrony_env.rules.box import Box, Use
from anachrony_env.rules.breakthroughs import count_shape, has_breakthroughs_for
from anachrony_env.rules.building import has_room_for_superproject
from anachrony_env.rules.counts import count, count_row
from anachrony_env.rules.evacuation import evacuation_vp, meets_evacuation_condition
from anachrony_env.rules.holdings import board_of, holds_tile, is_building
from anachrony_env.rules.modules.drafts import picker
from anachrony_env.rules.modules.upgrades import exosuit_power
from anachrony_env.rules.names import COLUMNS, ERAS, Asset, Fate, Option, Row, Side, Suit, Worker
from anachrony_env.rules.paradox import warps_on
from anachrony_env.rules.payments import commons
from anachrony_env.rules.player_board import supply_cost
from anachrony_env.rules.seats import is_on
from anachrony_env.rules.stacks import secondary_top
from anachrony_env.rules.state import Player, State
from anachrony_env.rules.time_travel import can_repay
from anachrony_env.rules.vocabulary import Count


def summarise_own(game: State, box: Box, seat: int, rivals: Rivals, own: Own) -> None:
    me = game.players[seat]
    own.keeps_the_turn = keeps_the_turn(game)
    own.passed = me.passed
    own.turn_order = seat - game.first_player + game.seat_count * (seat < game.first_player)
    if me.leader != NONE:
        own.leader[me.leader] = 1
        own.used[2] = me.used[names.FIRST_LEADER + me.leader]
    summarise_goods(game, box, me, own)
    summarise_timeline(game, box, me, rivals, own)
    summarise_board(game, box, me, own)
    summarise_superprojects(game, box, me, own)
    summarise_endgame(game, box, seat, rivals, own)
    if game.options > 1 << Option.CHRONOBOT:
        summarise_modules(game, box, seat, own)


def summarise_goods(game: State, box: Box, me: Player, own: Own) -> None:
    for asset in range(len(Asset)):
        own.stock[asset] = min(me.stock[asset], 9)
    own.more_water = min(max(0, me.stock[Asset.WATER] - 9), FULL)
    own.commons = min(commons(me), FULL)
    for worker in range(len(Worker)):
        active, tired = min(me.active[worker], 15), min(me.tired[worker], 15)
        rested = active + me.busy[Fate.MOTIVATED][worker]
        own.rested_next_era[worker] = rested
        own.workers[worker] = rested + tired + me.busy[Fate.TIRED][worker]
        if not me.passed:
            own.active[worker], own.tired[worker] = active, tired
    own.all_active, own.all_tired = sum(own.active), sum(own.tired)
    own.all_rested_next_era, own.all_workers = sum(own.rested_next_era), sum(own.workers)
    own.supply_shortfall = max(0, supply_cost(game, box, me) - me.stock[Asset.WATER])
    own.morale = me.morale
    if not me.passed:
        own.used[0], own.used[1] = me.used[names.SUPPLY], me.used[names.FORCE_WORKERS]
        own.powered = sum(me.powered)
        own.staffed = min(me.powered[Suit.EXOSUIT], own.all_active) + me.powered[Suit.GUARDIAN]


def summarise_timeline(game: State, box: Box, me: Player, rivals: Rivals, own: Own) -> None:
    own.time_travel = me.time_travel
    own.focus = game.era - me.focus
    own.paradoxes = me.paradoxes
    own.paradox_rolls = paradox_rolls(me, rivals)
    for tile, era in enumerate(me.warps):
        if era != 0:
            payable = can_repay(box, me, tile)
            own.warp_age[tile] = game.era - era + 1
            own.warps += 1
            own.unpayable_warps += not payable
            own.payable_past_warps += payable and era < game.era


def summarise_board(game: State, box: Box, me: Player, own: Own) -> None:
    for index in range(len(names.SPOTS)):
        spot = me.spots[index]
        own.anomalies += spot.anomaly
        if not holds_tile(me, index):
            continue
        ready = not (spot.anomaly or me.passed or me.used[spot.tile])
        if spot.tile < len(own.tiles):
            own.tiles[spot.tile] = not spot.anomaly
            own.ready[spot.tile] = ready
        own.ready_plants += ready and spot.tile < names.BUILDINGS_PER_ROW
        own.ready_actions += ready and box.cards[spot.tile].action.use != Use.NEVER
        if is_building(spot.tile):
            own.buildings[index // COLUMNS] += 1
        else:
            own.superprojects += 1
    own.all_buildings = sum(own.buildings)
    for row, next_spot in enumerate(me.holdings.next_spot):
        if next_spot == NONE:
            own.next_column[row] = COLUMNS
            continue
        own.next_column[row] = next_spot - row * COLUMNS
        price = board_of(game, box, me).spot_costs[next_spot]
        lacking = 0
        for asset in range(len(Asset)):
            lacking += max(0, price[asset] - me.stock[asset])
        own.shortfall[row] = lacking


def summarise_superprojects(game: State, box: Box, me: Player, own: Own) -> None:
    own.has_room = has_room_for_superproject(me)
    copy(own.breakthroughs, me.breakthroughs)
    for shape in range(len(names.Shape)):
        own.shapes[shape] = count_shape(me, shape)
    own.all_breakthroughs = sum(own.shapes)
    own.shape_sets = min(own.shapes[0], own.shapes[1], own.shapes[2])
    if own.all_breakthroughs == 0:
        return
    for era in range(max(1, game.era - 1), min(ERAS, game.era + 1) + 1):
        tile = game.superprojects[era - 1]
        if tile != NONE and has_breakthroughs_for(box, me, tile):
            price = box.blueprints[tile - names.FIRST_SUPERPROJECT].cost.assets
            lacking = 0
            for asset in range(len(Asset)):
                lacking += max(0, price[asset] - me.stock[asset])
            own.superproject_nearness[era - game.era + 1] = max(1, 6 - lacking)


def summarise_endgame(game: State, box: Box, seat: int, rivals: Rivals, own: Own) -> None:
    me = game.players[seat]
    own.evacuated = me.evacuated
    if not me.evacuated and me.evacuation != NONE:
        own.evacuation_vp = evacuation_vp(game, box, seat)
        if meets_evacuation_condition(game, box, seat):
            own.evacuation_vp_ready = own.evacuation_vp
        else:
            needs = box.evacuations[me.evacuation].needs
            own.evacuation_shortfall = needs.amount - count(game, box, seat, needs.count)
    for condition, in_play in enumerate(game.conditions):
        if in_play:
            lead = condition_lead(game, box, seat, rivals, condition)
            own.condition_standing[condition] = min(max(5 + lead, 1), 8)


def summarise_modules(game: State, box: Box, seat: int, own: Own) -> None:
    me = game.players[seat]
    own.guardians = me.suits[Suit.GUARDIAN]
    own.adventures = me.adventures
    own.experiments = me.experiments
    if is_on(game, Option.PIONEERS):
        own.exosuit_power = min(exosuit_power(game, box, seat), FULL)
    if game.draft.kind != NONE:
        for card in range(names.STARTING_ASSET_CARDS):
            own.drafted[card] = picker(game, card) == seat


def summarise_offers(game: State, offers: Offers) -> None:
    for index, space in enumerate(game.hexes):
        free = (space.occupant == NONE) & (not space.closed)
        offers.free_hexes[index] = free
        if index < names.CAPITAL_HEXES:
            offers.open_hexes[index // names.HEXES_PER_ACTION] += free
            if free and space.collapsing != NONE:
                offers.collapsing_tiles[space.collapsing] = 1
                offers.hexes_to_collapse += 1
    copy(offers.recruit_pool, game.recruit_pool)
    copy(offers.mine_pool, game.mine_pool)
    copy(offers.trackers, game.doomsday.trackers)
    for stacks in game.stacks:
        for tile in (stacks.primary, secondary_top(stacks)):
            if tile != NONE:
                offers.tiles[tile] = 1
    for era, tile in enumerate(game.superprojects, 1):
        if NONE < tile < len(offers.tiles) and era >= game.era - 2:
            offers.tiles[tile] = 1 + (era == game.era)


def summarise_rival(game: State, box: Box, seat: int, rival: Rival) -> None:
    me = game.players[seat]
    rival.present = True
    rival.passed = me.passed
    rival.score = min(settled_score(game, box, seat) // 8, FULL)
    for asset in range(len(Asset)):
        rival.stock[asset] = min(me.stock[asset], FULL)
    rival.water = min(me.stock[Asset.WATER] // 3, FULL)
    rival.active = min(sum(me.active), FULL)
    rival.workers = min(count(game, box, seat, Count.WORKERS), FULL)
    rival.powered = 0 if me.passed else sum(me.powered)
    for row in range(len(Row)):
        rival.buildings[row] = count_row(me, row)
    rival.breakthroughs = sum(me.breakthroughs)
    rival.warps = len(me.warps) - warps_on(me, 0)
    rival.time_travel = me.time_travel
    rival.morale = me.morale
    if not me.evacuated and me.evacuation != NONE:
        rival.evacuation_vp = evacuation_vp(game, box, seat) // 3
        rival.evacuation_ready = meets_evacuation_condition(game, box, seat)


def summarise_setting(game: State, box: Box, seat: int, setting: Setting) -> None:
    me = game.players[seat]
    setting.era = game.era
    setting.phase[game.phase] = 1
    setting.players = game.player_count
    setting.difficulty = game.difficulty
    setting.eras_to_impact = max(0, game.impact_after - game.era + 1)
    for option in range(len(setting.options)):
        setting.options[option] = is_on(game, option)
    setting.path[me.path] = 1
    setting.side_b[me.path] = game.side == Side.B
    if me.evacuation != NONE:
        setting.evacuation[me.evacuation] = 1
    for distance in range(1, game.seat_count):
        other = (seat + distance) % game.seat_count
        summarise_rival(game, box, other, setting.rivals[distance - 1])
    if is_on(game, Option.CHRONOBOT):
        for space in game.chronobot.tokens:
            setting.chronobot_tokens[space] += 1
    if game.player_count == 1:
        # The summary knows one solo opponent. A pass never stops the Chronossus.
        setting.options[Option.CHRONOBOT] = 1
        if not is_on(game, Option.CHRONOSSUS):
            setting.chronobot_actions = min(game.opponent.actions, 3)
        for worker in range(len(Worker)):
            setting.chronobot_workers[worker] = game.players[1].active[worker] > 0
