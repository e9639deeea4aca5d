"""Which of a checkpoint's value networks plays a game."""

from dataclasses import replace

import pytest

import agents
import anachrony_env as an
from agents.networks.value.families import named_for
from tests.games import quiet_config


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


@pytest.mark.filterwarnings("ignore::agents.checkpoint.UnfamiliarGameWarning")
def test_an_earlier_game_with_pioneers_does_not_pick_the_network_of_a_later_one():
    champion = agents.load("champion-v2")
    own = champion.checkpoint.weights
    blank = {name: array * 0 for name, array in own.items()}
    weights = named_for("two_players", own) | named_for("more_players", blank)
    both = agents.load(replace(champion.checkpoint, weights=weights))
    four, two = (an.Game(quiet_config(players=n, modules=["pioneers"]), seed=0) for n in (4, 2))
    both.act(four)
    assert both.with_seed(1).action_values(two) == champion.with_seed(1).action_values(two)
