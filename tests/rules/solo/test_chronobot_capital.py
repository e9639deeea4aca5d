"""The Chronobot's Construct, Recruit and Research Actions, and where it places for them."""

import pytest

from anachrony_env.rules import names
from tests.rules.solo.solo_table import (
    BOT,
    FACTORY,
    LAB,
    LIFE_SUPPORT,
    POWER_PLANT,
    RECRUIT,
    RESEARCH,
    SUPERPROJECT,
    SoloTable,
)
from tests.table import covers

CAPITAL = [(LAB, "construct"), (RECRUIT, "recruit"), (RESEARCH, "research")]
WORKERS = ("scientist", "engineer", "administrator", "genius")


def workers(solo):
    held = zip(WORKERS, solo.bot.record.active, strict=True)
    return [name for name, count in held for _ in range(count)]


def pieces(solo):
    return len(solo.bot.buildings + workers(solo) + solo.bot.breakthroughs)


@pytest.mark.parametrize(("space", "action"), CAPITAL)
@pytest.mark.parametrize(
    ("taken", "chosen"),
    [
        ([], "{}_upper"),
        (["{}_middle"], "{}_upper"),
        (["{}_upper"], "{}_middle"),
        (["{}_upper", "{}_middle"], "council_left"),
        (["{}_upper", "{}_middle", "council_left"], "council_right"),
    ],
)
def test_it_takes_the_topmost_space_then_the_council_for_free(solo, space, action, taken, chosen):
    solo.occupy(*(name.format(action) for name in taken), seat=0)
    solo.give(BOT, water=3)
    solo.act(space)
    assert solo.blocked == [chosen.format(action)]
    assert (pieces(solo), solo.bot.exosuits, solo.bot.water, solo.bot.vp) == (1, 5, 3, 0)
    assert solo.state.first_player == (BOT if chosen == "council_left" else 0)


@covers("ruling 36")
@pytest.mark.parametrize(("space", "action"), CAPITAL)
def test_with_no_space_at_all_it_keeps_its_exosuit_and_does_nothing(solo, space, action):
    solo.occupy(f"{action}_upper", f"{action}_middle", "council_left", "council_right", seat=0)
    solo.act(space)
    assert solo.did_nothing
    assert (pieces(solo), solo.bot.exosuits, solo.blocked) == (0, 6, [])


def test_it_cannot_use_a_closed_council_space():
    solo = SoloTable(variants=["tight_council"])
    solo.occupy("construct_upper", "construct_middle", "council_left", seat=0)
    solo.act(LAB)
    assert solo.did_nothing
    assert solo.blocked == []


@pytest.mark.parametrize(
    ("space", "action", "tile"),
    [
        (LAB, "construct", "construct_spot_vp"),
        (LAB, "construct", "construct_again"),
        (RECRUIT, "recruit", "recruit_morale"),
        (RESEARCH, "research", "research_vp"),
    ],
)
def test_it_ignores_a_collapsing_tiles_bonus(space, action, tile):
    solo = SoloTable(era=5)
    solo.collapsing(**{f"{action}_upper": tile})
    solo.act(space)
    assert (pieces(solo), solo.bot.vp, solo.bot.morale) == (1, 0, 0)


def test_it_skips_a_collapsed_space():
    solo = SoloTable(era=5)
    solo.hex("construct_upper").closed = True
    solo.act(LAB)
    assert solo.blocked == ["construct_middle"]


@pytest.mark.parametrize(
    ("space", "primary", "secondary", "built"),
    [
        (POWER_PLANT, 101, 102, 101),  # 4 VP against 3
        (FACTORY, 201, 204, 204),  # 1 against 3
        (LIFE_SUPPORT, 305, 306, 306),  # 3 each
        (LAB, 406, 407, 407),  # 2 each
    ],
)
def test_it_builds_the_higher_vp_or_else_the_secondary(solo, space, primary, secondary, built):
    solo.offer(building=primary, secondary=secondary)
    solo.act(space)
    assert solo.bot.buildings == [built]


def test_it_builds_from_the_primary_stack_once_the_secondary_is_empty(solo):
    solo.offer(building=410, secondary=401)
    solo.act(LAB)
    solo.act(LAB, "reveal 402")
    assert solo.bot.buildings == [401, 410]


def test_it_gains_nothing_from_a_buildings_ability(solo):
    solo.offer(building=301, secondary=315)
    solo.act(LIFE_SUPPORT)
    assert (solo.bot.buildings, solo.bot.water) == ([315], 0)


@covers("ruling 36")
def test_with_three_of_the_type_it_only_blocks_the_space(solo):
    solo.give(BOT, buildings=[401, 402, 403])
    solo.act(LAB)
    assert solo.did_nothing
    assert (solo.bot.buildings, solo.blocked) == ([401, 402, 403], ["construct_upper"])


def test_blocking_on_the_council_still_takes_the_banner(solo):
    solo.give(BOT, buildings=[401, 402, 403])
    solo.occupy("construct_upper", "construct_middle", seat=0)
    solo.act(LAB)
    assert solo.did_nothing
    assert solo.state.first_player == BOT


@pytest.mark.parametrize("era", [1, 4])
def test_superproject_before_the_impact_is_one_vp_and_no_exosuit(era):
    solo = SoloTable(era)
    solo.act(SUPERPROJECT)
    assert (solo.bot.vp, solo.bot.water, solo.bot.exosuits) == (1, 0, 6)
    assert solo.bot.superprojects == solo.blocked == []


@pytest.fixture
def late():
    """Era 5, with Superprojects worth 5, 6, 3, 6 and 7 VP, and one of 8 VP in Era 6."""
    solo = SoloTable(era=5)
    timeline = ["rescue_pods", "exocrawler", "the_ultimate_plan", "cloning_vat"]
    for era, name in enumerate([*timeline, "particle_collider", "neutronium_research_center"], 1):
        solo.offer(superproject=name, era=era)
    return solo


@covers("ruling 37")
def test_it_takes_the_best_superproject_up_to_the_present_and_the_oldest_if_tied(late):
    late.act(SUPERPROJECT)
    assert late.bot.superprojects == ["particle_collider"]
    late.act(SUPERPROJECT)
    assert late.bot.superprojects == ["exocrawler", "particle_collider"]
    assert (late.bot.vp, late.bot.exosuits) == (0, 2)
    assert late.state.superprojects[1] == late.state.superprojects[4] == -1


def test_with_two_superprojects_it_only_blocks_the_space(late):
    for _ in range(3):
        late.act(SUPERPROJECT)
    assert late.did_nothing
    assert len(late.bot.superprojects) == 2
    assert late.blocked == ["construct_upper", "construct_middle", "council_left"]


@covers("ruling 36")
def test_with_no_superproject_left_it_only_blocks_the_space(late):
    late.state.superprojects[:5] = [-1] * 5
    late.act(SUPERPROJECT)
    assert late.did_nothing
    assert late.blocked == ["construct_upper"]


@covers("ruling 37")
@pytest.mark.parametrize(
    ("held", "pool", "taken"),
    [
        ({}, WORKERS, "genius"),
        ({"geniuses": 1}, WORKERS, "administrator"),
        ({"geniuses": 1, "administrators": 1}, WORKERS, "engineer"),
        ({}, ["scientist", "engineer"], "engineer"),
        ({"geniuses": 1}, ["genius", "scientist"], "scientist"),
        ({"geniuses": 1, "engineers": 1}, ["engineer", "genius"], "genius"),
    ],
)
def test_it_recruits_a_lacking_type_first_and_gets_no_bonus(solo, held, pool, taken):
    bot = solo.give(BOT, **held)
    before = workers(solo)
    solo.pools(recruit=list(pool))
    solo.act(RECRUIT)
    assert sorted(workers(solo)) == sorted([*before, taken])
    assert solo.state.recruit_pool[WORKERS.index(taken)] == 0
    assert (bot.water, bot.cores, bot.vp) == (0, 0, 0)


def test_one_worker_of_each_type_is_discarded_for_five_vp(solo):
    solo.give(BOT, geniuses=2, administrators=1, engineers=1)
    solo.pools(recruit=["genius", "scientist"])
    solo.act(RECRUIT)
    assert (workers(solo), solo.bot.vp) == (["genius"], 5)


@covers("ruling 36")
def test_with_an_empty_recruit_pool_it_only_blocks_the_space(solo):
    solo.pools(recruit=[])
    solo.act(RECRUIT)
    assert solo.did_nothing
    assert solo.blocked == ["recruit_upper"]


@covers("ruling 64")
def test_research_rolls_the_shape_and_takes_a_random_icon(solo):
    solo.tokens(one=RESEARCH)
    solo.roll(1)
    assert solo.legal == {"shape die circle", "shape die triangle", "shape die square"}
    solo.play("shape die square", settle=False)
    assert solo.legal == {f"draw square {icon}".replace("_", " ") for icon in names.ICONS}
    solo.play("draw square warfare")
    assert solo.bot.breakthroughs == ["square_warfare"]
    assert solo.state.breakthrough_supply[names.BREAKTHROUGHS.index("square_warfare")] == 2


@covers("ruling 64", "ruling 36")
def test_research_of_a_shape_that_is_gone_only_blocks_the_space(solo):
    solo.give(breakthroughs=[f"circle_{icon}" for icon in names.ICONS] * 3)
    solo.act(RESEARCH, "shape die circle")
    assert solo.did_nothing
    assert (solo.bot.breakthroughs, solo.blocked) == ([], ["research_upper"])
