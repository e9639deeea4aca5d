"""What agents think of moves. Processors round differently, so these are numbers, not digests.

`opinions-46144de.json` is what this module printed on that release.
"""

import pytest

import agents
import anachrony_env as an
from tests.release import digests
from tests.release.configs import make_config

BASE_GAMES = ("solo-normal-A", "2p-B", "4p-A")
ALL_GAMES = (*BASE_GAMES, "3p-everything-B", "revised", "chronossus-everything")
FROZEN = {
    "greedy": ALL_GAMES,
    "heuristic": ALL_GAMES,
    "champion-v1": BASE_GAMES,
    "champion-v2": ALL_GAMES,
    "champion-policy-v1": ALL_GAMES,
}
REDRAWS = 64


def along_a_game(config):
    """Evenly spaced positions of a fixed game, each with the number of steps that led to it."""
    game, chooser = an.Game(config, seed=9, backend="numba"), digests.Chooser("opinions")
    every, steps = 15 * config.players, 0
    while not game.is_over:
        if steps % every == every // 2:
            yield str(steps), game
        game.step(chooser.act(game))
        steps += 1


def settled_values(agent, config):
    """The values of those moves that no redraw of secrets and luck changes."""
    found = {}
    for step, game in along_a_game(config):
        first, *others = (agent.with_seed(seed).action_values(game) for seed in range(REDRAWS))
        found[step] = {
            str(move): round(value, 5)
            for move, value in sorted(first.items())
            if all(other.get(move) == value for other in others)
        }
    return found


def assert_same_values(agent, config, pinned, tolerance):
    assert any(pinned.values())
    for step, game in along_a_game(config):
        values = agent.action_values(game)
        found = {move: values.get(int(move)) for move in pinned[step]}
        assert found == pytest.approx(pinned[step], abs=tolerance), f"after {step} steps"


def everything():
    return {
        name: {game: settled_values(agents.load(name), make_config(game)) for game in games}
        for name, games in FROZEN.items()
    }


if __name__ == "__main__":
    print(digests.as_json(everything()))
