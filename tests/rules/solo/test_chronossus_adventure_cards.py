"""Each Adventure card's Success reward, as the Chronossus takes it."""

import pytest

from anachrony_env.rules import names
from tests.rules.solo.adventure_table import C09, AdventureTable
from tests.rules.solo.opponent_table import PLACED, added, cubes, row, rulings
from tests.rules.solo.solo_table import BOT
from tests.table import covers, goods

PURPLE = [
    "journey_through_the_rift",
    "forgotten_time_capsule",
    "passage_of_the_five_beasts",
    "tribes_of_the_outback",
    "old_sewers",
    "giant_sandworm",
    "hidden_resource_storage",
    "deserted_carrier",
    "trails_to_the_lost_city",
]
# "pool" is an Energy Core for its Energy Pool.
REWARDS = {
    **dict.fromkeys(PURPLE, "3 VP, 1 pool"),
    "exosuit_malfunction": "1 pool, 2 VP",
    "mystical_teachings": "1 genius, 2 VP",
    "raid_on_nomad_village": "1 U, 1 administrator",
    "data_archives": "1 breakthroughs, 1 VP",
    "nuclear_winter": "4 VP",
    "ancient_gold_mine": "2 G, 2 VP",
    "irradiated_vermin_tide": "2 U, 2 VP",
    "electromagnetic_hurricane": "2 pool, 1 VP",
    "secret_tunnels": "2 breakthroughs",
    "temporal_crack": "-1 warps, 2 VP",
    "cargo_ship_wreckage": "1 T, 1 U, 1 G, 1 VP",
    "hostile_nomads": "5 VP",
    "neutronium_cave": "2 N, 1 VP",
    "the_time_maker": "2 time_travel",
    "broadcast_from_the_past": "4 VP",
    "fountain_of_life": "6 VP",
    "abandoned_factory": "1 factory",
    "uncontaminated_reservoir": "1 life_support, 1 VP",
    "underground_laboratory": "1 lab",
    "ancient_temple_ruins": "4 G, 2 VP",
    "ice_bound_cryochamber": "1 engineer, 1 genius, 3 VP",
    "adrenaline_shots": "2 VP",
    "rogue_ai": "2 breakthroughs",
    "asteroid_debris": "6 VP",  # its four cubes are a set
    "secret_military_facility": "3 pool, 3 VP",
    "unstable_neutronium_core": "1 power_plant, -1 anomalies",
    "metropolis_ruins": "1 superprojects",
}


def reward(solo, card):
    """What a card gave, counting the cube that then went on the Upgrade board."""
    change = solo.succeed(card)
    return added(change, dict.fromkeys(cubes(solo.upgrades), 1), {"exosuits": 1})


@rulings("P4", "P5", "P7", "P9", "P10")
@pytest.mark.parametrize("card", [row(covers(f"chronossus {card}"), card) for card in REWARDS])
def test_it_gains_the_cards_reward_with_no_further_exosuit_or_space(card):
    solo = AdventureTable(era=2)
    solo.lay_warps(1, 1)
    solo.state.opponent.anomalies = 2
    solo.pools(recruit=["engineer"])
    assert reward(solo, card) == goods(REWARDS[card])
    assert (solo.blocked, solo.state.pioneers.power_slots_taken) == ([], 1)
    assert (solo.game.seat, solo.game.opponent_actions, solo.me.vp) == (0, 1, 0)


@rulings("P10")
def test_giant_sandworm_adds_nothing_to_its_power():
    solo = AdventureTable()
    solo.succeed("giant_sandworm")
    solo.equip()
    assert solo.adventure("nuclear_winter", "data_archives", 1) == {"vp": 1, **PLACED}


@rulings("P10")
def test_journey_through_the_rift_leaves_its_paradox_limit_at_three():
    solo = AdventureTable()
    solo.succeed("journey_through_the_rift")
    solo.lay_warps(1)
    solo.give(BOT, passed=True, paradoxes=2)
    solo.go_to("paradox")
    solo.game.step("paradox die 1")
    assert solo.state.opponent.anomalies == 1


@rulings("P10")
@pytest.mark.parametrize("card", ["forgotten_time_capsule", "passage_of_the_five_beasts"])
def test_its_purple_cards_score_for_nobody_at_the_end(card):
    solo = AdventureTable(era=7)
    solo.succeed(card)
    solo.give(BOT, passed=True)
    solo.give(water=0)
    solo.finish()
    assert list(solo.game.scores()) == [0, 3]


@rulings("P4")
@pytest.mark.parametrize(("held", "cube"), [("T", "U"), ("U", "G"), ("UG", "T"), ("TUG", "U")])
def test_a_choice_of_cube_is_a_lacking_one_and_then_by_priority(held, cube):
    solo = AdventureTable()
    solo.hold(held)
    assert reward(solo, "raid_on_nomad_village") == goods(f"1 {cube}, 1 administrator")


@rulings("P4", "S10")
@pytest.mark.parametrize(
    ("held", "sets", "kept", "upgrades"), [("TUG", 1, "", "N"), ("TTUUGG", 2, "", "")]
)
def test_every_set_is_discarded_before_it_upgrades(held, sets, kept, upgrades):
    solo = AdventureTable()
    solo.hold(held)
    assert solo.succeed("neutronium_cave")["vp"] == 1 + 5 * sets
    assert (solo.resources, solo.upgrades) == (kept, upgrades)


@rulings("P4", "S10")
def test_a_rewarded_worker_can_complete_a_set():
    solo = AdventureTable()
    solo.give(BOT, scientists=1, engineers=1, administrators=2)
    solo.succeed("mystical_teachings")
    assert solo.bot.goods == goods("1 administrator, 7 VP, 5 exosuit")


@rulings("P5")
@pytest.mark.parametrize("card", ["data_archives", "secret_tunnels", "rogue_ai"])
def test_a_granted_research_needs_no_space_and_is_rolled(card):
    solo = AdventureTable()
    solo.fill("research", "council")
    easy = card != "rogue_ai"
    solo.equip(tokens=0 if easy else 6)
    other = "nuclear_winter" if easy else "hostile_nomads"
    solo.start(C09, f"draw {card}", f"draw {other}", "adventure die 6", "shape die square")
    if card != "data_archives":
        solo.game.step("shape die square")
    shapes = [name.split("_")[0] for name in solo.bot.breakthroughs]
    assert shapes == ["square"] * goods(REWARDS[card])["breakthroughs"]


@rulings("P5", "X7")
def test_new_shapes_applies_to_each_granted_research():
    solo = AdventureTable(challenges=["new_shapes"])
    solo.give(BOT, breakthroughs=["circle_warfare"])
    solo.succeed("secret_tunnels")
    assert solo.bot.score["breakthroughs"] == 3 + 2


@rulings("P5")
@pytest.mark.parametrize(
    ("pool", "gain", "left"),
    [(["genius", "administrator"], "2 genius, 3 VP", 1), ([], "1 genius, 2 VP", 0)],
)
def test_the_cryochambers_recruit_takes_from_the_pool_before_its_genius(pool, gain, left):
    solo = AdventureTable()
    solo.fill("recruit", "council")
    solo.pools(recruit=pool)
    assert reward(solo, "ice_bound_cryochamber") == goods(gain)
    assert sum(solo.state.recruit_pool) == left


@rulings("P6")
@pytest.mark.parametrize(("primary", "secondary", "built"), [(204, 203, 204), (204, 206, 206)])
def test_a_free_building_is_chosen_as_for_construct(primary, secondary, built):
    solo = AdventureTable()
    solo.offer(building=primary, secondary=secondary)
    solo.succeed("abandoned_factory")
    assert solo.bot.buildings == [built]


@rulings("P6", "P7")
@pytest.mark.parametrize(
    ("card", "first", "rest"),
    [
        ("abandoned_factory", 201, ""),
        ("uncontaminated_reservoir", 301, "1 VP"),
        ("underground_laboratory", 401, ""),
        ("unstable_neutronium_core", 101, "-1 anomalies"),
    ],
)
def test_a_fourth_building_is_lost_for_no_vp(card, first, rest):
    solo = AdventureTable()
    solo.give(BOT, buildings=range(first, first + 3))
    solo.state.opponent.anomalies = 1
    assert reward(solo, card) == goods(rest)


@rulings("P7")
@pytest.mark.parametrize(("before", "gain"), [(5, "1 time_travel"), (6, "")])
def test_the_time_maker_stops_at_the_end_of_the_track(before, gain):
    solo = AdventureTable()
    solo.give(BOT, time_travel=before)
    assert reward(solo, "the_time_maker") == goods(gain)


@rulings("P7")
@pytest.mark.parametrize(("before", "after"), [([1, 2, 2], [1, 2]), ([1, 2], [2]), ([], [])])
def test_temporal_crack_takes_a_tile_from_the_fullest_era_even_the_present(before, after):
    solo = AdventureTable(era=2)
    solo.lay_warps(*before)
    solo.succeed("temporal_crack")
    assert (solo.warp_eras, solo.bot.time_travel, solo.bot.vp) == (after, 0, 2)


@rulings("P7")
def test_the_unstable_core_with_no_anomaly_gives_only_the_power_plant():
    assert reward(AdventureTable(), "unstable_neutronium_core") == {"power_plant": 1}


@rulings("P8")
@pytest.mark.parametrize(
    ("timeline", "built"),
    [
        (["rescue_pods", "particle_collider", "exocrawler"], "particle_collider"),
        (["cloning_vat", "exocrawler", "rescue_pods"], "cloning_vat"),
        (["rescue_pods", "exocrawler", "particle_collider"], "particle_collider"),  # the next Era's
    ],
)
def test_metropolis_ruins_takes_the_best_face_up_superproject_for_nothing(timeline, built):
    solo = AdventureTable(era=2)
    solo.timeline(*timeline)
    solo.give(BOT, breakthroughs=["circle_warfare"])
    assert reward(solo, "metropolis_ruins") == {"superprojects": 1}
    assert solo.bot.superprojects == [built]


@rulings("P8")
@pytest.mark.parametrize("obstacle", ["none on offer", "has three"])
def test_metropolis_ruins_is_otherwise_the_two_best_buildings_that_it_may_take(obstacle):
    solo = AdventureTable()
    if obstacle == "has three":
        solo.own_superprojects("exocrawler", "cloning_vat", "rescue_pods")
    else:
        solo.timeline(None, None)
    solo.give(BOT, buildings=[111, 112, 113, 410, 414])
    # The Power Plants are beyond its limit, and so is Lab 402 once it has Lab 401.
    for primary, secondary in [(101, 104), (201, 203), (301, 302), (402, 401)]:
        solo.offer(building=primary, secondary=secondary)
    assert reward(solo, "metropolis_ruins") == {"lab": 1, "factory": 1}
    assert {401, 203} <= set(solo.bot.buildings)


@rulings("P8")
def test_the_ruins_second_building_may_be_the_one_that_the_first_uncovered():
    solo = AdventureTable()
    solo.timeline(None, None)
    for primary, secondary in [(101, 111), (201, 202), (301, 302), (410, 414)]:
        solo.offer(building=primary, secondary=secondary)
    solo.state.revealed[names.TILES.index("104")] = False
    solo.equip(tokens=6)
    solo.act(C09, "draw metropolis ruins", "draw rogue ai", "adventure die 6", "reveal 104")
    assert solo.bot.buildings == [101, 104]


@rulings("P6", "P8")
def test_metropolis_ruins_with_nothing_that_it_may_take_gives_no_vp():
    solo = AdventureTable()
    solo.timeline(None, None)
    solo.give(
        BOT, buildings=[kind + number for kind in range(100, 500, 100) for number in (1, 2, 3)]
    )
    assert reward(solo, "metropolis_ruins") == {}
