"""The frozen agents go on valuing moves alike, so their strength and their ratings hold."""

import pytest

import agents
from tests.release import digests, opinions
from tests.release.configs import make_config

PINNED = digests.pinned("opinions", "46144de")


@pytest.mark.parametrize(
    ("name", "game"), [(name, game) for name, games in PINNED.items() for game in games]
)
def test_a_frozen_agent_values_moves_as_it_did(name, game):
    agent, config = agents.load(name), make_config(game)
    opinions.assert_same_values(agent, config, PINNED[name][game], tolerance=0.01)
