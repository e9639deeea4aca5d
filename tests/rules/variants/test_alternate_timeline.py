"""The Alternate Timeline: its tiles, the order of placing, and each bonus and penalty."""

import pytest

from anachrony_env.rules.names import Phase
from tests.rules.modules.module_tables import changes, holdings
from tests.table import Table, covers

VP, COPY = {"vp": 1}, {"gold": 2}
INSPIRING, GRIM = {"morale": 1}, {"morale": -1}
STABLE, COLLAPSING = {"paradoxes": -1}, {"paradoxes": 1}
TILES = {
    1: {1: VP, 4: COLLAPSING},
    2: {2: INSPIRING, 3: GRIM},
    3: {1: COLLAPSING, 3: COPY},
    4: {2: COPY, 5: GRIM},
    5: {1: STABLE, 3: COLLAPSING, 6: INSPIRING},
    6: {2: COLLAPSING, 4: VP},
    7: {3: INSPIRING, 5: COLLAPSING},
    8: {1: COPY, 2: COLLAPSING, 6: VP},
    9: {2: STABLE, 4: GRIM},
    10: {1: GRIM, 2: VP, 4: INSPIRING},
    11: {3: VP, 4: COPY, 7: COLLAPSING},
    12: {2: GRIM, 3: STABLE, 5: COPY},
}


def warping(tile, players=2, first=0):
    """Era 2's Warp phase, on a numbered tile, with no Water in anyone's hands."""
    table = Table(players, variants=["alternate_timeline"])
    table.state.first_player = first
    table.state.alternate_timeline.tiles[1] = tile - 1
    table.go_to("warp")
    for seat in range(players):
        table.give(seat, water=0)
    return table


def finish_warping(table):
    table.play_until(lambda: table.state.phase != Phase.WARP)


def test_seven_different_tiles_are_dealt_face_up():
    table = Table.fresh(variants=["alternate_timeline"])
    table.go_to("power_up", era=1)
    tiles = set(table.state.alternate_timeline.tiles)
    assert len(tiles) == 7
    assert tiles <= set(range(12))


@covers(*(f"timeline tile {tile}" for tile in TILES))
@pytest.mark.parametrize("tile", TILES)
def test_each_slot_gives_what_its_tile_shows(tile):
    for slot in range(1, 8):
        table = warping(tile, players=4, first=1)
        before = holdings(table.give(paradoxes=1))
        for earlier in range(0, 6, 2):
            count = min(max(slot - 1 - earlier, 0), 2)
            table.play(["warp nothing", "warp gold", "warp titanium and gold"][count])
        table.play("warp gold")
        finish_warping(table)
        assert changes(table.seat(), before) == {"warps": 1, "gold": 1} | TILES[tile].get(slot, {})


@covers("ruling 49")
def test_choices_stay_sealed_until_all_are_made():
    views = []
    for choice in ("warp nothing", "warp gold and water"):
        table = warping(1)
        table.play(choice)
        views.append((table.game.observe(1).tobytes(), table.legal))
    assert views[0] == views[1]


@covers("ruling 49")
@pytest.mark.parametrize(("first", "gold", "water"), [("gold", 2, 2), ("water", 1, 4)])
def test_a_player_orders_their_two_tiles(first, gold, water):
    table = warping(8)
    table.play("warp gold and water", "warp nothing", f"place {first} first")
    me = table.seat()
    assert (me.gold, me.water, me.paradoxes) == (gold, water, 1)


@covers("ruling 69")
def test_choices_are_revealed_in_turn():
    views = []
    for choice in ("warp nothing", "warp uranium"):
        table = warping(8)
        table.play("warp gold and water", choice)
        assert (table.game.seat, table.seat(1).warps) == (0, {})
        views.append(table.game.observe(0).tobytes())
    assert views[0] == views[1]


@covers("ruling 69")
def test_determinize_redraws_only_the_choices_not_yet_revealed():
    table = warping(8, players=3)
    table.play("warp titanium", "warp gold and water", "warp uranium")
    copies = [table.game.determinize(0, seed) for seed in range(12)]
    assert len({copy.state.players[2].sealed_warp for copy in copies}) > 1
    for copy in copies:
        assert copy.observe(0).tobytes() == table.game.observe(0).tobytes()
        while copy.state.phase == Phase.WARP:
            copy.step(copy.legal_actions()[0])
        assert sum(era == 2 for era in copy.state.players[1].warps) == 2


@covers("ruling 49")
def test_a_doubled_worker_costs_one_water():
    table = warping(8)
    me = table.give(water=2)
    table.play("warp engineer", "warp nothing")
    assert (me.engineers, me.water) == (2, 1)


@covers("ruling 49")
def test_water_is_paid_after_both_tiles_are_placed():
    table = warping(4)
    table.play("warp water and engineer", "warp nothing", "place engineer first")
    assert (table.seat().engineers, table.seat().water) == (1, 4 - 1)


def test_a_doubled_exosuit_is_two_exosuits():
    table = warping(8)
    table.play("warp exosuit", "warp nothing")
    assert table.seat().exosuits == 2


def test_a_doubled_tile_is_repaid_with_one_asset():
    table = warping(8)
    table.play("warp gold", "warp nothing")
    table.play_until(lambda: "paradox die 0" in table.legal)
    table.play("paradox die 0")
    table.go_to("action_rounds", era=3)
    me = table.give(buildings=[101], engineers=1)
    table.use(101, "engineer", "repay gold")
    assert (me.gold, me.warps) == (1, {})


@covers("ruling 49", "ruling 26")
def test_a_slot_freed_by_an_anomaly_is_empty_again():
    table = warping(3)
    me = table.give(paradoxes=2)
    table.play("warp gold", "warp gold", "place anomaly on lab 1", "retrieve gold")
    assert (me.gold, me.warps, table.seat(1).paradoxes) == (1, {}, 1)


@covers("ruling 49")
def test_a_worker_whose_tile_an_anomaly_retrieves_still_costs_water():
    table = warping(3)
    me = table.give(paradoxes=2, water=1)
    table.play("warp engineer", "warp nothing", "place anomaly on lab 1", "retrieve engineer")
    assert (me.engineers, me.water) == (1, 0)


@covers("ruling 69", "ruling 14")
def test_the_asset_arrives_before_the_slots_effect():
    table = warping(10)
    me = table.give(morale=0, water=1)
    table.play("warp engineer", "warp nothing")
    assert (me.engineers, me.water) == (0, 0)


def test_a_stable_rift_with_no_paradox_to_remove_does_nothing():
    table = warping(5)
    table.play("warp gold", "warp nothing")
    assert table.seat().paradoxes == 0
