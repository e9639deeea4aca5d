import pickle
import re
import warnings

import numpy as np
import pytest

import anachrony_env as an
from anachrony_env.io.reading import read_toml
from tests.fuzz import SAMPLES
from tests.games import spread


def test_names_are_read_as_people_write_them():
    loose = an.GameConfig(
        np.int64(2),
        paths=["Path of Harmony", None],
        leaders=[None, "Captain Wolfe"],
        evacuations=["Nature\u2019s Resurgence", "power-of-unity"],
        board_side="b",
        variants={"Tight Council", "FIXED-PARADOX"},
    )
    assert loose.to_dict() == {
        "players": 2,
        "paths": ["harmony", None],
        "leaders": [None, "wolfe"],
        "evacuations": ["natures_resurgence", "the_power_of_unity"],
        "board_side": "B",
        "modules": [],
        "variants": ["fixed_paradox", "tight_council"],
        "difficulty": "normal",
        "components": None,
    }


def test_a_leader_or_an_evacuation_decides_the_path():
    config = an.GameConfig(2, leaders=["amena", None], evacuations=[None, "industrial_revolution"])
    assert config.seat_paths == ("salvation", "dominance")
    assert [player.path for player in an.Game(config, 0).state.players][:2] == [3, 1]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"player": 2}, "unknown option 'player'; did you mean 'players'?"),
        ({"players": 5}, "players: expected a whole number from 1 to 4"),
        ({"players": True}, "players: expected"),
        ({"players": "2"}, "players: expected"),
        ({"players": 2, "paths": ["harmony"]}, "paths: expected one entry a player"),
        ({"players": 1, "paths": ["harmoni"]}, "did you mean 'harmony'?"),
        ({"players": 2, "paths": ["harmony"] * 2}, "give two players the Path harmony"),
        ({"players": 2, "paths": {"harmony", "progress"}}, "not a set"),
        ({"players": 1, "paths": ["harmony"], "leaders": ["wolfe"]}, "a player has one Path"),
        ({"board_side": "C"}, "board_side: unknown side"),
        ({"modules": ["fixed_paradox"]}, "put it in variants"),
        ({"modules": ["doomsday", "Doomsday"]}, "doomsday is given twice"),
        ({"modules": 3}, "modules: expected a list"),
        ({"players": 1, "modules": ["pioneers"]}, "a solo game cannot use pioneers"),
        ({"difficulty": "expert"}, "is for solo games"),
        ({"variants": ["planned_experiments"]}, "needs the doomsday module"),
        ({"variants": ["tight_council"]}, "needs 1 or 2 players"),
        ({"components": 5}, "components: expected"),
    ],
)
def test_a_bad_option_names_itself(options, message):
    for make in (lambda: an.GameConfig(**options), lambda: an.GameConfig.from_dict(options)):
        with pytest.raises(an.ConfigError, match=re.escape(message)):
            make()


def test_a_key_given_in_two_spellings_is_refused():
    with pytest.raises(an.ConfigError, match="board_side: given twice"):
        an.GameConfig.from_dict({"board_side": "A", "Board Side": "B"})


@pytest.mark.parametrize("config", spread(12))
def test_a_configuration_is_a_plain_value(config):
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        copies = an.GameConfig.from_dict(config.to_dict()), pickle.loads(pickle.dumps(config))
    assert {config, *copies} == {config}
    with pytest.raises(AttributeError):
        config.players = 3


def test_replace_checks_the_result():
    config = an.GameConfig(players=2, variants=["tight_council"])
    assert config.replace(board_side="B").variants == ("tight_council",)
    with pytest.raises(an.ConfigError, match="tight_council"):
        config.replace(players=3)


def test_the_sample_opens():
    config = an.GameConfig.from_dict(read_toml(SAMPLES / "game-v1.toml"))
    assert (config.players, config.leaders, config.board_side) == (2, ("zaida", "amena"), "B")
