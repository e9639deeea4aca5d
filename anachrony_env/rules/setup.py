"""Setting up a game."""

from anachrony_env.native.record import NONE
from anachrony_env.rules import hooks
from anachrony_env.rules.box import Box, Bundle
from anachrony_env.rules.goods import gain, gain_asset
from anachrony_env.rules.holdings import board_of, update_holdings
from anachrony_env.rules.moves import Act
from anachrony_env.rules.names import (
    BASE_CONDITIONS,
    BREAKTHROUGHS,
    CONDITIONS,
    CONDITIONS_IN_PLAY,
    EXOSUITS,
    MAX_SEATS,
    MODULES,
    Asset,
    Option,
    Path,
    Row,
    Space,
    Suit,
    Worker,
)
from anachrony_env.rules.seats import in_turn_order, is_on, is_player
from anachrony_env.rules.state import State, Task
from anachrony_env.rules.tasks import APPLY, OFFER, RUN, offer, queue, repeat
from anachrony_env.rules.vocabulary import Do, Good


@RUN.on(Do.SET_UP)
def set_up(game: State, box: Box, task: Task) -> None:
    game.impact_after = box.main.impact_after
    game.water_paid = True
    for space in (Space.CONSTRUCT_LOWER, Space.RECRUIT_LOWER, Space.RESEARCH_LOWER):
        game.hexes[space].closed = game.seat_count < MAX_SEATS
    game.hexes[Space.COUNCIL_RIGHT].closed = is_on(game, Option.TIGHT_COUNCIL)
    for breakthrough in range(len(BREAKTHROUGHS)):
        game.breakthrough_supply[breakthrough] = box.main.breakthrough_copies
    for seat in range(game.player_count):
        if game.players[seat].path == NONE:
            queue(game, Do.DEAL_PATH, seat)
        if game.players[seat].evacuation == NONE:
            queue(game, Do.DEAL_EVACUATION, seat)
    queue(game, Do.LAY_OUT)


def is_taken(game: State, path: int) -> bool:
    for player in game.players:
        if player.path == path:
            return True
    return False


@OFFER.on(Do.DEAL_PATH)
def offer_paths(game: State, box: Box, task: Task) -> None:
    for path in range(len(Path)):
        if not is_taken(game, path):
            offer(game, Act.PATH, path)


@APPLY.on(Do.DEAL_PATH)
def deal_path(game: State, box: Box, task: Task, act: int, path: int) -> None:
    game.players[task.seat].path = path


def offer_both_of_path(game: State, seat: int, act: int) -> None:
    """Each Path has two Leaders and two Evacuation conditions."""
    offer(game, act, 2 * game.players[seat].path)
    offer(game, act, 2 * game.players[seat].path + 1)


@OFFER.on(Do.DEAL_EVACUATION)
def offer_evacuations(game: State, box: Box, task: Task) -> None:
    offer_both_of_path(game, task.seat, Act.EVACUATION)


@APPLY.on(Do.DEAL_EVACUATION)
def deal_evacuation(game: State, box: Box, task: Task, act: int, evacuation: int) -> None:
    game.players[task.seat].evacuation = evacuation


@RUN.on(Do.LAY_OUT)
def lay_out(game: State, box: Box, task: Task) -> None:
    for seat in range(game.seat_count):
        me = game.players[seat]
        me.suits[Suit.EXOSUIT] = EXOSUITS
        if is_player(game, seat):
            me.morale = board_of(game, box, me).morale_start
        update_holdings(game, box, seat)
    for row in range(len(Row)):
        queue(game, Do.REVEAL_BUILDING, what=row)
    queue(game, Do.REVEAL_SUPERPROJECT, era=1)
    hooks.DEAL_TIMELINE(game.options, game, box)
    hooks.SET_UP(game.options, game, box)
    hooks.OPPONENT_SET_UP(game.options, game, box)
    if not hooks.DEAL_CONDITIONS(game.options, game, box):
        queue(game, Do.DEAL_CONDITION, amount=CONDITIONS_IN_PLAY)
    queue(game, Do.TAKE_STARTING_ASSETS)
    queue(game, Do.START_GAME)


def is_in_card_pool(game: State, condition: int) -> bool:
    """Each module brings one Endgame Condition."""
    return condition < BASE_CONDITIONS or is_on(game, MODULES[condition - BASE_CONDITIONS])


@OFFER.on(Do.DEAL_CONDITION)
def offer_conditions(game: State, box: Box, task: Task) -> None:
    for condition in range(len(CONDITIONS)):
        if is_in_card_pool(game, condition) and not game.conditions[condition]:
            offer(game, Act.CONDITION, condition)


@APPLY.on(Do.DEAL_CONDITION)
def deal_condition(game: State, box: Box, task: Task, act: int, condition: int) -> None:
    game.conditions[condition] = True
    repeat(game, task)


def take_bundle(game: State, box: Box, seat: int, bundle: Bundle) -> None:
    me = game.players[seat]
    for asset in range(len(Asset)):
        gain_asset(me, asset, bundle.assets[asset])
    for worker in range(len(Worker)):
        me.active[worker] += bundle.active[worker]
        me.tired[worker] += bundle.tired[worker]
    gain(game, box, seat, Good.BREAKTHROUGH, bundle.breakthroughs)


@RUN.on(Do.TAKE_STARTING_ASSETS)
def take_starting_assets(game: State, box: Box, task: Task) -> None:
    if not hooks.DEAL_STARTING_ASSETS(game.options, game, box):
        # The last seat draws its Breakthroughs first. Seeds and records depend on that order.
        for seat in range(game.player_count - 1, -1, -1):
            take_bundle(game, box, seat, box.starting_assets[game.players[seat].path])


@RUN.on(Do.START_GAME)
def start_game(game: State, box: Box, task: Task) -> None:
    for place in range(game.seat_count):
        seat = in_turn_order(game, place)
        if is_player(game, seat):
            gain_asset(game.players[seat], Asset.WATER, box.main.turn_order_water[place])
            if game.players[seat].leader == NONE:
                queue(game, Do.PICK_LEADER, seat)
    queue(game, Do.PREPARATION)


@OFFER.on(Do.PICK_LEADER)
def offer_leaders(game: State, box: Box, task: Task) -> None:
    offer_both_of_path(game, task.seat, Act.LEADER)


@APPLY.on(Do.PICK_LEADER)
def pick_leader(game: State, box: Box, task: Task, act: int, leader: int) -> None:
    game.players[task.seat].leader = leader
    update_holdings(game, box, task.seat)
