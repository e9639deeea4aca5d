"""The Chronossus with Pioneers of New Earth: its Adventures and its Upgrade board."""

from anachrony_env.native.record import NONE
from anachrony_env.rules.box import Box, Effect
from anachrony_env.rules.goods import gain_asset, gain_vp
from anachrony_env.rules.modules.adventures import (
    has_cards,
    offer_adventure_die,
    put_under_deck,
    take_power_slot,
)
from anachrony_env.rules.names import ERAS, RESOURCES, Asset
from anachrony_env.rules.seats import has_challenge
from anachrony_env.rules.solo.actions import (
    SEAT,
    best_building,
    best_superproject,
    better_tile,
    build,
    deploy,
    gain_worker,
    next_suit,
    take_back_warp,
    take_superproject,
    trade_resource_sets,
    wanted_recruit,
    wanted_resource,
)
from anachrony_env.rules.solo.chronossus.energy import gain_cores
from anachrony_env.rules.solo.commands import advance_time_travel, recruit, research
from anachrony_env.rules.solo_names import Challenge
from anachrony_env.rules.stacks import row_of
from anachrony_env.rules.state import State, Task
from anachrony_env.rules.tasks import APPLY, OFFER, RUN, queue
from anachrony_env.rules.vocabulary import Build, Do, Good, Menu

EASY_DECK, HARD_DECK = 0, 1
CARDS_DRAWN = 2
UPGRADE_ORDER = (Asset.TITANIUM, Asset.GOLD, Asset.URANIUM, Asset.NEUTRONIUM)


def exosuit_power(game: State, box: Box) -> int:
    side_b = has_challenge(game, Challenge.UPGRADE_BOARD_B)
    board = box.chronossus.upgrade_board_b if side_b else box.chronossus.upgrade_board_a
    power = board.base_power + board.token_power * game.chronossus.power_tokens
    for resource, filled in enumerate(game.chronossus.upgrades):
        if filled:
            power += board.slots[resource]
    return power


def go_adventuring(game: State, box: Box) -> None:
    bot, pioneers = game.players[SEAT], game.pioneers
    deploy(bot, next_suit(bot))
    pioneers.power = exosuit_power(game, box) + take_power_slot(game, box)
    is_strong = pioneers.power >= box.chronossus.hard_deck_power
    deck = HARD_DECK if is_strong else EASY_DECK
    if not has_cards(pioneers, deck):
        deck = EASY_DECK if is_strong else HARD_DECK
    queue(game, Do.DRAW_ADVENTURE, amount=CARDS_DRAWN, what=deck)
    queue(game, Do.CHRONOSSUS_ADVENTURE, SEAT)
    queue(game, Do.CHRONOSSUS_UPGRADE, SEAT)


OFFER.on(Do.CHRONOSSUS_ADVENTURE)(offer_adventure_die)


def hardest_met(game: State, box: Box, power: int) -> int:
    """The card in hand with the highest Power that it meets, the first on a tie, or NONE."""
    hardest, highest = NONE, NONE
    for place in range(game.pioneers.hand_count):
        needed = box.pioneers.adventures[game.pioneers.hand[place]].power
        if highest < needed <= power:
            hardest, highest = game.pioneers.hand[place], needed
    return hardest


@APPLY.on(Do.CHRONOSSUS_ADVENTURE)
def resolve_adventure(game: State, box: Box, task: Task, act: int, face: int) -> None:
    bot, pioneers = game.players[SEAT], game.pioneers
    taken = hardest_met(game, box, pioneers.power + face)
    for place in range(pioneers.hand_count):
        if pioneers.hand[place] != taken:
            put_under_deck(pioneers, pioneers.hand[place])
        pioneers.hand[place] = NONE
    pioneers.hand_count = pioneers.power = 0
    if taken == NONE:
        gain_vp(bot, box.chronossus.lost_adventure_vp)
        return
    pioneers.owner[taken] = SEAT
    bot.adventures += 1
    rewards = box.pioneers.adventures[taken].success
    for index in range(rewards.count):
        take_reward(game, box, rewards.effects[index])


def take_reward(game: State, box: Box, reward: Effect) -> None:
    """Trades and further Adventures are of no use to it."""
    match reward.kind:
        case Do.GAIN:
            gain(game, box, reward.what, reward.amount)
        case Do.KEEP_BENEFIT:
            gain_vp(game.players[SEAT], box.chronossus.ongoing_vp)
            gain_cores(game, 1)
        case Do.RESEARCH | Do.CAPITAL_ACTION:
            research(game)
        case Do.RECRUIT:
            recruit(game, box, wanted_recruit(game))
        case Do.BUILD_FREE:
            queue(game, Do.CHRONOSSUS_BUILD, SEAT, what=reward.what)
        case Do.RETRIEVE_WARP:
            for _ in range(reward.amount):
                take_back_warp(game, game.era)
        case Do.REMOVE_ANOMALY:
            game.opponent.anomalies = max(0, game.opponent.anomalies - 1)
        case Do.CHOOSE if reward.what == Menu.METROPOLIS_RUINS:
            explore_ruins(game, box)


def gain(game: State, box: Box, good: int, amount: int) -> None:
    bot = game.players[SEAT]
    if good < RESOURCES or good == Good.COMMON:
        for _ in range(amount):
            gain_asset(bot, wanted_common(game) if good == Good.COMMON else good, 1)
            trade_resource_sets(bot, box.solo.set_vp)
    elif Good.SCIENTIST <= good <= Good.GENIUS:
        for _ in range(amount):
            gain_worker(bot, good - Good.SCIENTIST, box.solo.set_vp)
    elif good == Good.WATER:
        gain_vp(bot, (amount + 1) // 2)
    elif good == Good.ENERGY_CORE:
        gain_cores(game, amount)
    elif good == Good.VP:
        gain_vp(bot, amount)
    elif good == Good.MORALE:
        gain_vp(bot, amount * box.chronossus.morale_vp)
    elif good == Good.TIME_TRAVEL:
        advance_time_travel(game, box, amount)


def wanted_common(game: State) -> int:
    for place in range(RESOURCES):
        resource = wanted_resource(game.players[SEAT], place, NONE)
        if resource != Asset.NEUTRONIUM:
            return resource
    return NONE


def explore_ruins(game: State, box: Box) -> None:
    tile = best_superproject(game, box, ERAS)
    if tile != NONE and NONE in game.opponent.superprojects:
        take_superproject(game, box, tile)
    else:
        queue(game, Do.CHRONOSSUS_BUILD, SEAT, what=Build.BUILDING)
        queue(game, Do.CHRONOSSUS_BUILD, SEAT, what=Build.BUILDING)


@RUN.on(Do.CHRONOSSUS_BUILD)
def build_free(game: State, box: Box, task: Task) -> None:
    tile = NONE
    for row, next_spot in enumerate(game.players[SEAT].holdings.next_spot):
        if task.what in (row, Build.BUILDING) and next_spot != NONE:
            tile = better_tile(box, tile, best_building(game, box, row))
    if tile != NONE:
        build(game, box, row_of(tile))


@RUN.on(Do.CHRONOSSUS_UPGRADE)
def upgrade(game: State, box: Box, task: Task) -> None:
    stock, chronossus = game.players[SEAT].stock, game.chronossus
    chosen, most = NONE, 0
    for resource in UPGRADE_ORDER:
        if not chronossus.upgrades[resource] and stock[resource] > most:
            chosen, most = resource, stock[resource]
    if chosen == NONE:
        chronossus.power_tokens = min(chronossus.power_tokens + 1, 99)
    else:
        stock[chosen] -= 1
        chronossus.upgrades[chosen] = True
