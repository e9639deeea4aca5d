"""Ending the game: untangling, Endgame Conditions, the score sheet and tie-breaks."""

import pytest

from tests.table import Table, case, covers, goods


@pytest.fixture
def table():
    return Table(era=7)


def condition_vp(table, *in_play):
    table.conditions(*in_play)
    table.finish()
    return [sheet["endgame_conditions"] for sheet in table.game.score_sheet()]


@covers("ruling 31")
def test_untangling_repays_what_it_can_and_the_rest_costs_two_each(table):
    me = table.give(warps={"gold": 1, "water": 2, "uranium": 7, "engineer": 3, "exosuit": 4})
    table.give(**goods("2 G, 1 W, 1 genius, 1 tired engineer"))
    table.play("pass")
    assert table.game.is_over
    assert me.goods == goods("1 G, 1 W, 1 genius, 1 tired engineer")
    assert (me.score["timeline"], me.time_travel) == (-8, 0)


@covers("ruling 31")
def test_motivated_workers_and_unused_exosuits_untangle_but_tired_ones_do_not(table):
    me = table.give(warps={"engineer": 1, "scientist": 1, "exosuit": 2, "water": 2})
    table.give(buildings=[201], engineers=1, scientists=1, exosuits=2)
    table.use(201, "engineer", "purify water with scientist", "pass")
    assert (me.warps, me.score["timeline"]) == ({"scientist": 1}, -2)
    assert me.goods == goods("2 T, 2 W, 1 tired scientist")


@covers("ruling 31")
def test_untangling_comes_before_the_endgame_conditions(table):
    table.give(water=5, warps={"water": 1})
    table.give(1, water=4)
    assert condition_vp(table, "most_water") == [0, 3]


@covers("ruling 30")
@pytest.mark.parametrize(
    ("condition", "more", "less"),
    [
        case("most_workers", goods("1 genius, 2 tired engineers"), goods("2 scientists")),
        case("most_water", {"water": 3}, {"water": 2, "gold": 5}),
        case(
            "most_breakthroughs",
            {"breakthroughs": ["circle_warfare"] * 3},
            {"breakthroughs": ["circle_society", "square_society"]},
        ),
        case(
            "most_occupied_spots",
            {"superprojects": ["exocrawler"], "anomalies": ["lab_1"]},
            {"buildings": [201, 202]},
        ),
        case("highest_morale", {"morale": 2}, {"morale": 1}),
        case("most_time_travel_range", {"buildings": [110]}, {"buildings": [101, 102]}),
        case(
            "most_superprojects", {"superprojects": ["exocrawler"]}, {"buildings": [201, 202, 203]}
        ),
        case("most_time_travels", {"time_travel": 2}, {"time_travel": 1}),
    ],
)
def test_an_endgame_condition_gives_three_vp_to_the_leader(table, condition, more, less):
    table.give(0, **less)
    table.give(1, **more)
    assert condition_vp(table, condition) == [0, 3]


RANGES = {101: 1, 102: 2, 103: 2, 104: 2, 105: 3, 106: 3, 107: 3, 108: 2, 109: 3, 110: 4, 111: 3}
RANGES |= {112: 1, 113: 1, 114: 3, 115: 3, 401: 1, 402: 2, "temporal_tourism": 3}


@pytest.mark.parametrize(("tile", "reach"), RANGES.items())
def test_each_tile_adds_its_range_to_the_sum(table, tile, reach):
    equals = {1: ([101], [112]), 2: ([102], [103]), 3: ([105], [106]), 4: ([102, 103],)}
    table.give(0, buildings=[tile])
    table.give(1, buildings=next(tiles for tiles in equals[reach] if tile not in tiles))
    assert condition_vp(table, "most_time_travel_range") == [3, 3]


def test_labs_count_once_towards_the_range_sum(table):
    table.give(0, buildings=[101, 112, 401])
    table.give(1, buildings=[105])
    assert condition_vp(table, "most_time_travel_range") == [3, 3]


@covers("ruling 56")
def test_a_covered_tile_counts_towards_the_range_sum(table):
    table.give(buildings=[101])
    table.cover("power_plant_1")
    assert condition_vp(table, "most_time_travel_range") == [3, 0]


def test_highest_morale_goes_by_position_and_not_by_vp():
    table = Table(era=7, paths=("harmony", "salvation"), board_side="B")
    assert condition_vp(table, "highest_morale") == [0, 3]


@covers("ruling 32")
def test_everybody_in_a_tie_scores_even_at_zero():
    table = Table(3, era=7)
    table.give(0, water=2)
    table.give(2, water=2)
    assert condition_vp(table, "most_water", "most_superprojects") == [6, 3, 6]


@pytest.mark.parametrize(
    ("held", "vp"),
    [
        ("circle_warfare circle_society square_society", 3),
        ("circle_warfare triangle_genetics square_society", 3 + 2),
        ("circle_warfare triangle_genetics square_society " * 2 + "circle_society", 7 + 4),
    ],
)
def test_breakthroughs_score_one_each_and_two_for_each_set_of_shapes(table, held, vp):
    assert table.give(breakthroughs=held.split()).score["breakthroughs"] == vp


def test_the_final_score_is_the_sum_of_the_sheet():
    table = Table(era=7, evacuations=("the_apex_of_humanity", None))
    me = table.give(buildings=[101, 204], superprojects=["exocrawler"], anomalies=["lab_1"])
    table.give(time_travel=2, morale=5, breakthroughs=["circle_warfare"], warps={"gold": 6})
    table.give(**goods("7 VP, 8 W, 2 paradoxes, 1 engineer, 1 exosuit"))
    table.play("evacuate with engineer")
    assert condition_vp(table, "most_water") == [3, 0]
    assert me.score == {
        "buildings": 4 + 3,
        "superprojects": 6,
        "anomalies": -3,
        "time_travel": 4,
        "morale": 4,
        "vp_tokens": 7,
        "evacuation": 3 + 5,
        "breakthroughs": 1,
        "timeline": -2,
        "endgame_conditions": 3,
    }
    assert table.game.scores() == [35, 0]


@covers("ruling 32")
@pytest.mark.parametrize(
    ("first", "second", "winners"),
    [
        ("1 VP", "9 W, 9 G", [0]),
        ("1 W, 9 G", "2 W", [1]),
        ("1 W, 1 T, 1 U, 1 G", "1 W, 4 N", [1]),
        ("1 T, 1 U, 1 G", "2 N", [0]),
        ("1 G, 5 E", "1 N", [0, 1]),
    ],
)
def test_ties_go_to_water_then_to_resources_and_are_then_shared(table, first, second, winners):
    table.give(0, **goods(first))
    table.give(1, **goods(second))
    table.finish()
    assert table.game.winners() == winners
