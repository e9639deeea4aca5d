"""Writing the features of each seat, and the observer's further ones."""

from anachrony_env.encoding.features.cache import FeatureCache
from anachrony_env.encoding.features.fields import Features, OwnFeatures, SeatFeatures, byte
from anachrony_env.encoding.features.seat_summary import SeatSummary
from anachrony_env.encoding.observe import is_to_move
from anachrony_env.encoding.observe_options import relative
from anachrony_env.native.record import NONE, copy
from anachrony_env.native.vectors import column, store, vector
from anachrony_env.rules import names
from anachrony_env.rules.box import Box
from anachrony_env.rules.modules.drafts import holder, picker
from anachrony_env.rules.modules.upgrades import exosuit_power
from anachrony_env.rules.names import Fate, Option, Suit
from anachrony_env.rules.seats import is_on, is_player
from anachrony_env.rules.solo.actions import count_superprojects
from anachrony_env.rules.solo.chronossus import pioneers
from anachrony_env.rules.state import Player, State


def write_seats(game: State, box: Box, observer: int, cache: FeatureCache, view: Features) -> None:
    for seat in range(game.seat_count):
        shown = view.seats[relative(game, observer, seat)]
        copy(shown, cache.seats[seat].shown)
        shown.turn_order = relative(game, game.first_player, seat)
    if game.task.seat != NONE and is_to_move(game, game.task.seat):
        view.seats[relative(game, observer, game.task.seat)].to_move = True
    if game.options == 0:
        return
    for seat in range(game.seat_count):
        shown = view.seats[relative(game, observer, seat)]
        if not is_player(game, seat):
            write_opponents_seat(game, box, game.players[seat], shown)
        elif is_on(game, Option.PIONEERS) and game.players[seat].path != NONE:
            shown.power = byte(exosuit_power(game, box, seat))


def write_opponents_seat(game: State, box: Box, bot: Player, view: SeatFeatures) -> None:
    view.is_opponent = True
    view.placements = 0 if bot.passed else sum(bot.powered)
    view.anomalies = game.opponent.anomalies
    view.superprojects = count_superprojects(game)
    if is_on(game, Option.PIONEERS):
        view.power = byte(pioneers.exosuit_power(game, box))


def write_own(game: State, seat: int, summary: SeatSummary, view: OwnFeatures) -> None:
    me = game.players[seat]
    store(view.tired, vector(me.tired))
    store(view.active_next_era, vector(me.active) + vector(me.busy[Fate.MOTIVATED]))
    eras = vector(me.warps)
    store(view.warp_age, (eras != 0) * (game.era + 1 - eras))
    store(view.spot_anomaly, vector(column(me.spots, "anomaly")))
    copy(view.spot_taken, summary.occupied)
    copy(view.warp_payable, summary.payable)
    view.has_room = summary.has_room
    copy(view.breakthroughs, me.breakthroughs)
    copy(view.filled_slots, me.filled_slots)
    view.powered_guardians = me.powered[Suit.GUARDIAN]
    if game.options == 0:
        return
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
