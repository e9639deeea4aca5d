"""Users' bots, good and bad."""

import random
import sys
import threading
from pathlib import Path

import numpy as np

import agents
import anachrony_env as an
from agents.base import AgentUnavailableError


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


class Last:
    """Plays the legal action with the highest id, in one game or in many."""

    made = 0

    def __init__(self):
        Last.made += 1

    def act(self, game):
        return game.legal_actions()[-1]

    def act_batch(self, batch, only):
        masks = batch.observe().masks
        return masks.shape[1] - 1 - masks[:, ::-1].argmax(axis=1)


class BatchDice:
    """Its moves depend on which games share a batch. It has no `act`, and takes no `only`."""

    def __init__(self, seed=0):
        Last.made += 1
        self.rng = np.random.default_rng(seed)

    def act_batch(self, batch):
        masks = batch.observe().masks
        return (masks * (1 + self.rng.random(masks.shape))).argmax(axis=1)


class Leads:
    """An evaluator whose answers are exact, so that no batch can round them differently."""

    observation = "features"
    layout = an.layout(an.GameConfig(), observation)

    def __init__(self, sizes=None):
        Last.made += 1
        self.sizes = [] if sizes is None else sizes

    def evaluate(self, observations, masks):
        self.sizes.append(len(masks))
        logits = np.broadcast_to(np.arange(masks.shape[1]) % 3, masks.shape)
        return logits, self.layout.view(observations, "seats.lead")


class LeadsSearch(agents.TreeSearch):
    def __init__(self):
        super().__init__(Leads(), 2, reward="margin")


class SpinsOnABatch(Last):
    """Hangs in the first group that is smaller than 8 games."""

    most = 0

    def act_batch(self, batch, only):
        self.most = max(self.most, batch.num_games)
        if self.most < 8:
            Spins().fail(batch.game(0))
        return super().act_batch(batch, only)


class FallsBack(agents.Agent):
    """Says that its first `times` moves were not its own."""

    name = "model"
    is_remote = True

    def __init__(self, times=0):
        super().__init__()
        self.times, self.moves = times, 0

    @property
    def fallbacks(self):
        return min(self.times, self.moves)

    def act(self, game):
        self.moves += 1
        return game.legal_actions()[-1]


class GoesOffline(FailsAsProgress):
    def fail(self, game):
        raise AgentUnavailableError("the server is down")
