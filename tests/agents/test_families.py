"""Which of a checkpoint's value networks plays a game."""

from dataclasses import replace

import pytest

import agents
import anachrony_env as an
from agents.networks.value.families import named_for


@pytest.mark.parametrize(
    ("options", "player", "other"),
    [
        ({"players": 2}, "two_players", ""),
        ({"players": 4}, "", "two_players"),
        ({"players": 4}, "two_players", "chronobots"),
        ({"players": 1, "opponent": "chronossus"}, "chronobots", "two_players"),
        ({"players": 1}, "chronossus", "more_players"),
    ],
)
def test_the_nearest_family_plays(options, player, other):
    champion = agents.load("champion-v2")
    own = champion.checkpoint.weights
    blank = {name: array * 0 for name, array in own.items()}
    weights = named_for(player, own) | named_for(other, blank)
    both = agents.load(replace(champion.checkpoint, weights=weights))
    game = an.Game(an.GameConfig(**options), seed=0)
    assert both.action_values(game) == champion.action_values(game)
