"""The invariants of the solo opponents."""

from anachrony_env.native.record import NONE
from anachrony_env.rules.box import Box
from anachrony_env.rules.holdings import is_building
from anachrony_env.rules.invariants.basics import InvariantError, is_laid_out, is_pending
from anachrony_env.rules.names import Asset, Option, WarpTile
from anachrony_env.rules.seats import is_on
from anachrony_env.rules.setup import is_in_card_pool
from anachrony_env.rules.solo.actions import count_superprojects
from anachrony_env.rules.solo.chronobot import MAX_SUPERPROJECTS
from anachrony_env.rules.solo.chronossus.energy import DRAWS
from anachrony_env.rules.solo.chronossus.setup import OBJECTIVES_IN_PLAY
from anachrony_env.rules.solo.chronossus.turns import has_autoleap, space_of, tile_on
from anachrony_env.rules.solo_names import TOKENS, ActionTile, Core
from anachrony_env.rules.state import MAX_EXHAUSTED, Player, State
from anachrony_env.rules.vocabulary import Do


def check_opponents_seat(game: State, box: Box, bot: Player) -> None:
    if bot.path != NONE or bot.leader != NONE or bot.evacuation != NONE or bot.evacuated:
        raise InvariantError("path: a solo opponent has no Path, Leader or Evacuation")
    if bot.sealed_warp != NONE or bot.warps[WarpTile.EXOSUIT] != 0:
        raise InvariantError("warps: a solo opponent seals nothing, and has no Exosuit tile")
    for spot in bot.spots:
        if spot.anomaly or not (spot.tile == NONE or is_building(spot.tile)):
            raise InvariantError(
                "spots: its Anomalies and Superprojects go under its name, such as `chronobot`"
            )
    if is_on(game, Option.CHRONOBOT):
        if bot.morale >= len(box.chronobot.morale_vp):
            raise InvariantError("morale: the Chronobot's track is shorter")
        if bot.time_travel >= len(box.chronobot.time_travel_vp):
            raise InvariantError("time_travel: the Chronobot's track is shorter")
        return
    if bot.time_travel >= len(box.solo.time_travel_vp):
        raise InvariantError("time_travel: this opponent's track is shorter")
    if bot.morale > 0:
        raise InvariantError("morale: this opponent has none")
    if bot.stock[Asset.WATER] > 0 or bot.stock[Asset.ENERGY_CORE] > 0:
        raise InvariantError("stock: this opponent holds no Water or Energy Cores")


def check_opponent(game: State, box: Box) -> None:
    if is_on(game, Option.CHRONOBOT) and count_superprojects(game) > MAX_SUPERPROJECTS:
        raise InvariantError("chronobot.superprojects: it builds two at most")
    if is_on(game, Option.REVISED_CHRONOBOT) and is_laid_out(game):
        check_stacked_tokens(game)
    if is_on(game, Option.CHRONOSSUS):
        check_action_tiles(game)
        check_loops(game, box)
        check_energy_pool(game)
        check_objectives(game)
        check_module_pieces(game)


def check_stacked_tokens(game: State) -> None:
    chronobot = game.revised_chronobot
    for space in chronobot.tokens:
        together = upper = 0
        for other, place in enumerate(chronobot.tokens):
            together += place == space
            upper += place == space and chronobot.on_top[other]
        if together > 2:
            raise InvariantError("revised_chronobot.tokens: a space holds two at most")
        if upper != together - 1:
            raise InvariantError(
                "revised_chronobot.on_top: it names one of any two tokens that share a space"
            )


def is_in_play(game: State, tile: int) -> bool:
    """Whether this game's modules put the tile on a slot."""
    doomsday = is_on(game, Option.DOOMSDAY)
    pioneers, guardians = is_on(game, Option.PIONEERS), is_on(game, Option.GUARDIANS)
    match tile:
        case ActionTile.C01:
            return not (doomsday or pioneers or guardians)
        case ActionTile.C02:
            return not (doomsday or (pioneers and guardians))
        case ActionTile.C07 | ActionTile.C08:
            return doomsday
        case ActionTile.C09:
            return pioneers
        case ActionTile.C11:
            return guardians
    return tile == ActionTile.C03


def check_action_tiles(game: State) -> None:
    for tile in range(len(ActionTile)):
        if (tile in game.chronossus.tiles) != is_in_play(game, tile):
            raise InvariantError("chronossus.tiles: they are the three that the modules call for")


def check_loops(game: State, box: Box) -> None:
    for token in range(len(TOKENS)):
        space = space_of(game, box, token)
        if space == NONE:
            raise InvariantError("chronossus.tokens: a token is past the end of its loop")
        if has_autoleap(game, tile_on(game, space)):
            raise InvariantError("chronossus.tokens: no token rests on an Autoleap tile")


def check_energy_pool(game: State) -> None:
    chronossus = game.chronossus
    if sum(chronossus.drawn) >= (DRAWS if is_pending(game, Do.DRAW_CORE) else 1):
        raise InvariantError("chronossus.drawn: it holds cores only until the third is drawn")
    if chronossus.pool[Core.EXHAUSTED] + chronossus.drawn[Core.EXHAUSTED] > MAX_EXHAUSTED:
        raise InvariantError("chronossus.pool: it has more Exhausted cores than any pool")


def check_objectives(game: State) -> None:
    if sum(game.chronossus.objectives) > OBJECTIVES_IN_PLAY:
        raise InvariantError("chronossus.objectives: at most three are in play")
    for objective, in_play in enumerate(game.chronossus.objectives):
        if in_play and not is_in_card_pool(game, objective):
            raise InvariantError("chronossus.objectives: one belongs to a module that is not on")


def check_module_pieces(game: State) -> None:
    chronossus = game.chronossus
    if sum(chronossus.markers) > 0 and not is_on(game, Option.DOOMSDAY):
        raise InvariantError("chronossus.markers: they need doomsday")
    if sum(chronossus.upgrades) + chronossus.power_tokens > 0 and not is_on(game, Option.PIONEERS):
        raise InvariantError("chronossus.upgrades: the Upgrade board needs pioneers")
