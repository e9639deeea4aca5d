"""The Impact and the Collapsing Capital tiles."""

import pytest

from anachrony_env.rules import names
from tests.table import Table, covers, goods

ACTIONS = ("construct", "recruit", "research")
EVERYONE = ["scientist", "engineer", "administrator", "genius"]


def on_tile(tile, worker, held="", **holdings):
    """Seat 0 has just placed a Worker on a Collapsing Capital tile."""
    table = Table(era=5)
    action = tile.split("_")[0]
    me = table.give(exosuits=1, **goods(f"1 {worker}"), **goods(held), **holdings)
    table.collapsing(**{f"{action}_middle": tile})
    table.offer(building=305, secondary=306, superproject="exocrawler")
    table.offer(building=101)
    table.offer(building=201)
    table.pools(recruit=EVERYONE)
    table.play(f"{action} middle with {worker}")
    return table, me


@pytest.mark.parametrize(("players", "count"), [(2, 2), (3, 2), (4, 3)])
def test_the_impact_after_the_fourth_era_lays_tiles_on_the_capital(players, count):
    table = Table(players, era=4)
    assert not table.state.impacted
    assert all(space.collapsing < 0 for space in table.state.hexes)
    table.next_era()
    for action in ACTIONS:
        laid = [table.hex(f"{action}_{name}").collapsing for name in ("upper", "middle", "lower")]
        tiles = {names.COLLAPSING_TILES[tile] for tile in laid if tile >= 0}
        assert len(tiles) == count
        assert all(tile.startswith(action) for tile in tiles)


def test_a_used_tile_is_flipped_for_the_rest_of_the_game():
    table, _ = on_tile("research_vp", "scientist")
    table.play("set warfare")
    table.go_to("action_rounds")
    table.give(scientists=1, exosuits=1)
    assert table.options("research") == {"upper with scientist"}


@pytest.mark.parametrize(("left_open", "over"), [(0, True), (1, False)])
def test_the_game_ends_with_the_era_in_which_the_last_tile_is_flipped(left_open, over):
    table = Table(era=5)
    hexes = [f"{action}_{name}" for action in ACTIONS for name in ("upper", "middle")]
    table.occupy(*hexes[left_open:])
    assert not table.game.is_over
    table.play("pass")
    assert table.game.is_over == over


def test_a_full_capital_before_the_impact_does_not_end_the_game():
    table = Table(era=4)
    table.occupy(*(f"{action}_{name}" for action in ACTIONS for name in ("upper", "middle")))
    table.go_to("action_rounds")
    table.give(scientists=1, exosuits=1)
    assert table.options("research") == {"upper with scientist", "middle with scientist"}


@covers("construct_discount", "ruling 7")
def test_a_tile_takes_off_a_resource_of_choice_and_replaces_the_hexs_water():
    table, me = on_tile("construct_discount", "scientist", "2 T, 1 G")
    table.play("build 201", "discount titanium")
    assert me.goods == goods("1 T")


@covers("construct_neutronium_discount")
def test_a_tile_takes_off_one_neutronium():
    table, me = on_tile("construct_neutronium_discount", "scientist", "2 T, 1 W")
    table.play("build 101")
    assert (me.goods, me.buildings) == ({}, [101])


@covers("construct_spot_vp")
@pytest.mark.parametrize(("built", "vp"), [([], 1), ([307], 2), ([307, 308], 3)])
def test_a_tile_scores_the_spot_that_is_built_on(built, vp):
    table, me = on_tile("construct_spot_vp", "scientist", "2 T, 1 U, 1 G, 2 W", buildings=built)
    table.play("build 305")
    assert me.vp == vp


@covers("construct_superproject_vp")
@pytest.mark.parametrize(
    ("tile", "moves", "vp"),
    [
        ("construct_superproject_vp", ["build exocrawler", "place superproject on lab 1"], 2),
        ("construct_superproject_vp", ["build 305"], 0),
        ("construct_spot_vp", ["build exocrawler", "place superproject on lab 1"], 0),
    ],
)
def test_only_its_own_tile_scores_a_superproject(tile, moves, vp):
    table, me = on_tile(tile, "scientist", "2 U, 3 T", breakthroughs=["triangle_warfare"])
    table.play(*moves)
    assert me.vp == vp


@covers("construct_again", "ruling 7")
def test_a_tile_allows_one_more_construct_with_the_same_workers_benefit():
    table, me = on_tile("construct_again", "engineer", "3 T, 2 G, 2 W")
    table.play("build 305")
    assert "skip" in table.legal
    table.play("build 201")
    assert (me.goods, me.buildings) == (goods("1 T, 1 G, 2 W"), [201, 305])
    assert "pass" in table.legal


@covers("recruit_double_bonus")
@pytest.mark.parametrize(
    ("moves", "after"),
    [
        (["recruit scientist"], "1 scientist, 4 W"),
        (["recruit genius", "recruit bonus: core", "recruit bonus: vp"], "1 genius, 1 E, 1 VP"),
    ],
)
def test_a_tile_gives_the_recruit_bonus_twice(moves, after):
    table, me = on_tile("recruit_double_bonus", "administrator")
    table.play(*moves)
    assert me.goods == goods(after)


@covers("recruit_exosuit")
def test_a_tile_adds_a_powered_exosuit_to_the_recruit():
    table, me = on_tile("recruit_exosuit", "engineer")
    table.play("recruit engineer")
    assert me.goods == goods("1 engineer, 1 E, 1 exosuit")


@covers("recruit_morale", "ruling 14")
@pytest.mark.parametrize(("morale", "after", "vp"), [(3, 4, 0), (6, 6, 2)])
def test_a_tile_adds_morale_to_the_recruit(morale, after, vp):
    table, me = on_tile("recruit_morale", "engineer", morale=morale)
    table.play("recruit engineer")
    assert (me.morale, me.vp) == (after, vp)


@covers("recruit_activate")
def test_a_tile_wakes_the_tired_after_the_recruit():
    table, me = on_tile("recruit_activate", "engineer", "2 tired scientists")
    table.play("recruit engineer")
    assert (me.goods, me.morale) == (goods("1 engineer, 1 E, 2 scientists"), 3)


@covers("recruit_again", "ruling 7")
def test_a_tile_allows_one_more_recruit_with_the_same_workers_limit():
    table, me = on_tile("recruit_again", "engineer")
    table.play("recruit engineer")
    assert table.legal == {"recruit scientist", "recruit administrator", "skip"}
    table.play("recruit scientist")
    assert me.goods == goods("1 engineer, 1 E, 1 scientist, 2 W")
    assert "pass" in table.legal


@covers("research_set_die")
def test_a_tile_sets_both_research_dice_for_free():
    table, me = on_tile("research_set_die", "scientist", "1 W", buildings=[411])
    table.play("take square society")
    assert (me.breakthroughs, me.water) == (["square_society"], 1)


@covers("research_vp")
def test_a_tile_adds_two_vp_to_the_research():
    table, me = on_tile("research_vp", "scientist")
    table.play("set warfare")
    assert (len(me.breakthroughs), me.vp) == (1, 2)


@covers("research_superproject", "ruling 9")
@pytest.mark.parametrize(("worker", "left"), [("scientist", ""), ("genius", "1 T")])
def test_a_tile_adds_a_superproject_on_which_a_genius_is_an_engineer(worker, left):
    table, me = on_tile("research_superproject", worker, "2 U, 3 T")
    table.play("set triangle", "icon die warfare")
    assert table.legal == {"build exocrawler", "skip"}
    table.play("build exocrawler", "place superproject on lab 1")
    assert me.goods == goods(left)


@covers("research_paradoxes")
@pytest.mark.parametrize(("held", "left"), [(1, 0), (2, 0), (3, 1)])
def test_a_tile_returns_up_to_two_paradoxes(held, left):
    table, me = on_tile("research_paradoxes", "scientist", paradoxes=held, buildings=[405])
    table.play("set warfare")
    while "accept" in table.legal:
        table.play("accept")
    assert me.paradoxes == left


def test_returning_only_one_of_two_paradoxes_is_allowed():
    table, me = on_tile("research_paradoxes", "scientist", paradoxes=2)
    table.play("set warfare", "accept", "skip")
    assert me.paradoxes == 1


@covers("research_again")
def test_a_tile_allows_one_more_research():
    table, me = on_tile("research_again", "scientist")
    table.play("set warfare")
    assert "skip" in table.legal
    table.play("set society")
    assert len(me.breakthroughs) == 2
    assert "pass" in table.legal
