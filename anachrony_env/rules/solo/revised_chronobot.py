"""The revised Chronobot, of the Solo rulebook."""

from anachrony_env.native.record import NONE, copy
from anachrony_env.rules import hooks
from anachrony_env.rules.box import Box
from anachrony_env.rules.goods import gain_vp
from anachrony_env.rules.names import Option, Suit
from anachrony_env.rules.seats import has_challenge
from anachrony_env.rules.solo.actions import PLAYER, SEAT, has_past_warp, start_action
from anachrony_env.rules.solo.commands import offer_ai_die, score, take_action
from anachrony_env.rules.solo.phases import roll_for_warps
from anachrony_env.rules.solo_names import (
    FIRST_TOKEN,
    LONG_LOOP,
    SHORT_LOOP,
    Challenge,
    Command,
    Outcome,
)
from anachrony_env.rules.state import RevisedChronobot, State, Task
from anachrony_env.rules.tasks import APPLY, OFFER, queue
from anachrony_env.rules.vocabulary import Do

hooks.OPPONENT_WARP.on(Option.REVISED_CHRONOBOT)(roll_for_warps)
hooks.OPPONENT_SCORE.on(Option.REVISED_CHRONOBOT)(score)
OFFER.on(Do.REVISED_CHRONOBOT_TURN)(offer_ai_die)


@hooks.OPPONENT_SET_UP.on(Option.REVISED_CHRONOBOT)
def set_up(game: State, box: Box) -> None:
    copy(game.revised_chronobot.tokens, box.revised_chronobot.token_starts)


@hooks.OPPONENT_POWER_UP.on(Option.REVISED_CHRONOBOT)
def power_up(game: State, box: Box) -> None:
    board = box.revised_chronobot
    exosuits = board.exosuits_after_impact if game.impacted else board.exosuits_before_impact
    game.players[SEAT].powered[Suit.EXOSUIT] = exosuits
    game.revised_chronobot.took_extra_turn = False


def least_actions(game: State, box: Box) -> int:
    return 6 if has_challenge(game, Challenge.SIX_ACTIONS) else box.revised_chronobot.least_actions


@hooks.OPPONENT_TURN.on(Option.REVISED_CHRONOBOT)
def take_turn(game: State, box: Box) -> None:
    bot, chronobot = game.players[SEAT], game.revised_chronobot
    if game.players[PLAYER].passed and game.opponent.actions >= least_actions(game, box):
        if chronobot.took_extra_turn or not has_challenge(game, Challenge.EXTRA_TURN):
            bot.passed = True
            return
        chronobot.took_extra_turn = True
    if bot.powered[Suit.EXOSUIT] > 0:
        queue(game, Do.REVISED_CHRONOBOT_TURN, SEAT)
        return
    if has_past_warp(game):
        obey(game, box, Command.TIME_TRAVEL)
    bot.passed = True


def command_at(box: Box, space: int) -> int:
    board = box.revised_chronobot
    return board.short_loop[space] if space < SHORT_LOOP else board.long_loop[space - SHORT_LOOP]


def obey(game: State, box: Box, command: int) -> None:
    start_action(game)
    game.opponent.outcome = take_action(game, box, command)
    if game.opponent.outcome != Outcome.DONE:
        gain_vp(game.players[SEAT], box.solo.failed_vp)


@APPLY.on(Do.REVISED_CHRONOBOT_TURN)
def follow_token(game: State, box: Box, task: Task, act: int, face: int) -> None:
    chronobot, token = game.revised_chronobot, face - FIRST_TOKEN
    obey(game, box, command_at(box, chronobot.tokens[token]))
    target = next_space(game, box, chronobot.tokens[token])
    pushed = upper_token(chronobot, target)
    if pushed != NONE:
        move_token(chronobot, pushed, next_space(game, box, target))
    move_token(chronobot, token, target)


def space_after(space: int) -> int:
    if space < SHORT_LOOP:
        return (space + 1) % SHORT_LOOP
    return SHORT_LOOP + (space - SHORT_LOOP + 1) % LONG_LOOP


def next_space(game: State, box: Box, space: int) -> int:
    space = space_after(space)
    while has_challenge(game, Challenge.SKIP_REBOOT) and command_at(box, space) == Command.REBOOT:
        space = space_after(space)
    return space


def upper_token(chronobot: RevisedChronobot, space: int) -> int:
    """The token that lies on another on this space, or NONE."""
    for token, place in enumerate(chronobot.tokens):
        if place == space and chronobot.on_top[token]:
            return token
    return NONE


def move_token(chronobot: RevisedChronobot, token: int, target: int) -> None:
    """It leaves any token that shared its space alone there, and lands on any at the target."""
    for other, place in enumerate(chronobot.tokens):
        if place == chronobot.tokens[token]:
            chronobot.on_top[other] = False
    chronobot.on_top[token] = target in chronobot.tokens
    chronobot.tokens[token] = target
