"""The original Chronobot, of the base game's rulebook."""

from anachrony_env.native.record import NONE, copy
from anachrony_env.rules import hooks
from anachrony_env.rules.box import Box
from anachrony_env.rules.goods import gain_asset, gain_vp
from anachrony_env.rules.moves import Act
from anachrony_env.rules.names import ANY_ICON, Asset, Capital, Difficulty, Option, Score, Suit
from anachrony_env.rules.research import is_available, offer_shape_die
from anachrony_env.rules.solo.actions import (
    PLAYER,
    SEAT,
    best_superproject,
    build,
    count_superprojects,
    gain_worker,
    has_past_warp,
    mine,
    occupy_capital,
    remove_anomaly,
    start_action,
    take_back_warp,
    take_superproject,
    wanted_recruit,
)
from anachrony_env.rules.solo.phases import roll_for_warps, shared_score
from anachrony_env.rules.solo_names import ChronobotAction, Outcome
from anachrony_env.rules.state import State, Task
from anachrony_env.rules.tasks import APPLY, OFFER, offer, queue
from anachrony_env.rules.vocabulary import Do

LEAST_ACTIONS = 3
MAX_SUPERPROJECTS = 2
CROWD = 3
"""This many tokens on one space push one of them on."""


@hooks.OPPONENT_SET_UP.on(Option.CHRONOBOT)
def set_up(game: State, box: Box) -> None:
    copy(game.chronobot.tokens, box.chronobot.token_starts)


@hooks.OPPONENT_POWER_UP.on(Option.CHRONOBOT)
def power_up(game: State, box: Box) -> None:
    board = box.chronobot
    exosuits = board.exosuits_after_impact if game.impacted else board.exosuits_before_impact
    game.players[SEAT].powered[Suit.EXOSUIT] = exosuits


hooks.OPPONENT_WARP.on(Option.CHRONOBOT)(roll_for_warps)


@hooks.OPPONENT_TURN.on(Option.CHRONOBOT)
def take_turn(game: State, box: Box) -> None:
    bot = game.players[SEAT]
    if game.players[PLAYER].passed and game.opponent.actions >= LEAST_ACTIONS:
        bot.passed = True
    elif bot.powered[Suit.EXOSUIT] == 0:
        if has_past_warp(game):
            start_action(game, is_rolled=False)
            finish_action(game, box, time_travel(game, box))
        bot.passed = True
    else:
        queue(game, Do.CHRONOBOT_TURN, SEAT)


@OFFER.on(Do.CHRONOBOT_TURN)
def offer_chronobot_die(game: State, box: Box, task: Task) -> None:
    for face in box.chronobot.die:
        offer(game, Act.CHRONOBOT_DIE, face)


@APPLY.on(Do.CHRONOBOT_TURN)
def follow_token(game: State, box: Box, task: Task, act: int, face: int) -> None:
    action = box.chronobot.spaces[game.chronobot.tokens[face - 1]].action
    start_action(game)
    finish_action(game, box, take_action(game, box, action))
    advance_token(game, box, face - 1)


def advance_token(game: State, box: Box, token: int) -> None:
    """Move a token on. If that makes a crowd, the crowd's highest token moves on in turn."""
    tokens = game.chronobot.tokens
    for _ in range(len(box.chronobot.spaces)):
        space = box.chronobot.spaces[tokens[token]].next
        tokens[token] = space
        together = 0
        for other in range(len(tokens)):
            if tokens[other] == space:
                together += 1
                token = other
        if together < CROWD:
            return


def take_action(game: State, box: Box, action: int) -> int:
    match action:
        case ChronobotAction.SUPERPROJECT:
            return build_superproject(game, box)
        case ChronobotAction.RECRUIT:
            return recruit(game, box)
        case ChronobotAction.RESEARCH:
            return research(game)
        case ChronobotAction.MINE:
            return mine(game, box, box.chronobot.set_vp)
        case ChronobotAction.TIME_TRAVEL:
            return time_travel(game, box)
        case ChronobotAction.SUPPLY:
            return supply(game, box)
        case ChronobotAction.REMOVE_ANOMALY:
            return remove_anomaly(game, box.chronobot.anomaly_water)
        case ChronobotAction.WATER:
            gain_asset(game.players[SEAT], Asset.WATER, box.chronobot.water_space)
            return Outcome.DONE
    return build(game, box, action) if occupy_capital(game, Capital.CONSTRUCT) else Outcome.NO_SPACE


def finish_action(game: State, box: Box, outcome: int) -> None:
    """An Action that comes to nothing gives it Water and VP instead."""
    game.opponent.outcome = outcome
    if outcome != Outcome.DONE:
        gain_asset(game.players[SEAT], Asset.WATER, box.chronobot.idle_water)
        if game.difficulty != Difficulty.BEGINNER:
            gain_vp(game.players[SEAT], box.chronobot.idle_vp)


def build_superproject(game: State, box: Box) -> int:
    if not game.impacted:
        gain_vp(game.players[SEAT], box.chronobot.early_superproject_vp)
        return Outcome.DONE
    if not occupy_capital(game, Capital.CONSTRUCT):
        return Outcome.NO_SPACE
    if count_superprojects(game) >= MAX_SUPERPROJECTS:
        return Outcome.AT_LIMIT
    tile = best_superproject(game, box, game.era)
    if tile == NONE:
        return Outcome.NOTHING_ON_OFFER
    take_superproject(game, box, tile)
    return Outcome.DONE


def recruit(game: State, box: Box) -> int:
    if not occupy_capital(game, Capital.RECRUIT):
        return Outcome.NO_SPACE
    worker = wanted_recruit(game)
    if worker == NONE:
        return Outcome.NOTHING_ON_OFFER
    game.recruit_pool[worker] -= 1
    gain_worker(game.players[SEAT], worker, box.chronobot.set_vp)
    return Outcome.DONE


def research(game: State) -> int:
    if not occupy_capital(game, Capital.RESEARCH):
        return Outcome.NO_SPACE
    queue(game, Do.CHRONOBOT_RESEARCH, SEAT)
    return Outcome.DONE


OFFER.on(Do.CHRONOBOT_RESEARCH)(offer_shape_die)


@APPLY.on(Do.CHRONOBOT_RESEARCH)
def take_rolled_shape(game: State, box: Box, task: Task, act: int, shape: int) -> None:
    if is_available(game, shape, ANY_ICON):
        queue(game, Do.DRAW_BREAKTHROUGH, SEAT, 1, shape)
    else:
        finish_action(game, box, Outcome.NOTHING_ON_OFFER)


def time_travel(game: State, box: Box) -> int:
    bot = game.players[SEAT]
    take_back_warp(game, game.era - 1)
    if bot.time_travel == len(box.chronobot.time_travel_vp) - 1:
        return Outcome.AT_LIMIT
    bot.time_travel += 1
    return Outcome.DONE


def supply(game: State, box: Box) -> int:
    bot = game.players[SEAT]
    cost = box.chronobot.supply_cost[bot.morale]
    if bot.stock[Asset.WATER] < cost:
        return recruit(game, box)
    if bot.morale == len(box.chronobot.morale_vp) - 1:
        return Outcome.AT_LIMIT
    bot.stock[Asset.WATER] -= cost
    bot.morale += 1
    return Outcome.DONE


@hooks.OPPONENT_SCORE.on(Option.CHRONOBOT)
def score(game: State, box: Box, category: int) -> int:
    bot = game.players[SEAT]
    match category:
        case Score.TIME_TRAVEL:
            return box.chronobot.time_travel_vp[bot.time_travel]
        case Score.MORALE:
            return box.chronobot.morale_vp[bot.morale]
    return shared_score(game, box, category)
