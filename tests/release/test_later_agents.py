"""The frozen agents that came after the first release go on valuing positions alike."""

import json
from pathlib import Path

import pytest

import agents
from tests.release import digests

PINNED = Path(__file__).with_name("values-v2.json")
GAMES = ("solo-normal-A", "4p-A", "3p-everything-B")


def values_along_a_game(name, game_name):
    """The values of the legal moves, in the order of their ids, at every 40th move."""
    agent, found = agents.load(name), []
    for steps, game in digests.along_a_game(digests.make_config(game_name), "values", every=40):
        values = agent.with_seed(steps).action_values(game)
        found += [round(values[move], 3) for move in sorted(values)]
    return found


@pytest.mark.parametrize("game_name", GAMES)
@pytest.mark.parametrize("name", ["champion-v2", "champion-policy-v1"])
def test_a_frozen_network_values_moves_as_it_did(name, game_name):
    pinned = json.loads(PINNED.read_text("utf-8"))[name][game_name]
    assert values_along_a_game(name, game_name) == pytest.approx(pinned, abs=0.01)
