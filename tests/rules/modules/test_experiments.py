"""Doomsday: the Experiment Action, the 20 cards, and how they are laid out."""

import pytest

from anachrony_env.rules import names
from tests.rules.modules.module_tables import DoomsdayTable, changes, holdings
from tests.table import Table, covers

EXPERIMENT = "experiment with engineer"
LEVEL_1, LEVEL_2 = names.EXPERIMENTS[:10], names.EXPERIMENTS[10:20]
FOUR_WARPS = {"gold": 1, "water": 1, "uranium": 1, "titanium": 1}
THREE_SHAPES = ["circle_warfare", "square_warfare", "triangle_society"]
OTHER_CASTES = {"scientists": 1, "geniuses": 1, "tired_administrators": 1}


def card(name, meets, misses, pays, cost, moves=()):
    """`meets` and `misses` are holdings on either side of the condition, and `pays` the means."""
    return pytest.param(name, meets, misses, pays, cost, moves, id=name, marks=covers(name))


def icon_card(name, icon):
    others = [f"circle_{other}" for other in names.ICONS if other != icon]
    meets, misses = {"breakthroughs": [f"square_{icon}"]}, {"breakthroughs": others}
    return card(name, meets, misses, {"gold": 1, "uranium": 1}, {"gold": -1}, ["pay gold"])


def pair_card(name, first, second):
    others = [tile for tile in (105, 205, 305, 404) if tile != second]
    meets, misses = {"buildings": [first, second]}, {"buildings": others}
    return card(name, meets, misses, {"water": 2}, {"water": -2})


# fmt: off
CARDS = pytest.mark.parametrize(("name", "meets", "misses", "pays", "cost", "moves"), [
    icon_card("ai_research", "technology"),
    icon_card("examine_temporal_distortion", "time_travel"),
    icon_card("interstellar_missile_system", "warfare"),
    icon_card("life_support_improvements", "society"),
    icon_card("resistant_genotype", "genetics"),
    pair_card("hydro_plant_upgrades", 105, 305),
    pair_card("quantum_mechanics", 404, 205),
    pair_card("reverse_water_gas_shift", 305, 404),
    pair_card("technological_singularity", 205, 105),
    card("timeline_protection_doctrine", {"warps": {"gold": 1, "water": 1, "uranium": 1}},
         {"warps": FOUR_WARPS}, {}, {"paradoxes": 1}),
    card("alien_studies", {"breakthroughs": THREE_SHAPES}, {"breakthroughs": THREE_SHAPES[:2]},
         {}, {"breakthroughs": -1}, ["spend square warfare"]),
    card("augmented_time_rifts", {"time_travel": 4}, {"time_travel": 3},
         {"uranium": 1, "water": 2}, {"uranium": -1, "water": -2}),
    card("austerity_measures", {"morale": 3}, {"morale": 2}, {}, {"morale": -1}),
    card("caste_system", OTHER_CASTES, {"scientists": 1, "geniuses": 2}, {"water": 2},
         {"tired_administrators": -1, "water": -2}, ["lose tired administrator"]),
    card("colony_coordination_protocol", {"buildings": [101, 102, 201, 305, 404]},
         {"buildings": [101, 201, 305, 404], "superprojects": ["cloning_vat"]},
         {"tired_administrators": 1}, {"tired_administrators": -1}),
    card("fortunate_accident", {"superprojects": ["cloning_vat"]}, {"buildings": [101, 102]},
         {"tired_geniuses": 1}, {"tired_geniuses": -1}),
    card("hive_mind", {"scientists": 3, "tired_geniuses": 4}, {"scientists": 6},
         {"gold": 1, "water": 2}, {"gold": -1, "water": -2}),
    card("irrigation_systems", {"water": 10}, {"water": 9}, {}, {"water": -4}),
    card("outback_mapping", {"exosuits": 4}, {"exosuits": 2}, {"cores": 1}, {"cores": -1}),
    card("pocket_universe", {"anomalies": ["lab_1"]}, {}, {}, {"paradoxes": 2}),
])
# fmt: on


def facing(name, table=None, **holding):
    table = table or DoomsdayTable()
    table.offer(experiment=name)
    table.give(**{"engineers": 1, "exosuits": 1, **holding})
    return table


@CARDS
def test_experiment_is_claimed_for_its_cost_and_vp(name, meets, misses, pays, cost, moves):
    table = facing(name, **meets, **pays)
    before = holdings(table.seat())
    table.play(EXPERIMENT, *moves, "skip")
    vp = 2 if name in LEVEL_1 else 3
    assert changes(table.seat(), before) == {"engineers": -1, "exosuits": -1, "vp": vp, **cost}
    assert (table.seat().record.experiments, table.experiments[0]) == (1, None)


@CARDS
def test_experiment_needs_its_condition_and_its_cost(name, meets, misses, pays, cost, moves):
    assert EXPERIMENT not in facing(name, **misses, **pays).legal
    assert (EXPERIMENT in facing(name, **meets).legal) == (not pays)


def test_a_genius_cannot_be_lost_in_place_of_an_administrator():
    buildings = [101, 102, 201, 305, 404]
    assert EXPERIMENT not in facing(LEVEL_2[4], buildings=buildings, geniuses=1).legal


@covers("ruling 1")
def test_the_worker_that_experiments_cannot_also_be_the_cost():
    table = facing("fortunate_accident", superprojects=["cloning_vat"], geniuses=1)
    assert EXPERIMENT in table.legal
    assert "experiment with genius" not in table.legal


def test_the_exosuit_that_experiments_has_left_the_player_board():
    assert EXPERIMENT not in facing("outback_mapping", exosuits=3, cores=1).legal


@covers("ruling 68")
def test_guardians_count_as_powered_exosuits():
    table = DoomsdayTable(modules=["guardians"])
    assert EXPERIMENT in facing("outback_mapping", table, exosuits=2, guardians=2, cores=1).legal


@pytest.mark.parametrize(("morale", "allowed"), [(1, False), (2, True)])
def test_non_negative_morale_is_read_from_the_players_own_track(morale, allowed):
    table = facing("austerity_measures", DoomsdayTable(board_side="B"), morale=morale)
    assert (EXPERIMENT in table.legal) == allowed


@covers("ruling 26")
def test_an_experiments_paradoxes_can_bring_an_anomaly_at_once():
    table = facing("pocket_universe", anomalies=["lab_1"], paradoxes=2)
    table.play(EXPERIMENT, "place anomaly on factory 1", "skip")
    assert (table.seat().anomalies, table.seat().paradoxes) == (["factory_1", "lab_1"], 0)


@covers("ruling 13")
def test_grand_reservoir_discounts_an_experiment():
    table = facing("quantum_mechanics", buildings=[205, 404], superprojects=["grand_reservoir"])
    table.give(water=1)
    table.play(EXPERIMENT, "skip")
    assert (table.seat().water, table.seat().vp) == (0, 2)


def test_any_worker_may_experiment():
    table = facing("austerity_measures", scientists=1, administrators=1, geniuses=1)
    assert {f"experiment with {worker}" for worker in names.ACTORS[:4]} <= table.legal


def test_only_the_experiment_in_focus_can_be_claimed():
    table = facing("pocket_universe", DoomsdayTable(era=2), buildings=[101], scientists=1)
    table.offer(experiment="austerity_measures", era=1)
    assert EXPERIMENT not in table.legal
    table.use(101, "scientist")
    table.play(EXPERIMENT, "skip")
    assert table.experiments[:2] == [None, "pocket_universe"]


def test_a_claimed_experiment_cannot_be_claimed_again():
    table = facing("irrigation_systems", water=20, engineers=2, exosuits=2)
    table.play(EXPERIMENT, "skip")
    assert EXPERIMENT not in table.legal


def test_there_is_no_experiment_without_the_module():
    assert EXPERIMENT not in facing("austerity_measures", Table()).legal


@pytest.mark.parametrize("era", [1, 3, 7])
def test_level_1_experiments_are_face_up_as_far_as_the_next_era(era):
    table = DoomsdayTable(era=era)
    shown = min(era + 1, 7)
    assert len(set(table.experiments[:shown]) & set(LEVEL_1)) == shown
    assert not any(table.experiments[shown:])


def test_preparation_fills_each_gap_with_a_level_2_experiment():
    table = DoomsdayTable(era=2)
    table.claim()
    table.state.doomsday.experiments[0] = -1
    table.go_to("power_up")
    assert len(set(table.experiments[:2]) & set(LEVEL_2)) == 2
    assert set(table.experiments[2:4]) <= set(LEVEL_1)
    assert not any(table.experiments[4:])


def test_planned_experiments_replace_a_claimed_card_at_once_with_the_visible_one():
    table = DoomsdayTable(variants=["planned_experiments"])
    visible = table.state.doomsday.next_experiment
    assert names.EXPERIMENTS[visible] in LEVEL_2
    table.claim()
    assert table.experiments[0] == names.EXPERIMENTS[visible]
    assert table.state.doomsday.next_experiment not in (visible, -1)


def test_planned_experiments_leave_a_gap_once_the_stack_is_empty():
    table = DoomsdayTable(variants=["planned_experiments"])
    table.state.doomsday.drawn[10:20] = [True] * 10
    table.claim()
    assert table.experiments[0] in LEVEL_2
    table.claim()
    table.go_to("power_up")
    assert table.experiments[0] is None


def test_planned_experiments_lay_no_level_2_card_in_preparation():
    table = DoomsdayTable(variants=["planned_experiments"])
    table.state.doomsday.experiments[0] = -1
    table.go_to("power_up")
    assert table.experiments[0] is None
