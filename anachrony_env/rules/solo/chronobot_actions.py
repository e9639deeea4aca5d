"""The Chronobot's Actions. Each returns false if it comes to nothing."""

from anachrony_env.native.record import NONE
from anachrony_env.rules.box import BotAction, Box
from anachrony_env.rules.capital import is_free
from anachrony_env.rules.goods import gain_asset, gain_vp
from anachrony_env.rules.holdings import update_holdings
from anachrony_env.rules.names import (
    ANY_ICON,
    HEXES_PER_ACTION,
    RESOURCES,
    Asset,
    Capital,
    Difficulty,
    Space,
    Suit,
    WarpTile,
    Worker,
)
from anachrony_env.rules.paradox import warps_on
from anachrony_env.rules.payments import commons
from anachrony_env.rules.research import is_available, offer_shape_die
from anachrony_env.rules.stacks import secondary_top, take_tile
from anachrony_env.rules.state import Player, State, Task
from anachrony_env.rules.tasks import APPLY, OFFER, queue
from anachrony_env.rules.vocabulary import Do

SEAT = 1
RECRUIT_ORDER = (Worker.GENIUS, Worker.ADMINISTRATOR, Worker.ENGINEER, Worker.SCIENTIST)
MINE_ORDER = (Asset.NEUTRONIUM, Asset.URANIUM, Asset.GOLD, Asset.TITANIUM)
DISCARD_ORDER = (Asset.TITANIUM, Asset.GOLD, Asset.URANIUM)


def take_action(game: State, box: Box, action: int) -> bool:
    bot = game.players[SEAT]
    match action:
        case BotAction.SUPERPROJECT:
            if game.impacted:
                return occupy_capital(game, Capital.CONSTRUCT) and build_superproject(game, box)
            gain_vp(bot, box.chronobot.early_superproject_vp)
            return True
        case BotAction.RECRUIT:
            return recruit(game, box)
        case BotAction.RESEARCH:
            return research(game)
        case BotAction.MINE:
            return mine(game, box)
        case BotAction.TIME_TRAVEL:
            return time_travel(game, box)
        case BotAction.SUPPLY:
            return supply(game, box)
        case BotAction.REMOVE_ANOMALY:
            return remove_anomaly(game, box)
        case BotAction.WATER:
            gain_asset(bot, Asset.WATER, box.chronobot.water_space)
            return True
    return occupy_capital(game, Capital.CONSTRUCT) and build(game, box, action)


def do_nothing(game: State, box: Box) -> None:
    gain_asset(game.players[SEAT], Asset.WATER, box.chronobot.idle_water)
    if game.difficulty != Difficulty.BEGINNER:
        gain_vp(game.players[SEAT], box.chronobot.idle_vp)


def occupy(game: State, first: int, last: int) -> bool:
    """Put an Exosuit on the first free hex of a run."""
    for space in range(first, last + 1):
        if is_free(game, space):
            game.hexes[space].occupant = SEAT
            game.players[SEAT].powered[Suit.EXOSUIT] -= 1
            game.players[SEAT].deployed[Suit.EXOSUIT] += 1
            if space == Space.COUNCIL_LEFT:
                game.first_player = SEAT
            return True
    return False


def occupy_capital(game: State, action: int) -> bool:
    top = action * HEXES_PER_ACTION
    return occupy(game, top, top + HEXES_PER_ACTION - 1) or occupy(
        game, Space.COUNCIL_LEFT, Space.COUNCIL_RIGHT
    )


def better_tile(box: Box, tile: int, other: int) -> int:
    """The one worth more VP, and `tile` on a tie."""
    if tile == NONE or (other != NONE and box.cards[other].vp > box.cards[tile].vp):
        return other
    return tile


def build(game: State, box: Box, row: int) -> bool:
    bot = game.players[SEAT]
    tile = better_tile(box, secondary_top(game.stacks[row]), game.stacks[row].primary)
    if tile == NONE or bot.holdings.next_spot[row] == NONE:
        return False
    bot.spots[bot.holdings.next_spot[row]].tile = tile
    take_tile(game, tile)
    update_holdings(game, box, SEAT)
    return True


def build_superproject(game: State, box: Box) -> bool:
    tile = NONE
    for era in range(game.era):
        tile = better_tile(box, tile, game.superprojects[era])
    for place, built in enumerate(game.chronobot.superprojects):
        if built == NONE and tile != NONE:
            game.chronobot.superprojects[place] = tile
            take_tile(game, tile)
            update_holdings(game, box, SEAT)
            return True
    return False


def recruit(game: State, box: Box) -> bool:
    if not occupy_capital(game, Capital.RECRUIT):
        return False
    bot = game.players[SEAT]
    choice = NONE
    for worker in RECRUIT_ORDER:
        if game.recruit_pool[worker] > 0 and (
            choice == NONE or (bot.active[choice] > 0 and bot.active[worker] == 0)
        ):
            choice = worker
    if choice == NONE:
        return False
    game.recruit_pool[choice] -= 1
    bot.active[choice] += 1
    if 0 not in bot.active:
        for kind in range(len(Worker)):
            bot.active[kind] -= 1
        gain_vp(bot, box.chronobot.set_vp)
    return True


def research(game: State) -> bool:
    if not occupy_capital(game, Capital.RESEARCH):
        return False
    queue(game, Do.CHRONOBOT_RESEARCH, SEAT)
    return True


OFFER.on(Do.CHRONOBOT_RESEARCH)(offer_shape_die)


@APPLY.on(Do.CHRONOBOT_RESEARCH)
def take_rolled_shape(game: State, box: Box, task: Task, act: int, shape: int) -> None:
    if is_available(game, shape, ANY_ICON):
        queue(game, Do.DRAW_BREAKTHROUGH, SEAT, 1, shape)
    else:
        do_nothing(game, box)


def wanted(bot: Player, place: int, just_taken: int) -> int:
    """The Resource at a place among its wants: those it lacks, then the others, by `MINE_ORDER`."""
    for lacking in (True, False):
        for resource in MINE_ORDER:
            if (bot.stock[resource] == 0 and resource != just_taken) == lacking:
                if place == 0:
                    return resource
                place -= 1
    return NONE


def mine_pair(game: State, box: Box, first: int, second: int) -> bool:
    """Take both cubes at the topmost free hex that gives one of them, if the pool has the other."""
    for space in range(Space.MINE_UPPER, Space.MINE_LOWER + 1):
        own = box.main.mine_resources[space - Space.MINE_UPPER]
        from_pool = second if own == first else first
        if is_free(game, space) and own in (first, second) and game.mine_pool[from_pool] > 0:
            occupy(game, space, space)
            game.mine_pool[from_pool] -= 1
            gain_asset(game.players[SEAT], first, 1)
            gain_asset(game.players[SEAT], second, 1)
            return True
    return False


def mine(game: State, box: Box) -> bool:
    bot = game.players[SEAT]
    for first_place in range(RESOURCES):
        first = wanted(bot, first_place, NONE)
        for second_place in range(RESOURCES):
            if mine_pair(game, box, first, wanted(bot, second_place, first)):
                trade_resource_sets(box, bot)
                return True
    occupy(game, Space.MINE_UPPER, Space.MINE_LOWER)
    return False


def trade_resource_sets(box: Box, bot: Player) -> None:
    sets = bot.stock[0]
    for resource in range(RESOURCES):
        sets = min(sets, bot.stock[resource])
    for resource in range(RESOURCES):
        bot.stock[resource] -= sets
    gain_vp(bot, sets * box.chronobot.set_vp)


def busiest_era(game: State) -> int:
    """The past Era with most of its Warp tiles, the oldest on a tie, or NONE."""
    busiest, most = NONE, 0
    for era in range(1, game.era):
        if warps_on(game.players[SEAT], era) > most:
            busiest, most = era, warps_on(game.players[SEAT], era)
    return busiest


def remove_warp(game: State) -> None:
    era = busiest_era(game)
    for tile in range(len(WarpTile)):
        if game.players[SEAT].warps[tile] == era:
            game.players[SEAT].warps[tile] = 0
            return


def time_travel(game: State, box: Box) -> bool:
    bot = game.players[SEAT]
    remove_warp(game)
    if bot.time_travel == len(box.chronobot.time_travel_vp) - 1:
        return False
    bot.time_travel += 1
    return True


def supply(game: State, box: Box) -> bool:
    bot = game.players[SEAT]
    cost = box.chronobot.supply_cost[bot.morale]
    if bot.stock[Asset.WATER] < cost:
        return recruit(game, box)
    if bot.morale == len(box.chronobot.morale_vp) - 1:
        return False
    bot.stock[Asset.WATER] -= cost
    bot.morale += 1
    return True


def most_plentiful_common(bot: Player) -> int:
    most = DISCARD_ORDER[0]
    for resource in DISCARD_ORDER:
        if bot.stock[resource] > bot.stock[most]:
            most = resource
    return most


def remove_anomaly(game: State, box: Box) -> bool:
    """Pay Water and two cubes of what it has most of. A Neutronium counts as two."""
    bot = game.players[SEAT]
    has_cubes = bot.stock[Asset.NEUTRONIUM] > 0 or commons(bot) >= 2
    has_water = bot.stock[Asset.WATER] >= box.chronobot.anomaly_water
    if game.chronobot.anomalies == 0 or not has_cubes or not has_water:
        return False
    if 2 * bot.stock[Asset.NEUTRONIUM] > bot.stock[most_plentiful_common(bot)]:
        bot.stock[Asset.NEUTRONIUM] -= 1
    else:
        for _ in range(2):
            bot.stock[most_plentiful_common(bot)] -= 1
    bot.stock[Asset.WATER] -= box.chronobot.anomaly_water
    game.chronobot.anomalies -= 1
    return True
