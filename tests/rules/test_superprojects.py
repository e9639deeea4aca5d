"""What each Superproject does. Their costs are with Construct."""

import pytest

from tests.table import Table, covers, goods


def owning(name, table=None, **holdings):
    table = table or Table()
    return table, table.give(superprojects=[name], **holdings)


def build(table, name, breakthrough, cost):
    me = table.give(breakthroughs=[breakthrough], scientists=1, exosuits=1, **goods(cost))
    table.offer(superproject=name)
    table.play("construct upper with scientist", f"build {name}".replace("_", " "))
    table.play("place superproject on lab 1")
    return me


def test_anti_gravity_field_takes_a_resource_of_choice_off_a_construct():
    table, me = owning("anti_gravity_field", scientists=1, exosuits=1, titanium=2, gold=1)
    table.offer(building=201)
    table.play("construct upper with scientist", "build 201")
    assert table.legal == {"discount titanium", "discount gold"}
    table.play("discount gold")
    assert me.goods == goods("1 G")


def test_anti_gravity_field_does_not_take_off_neutronium():
    table, _ = owning("anti_gravity_field", scientists=1, exosuits=1, **goods("1 N, 2 T, 2 W"))
    table.offer(building=101)
    table.play("construct upper with scientist")
    assert "build 101" not in table.legal


def test_archive_of_the_eras_adds_one_vp_for_each_time_travel():
    _, me = owning("archive_of_the_eras", time_travel=3)
    assert sum(me.score.values()) == 5 + 6 + 3


def test_the_ultimate_plan_adds_three_vp_for_each_superproject(table):
    me = table.give(superprojects=["the_ultimate_plan", "exocrawler"])
    assert me.score["superprojects"] == 3 + 6 + 2 * 3


@covers("ruling 9")
@pytest.mark.parametrize("worker", ["scientist", "engineer", "administrator", "genius"])
def test_cloning_vat_makes_a_tired_copy_of_its_worker(worker):
    table, me = owning("cloning_vat", **goods(f"1 {worker}"))
    table.use("cloning_vat")
    assert me.goods == goods(f"1 tired {worker}")
    table.next_era()
    assert me.goods == goods(f"2 tired {worker}")


def test_continuum_stabilizer_retrieves_up_to_three_warp_tiles():
    table = Table(era=3)
    table.give(warps={"gold": 1, "water": 1, "uranium": 2, "exosuit": 3})
    me = build(table, "continuum_stabilizer", "square_time_travel", "2 G, 2 T")
    for tile in ("gold", "water", "exosuit"):
        assert "skip" in table.legal
        table.play(f"retrieve {tile}")
    assert (me.warps, me.time_travel) == ({"uranium": 2}, 0)
    assert "pass" in table.legal


@covers("ruling 11", "ruling 55")
@pytest.mark.parametrize(
    ("deal", "gain"), [("genius", "1 genius"), ("neutronium", "1 N"), ("core", "1 E")]
)
def test_dark_matter_converter_turns_a_worker_into_something_else(deal, gain):
    table, me = owning("dark_matter_converter")
    assert "use dark matter converter" not in table.legal
    table.give(scientists=1, tired_engineers=1)
    table.play("use dark matter converter")
    table.answer("lose tired engineer", f"dark matter converter: {deal}")
    assert me.goods == goods(f"1 scientist, {gain}")


@covers("ruling 17")
def test_exocrawler_places_on_the_main_board_and_keeps_the_turn():
    table, me = owning("exocrawler", Table(others_pass=False), scientists=2, buildings=[201])
    assert "use exocrawler" not in table.legal
    table.give(exosuits=1, water=1)
    table.play("use exocrawler")
    assert not table.options("use")
    table.play("research middle with scientist", "set warfare")
    assert (me.goods, table.game.seat) == (goods("1 scientist"), 0)
    table.use(201)
    assert table.game.seat == 1


@covers("ruling 13")
def test_grand_reservoir_saves_one_water_in_each_turn():
    table, me = owning("grand_reservoir", buildings=[202, 215, 214], engineers=2, water=3)
    table.use(215, None, "take gold")
    assert me.water == 3
    table.use(202)
    assert me.water == 2
    table.use(214)
    assert me.water == 0


@covers("ruling 13")
def test_grand_reservoir_counts_a_hex_and_its_construction_as_one_cost():
    table, me = owning("grand_reservoir", scientists=1, exosuits=1, **goods("1 U, 2 T, 1 W"))
    table.offer(building=413)
    table.play("construct middle with scientist", "build 413")
    assert me.goods == {}


@covers("ruling 13")
def test_grand_reservoir_applies_after_supply_is_halved():
    table, me = owning("grand_reservoir", buildings=[311], morale=4, scientists=1, water=5)
    table.use("supply")
    assert me.water == 5 - (3 - 1)


@covers("ruling 13")
def test_grand_reservoir_helps_neither_trades_nor_warps():
    table, me = owning("grand_reservoir", Table(era=2), buildings=[101], scientists=2, exosuits=1)
    table.give(water=6, warps={"water": 1})
    table.play("trade with scientist", "trade: water for core", "use 101", "repay water")
    assert me.water == 1
    table.go_to("warp")
    table.play("warp engineer", "warp nothing")
    assert me.water == 1 + 6 - 1


def test_grand_reservoir_does_not_help_in_clean_up():
    table, me = owning("grand_reservoir", Table.led_by("cornella"), water=3)
    table.play("pass", "cornella: research", "set warfare")
    assert me.water == 0


@covers("ruling 20")
def test_neutronium_research_center_researches_twice_whoever_built_it(table):
    me = table.give(engineers=1, exosuits=1, tired_scientists=1, neutronium=2, titanium=2)
    table.give(breakthroughs=["triangle_technology"])
    table.offer(superproject="neutronium_research_center")
    table.play("construct upper with engineer", "build neutronium research center")
    table.play("place superproject on lab 1")
    table.play("set circle", "icon die warfare", "set square", "icon die society")
    assert me.breakthroughs == ["circle_warfare", "square_society"]
    assert "pass" in table.legal


@covers("ruling 53")
@pytest.mark.parametrize(
    ("worker", "actions"),
    [
        ("scientist", {"construct", "research"}),
        ("engineer", {"construct", "recruit"}),
        ("administrator", {"recruit"}),
        ("genius", {"construct", "recruit", "research"}),
    ],
)
def test_outback_conditioner_offers_the_capital_actions_that_its_worker_may_take(worker, actions):
    table, me = owning("outback_conditioner", **goods(f"2 W, 2 T, 1 {worker}"))
    table.use("outback_conditioner")
    assert table.legal == {"skip", *(f"choose {action}" for action in actions)}
    assert me.water == 0


def test_outback_conditioner_keeps_the_engineers_discount():
    table, me = owning("outback_conditioner", engineers=1, water=2, titanium=1)
    table.offer(building=305)
    table.use("outback_conditioner", "engineer", "choose construct", "build 305")
    assert (me.goods, me.buildings) == ({}, [305])


def test_particle_collider_exchanges_neutronium_both_ways():
    table, me = owning("particle_collider", neutronium=1)
    table.use("particle_collider", None, "take gold", "take uranium")
    assert me.goods == goods("1 G, 1 U")
    table.go_to("action_rounds")
    table.use("particle_collider")
    table.next_era()
    assert me.goods == goods("1 N, 6 W")


@covers("ruling 16")
def test_quantum_chameleon_copies_any_uncovered_worker_action():
    table, me = owning("quantum_chameleon", buildings=[201], scientists=2, water=2, neutronium=1)
    table.give(anomalies=["lab_3"])
    table.give(1, buildings=[212, 204, 303, 313, 410], superprojects=["cloning_vat"])
    table.cover("factory_2", seat=1)
    assert "use quantum chameleon" not in table.legal
    table.give(geniuses=1)
    table.use(201, "scientist")
    table.use("quantum_chameleon")
    assert table.options("use") == {"201", "212", "410", "cloning vat"}
    table.play("use 410")
    assert (me.water, me.geniuses) == (0, 1)


@pytest.mark.parametrize(
    ("building", "after"),
    [(201, "2 T, 1 genius"), (310, "7 W"), (413, "1 W, 1 VP, 1 tired genius")],
)
def test_quantum_chameleons_genius_is_retrieved_by_the_copied_rule(building, after):
    table, me = owning("quantum_chameleon", geniuses=1)
    table.give(1, buildings=[building])
    table.use("quantum_chameleon")
    table.next_era()
    assert me.goods == goods(after)


@covers("ruling 16")
def test_quantum_chameleon_uses_its_owners_passives():
    table, _ = owning("quantum_chameleon", Table(era=6), geniuses=1, buildings=[401])
    table.give(1, buildings=[101, 402])
    table.use("quantum_chameleon")
    assert table.options("focus") == {"era 4", "era 5"}


def test_copying_a_space_does_not_occupy_it():
    table, _ = owning("quantum_chameleon", geniuses=2, buildings=[201])
    table.use("quantum_chameleon")
    assert table.options("use") == {"201", "force workers"}


@covers("ruling 14")
def test_synthetic_endorphins_make_low_morale_harmless():
    table, me = owning("synthetic_endorphins", morale=0, tired_scientists=1)
    table.use("force_workers")
    assert (me.scientists, me.score["morale"]) == (1, 0)
    assert table.give(morale=5).score["morale"] == 4


def test_tectonic_drill_mines_one_more_resource_from_the_supply():
    table, me = owning("tectonic_drill", engineers=1, exosuits=1)
    table.pools(mine=["neutronium", "gold"])
    table.play("mine upper with engineer", "take neutronium")
    assert table.options("take") == {"titanium", "uranium", "gold"}
    table.play("take gold")
    assert (me.goods, sum(table.state.mine_pool)) == (goods("1 N, 1 U, 1 G"), 1)


def test_uranium_cores_power_an_exosuit_for_free():
    table, me = owning("uranium_cores")
    table.use("uranium_cores")
    assert me.goods == goods("1 exosuit")


@covers("ruling 14")
@pytest.mark.parametrize(("morale", "after", "vp"), [(3, 4, 0), (6, 6, 2)])
def test_welfare_society_raises_morale_with_an_administrator(morale, after, vp):
    table, me = owning("welfare_society", morale=morale, water=1, scientists=1, tired_engineers=1)
    assert "use welfare society" not in table.legal
    table.give(administrators=1)
    table.use("welfare_society")
    assert (me.morale, me.vp, me.water, me.tired_engineers) == (after, vp, 0, 1)
    table.next_era()
    assert me.tired_administrators == 1
