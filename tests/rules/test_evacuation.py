"""The Evacuation Action and its eight conditions."""

import pytest

from tests.table import Table, case, covers, goods

EVACUATE = "evacuate with engineer"
APEX = "the_apex_of_humanity"


def fleeing(condition, era=5, **holdings):
    table = Table(era=era, evacuations=(condition, None))
    return table, table.give(**{"engineers": 1, "exosuits": 1} | holdings)


# What falls just short of the base condition, what completes it, and the base VP.
@pytest.mark.parametrize(
    ("condition", "short", "rest", "vp"),
    [
        case("welfare_and_prosperity", {"buildings": [301, 302, 201]}, {"buildings": [303]}, 2),
        case(
            "natures_resurgence",
            {"buildings": [301, 302], "superprojects": ["exocrawler"], "anomalies": ["lab_1"]},
            {"buildings": [201]},
            2,
        ),
        case("industrial_revolution", {"buildings": [201, 202, 301]}, {"buildings": [203]}, 5),
        # The Engineer who evacuates is a Worker, and so scores 1.
        case("the_power_of_unity", {"morale": 5}, {"morale": 6}, 3 + 1),
        case("technological_superiority", {"buildings": [401, 402, 301]}, {"buildings": [403]}, 6),
        case(APEX, {"water": 7}, {"water": 8}, 3),
        case("overwhelming_power", {"buildings": [101, 102, 301]}, {"buildings": [103]}, 3),
        case("masters_of_time", {"anomalies": ["lab_1"]}, {"anomalies": ["lab_2"]}, 4),
    ],
)
def test_evacuating_needs_the_base_condition_and_scores_it(condition, short, rest, vp):
    table, me = fleeing(condition, **short)
    assert not table.options("evacuate")
    table.give(**rest)
    table.play(EVACUATE)
    assert me.score["evacuation"] == vp


@covers("rescue_pods", "ruling 29", "ruling 30")
@pytest.mark.parametrize(
    ("condition", "held", "board", "vp"),
    [
        ("welfare_and_prosperity", "1 genius, 1 tired genius, 3 G", {}, 2 + 2 * 3),
        ("welfare_and_prosperity", "3 geniuses, 1 G", {}, 2 + 3),
        (
            "natures_resurgence",
            "3 tired administrators",
            {"buildings": [201, 301], "anomalies": ["lab_1"]},
            2 + 2 * 3,
        ),
        ("natures_resurgence", "1 administrator, 1 genius", {"buildings": [201, 301]}, 2 + 3),
        ("industrial_revolution", "2 tired engineers, 1 genius, 5 T", {}, 5 + 3 * 2),
        ("industrial_revolution", "2 tired engineers, 1 T", {}, 5 + 2),
        ("the_power_of_unity", "2 scientists, 3 tired geniuses", {}, 3 + 6),
        (
            "technological_superiority",
            "3 scientists, 2 tired scientists",
            {"breakthroughs": ["circle_warfare"] * 3},
            6 + 2 * 4,
        ),
        ("technological_superiority", "4 scientists", {"breakthroughs": ["circle_warfare"]}, 6 + 4),
        (APEX, "", {"superprojects": ["exocrawler"]}, 3 + 2 * 5),
        ("overwhelming_power", "4 N", {}, 3 + 4 * 3),
        ("overwhelming_power", "10 N", {}, 30),
        ("masters_of_time", "7 U", {"time_travel": 5}, 4 + 2 * 5),
        ("masters_of_time", "3 U", {"time_travel": 8}, 4 + 5),
    ],
)
def test_rescue_pods_meet_the_base_condition_and_the_reward_counts_assets(
    condition, held, board, vp
):
    table, me = fleeing(condition, superprojects=["rescue_pods"])
    table.give(**board, **goods(held))
    table.play(EVACUATE)
    assert me.score["evacuation"] == vp
    assert me.goods == goods(held)


def test_there_is_no_evacuation_before_the_impact():
    table, _ = fleeing(APEX, era=4, water=8)
    assert not table.options("evacuate")


def test_any_worker_evacuates_but_only_once_a_game():
    table, me = fleeing(APEX, water=8, scientists=1, administrators=1, geniuses=1, exosuits=2)
    assert len(table.options("evacuate")) == 4
    table.play(EVACUATE)
    assert not table.options("evacuate")
    table.go_to("action_rounds")
    table.give(exosuits=1, superprojects=["exocrawler"])
    assert not table.options("evacuate")
    assert me.score["evacuation"] == 3


@covers("ruling 29")
@pytest.mark.parametrize("players", [2, 3, 4])
@pytest.mark.parametrize(
    ("condition", "held", "full", "last"),
    [
        ("overwhelming_power", "1 N", 6, 3),
        ("overwhelming_power", "10 N", 30, 30),
        ("welfare_and_prosperity", "", 2, 0),
    ],
)
def test_the_last_player_to_evacuate_loses_three_before_the_limits_apply(
    players, condition, held, full, last
):
    for before, vp in ((players - 2, full), (players - 1, last)):
        table = Table(players, era=5, evacuations=(condition, *[None] * (players - 1)))
        for seat in range(before):
            table.give(seat + 1, evacuated=True)
        me = table.give(superprojects=["rescue_pods"], engineers=1, exosuits=1, **goods(held))
        table.play(EVACUATE)
        assert me.score["evacuation"] == vp
