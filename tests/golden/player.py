"""A seeded player that rarely passes, so that its games build, travel and evacuate."""

import random

from anachrony_env import Game
from anachrony_env.records import GameRecord

# How much likelier than others a move is, by the start of its name.
LIKING = {
    "pass": 0.002,
    "skip": 0.05,
    "finish": 0.03,
    "sell": 0.02,
    "use force": 0.03,
    "trade": 0.15,
    "council": 0.3,
    "warp": 0.05,
    "warp nothing": 1,
    "mine": 1.5,
    "recruit": 2,
    "construct": 10,
    "research": 4,
    "build": 200,
    **dict.fromkeys(("build 1", "build 2", "build 3", "build 4"), 1),
    "experiment": 10,
    "adventure": 3,
    "use": 3,
    "use supply": 12,
    "evacuate": 100,
}


def choose(game, rng):
    def liking(move):
        name = game.action_name(move)
        return LIKING.get(max(filter(name.startswith, LIKING), key=len, default=""), 1)

    # Only `random()` is promised to give the same numbers in every Python.
    return max(game.legal_actions(), key=lambda move: rng.random() ** (0.01 / liking(move)))


def playthrough(config, seed, players=None):
    game, rng, actions = Game(config, seed), random.Random(seed), []
    while not game.is_over:
        actions.append(choose(game, rng))
        game.step(actions[-1])
    return GameRecord.from_actions(config, seed, actions, players)
