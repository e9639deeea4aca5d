"""The original Chronobot in words."""

from anachrony_env.config import GameConfig
from anachrony_env.game import Game
from anachrony_env.render.steps import TaskStep
from anachrony_env.render.words import terms
from anachrony_env.render.words.opponents.actions import closing_turn, report
from anachrony_env.render.words.opponents.base import OpponentWords, Rows
from anachrony_env.rules.box import Box
from anachrony_env.rules.moves import ARG_OF
from anachrony_env.rules.names import ANY_ICON, Asset
from anachrony_env.rules.research import is_available
from anachrony_env.rules.solo.actions import SEAT
from anachrony_env.rules.solo_names import ChronobotAction
from anachrony_env.rules.vocabulary import Do


def action_name(box: Box, action: int) -> str:
    name = terms.title(ChronobotAction(action).name)
    if action == ChronobotAction.WATER:
        return f"Gain {box.chronobot.water_space} Water"
    return f"Construct {name}" if action <= ChronobotAction.SUPERPROJECT else name


class ChronobotWords(OpponentWords):
    title = "Chronobot"
    description = (
        "The opponent of the base game's rulebook. Once it has taken three Actions, your pass"
        " ends the Era."
    )

    def level(self, config: GameConfig) -> str:
        return config.difficulty

    def rows(self, game: Game) -> Rows:
        bot, board = game.state.players[SEAT], game.box.chronobot
        yield "Morale", f"{board.morale_vp[bot.morale]} VP"
        yield "Time Travel", f"{board.time_travel_vp[bot.time_travel]} VP"
        for token, space in enumerate(game.state.chronobot.tokens, 1):
            now, after = board.spaces[space], board.spaces[board.spaces[space].next]
            actions = (action_name(game.box, each.action) for each in (now, after))
            yield f"Token {token}", ", then ".join(actions)

    def tell(self, step: TaskStep) -> str:
        match step.task.kind:
            case Do.START_TURN:
                return closing_turn(step, step.before.box.chronobot.set_vp)
            case Do.CHRONOBOT_TURN:
                return f"Rolls {ARG_OF[step.move]}: {_action(step, ARG_OF[step.move] - 1)}"
            case Do.CHRONOBOT_RESEARCH if not is_available(
                step.before.state, shape := ARG_OF[step.move], ANY_ICON
            ):
                return f"Rolls a {terms.SHAPES[shape]}: its Research fails, as none is left"
        return ""


def _action(step: TaskStep, token: int) -> str:
    state, box = step.before.state, step.before.box
    bot, action = state.players[SEAT], box.chronobot.spaces[state.chronobot.tokens[token]].action
    name = action_name(box, action)
    if action == ChronobotAction.SUPERPROJECT and not state.impacted:
        return f"{name}, which gives only VP before the Impact"
    is_short = bot.stock[Asset.WATER] < box.chronobot.supply_cost[bot.morale]
    if action == ChronobotAction.SUPPLY and is_short:
        name = "too little Water for Supply, so Recruit"
    return report(step, name, box.chronobot.set_vp)
