"""Scripted stand-ins for a language model, and ways to read a prompt."""

import re
import zlib
from typing import ClassVar

import agents
import anachrony_env as an


def section(prompt, heading):
    found = re.search(rf"^# {heading}\n\n(.*?)(?=\n\n# |\Z)", prompt, re.M | re.S)
    return found[1] if found else ""


def listed(prompt):
    """Each move's number, shown text and action name."""
    rows = re.findall(r"^(\d+)\. (.*) \[(.*)\]$", section(prompt, "Your moves"), re.M)
    return [(int(number), text, name) for number, text, name in rows]


def any_move(prompt):
    """It depends on the prompt alone, so threads cannot change it."""
    return f"Move: {1 + zlib.crc32(prompt.encode()) % len(listed(prompt))}"


def last_move(prompt):
    return str(len(listed(prompt)))


def right_when_asked_again(prompt):
    return last_move(prompt) if "could not be used" in prompt else "Hmm."


class Script:
    """Gives or raises its replies in turn, then gives those of `then`, and keeps the prompts."""

    def __init__(self, *replies, then=last_move):
        self.replies, self.then, self.prompts = list(replies), then, []

    def __call__(self, prompt):
        self.prompts.append(prompt)
        reply = self.replies.pop(0) if self.replies else self.then(prompt)
        if isinstance(reply, BaseException):
            raise reply
        return reply


def prompt_for(game, log=None, **options):
    script = Script()
    agent = agents.TextAgent(script, **options)
    if log:
        log.tell(agent, game.seat)
    agent.act(game)
    return script.prompts[0]


def first_turn():
    """Harmony's first turn of a solo game, with three Exosuits."""
    game = an.Game(an.GameConfig(players=1, leaders=["zaida"]), seed=0)
    for name in (*["power up exosuit"] * 3, "finish powering up", "warp nothing"):
        game.step(name)
    return game


class Hesitant(agents.TextAgent):
    def __init__(self, seed=0):
        super().__init__(right_when_asked_again, seed)


class Recorded(agents.TextAgent):
    prompts: ClassVar[list] = []

    def __init__(self):
        super().__init__(self.reply, log_lines=200)

    def reply(self, prompt):
        self.prompts.append(prompt)
        return last_move(prompt)
