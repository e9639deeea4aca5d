"""`anachrony_v0` plays exactly as release ae43ff0 did. These tests need only the core install."""

import json
from pathlib import Path

import pytest

import agents
import anachrony_env as an
from tests.release import digests

PINNED = json.loads(Path(__file__).with_name("digests-ae43ff0.json").read_text("utf-8"))


def test_every_id_keeps_its_name():
    assert digests.action_names() == PINNED["action_names"]


@pytest.mark.parametrize("name", PINNED["configurations"])
def test_a_configuration_plays_as_it_did(name):
    assert digests.configuration(name) == PINNED["configurations"][name]


@pytest.mark.parametrize("name", PINNED["one_game"])
def test_the_interpreted_engine_plays_as_it_did(name):
    assert digests.one_game(name, "python") == PINNED["one_game"][name]


@pytest.mark.parametrize("match", PINNED["agents"])
def test_a_seeded_agent_plays_as_it_did(match):
    assert digests.agent_play(*match.split()) == PINNED["agents"][match]


@pytest.mark.parametrize("name", PINNED["champion"])
def test_the_champion_values_positions_as_it_did(name):
    found = digests.opinions(agents.load("champion-v1"), digests.make_config(name))
    digests.assert_same_opinions(found, PINNED["champion"][name])


@pytest.mark.parametrize(
    ("players", "scores", "sum_of_moves"), [(1, [50, 39], 21829), (3, [57, 60, 62], 76340)]
)
def test_the_champions_search_plays_as_it_did(players, scores, sum_of_moves):
    agent, moves = agents.load("champion-search-v1", seed=5), []
    game = an.Game(an.GameConfig(players), seed=2)
    while not game.is_over:
        moves.append(agent.act(game))
        game.step(moves[-1])
    assert (game.scores(), sum(moves)) == (scores, sum_of_moves)
