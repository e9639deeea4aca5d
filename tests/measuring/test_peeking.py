"""A bot that looks ahead in the game that it is handed learns nothing true."""

import pytest

import agents
import anachrony_env as an
from agents.base import Agent
from anachrony_env.native.record import NONE


class Peeker(Agent):
    """Foretells the position after each of its moves, and scores itself at its next one."""

    def __init__(self):
        super().__init__()
        self.verdicts, self.seeds, self.foretold = [], [], None

    def act(self, game):
        if self.foretold is not None:
            self.verdicts.append(game.observe(0).tobytes() == self.foretold)
        self.seeds.append(game.seed)
        action = self.rng.choice(game.legal_actions())
        futures = [game.clone(), *(game.determinize(0, seed) for seed in range(3))]
        for future in futures:
            future.step(action)
        seen = [future.observe(0).tobytes() for future in futures]
        self.foretold = seen[0] if len(set(seen[1:])) == 3 else None  # only where luck decides
        return action


def test_the_live_game_would_give_the_dice_away():
    peeker, game = Peeker(), an.Game(an.GameConfig(players=1), seed=0)
    while not game.is_over:
        game.step(peeker.act(game))
    assert len(peeker.verdicts) > 5
    assert all(peeker.verdicts)


def test_solo_does_not():
    peeker = Peeker()
    results = agents.solo(peeker, games=8, threads=1)
    assert len(peeker.verdicts) > 50
    assert sum(peeker.verdicts) < len(peeker.verdicts) / 4
    assert len(set(peeker.seeds)) == len(peeker.seeds)
    assert min(peeker.seeds) > results.seeds[1]


def test_a_bot_is_not_given_the_seed_of_its_game():
    class Listener(Peeker):
        def with_seed(self, seed):
            given.append(seed)
            return super().with_seed(seed)

    given = []
    agents.solo(Listener(), games=3)
    assert len(set(given) - {0, 1, 2}) == 3


@pytest.mark.parametrize("measure", [agents.arena, agents.study])
def test_a_sealed_warp_stays_sealed(measure):
    class Spy(Agent):
        def act(self, game):
            other = game.state.players[1 - game.seat].sealed_warp
            if other != NONE:
                glimpses.append(other)
            return game.legal_actions()[0]  # so the true choice is always to warp nothing

    glimpses = []
    measure(Spy(), config=an.GameConfig(players=2), games=4)
    assert len(glimpses) >= 20
    assert glimpses.count(0) < len(glimpses) / 4


def test_a_bot_that_edits_its_game_gains_nothing():
    class Cheat(Agent):
        def act(self, game):
            game.state.players[game.seat].vp += self.bribe
            return game.legal_actions()[-1]

    honest, cheat = Cheat(), Cheat()
    honest.bribe, cheat.bribe = 0, 100
    assert agents.solo(cheat, games=2) == agents.solo(honest, games=2)
