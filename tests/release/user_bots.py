"""A user's bots, which stored samples name. So the module and its classes keep their names."""

import numpy as np

import anachrony_env as an


class Steady:
    """Its move follows from what it sees, however and whenever it is asked."""

    def act(self, game):
        legal = game.legal_actions()
        return legal[int(game.observe(game.seat).sum()) % len(legal)]


class Reader(Steady):
    lines = ()

    def receive_log(self, lines):
        self.lines = lines


class Fragile(Steady):
    def act(self, game):
        if game.era == 3 and game.observe(game.seat).sum() % 7 == 0:
            raise KeyError("lost")
        return super().act(game)


class Leads:
    observation = "features"

    def evaluate(self, observations, masks):
        layout = an.layout(an.GameConfig(), "features")
        return np.zeros(masks.shape), layout.view(observations, "seats.lead")


def ask(prompt):
    return "Move: 1"
