"""What games share cannot be changed through any one of them."""

import copy
import pickle

import numpy as np
import pytest

import agents
import anachrony_env as an
from anachrony_env.components import load_components
from anachrony_env.components.printed import printed_values, sources
from anachrony_env.native.record import Repeated, Scalar
from anachrony_env.rules.box import Box


def try_every_write(value, spec):
    """Returns how many assignments were refused. Of an array's items, it enters the last."""
    if isinstance(spec, Scalar):
        return 0
    if isinstance(spec, Repeated):
        with pytest.raises(TypeError, match="read-only"):
            value[0] = value[-1]
        return 1 + try_every_write(value[-1], spec.item)
    for name in spec.SPECS:
        with pytest.raises(TypeError, match=r"read-only.*components="):
            setattr(value, name, getattr(value, name))
    return sum(1 + try_every_write(getattr(value, n), part) for n, part in spec.SPECS.items())


@pytest.mark.parametrize("components", [None, {"main.purify_water": 5}])
def test_no_part_of_a_box_can_be_assigned(components):
    game = an.Game(an.GameConfig(1, opponent="chronossus", components=components), 0, "python")
    unpickled = pickle.loads(pickle.dumps(game))
    for box in (game.clone().box, game.config.printed.box, unpickled.box):
        assert try_every_write(box, Box) > 300


def test_numpy_gets_only_a_copy_of_a_track():
    box = an.GameConfig().printed.box
    before = bytes(box), list(box.main.paradox_die)
    np.asarray(box.main.paradox_die)[:] = 9
    assert (bytes(box), list(box.main.paradox_die)) == before


@pytest.mark.parametrize("duplicate", [copy.copy, copy.deepcopy])
def test_a_copy_of_a_box_is_writable_and_private(duplicate):
    game = an.Game(seed=0, backend="python")
    twin = game.clone()
    twin.box = duplicate(game.box)
    assert bytes(twin.box) == bytes(game.box)
    twin.box.main.purify_water = 9
    assert game.box.main.purify_water == an.GameConfig().printed.box.main.purify_water == 3


def test_components_and_layouts_take_no_assignment():
    config = an.GameConfig()
    layout = an.layout(config)
    for shared, names in [
        (config.printed, ("box", "source", "fingerprint")),
        (layout, ("size", "action_count", "fields", "low")),
        (layout.fields[0], ("start",)),
    ]:
        for name in names:
            with pytest.raises(AttributeError, match=name):
                setattr(shared, name, None)
    with pytest.raises(ValueError, match="read-only"):
        layout.high[0] = 0
    for table in (printed_values(), sources()):
        with pytest.raises(TypeError):
            table["mine"] = None


def test_listed_values_are_copies():
    before = copy.deepcopy(load_components().values())
    for value in load_components().values():
        if isinstance(value.value, list):
            assert not any(isinstance(item, list | dict) for item in value.value)
            value.value.clear()
    assert load_components().values() == before


def test_each_champion_has_its_own_weights():
    agents.load("champion").checkpoint.weights["two_players/first"][:] = 0
    assert agents.load("champion").checkpoint.weights["two_players/first"].any()
