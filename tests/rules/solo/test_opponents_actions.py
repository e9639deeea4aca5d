"""Mine, Time Travel and Remove Anomaly, as the revised Chronobot and the Chronossus take them."""

import pytest

from anachrony_env.rules import names
from tests.rules.solo.opponent_table import EFFECTS, FAILED, PLACED, both_opponents, cubes, rulings
from tests.rules.solo.solo_table import BOT
from tests.table import covers, goods

pytestmark = both_opponents


@covers("command mine")
@rulings("S11")
@pytest.mark.parametrize(
    ("held", "pool", "taken", "space", "from_pool", "gained"),
    [
        ("UT", "GGUUT", [], "upper", "G", "1 G, 1 U"),  # the Solo rulebook's example
        ("", "NGUTT", [], "upper", "N", "1 N, 1 U"),
        ("UGT", "GGUUT", [], "upper", "U", "2 U"),
        ("U", "GUUUT", [], "middle", "T", "1 T, 1 G"),
        ("UT", "GGUUT", ["upper", "middle"], "lower", "G", "1 G, 1 T"),
        ("", "GGUUT", ["upper"], "middle", "U", "1 U, 1 G"),
        ("U", "NNUUU", [], "middle", "N", "1 N, 1 G"),
        ("UG", "UUU", [], "lower", "U", "1 U, 1 T"),  # the lacking cube is the space's
        ("UGT", "TT", ["upper"], "middle", "T", "1 T, 1 G"),
        ("N", "NGT", [], "upper", "G", "1 G, 1 U"),  # two lacking types beat Neutronium
        ("NUG", "NNUUU", ["lower"], "upper", "N", "1 N, 1 U"),
    ],
)
def test_it_mines_the_best_pair_from_the_topmost_space(
    against, held, pool, taken, space, from_pool, gained
):
    solo = against()
    solo.hold(held)
    solo.pools(mine=cubes(pool))
    solo.occupy(*(f"mine_{name}" for name in taken), seat=0)
    assert solo.act("mine") == goods(gained) | PLACED
    left = cubes(pool.replace(from_pool, "", 1))
    assert solo.blocked == [f"mine_{space}"]
    assert list(solo.state.mine_pool) == [left.count(name) for name in names.RESOURCE_NAMES]


@rulings("S10")
def test_a_set_of_resources_is_discarded_only_after_both_cubes(against):
    # Discarding after the Neutronium would leave it lacking Gold, and send it to the middle space.
    solo = against()
    solo.hold("TUUG")
    solo.pools(mine=cubes("NGUTT"))
    solo.act("mine")
    assert (solo.blocked, solo.resources, solo.bot.vp) == (["mine_upper"], "UU", 5)


@rulings("S10")
def test_the_spaces_cube_can_complete_a_set(against):
    solo = against()
    solo.hold("UGN")
    solo.pools(mine=cubes("UUU"))
    solo.act("mine")
    assert (solo.blocked, solo.resources, solo.bot.vp) == (["mine_lower"], "U", 5)


@rulings("S11")
def test_mine_has_no_world_council_fallback(against):
    solo = against()
    solo.fill("mine")
    assert (solo.act("mine"), solo.blocked) == (against.no_space, [])


@covers("command time_travel")
@rulings("S13")
@pytest.mark.parametrize(
    ("before", "after"),
    [
        ([3], []),
        ([1, 2, 2], [1, 2]),
        ([1, 3], [3]),
        ([1, 2, 2, 3, 3], [1, 2, 3, 3]),
        ([2, 4, 4], [4, 4]),
    ],
)
def test_time_travel_takes_a_tile_from_the_fullest_past_era(against, before, after):
    solo = against(era=4)
    solo.lay_warps(*before)
    assert solo.act("time_travel") == EFFECTS["time_travel"]
    assert (solo.warp_eras, solo.blocked) == (after, [])


@rulings("S13")
@pytest.mark.parametrize("warps", [[], [2, 2]])
def test_time_travel_fails_without_a_tile_on_a_past_era(against, warps):
    solo = against(era=2)
    solo.lay_warps(*warps)
    solo.give(warps={"gold": 1})
    assert (solo.act("time_travel"), solo.me.warps) == (FAILED, {"gold": 1})


@rulings("S14")
def test_at_the_end_of_the_track_time_travel_only_takes_the_tile(against):
    solo = against(era=2)
    solo.lay_warps(1, 1)
    solo.give(BOT, time_travel=5)
    turns = [solo.act("time_travel") for _ in range(3)]
    assert turns == [EFFECTS["time_travel"], {"warps": -1}, FAILED]


@covers("command remove_anomaly")
@rulings("S12")
@pytest.mark.parametrize(
    ("held", "kept"),
    [
        ("TN", "T"),
        ("TTN", "N"),
        ("TUG", "U"),
        ("TGG", "G"),
        ("N", ""),
        ("UU", ""),
        ("UUG", "U"),
        ("UUN", "N"),
        ("TTTG", "TG"),
        ("TTGG", "TG"),
        ("TTTNN", "TTTN"),
        ("GGGGNN", "GGNN"),
    ],
)
def test_it_removes_one_anomaly_with_its_commonest_cubes(against, held, kept):
    solo = against()
    solo.hold(held)
    solo.state.opponent.anomalies = 2
    solo.act("remove_anomaly")
    assert (solo.resources, solo.state.opponent.anomalies) == (kept, 1)
    assert (solo.bot.vp, solo.bot.exosuits) == (0, 6)


@rulings("S12")
@pytest.mark.parametrize(("held", "anomalies"), [("T", 1), ("U", 3), ("", 1), ("TTN", 0)])
def test_a_failed_remove_anomaly_pays_nothing(against, held, anomalies):
    solo = against()
    solo.hold(held)
    solo.state.opponent.anomalies = anomalies
    assert solo.act("remove_anomaly") == FAILED
