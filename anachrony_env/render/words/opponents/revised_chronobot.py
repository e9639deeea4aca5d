"""The revised Chronobot in words."""

from anachrony_env.config import GameConfig
from anachrony_env.game import Game
from anachrony_env.render.steps import TaskStep
from anachrony_env.render.words.opponents.actions import (
    COVERED_COUNCIL,
    challenge_count,
    closing_turn,
    command_name,
    report,
)
from anachrony_env.render.words.opponents.base import OpponentWords, Rows
from anachrony_env.rules.moves import ARG_OF
from anachrony_env.rules.solo.actions import SEAT
from anachrony_env.rules.solo.revised_chronobot import command_at, least_actions, next_space
from anachrony_env.rules.solo_names import FIRST_TOKEN, TOKENS
from anachrony_env.rules.vocabulary import Do


def actions_taken(game: Game) -> str:
    least = least_actions(game.state, game.box)
    return f"{game.state.opponent.actions} in this Era; its minimum is {least}"


class RevisedChronobotWords(OpponentWords):
    title = "revised Chronobot"
    description = (
        "The Solo rulebook's opponent for the base game. It has no Water or Morale, and wins a tie."
    )

    def level(self, config: GameConfig) -> str:
        return challenge_count(config)

    def challenges(self) -> dict[str, tuple[str, str]]:
        return {
            "skip_reboot": ("Skip Reboot", "Its tokens pass over Reboot, so it wastes no turn."),
            "no_leader": ("No Leader", "Your Leader has no ability."),
            "extra_turn": ("Extra turn", "It takes one more turn after you have passed."),
            "six_actions": ("Six Actions", "Your pass stops it only after six Actions, not three."),
            **COVERED_COUNCIL,
        }

    def rows(self, game: Game) -> Rows:
        state, box = game.state, game.box
        yield "Time Travel", f"{box.solo.time_travel_vp[state.players[SEAT].time_travel]} VP"
        yield "Actions", actions_taken(game)
        for token, space in enumerate(state.revised_chronobot.tokens):
            now, after = (
                command_name(command_at(box, each))
                for each in (space, next_space(state, box, space))
            )
            on_top = " (on top)" * state.revised_chronobot.on_top[token]
            yield f"Token {TOKENS[token]}", f"{now}{on_top}, then {after}"

    def tell(self, step: TaskStep) -> str:
        box = step.before.box
        if step.task.kind == Do.START_TURN:
            return closing_turn(step, box.solo.set_vp)
        if step.task.kind != Do.REVISED_CHRONOBOT_TURN:
            return ""
        face = ARG_OF[step.move]
        old, new = (game.state.revised_chronobot.tokens for game in (step.before, step.after))
        action = command_name(command_at(box, old[face - FIRST_TOKEN]))
        pushes = [
            f"; token {name} is pushed on"
            for name, was, now in zip(TOKENS, old, new, strict=True)
            if was != now and name != str(face)
        ]
        return f"Rolls {face}: {report(step, action, box.solo.set_vp)}{''.join(pushes)}"
