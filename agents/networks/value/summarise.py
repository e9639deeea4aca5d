"""Writing a `Summary`, mostly from the counts that the features are made of."""

import numpy as np

from agents.networks.value.rivals import Rivals, keeps_the_turn, settled_in, settled_score
from agents.networks.value.summary import Offers, Own, Rival, Setting
from anachrony_env.encoding.features.cache import FeatureCache
from anachrony_env.encoding.features.seat_summary import SeatSummary
from anachrony_env.encoding.observe_options import relative
from anachrony_env.encoding.views import FULL
from anachrony_env.native.hints import unrolled
from anachrony_env.native.record import NONE, copy
from anachrony_env.native.vectors import column, places_of, store, sum_of, vector
from anachrony_env.rules import names
from anachrony_env.rules.box import Box
from anachrony_env.rules.breakthroughs import has_breakthroughs_for
from anachrony_env.rules.holdings import board_of
from anachrony_env.rules.modules.drafts import picker
from anachrony_env.rules.modules.upgrades import exosuit_power
from anachrony_env.rules.names import COLUMNS, ERAS, Asset, Fate, Option, Row, Side, Worker
from anachrony_env.rules.seats import is_on
from anachrony_env.rules.stacks import secondary_top
from anachrony_env.rules.state import Player, State


def summarise_own(
    game: State, box: Box, seat: int, rivals: Rivals, summary: SeatSummary, own: Own
) -> None:
    me, shown = game.players[seat], summary.shown
    own.keeps_the_turn, own.passed = keeps_the_turn(game), me.passed
    own.turn_order = relative(game, game.first_player, seat)
    own.score = min(settled_in(game, summary) // 8, FULL)
    copy(own.leader, shown.leader)
    copy(own.used, shown.used)
    summarise_goods(me, summary, own)
    summarise_timeline(game, me, rivals, summary, own)
    summarise_board(game, box, me, summary, own)
    summarise_superprojects(game, box, me, summary, own)
    summarise_endgame(game, box, rivals, summary, own)
    if game.options > 1 << Option.CHRONOBOT:
        summarise_modules(game, box, seat, summary, own)


def summarise_goods(me: Player, summary: SeatSummary, own: Own) -> None:
    shown = summary.shown
    store(own.stock, np.minimum(vector(me.stock), 9))
    own.more_water = min(max(0, me.stock[Asset.WATER] - 9), FULL)
    own.commons, own.supply_shortfall, own.morale = shown.commons, shown.supply_shortfall, me.morale
    active, tired = np.minimum(vector(me.active), 15), np.minimum(vector(me.tired), 15)
    rested = active + vector(me.busy[Fate.MOTIVATED])
    workers = rested + tired + vector(me.busy[Fate.TIRED])
    store(own.rested_next_era, rested)
    store(own.workers, workers)
    own.all_rested_next_era, own.all_workers = sum_of(rested), sum_of(workers)
    if me.passed:
        own.used[0] = own.used[1] = 0
    else:
        store(own.active, active)
        store(own.tired, tired)
        own.all_active, own.all_tired = sum_of(active), sum_of(tired)
        own.powered, own.staffed = shown.powered, shown.placements


def summarise_timeline(
    game: State, me: Player, rivals: Rivals, summary: SeatSummary, own: Own
) -> None:
    shown, eras = summary.shown, vector(me.warps)
    own.time_travel, own.focus, own.paradoxes = me.time_travel, shown.focus, me.paradoxes
    own.paradox_rolls = sum_of(vector(summary.warps) >= np.maximum(vector(rivals.most_warps), 1))
    store(own.warp_age, (eras != 0) * (game.era + 1 - eras))
    own.warps, own.unpayable_warps = shown.warps, shown.unpayable_warps
    own.payable_past_warps = shown.payable_past_warps


def summarise_board(game: State, box: Box, me: Player, summary: SeatSummary, own: Own) -> None:
    shown, tiles = summary.shown, vector(summary.tiles)
    own.anomalies, own.superprojects = shown.anomalies, shown.superprojects
    own.ready_plants, own.ready_actions = shown.ready_plants, shown.ready_actions
    copy(own.buildings, shown.buildings)
    own.all_buildings = sum(shown.buildings)
    is_uncovered = (tiles != NONE) & ~vector(column(me.spots, "anomaly"))
    for index in places_of(is_uncovered & (tiles < len(own.tiles))):
        own.tiles[summary.tiles[index]] = 1
        own.ready[summary.tiles[index]] = not (me.passed | me.used[summary.tiles[index]])
    costs, stock = board_of(game, box, me).spot_costs, vector(me.stock)
    for row in range(len(Row)):
        spot = me.holdings.next_spot[row]
        own.next_column[row] = COLUMNS if spot == NONE else spot - row * COLUMNS
        if spot != NONE:
            own.shortfall[row] = sum_of(np.maximum(vector(costs[spot]) - stock, 0))


def summarise_superprojects(
    game: State, box: Box, me: Player, summary: SeatSummary, own: Own
) -> None:
    shown = summary.shown
    own.has_room = summary.has_room
    own.all_breakthroughs, own.shape_sets = shown.breakthroughs, shown.shape_sets
    copy(own.breakthroughs, me.breakthroughs)
    copy(own.shapes, shown.shapes)
    if shown.breakthroughs == 0:
        return
    for era in range(max(1, game.era - 1), min(ERAS, game.era + 1) + 1):
        tile = game.superprojects[era - 1]
        if tile != NONE and has_breakthroughs_for(box, me, tile):
            price = vector(box.blueprints[tile - names.FIRST_SUPERPROJECT].cost.assets)
            lacking = sum_of(np.maximum(price - vector(me.stock), 0))
            own.superproject_nearness[era - game.era + 1] = max(1, 6 - lacking)


def summarise_endgame(
    game: State, box: Box, rivals: Rivals, summary: SeatSummary, own: Own
) -> None:
    shown = summary.shown
    own.evacuated, own.evacuation_shortfall = shown.evacuated, shown.evacuation_shortfall
    own.evacuation_vp, own.evacuation_vp_ready = shown.evacuation_vp, shown.evacuation_vp_ready
    for condition in places_of(vector(game.conditions)):
        lead = summary.counts[box.conditions[condition].count] - rivals.best_count[condition]
        own.condition_standing[condition] = min(max(5 + lead, 1), 8)


def summarise_modules(game: State, box: Box, seat: int, summary: SeatSummary, own: Own) -> None:
    shown = summary.shown
    own.guardians = shown.guardians
    own.adventures, own.experiments = shown.adventures, shown.experiments
    if is_on(game, Option.PIONEERS):
        own.exosuit_power = min(exosuit_power(game, box, seat), FULL)
    if game.draft.kind != NONE:
        for card in range(names.STARTING_ASSET_CARDS):
            own.drafted[card] = picker(game, card) == seat


@unrolled
def count_open_hexes(offers: Offers) -> None:
    for index in range(names.CAPITAL_HEXES):
        offers.open_hexes[index // names.HEXES_PER_ACTION] += offers.free_hexes[index]


def summarise_offers(game: State, offers: Offers) -> None:
    free = (vector(column(game.hexes, "occupant")) == NONE) & ~vector(column(game.hexes, "closed"))
    store(offers.free_hexes, free)
    count_open_hexes(offers)
    for index in places_of(free & (vector(column(game.hexes, "collapsing")) != NONE)):
        offers.collapsing_tiles[game.hexes[index].collapsing] = 1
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


def summarise_rival(game: State, box: Box, seat: int, summary: SeatSummary, rival: Rival) -> None:
    me, shown = game.players[seat], summary.shown
    rival.present, rival.passed = True, me.passed
    rival.score = min(settled_score(game, box, seat) // 8, FULL)
    store(rival.stock, vector(me.stock))
    rival.water = min(me.stock[Asset.WATER] // 3, FULL)
    rival.active, rival.workers = shown.all_active, shown.all_workers
    rival.powered = 0 if me.passed else shown.powered
    copy(rival.buildings, shown.buildings)
    rival.breakthroughs, rival.warps = shown.breakthroughs, shown.warps
    rival.time_travel, rival.morale = me.time_travel, me.morale
    rival.evacuation_vp = shown.evacuation_vp // 3
    if not me.evacuated and me.evacuation != NONE:
        rival.evacuation_ready = shown.evacuation_shortfall == 0


def summarise_setting(
    game: State, box: Box, seat: int, cache: FeatureCache, setting: Setting
) -> None:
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
        summarise_rival(game, box, other, cache.seats[other], setting.rivals[distance - 1])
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
