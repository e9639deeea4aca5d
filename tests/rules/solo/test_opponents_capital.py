"""Where the revised Chronobot and the Chronossus place, and their Capital Actions."""

import pytest

from anachrony_env.native.record import NONE
from anachrony_env.rules import names
from tests.rules.solo.opponent_table import (
    COUNCIL,
    EFFECTS,
    FAILED,
    PLACED,
    SHAPE_DIE,
    added,
    both_opponents,
    challenges,
    rulings,
)
from tests.rules.solo.solo_table import BOT
from tests.table import covers, goods

pytestmark = both_opponents
WORKERS = ["scientist", "engineer", "administrator", "genius"]
CAPITAL = pytest.mark.parametrize(
    ("action", "capital"),
    [
        ("lab", "construct"),
        ("superproject", "construct"),
        ("recruit", "recruit"),
        ("genius_or_research", "recruit"),
        ("research", "research"),
    ],
)
BLOCKED_ONLY = FAILED | PLACED


@rulings("S5")
@CAPITAL
@pytest.mark.parametrize(
    ("taken", "chosen"),
    [
        ("", "{0}_upper"),
        ("{0}_middle", "{0}_upper"),
        ("{0}_upper", "{0}_middle"),
        ("{0}_upper {0}_middle", "council_left"),
        ("{0}_upper {0}_middle council_left", "council_right"),
    ],
)
def test_it_places_topmost_and_then_on_the_council(against, action, capital, taken, chosen):
    solo = against.ready_for_anything()
    solo.occupy(*taken.format(capital).split(), seat=0)
    assert solo.act(action) == EFFECTS[action]
    assert solo.blocked == [chosen.format(capital)]
    assert (solo.state.first_player == BOT) == (chosen == "council_left")


@rulings("S5")
def test_the_banner_changes_the_turn_order_only_from_the_next_era(against):
    solo = against()
    solo.fill("construct")
    solo.act("lab")
    assert (solo.state.first_player, solo.game.seat) == (BOT, 0)
    solo.give(BOT, passed=True)
    solo.go_to("action_rounds")
    assert "ai die 2" in solo.legal


@rulings("S5")
@pytest.mark.parametrize(
    ("flipped", "chosen"), [(["upper"], "construct_middle"), (["upper", "middle"], "council_left")]
)
def test_a_flipped_tile_counts_as_taken(against, flipped, chosen):
    solo = against(era=5)
    for space in flipped:
        solo.hex(f"construct_{space}").closed = True
    assert solo.act("lab") == EFFECTS["lab"]
    assert solo.blocked == [chosen]


@pytest.mark.parametrize("tile", names.COLLAPSING_TILES)
def test_it_ignores_every_collapsing_tile(against, tile):
    capital = tile.split("_")[0]
    action = "lab" if capital == "construct" else capital
    solo = against(era=5)
    solo.give(BOT, paradoxes=2, breakthroughs=["circle_warfare"])
    solo.pools(recruit=["administrator", "engineer"])
    solo.collapsing(**{f"{capital}_upper": tile})
    assert solo.act(action) == EFFECTS[action]


@rulings("S6", "S8")
@CAPITAL
def test_with_no_space_it_scores_one_and_only_the_chronossus_discards(against, action, capital):
    solo = against.ready_for_anything()
    solo.fill(capital, "council")
    assert solo.act(action) == against.no_space
    assert (solo.blocked, solo.state.first_player) == ([], 0)


@rulings("S6")
def test_a_missing_space_is_noticed_before_an_impossible_effect(against):
    solo = against()
    solo.give(BOT, buildings=[401, 402, 403])
    solo.fill("construct", "council")
    assert (solo.act("lab"), solo.blocked) == (against.no_space, [])


@rulings("S6")
def test_an_impossible_action_still_takes_the_council_and_the_banner(against):
    solo = against()
    solo.fill("construct")
    assert solo.act("superproject") == BLOCKED_ONLY
    assert (solo.blocked, solo.state.first_player) == (["council_left"], BOT)


@challenges("covered_council")
@pytest.mark.parametrize(
    "option", [{"challenges": ["covered_council"]}, {"variants": ["tight_council"]}], ids=str
)
def test_the_covered_council_space_is_closed_to_both_sides(against, option):
    solo = against(**option)
    solo.fill("recruit", "council_left")
    solo.give(administrators=1, exosuits=1, water=5)
    assert solo.options("council") == set()
    assert (solo.act("recruit"), solo.blocked) == (against.no_space, [])
    assert [solo.hex(space).closed for space in COUNCIL] == [False, True]


@covers("command power_plant", "command factory", "command life_support", "command lab")
@pytest.mark.parametrize(
    ("action", "primary", "secondary", "built"),
    [
        ("power_plant", 104, 107, 104),  # 4 VP and 3 VP
        ("power_plant", 111, 105, 105),  # 1 and 2
        ("factory", 206, 211, 211),  # 3 and 3
        ("factory", 203, 210, 203),  # 2 and 1
        ("life_support", 301, 315, 315),  # 1 and 2, and no Water for building it
        ("life_support", 308, 307, 307),  # 2 and 2
        ("lab", 401, 402, 401),  # 4 and 3
    ],
)
def test_it_constructs_the_higher_vp_and_the_secondary_if_tied(
    against, action, primary, secondary, built
):
    solo = against()
    solo.offer(building=primary, secondary=secondary)
    assert solo.act(action) == EFFECTS[action]
    assert solo.bot.buildings == [built]
    stacks = solo.state.stacks[built // 100 - 1]
    shown = [stacks.primary, *stacks.secondary[: stacks.secondary_count]]
    assert names.TILES.index(str(built)) not in shown


def test_with_one_stack_empty_it_constructs_from_the_other(against):
    solo = against()
    solo.offer(building=414, secondary=401)
    solo.act("lab")
    solo.act("lab")
    assert solo.bot.buildings == [401, 414]


@pytest.mark.parametrize("action", ["power_plant", "factory", "life_support", "lab"])
def test_it_constructs_three_of_a_type_and_no_more(against, action):
    solo = against()
    assert [solo.act(action) for _ in range(4)] == [EFFECTS[action]] * 3 + [BLOCKED_ONLY]
    assert solo.blocked == ["construct_upper", "construct_middle", *COUNCIL]


@rulings("S7")
def test_with_no_building_on_offer_it_only_blocks_the_space(against):
    solo = against()
    stacks = solo.state.stacks[names.Row.POWER_PLANT]
    stacks.primary, stacks.secondary_count, stacks.secondary[0] = NONE, 0, NONE
    solo.state.revealed[:15] = [True] * 15
    assert (solo.act("power_plant"), solo.blocked) == (BLOCKED_ONLY, ["construct_upper"])


@covers("command superproject")
@pytest.mark.parametrize("era", [4, 5])
def test_it_takes_the_best_present_or_past_superproject_and_the_oldest_if_tied(against, era):
    solo = against(era)
    sixes = ["exocrawler", "cloning_vat"]
    solo.timeline("rescue_pods", *sixes, "particle_collider", None)
    solo.offer(superproject="neutronium_research_center", era=era + 1)
    solo.give(BOT, breakthroughs=["circle_warfare"] * 3)
    built = ["particle_collider", *sixes]
    for count in (1, 2, 3):
        assert solo.act("superproject") == EFFECTS["superproject"]
        assert solo.bot.superprojects == sorted(built[:count])
    assert list(solo.state.superprojects[1:4]) == [NONE] * 3


@rulings("S15")
def test_a_superproject_returns_a_breakthrough_of_its_commonest_shape_to_the_supply(against):
    solo = against()
    solo.give(BOT, breakthroughs=["circle_warfare", "square_society", "square_society"])
    solo.act("superproject")
    assert solo.bot.breakthroughs == ["circle_warfare", "square_society"]
    assert solo.state.breakthrough_supply[names.BREAKTHROUGHS.index("square_society")] == 2


@pytest.mark.parametrize("shape", ["circle", "square"])
def test_a_tie_between_its_commonest_shapes_is_broken_at_random(against, shape):
    held = ["circle_warfare"] * 2 + ["triangle_warfare"] + ["square_warfare"] * 2
    solo = against()
    solo.give(BOT, breakthroughs=held)
    solo.start("superproject")
    assert solo.odds == pytest.approx({"discard circle": 0.5, "discard square": 0.5})
    solo.play(f"discard {shape}")
    held.remove(f"{shape}_warfare")
    assert solo.bot.breakthroughs == held


def test_a_superproject_needs_a_breakthrough(against):
    solo = against()
    assert (solo.act("superproject"), solo.blocked) == (BLOCKED_ONLY, ["construct_upper"])


def test_it_builds_no_fourth_superproject(against):
    solo = against.ready_for_anything()
    solo.own_superprojects("exocrawler", "cloning_vat", "rescue_pods")
    assert solo.act("superproject") == BLOCKED_ONLY


@rulings("S7")
def test_with_only_a_future_superproject_it_keeps_its_breakthrough(against):
    solo = against.ready_for_anything()
    solo.timeline(None, None, "exocrawler")
    assert (solo.act("superproject"), solo.blocked) == (BLOCKED_ONLY, ["construct_upper"])


@pytest.mark.parametrize("project", ["continuum_stabilizer", "neutronium_research_center"])
def test_a_superproject_gives_it_no_one_time_ability(against, project):
    solo = against.ready_for_anything()
    solo.timeline(None, project)
    assert solo.act("superproject") == EFFECTS["superproject"]


@covers("command recruit")
@rulings("S9")
@pytest.mark.parametrize(
    ("held", "pool", "taken"),
    [
        ("", WORKERS, "genius"),
        ("1 genius", WORKERS, "administrator"),
        ("1 genius, 1 administrator", WORKERS, "engineer"),
        ("1 genius, 1 engineer", ["genius", "engineer", "scientist"], "scientist"),
        ("", ["scientist", "engineer"], "engineer"),
        ("1 administrator, 2 scientist", ["scientist", "administrator"], "administrator"),
        ("2 genius, 1 engineer", ["engineer", "genius"], "genius"),
    ],
)
def test_it_recruits_the_best_lacking_type_for_one_vp_and_no_bonus(against, held, pool, taken):
    solo = against()
    solo.give(BOT, **goods(held))
    solo.pools(recruit=pool)
    assert solo.act("recruit") == goods(f"1 {taken}, 1 VP") | PLACED
    assert list(solo.state.recruit_pool) == [name in pool and name != taken for name in WORKERS]


@rulings("S7")
def test_with_no_worker_on_offer_it_only_blocks_the_space(against):
    solo = against()
    solo.pools(recruit=[])
    assert (solo.act("recruit"), solo.blocked) == (BLOCKED_ONLY, ["recruit_upper"])


@rulings("S10")
@pytest.mark.parametrize("action", ["recruit", "genius_or_research"])
def test_a_set_of_workers_is_discarded_for_five_vp_on_top_of_the_one(against, action):
    solo = against()
    solo.give(BOT, scientists=2, engineers=1, administrators=1)
    solo.pools(recruit=["genius"])
    solo.act(action)
    assert solo.bot.goods == added(goods("1 scientist, 6 VP, 6 exosuit"), PLACED)


@covers("command genius_or_research")
def test_recruit_genius_takes_a_second_genius_from_the_pool(against):
    solo = against.ready_for_anything()
    assert solo.act("genius_or_research") == EFFECTS["genius_or_research"]
    assert (solo.blocked, list(solo.state.recruit_pool)) == (["recruit_upper"], [0, 0, 1, 0])


@rulings("S8")
@pytest.mark.parametrize("pool", [[], WORKERS[:3]], ids=["empty", "no genius"])
def test_with_no_genius_on_offer_it_researches(against, pool):
    solo = against()
    solo.pools(recruit=pool)
    assert solo.act("genius_or_research") == EFFECTS["research"]
    assert solo.blocked == ["research_upper"]
    solo.fill("research", "council")
    assert solo.act("genius_or_research") == against.no_space


@covers("command research")
@pytest.mark.parametrize("shape", ["circle", "triangle", "square"])
def test_research_takes_the_rolled_shape_even_if_it_has_it(against, shape):
    solo = against()
    solo.give(BOT, breakthroughs=["circle_warfare"])
    solo.start("research")
    assert solo.odds == pytest.approx(dict.fromkeys(SHAPE_DIE, 1 / 3))
    solo.game.step(f"shape die {shape}")
    assert solo.game.seat == 0  # the icon is not left to chance
    assert [name.split("_")[0] for name in solo.bot.breakthroughs] == ["circle", shape]
    assert sum(solo.state.breakthrough_supply) == 45 - 2


@rulings("S15")
@pytest.mark.parametrize("icon", names.ICONS)
def test_research_takes_the_icon_with_most_tiles_left(against, icon):
    solo = against()
    solo.give(breakthroughs=[f"square_{other}" for other in names.ICONS if other != icon])
    solo.act("research", "shape die square")
    assert solo.bot.breakthroughs == [f"square_{icon}"]


@rulings("S15")
def test_an_exhausted_shape_is_rerolled(against):
    solo = against()
    solo.exhaust("circle")
    solo.start("research")
    assert solo.odds == pytest.approx({"shape die triangle": 0.5, "shape die square": 0.5})


@rulings("S7")
def test_with_no_breakthrough_left_it_only_blocks_the_space(against):
    solo = against()
    solo.exhaust("circle", "triangle", "square")
    assert (solo.act("research"), solo.blocked) == (BLOCKED_ONLY, ["research_upper"])


def test_a_superproject_costs_one_breakthrough_of_the_shape_whatever_the_icons(against):
    solo = against()
    solo.give(BOT, breakthroughs=["circle_warfare"] * 2)
    solo.give(BOT, breakthroughs=["square_warfare", "square_genetics", "square_society"])
    solo.act("superproject")
    assert [name.split("_")[0] for name in solo.bot.breakthroughs] == ["circle"] * 2 + [
        "square"
    ] * 2
