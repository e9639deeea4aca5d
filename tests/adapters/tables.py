"""The configurations and opponents that the adapters' tests share."""

import gymnasium
import numpy as np

from tests.games import EVERYTHING, quiet_config

SOLO = quiet_config(players=1)
DUEL = quiet_config(players=2)
FULL = quiet_config(players=3, board_side="B", **EVERYTHING)


def vector_env(config=DUEL, count=4, **options):
    name = "Solo" if config.players == 1 else "Seat"
    return gymnasium.make_vec(f"Anachrony/{name}-v0", count, config=config, **options)


def any_legal(masks, rng):
    return (rng.random(masks.shape) * masks).argmax(-1)


class Spy:
    """Plays the first legal action, and keeps each game that it is shown."""

    def __init__(self):
        self.shown = []

    def act(self, game):
        self.shown.append(game.clone())
        action = game.legal_actions()[0]
        game.step(action)  # harmless on a copy
        return action


class BatchSpy(Spy):
    def act_batch(self, batch, only):
        actions = np.zeros(batch.num_games, np.int64)
        actions[only] = [self.act(batch.game(row)) for row in np.flatnonzero(only)]
        return actions


class Cheat:
    def act(self, game):
        return next(move for move in range(999) if move not in game.legal_actions())
