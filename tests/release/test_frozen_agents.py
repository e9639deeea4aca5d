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
    tolerance = 0.01
    if name in ("champion-v1", "champion-v2"):
        agent.settings.is_exhaustive = True
        tolerance = 0.2  # the first layer plays in 16 bits
    opinions.assert_same_values(agent, config, PINNED[name][game], tolerance)
