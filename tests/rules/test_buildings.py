"""The Factories, Life Supports and Labs of the Appendix, and every building's VP."""

import pytest

from tests.table import Table, case, covers, goods

WORKERS = ("scientist", "engineer", "administrator", "genius")
ANY = None

# Building, Worker limit, cost, the choices it asks for, gain, and the Worker after Clean Up.
WORKER_ACTIONS = [
    case(201, ANY, "", [], "2 T", "active"),
    case(202, ANY, "1 W", [], "3 T", "tired"),
    case(203, ANY, "1 W", ["take gold"], "1 G", "active"),
    case(204, ANY, "", [], "1 G", "active"),
    case(205, ANY, "1 W", [], "2 G", "tired"),
    case(206, ANY, "", [], "1 U", "active"),
    case(207, ANY, "1 W", [], "2 U", "tired"),
    case(208, ANY, "1 G, 1 W", [], "1 N, 1 VP", "tired"),
    case(209, ANY, "1 U, 1 W", [], "1 N, 1 VP", "tired"),
    case(210, "engineer", "3 W", ["factory 210: neutronium"], "1 N", "tired"),
    case(211, "engineer", "1 T", [], "1 E", "active"),
    case(212, "engineer", "", [], "1 E", "tired"),
    case(213, "engineer", "2 U", [], "2 E", "tired"),
    case(214, "engineer", "3 W", [], "2 E", "tired"),
    case(305, ANY, "", [], "3 W", "active"),
    case(306, ANY, "", [], "3 W", "active"),
    case(307, "administrator", "", [], "5 W", "tired"),
    case(308, "administrator", "", [], "5 W", "tired"),
    case(309, ANY, "1 N", [], "8 W", "tired"),
    case(310, ANY, "", [], "7 W", "dead"),
    case(313, ANY, "1 U", [], "6 W, 1 VP", "active"),
    case(314, ANY, "1 G", [], "6 W, 1 VP", "active"),
    case(403, ANY, "1 E", [], "1 exosuit", "active"),
    case(404, "scientist", "1 paradox", [], "", "tired"),
    case(409, "administrator", "2 W", ["lab 409: engineer"], "1 engineer", "active"),
    case(410, "administrator", "2 W", [], "1 genius", "active"),
    case(412, ANY, "1 G", [], "2 VP", "tired"),
    case(413, ANY, "", [], "1 W, 1 VP", "tired"),
    case(415, "scientist", "", [], "2 W, 2 VP", "dead"),
]
each_worker_action = pytest.mark.parametrize(
    ("building", "limit", "cost", "choices", "gain", "fate"), WORKER_ACTIONS
)


@each_worker_action
@pytest.mark.parametrize("worker", WORKERS)
def test_a_worker_action_does_what_the_appendix_says(
    table, worker, building, limit, cost, choices, gain, fate
):
    me = table.give(buildings=[building], **goods(f"1 {worker}"), **goods(cost))
    if limit not in (ANY, worker) and worker != "genius":
        assert f"use {building}" not in table.legal
        return
    table.use(building, worker, *choices)
    assert me.goods == goods(gain)

    table.give(scientists=0, engineers=0, administrators=0, geniuses=0)
    table.next_era()
    expected = {"active": f"1 {worker}", "tired": f"1 tired {worker}", "dead": ""}[fate]
    workers = {k: n for k, n in me.goods.items() if k.removeprefix("tired_").startswith(WORKERS)}
    assert workers == goods(expected)


@covers("ruling 1")
@each_worker_action
def test_a_worker_action_needs_its_whole_cost(building, limit, cost, choices, gain, fate):
    for name, amount in goods(cost).items():
        table = Table()
        table.give(buildings=[building], geniuses=1, **goods(cost) | {name: amount - 1})
        assert f"use {building}" not in table.legal


def test_a_worker_space_serves_once_an_era(table):
    table.give(buildings=[201], scientists=2)
    table.use(201)
    assert "use 201" not in table.legal
    table.go_to("action_rounds")
    assert "use 201" in table.legal


def test_factory_210_gives_any_three_resources(table):
    me = table.give(buildings=[210], engineers=1, water=3)
    table.use(210, "engineer", "factory 210: resources", "take gold", "take gold")
    assert table.options("take") == {"titanium", "uranium", "gold"}
    table.play("take uranium")
    assert me.goods == goods("2 G, 1 U")


def test_factory_213_takes_any_two_resources_but_no_neutronium(table):
    me = table.give(buildings=[213], engineers=1, **goods("1 T, 1 U, 1 G, 1 N"))
    table.use(213)
    assert table.options("pay") == {"titanium", "uranium", "gold"}
    table.play("pay gold", "pay titanium")
    assert me.goods == goods("1 U, 1 N, 2 E")


@pytest.mark.parametrize(
    ("building", "cost", "choices", "gain"),
    [
        case(215, "1 W", ["take uranium"], "1 U"),
        case(301, "", [], "1 W"),
        case(302, "", [], "1 W"),
        case(303, "", [], "2 W"),
        case(304, "", [], "2 W"),
        case(414, "", [], "2 VP, 1 paradox"),
    ],
)
def test_a_free_action_needs_no_worker_and_keeps_the_turn(building, cost, choices, gain):
    table = Table(others_pass=False)
    me = table.give(buildings=[building], **goods(cost))
    table.use(building, None, *choices)
    assert me.goods == goods(gain)
    table.give(water=5)
    assert table.game.seat == 0
    assert f"use {building}" not in table.legal


@pytest.mark.parametrize(
    ("building", "water"), [case(301, 3), case(302, 3), case(315, 8), case(303, 0)]
)
def test_some_life_supports_give_water_when_constructed(table, building, water):
    me = table.give(titanium=2, scientists=1, exosuits=1)
    table.offer(building=building)
    table.play("construct upper with scientist", f"build {building}")
    assert me.water == water


@covers(311, 312)
@pytest.mark.parametrize(
    ("buildings", "morale", "cost"),
    [([311], 3, 3), ([312], 3, 3), ([311], 0, 2), ([312], 5, 4), ([311, 312], 5, 0)],
)
def test_311_and_312_halve_the_supply_cost_rounded_up_and_together_waive_it(
    table, buildings, morale, cost
):
    me = table.give(buildings=buildings, morale=morale, scientists=1, water=cost)
    table.use("supply")
    assert (me.water, me.morale) == (0, morale + 1)


@covers("ruling 15")
def test_a_seventh_exosuit_cannot_be_powered(table):
    me = table.give(buildings=[403], scientists=1, cores=1, exosuits=6)
    table.use(403)
    assert me.goods == goods("6 exosuits")


@covers("ruling 15")
def test_an_exosuit_on_the_main_board_cannot_be_powered_again(table):
    me = table.give(buildings=[403], scientists=2, cores=1, exosuits=6)
    table.play("purify water with scientist")
    table.use(403)
    assert me.exosuits == 5


@covers(405)
def test_lab_405_delays_the_anomaly_to_the_fourth_paradox(table):
    me = table.give(buildings=[405, 414], paradoxes=2)
    table.use(414)
    assert (me.paradoxes, me.anomalies) == (3, [])
    table.go_to("action_rounds")
    table.use(414, None, "place anomaly on factory 1")
    assert (me.paradoxes, me.anomalies) == (0, ["factory_1"])


@covers(406)
def test_lab_406_makes_each_anomaly_cost_one_vp(table):
    me = table.give(buildings=[406], anomalies=["factory_1", "factory_2"])
    assert me.score["anomalies"] == -2


@covers(407)
def test_lab_407_retrieves_a_warp_tile_from_any_era_without_time_travel():
    table = Table(era=3)
    me = table.give(buildings=[407], engineers=1, warps={"gold": 1, "water": 3})
    assert "use 407" not in table.legal
    table.give(scientists=1)
    table.use(407)
    assert table.legal == {"retrieve gold", "retrieve water"}
    table.play("retrieve water")
    assert (me.warps, me.time_travel, me.focus) == ({"gold": 1}, 0, 3)
    table.next_era()
    assert me.tired_scientists == 1


@covers("ruling 53")
@pytest.mark.parametrize("lab", [404, 407])
def test_a_lab_that_returns_something_needs_something_to_return(table, lab):
    table.give(buildings=[lab], scientists=1)
    assert f"use {lab}" not in table.legal


@covers(408)
@pytest.mark.parametrize(
    ("worker", "back"),
    [
        ("administrator", "1 administrator"),
        ("genius", "1 genius"),
        ("scientist", "1 tired scientist"),
    ],
)
def test_lab_408_wakes_the_tired_and_motivates_an_administrator(table, worker, back):
    me = table.give(buildings=[408], tired_engineers=2, **goods(f"1 {worker}"))
    table.use(408)
    assert (me.goods, me.morale) == (goods("2 engineers"), 3)
    table.next_era()
    assert me.goods == goods(f"2 engineers, {back}")


@covers("ruling 55")
def test_lab_409_gives_an_active_scientist_or_engineer(table):
    me = table.give(buildings=[409], administrators=1, water=2)
    table.use(409, "administrator", "lab 409: scientist")
    assert me.goods == goods("1 scientist")


@covers(411)
def test_lab_411_sets_the_second_research_die_for_one_water(table):
    me = table.give(buildings=[411], scientists=2, exosuits=2, water=2)
    table.play("research upper with scientist", "take square society")
    assert (me.breakthroughs, me.water) == (["square_society"], 1)
    table.play("research middle with scientist")
    assert not table.options("take")


def test_lab_411_costs_nothing_when_a_die_is_rolled(table):
    me = table.give(buildings=[411], scientists=1, exosuits=1, water=1)
    table.play("research upper with scientist", "set circle", "icon die warfare")
    assert (me.breakthroughs, me.water) == (["circle_warfare"], 1)


@pytest.mark.parametrize(
    ("first", "points"),
    [
        (101, [4, 3, 3, 4, 2, 2, 3, 2, 2, 2, 1, 1, 1, 1, 3]),
        (201, [1, 1, 2, 3, 2, 3, 2, 2, 2, 1, 3, 2, 2, 1, 1]),
        (301, [1, 1, 1, 1, 3, 3, 2, 2, 2, 2, 1, 1, 1, 1, 2]),
        (401, [4, 3, 2, 3, 3, 2, 2, 2, 2, 1, 2, 2, 2, 1, 2]),
    ],
)
def test_a_building_scores_its_printed_vp(first, points):
    scored = [Table().give(buildings=[first + n]).score["buildings"] for n in range(15)]
    assert scored == points
