"""The original Chronobot: its setup, phases, tokens and score."""

from anachrony_env.native.record import NONE, copy
from anachrony_env.rules import hooks
from anachrony_env.rules.box import Box
from anachrony_env.rules.holdings import hold_card
from anachrony_env.rules.moves import Act
from anachrony_env.rules.names import Option, Score, Suit
from anachrony_env.rules.paradox import has_most_warps, offer_paradox_die, offer_paradox_roll
from anachrony_env.rules.solo.chronobot_actions import (
    SEAT,
    busiest_era,
    do_nothing,
    remove_warp,
    take_action,
    time_travel,
)
from anachrony_env.rules.state import State, Task
from anachrony_env.rules.tasks import APPLY, OFFER, RUN, offer, queue
from anachrony_env.rules.vocabulary import Do

WARP_TILES = 8
MAX_ANOMALIES = 3
LEAST_ACTIONS = 3
CROWD = 3
"""This many tokens on one space push one of them on."""


@hooks.SET_UP.on(Option.CHRONOBOT)
def set_up(game: State, box: Box) -> None:
    game.first_player = SEAT
    copy(game.chronobot.tokens, box.chronobot.token_starts)


@hooks.DEAL_CONDITIONS.on(Option.CHRONOBOT)
def deal_no_conditions(game: State, box: Box) -> bool:
    return True


@hooks.HOLD_CARDS.on(Option.CHRONOBOT)
def hold_superprojects(game: State, box: Box, seat: int) -> None:
    """It never uses them, but the Quantum Chameleon can."""
    for tile in game.chronobot.superprojects:
        if seat == SEAT and tile != NONE:
            hold_card(box, game.players[SEAT], tile)


@hooks.OPPONENT_PARADOXES.on(Option.CHRONOBOT)
def roll_for_paradoxes(game: State, box: Box) -> None:
    for era in range(1, game.era):
        if has_most_warps(game, SEAT, era):
            queue(game, Do.CHRONOBOT_PARADOX, SEAT)
    queue(game, Do.CHRONOBOT_ANOMALY, SEAT)


OFFER.on(Do.CHRONOBOT_PARADOX)(offer_paradox_roll)


@APPLY.on(Do.CHRONOBOT_PARADOX)
def gain_paradoxes(game: State, box: Box, task: Task, act: int, face: int) -> None:
    bot = game.players[SEAT]
    bot.paradoxes += face
    if bot.paradoxes >= box.main.paradox_limit:
        bot.paradoxes = 0
        bot.anomaly_due = True


@RUN.on(Do.CHRONOBOT_ANOMALY)
def gain_anomaly(game: State, box: Box, task: Task) -> None:
    bot = game.players[SEAT]
    if bot.anomaly_due and game.chronobot.anomalies < MAX_ANOMALIES:
        game.chronobot.anomalies += 1
        remove_warp(game)
    bot.anomaly_due = False


@hooks.OPPONENT_POWER_UP.on(Option.CHRONOBOT)
def power_up(game: State, box: Box) -> None:
    board = box.chronobot
    exosuits = board.exosuits_after_impact if game.impacted else board.exosuits_before_impact
    game.players[SEAT].powered[Suit.EXOSUIT] = exosuits


@hooks.OPPONENT_WARP.on(Option.CHRONOBOT)
def roll_for_warps(game: State, box: Box) -> None:
    queue(game, Do.CHRONOBOT_WARP, SEAT)


@OFFER.on(Do.CHRONOBOT_WARP)
def offer_warp_roll(game: State, box: Box, task: Task) -> None:
    offer_paradox_die(game, box)


@APPLY.on(Do.CHRONOBOT_WARP)
def place_warps(game: State, box: Box, task: Task, act: int, face: int) -> None:
    bot = game.players[SEAT]
    placed = 0
    for tile in range(WARP_TILES):
        if placed < face and bot.warps[tile] == 0:
            bot.warps[tile] = game.era
            placed += 1


@hooks.OPPONENT_TURN.on(Option.CHRONOBOT)
def take_turn(game: State, box: Box) -> None:
    bot = game.players[SEAT]
    if game.players[0].passed and game.chronobot.actions >= LEAST_ACTIONS:
        bot.passed = True
    elif bot.powered[Suit.EXOSUIT] == 0:
        if busiest_era(game) != NONE and not time_travel(game, box):
            do_nothing(game, box)
        bot.passed = True
    else:
        queue(game, Do.CHRONOBOT_TURN, SEAT)


@OFFER.on(Do.CHRONOBOT_TURN)
def offer_chronobot_die(game: State, box: Box, task: Task) -> None:
    for face in box.chronobot.die:
        offer(game, Act.CHRONOBOT_DIE, face)


@APPLY.on(Do.CHRONOBOT_TURN)
def follow_token(game: State, box: Box, task: Task, act: int, face: int) -> None:
    chronobot = game.chronobot
    chronobot.actions = min(chronobot.actions + 1, LEAST_ACTIONS)
    if not take_action(game, box, box.chronobot.spaces[chronobot.tokens[face - 1]].action):
        do_nothing(game, box)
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


@hooks.RETRIEVE.on(Option.CHRONOBOT)
def forget_actions(game: State, box: Box) -> None:
    game.chronobot.actions = 0


@hooks.OPPONENT_SCORE.on(Option.CHRONOBOT)
def score(game: State, box: Box, category: int, usual: int) -> int:
    bot = game.players[SEAT]
    match category:
        case Score.SUPERPROJECTS:
            total = 0
            for tile in game.chronobot.superprojects:
                total += box.cards[tile].vp if tile != NONE else 0
            return total
        case Score.ANOMALIES:
            return game.chronobot.anomalies * box.main.anomaly_vp
        case Score.TIME_TRAVEL:
            return box.chronobot.time_travel_vp[bot.time_travel]
        case Score.MORALE:
            return box.chronobot.morale_vp[bot.morale]
    return usual
