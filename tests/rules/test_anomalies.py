"""The Paradox phase, and the placing and sealing of Anomalies."""

import pytest

from anachrony_env.native.record import NONE
from anachrony_env.rules.names import TILES, Row
from tests.table import Table, covers, goods

FULL_BOARD = [101, 102, 103, 201, 202, 203, 305, 306, 307, 414, 413, 405]
FIRST_COLUMN = {"power plant 1", "factory 1", "life support 1", "lab 1"}


def rollers(table, face=0):
    """The seats that roll in the next Paradox phase, in order."""
    table.go_to("paradox")
    seats = []
    while table.options("paradox die"):
        seats.append(table.state.task.seat)
        table.play(f"paradox die {face}", settle=False)
    return seats


def third_paradox(table, **board):
    me = table.give(paradoxes=2, **board)
    table.use(414)
    return me


def test_the_paradox_die_gives_none_one_or_two(table):
    me = table.give(warps={"gold": 1})
    table.go_to("paradox")
    odds = {"paradox die 0": 1 / 6, "paradox die 1": 4 / 6, "paradox die 2": 1 / 6}
    assert table.odds == pytest.approx(odds)
    table.play("paradox die 2")
    assert me.paradoxes == 2


def test_whoever_has_the_most_tiles_on_an_era_rolls_from_the_left():
    table = Table(3, era=4)
    table.give(0, warps={"gold": 1, "water": 2, "uranium": 4})
    table.give(1, warps={"gold": 2})
    table.give(2, warps={"gold": 1, "water": 1})
    assert rollers(table) == [2, 0, 1, 0]


@covers("fixed_paradox")
def test_fixed_paradox_gives_one_for_each_roll():
    table = Table(era=2, variants=["fixed_paradox"])
    me = table.give(warps={"gold": 1, "water": 2})
    assert rollers(table) == []
    assert me.paradoxes == 2


def test_a_third_paradox_stops_the_rolls_and_the_anomaly_waits_for_the_others():
    table = Table(era=3)
    me = table.give(paradoxes=2, warps={"gold": 1, "water": 2, "uranium": 2})
    table.give(1, warps={"gold": 2, "water": 3})
    assert rollers(table, face=2) == [0, 1]
    assert table.legal & {"retrieve water", "place anomaly on lab 1"}
    table.answer("retrieve water", "place anomaly on lab 1")
    assert (me.paradoxes, me.anomalies, me.time_travel) == (0, ["lab_1"], 0)
    assert me.warps == {"gold": 1, "uranium": 2}


def test_an_anomaly_takes_the_leftmost_free_spot_in_a_row_of_choice(table):
    third_paradox(table, buildings=[414, 101], anomalies=["factory_2"])
    assert table.options("place anomaly on") == {"factory 1", "life support 1"}


@covers("ruling 26")
def test_an_anomaly_in_the_action_rounds_comes_at_once_with_its_retrieval(table):
    me = third_paradox(table, buildings=[414], warps={"gold": 1})
    table.answer("place anomaly on factory 1", "skip")
    assert (me.paradoxes, me.anomalies, me.warps) == (0, ["factory_1"], {"gold": 1})


def test_a_building_skips_a_spot_with_an_anomaly_and_pays_for_the_next(table):
    me = table.give(anomalies=["life_support_1"], scientists=1, exosuits=1)
    table.give(**goods("1 U, 2 T, 1 W"))
    table.offer(building=305)
    table.play("construct upper with scientist", "build 305")
    assert (me.spots, me.goods) == ({"life_support_2": 305}, {})


@covers("ruling 27")
def test_on_a_full_board_an_anomaly_covers_any_building_which_still_scores(table):
    me = table.give(buildings=FULL_BOARD, scientists=2, paradoxes=3)
    before = me.score["buildings"]
    table.use(201)
    table.use(414)
    assert len(table.options("place anomaly on")) == 12
    table.play("place anomaly on factory 1")
    assert me.score["buildings"] == before
    table.go_to("action_rounds")
    assert me.scientists == 2
    assert "use 201" not in table.legal


@covers("ruling 27")
def test_a_covered_building_has_no_passive(table):
    me = table.give(buildings=[406])
    table.cover("lab_1")
    assert me.score["anomalies"] == -3


def nothing_but_a_superproject(*also_covered):
    table = Table.led_by("caratacus")
    table.give(superprojects=["uranium_cores"], paradoxes=2, warps={"gold": 1})
    rows = ("factory", "life_support", "lab")
    rest = [f"{row}_{column}" for row in rows for column in (1, 2, 3)]
    table.give(anomalies=["power_plant_3", *rest, *also_covered])
    table.use("caratacus")
    return table


@covers("ruling 27", "ruling 57")
def test_with_no_building_left_an_anomaly_covers_a_superproject_on_its_left_spot():
    table = nothing_but_a_superproject()
    table.play("retrieve gold")
    assert {"power_plant_1", "power_plant_2"} & set(table.seat().anomalies) == {"power_plant_1"}
    assert "use uranium cores" not in table.legal


@covers("ruling 27", "ruling 52")
def test_with_nothing_left_to_cover_an_anomaly_is_ignored_and_retrieves_nothing():
    table = nothing_but_a_superproject("power_plant_1")
    me = table.seat()
    assert (len(me.anomalies), me.paradoxes, me.warps) == (11, 0, {"gold": 1})
    assert "pass" in table.legal


@pytest.mark.parametrize("price", ["2 W, 2 G", "2 W, 1 N"])
@covers("seal_anomaly")
def test_sealing_an_anomaly_spends_the_worker_too(table, price):
    me = table.give(anomalies=["lab_1"], engineers=1, **goods(price))
    table.use("seal_anomaly")
    table.next_era()
    assert (me.anomalies, me.goods) == ([], {})


@pytest.mark.parametrize(
    "held", ["1 W, 1 N, 1 engineer", "2 W, 1 G, 1 engineer", "2 W, 1 N, 1 tired engineer"]
)
def test_sealing_needs_its_whole_price_and_an_active_worker(table, held):
    table.give(anomalies=["lab_1"], **goods(held))
    assert "use seal anomaly" not in table.legal


def test_several_anomalies_can_be_sealed_in_one_era_and_the_gap_is_built_on(table):
    me = table.give(anomalies=["life_support_1", "lab_1"], buildings=[305])
    table.give(scientists=3, exosuits=1, water=4, neutronium=2)
    table.use("seal_anomaly", "scientist", "remove anomaly from lab 1")
    table.use("seal_anomaly")
    assert "use seal anomaly" not in table.legal
    table.give(titanium=2)
    table.offer(building=306)
    table.play("construct upper with scientist", "build 306")
    assert (me.anomalies, me.spots) == ([], {"life_support_1": 306, "life_support_2": 305})


def test_sealing_makes_a_covered_building_available_again(table):
    table.give(buildings=[201], scientists=2, water=2, neutronium=1)
    table.cover("factory_1")
    table.use("seal_anomaly")
    assert "use 201" in table.legal


def test_salvation_b_places_an_anomaly_on_any_empty_spot():
    table = Table.side_b("salvation")
    third_paradox(table, buildings=[414])
    assert len(table.options("place anomaly on")) == 11
    assert "place anomaly on lab 1" not in table.legal


def test_progress_b_needs_a_fourth_paradox():
    table = Table.side_b("progress")
    me = third_paradox(table, buildings=[414])
    assert me.paradoxes == 3
    table.go_to("action_rounds")
    table.use(414)
    assert table.options("place anomaly on") == FIRST_COLUMN - {"lab 1"}


@covers("ruling 28")
def test_harmony_b_may_give_up_a_building_whose_worker_comes_back_tired():
    table = Table.side_b("harmony")
    me = table.give(buildings=[201, 414], superprojects=["exocrawler"], scientists=1)
    table.use(201)
    third_paradox(table, warps={"gold": 1})
    assert table.options("give up") == {"factory 1", "lab 1"}
    table.play("give up factory 1")
    assert (me.buildings, me.anomalies, me.paradoxes, me.warps) == ([414], [], 0, {"gold": 1})
    assert "pass" in table.legal
    table.next_era()
    assert me.goods == goods("2 T, 2 VP, 1 tired scientist")


@pytest.mark.parametrize(("unseen", "next_up"), [(["215"], "215"), ([], "201")])
def test_a_building_given_up_goes_to_the_bottom_of_its_primary_stack(unseen, next_up):
    table = Table.side_b("harmony")
    table.offer(building=202, secondary=203)
    third_paradox(table, buildings=[201, 414])
    table.play("give up factory 1")
    for factory in map(str, range(201, 216)):
        table.state.revealed[TILES.index(factory)] = factory not in unseen
    table.go_to("power_up")
    assert TILES[table.state.stacks[Row.FACTORY].primary] == next_up


def test_buildings_given_up_refill_an_empty_stack_in_order():
    table = Table.side_b("harmony")
    table.give(buildings=[201, 202, 203, 414])
    factories = table.state.stacks[Row.FACTORY]
    factories.primary = NONE
    for factory in map(str, range(201, 216)):
        table.state.revealed[TILES.index(factory)] = True
    for spot in ("factory 2", "factory 3", "factory 1"):
        table.seat().record.used[TILES.index("414")] = False
        third_paradox(table)
        table.play(f"give up {spot}")
    for era, factory in enumerate(["202", "203", "201"], 1):
        table.go_to("action_rounds", era)
        assert TILES[factories.primary] == factory


@covers("ruling 59")
def test_harmony_b_may_give_up_a_covered_building():
    table = Table.side_b("harmony")
    table.give(buildings=[201, 414])
    table.cover("factory_1")
    me = third_paradox(table)
    table.play("give up factory 1")
    assert (me.buildings, me.anomalies) == ([414], ["factory_1"])
