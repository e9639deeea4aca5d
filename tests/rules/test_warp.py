"""The Warp phase."""

import pytest

from tests.table import Table, covers, goods


def warping(era=2, **holdings):
    table = Table(era=era - 1)
    table.go_to("warp")
    return table, table.give(**{"water": 0} | holdings)


@pytest.mark.parametrize(
    ("tiles", "water", "after"),
    [
        ("nothing", 0, ""),
        ("titanium and uranium", 0, "1 T, 1 U"),
        ("gold and neutronium", 0, "1 G, 1 N"),
        ("water and exosuit", 0, "2 W, 1 exosuit"),
        ("scientist and engineer", 2, "1 scientist, 1 engineer"),
        ("administrator", 2, "1 administrator, 1 W"),
        ("water and engineer", 0, "1 engineer, 1 W"),
    ],
)
@covers("ruling 25")
def test_warp_tiles_bring_their_assets_and_lie_on_the_present_era(tiles, water, after):
    table, me = warping(water=water)
    table.play(f"warp {tiles}", "warp nothing")
    assert me.goods == goods(after)
    assert me.warps == {tile: 2 for tile in tiles.split(" and ") if tile != "nothing"}


def test_any_two_of_the_nine_tiles_may_be_chosen():
    table, _ = warping(water=2)
    assert len(table.legal) == 1 + 9 + 36


@covers("ruling 25")
def test_a_worker_cannot_be_chosen_without_its_water():
    table, _ = warping()
    assert {move for move in table.legal if "scientist" in move} == {"warp water and scientist"}
    table.give(water=1)
    assert "warp gold and scientist" in table.legal
    assert "warp scientist and engineer" not in table.legal


def test_a_tile_on_the_timeline_cannot_be_chosen_again():
    table, _ = warping(warps={"gold": 1})
    assert not any("gold" in move for move in table.legal)


def test_choices_are_revealed_together():
    table, me = warping()
    table.play("warp gold")
    assert (me.goods, me.warps, table.game.seat) == ({}, {}, 1)


@covers("ruling 15")
def test_the_exosuit_tile_needs_an_exosuit_to_power():
    table, _ = warping(exosuits=6)
    assert not any("exosuit" in move for move in table.legal)


def test_a_warped_exosuit_may_stand_on_a_slot_lost_to_the_impact():
    table, me = warping(era=5, exosuits=4)
    table.play("warp exosuit", "warp nothing")
    assert me.exosuits == 5
