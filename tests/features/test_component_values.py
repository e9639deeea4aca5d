"""`features+components`: the features, and then every value that can vary."""

import numpy as np
import pytest

import anachrony_env as an
from anachrony_env.components.ranges import variable_values

KIND = "features+components"
PATHS = ["salvation", "harmony", "progress", "dominance"]
GAME = an.GameConfig(paths=PATHS)
LAYOUT = an.layout(GAME, KIND)


def shown(config, name, seat=0):
    return LAYOUT.view(an.Game(config, 0).observe(seat, KIND), f"components{name}").tolist()


def test_the_printed_values_have_their_names():
    assert shown(GAME, ".main.purify_water") == 3
    assert shown(GAME, ".buildings.313.cost") == [0, 1, 0, 0, 0, 0, 0]
    assert shown(GAME, ".buildings.313.gain") == [0, 0, 0, 0, 6, 0, 0, 1]
    assert shown(GAME, ".deals.trade_resources_for_water.cost") == [0, 0, 0, 0, 0, 0, 2]
    assert shown(GAME, ".superprojects.vp")[:2] == [6, 5]


def test_the_boards_go_clockwise_from_the_observer():
    tracks = shown(GAME.replace(board_side="B"), ".boards.time_travel_vp", seat=2)
    assert [track[-1] for track in tracks] == [16, 12, 20, 16]
    assert not np.any(shown(an.GameConfig(players=1), ".boards")[1:])


def test_every_value_that_can_vary_is_shown():
    printed = {value.key: value.value for value in GAME.printed.values()}
    kinds = set()
    for variable in variable_values(printed):
        game = GAME.replace(board_side="B") if variable.key.startswith("side_b") else GAME
        versions = [variable.changed([1] * variable.draws)]
        topic, *_, name = variable.key.split(".")
        if (topic, name) not in kinds:  # the first of its kind is also tried near its limits
            kinds.add((topic, name))
            every = [variable.changed([change] * variable.draws) for change in range(-30, 31)]
            distinct = [*{str(version): version for version in every}.values()]
            versions += distinct[:2] + distinct[-2:]
        boxes = {str(each): game.replace(components={variable.key: each}) for each in versions}
        boxes[str(variable.value)] = game
        assert len({str(shown(box, "")) for box in boxes.values()}) == len(boxes), variable.key


@pytest.mark.parametrize("players", [1, 3])
def test_it_is_the_features_and_the_values_at_hand_in_every_position(players):
    batch = an.BatchEnv(an.varied(an.GameConfig(players=players), "far"), 6, observation=KIND)
    tiles = an.layout(GAME, "features")
    for move in range(300):
        seen = batch.step(batch.random_actions()).observations
        assert ((LAYOUT.low <= seen) & (seen <= LAYOUT.high)).all()
        row = move % 6
        game = batch.game(row)
        features = game.observe(game.seat, "features")
        assert np.array_equal(seen[row], game.observe(game.seat, KIND))
        assert np.array_equal(seen[row, : tiles.size], features)
        buildings = LAYOUT.view(seen[row], "components.buildings")
        for part, flag in ("offered", "on_offer"), ("built", "owned"):
            listed = {bytes(each) for each in LAYOUT.view(seen[row], f"components.{part}")}
            flagged = buildings[tiles.view(features, f"tiles.{flag}")[:60] > 0]
            assert {bytes(each) for each in flagged} <= listed


def test_both_backends_show_the_same():
    box = an.varied(GAME, "far")[0]
    plain, compiled = (an.Game(box, 1, backend).observe(1, KIND) for backend in ("python", "numba"))
    assert np.array_equal(plain, compiled)


def test_a_value_beyond_its_bounds_reads_as_the_bound():
    assert shown(GAME.replace(components={"buildings.101.vp": 30}), ".buildings.101.vp") == 10
