"""The Construct Action: spots, stacks and Superprojects."""

import pytest

from anachrony_env.rules import names
from tests.table import Table, case, covers, goods

SPOT_COSTS = {
    100: ["1 N, 2 T, 1 W", "1 N, 1 G, 2 T, 2 W", "2 N, 2 T, 2 W"],
    200: ["1 G, 2 T", "1 G, 2 T, 2 W", "2 G, 2 T, 2 W"],
    300: ["2 T", "1 U, 2 T, 1 W", "1 U, 1 G, 2 T, 2 W"],
    400: ["1 U, 2 T, 1 W", "1 U, 2 T, 2 W", "2 U, 1 G, 2 T, 2 W"],
}
SIDE_B_COSTS = {
    "harmony": {(200, 0): "1 G, 2 T, 1 W", (300, 0): "2 T, 1 W"},
    "dominance": {(100, 1): "1 N, 2 T, 2 W", (200, 2): "1 G, 2 T, 2 W", (300, 1): "2 T, 1 W"},
    "progress": {(100, 0): "1 N, 1 G, 2 T, 1 W", (300, 0): "1 U, 2 T"},
    "salvation": {(100, 1): "1 N, 2 T, 2 W", (400, 2): "1 N, 2 T, 2 W"},
}
TWO_SHAPES = ["circle_society", "square_society"]


@pytest.mark.parametrize("path", [None, *SIDE_B_COSTS])
@pytest.mark.parametrize("row", SPOT_COSTS)
@pytest.mark.parametrize("column", range(3))
def test_a_building_goes_on_the_leftmost_spot_of_its_row_at_that_spots_cost(path, row, column):
    table = Table.side_b(path) if path else Table()
    cost = SIDE_B_COSTS.get(path, {}).get((row, column), SPOT_COSTS[row][column])
    built = [row + 3, row + 4][:column]
    me = table.give(buildings=built, scientists=1, exosuits=1, **goods(cost))
    table.offer(building=row + 7)
    table.play("construct upper with scientist", f"build {row + 7}")
    assert me.goods == {}
    assert me.spots[names.SPOTS[(row // 100 - 1) * 3 + column]] == row + 7


@covers("ruling 9")
@pytest.mark.parametrize(("worker", "left"), [("engineer", 1), ("genius", 1), ("scientist", 0)])
def test_an_engineer_builds_for_one_titanium_less(table, worker, left):
    me = table.give(titanium=2, exosuits=1, **goods(f"1 {worker}"))
    table.offer(building=305)
    table.play(f"construct upper with {worker}", "build 305")
    assert (me.buildings, me.titanium) == ([305], left)


def test_an_administrator_cannot_construct(table):
    table.give(titanium=2, administrators=1, exosuits=1)
    assert not table.options("construct")


@covers("ruling 1")
def test_the_hex_and_the_building_must_be_payable_together(table):
    table.give(buildings=[305], scientists=1, exosuits=1, **goods("1 U, 2 T, 1 W"))
    assert table.options("construct") == {"upper with scientist"}
    table.give(water=0)
    assert not table.options("construct")


def test_a_full_row_takes_no_more_buildings(table):
    table.give(buildings=[305, 306, 307], scientists=1, exosuits=1, **goods("9 T, 9 U, 9 G, 9 W"))
    table.play("construct upper with scientist")
    assert {building[0] for building in table.options("build")} == {"2", "4"}


def test_the_next_building_of_the_primary_stack_is_available_at_once(table):
    table.give(titanium=4, uranium=1, water=2, scientists=2, exosuits=2)
    table.offer(building=305, secondary=306)
    table.play("construct upper with scientist", "build 305", settle=False)
    revealed = min(table.options("reveal"))
    table.play(f"reveal {revealed}", "construct middle with scientist")
    assert {name for name in table.options("build") if name.startswith("3")} == {"306", revealed}


def test_building_from_the_secondary_stack_uncovers_the_one_beneath(table):
    table.offer(building=305, secondary=306)
    table.go_to("action_rounds")
    table.give(titanium=4, uranium=1, water=2, scientists=2, exosuits=2)
    table.play("construct upper with scientist")
    assert "306" not in table.options("build")
    table.play("build 305", "pass", "construct middle with scientist")
    assert "306" in table.options("build")


SUPERPROJECTS = pytest.mark.parametrize(
    ("name", "vp", "cost", "exact", "shapes"),
    [
        case("anti_gravity_field", 6, "4 T, 1 engineer", "circle_technology", "triangle square"),
        case("archive_of_the_eras", 5, "1 N, 2 G, 2 T", "triangle_time_travel", "circle square"),
        case("cloning_vat", 6, "2 U, 2 T, 4 W", None, "triangle triangle"),
        case("continuum_stabilizer", 6, "2 G, 2 T", "square_time_travel", "circle triangle"),
        case("dark_matter_converter", 6, "2 G, 2 T, 2 W", "triangle_genetics", "circle square"),
        case("exocrawler", 6, "2 U, 3 T", "triangle_warfare", "circle square"),
        case(
            "grand_reservoir", 6, "2 U, 2 T, 2 W, 1 engineer", "square_society", "circle triangle"
        ),
        case(
            "neutronium_research_center",
            8,
            "2 N, 3 T, 1 tired scientist",
            "triangle_technology",
            "circle square",
        ),
        case("outback_conditioner", 4, "2 U, 2 G, 2 T", "square_genetics", "circle triangle"),
        case("particle_collider", 7, "1 U, 1 G, 2 T, 2 W", "square_technology", "circle triangle"),
        case("quantum_chameleon", 5, "1 N, 1 U, 1 G, 1 T", None, "square square"),
        case("rescue_pods", 5, "2 T, 3 W, 1 E", "circle_society", "triangle square"),
        case(
            "synthetic_endorphins",
            5,
            "3 T, 3 W, 1 tired scientist",
            "circle_genetics",
            "triangle square",
        ),
        case(
            "tectonic_drill", 6, "1 G, 3 T, 1 tired engineer", "square_warfare", "circle triangle"
        ),
        case("temporal_tourism", 6, "1 N, 3 T, 3 W", "circle_time_travel", "triangle square"),
        # Its own ability adds 3 to its printed 3.
        case("the_ultimate_plan", 6, "1 U, 1 G, 2 T, 1 tired scientist", None, "circle circle"),
        case(
            "uranium_cores", 5, "3 U, 1 T, 1 tired scientist", "circle_warfare", "triangle square"
        ),
        case("welfare_society", 6, "2 G, 2 T, 4 W", "triangle_society", "circle square"),
    ],
)


def may_build(name, breakthroughs, amounts):
    """A table with one Scientist, two free Lab spots, and only this tile on offer."""
    table = Table()
    table.give(buildings=[101, 102, 103, 201, 202, 203, 305, 306, 307, 413])
    table.give(breakthroughs=breakthroughs, scientists=1, exosuits=1, **amounts)
    table.offer(superproject=name)
    for stacks in table.state.stacks:
        stacks.primary, stacks.secondary_count = -1, 0
    table.game.refresh()
    return table


@SUPERPROJECTS
def test_a_superproject_costs_its_assets_and_breakthroughs(name, vp, cost, exact, shapes):
    pair = [f"{shape}_warfare" for shape in shapes.split()]
    for breakthroughs in [pair, [exact]] if exact else [pair]:
        table = may_build(name, breakthroughs, goods(cost))
        table.play("construct upper with scientist")
        table.next_era()
        me = table.seat()
        assert (me.spots["lab_2"], me.spots["lab_3"]) == (name, name)
        assert (me.goods, me.breakthroughs) == (goods("1 tired scientist"), [])
        assert me.score["superprojects"] == vp


@SUPERPROJECTS
def test_a_superproject_needs_every_part_of_its_cost(name, vp, cost, exact, shapes):
    pair = [f"{shape}_warfare" for shape in shapes.split()]
    assert not may_build(name, pair[:1], goods(cost)).options("construct")
    for asset, amount in goods(cost).items():
        assert not may_build(name, pair, goods(cost) | {asset: amount - 1}).options("construct")


def test_a_genius_does_not_pay_for_another_worker():
    table = may_build("uranium_cores", ["circle_warfare"], goods("3 U, 1 T, 1 tired genius"))
    assert not table.options("construct")


def test_the_worker_who_builds_cannot_also_be_paid():
    assert not may_build("uranium_cores", ["circle_warfare"], goods("3 U, 1 T")).options(
        "construct"
    )


@covers("ruling 11")
def test_a_worker_cost_is_paid_from_either_column():
    amounts = goods("4 T, 1 engineer, 1 tired engineer")
    table = may_build("anti_gravity_field", ["circle_technology"], amounts)
    table.play("construct upper with scientist")
    assert table.legal == {"lose active engineer", "lose tired engineer"}
    table.play("lose tired engineer")
    assert table.seat().goods == goods("1 engineer")


@covers("ruling 20")
def test_the_player_picks_the_breakthroughs_and_they_return_to_the_supply():
    held = ["triangle_warfare", "circle_society", "square_society", "square_genetics"]
    table = may_build("exocrawler", held, goods("2 U, 3 T"))
    table.play("construct upper with scientist")
    assert "spend triangle warfare" in table.legal
    table.answer("spend circle society", "spend square genetics")
    assert table.seat().breakthroughs == ["triangle_warfare", "square_society"]
    assert sum(table.state.breakthrough_supply) == 43


def start_exocrawler(table, **board):
    me = table.give(scientists=1, exosuits=1, uranium=2, titanium=3, **board)
    table.give(breakthroughs=["triangle_warfare"])
    table.offer(superproject="exocrawler")
    table.play("construct upper with scientist", "build exocrawler")
    return me


def test_a_superproject_takes_the_leftmost_free_pair_in_a_row_of_choice(table):
    me = start_exocrawler(table, buildings=[101, 413])
    assert table.options("place superproject on") == {"factory 1", "life support 1"}
    table.play("place superproject on factory 1")
    assert me.spots["factory_1"] == me.spots["factory_2"] == "exocrawler"
    assert table.state.superprojects[0] == -1


@covers("ruling 58")
def test_dominance_b_builds_a_superproject_on_any_pair_in_a_row():
    table = Table.side_b("dominance")
    start_exocrawler(table, buildings=[101, 102, 201, 413, 414])
    pairs = {"factory 2", "life support 1", "life support 2"}
    assert table.options("place superproject on") == pairs


def test_a_superproject_needs_two_adjacent_free_spots(table):
    table.give(anomalies=["power_plant_2", "factory_2", "life_support_2", "lab_2"])
    table.give(scientists=1, exosuits=1, uranium=2, titanium=3, breakthroughs=["triangle_warfare"])
    table.offer(superproject="exocrawler")
    table.play("construct upper with scientist")
    assert "build exocrawler" not in table.legal


def test_only_the_superproject_in_focus_can_be_built():
    table = Table(era=2)
    table.give(buildings=[101], scientists=3, exosuits=2, breakthroughs=TWO_SHAPES)
    table.give(**goods("9 T, 9 U, 9 G, 9 W"))
    for era, name in enumerate(["exocrawler", "welfare_society", "dark_matter_converter"], 1):
        table.offer(superproject=name, era=era)
    table.play("construct upper with scientist")
    assert {name for name in table.options("build") if not name.isdigit()} == {"welfare society"}
    table.play(min(table.legal), "use 101", "construct middle with scientist")
    assert {name for name in table.options("build") if not name.isdigit()} == {"exocrawler"}


def test_a_building_after_a_superproject_pays_for_the_third_spot(table):
    me = table.give(superprojects=["exocrawler"], scientists=1, exosuits=1)
    table.give(**goods("2 N, 2 T, 2 W"))
    table.offer(building=101)
    table.play("construct upper with scientist", "build 101")
    assert (me.spots["power_plant_3"], me.goods) == (101, {})


@covers("ruling 12")
def test_discounts_stack_on_a_superproject():
    table = Table(era=5)
    me = table.give(superprojects=["anti_gravity_field"], engineers=1, exosuits=1, titanium=2)
    table.give(breakthroughs=["triangle_warfare"])
    table.offer(superproject="exocrawler")
    table.collapsing(construct_upper="construct_discount")
    table.play("construct upper with engineer", "build exocrawler", "place superproject on lab 1")
    assert (me.goods, me.spots["lab_1"]) == ({}, "exocrawler")


@covers("ruling 12")
def test_no_cost_goes_below_zero():
    table = Table(era=5)
    me = table.give(superprojects=["anti_gravity_field"], engineers=1, exosuits=1)
    table.offer(building=305)
    table.collapsing(construct_upper="construct_discount")
    table.play("construct upper with engineer", "build 305")
    assert (me.goods, me.buildings) == ({}, [305])
