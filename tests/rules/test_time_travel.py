"""Power Plants, Focus and the repaying of Warp tiles."""

import pytest

from tests.table import Table, case, covers, goods


def eras(*numbers):
    return {f"era {number}" for number in numbers}


def eras_in_reach(table):
    """The Eras on offer or, where there was only one, the Era that the Focus went to."""
    return table.options("focus") or eras(table.seat().focus)


@pytest.mark.parametrize(
    ("plant", "scientist_only", "cost", "reach", "vp", "motivated"),
    [
        case(101, False, "", 1, 0, False),
        case(102, False, "", 2, 0, False),
        case(103, False, "", 2, 0, False),
        case(104, True, "", 2, 0, False),
        case(105, False, "", 3, 0, False),
        case(106, False, "", 3, 0, False),
        case(107, False, "1 U", 3, 1, False),
        case(108, True, "", 2, 0, True),
        case(109, True, "1 N", 3, 2, False),
        case(110, False, "1 W", 4, 0, False),
        case(111, False, "", 3, 0, False),
        case(114, True, "1 W", 3, 0, False),
        case(115, False, "1 G", 3, 1, False),
    ],
)
def test_a_power_plant_reaches_as_far_as_its_range(
    plant, scientist_only, cost, reach, vp, motivated
):
    table = Table(era=6)
    me = table.give(buildings=[plant], engineers=1, **goods(cost))
    assert (f"use {plant}" not in table.legal) == scientist_only
    table.give(engineers=0, scientists=1)
    table.use(plant)
    assert eras_in_reach(table) == eras(*range(6 - reach, 6))
    table.next_era()
    back = "1 scientist" if motivated else "1 tired scientist"
    assert me.goods == goods(back) | ({"vp": vp} if vp else {})
    assert me.time_travel == 0


@covers(401, 402)
@pytest.mark.parametrize(("labs", "reach"), [([401], 2), ([402], 3), ([401, 402], 4)])
def test_labs_401_and_402_extend_the_range(labs, reach):
    table = Table(era=6)
    table.give(buildings=[101, *labs], scientists=1)
    table.use(101)
    assert table.options("focus") == eras(*range(6 - reach, 6))


def test_ranges_are_measured_from_the_present_and_do_not_add_up():
    table = Table(era=4)
    table.give(buildings=[102, 103], scientists=2)
    table.use(102, "scientist", "focus era 2")
    table.use(103)
    assert table.options("focus") == eras(2, 3)


@covers("ruling 21")
def test_there_is_no_past_to_focus_on_in_the_first_era(table):
    table.give(buildings=[107, 112, 113], superprojects=["temporal_tourism"])
    table.give(scientists=1, uranium=2, water=2)
    assert table.options("use") == {"force workers"}


@covers("ruling 25")
@pytest.mark.parametrize(
    ("tile", "price"),
    [
        ("titanium", "1 T"),
        ("uranium", "1 U"),
        ("gold", "1 G"),
        ("neutronium", "1 N"),
        ("water", "2 W"),
        ("scientist", "1 scientist"),
        ("engineer", "1 engineer"),
        ("administrator", "1 administrator"),
        ("exosuit", "1 exosuit"),
    ],
)
def test_repaying_a_warp_tile_spends_its_asset_and_advances_time_travel(tile, price):
    table = Table(era=2)
    me = table.give(buildings=[101], geniuses=1, warps={tile: 1}, **goods(price))
    table.use(101, "genius", f"repay {tile}")
    assert (me.goods, me.warps, me.time_travel, me.focus) == ({}, {}, 1, 1)
    assert me.record.suits[0] == 6


def test_only_one_own_tile_of_the_focused_era_is_repaid():
    table = Table(era=3)
    me = table.give(buildings=[102], scientists=1, **goods("1 T, 1 U, 1 G, 1 N"))
    table.give(warps={"titanium": 1, "uranium": 1, "gold": 2})
    table.give(1, warps={"neutronium": 1})
    table.use(102, "scientist", "focus era 1")
    assert table.legal == {"repay titanium", "repay uranium", "skip"}
    table.play("repay uranium")
    assert me.warps == {"titanium": 1, "gold": 2}
    assert not table.options("repay")


@covers("ruling 11")
def test_neither_a_tired_worker_nor_a_genius_repays_a_worker_tile():
    table = Table(era=2)
    me = table.give(buildings=[101], scientists=1, geniuses=1, tired_engineers=1, water=1)
    table.give(warps={"engineer": 1, "scientist": 1, "water": 1, "exosuit": 1})
    table.use(101, "scientist")
    assert me.focus == 1
    assert not table.options("repay")


@covers("ruling 24")
def test_staying_on_the_same_era_earns_another_step():
    table = Table(era=2)
    me = table.give(buildings=[101, 102], scientists=2, gold=1, uranium=1)
    table.give(warps={"gold": 1, "uranium": 1})
    table.use(101, "scientist", "repay gold")
    table.use(102, "scientist", "repay uranium")
    assert me.time_travel == 2


@covers("ruling 24")
def test_the_time_travel_marker_stays_at_the_end_of_its_track():
    table = Table(era=2)
    me = table.give(buildings=[101], scientists=1, gold=1, warps={"gold": 1}, time_travel=8)
    table.use(101, "scientist", "repay gold")
    assert (me.time_travel, me.warps, me.vp) == (8, {}, 0)


@covers("ruling 21")
def test_a_plant_gives_its_vp_even_if_the_repayment_is_declined():
    table = Table(era=2)
    me = table.give(buildings=[115], scientists=1, gold=2, warps={"gold": 1})
    table.use(115, "scientist", "skip")
    assert (me.goods, me.time_travel) == (goods("1 G, 1 VP"), 0)


@covers(111)
def test_plant_111_may_retrieve_a_warp_tile_when_constructed(table):
    me = table.give(scientists=1, exosuits=1, warps={"gold": 1}, **goods("1 N, 2 T, 1 W"))
    table.offer(building=111)
    table.play("construct upper with scientist", "build 111")
    assert table.legal == {"retrieve gold", "skip"}
    table.play("retrieve gold")
    assert (me.warps, me.time_travel) == ({}, 0)


@covers(112)
@pytest.mark.parametrize(("labs", "water", "reach"), [([], 2, 2), ([401], 1, 2), ([402], 2, 4)])
def test_plant_112_buys_its_range_with_water(labs, water, reach):
    table = Table(era=6)
    me = table.give(buildings=[112, *labs], engineers=1, water=5)
    table.use(112, "engineer", f"spend {water}")
    assert table.options("focus") == eras(*range(6 - reach, 6))
    table.play("focus era 5")
    assert (me.water, me.vp) == (5 - water, 1)


def test_plant_112_costs_at_least_one_water():
    table = Table(era=3)
    table.give(buildings=[112, 402], engineers=1)
    assert "use 112" not in table.legal


@covers("ruling 54")
def test_plant_112_takes_no_more_water_than_there_are_past_eras():
    table = Table(era=3)
    table.give(buildings=[112], engineers=1, water=9)
    table.use(112)
    assert table.legal == {"spend 1", "spend 2"}


@covers(113, "ruling 23")
@pytest.mark.parametrize(
    ("labs", "reached"), [([], [4]), ([401], [3, 4]), ([401, 402], [1, 2, 3, 4])]
)
def test_plant_113_goes_exactly_as_far_as_it_is_paid_or_further_with_labs(labs, reached):
    table = Table(era=6)
    me = table.give(buildings=[113, *labs], engineers=1, gold=3, neutronium=1)
    table.use(113)
    assert table.legal == {"spend 1", "spend 2", "spend 3"}
    table.play("spend 2")
    assert eras_in_reach(table) == eras(*reached)
    table.next_era()
    assert me.goods == goods("1 G, 1 N, 2 VP, 1 tired engineer")


@covers(114, "ruling 23")
def test_plant_114_travels_twice_for_one_water():
    table = Table(era=4)
    me = table.give(buildings=[114], scientists=1, warps={"gold": 1, "uranium": 3})
    table.give(**goods("1 W, 1 G, 1 U"))
    table.use(114, "scientist", "focus era 1", "repay gold", "focus era 3", "repay uranium")
    assert (me.goods, me.time_travel, me.focus) == ({}, 2, 3)


@covers("temporal_tourism", "ruling 22")
def test_temporal_tourism_is_a_free_time_travel_that_labs_do_not_extend():
    table = Table(era=6)
    me = table.give(buildings=[402], superprojects=["temporal_tourism"], gold=1, warps={"gold": 3})
    table.use("temporal_tourism")
    assert table.options("focus") == eras(3, 4, 5)
    table.play("focus era 3", "repay gold")
    assert (me.time_travel, me.focus) == (1, 3)
    assert "use temporal tourism" not in table.legal
