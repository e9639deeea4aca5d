"""Hexes and hex pools; Recruit, Mine Resource, Purify Water and Trade with Nomads."""

import pytest

from tests.table import Table, covers, goods

EVERYONE = ["scientist", "engineer", "administrator", "genius"]


def test_the_main_board_needs_an_active_worker_in_a_powered_exosuit(table):
    table.give(scientists=1)
    assert table.legal == {"pass", "use force workers"}
    table.give(scientists=0, tired_scientists=1, exosuits=1)
    assert table.legal == {"pass", "use force workers"}


@pytest.mark.parametrize("action", ["construct", "recruit", "research"])
@pytest.mark.parametrize("players", [2, 3, 4])
def test_the_lower_capital_hexes_are_for_four_players(action, players):
    table = Table(players)
    table.give(geniuses=1, exosuits=1, titanium=2, water=2)
    hexes = ["upper", "middle", "lower"] if players == 4 else ["upper", "middle"]
    assert table.options(action) == {f"{name} with genius" for name in hexes}


@pytest.mark.parametrize("action", ["construct", "recruit", "research"])
@pytest.mark.parametrize(("name", "water"), [("upper", 0), ("middle", 1), ("lower", 2)])
def test_capital_hexes_cost_more_water_lower_down_and_hold_one_worker(action, name, water):
    table = Table(4)
    me = table.give(geniuses=2, exosuits=2, titanium=4, gold=1, water=5)
    table.offer(building=305)
    table.pools(recruit=["engineer", "administrator"])
    choice = {"construct": "build 305", "recruit": "recruit engineer", "research": "set warfare"}
    table.play(f"{action} {name} with genius", choice[action])
    assert (me.water, me.exosuits) == (5 - water, 1)
    assert len(table.options(action)) >= 2
    assert f"{name} with genius" not in table.options(action)


@pytest.mark.parametrize(
    ("recruit", "choices", "bonus"),
    [
        ("scientist", [], "2 W"),
        ("engineer", [], "1 E"),
        ("administrator", [], "1 VP"),
        ("genius", ["recruit bonus: water"], "2 W"),
        ("genius", ["recruit bonus: core"], "1 E"),
        ("genius", ["recruit bonus: vp"], "1 VP"),
    ],
)
def test_a_recruit_leaves_the_pool_active_and_brings_a_bonus(table, recruit, choices, bonus):
    me = table.give(administrators=1, exosuits=1)
    table.pools(recruit=EVERYONE)
    table.play("recruit upper with administrator", f"recruit {recruit}", *choices)
    assert me.goods == goods(f"1 {recruit}, {bonus}")
    assert list(table.state.recruit_pool) == [int(name != recruit) for name in EVERYONE]


@covers("ruling 9")
@pytest.mark.parametrize(
    ("worker", "offered"),
    [("engineer", EVERYONE[:3]), ("administrator", EVERYONE), ("genius", EVERYONE)],
)
def test_an_engineer_cannot_recruit_a_genius(table, worker, offered):
    table.give(exosuits=1, **goods(f"1 {worker}"))
    table.pools(recruit=EVERYONE)
    table.play(f"recruit upper with {worker}")
    assert table.options("recruit") == set(offered)


@covers("ruling 1")
def test_recruit_needs_somebody_that_this_worker_may_take(table):
    table.give(scientists=1, engineers=1, administrators=1, exosuits=1)
    table.pools(recruit=["genius"])
    assert table.options("recruit") == {"upper with administrator"}
    table.pools(recruit=[])
    assert not table.options("recruit")


@pytest.mark.parametrize(("name", "extra"), [("upper", "U"), ("middle", "G"), ("lower", "T")])
def test_mining_takes_one_from_the_pool_and_the_hexs_own_resource(table, name, extra):
    me = table.give(scientists=2, exosuits=2)
    table.pools(mine=["neutronium", "gold", "gold"])
    table.play(f"mine {name} with scientist")
    assert table.legal == {"take neutronium", "take gold"}
    table.play("take neutronium")
    assert me.goods == goods(f"1 N, 1 {extra}, 1 scientist, 1 exosuit")
    assert list(table.state.mine_pool) == [0, 0, 2, 0]
    assert f"mine {name} with scientist" not in table.legal


@pytest.mark.parametrize(
    ("worker", "column"),
    [("engineer", ""), ("genius", ""), ("scientist", "tired"), ("administrator", "tired")],
)
def test_an_engineer_stays_motivated_in_the_mine(table, worker, column):
    me = table.give(exosuits=1, **goods(f"1 {worker}"))
    table.pools(mine=["uranium"])
    table.play(f"mine upper with {worker}")
    table.next_era()
    assert me.goods == goods(f"2 U, 1 {column} {worker}")


@pytest.mark.parametrize(
    ("worker", "water"), [("scientist", 4), ("genius", 4), ("engineer", 3), ("administrator", 3)]
)
def test_purify_water_is_always_open_and_gives_a_scientist_one_more(table, worker, water):
    me = table.give(exosuits=2, **goods(f"2 {worker}"))
    table.play(*[f"purify water with {worker}"] * 2)
    assert me.goods == {"water": 2 * water}


@covers("ruling 8")
@pytest.mark.parametrize(
    ("deal", "given", "choices", "taken"),
    [
        ("water for core", "3 W", [], "1 E"),
        ("core for water", "1 E", [], "3 W"),
        ("core for neutronium", "1 E", [], "1 N"),
        ("neutronium for core", "1 N", [], "1 E"),
        ("neutronium for resources", "1 N", ["take gold", "take gold"], "2 G"),
        ("resources for neutronium", "2 T", [], "1 N"),
        ("resources for water", "2 U", [], "3 W"),
        ("water for resources", "3 W", ["take titanium", "take uranium"], "1 T, 1 U"),
    ],
)
def test_the_nomads_make_one_exchange(table, deal, given, choices, taken):
    me = table.give(engineers=1, exosuits=1, **goods(given))
    table.play("trade with engineer")
    assert len(table.options("trade:")) == len(table.legal) == 2
    table.play(f"trade: {deal}", *choices)
    assert me.goods == goods(taken)
    assert "pass" in table.legal


@covers("ruling 8")
def test_trading_needs_something_to_trade(table):
    table.give(administrators=1, exosuits=1, water=2, gold=1)
    assert not table.options("trade")


@covers("ruling 8")
@pytest.mark.parametrize("worker", ["administrator", "genius"])
@pytest.mark.parametrize(
    ("second", "left"), [("trade: core for neutronium", "1 N"), ("skip", "1 E")]
)
def test_an_administrator_may_trade_a_second_time(table, worker, second, left):
    me = table.give(exosuits=1, **goods(f"3 W, 1 {worker}"))
    table.play(f"trade with {worker}")
    assert "skip" not in table.legal
    table.play("trade: water for core", second)
    assert me.goods == goods(left)
    assert "pass" in table.legal
