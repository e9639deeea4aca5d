"""The Chronobot's Mine, Time Travel, Supply and Remove Anomaly Actions."""

import pytest

from tests.rules.solo.solo_table import BOT, MINE, REMOVE_ANOMALY, SUPPLY, TIME_TRAVEL, SoloTable
from tests.table import covers

CUBES = {"T": "titanium", "U": "uranium", "G": "gold", "N": "neutronium"}


def mine(solo, held, pool, taken=()):
    solo.hold(held)
    solo.pools(mine=[CUBES[cube] for cube in pool])
    solo.occupy(*(f"mine_{name}" for name in taken), seat=0)
    solo.act(MINE)


@covers("ruling 34")
@pytest.mark.parametrize(
    ("held", "pool", "taken", "space", "after"),
    [
        ("TU", "GGUUT", [], "upper", "TUUG"),
        ("", "NGUTT", [], "upper", "UN"),
        ("U", "NGUTT", [], "middle", "UGN"),
        ("", "GUUUT", [], "upper", "UG"),
        ("", "UUUTT", [], "middle", "UG"),
        ("N", "NNGTT", [], "upper", "UGN"),
        ("UG", "GUUUT", [], "upper", "TUUG"),
        ("UG", "GGUU", [], "lower", "TUUG"),
        ("TUG", "GGUUT", [], "upper", "TUUUG"),
        ("", "NGUTT", ["upper"], "middle", "GN"),
        ("", "GUUUT", ["upper"], "middle", "UG"),
        ("", "NGUTT", ["upper", "middle"], "lower", "TN"),
    ],
)
def test_it_mines_the_best_pair_on_the_topmost_hex(solo, held, pool, taken, space, after):
    mine(solo, held, pool, taken)
    assert (solo.blocked, solo.resources) == ([f"mine_{space}"], after)
    assert (sum(solo.state.mine_pool), solo.bot.exosuits, solo.bot.vp) == (len(pool) - 1, 5, 0)


@pytest.mark.parametrize(
    ("held", "pool", "left"), [("UG", "NGUTT", ""), ("TTUG", "NGUTT", "TU"), ("TUG", "NNU", "U")]
)
def test_one_resource_of_each_type_is_discarded_for_five_vp(solo, held, pool, left):
    mine(solo, held, pool)
    assert (solo.resources, solo.bot.vp) == (left, 5)


@covers("ruling 34", "ruling 36")
def test_a_full_mine_has_no_council_fallback(solo):
    mine(solo, "", "NGUTT", ["upper", "middle", "lower"])
    assert solo.did_nothing
    assert (solo.blocked, solo.resources, solo.bot.exosuits) == ([], "", 6)


@covers("ruling 33", "ruling 35")
@pytest.mark.parametrize(
    ("before", "after"),
    [
        ([1, 2, 2, 3], [1, 2, 3]),
        ([1, 1, 3, 3], [1, 3, 3]),
        ([3, 4, 4], [4, 4]),
        ([4], [4]),
        ([], []),
    ],
)
def test_time_travel_takes_from_the_fullest_past_era_and_always_advances(before, after):
    solo = SoloTable(era=4)
    solo.lay_warps(*before)
    solo.act(TIME_TRAVEL)
    assert (solo.warp_eras, solo.bot.time_travel) == (after, 1)
    assert (solo.bot.exosuits, solo.bot.water, solo.bot.vp) == (6, 0, 0)


@covers("ruling 35")
def test_time_travel_at_the_tracks_end_does_nothing_but_still_removes_a_tile():
    solo = SoloTable(era=2)
    solo.give(BOT, time_travel=6)
    solo.lay_warps(1)
    solo.act(TIME_TRAVEL)
    assert solo.did_nothing
    assert (solo.warp_eras, solo.bot.time_travel) == ([], 6)


@covers("ruling 33")
@pytest.mark.parametrize(("morale", "cost"), [(0, 5), (1, 6), (2, 7)])
def test_supply_buys_a_step_of_morale_without_an_exosuit(solo, morale, cost):
    bot = solo.give(BOT, morale=morale, water=cost)
    solo.act(SUPPLY)
    assert (bot.morale, bot.water, bot.vp, bot.exosuits) == (morale + 1, 0, 0, 6)


@covers("ruling 38")
@pytest.mark.parametrize(("morale", "water"), [(0, 4), (1, 5), (2, 6), (3, 6)])
def test_supply_is_a_recruit_when_water_is_short(solo, morale, water):
    bot = solo.give(BOT, morale=morale, water=water)
    solo.pools(recruit=["engineer"])
    solo.act(SUPPLY)
    assert (bot.morale, bot.water, bot.engineers) == (morale, water, 1)
    assert solo.blocked == ["recruit_upper"]


@covers("ruling 38")
def test_affordable_supply_at_top_morale_does_nothing(solo):
    bot = solo.give(BOT, morale=3, water=7)
    solo.act(SUPPLY)
    assert (bot.morale, bot.water, bot.vp, bot.exosuits) == (3, 9, 1, 6)


@covers("ruling 33", "ruling 39")
@pytest.mark.parametrize(
    ("held", "left"),
    [
        ("UU", ""),
        ("N", ""),
        ("TG", ""),
        ("TUG", "U"),
        ("UUUG", "UG"),
        ("UUG", "U"),
        ("TTGG", "TG"),
        ("TUN", "TU"),
        ("TTTN", "TN"),
        ("TTTNN", "TTTN"),
        ("GGUUN", "UGN"),
    ],
)
def test_removing_an_anomaly_costs_two_water_and_its_most_plentiful_cubes(solo, held, left):
    solo.state.opponent.anomalies = 2
    solo.give(BOT, water=2)
    solo.hold(held)
    solo.act(REMOVE_ANOMALY)
    assert (solo.state.opponent.anomalies, solo.resources) == (1, left)
    assert (solo.bot.water, solo.bot.vp, solo.bot.exosuits) == (0, 0, 6)


@covers("ruling 39")
def test_titanium_wins_a_tie_with_neutronium_and_a_second_common_cube_follows(solo):
    solo.state.opponent.anomalies = 1
    solo.give(BOT, water=2, titanium=2, neutronium=1)
    solo.act(REMOVE_ANOMALY)
    assert solo.resources == "N"


@pytest.mark.parametrize(("anomalies", "water", "held"), [(0, 2, "TT"), (1, 1, "TT"), (1, 2, "T")])
def test_without_an_anomaly_or_the_means_to_remove_it_nothing_happens(solo, anomalies, water, held):
    solo.state.opponent.anomalies = anomalies
    solo.give(BOT, water=water)
    solo.hold(held)
    solo.act(REMOVE_ANOMALY)
    assert (solo.state.opponent.anomalies, solo.resources) == (anomalies, held)
    assert (solo.bot.water, solo.bot.vp) == (water + 2, 1)
