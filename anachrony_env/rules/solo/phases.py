"""What every solo opponent does alike outside its turns."""

from anachrony_env.native.record import NONE
from anachrony_env.rules import hooks
from anachrony_env.rules.box import Box
from anachrony_env.rules.holdings import hold_card
from anachrony_env.rules.names import OPPONENTS, Score, Space
from anachrony_env.rules.paradox import has_most_warps, offer_paradox_die, offer_paradox_roll
from anachrony_env.rules.scoring import breakthrough_vp, tiles_vp
from anachrony_env.rules.seats import has_challenge
from anachrony_env.rules.solo.actions import SEAT, take_back_warp
from anachrony_env.rules.solo_names import Challenge
from anachrony_env.rules.state import State, Task
from anachrony_env.rules.tasks import APPLY, OFFER, RUN, queue
from anachrony_env.rules.vocabulary import Do

WARP_TILES = 8
MAX_ANOMALIES = 3


@hooks.SET_UP.on(*OPPONENTS)
def set_up(game: State, box: Box) -> None:
    game.first_player = SEAT
    if has_challenge(game, Challenge.COVERED_COUNCIL):
        game.hexes[Space.COUNCIL_RIGHT].closed = True


@hooks.DEAL_CONDITIONS.on(*OPPONENTS)
def deal_no_conditions(game: State, box: Box) -> bool:
    return True


@hooks.HOLD_CARDS.on(*OPPONENTS)
def hold_superprojects(game: State, box: Box, seat: int) -> None:
    """It never uses them, but the Quantum Chameleon can."""
    for tile in game.opponent.superprojects:
        if seat == SEAT and tile != NONE:
            hold_card(box, game.players[SEAT], tile)


@hooks.OPPONENT_PARADOXES.on(*OPPONENTS)
def roll_for_paradoxes(game: State, box: Box) -> None:
    for era in range(1, game.era):
        if has_most_warps(game, SEAT, era):
            queue(game, Do.OPPONENT_PARADOX, SEAT)
    queue(game, Do.OPPONENT_ANOMALY, SEAT)


OFFER.on(Do.OPPONENT_PARADOX)(offer_paradox_roll)


@APPLY.on(Do.OPPONENT_PARADOX)
def gain_paradoxes(game: State, box: Box, task: Task, act: int, face: int) -> None:
    bot = game.players[SEAT]
    bot.paradoxes += face
    if bot.paradoxes >= box.main.paradox_limit:
        bot.paradoxes = 0
        bot.anomaly_due = True


@RUN.on(Do.OPPONENT_ANOMALY)
def gain_anomaly(game: State, box: Box, task: Task) -> None:
    bot = game.players[SEAT]
    if bot.anomaly_due and game.opponent.anomalies < MAX_ANOMALIES:
        game.opponent.anomalies += 1
        take_back_warp(game, game.era - 1)
    bot.anomaly_due = False


def roll_for_warps(game: State, box: Box) -> None:
    queue(game, Do.OPPONENT_WARP, SEAT)


@OFFER.on(Do.OPPONENT_WARP)
def offer_warp_roll(game: State, box: Box, task: Task) -> None:
    offer_paradox_die(game, box)


@APPLY.on(Do.OPPONENT_WARP)
def place_warps(game: State, box: Box, task: Task, act: int, face: int) -> None:
    bot = game.players[SEAT]
    placed = 0
    for tile in range(WARP_TILES):
        if placed < face and bot.warps[tile] == 0:
            hooks.OPPONENT_PLACES_WARP(game.options, game, box, tile)
            bot.warps[tile] = game.era
            placed += 1


@hooks.RETRIEVE.on(*OPPONENTS)
def forget_actions(game: State, box: Box) -> None:
    game.opponent.actions = 0


def shared_score(game: State, box: Box, category: int) -> int:
    """The lines of the score sheet that need none of the opponent's own tracks."""
    bot = game.players[SEAT]
    match category:
        case Score.BUILDINGS:
            return tiles_vp(box, bot, category)
        case Score.SUPERPROJECTS:
            total = 0
            for tile in game.opponent.superprojects:
                total += box.cards[tile].vp if tile != NONE else 0
            return total
        case Score.ANOMALIES:
            return game.opponent.anomalies * box.main.anomaly_vp
        case Score.VP_TOKENS:
            return bot.vp
        case Score.BREAKTHROUGHS:
            return breakthrough_vp(box, bot)
    return 0
