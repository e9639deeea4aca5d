"""The eight Leaders."""

import pytest

from tests.table import Table, covers, goods


@covers("haulani", "ruling 17")
def test_haulani_places_on_his_own_board_and_keeps_the_turn():
    table = Table.led_by("haulani", others_pass=False)
    me = table.give(buildings=[201, 202, 303], exosuits=1, water=1)
    assert "use haulani" not in table.legal
    table.give(scientists=2)
    table.play("use haulani")
    assert table.legal == {"use 201", "use 202"}
    table.play("use 202")
    assert (me.goods, table.game.seat) == (goods("3 T, 1 scientist, 1 exosuit"), 0)
    assert not {"use haulani", "use 202"} & table.legal


def test_haulani_may_seal_an_anomaly():
    table = Table.led_by("haulani", others_pass=False)
    me = table.give(anomalies=["lab_1"], scientists=1, water=2, neutronium=1)
    table.play("use haulani")
    assert (me.anomalies, me.goods, table.game.seat) == ([], {}, 0)


@covers("zaida", "ruling 19")
def test_zaida_buys_a_worker_of_this_eras_card_without_its_bonus():
    table = Table.led_by("zaida")
    me = table.give(water=2)
    table.state.recruit_card = 9  # two Engineers and two Geniuses
    table.pools(recruit=[])
    table.play("pass")
    assert table.legal == {"zaida: recruit", "skip"}
    table.play("zaida: recruit")
    assert table.legal == {"recruit engineer", "recruit genius"}
    table.play("recruit engineer")
    assert me.goods == goods("1 engineer")


@covers("wolfe", "ruling 18")
@pytest.mark.parametrize(
    ("first", "other", "after"), [("sell", "buy", "1 E, 10 W"), ("buy", "sell", "5 E, 2 W")]
)
def test_wolfe_exchanges_cores_and_water_in_one_direction(first, other, after):
    table = Table.led_by("wolfe")
    table.go_to("power_up")
    me = table.give(cores=3, water=6)
    table.play(*[f"{first} energy core"] * 2)
    assert me.goods == goods(after)
    assert f"{first} energy core" in table.legal
    assert f"{other} energy core" not in table.legal


@covers("ruling 18")
def test_wolfe_powers_up_with_a_bought_core_and_spends_his_income_on_more():
    table = Table.led_by("wolfe")
    table.go_to("power_up")
    me = table.give(water=2)
    table.play("buy energy core", *["power up exosuit"] * 3, "power up exosuit with energy core")
    table.play("buy energy core")
    assert me.goods == goods("4 exosuits, 1 E")


@covers("samira")
@pytest.mark.parametrize(
    ("moves", "after"),
    [(["skip"], "1 G, 2 W"), (["samira: buy resource", "take uranium"], "1 G, 1 U")],
)
def test_samira_finds_a_random_resource_and_may_buy_another(moves, after):
    table = Table.led_by("samira")
    me = table.give(water=2)
    table.play("pass", settle=False)
    assert table.odds == {f"draw {name}": 1 / 3 for name in ("titanium", "uranium", "gold")}
    table.play("draw gold", *moves)
    assert me.goods == goods(after)


@covers("valerian")
def test_valerians_scientists_are_placed_and_retrieved_as_geniuses():
    table = Table.led_by("valerian")
    me = table.give(buildings=[410], scientists=4, exosuits=3, titanium=1, water=2)
    table.pools(recruit=["genius", "engineer"], mine=["uranium"])
    table.offer(building=305)
    table.play("construct upper with scientist", "build 305", "mine upper with scientist")
    table.play("recruit upper with scientist", "recruit genius", "recruit bonus: vp")
    table.use(410, "scientist")
    table.next_era()
    assert me.goods == goods("2 U, 1 VP, 2 geniuses, 2 scientists, 2 tired scientists")


@covers("ruling 9")
def test_valerians_scientist_is_cloned_as_a_scientist_and_repays_no_other_worker():
    table = Table.led_by("valerian", era=2)
    me = table.give(superprojects=["cloning_vat"], buildings=[101], scientists=3)
    table.give(warps={"engineer": 1})
    table.play("use cloning vat", "use 101")
    assert me.goods == goods("1 scientist, 1 tired scientist")
    assert not table.options("repay")


@covers("cornella", "ruling 19", "ruling 20")
@pytest.mark.parametrize("era", [1, 7])
def test_cornella_researches_in_clean_up_with_no_worker(era):
    table = Table.led_by("cornella", era)
    me = table.give(water=3)
    table.play("pass", "cornella: research", "set circle", "icon die warfare")
    assert (me.goods, me.breakthroughs) == ({}, ["circle_warfare"])


@covers("ruling 19")
def test_clean_up_abilities_resolve_in_turn_order_before_workers_return():
    table = Table(leaders=("zaida", "cornella"))
    me = table.give(engineers=1, exosuits=1)
    table.give(1, water=3)
    table.state.first_player = 1
    table.play("purify water with engineer", "pass")
    assert table.game.seat == 1
    table.play("skip")
    assert ("zaida: recruit" in table.legal, me.tired_engineers) == (True, 0)


@covers("caratacus")
@pytest.mark.parametrize(
    ("deal", "after"), [("take water", "4 W, 2 paradoxes"), ("return paradox", "")]
)
def test_caratacus_trades_paradoxes_for_water_as_a_free_action(deal, after):
    table = Table.led_by("caratacus", others_pass=False)
    me = table.give(water=2, paradoxes=1)
    table.use("caratacus", None, f"caratacus: {deal}")
    assert (me.goods, table.game.seat) == (goods(after), 0)
    assert "use caratacus" not in table.legal


@covers("ruling 53")
def test_caratacus_cannot_return_a_paradox_that_he_does_not_have():
    table = Table.led_by("caratacus")
    me = table.give(water=2)
    table.use("caratacus")
    assert me.goods == goods("4 W, 1 paradox")


@covers("amena")
@pytest.mark.parametrize("side", "AB")
def test_amena_loses_no_slots_in_the_impact(side):
    table = Table.led_by("amena", era=4, board_side=side)
    table.go_to("warp")
    assert table.seat().water == 6
