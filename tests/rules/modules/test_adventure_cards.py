"""Pioneers: both outcomes of all 36 Adventures, and the lasting benefits."""

import pytest

from anachrony_env.rules import names
from tests.rules.modules.module_tables import PioneersTable, changes, holdings
from tests.table import covers

WORKER = {"tired_scientists": -1}
RESEARCH = ("set circle", "icon die society")
SET_BOTH = "take circle society"
SELL_CORE = "trade: core for water"
RECRUIT = ("choose recruit", "recruit administrator")


def does(*moves, **change):
    return moves, change


# Each card's Power, then the moves and the changes of its Success and of its Failure.
# fmt: off
CARDS = {
    "exosuit_malfunction": (5, does(cores=1, water=3), does(cores=-1, water=1)),
    "mystical_teachings": (5, does(geniuses=1, water=3), does(**WORKER, geniuses=1)),
    "raid_on_nomad_village": (
        5, does("take gold", gold=1, administrators=1), does("take uranium", **WORKER, uranium=1)),
    "data_archives": (
        6, does(SET_BOTH, breakthroughs=1, vp=1), does(*RESEARCH, titanium=-1, breakthroughs=1)),
    "journey_through_the_rift": (6, does(), does(paradoxes=1, vp=1)),
    "nuclear_winter": (6, does(water=6, vp=1), does(**WORKER, morale=1)),
    "ancient_gold_mine": (7, does(gold=2, vp=2), does(water=-2, gold=1, vp=1)),
    "forgotten_time_capsule": (7, does(), does(water=-2, vp=1)),
    "irradiated_vermin_tide": (7, does(uranium=2, vp=2), does(cores=-1, uranium=1, vp=1)),
    "passage_of_the_five_beasts": (7, does(), does(morale=-1, vp=2)),
    "electromagnetic_hurricane": (8, does(cores=2, vp=1), does(water=-2, vp=1)),
    "secret_tunnels": (
        8, does(*RECRUIT, "choose research", *RESEARCH, administrators=1, vp=1, breakthroughs=1),
        does(*RECRUIT, water=-2, administrators=1, vp=1)),
    "temporal_crack": (8, does("retrieve gold", warps=-1, vp=2), does(paradoxes=1, vp=1)),
    "tribes_of_the_outback": (8, does(), does(SELL_CORE, water=-1 + 3, cores=-1)),
    "cargo_ship_wreckage": (
        9, does(titanium=1, uranium=1, gold=1, vp=1), does("pay gold", gold=-1, vp=1)),
    "giant_sandworm": (9, does(), does(cores=-1, vp=1)),
    "hidden_resource_storage": (9, does(), does("pay uranium", uranium=-1, vp=1)),
    "old_sewers": (9, does(), does(titanium=-1, water=2)),
    "hostile_nomads": (
        10, does(SELL_CORE, SELL_CORE, water=12, cores=-2, vp=2), does(**WORKER, vp=1)),
    "neutronium_cave": (10, does(neutronium=2, vp=1), does(paradoxes=2, neutronium=1)),
    "the_time_maker": (10, does(time_travel=2), does(paradoxes=1, vp=1)),
    "broadcast_from_the_past": (11, does(morale=2), does(morale=-1, vp=2)),
    "fountain_of_life": (11, does(water=8, vp=2), does(**WORKER, uranium=1)),
    "abandoned_factory": (12, does("build 201", buildings=1), does(cores=-1, titanium=2)),
    "uncontaminated_reservoir": (12, does("build 305", buildings=1, vp=1), does(**WORKER, water=4)),
    "underground_laboratory": (12, does("build 404", buildings=1), does(morale=-1, scientists=1)),
    "ancient_temple_ruins": (13, does(gold=4, vp=2), does(**WORKER, morale=1)),
    "deserted_carrier": (13, does(), does("take gold", cores=-1, gold=1)),
    "ice_bound_cryochamber": (
        13, does("recruit administrator", administrators=1, geniuses=1, vp=1 + 2),
        does(**WORKER, water=2, vp=1)),
    "adrenaline_shots": (14, does("accept", "skip", "skip", water=3), does(**WORKER, cores=1)),
    "rogue_ai": (14, does(SET_BOTH, SET_BOTH, breakthroughs=2), does(breakthroughs=-1, vp=2)),
    "asteroid_debris": (
        15, does(neutronium=1, titanium=1, uranium=1, gold=1, vp=1),
        does("take gold", "take titanium", **WORKER, gold=1, titanium=1)),
    "trails_to_the_lost_city": (15, does(), does(**WORKER, water=-2, morale=1)),
    "secret_military_facility": (16, does(cores=3, vp=3), does(cores=-1, vp=2)),
    "unstable_neutronium_core": (
        16, does("build 101", "remove anomaly from lab 3", buildings=1, anomalies=-1),
        does(**WORKER, neutronium=1)),
    "metropolis_ruins": (
        18, does("metropolis ruins: buildings", "build 201", "build 404", buildings=2),
        does(**WORKER, cores=-1, vp=2)),
}
# fmt: on
EVERY_CARD = pytest.mark.parametrize(
    "card", [pytest.param(card, marks=covers(card)) for card in names.ADVENTURES]
)


def stocked():
    table = PioneersTable()
    table.give(titanium=2, uranium=2, gold=2, water=5, cores=2, tired_scientists=1)
    table.give(breakthroughs=["square_warfare"], warps={"gold": 1}, anomalies=["lab_3"])
    table.pools(recruit=["administrator", "genius"])
    for building in (101, 201, 305, 404):
        table.offer(building=building)
    return table


def succeed(card, *moves, table=None):
    table = table or PioneersTable()
    table.roll_for(card, CARDS[card][0])
    table.accept(*moves)
    return table


def fail(card, *moves, table=None):
    table = table or PioneersTable()
    table.roll_for(card, CARDS[card][0] - 1)
    table.accept(*moves)
    return table


@EVERY_CARD
@pytest.mark.parametrize(("attempt", "box"), [(succeed, 1), (fail, 2)], ids=["success", "failure"])
def test_adventure_resolves_the_box_that_its_power_decides(card, attempt, box):
    moves, change = CARDS[card][box]
    table = stocked()
    before = holdings(table.me)
    attempt(card, *moves, table=table)
    assert "pass" in table.legal
    assert changes(table.me, before) == change
    assert table.me.record.adventures == (attempt is succeed)


def skip_everything(table):
    while "pass" not in table.legal:
        table.play("skip")


@covers("ruling 65")
@EVERY_CARD
def test_every_reward_of_a_success_may_be_declined(card):
    table = stocked()
    before = holdings(table.me)
    table.roll_for(card, 18)
    skip_everything(table)
    assert changes(table.me, before) == {}
    assert table.me.record.adventures == 1


@covers("ruling 65")
def test_each_reward_is_accepted_or_skipped_on_its_own():
    table = PioneersTable()
    table.roll_for("ancient_gold_mine", 7)
    table.play("skip", "accept")
    assert (table.me.gold, table.me.vp) == (0, 2)


def test_a_failures_paradoxes_cannot_be_declined():
    table = PioneersTable()
    table.roll_for("neutronium_cave", 9)
    skip_everything(table)
    assert (table.me.paradoxes, table.me.neutronium) == (2, 0)


@pytest.mark.parametrize(
    ("card", "held", "change"),
    [
        ("ancient_gold_mine", {"water": 1}, {"water": -1, "gold": 1, "vp": 1}),
        ("metropolis_ruins", {}, {"vp": 2}),
        ("cargo_ship_wreckage", {}, {"vp": 1}),
        ("rogue_ai", {}, {"vp": 2}),
        ("old_sewers", {"gold": 1}, {"water": 2}),
    ],
)
def test_a_failure_takes_what_there_is_and_still_gives_the_rest(card, held, change):
    table = PioneersTable()
    before = holdings(table.give(**held))
    fail(card, table=table)
    assert changes(table.me, before) == change


@covers("ruling 14")
def test_failing_at_the_bottom_of_the_morale_track_costs_a_worker():
    table = PioneersTable()
    table.give(morale=0, tired_scientists=1)
    fail("broadcast_from_the_past", table=table)
    assert (table.me.morale, table.me.tired_scientists) == (0, 0)


@covers("ruling 14", "ruling 24")
def test_rewards_stop_at_the_ends_of_the_tracks():
    table = PioneersTable()
    table.give(morale=5, time_travel=7)
    succeed("the_time_maker", table=succeed("broadcast_from_the_past", table=table))
    assert (table.me.morale, table.me.vp, table.me.time_travel) == (6, 2, 8)


def test_a_building_with_no_spot_is_ignored():
    table = PioneersTable()
    table.give(buildings=[305, 306, 307])
    succeed("uncontaminated_reservoir", table=table)
    assert (len(table.me.buildings), table.me.vp) == (3, 1)


def test_a_free_building_is_of_the_named_type_from_either_stack_and_has_its_effect():
    table = PioneersTable()
    table.offer(building=305, secondary=315)
    table.roll_for("uncontaminated_reservoir", 12)
    assert table.legal == {"build 305", "build 315", "skip"}
    table.accept("build 315")
    assert table.me.water == 8


@covers("ruling 51")
def test_metropolis_ruins_builds_any_face_up_superproject_for_nothing_at_all():
    table = PioneersTable(era=2)
    for era, name in enumerate(["cloning_vat", "rescue_pods", "tectonic_drill"], 1):
        table.offer(superproject=name, era=era)
    table.roll_for("metropolis_ruins", 18)
    table.play("metropolis ruins: superproject")
    builds = {"build cloning vat", "build rescue pods", "build tectonic drill"}
    assert table.legal - {"skip"} == builds
    table.play("build tectonic drill", "place superproject on lab 1")
    assert table.me.superprojects == ["tectonic_drill"]


def test_metropolis_ruins_builds_one_building_where_only_one_fits():
    table = PioneersTable()
    table.give(buildings=[101, 102, 103, 201, 202, 203, 305, 306, 307, 401, 402])
    table.offer(building=404)
    succeed("metropolis_ruins", "metropolis ruins: buildings", "build 404", table=table)
    assert (len(table.me.buildings), "pass" in table.legal) == (12, True)


@covers("ruling 44")
def test_a_granted_action_has_no_workers_limit_or_benefit():
    table = stocked()
    table.roll_for("secret_tunnels", 8)
    table.play("choose construct", "build 305", "choose recruit")
    assert table.me.titanium == 0
    assert "recruit genius" in table.legal


def test_journey_through_the_rift_allows_one_more_paradox():
    table = succeed("journey_through_the_rift")
    table.give(paradoxes=2)
    fail("temporal_crack", table=table)
    assert (table.me.paradoxes, table.me.anomalies) == (3, [])


@covers("ruling 45")
@pytest.mark.parametrize("water", [0, 2])
def test_time_capsule_scores_a_missed_condition_and_adds_nothing_to_a_met_one(water):
    table = succeed("forgotten_time_capsule")
    table.conditions("most_water")
    table.give(1, water=1)
    assert table.give(water=water).score["endgame_conditions"] == 3


@covers("ruling 45")
def test_time_capsule_scores_only_one_of_several_missed_conditions():
    table = succeed("forgotten_time_capsule")
    table.conditions("most_water", "most_workers", "most_adventures")
    table.give(1, water=1, scientists=5)
    table.finish()
    assert [table.seat(seat).score["endgame_conditions"] for seat in (0, 1)] == [3 + 3, 6]


@pytest.mark.parametrize(("morale", "vp"), [(5, 4), (6, 6 + 4)])
def test_five_beasts_add_four_vp_to_the_top_of_the_morale_track(morale, vp):
    assert succeed("passage_of_the_five_beasts").give(morale=morale).score["morale"] == vp


def test_giant_sandworm_adds_four_power():
    assert succeed("giant_sandworm").power() == 4 + 1


@pytest.mark.parametrize(("worker", "water"), [("engineer", 5), ("scientist", 6)])
def test_old_sewers_add_two_water_to_purify_water(worker, water):
    table = succeed("old_sewers")
    table.give(engineers=1, scientists=1, exosuits=1)
    table.play(f"purify water with {worker}")
    assert table.me.water == water


@pytest.mark.parametrize(
    ("card", "moves", "change"),
    [
        ("tribes_of_the_outback", [SELL_CORE], {"cores": -1, "water": 3}),
        ("hidden_resource_storage", ["take gold"], {"water": -1, "gold": 1}),
        ("deserted_carrier", [], {"exosuits": 1}),
        ("trails_to_the_lost_city", [], {"water": -1, "morale": 1}),
    ],
)
def test_adventures_free_action_serves_once_in_each_era(card, moves, change):
    table = succeed(card)
    before = holdings(table.give(water=4, cores=2))
    table.use(card, None, *moves)
    assert changes(table.me, before) == change
    assert f"use {card}".replace("_", " ") not in table.legal
    table.go_to("action_rounds")
    assert f"use {card}".replace("_", " ") in table.legal
