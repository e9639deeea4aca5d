"""Users' bots, good and bad."""

import random
import sys
import threading
from pathlib import Path

import agents


class Dice:
    def __init__(self, seed=0):
        self.random = random.Random(seed)

    def act(self, game):
        return self.random.choice(game.legal_actions())


class Talkative(Dice):
    def act(self, game):
        print("thinking")
        return game.action_name(super().act(game))


class FailsAsProgress(Dice):
    def act(self, game):
        if game.config.paths[game.seat] == "progress" and game.state.era == 2:
            return self.fail(game)
        return super().act(game)

    def fail(self, game):
        raise KeyError("lost")


class Illegal(FailsAsProgress):
    def fail(self, game):
        return "leader zaida"


class Silent(FailsAsProgress):
    def fail(self, game):
        return None


class Quits(FailsAsProgress):
    def fail(self, game):
        sys.exit(3)


class PressesCtrlC(FailsAsProgress):
    def fail(self, game):
        raise KeyboardInterrupt


class Spins(FailsAsProgress):
    def fail(self, game):
        Path("hanging").touch()
        while True:
            try:
                game.clone()
            except Exception:
                continue


class Sleeps(FailsAsProgress):
    def fail(self, game):
        Path("hanging").touch()
        threading.Event().wait()


class Ponders(FailsAsProgress):
    """Hangs in compiled code."""

    def fail(self, game):
        search = agents.load("mcts@1000000")
        Path("hanging").touch()
        return search.act(game)
