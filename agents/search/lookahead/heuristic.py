"""The strategy of `heuristic`: the score so far, plus a price in VP for all that has yet to pay."""

from enum import auto

from agents.networks.value.rivals import (
    Rivals,
    condition_lead,
    keeps_the_turn,
    paradox_rolls,
    settled_score,
)
from anachrony_env.native.record import NONE, Array, Record, array, real
from anachrony_env.rules import names
from anachrony_env.rules.box import Action, Box, Use
from anachrony_env.rules.breakthroughs import has_breakthroughs_for
from anachrony_env.rules.counts import count, count_row, count_workers
from anachrony_env.rules.evacuation import evacuation_vp, meets_evacuation_condition
from anachrony_env.rules.holdings import holds_tile
from anachrony_env.rules.modules.drafts import is_of_assets, picker
from anachrony_env.rules.modules.upgrades import exosuit_power
from anachrony_env.rules.names import ERAS, Asset, Fate, Index, Option, Row, Suit, Worker
from anachrony_env.rules.seats import is_on
from anachrony_env.rules.solo.chronobot import LEAST_ACTIONS
from anachrony_env.rules.solo.chronossus.objectives import objective_vp, progress
from anachrony_env.rules.solo.revised_chronobot import least_actions
from anachrony_env.rules.state import Player, State
from anachrony_env.rules.time_travel import can_repay
from anachrony_env.rules.vocabulary import Do, Good

ENOUGH = (4, 2, 2, 2, 8, 3)
"""How many of each Asset count at the full price."""


class WeightSet(Index):
    """Each solo opponent has weights of its own."""

    GENERAL = auto()
    CHRONOBOT = auto()
    REVISED_CHRONOBOT = auto()
    CHRONOSSUS = auto()


def weight_set_of(game: State) -> int:
    if is_on(game, Option.CHRONOSSUS):
        return WeightSet.CHRONOSSUS
    if is_on(game, Option.REVISED_CHRONOBOT):
        return WeightSet.REVISED_CHRONOBOT
    return WeightSet.CHRONOBOT if game.player_count == 1 else WeightSet.GENERAL


class HeuristicWeights(Record):
    """Each is in VP, or is a share. `agents/data/` holds the tuned values."""

    # The economy
    asset: Array[float] = array(Asset, real())
    surplus_share: float = real()  # of the price, for Assets beyond `ENOUGH`
    goods_share: Array[float] = array(tuple(f"era_{era + 1}" for era in range(ERAS)), real())
    worker: Array[float] = array(Worker, real())  # for each Era left
    surplus_worker: float = real()  # for each Era left and each Worker beyond the seventh
    rested_worker: float = real()  # one that starts the next Era Active
    staffed_exosuit: float = real()  # one that has, or will have, a Worker
    empty_exosuit: float = real()
    morale_step: float = real()  # for each Era left
    first_player: float = real()
    keeping_the_turn: float = real()

    # What is built. All are for each Era left.
    building: Array[float] = array(Row, real())
    first_in_row: Array[float] = array(Row, real())
    worker_action_share: float = real()  # of what one use yields
    free_action_share: float = real()
    superproject: float = real()
    breakthrough: float = real()
    superproject_in_reach: float = real()  # the Breakthroughs for the present one; not by Era

    # The Timeline
    warp: float = real()
    unpayable_warp: float = real()  # grows to this by the last Era
    warp_for_a_plant: float = real()  # one that a Power Plant will turn into a Time Travel
    paradox: float = real()
    paradox_roll: float = real()

    # The end
    evacuation_ready_share: float = real()  # of its VP, once the condition is met
    evacuation_progress_share: float = real()  # of its VP, on the way there
    condition_led: float = real()  # grows to this by the last Era
    leader: Array[float] = array(names.LEADERS, real())

    # Against either Chronobot, for a pass that ends its Era too
    stopping_the_chronobot: float = real()
    stopped_exosuit: float = real()  # each one that it has left

    # Modules. Both are for each Era left.
    guardian: float = real()
    exosuit_power: float = real()

    # Against the Chronossus, for each Solo Objective
    objective_reached_share: float = real()  # of its level's VP; grows to this by the last Era
    objective_progress_share: float = real()  # of the VP on a straight line between two levels


def price_of(w: HeuristicWeights, good: int) -> float:
    if good < len(Asset):
        return w.asset[good]
    match good:
        case Good.VP:
            return 1.0
        case Good.COMMON:
            return w.asset[Asset.GOLD]
        case Good.PARADOX:
            return w.paradox
        case Good.EXOSUIT:
            return w.staffed_exosuit
    return 2.0  # a Worker or a step of Morale


def yield_of(w: HeuristicWeights, action: Action) -> float:
    """What one use of a card's Action gains, less what it costs."""
    total = -action.cost.commons * w.asset[Asset.GOLD]
    for asset in range(len(Asset)):
        total -= action.cost.assets[asset] * w.asset[asset]
    for index in range(action.script.count):
        effect = action.script.effects[index]
        total += effect.amount * price_of(w, effect.what) if effect.kind == Do.GAIN else 1.0
    return max(0.0, total)


def goods_worth(w: HeuristicWeights, game: State, me: Player) -> float:
    total = 0.0
    for asset in range(len(Asset)):
        needed = min(me.stock[asset], ENOUGH[asset])
        total += w.asset[asset] * (needed + w.surplus_share * (me.stock[asset] - needed))
    total += w.rested_worker * (sum(me.active) + sum(me.busy[Fate.MOTIVATED]))
    return total * w.goods_share[game.era - 1]


def workforce_worth(w: HeuristicWeights, me: Player, eras_left: int) -> float:
    workers = 0
    total = w.morale_step * me.morale
    for worker in range(len(Worker)):
        owned = count_workers(me, worker) - me.busy[Fate.DIES][worker]
        workers += owned
        total += w.worker[worker] * owned
    total += w.surplus_worker * max(0, workers - 7)
    staffed = min(me.powered[Suit.EXOSUIT], sum(me.active)) + me.powered[Suit.GUARDIAN]
    return (
        total * eras_left
        + w.staffed_exosuit * (staffed + sum(me.deployed))
        + w.empty_exosuit * (sum(me.powered) - staffed)
    )


def board_worth(w: HeuristicWeights, game: State, box: Box, me: Player, eras_left: int) -> float:
    total = w.breakthrough * min(sum(me.breakthroughs), 4)
    for row in range(len(Row)):
        built = count_row(me, row)
        total += w.building[row] * built + w.first_in_row[row] * min(built, 1)
    for spot in range(len(names.SPOTS)):
        if holds_tile(me, spot) and not me.spots[spot].anomaly:
            tile = me.spots[spot].tile
            action = box.cards[tile].action
            share = w.free_action_share if action.use == Use.FREE else w.worker_action_share
            total += share * yield_of(w, action)
            total += w.superproject * (tile >= names.FIRST_SUPERPROJECT)
    superproject = game.superprojects[game.era - 1]
    in_reach = superproject != NONE and has_breakthroughs_for(box, me, superproject)
    return total * eras_left + w.superproject_in_reach * in_reach


def timeline_worth(w: HeuristicWeights, game: State, box: Box, me: Player, rivals: Rivals) -> float:
    eras_left = ERAS - game.era
    warps = unpayable = 0
    for tile, era in enumerate(me.warps):
        if era != 0:
            warps += 1
            unpayable += not can_repay(box, me, tile)
    total = w.warp * warps + w.unpayable_warp * unpayable * game.era / ERAS
    total += w.warp_for_a_plant * min(warps, count_row(me, Row.POWER_PLANT) * min(eras_left, 2))
    if eras_left > 0:
        total += w.paradox * me.paradoxes + w.paradox_roll * paradox_rolls(me, rivals)
    return total


def evacuation_worth(w: HeuristicWeights, game: State, box: Box, seat: int) -> float:
    me = game.players[seat]
    if me.evacuated or me.evacuation == NONE:
        return 0.0
    prize = evacuation_vp(game, box, seat)
    if meets_evacuation_condition(game, box, seat):
        # In the last Era, a promise is worth little beside the Evacuation itself.
        return prize * w.evacuation_ready_share * (1.0 if game.era < ERAS else 0.6)
    needs = box.evacuations[me.evacuation].needs
    share = max(0, count(game, box, seat, needs.count)) / max(1, needs.amount)
    return prize * w.evacuation_progress_share * share * (1.0 if game.era < ERAS else 0.6)


def denial_worth(w: HeuristicWeights, game: State, box: Box) -> float:
    """The player's pass ends a Chronobot's Era once it has had its least Actions."""
    if is_on(game, Option.CHRONOSSUS) or not game.players[0].passed:
        return 0.0
    least = least_actions(game, box) if is_on(game, Option.REVISED_CHRONOBOT) else LEAST_ACTIONS
    exosuits = game.players[1].powered[Suit.EXOSUIT]
    if game.opponent.actions < least or exosuits == 0:
        return 0.0
    return w.stopping_the_chronobot + w.stopped_exosuit * exosuits


def part_of_next_level(box: Box, objective: int, held: int) -> float:
    """The VP that an Objective's next level adds, times the share of the way there."""
    below = 0
    for needed in box.chronossus.objectives[objective]:
        if needed > held:
            gain = objective_vp(box, objective, needed) - objective_vp(box, objective, held)
            return gain * (held - below) / (needed - below)
        below = max(below, needed)
    return 0.0


def objectives_worth(w: HeuristicWeights, game: State, box: Box) -> float:
    total = 0.0
    for objective, in_play in enumerate(game.chronossus.objectives):
        if in_play:
            held = max(0, progress(game, box, objective))
            vp = objective_vp(box, objective, held)
            total += w.objective_reached_share * vp * game.era / ERAS
            total += w.objective_progress_share * (vp + part_of_next_level(box, objective, held))
    return total


def module_worth(w: HeuristicWeights, game: State, box: Box, seat: int, eras_left: int) -> float:
    total = w.guardian * game.players[seat].suits[Suit.GUARDIAN] * eras_left
    if is_on(game, Option.PIONEERS):
        total += w.exosuit_power * exosuit_power(game, box, seat) * eras_left
    if is_of_assets(game):
        for card in range(names.STARTING_ASSET_CARDS):
            if picker(game, card) == seat:
                bundle = box.draft_cards[card]
                total += 2.0 * (sum(bundle.active) + bundle.breakthroughs)
                for asset in range(len(Asset)):
                    total += w.asset[asset] * bundle.assets[asset]
    return total


def heuristic_value(w: HeuristicWeights, game: State, box: Box, seat: int, rivals: Rivals) -> float:
    me = game.players[seat]
    eras_left = ERAS - game.era
    total = float(settled_score(game, box, seat))
    total += goods_worth(w, game, me)
    total += workforce_worth(w, me, eras_left)
    total += board_worth(w, game, box, me, eras_left)
    total += timeline_worth(w, game, box, me, rivals)
    total += evacuation_worth(w, game, box, seat)
    total += denial_worth(w, game, box)
    total += module_worth(w, game, box, seat, eras_left)
    if is_on(game, Option.CHRONOSSUS):
        total += objectives_worth(w, game, box)
    for condition, in_play in enumerate(game.conditions):
        if in_play and condition_lead(game, box, seat, rivals, condition) >= 0:
            total += w.condition_led * game.era / ERAS
    if me.leader != NONE:
        total += w.leader[me.leader]
    total += w.first_player * (game.first_player == seat and eras_left > 0)
    return total + w.keeping_the_turn * keeps_the_turn(game)
