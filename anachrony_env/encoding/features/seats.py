"""Writing the features of each seat, and the observer's further ones."""

from anachrony_env.encoding.features.fields import OwnFeatures, SeatFeatures
from anachrony_env.encoding.observe import is_to_move
from anachrony_env.encoding.views import FULL
from anachrony_env.native.record import NONE, copy
from anachrony_env.rules import names
from anachrony_env.rules.box import Box, Use
from anachrony_env.rules.breakthroughs import count_shape
from anachrony_env.rules.building import has_room_for_superproject
from anachrony_env.rules.counts import count, count_workers
from anachrony_env.rules.evacuation import evacuation_vp, meets_evacuation_condition
from anachrony_env.rules.holdings import holds_tile, is_building, is_empty
from anachrony_env.rules.modules.drafts import holder, picker
from anachrony_env.rules.modules.upgrades import exosuit_power
from anachrony_env.rules.names import COLUMNS, Asset, Fate, Option, Row, Shape, Suit, Worker
from anachrony_env.rules.payments import commons
from anachrony_env.rules.player_board import supply_cost
from anachrony_env.rules.seats import is_on, is_player
from anachrony_env.rules.solo.actions import count_superprojects
from anachrony_env.rules.solo.chronossus import pioneers
from anachrony_env.rules.state import Player, State
from anachrony_env.rules.time_travel import can_repay


def byte(value: int) -> int:
    """The nearest value that fits a field. The field's own bounds are applied at the end."""
    return max(-FULL, min(value, FULL))


def write_seat(game: State, box: Box, seat: int, view: SeatFeatures) -> None:
    me = game.players[seat]
    view.present = True
    view.to_move = is_to_move(game, seat)
    view.turn_order = seat - game.first_player + game.seat_count * (seat < game.first_player)
    view.passed = me.passed
    write_goods(me, view)
    write_tiles(box, me, view)
    view.time_travel = me.time_travel
    view.paradoxes = me.paradoxes
    view.guardians = me.suits[Suit.GUARDIAN]
    view.adventures = me.adventures
    view.experiments = me.experiments
    if not is_player(game, seat):
        write_opponents_seat(game, box, me, view)
    elif me.path != NONE:
        write_players_seat(game, box, seat, view)


def write_goods(me: Player, view: SeatFeatures) -> None:
    for resource in range(names.RESOURCES):
        view.stock[resource] = byte(me.stock[resource])
    view.water = byte(me.stock[Asset.WATER])
    view.energy_cores = byte(me.stock[Asset.ENERGY_CORE])
    view.commons = byte(commons(me))
    workers = 0
    for worker in range(len(Worker)):
        owned = count_workers(me, worker)
        workers += owned
        view.workers[worker] = byte(owned)
        view.active[worker] = byte(me.active[worker])
    view.all_workers = byte(workers)
    view.all_active = byte(sum(me.active))
    view.all_tired = byte(sum(me.tired))
    view.active_next_era = byte(sum(me.active) + sum(me.busy[Fate.MOTIVATED]))
    view.morale = me.morale
    view.powered = sum(me.powered)
    for shape in range(len(Shape)):
        view.shapes[shape] = count_shape(me, shape)
    view.breakthroughs = sum(view.shapes)
    view.shape_sets = min(view.shapes[0], view.shapes[1], view.shapes[2])


def write_tiles(box: Box, me: Player, view: SeatFeatures) -> None:
    for index in range(len(names.SPOTS)):
        spot = me.spots[index]
        view.anomalies += spot.anomaly
        if not holds_tile(me, index):
            continue
        if is_building(spot.tile):
            view.buildings[index // COLUMNS] += 1
        else:
            view.superprojects += 1
        if me.path != NONE and not (spot.anomaly or me.passed or me.used[spot.tile]):
            view.ready_plants += is_building(spot.tile) and index // COLUMNS == Row.POWER_PLANT
            view.ready_actions += box.cards[spot.tile].action.use != Use.NEVER


def write_opponents_seat(game: State, box: Box, bot: Player, view: SeatFeatures) -> None:
    view.is_opponent = True
    view.placements = 0 if bot.passed else sum(bot.powered)
    view.anomalies = game.opponent.anomalies
    view.superprojects = count_superprojects(game)
    for era in bot.warps:
        view.warps += era != 0
    if is_on(game, Option.PIONEERS):
        view.power = byte(pioneers.exosuit_power(game, box))


def write_players_seat(game: State, box: Box, seat: int, view: SeatFeatures) -> None:
    me = game.players[seat]
    view.path[me.path] = True
    view.used[0], view.used[1] = me.used[names.SUPPLY], me.used[names.FORCE_WORKERS]
    if me.leader != NONE:
        view.leader[me.leader] = True
        view.used[2] = me.used[names.FIRST_LEADER + me.leader]
    view.supply_cost = supply_cost(game, box, me)
    view.supply_shortfall = max(0, view.supply_cost - me.stock[Asset.WATER])
    if not me.passed:
        view.placements = min(me.powered[Suit.EXOSUIT], sum(me.active)) + me.powered[Suit.GUARDIAN]
    view.focus = game.era - me.focus
    for tile, era in enumerate(me.warps):
        if era != 0:
            is_payable = can_repay(box, me, tile)
            view.warps += 1
            view.unpayable_warps += not is_payable
            view.payable_past_warps += is_payable and era < game.era
    if me.evacuation != NONE:
        write_evacuation(game, box, seat, view)
    if is_on(game, Option.PIONEERS):
        view.power = byte(exosuit_power(game, box, seat))


def write_evacuation(game: State, box: Box, seat: int, view: SeatFeatures) -> None:
    me = game.players[seat]
    view.evacuation[me.evacuation] = True
    view.evacuated = me.evacuated
    if me.evacuated:
        return
    view.evacuation_vp = evacuation_vp(game, box, seat)
    if meets_evacuation_condition(game, box, seat):
        view.evacuation_vp_ready = view.evacuation_vp
    else:
        needs = box.evacuations[me.evacuation].needs
        view.evacuation_shortfall = byte(needs.amount - count(game, box, seat, needs.count))


def write_own(game: State, box: Box, seat: int, view: OwnFeatures) -> None:
    me = game.players[seat]
    for worker in range(len(Worker)):
        view.tired[worker] = byte(me.tired[worker])
        view.active_next_era[worker] = byte(me.active[worker] + me.busy[Fate.MOTIVATED][worker])
    copy(view.breakthroughs, me.breakthroughs)
    for tile, era in enumerate(me.warps):
        if era != 0:
            view.warp_age[tile] = game.era - era + 1
            view.warp_payable[tile] = can_repay(box, me, tile)
    copy(view.filled_slots, me.filled_slots)
    view.has_room = has_room_for_superproject(me)
    for index, spot in enumerate(me.spots):
        view.spot_taken[index] = not is_empty(spot)
        view.spot_anomaly[index] = spot.anomaly
    view.powered_guardians = me.powered[Suit.GUARDIAN]
    if is_on(game, Option.PIONEERS):
        write_own_upgrades(game, seat, view)
    if game.draft.kind != NONE:
        for card in range(names.STARTING_ASSET_CARDS):
            view.drafted[card] = picker(game, card) == seat
            in_hand = holder(game, card, max(1, game.draft.round)) == seat
            view.draft_hand[card] = in_hand and not view.drafted[card]


def write_own_upgrades(game: State, seat: int, view: OwnFeatures) -> None:
    for adventure, owner in enumerate(game.pioneers.owner):
        view.benefits[adventure] = owner == seat and game.pioneers.benefit[adventure]
    view.upgrades = sum(game.pioneers.upgrades[seat].slots)
    for shape, sensor in enumerate(game.pioneers.upgrades[seat].sensors):
        view.sensors[shape] = sensor != NONE
