"""The end of a solo game, and the three difficulties."""

import pytest

from anachrony_env.rules import names
from tests.rules.solo.solo_table import BOT, REMOVE_ANOMALY, SUPERPROJECT, WATER, SoloTable
from tests.table import Table, covers


def last_era():
    solo = SoloTable(era=7)
    solo.give(BOT, passed=True)
    return solo


@covers("ruling 40")
def test_it_scores_its_holdings_and_loses_nothing_for_warp_tiles():
    solo = last_era()
    circles = ["circle_warfare", "circle_society"]
    solo.give(BOT, vp=7, morale=2, time_travel=3, buildings=[101, 204], titanium=1)
    solo.give(BOT, breakthroughs=[*circles, "triangle_warfare", "square_genetics"])
    solo.state.opponent.superprojects[0] = names.TILES.index("particle_collider")
    solo.state.opponent.anomalies = 2
    solo.lay_warps(1, 2, 7)
    solo.finish()
    assert solo.bot.score == {
        "buildings": 4 + 3,
        "superprojects": 7,
        "anomalies": -6,
        "time_travel": 6,
        "morale": 5,
        "vp_tokens": 7,
        "evacuation": 0,
        "breakthroughs": 4 + 2,
        "timeline": 0,
        "endgame_conditions": 0,
    }
    assert solo.bot.titanium == 1


@covers("ruling 40")
@pytest.mark.parametrize(
    ("track", "values"), [("morale", [0, 2, 5, 8]), ("time_travel", [0, 2, 4, 6, 8, 10, 12])]
)
def test_its_tracks_have_their_own_values(solo, track, values):
    assert [solo.give(BOT, **{track: step}).score[track] for step in range(len(values))] == values


@covers("ruling 40")
def test_its_cards_abilities_add_nothing_to_its_score(solo):
    projects = ["the_ultimate_plan", "archive_of_the_eras"]
    solo.state.opponent.superprojects[:2] = [names.TILES.index(name) for name in projects]
    solo.state.opponent.anomalies = 1
    score = solo.give(BOT, buildings=[406], time_travel=1).score
    assert (score["superprojects"], score["time_travel"], score["anomalies"]) == (3 + 5, 2, -3)


def test_the_player_still_loses_vp_for_warp_tiles():
    solo = last_era()
    solo.give(warps={"gold": 1})
    solo.finish()
    assert solo.me.score["timeline"] == -2


@covers("ruling 40")
@pytest.mark.parametrize(
    ("mine", "its", "winners"),
    [
        ({"vp": 1}, {"water": 9}, [0]),
        ({"water": 1, "gold": 3}, {"water": 2}, [BOT]),
        ({"gold": 1}, {"titanium": 2}, [BOT]),
        ({"gold": 1}, {"titanium": 1}, [0, BOT]),
    ],
)
def test_ties_break_on_water_then_resources(mine, its, winners):
    solo = last_era()
    solo.give(**mine)
    solo.give(BOT, **its)
    solo.finish()
    assert solo.game.winners() == winners


def test_it_never_evacuates_and_the_player_alone_avoids_the_penalty():
    solo = SoloTable(era=5, evacuations=["the_apex_of_humanity"])
    solo.give(water=8, engineers=1, exosuits=1)
    solo.play("evacuate with engineer")
    solo.finish()
    assert (solo.me.score["evacuation"], solo.bot.evacuated) == (3, False)


@pytest.mark.parametrize(("difficulty", "vp"), [("beginner", 0), ("normal", 1), ("expert", 1)])
def test_doing_nothing_gives_no_vp_on_beginner(difficulty, vp):
    solo = SoloTable(difficulty=difficulty)
    solo.act(REMOVE_ANOMALY)
    assert (solo.bot.water, solo.bot.vp) == (2, vp)


@covers("ruling 40")
def test_beginner_keeps_what_is_printed_on_its_board():
    solo = SoloTable(difficulty="beginner")
    solo.act(SUPERPROJECT)
    solo.act(WATER)
    assert (solo.bot.water, solo.bot.vp) == (2, 1)


@pytest.mark.parametrize("difficulty", ["beginner", "normal", "expert"])
def test_expert_has_no_leader_action(difficulty):
    solo = SoloTable(leaders=["caratacus"], difficulty=difficulty)
    assert ("use caratacus" in solo.legal) == (difficulty != "expert")


@pytest.mark.parametrize(("difficulty", "cubes"), [("normal", 1), ("expert", 0)])
def test_expert_has_no_clean_up_ability(difficulty, cubes):
    solo = SoloTable(leaders=["samira"], difficulty=difficulty)
    solo.next_era()
    assert solo.me.titanium + solo.me.uranium + solo.me.gold == cubes


@pytest.mark.parametrize("difficulty", ["normal", "expert"])
def test_expert_has_no_passive_leader_ability(difficulty):
    solo = SoloTable(leaders=["valerian"], difficulty=difficulty)
    solo.give(scientists=1, exosuits=1)
    assert ("recruit upper with scientist" in solo.legal) == (difficulty != "expert")


@pytest.mark.parametrize("difficulty", ["normal", "expert"])
def test_expert_has_no_ability_from_a_leader_picked_in_play(difficulty):
    table = Table.fresh(players=1, paths=["dominance"], difficulty=difficulty)
    table.play("leader wolfe")
    assert ("sell energy core" in table.legal) == (difficulty != "expert")


@covers("ruling 16")
def test_quantum_chameleon_copies_the_chronobots_buildings(solo):
    solo.give(BOT, buildings=[201])
    solo.give(superprojects=["quantum_chameleon"], geniuses=1)
    solo.use("quantum_chameleon", "genius")
    assert solo.me.titanium == 2
