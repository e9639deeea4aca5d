"""The end of a game against the revised Chronobot or the Chronossus."""

import pytest

from tests.rules.solo.opponent_table import both_opponents, rulings
from tests.rules.solo.solo_table import BOT

pytestmark = both_opponents


def test_it_scores_its_holdings_and_neither_morale_nor_warp_tiles(against):
    solo = against.last_turn()
    shapes = ["circle_warfare", "triangle_warfare", "square_warfare"]
    solo.give(BOT, vp=9, time_travel=2, buildings=[104, 305, 410], titanium=2, geniuses=1)
    solo.give(BOT, breakthroughs=[*shapes, *shapes, "square_society"])
    solo.own_superprojects("rescue_pods", "exocrawler", "neutronium_research_center")
    solo.state.opponent.anomalies = 2
    solo.lay_warps(1, 1, 4, 7)
    solo.finish()
    assert {line: vp for line, vp in solo.bot.score.items() if vp} == {
        "vp_tokens": 9,
        "time_travel": 4,
        "buildings": 4 + 3 + 1,
        "breakthroughs": 7 + 2 * 2,
        "superprojects": 5 + 6 + 8,
        "anomalies": -6,
    }
    assert solo.game.scores()[BOT] == 45


def test_each_step_of_its_time_travel_track_is_worth_two(against):
    solo = against()
    scores = [solo.give(BOT, time_travel=step).score["time_travel"] for step in range(7)]
    assert scores == [0, 2, 4, 6, 8, 10, 12]


def test_no_ability_adds_to_its_score(against):
    solo = against.last_turn()
    solo.own_superprojects("the_ultimate_plan", "archive_of_the_eras")
    solo.give(BOT, buildings=[406], time_travel=3)
    solo.state.opponent.anomalies = 1
    solo.finish()
    assert solo.game.scores()[BOT] == (3 + 5) + 2 + 6 - 3


@pytest.mark.parametrize(("vp", "winner"), [(4, BOT), (5, BOT), (6, 0)])
def test_the_player_needs_more_vp_and_no_tie_break_helps(against, vp, winner):
    solo = against.last_turn()
    solo.give(vp=vp, water=7, gold=3)
    solo.give(BOT, vp=5)
    solo.finish()
    assert (list(solo.game.scores()), solo.game.winners()) == ([vp, 5], [winner])
    assert solo.game.win_shares()[0] == (winner == 0)


def test_a_tie_with_empty_hands_is_not_shared(against):
    solo = against.last_turn()
    solo.finish()
    assert (list(solo.game.scores()), solo.game.winners()) == ([0, 0], [BOT])


@pytest.mark.parametrize(("vp", "winner"), [(10, BOT), (11, 0)])
def test_the_handicap_is_counted_once(against, vp, winner):
    solo = against.last_turn(handicap=10)
    solo.give(vp=vp)
    solo.finish()
    assert (solo.game.scores()[BOT], solo.game.winners()) == (10, [winner])


@rulings("S16")
def test_the_player_evacuates_first_and_it_never_does(against):
    solo = against(era=5, evacuations=["the_apex_of_humanity"])
    solo.act("lab")
    solo.give(scientists=1, exosuits=1, water=8, superprojects=["exocrawler"])
    solo.play("evacuate with scientist")
    solo.finish()
    assert (solo.me.score["evacuation"], solo.bot.score["evacuation"]) == (3 + 5, 0)


@rulings("S16")
def test_the_player_untangles_and_loses_vp_for_what_is_left(against):
    solo = against.last_turn()
    solo.give(warps={"gold": 1, "uranium": 2}, gold=1)
    solo.finish()
    assert (solo.me.gold, solo.me.warps, solo.me.score["timeline"]) == (0, {"uranium": 2}, -2)
