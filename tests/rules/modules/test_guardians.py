"""Guardians of the Council: enlisting, powering up and acting."""

import pytest

from anachrony_env.rules.names import Suit
from tests.rules.modules.module_tables import changes, holdings
from tests.table import Table, covers

PRIVATE_HEX = "guardian hex with guardian"
LEFT, RIGHT = "council left with engineer", "council right with engineer"


def guarded(players=3, **options):
    return Table(players, modules=["guardians"], **options)


def enlisted(seat):
    return seat.record.suits[Suit.GUARDIAN]


def unpowered(table, count):
    table.give(guardians=count)
    return table.give(guardians=0)


@pytest.mark.parametrize(("players", "closed"), [(2, True), (3, False), (4, False)])
def test_two_players_lose_the_right_council_space(players, closed):
    assert guarded(players).hex("council_right").closed == closed


@covers(*(f"guardian {slot}" for slot in range(1, 7)))
@pytest.mark.parametrize(
    ("slot", "cost"),
    [
        (1, {"tired_geniuses": 1, "neutronium": 1}),
        (2, {"scientists": 1, "uranium": 2}),
        (3, {"tired_engineers": 1, "gold": 2}),
        (4, {"administrators": 1, "water": 4}),
        (5, {"geniuses": 1, "cores": 1}),
        (6, {"tired_scientists": 2}),
    ],
)
def test_each_guardian_is_enlisted_for_its_own_cost_and_arrives_unpowered(slot, cost):
    table = guarded()
    me = table.give(engineers=1, exosuits=1, **cost | {"water": cost.get("water", 0) + 2})
    table.play(LEFT)
    before = holdings(me)
    table.play(f"enlist guardian {slot}")
    assert changes(me, before) == {name: -amount for name, amount in cost.items()}
    assert (enlisted(me), table.state.guardians.owner[slot - 1]) == (1, 0)


def test_enlisting_is_optional_and_the_left_space_still_takes_the_banner():
    table = guarded()
    table.state.first_player = 1
    me = table.give(engineers=1, exosuits=1, water=2, tired_scientists=2)
    table.play(LEFT, "skip")
    assert (enlisted(me), table.state.first_player) == (0, 0)


@covers("ruling 6")
@pytest.mark.parametrize(
    ("held", "allowed"),
    [
        ({"water": 1, "tired_scientists": 2}, True),
        ({"water": 1, "tired_scientists": 1}, False),
        ({"water": 1, "gold": 2}, False),  # the Engineer who goes to the Council is busy
        ({"water": 1, "uranium": 2, "tired_geniuses": 1}, False),
        ({"water": 4, "tired_administrators": 1}, False),
        ({"water": 5, "tired_administrators": 1}, True),
    ],
)
def test_the_right_space_is_open_for_an_affordable_enlistment_alone(held, allowed):
    table = guarded()
    table.give(engineers=1, exosuits=1, **held)
    assert (RIGHT in table.legal) == allowed


@covers("ruling 1")
def test_the_right_space_cannot_be_taken_to_do_nothing():
    table = guarded()
    me = table.give(engineers=1, exosuits=1, water=1, tired_scientists=2)
    table.play(RIGHT)
    assert enlisted(me) == 1


def test_the_capital_action_comes_first_and_can_pay_for_the_guardian():
    table = guarded()
    table.occupy("recruit_upper", "recruit_middle")
    table.pools(recruit=["scientist", "administrator"])
    me = table.give(engineers=1, exosuits=1, water=1, uranium=2)
    table.play(RIGHT, "recruit scientist", "enlist guardian 2")
    assert (enlisted(me), me.scientists, me.water) == (1, 0, 2)


def test_an_enlisted_guardians_slot_is_taken_for_good():
    table = guarded()
    table.state.guardians.owner[5] = 1
    table.give(engineers=1, exosuits=1, water=1, tired_scientists=2)
    assert RIGHT not in table.legal


def test_a_guardian_is_powered_like_an_exosuit_within_the_same_six_slots():
    table = guarded()
    me = unpowered(table, 2)
    table.give(cores=9)
    table.go_to("power_up")
    table.play("power up guardian", "power up guardian with energy core")
    assert not any("guardian" in move for move in table.legal)
    table.play(*["power up exosuit"] * 2, *["power up exosuit with energy core"] * 2)
    assert (me.guardians, me.exosuits, me.cores, me.water) == (2, 4, 6, 0)
    assert table.game.seat == 1


def test_a_guardian_acts_as_a_genius_with_no_worker():
    table = guarded()
    table.offer(building=305)
    table.pools(recruit=["genius", "scientist"])
    me = table.give(guardians=4, titanium=1)
    table.play("purify water with guardian")
    table.play("construct upper with guardian", "build 305")
    table.play("recruit upper with guardian", "recruit genius", "recruit bonus: vp")
    table.play("research upper with guardian", "set circle", "icon die society")
    assert (me.water, me.buildings, me.titanium, me.geniuses) == (4, [305], 0, 1)
    assert (me.breakthroughs, me.guardians) == (["circle_society"], 0)


def test_a_guardian_trades_twice():
    table = guarded()
    me = table.give(guardians=1, cores=2)
    table.play("trade with guardian", "trade: core for water", "trade: core for water")
    assert me.water == 6


def test_a_guardian_carries_no_worker_and_cannot_work_on_the_player_board():
    table = guarded()
    table.give(guardians=1, engineers=1)
    assert "purify water with engineer" not in table.legal
    table.give(engineers=0, buildings=[201], water=9)
    assert not {"use 201", "use supply"} & table.legal


def test_its_own_hex_gives_any_capital_action_for_one_water():
    table = guarded()
    me = table.give(guardians=1, titanium=1)
    assert PRIVATE_HEX not in table.legal
    table.give(water=1)
    table.play(PRIVATE_HEX)
    assert table.legal == {"choose construct", "choose recruit", "choose research"}
    table.offer(building=305)
    table.play("choose construct", "build 305")
    assert (me.water, me.titanium, me.guardians) == (0, 0, 0)
    assert all(space.occupant == -1 for space in table.state.hexes)


@covers("ruling 46")
def test_each_owned_hex_serves_once_an_era_and_no_other_players():
    table = guarded()
    table.give(1, guardians=2)
    me = table.give(guardians=2, water=9)
    for _ in range(2):
        table.play(PRIVATE_HEX, "choose research", "set circle", "icon die society")
    me.record.deployed[Suit.GUARDIAN] = 1
    table.give(guardians=1)
    assert PRIVATE_HEX not in table.legal
    table.go_to("action_rounds")
    table.give(guardians=1)
    assert PRIVATE_HEX in table.legal


def test_clean_up_returns_guardians_unpowered_and_brings_no_worker():
    table = guarded()
    me = table.give(guardians=3, water=1)
    table.play("mine upper with guardian")
    table.play_until(lambda: "pass" in table.legal)
    table.play(PRIVATE_HEX, "choose research", "set circle", "icon die society")
    table.next_era()
    assert (enlisted(me), me.guardians, me.record.deployed[Suit.GUARDIAN]) == (3, 0, 0)
    assert not any([*me.record.active, *me.record.tired])
    assert list(table.state.guardians.owner) == [0, 0, 0, -1, -1, -1]


def test_a_guardian_flips_a_collapsing_tile():
    table = guarded(era=5)
    table.collapsing(research_upper="research_vp")
    me = table.give(guardians=1)
    table.play("research upper with guardian", "set circle", "icon die society")
    table.next_era()
    assert (me.vp, table.hex("research_upper").closed) == (2, True)


@covers("ruling 46")
def test_a_guardian_is_not_counted_as_a_worker():
    table = guarded(era=5, evacuations=["the_power_of_unity", None, None])
    me = table.give(guardians=2, morale=6, tired_scientists=1)
    table.play("evacuate with guardian")
    assert me.score["evacuation"] == 3 + 1


@covers("ruling 46")
def test_a_guardian_repays_the_exosuit_warp_tile_and_stays_enlisted():
    table = guarded(era=2)
    me = table.give(guardians=1, engineers=1, buildings=[101], warps={"exosuit": 1})
    table.use(101, "engineer", "repay guardian")
    assert (me.warps, me.guardians, enlisted(me), me.time_travel) == ({}, 0, 1, 1)


@covers("ruling 46", "ruling 31")
def test_a_powered_guardian_untangles_the_exosuit_warp_tile():
    table = guarded(era=7)
    me = table.give(guardians=1, warps={"exosuit": 1})
    table.finish()
    assert me.score["timeline"] == 0


@covers("ruling 46")
def test_exocrawler_places_a_guardian():
    table = guarded(others_pass=False)
    me = table.give(guardians=1, superprojects=["exocrawler"])
    table.use("exocrawler", None, "purify water with guardian")
    assert (me.water, table.game.seat) == (4, 0)


@covers("ruling 46")
def test_a_powered_exosuit_may_be_received_as_a_guardian():
    table = guarded()
    me = unpowered(table, 1)
    table.give(superprojects=["uranium_cores"])
    table.use("uranium_cores", None, "receive guardian")
    assert (me.guardians, me.exosuits) == (1, 0)


def test_a_guardian_can_be_a_seventh_exosuit_once_a_slot_is_free():
    table = guarded()
    me = unpowered(table, 1)
    table.give(superprojects=["uranium_cores"], exosuits=6, engineers=1)
    table.play("purify water with engineer")
    table.use("uranium_cores")
    assert (me.guardians, me.exosuits) == (1, 5)


@covers("ruling 46")
def test_a_guardian_may_be_warped_in():
    table = guarded()
    me = unpowered(table, 1)
    table.go_to("warp")
    table.play("warp exosuit", "warp nothing", "warp nothing", "receive guardian")
    assert me.guardians == 1


def test_a_guardian_can_enlist_another():
    table = guarded()
    me = table.give(guardians=1, water=1, tired_scientists=2)
    table.play("council right with guardian")
    assert (enlisted(me), me.tired_scientists) == (2, 0)


@covers("ruling 9")
def test_a_guardian_is_an_engineer_for_the_construct_that_a_research_tile_adds():
    table = guarded(era=5)
    table.collapsing(research_upper="research_superproject")
    table.offer(superproject="exocrawler")
    me = table.give(guardians=1, uranium=2, titanium=2)
    table.play("research upper with guardian", "set triangle", "icon die warfare")
    table.play("build exocrawler", "place superproject on lab 1")
    assert (me.superprojects, me.titanium) == (["exocrawler"], 0)
