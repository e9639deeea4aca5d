"""The Power up phase on every Player board."""

import pytest

from tests.table import Table, covers, goods

FREE, CORE = "power up exosuit", "power up exosuit with energy core"
WATER, GOLD = "power up exosuit with water", "power up exosuit with gold"
FINISH = "finish powering up"


def powering(path, era, held):
    table = Table.side_b(path, era - 1) if path else Table(era=era - 1)
    table.go_to("power_up")
    return table, table.give(**goods(held))


@pytest.mark.parametrize(
    ("path", "era", "held", "moves", "after"),
    [
        (None, 2, "4 E", [FINISH], "4 E, 6 W"),
        (None, 2, "", [FREE] * 3, "3 exosuits, 3 W"),
        (None, 2, "4 E", [FREE] * 3 + [CORE, FINISH], "4 exosuits, 3 E, 2 W"),
        (None, 2, "4 E", [FREE] * 3 + [CORE] * 3, "6 exosuits, 1 E"),
        (None, 5, "4 E", [FINISH], "4 E, 4 W"),
        (None, 5, "4 E", [FREE] + [CORE] * 3, "4 exosuits, 1 E"),
        ("harmony", 2, "", [FINISH], "12 W"),
        ("harmony", 2, "9 W", [FREE] * 3 + [WATER] * 2, "5 exosuits, 5 W"),
        ("harmony", 2, "3 E", [FREE] * 3 + [CORE] * 3, "6 exosuits"),
        ("harmony", 5, "", [FINISH], "6 W"),
        ("harmony", 5, "3 E, 3 W", [FREE, WATER, CORE], "3 exosuits, 2 E"),
        ("dominance", 2, "", [FINISH], ""),
        ("dominance", 2, "4 E", [FREE] * 3 + [CORE] * 3, "6 exosuits, 1 E"),
        ("dominance", 5, "1 E", [FREE, CORE], "2 exosuits"),
        ("progress", 2, "3 G, 1 E", [FREE] * 3 + [GOLD, GOLD, CORE], "6 exosuits, 1 G"),
        ("progress", 5, "1 G, 1 N", [FREE, GOLD], "2 exosuits, 1 N, 2 W"),
        ("salvation", 2, "", [FREE] * 2, "2 exosuits, 4 W"),
        ("salvation", 2, "3 G, 3 E", [FREE, FREE, GOLD, GOLD, CORE, CORE], "6 exosuits, 1 G, 1 E"),
        ("salvation", 5, "3 G, 3 E", [FREE, FREE, GOLD, CORE], "4 exosuits, 2 G, 2 E"),
    ],
)
def test_slots_have_their_price_and_empty_ones_give_water(path, era, held, moves, after):
    table, me = powering(path, era, held)
    table.play(*moves)
    assert table.game.seat == 1
    assert me.goods == goods(after)


@covers("ruling 63")
def test_a_core_fills_the_slot_that_takes_nothing_else_first():
    table, me = powering("harmony", 2, "1 E, 6 W")
    table.play(FREE, FREE, FREE, CORE, WATER, WATER)
    assert me.goods == goods("6 exosuits")


def test_players_power_up_clockwise_from_the_first_player():
    table = Table(3)
    table.state.first_player = 2
    table.go_to("power_up")
    for seat in (2, 0, 1):
        assert table.game.seat == seat
        table.play(FINISH)
