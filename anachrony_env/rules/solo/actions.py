"""The parts of an Action that every solo opponent does in the same way."""

from anachrony_env.native.record import NONE
from anachrony_env.rules.box import Box
from anachrony_env.rules.capital import is_free
from anachrony_env.rules.goods import gain_asset, gain_vp
from anachrony_env.rules.holdings import update_holdings
from anachrony_env.rules.names import (
    HEXES_PER_ACTION,
    RESOURCES,
    Asset,
    Space,
    Suit,
    WarpTile,
    Worker,
)
from anachrony_env.rules.paradox import warps_on
from anachrony_env.rules.payments import commons
from anachrony_env.rules.solo_names import Outcome
from anachrony_env.rules.stacks import secondary_top, take_tile
from anachrony_env.rules.state import MAX_STOCK, Player, State

PLAYER, SEAT = 0, 1
RECRUIT_ORDER = (Worker.GENIUS, Worker.ADMINISTRATOR, Worker.ENGINEER, Worker.SCIENTIST)
MINE_ORDER = (Asset.NEUTRONIUM, Asset.URANIUM, Asset.GOLD, Asset.TITANIUM)
DISCARD_ORDER = (Asset.TITANIUM, Asset.GOLD, Asset.URANIUM)


def start_action(game: State, is_rolled: bool = True) -> None:
    """The original Chronobot's closing Time Travel does not count among those of the Era."""
    opponent = game.opponent
    opponent.actions = min(opponent.actions + is_rolled, 99)
    opponent.total_actions = min(opponent.total_actions + 1, MAX_STOCK)
    opponent.outcome = Outcome.DONE


def next_suit(bot: Player) -> int:
    """Guardians are placed last."""
    return Suit.EXOSUIT if bot.powered[Suit.EXOSUIT] > 0 else Suit.GUARDIAN


def deploy(bot: Player, suit: int) -> None:
    bot.powered[suit] -= 1
    bot.deployed[suit] += 1


def occupy(game: State, first: int, last: int) -> bool:
    """Put an Exosuit on the first free hex of a run."""
    for space in range(first, last + 1):
        if is_free(game, space):
            game.hexes[space].occupant = SEAT
            deploy(game.players[SEAT], next_suit(game.players[SEAT]))
            if space == Space.COUNCIL_LEFT:
                game.first_player = SEAT
            return True
    return False


def occupy_capital(game: State, action: int) -> bool:
    """Take the Action's topmost hex, or the World Council, or else a Guardian's own space."""
    top = action * HEXES_PER_ACTION
    if occupy(game, top, top + HEXES_PER_ACTION - 1):
        return True
    if occupy(game, Space.COUNCIL_LEFT, Space.COUNCIL_RIGHT):
        return True
    if game.players[SEAT].powered[Suit.GUARDIAN] == 0:
        return False
    deploy(game.players[SEAT], Suit.GUARDIAN)
    game.guardians.hexes_used[SEAT] += 1
    return True


def better_tile(box: Box, tile: int, other: int) -> int:
    """The one worth more VP, and `tile` on a tie."""
    if tile == NONE or (other != NONE and box.cards[other].vp > box.cards[tile].vp):
        return other
    return tile


def best_building(game: State, box: Box, row: int) -> int:
    return better_tile(box, secondary_top(game.stacks[row]), game.stacks[row].primary)


def build(game: State, box: Box, row: int) -> int:
    bot, tile = game.players[SEAT], best_building(game, box, row)
    if bot.holdings.next_spot[row] == NONE:
        return Outcome.AT_LIMIT
    if tile == NONE:
        return Outcome.NOTHING_ON_OFFER
    bot.spots[bot.holdings.next_spot[row]].tile = tile
    take_tile(game, tile)
    update_holdings(game, box, SEAT)
    return Outcome.DONE


def best_superproject(game: State, box: Box, last_era: int) -> int:
    """The face-up one with most VP up to an Era, the oldest on a tie, or NONE."""
    tile = NONE
    for era in range(last_era):
        tile = better_tile(box, tile, game.superprojects[era])
    return tile


def count_superprojects(game: State) -> int:
    total = 0
    for tile in game.opponent.superprojects:
        total += tile != NONE
    return total


def take_superproject(game: State, box: Box, tile: int) -> None:
    for place, built in enumerate(game.opponent.superprojects):
        if built == NONE:
            game.opponent.superprojects[place] = tile
            break
    take_tile(game, tile)
    update_holdings(game, box, SEAT)


def wanted_recruit(game: State) -> int:
    """The best type on offer that it lacks, or else the best on offer, or NONE."""
    bot, choice = game.players[SEAT], NONE
    for worker in RECRUIT_ORDER:
        if game.recruit_pool[worker] > 0 and (
            choice == NONE or (bot.active[choice] > 0 and bot.active[worker] == 0)
        ):
            choice = worker
    return choice


def gain_worker(bot: Player, worker: int, set_vp: int) -> None:
    """Workers of all four types are traded for VP at once."""
    bot.active[worker] += 1
    while 0 not in bot.active:
        for kind in range(len(Worker)):
            bot.active[kind] -= 1
        gain_vp(bot, set_vp)


def trade_resource_sets(bot: Player, set_vp: int) -> None:
    sets = bot.stock[0]
    for resource in range(RESOURCES):
        sets = min(sets, bot.stock[resource])
    for resource in range(RESOURCES):
        bot.stock[resource] -= sets
    gain_vp(bot, sets * set_vp)


def wanted_resource(bot: Player, place: int, just_taken: int) -> int:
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


def mine(game: State, box: Box, set_vp: int) -> int:
    bot = game.players[SEAT]
    for first_place in range(RESOURCES):
        first = wanted_resource(bot, first_place, NONE)
        for second_place in range(RESOURCES):
            if mine_pair(game, box, first, wanted_resource(bot, second_place, first)):
                trade_resource_sets(bot, set_vp)
                return Outcome.DONE
    if occupy(game, Space.MINE_UPPER, Space.MINE_LOWER):
        return Outcome.NOTHING_ON_OFFER
    return Outcome.NO_SPACE


def busiest_era(game: State, last_era: int) -> int:
    """The Era with most of its Warp tiles, the oldest on a tie, or NONE."""
    busiest, most = NONE, 0
    for era in range(1, last_era + 1):
        if warps_on(game.players[SEAT], era) > most:
            busiest, most = era, warps_on(game.players[SEAT], era)
    return busiest


def has_past_warp(game: State) -> bool:
    return busiest_era(game, game.era - 1) != NONE


def take_back_warp(game: State, last_era: int) -> None:
    era = busiest_era(game, last_era)
    for tile in range(len(WarpTile)):
        if game.players[SEAT].warps[tile] == era:
            game.players[SEAT].warps[tile] = 0
            return


def most_plentiful_common(bot: Player) -> int:
    most = DISCARD_ORDER[0]
    for resource in DISCARD_ORDER:
        if bot.stock[resource] > bot.stock[most]:
            most = resource
    return most


def remove_anomaly(game: State, water: int) -> int:
    """Pay the Water, and two cubes of what it has most of. A Neutronium counts as two."""
    bot = game.players[SEAT]
    if game.opponent.anomalies == 0:
        return Outcome.NO_ANOMALY
    has_cubes = bot.stock[Asset.NEUTRONIUM] > 0 or commons(bot) >= 2
    if not has_cubes or bot.stock[Asset.WATER] < water:
        return Outcome.CANNOT_PAY
    if 2 * bot.stock[Asset.NEUTRONIUM] > bot.stock[most_plentiful_common(bot)]:
        bot.stock[Asset.NEUTRONIUM] -= 1
    else:
        for _ in range(2):
            bot.stock[most_plentiful_common(bot)] -= 1
    bot.stock[Asset.WATER] -= water
    game.opponent.anomalies -= 1
    return Outcome.DONE
