"""The ten more Level 2 Experiments of the Doomsday Enhancement Pack."""

import pytest

import anachrony_env as an
from anachrony_env.rules import names
from anachrony_env.rules.names import Worker
from tests.rules.modules.module_tables import DoomsdayTable, changes, holdings
from tests.table import Table, case, covers, goods

EXPERIMENT = "experiment with engineer"
MORE = ["more_experiments"]


def facing(name, amounts="", **pieces):
    """The card is in Focus, and the player has an Engineer and an Exosuit beside these holdings."""
    table = DoomsdayTable(variants=MORE)
    table.offer(experiment=name)
    table.give(**goods("1 engineer, 1 exosuit") | goods(amounts), **pieces)
    return table


def claim(table, *moves):
    """Claim the card with the Engineer for its 3 VP, and return what it cost."""
    me = table.seat()
    before = holdings(me)
    for spent in ("engineers", "exosuits"):
        before[spent] -= 1
    before["vp"] += 3
    table.play(EXPERIMENT, *moves, "skip")
    assert (me.record.experiments, table.experiments[0]) == (1, None)
    return changes(me, before)


def make_busy(table, worker, count):
    table.seat().record.busy[0][worker] = count
    table.game.refresh()
    return table


@covers("ruling E8")
@pytest.mark.parametrize("icons", [("warfare", "warfare"), ("genetics", "society")], ids=" ".join)
@pytest.mark.parametrize(
    ("name", "shape", "cost"),
    [
        case("cyber_reality", "square", {"morale": -1}),
        case("technology_matrix", "triangle", {"scientists": -1}),
        case("time_lapse_zones", "circle", {"paradoxes": 1}),
    ],
)
def test_a_card_needs_two_breakthroughs_of_a_shape_and_keeps_them(name, shape, cost, icons):
    pair = [f"{shape}_{icon}" for icon in icons]
    others = [tile for tile in names.BREAKTHROUGHS if not tile.startswith(shape)]
    assert EXPERIMENT not in facing(name, "1 scientist", breakthroughs=[pair[0], *others]).legal
    assert claim(facing(name, "1 scientist", breakthroughs=pair)) == cost


@covers("ruling E4")
@pytest.mark.parametrize(
    ("name", "enough", "too_little", "cost"),
    [
        case("energy_vortex", "4 E", ["3 E"], "-1 E"),
        case(
            "gilded_alloys",
            "3 G, 3 administrator",
            ["2 G, 4 administrator", "4 G, 2 administrator, 2 genius"],
            "-1 G, -1 administrator",
        ),
        case(
            "titanium_condensation",
            "4 T, 4 scientist",
            ["3 T, 5 scientist", "5 T, 3 scientist, 2 genius"],
            "-1 T, -1 scientist",
        ),
        case(
            "uranium_enrichment",
            "4 U, 4 engineer",
            ["3 U, 5 engineer", "5 U, 3 engineer, 2 genius"],
            "-1 U, -1 engineer",
        ),
    ],
)
def test_what_is_paid_also_counts_towards_the_condition(name, enough, too_little, cost):
    assert claim(facing(name, enough)) == goods(cost)
    assert not any(facing(name, amounts).options("experiment") for amounts in too_little)


@covers("forcefield_dome")
@pytest.mark.parametrize("first", [101, 201, 301, 401])
def test_forcefield_dome_needs_three_buildings_of_any_one_type(first):
    three = range(first, first + 3)
    assert claim(facing("forcefield_dome", "4 W", buildings=three)) == {"water": -4}
    assert EXPERIMENT not in facing("forcefield_dome", "3 W", buildings=three).legal


def test_two_buildings_of_every_type_are_no_forcefield_dome():
    pairs = [row + number for row in (100, 200, 300, 400) for number in (1, 2)]
    assert EXPERIMENT not in facing("forcefield_dome", "4 W", buildings=pairs).legal


@covers("structural_diversity")
def test_structural_diversity_needs_a_building_of_every_type():
    types = [101, 201, 305, 404]
    table = facing("structural_diversity", "1 tired engineer", buildings=types)
    assert claim(table) == {"tired_engineers": -1}
    for missing in types:
        rest = [tile + more for tile in types if tile != missing for more in (0, 1)]
        assert EXPERIMENT not in facing("structural_diversity", "2 engineer", buildings=rest).legal


@covers("ruling E7")
@pytest.mark.parametrize(
    ("name", "buildings", "pieces"),
    [
        ("forcefield_dome", [101], {"superprojects": ["cloning_vat"]}),
        ("forcefield_dome", [101, 102], {"anomalies": ["power_plant_3"]}),
        ("structural_diversity", [201, 305, 404], {"superprojects": ["cloning_vat"]}),
        ("structural_diversity", [201, 305, 404], {"anomalies": ["power_plant_1"]}),
    ],
)
def test_superprojects_and_anomalies_are_not_buildings(name, buildings, pieces):
    assert EXPERIMENT not in facing(name, "4 W, 2 engineer", buildings=buildings, **pieces).legal


@covers("ruling E7")
@pytest.mark.parametrize(
    ("name", "buildings"),
    [("forcefield_dome", [101, 102, 103]), ("structural_diversity", [101, 201, 305, 404])],
)
def test_a_covered_building_counts(name, buildings):
    table = facing(name, "4 W, 2 engineer", buildings=buildings)
    table.cover("power_plant_1")
    assert EXPERIMENT in table.legal


@covers("neutronium_fission", "ruling E1")
@pytest.mark.parametrize(
    ("genius", "choice", "cost"),
    [
        ("1 genius", "skip", "-1 N"),
        ("1 genius", "lose active genius", "-1 genius"),
        ("1 tired genius", "lose tired genius", "-1 tired genius"),
    ],
)
def test_neutronium_fission_costs_a_neutronium_or_a_genius(genius, choice, cost):
    assert claim(facing("neutronium_fission", f"2 N, {genius}"), choice) == goods(cost)


@pytest.mark.parametrize("amounts", ["1 N, 2 genius", "3 N, 1 scientist, 1 administrator"])
def test_neutronium_fission_needs_both_two_neutronium_and_a_genius(amounts):
    assert facing("neutronium_fission", amounts).options("experiment") == set()


@covers("ruling E1", "ruling E2", "ruling E3")
def test_the_genius_that_experiments_meets_the_condition_but_cannot_be_paid():
    table = facing("neutronium_fission", "2 N, 1 genius")
    table.play("experiment with genius", "skip")
    me = table.seat()
    assert (me.neutronium, me.vp, me.record.busy[0][Worker.GENIUS]) == (1, 3, 1)
    assert "pass" in table.legal


@covers("ruling E2", "ruling E3")
@pytest.mark.parametrize("column", ["active", "tired"])
def test_workers_count_in_every_column_and_the_player_picks_which_to_pay(column):
    table = facing("gilded_alloys", "3 G, 1 administrator, 1 tired administrator")
    assert EXPERIMENT not in table.legal
    make_busy(table, Worker.ADMINISTRATOR, 1)
    lost = "administrators" if column == "active" else "tired_administrators"
    assert claim(table, f"lose {column} administrator") == {"gold": -1, lost: -1}


@covers("ruling E3")
def test_a_busy_worker_cannot_be_paid():
    table = make_busy(facing("titanium_condensation", "4 T, 1 genius"), Worker.SCIENTIST, 4)
    assert table.options("experiment") == set()


@covers("ruling E3")
def test_neither_the_worker_that_experiments_nor_a_genius_pays_a_worker_cost():
    triangles = ["triangle_warfare"] * 2
    table = facing("technology_matrix", "1 genius", breakthroughs=triangles)
    assert table.options("experiment") == set()
    table.give(scientists=1)
    assert table.options("experiment") == {"with engineer", "with genius"}


@covers("ruling E5")
@pytest.mark.parametrize(("workers", "cost"), [("1 scientist", "-1 scientist"), ("", "")])
def test_cyber_reality_at_the_lowest_morale_costs_a_worker_if_there_is_one(workers, cost):
    table = facing("cyber_reality", workers, morale=0, breakthroughs=["square_warfare"] * 2)
    assert claim(table) == goods(cost)


@covers("ruling E6")
def test_time_lapse_zones_can_bring_an_anomaly_at_once():
    table = facing("time_lapse_zones", "2 paradox", breakthroughs=["circle_warfare"] * 2)
    assert claim(table, "place anomaly on lab 1") == {"paradoxes": -2, "anomalies": 1}


@covers("more_experiments")
@pytest.mark.parametrize("planned", [[], ["planned_experiments"]], ids=str)
@pytest.mark.parametrize(("variants", "count"), [([], 10), (MORE, 20)])
def test_all_level_2_cards_form_one_stack(variants, count, planned):
    table = Table.fresh(modules=["doomsday"], variants=[*variants, *planned])
    if not planned:
        table.go_to("action_rounds", era=1)
        table.state.doomsday.experiments[0] = -1
    table.play_until(lambda: "reveal hive mind" in table.legal)
    stack = [f"reveal {name}".replace("_", " ") for name in names.EXPERIMENTS[10 : 10 + count]]
    assert table.odds == pytest.approx(dict.fromkeys(stack, 1 / count))


@covers("ruling 42")
def test_more_experiments_need_doomsday():
    with pytest.raises(an.ConfigError, match=r"more_experiments.*doomsday"):
        an.GameConfig(players=2, variants=MORE)


@covers("ruling E2", "ruling 46")
def test_neither_valerians_scientist_nor_a_guardian_is_the_genius_of_a_condition():
    table = Table.led_by("valerian", modules=["doomsday", "guardians"], variants=MORE)
    table.offer(experiment="neutronium_fission")
    table.give(neutronium=2, scientists=2, exosuits=1, guardians=1)
    assert table.options("experiment") == set()
