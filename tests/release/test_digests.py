"""`anachrony_v0` plays exactly as each release did. These tests need only the core install."""

import pytest

from tests.release import digests

PINNED = digests.pinned("digests", "ae43ff0")
LATER = digests.pinned("digests", "46144de")


def test_every_id_keeps_its_name():
    assert digests.action_names() == PINNED["action_names"]
    assert digests.every_action_name() == LATER["action_names"]


def test_every_feature_keeps_its_place():
    assert digests.features_layout() == LATER["features_layout"]


@pytest.mark.parametrize("name", PINNED["configurations"])
def test_a_configuration_plays_as_it_did(name):
    assert digests.configuration(name) == PINNED["configurations"][name]


@pytest.mark.parametrize("name", PINNED["one_game"])
def test_the_interpreted_engine_plays_as_it_did(name):
    assert digests.one_game(name, "python") == PINNED["one_game"][name]


@pytest.mark.parametrize("name", LATER["configurations"])
def test_a_configuration_plays_as_it_did_in_the_second_release(name):
    assert digests.later_configuration(name) == LATER["configurations"][name]


@pytest.mark.parametrize("name", LATER["challenges"])
def test_a_harder_option_plays_as_it_did(name):
    assert digests.challenge(name) == LATER["challenges"][name]


@pytest.mark.parametrize("observation", LATER["mixes"])
def test_a_batch_of_several_configurations_plays_as_it_did(observation):
    assert digests.mix(observation) == LATER["mixes"][observation]


@pytest.mark.parametrize("name", LATER["one_game"])
def test_the_interpreted_engine_shows_the_features_that_it_did(name):
    assert digests.one_game(name, "python", features=True) == LATER["one_game"][name]
