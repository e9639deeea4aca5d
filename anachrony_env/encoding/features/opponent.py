"""Writing the features of the solo opponents, in the same terms for all three."""

from anachrony_env.encoding.features.fields import OPPONENT_ACTIONS, OpponentFeatures
from anachrony_env.native.dispatch import Hook
from anachrony_env.native.record import copy, labels
from anachrony_env.rules.box import Box
from anachrony_env.rules.names import Option
from anachrony_env.rules.seats import has_challenge
from anachrony_env.rules.solo import chronobot, revised_chronobot
from anachrony_env.rules.solo.chronossus import turns
from anachrony_env.rules.solo_names import FIRST_TOKEN, Challenge, ChronobotAction, Command
from anachrony_env.rules.state import State

CHRONOBOT_ACTIONS = tuple(map(OPPONENT_ACTIONS.index, labels(ChronobotAction)))
COMMANDS = tuple(map(OPPONENT_ACTIONS.index, labels(Command)))


@Hook
def write_opponent(game: State, box: Box, view: OpponentFeatures) -> None:
    view.actions = game.opponent.actions


@write_opponent.on(Option.CHRONOBOT)
def write_chronobot(game: State, box: Box, view: OpponentFeatures) -> None:
    for face in box.chronobot.die:
        action = box.chronobot.spaces[game.chronobot.tokens[face - 1]].action
        view.next_actions[CHRONOBOT_ACTIONS[action]] += 1
    view.stops_at_pass = True
    view.actions_owed = max(0, chronobot.LEAST_ACTIONS - game.opponent.actions)


@write_opponent.on(Option.REVISED_CHRONOBOT)
def write_revised_chronobot(game: State, box: Box, view: OpponentFeatures) -> None:
    for face in box.solo.die:
        space = game.revised_chronobot.tokens[face - FIRST_TOKEN]
        view.next_actions[COMMANDS[revised_chronobot.command_at(box, space)]] += 1
    view.stops_at_pass = True
    view.actions_owed = max(0, revised_chronobot.least_actions(game, box) - game.opponent.actions)
    if has_challenge(game, Challenge.EXTRA_TURN) and not game.revised_chronobot.took_extra_turn:
        view.actions_owed += 1


@write_opponent.on(Option.CHRONOSSUS)
def write_chronossus(game: State, box: Box, view: OpponentFeatures) -> None:
    for face in box.solo.die:
        space = turns.space_of(game, box, face - FIRST_TOKEN)
        view.next_actions[COMMANDS[turns.command_at(game, space)]] += 1
    copy(view.pool, game.chronossus.pool)
