"""The Chronossus's board, its base game Action tiles, Autoleap and passing."""

from itertools import permutations

import pytest

from tests.rules.solo.opponent_table import (
    AI_DIE,
    CHRONOSSUS_LOOPS,
    EFFECTS,
    FAILED,
    PLACED,
    SHAPE_DIE,
    ChronossusTable,
    added,
    challenges,
    row,
    rulings,
)
from tests.rules.solo.solo_table import BOT
from tests.table import covers

START = {token: loop[0] for token, loop in CHRONOSSUS_LOOPS.items()}
SIDE_A = {"c01": {}, "c02": {"vp": 2}, "c03": {"pool": 1}}
SLOTS = ("slot_1", "slot_2", "slot_3")
SPACES = EFFECTS | dict(zip(SLOTS, SIDE_A.values(), strict=True))
NEED_AN_EXOSUIT = [action for action, effect in EFFECTS.items() if "exosuits" in effect]

# Each way on to a slot: the token, the space before the slot, and the space after it.
APPROACHES = [
    (2, "mine", "slot_1", "recruit"),
    (4, "factory", "slot_1", "mine"),
    (3, "time_travel", "slot_2", "superproject"),
    (5, "power_plant", "slot_3", "recruit"),
]


def with_tile(tile, slot, **options):
    tiles = [other for other in SIDE_A if other != tile]
    tiles.insert(SLOTS.index(slot), tile)
    return ChronossusTable.ready_for_anything(action_tiles=tiles, **options)


def test_every_token_starts_on_step_one():
    assert ChronossusTable.set_up().spaces == START


@pytest.mark.parametrize("token", CHRONOSSUS_LOOPS)
def test_a_token_takes_the_actions_of_its_own_loop_in_order(token):
    solo = ChronossusTable.ready_for_anything()
    for space in CHRONOSSUS_LOOPS[token]:
        assert solo.spaces == START | {token: space}
        solo.hold("N")
        assert solo.turn(token) == SPACES[space]
    assert solo.spaces == START
    assert solo.game.opponent_actions == len(CHRONOSSUS_LOOPS[token])


def test_tokens_share_a_space_without_pushing():
    solo = ChronossusTable()
    solo.move(2, "slot_1")
    solo.turn(4)
    assert solo.spaces == START | {2: "slot_1", 4: "slot_1"}


@covers("tile c01a", "tile c02a", "tile c03a")
@pytest.mark.parametrize("tiles", list(permutations(SIDE_A)), ids=" ".join)
def test_side_a_tiles_work_in_any_slot_without_an_exosuit(tiles):
    solo = ChronossusTable(action_tiles=tiles)
    solo.give(BOT, exosuits=0)
    assert [solo.act(slot) for slot in SLOTS] == [SIDE_A[tile] for tile in tiles]
    assert not solo.bot.passed


@covers("tile c02b")
@challenges("c02b")
def test_c02b_adds_an_energy_core_and_is_no_autoleap():
    solo = ChronossusTable(era=2, challenges=["c02b"])
    assert (solo.leap(), solo.spaces[3]) == ({}, "slot_2")
    assert (solo.turn(3), solo.spaces[3]) == ({"vp": 2, "pool": 1}, "superproject")


@rulings("X4")
@pytest.mark.parametrize(("token", "before", "slot", "after"), APPROACHES)
@pytest.mark.parametrize(
    ("tile", "gain"),
    [
        row([covers("tile c01b"), challenges("c01b")], "c01", {"vp": 1}),
        row([covers("tile c03b"), challenges("c03b")], "c03", {"pool": 1}),
    ],
)
def test_an_autoleap_tile_resolves_on_arrival_and_the_token_moves_past(
    tile, gain, token, before, slot, after
):
    solo = with_tile(tile, slot, challenges=[f"{tile}b"])
    solo.move(token, before)
    assert solo.turn(token) == added(EFFECTS[before], gain)
    assert solo.spaces == START | {token: after}
    assert (solo.game.opponent_actions, solo.game.seat) == (2, 0)


def test_one_tile_on_side_b_leaves_the_others_on_side_a():
    solo = ChronossusTable(challenges=["c01b"])
    assert (solo.act("slot_2"), solo.act("slot_3")) == (SIDE_A["c02"], SIDE_A["c03"])


@rulings("X4")
@pytest.mark.parametrize("exosuits", [1, 6])
def test_autoleap_fires_after_a_failed_action(exosuits):
    solo = ChronossusTable(challenges=["c01b"])
    solo.give(BOT, exosuits=exosuits)
    solo.fill("construct", "council")
    assert (solo.turn(4), solo.spaces[4]) == ({"vp": 1 + 1, **PLACED}, "mine")


@pytest.mark.parametrize("harder", ["b_sides", ["c01b", "c02b", "c03b"]], ids=str)
def test_b_sides_turns_every_tile_and_changes_nothing_else(harder):
    solo = ChronossusTable(challenges=harder)
    assert solo.act("factory") == EFFECTS["factory"] | {"vp": 1}
    assert solo.act("slot_2") == {"vp": 2, "pool": 1}
    solo.move(5, "power_plant")
    assert solo.turn(5) == EFFECTS["power_plant"] | {"pool": 1}
    assert solo.act("remove_anomaly") == FAILED


@rulings("X2")
@pytest.mark.parametrize("would_fail", [False, True])
@pytest.mark.parametrize("action", NEED_AN_EXOSUIT)
def test_it_passes_on_the_first_roll_that_needs_a_missing_exosuit(action, would_fail):
    solo = ChronossusTable.ready_for_anything(challenges="b_sides")
    solo.give(BOT, exosuits=0)
    if would_fail:
        solo.fill("construct", "recruit", "research", "mine", "council")
    token = solo.stand_on(action)
    assert (solo.turn(token), solo.spaces[token]) == ({}, action)
    assert (solo.bot.passed, solo.game.opponent_actions) == (True, 0)


@pytest.mark.parametrize("action", ["time_travel", "remove_anomaly"])
def test_with_no_exosuit_it_still_takes_the_actions_that_need_none(action):
    solo = ChronossusTable.ready_for_anything()
    solo.give(BOT, exosuits=0)
    assert (solo.act(action), solo.act(action)) == (EFFECTS[action], FAILED)
    assert not solo.bot.passed


def test_after_its_pass_the_player_plays_on_alone_with_no_minimum_and_no_time_travel():
    solo = ChronossusTable.ready_for_anything()
    solo.give(BOT, exosuits=0)
    solo.turn(2)
    solo.waste_turn()
    assert solo.game.seat == 0
    solo.game.step("pass")
    assert (solo.state.era, solo.bot.time_travel, solo.game.opponent_actions) == (3, 0, 0)


def test_the_players_pass_does_not_stop_it():
    solo = ChronossusTable()
    solo.game.step("pass")
    for action in ["lab", "mine", "recruit", "slot_2", "factory", "mine", "research", "slot_2"]:
        assert solo.legal == AI_DIE
        solo.act(action)
    assert (solo.bot.exosuits, solo.legal) == (0, AI_DIE)
    solo.start("lab")
    assert (solo.state.era, solo.game.opponent_actions) == (2, 8)


@rulings("X3")
def test_a_discarded_exosuit_takes_no_space_and_flips_no_tile():
    solo = ChronossusTable(era=5)
    solo.fill("mine")
    assert (solo.act("mine"), solo.blocked) == (FAILED | PLACED, [])
    closed = [space.closed for space in solo.state.hexes]
    solo.give(BOT, passed=True)
    solo.next_era()
    assert [space.closed for space in solo.state.hexes] == closed


@rulings("X3")
def test_discarded_exosuits_are_back_in_the_next_era():
    solo = ChronossusTable()
    solo.fill("mine")
    assert [solo.act("mine") for _ in range(7)] == [FAILED | PLACED] * 6 + [{}]
    solo.power_up(energy=3)
    assert solo.bot.exosuits == 6


@challenges("failures_2vp")
@rulings("X6")
@pytest.mark.parametrize(
    ("action", "change"),
    [
        ("mine", {"vp": 2, **PLACED}),
        ("superproject", {"vp": 2, **PLACED}),
        ("time_travel", {"vp": 2}),
        ("remove_anomaly", {"vp": 2}),
        ("recruit", {"vp": 1, "engineers": 1, **PLACED}),
        ("slot_1", {}),
    ],
)
def test_failures_2vp_raises_every_failed_action_and_nothing_else(action, change):
    solo = ChronossusTable(challenges=["failures_2vp"])
    solo.fill("mine")
    solo.pools(recruit=["engineer"])
    assert solo.act(action) == change


@challenges("new_shapes")
@rulings("X7")
@pytest.mark.parametrize("action", ["research", "genius_or_research"])
@pytest.mark.parametrize(
    ("held", "rolled"),
    [
        ([], SHAPE_DIE),
        (["circle"], {"shape die triangle", "shape die square"}),
        (["circle", "circle", "triangle", "square"], SHAPE_DIE),
    ],
)
def test_new_shapes_rolls_among_the_shapes_that_it_lacks(held, rolled, action):
    solo = ChronossusTable(challenges=["new_shapes"])
    solo.give(BOT, breakthroughs=[f"{shape}_warfare" for shape in held])
    solo.pools(recruit=[])
    solo.start(action)
    assert solo.odds == pytest.approx(dict.fromkeys(rolled, 1 / len(rolled)))


@rulings("X7")
def test_new_shapes_takes_the_only_shape_that_it_lacks():
    solo = ChronossusTable(challenges=["new_shapes"])
    solo.give(BOT, breakthroughs=["circle_warfare", "square_warfare"])
    solo.start("research")
    assert solo.bot.breakthroughs[1].startswith("triangle")


@rulings("X7", "S15")
def test_new_shapes_takes_a_held_shape_when_the_lacking_one_is_exhausted():
    solo = ChronossusTable(challenges=["new_shapes"])
    solo.give(BOT, breakthroughs=["circle_warfare", "square_warfare"])
    solo.exhaust("triangle")
    assert solo.act("research", "shape die square") == EFFECTS["research"]
