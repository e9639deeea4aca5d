from dataclasses import replace

import pytest

import agents
import anachrony_env as an
from agents.checkpoint import Checkpoint, CheckpointError
from agents.loading import NETWORKS
from agents.networks.value.families import named_for
from training import ship


@pytest.mark.parametrize("name", ["champion-v2", "champion-policy-v1"])
def test_a_shipped_file_is_half_the_size_and_judges_as_before(name, tmp_path):
    ship.main(tmp_path / "small", [NETWORKS[name]])
    assert (tmp_path / "small").stat().st_size < 0.52 * NETWORKS[name].stat().st_size
    game = an.Game(an.GameConfig(2), seed=0)
    before = agents.load(name).action_values(game)
    assert agents.load(tmp_path / "small").action_values(game) == pytest.approx(before, abs=0.5)


def test_each_family_comes_from_the_one_run_that_has_it():
    champion = Checkpoint.load(NETWORKS["champion-v2"])
    two, solo = (
        replace(champion, weights=named_for(family, champion.weights))
        for family in ("two_players", "chronossus")
    )
    both = ship.joined([two, solo])
    for config in an.GameConfig(2), an.GameConfig(1, opponent="chronossus"):
        game = an.Game(config, seed=0)
        assert agents.load(both).action_values(game) == agents.load(champion).action_values(game)
    with pytest.raises(CheckpointError, match="both have a network for two_players"):
        ship.joined([two, both])
    with pytest.raises(CheckpointError, match="another architecture"):
        ship.joined([two, replace(solo, extras=solo.extras | {"activation": "squared"})])


def test_int8_weights_without_their_units_are_refused():
    small = ship.shrunk(Checkpoint.load(NETWORKS["champion-v2"]))
    del small.weights["first.units"]
    with pytest.raises(CheckpointError, match="'first' are int8"):
        agents.load(small)
