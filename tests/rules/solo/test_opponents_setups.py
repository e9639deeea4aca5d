"""Which solo games can be set up, where the Action tiles lie, and which games are refused."""

from itertools import permutations

import pytest

import anachrony_env as an
from anachrony_env.native.record import labels
from anachrony_env.rules.solo_names import Challenge
from tests.rules.solo.opponent_table import ChronossusTable, challenges, rulings
from tests.rules.solo.solo_table import BOT
from tests.table import Table

pytestmark = pytest.mark.filterwarnings("ignore::anachrony_env.StandInWarning")
REVISED = {"opponent": "revised_chronobot"}
CHRONOSSUS = {"opponent": "chronossus"}
TILES = {
    "": ["c01", "c02", "c03"],
    "doomsday": ["c07", "c08", "c03"],
    "pioneers": ["c03", "c09", "c02"],
    "guardians": ["c02", "c11", "c03"],
    "guardians pioneers": ["c03", "c09", "c11"],
}
REVISED_ONLY = ["skip_reboot", "no_leader", "extra_turn", "six_actions"]
NEEDS = {
    "doomsday": ["c07b", "c08b", "unplanned_experiments", "early_markers_1", "early_markers_6"],
    "pioneers": ["c09b", "c10b", "upgrade_board_b", "tokens_score"],
    "guardians": ["c11b", "late_guardian_2vp", "starting_guardian"],
    "alternate_timeline": ["warp_bonus_3vp"],
}


def refusal(players=1, **options):
    with pytest.raises(an.ConfigError) as refused:
        an.GameConfig(players=players, **options)
    return str(refused.value).lower()


@pytest.mark.parametrize("variants", [[], ["alternate_timeline"]], ids=str)
@pytest.mark.parametrize("modules", TILES)
def test_each_module_combination_has_its_tiles_and_plays_to_the_end(modules, variants):
    solo = ChronossusTable.set_up(modules=modules.split(), variants=variants)
    assert solo.tiles == TILES[modules]
    assert solo.hex("council_right").closed == ("guardians" in modules)
    solo.finish()
    assert solo.game.winners() == [BOT]


@challenges("swap_tiles")
@pytest.mark.parametrize("modules", TILES)
def test_swap_tiles_exchanges_slots_one_and_three(modules):
    solo = ChronossusTable.set_up(modules=modules.split(), challenges=["swap_tiles"])
    assert solo.tiles == TILES[modules][::-1]


@pytest.mark.parametrize("modules", TILES)
def test_random_tiles_come_in_every_order_with_equal_odds(modules):
    for order in permutations(TILES[modules]):
        solo = ChronossusTable.fresh(modules=modules.split(), action_tiles="random")
        solo.play_until(lambda solo=solo: solo.options("action tile"))
        for slot in (0, 1):
            left = [f"action tile {tile}" for tile in order[slot:]]
            assert solo.odds == pytest.approx(dict.fromkeys(left, 1 / len(left)))
            solo.game.step(left[0])
        assert solo.tiles == list(order)


def test_a_modules_tiles_may_lie_in_any_slots():
    order = ["c11", "c03", "c09"]
    assert (
        ChronossusTable.set_up(modules=["guardians", "pioneers"], action_tiles=order).tiles == order
    )


@pytest.mark.parametrize("modules", TILES)
def test_all_is_the_hardest_mix_that_fits_the_modules(modules):
    options = {"modules": modules.split(), "variants": ["alternate_timeline"]}
    chosen = set(an.GameConfig(players=1, challenges="all", **CHRONOSSUS, **options).challenges)
    expected = {f"{tile}b" for tile in TILES[modules]}
    expected |= {"swap_tiles", "extra_cores_3", "extra_exosuit", "cores_score", "objectives_0"}
    expected |= {"failures_2vp", "new_shapes", "covered_council"}
    for module in [*modules.split(), "alternate_timeline"]:
        expected |= set(NEEDS[module]) - {"early_markers_1"}
    assert chosen == expected


def test_one_player_alone_still_means_the_original_chronobot():
    table = Table.fresh(players=1)
    table.go_to("action_rounds", era=1)
    assert "chronobot die 1" in table.legal


@pytest.mark.parametrize("opponent", ["chronobot", "revised_chronobot", "chronossus"])
def test_the_opponent_starts_with_the_handicap_as_vp(opponent):
    solo = ChronossusTable.set_up(opponent=opponent, handicap=12)
    assert (solo.bot.vp, solo.me.vp, solo.game.scores()[BOT]) == (12, 0, 12)


@rulings("S17", 42)
@pytest.mark.parametrize("draft", ["starting_asset_draft", "endgame_condition_draft"])
@pytest.mark.parametrize("opponent", ["revised_chronobot", "chronossus"])
def test_both_drafts_are_refused(opponent, draft):
    assert draft in refusal(opponent=opponent, variants=[draft])


@rulings("S17", 42)
@pytest.mark.parametrize(
    ("kind", "name"),
    [
        *(("modules", module) for module in ("doomsday", "pioneers", "guardians")),
        *(("variants", variant) for variant in ("alternate_timeline", "more_experiments")),
    ],
)
def test_the_revised_chronobot_plays_only_the_base_game(kind, name):
    assert name in refusal(**REVISED, **{kind: [name]})


@rulings(42)
@pytest.mark.parametrize("other", ["pioneers", "guardians"])
def test_the_chronossus_plays_doomsday_with_no_other_module(other):
    assert "doomsday" in refusal(**CHRONOSSUS, modules=["doomsday", other])


@pytest.mark.parametrize("challenge", labels(Challenge))
def test_a_harder_option_is_refused_by_the_opponents_that_lack_it(challenge):
    message = refusal(opponent="chronobot", challenges=[challenge])
    assert message.endswith("the original chronobot takes a difficulty")
    if challenge != "covered_council":
        other = "chronossus" if challenge in REVISED_ONLY else "revised_chronobot"
        message = refusal(opponent=other, challenges=[challenge])
        assert message == f"challenges: {challenge} is not a harder option of {other}"


@pytest.mark.parametrize(
    ("module", "challenge"), [(module, name) for module in NEEDS for name in NEEDS[module]]
)
def test_a_modules_harder_option_needs_the_module(module, challenge):
    message = refusal(**CHRONOSSUS, challenges=[challenge])
    is_tile = challenge.startswith("c") and challenge.endswith("b")
    unused = "is the b side of a tile that these modules do not use"
    cause = unused if is_tile else f"needs {module}"
    assert message == f"challenges: {challenge} {cause}"


@pytest.mark.parametrize(
    "pair",
    [
        ["extra_cores_1", "extra_cores_3"],
        ["objectives_2", "objectives_0"],
        ["early_markers_2", "early_markers_5"],
    ],
    ids=" ".join,
)
def test_two_strengths_of_one_option_are_refused(pair):
    message = refusal(**CHRONOSSUS, modules=["doomsday"], challenges=pair)
    assert all(name in message for name in pair)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"opponent": "chronosus"}, "chronosus"),
        ({"players": 2, **CHRONOSSUS}, "players"),
        ({"players": 2, "challenges": ["covered_council"]}, "challenges"),
        ({"players": 2, "handicap": 5}, "handicap"),
        ({"challenges": "all"}, "challenges"),
        ({**CHRONOSSUS, "challenges": ["harder"]}, "harder"),
        ({**CHRONOSSUS, "difficulty": "expert"}, "difficulty"),
        ({**REVISED, "difficulty": "beginner"}, "difficulty"),
        ({**REVISED, "challenges": "b_sides"}, "b_sides"),
        ({**REVISED, "action_tiles": "random"}, "action_tiles"),
        ({"action_tiles": TILES[""]}, "action_tiles"),
        ({**CHRONOSSUS, "action_tiles": ["c01", "c02"]}, "action_tiles"),
        ({**CHRONOSSUS, "action_tiles": ["c01", "c01", "c03"]}, "action_tiles"),
        ({**CHRONOSSUS, "action_tiles": ["c01", "c02", "c07"]}, "action_tiles"),
        ({**CHRONOSSUS, "action_tiles": ["c01", "c02", "c99"]}, "c99"),
        ({**CHRONOSSUS, "action_tiles": "random", "challenges": ["swap_tiles"]}, "swap_tiles"),
        ({**CHRONOSSUS, "modules": ["doomsday"], "challenges": ["c01b"]}, "c01b"),
        ({**CHRONOSSUS, "variants": ["planned_experiments"]}, "doomsday"),
        ({**CHRONOSSUS, "variants": ["more_experiments"]}, "doomsday"),
        ({**CHRONOSSUS, "handicap": -1}, "handicap"),
        ({**CHRONOSSUS, "handicap": 1.5}, "handicap"),
        ({**CHRONOSSUS, "handicap": 10**6}, "handicap"),
    ],
    ids=str,
)
def test_a_senseless_solo_game_is_refused_with_its_cause(options, cause):
    assert cause in refusal(**options)


def test_planned_and_unplanned_experiments_are_refused_together():
    both = {"variants": ["planned_experiments"], "challenges": ["unplanned_experiments"]}
    assert "unplanned_experiments" in refusal(**CHRONOSSUS, modules=["doomsday"], **both)
