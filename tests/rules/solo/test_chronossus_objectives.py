"""The Solo Objectives, which only the player scores."""

import pytest

from anachrony_env.rules import names, solo_names
from tests.rules.solo.opponent_table import ChronossusTable, challenges, row, rulings
from tests.rules.solo.solo_table import BOT
from tests.table import covers

# The counts that score 1, 2 and 4 VP.
LEVELS = {
    "workers": (8, 13, 16),
    "breakthroughs": (3, 6, 9),
    "water": (8, 12, 18),
    "occupied_spots": (8, 10, 12),
    "time_travel_range": (6, 9, 10),
    "superprojects": (2, 3, 4),
    "time_travels": (5, 7, 8),
    "experiments": (4, 7, 10),
    "adventures": (6, 9, 12),
    "guardians": (2, 4, 5),
}
MODULES = {"experiments": "doomsday", "adventures": "pioneers", "guardians": "guardians"}
BASE = {"morale", *LEVELS} - set(MODULES)
RANGES = {5: [110, 101], 6: [110, 102], 8: [110, 102, 103], 9: [110, 105, 102], 10: [110, 105, 106]}


def ending(*objectives, modules=()):
    solo = ChronossusTable.last_turn(modules=modules)
    solo.state.chronossus.objectives[:] = [name in objectives for name in solo_names.OBJECTIVES]
    return solo


def objective_vp(solo):
    solo.finish()
    assert solo.bot.score["endgame_conditions"] == 0
    return solo.me.score["endgame_conditions"]


def reach(solo, objective, count):
    if objective in ("experiments", "adventures"):
        setattr(solo.me.record, objective, count)
        return
    holding = {
        "workers": {"scientists": count - 3, "tired_geniuses": 3},
        "breakthroughs": {"breakthroughs": names.BREAKTHROUGHS[:count]},
        "occupied_spots": {"anomalies": names.SPOTS[:count]},
        "time_travel_range": {"buildings": RANGES.get(count)},
        "superprojects": {"superprojects": names.SUPERPROJECTS[:count]},
        "time_travels": {"time_travel": count},
    }
    solo.give(**holding.get(objective, {objective: count}))


@pytest.mark.parametrize("objective", [row(covers(f"objective {name}"), name) for name in LEVELS])
def test_an_objective_scores_the_best_level_reached(objective):
    low, middle, top = LEVELS[objective]
    expected = {low - 1: 0, middle - 1: 1, top - 1: 2} | {low: 1, middle: 2, top: 4}
    scored = {}
    for count in expected:
        solo = ending(objective, modules=[MODULES[objective]] if objective in MODULES else [])
        reach(solo, objective, count)
        scored[count] = objective_vp(solo)
    assert scored == expected


@covers("objective morale")
@pytest.mark.parametrize(("morale", "vp"), [(0, 0), (5, 0), (6, 2)])
def test_morale_scores_only_at_the_top_of_the_track(morale, vp):
    solo = ending("morale")
    solo.give(morale=morale)
    assert objective_vp(solo) == vp


@rulings("X8")
def test_revealed_objectives_add_up_and_a_threshold_may_be_exceeded():
    solo = ending("water", "workers", "morale")
    solo.give(water=40, engineers=9, morale=6, time_travel=8)
    assert objective_vp(solo) == 4 + 1 + 2


def test_the_chronossus_scores_no_objective():
    solo = ending("breakthroughs", "workers", "time_travels")
    solo.give(BOT, breakthroughs=names.BREAKTHROUGHS, geniuses=9, time_travel=6)
    assert objective_vp(solo) == 0


@rulings("X8")
def test_objectives_are_judged_after_untangling():
    solo = ending("water", "workers")
    solo.give(water=13, scientists=8, warps={"water": 1, "scientist": 2})
    assert objective_vp(solo) == 1 + 0


@rulings("X8")
def test_an_objective_met_earlier_in_the_game_leaves_nothing_behind():
    solo = ChronossusTable.before(7)
    solo.state.chronossus.objectives[:] = [name == "water" for name in solo_names.OBJECTIVES]
    solo.give(water=18)
    solo.go_to("action_rounds")
    solo.give(water=0)
    assert (objective_vp(solo), solo.me.vp) == (0, 0)


@rulings("X8")
def test_anomalies_and_both_halves_of_a_superproject_occupy_spots():
    solo = ending("occupied_spots")
    solo.give(buildings=[101, 102, 103], superprojects=["exocrawler", "cloning_vat"])
    solo.give(anomalies=["lab_1"])
    assert objective_vp(solo) == 1


def test_labs_and_temporal_tourism_add_to_the_sum_of_ranges():
    solo = ending("time_travel_range")
    solo.give(buildings=[114, 401, 402], superprojects=["temporal_tourism"])
    assert objective_vp(solo) == 2


@rulings("X9")
@pytest.mark.parametrize(
    ("objectives", "holding", "vp"),
    [
        (["water", "workers", "morale"], {"water": 12, "engineers": 8}, 2 + 4 + 0),
        (["water", "morale"], {"water": 18}, 4 + 2),
        (["water", "morale"], {"water": 8}, 4 + 0),
        (["water", "workers"], {}, 4),
        (["water"], {"water": 18}, 4),
        ([], {}, 0),
    ],
)
def test_the_time_capsule_tops_up_the_objective_that_gains_most(objectives, holding, vp):
    solo = ending(*objectives, modules=["pioneers"])
    solo.give(adventures=["forgotten_time_capsule"], **holding)
    assert (objective_vp(solo), solo.game.scores()[0]) == (vp, vp)


@pytest.mark.parametrize(
    "modules", [[], ["doomsday"], ["pioneers"], ["guardians"], ["pioneers", "guardians"]], ids=str
)
def test_three_different_objectives_are_drawn_from_the_base_cards_and_the_modules(modules):
    deck = BASE | {name for name, module in MODULES.items() if module in modules}
    solo = ChronossusTable.fresh(modules=modules)
    solo.play_until(lambda: "objective water" in solo.legal)
    for name in ("water", "morale", "workers"):
        draws = [f"objective {card}".replace("_", " ") for card in deck]
        assert solo.odds == pytest.approx(dict.fromkeys(draws, 1 / len(deck)))
        solo.game.step(f"objective {name}")
        deck.remove(name)
    solo.go_to("power_up", era=1)
    assert solo.objectives == ["workers", "water", "morale"]


@pytest.mark.parametrize("count", [row(challenges(f"objectives_{n}"), n) for n in (2, 1, 0)])
def test_a_harder_game_reveals_fewer_objectives(count):
    assert len(ChronossusTable.set_up(challenges=[f"objectives_{count}"]).objectives) == count
