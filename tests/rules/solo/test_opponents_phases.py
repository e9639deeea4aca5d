"""The setup and the phases that the revised Chronobot and the Chronossus play alike."""

import pytest

from anachrony_env.rules import names
from anachrony_env.rules.names import Phase, Suit
from tests.rules.solo.opponent_table import both_opponents, rulings
from tests.rules.solo.solo_table import BOT, PARADOX_DIE

pytestmark = both_opponents


def rolling(against, era, its, mine=(), **options):
    """The first Paradox roll of an Era, with both sides' Warp tiles laid out."""
    solo = against.before(era, **options)
    solo.lay_warps(*its)
    solo.give(warps=mine)
    solo.go_to("paradox")
    return solo


def warping(against, first, **options):
    solo = against.before(2, first, **options)
    solo.go_to("warp")
    return solo


def test_it_starts_as_first_player_with_nothing_but_six_exosuits(against):
    solo = against.set_up()
    assert (solo.state.first_player, list(solo.bot.record.suits)) == (BOT, [6, 0])
    assert (solo.bot.goods, solo.bot.breakthroughs, solo.game.scores()[BOT]) == ({}, [], 0)


@pytest.mark.parametrize(("side", "morale"), [("A", 3), ("B", 2)])
def test_the_player_is_second_on_either_side_of_their_board(against, side, morale):
    me = against.set_up(board_side=side).me
    assert (me.water, me.morale) == (6 + 1, morale)


@rulings("S5")
def test_the_board_is_the_two_player_one_with_no_endgame_conditions(against):
    solo = against.set_up()
    closed = [name for name in names.HEXES if solo.hex(name).closed]
    assert closed == ["construct_lower", "recruit_lower", "research_lower"]
    assert not any(solo.state.conditions)


def test_the_ai_die_shows_three_and_four_twice(against):
    solo = against()
    solo.waste_turn()
    faces = {f"ai die {face}": [2, 3, 3, 4, 4, 5].count(face) / 6 for face in range(2, 6)}
    assert solo.odds == pytest.approx(faces)


def test_tokens_keep_their_places_between_eras(against):
    solo = against()
    for face in (2, 3, 4, 5):
        solo.turn(face)
    spaces = solo.spaces
    assert not spaces.items() & against().spaces.items()
    solo.give(BOT, passed=True)
    solo.go_to("action_rounds")
    assert solo.spaces == spaces


@rulings("S1")
@pytest.mark.parametrize("first", [0, BOT])
def test_the_player_makes_every_paradox_roll_before_it_makes_any(against, first):
    solo = rolling(against, 4, [1], {"gold": 2, "water": 3}, first=first)
    for face in (0, 1, 2):
        solo.game.step(f"paradox die {face}")
    assert (solo.me.paradoxes, solo.bot.paradoxes, solo.state.phase) == (1, 2, Phase.POWER_UP)


@pytest.mark.parametrize(
    ("its", "mine", "paradoxes"),
    [([1, 1], ["gold"], (0, 1)), ([1], ["gold", "water"], (1, 0)), ([1], ["gold"], (1, 1))],
)
def test_whoever_has_most_tiles_on_an_era_rolls(against, its, mine, paradoxes):
    solo = rolling(against, 2, its, dict.fromkeys(mine, 1))
    while solo.state.phase == Phase.PARADOX:
        solo.game.step("paradox die 1")
    assert (solo.me.paradoxes, solo.bot.paradoxes) == paradoxes


@rulings("S1")
def test_the_players_tile_comes_back_only_after_its_rolls_and_adds_none(against):
    solo = rolling(against, 3, [1, 2], {"gold": 1, "water": 1})
    solo.me.set("paradoxes", 2)
    solo.game.step("paradox die 1")
    assert (solo.legal, len(solo.me.warps)) == (PARADOX_DIE, 2)
    solo.game.step("paradox die 1")
    solo.answer("place anomaly on lab 1", "retrieve gold")
    assert (solo.me.warps, solo.bot.paradoxes) == ({"water": 1}, 1)
    assert solo.state.phase == Phase.POWER_UP


@rulings("S2")
@pytest.mark.parametrize("second_roll", [1, 2])
@pytest.mark.parametrize(
    ("anomalies", "before", "after"),
    [
        (0, [1, 2, 3, 3], [1, 2, 3]),
        (2, [1, 2, 2, 3, 3], [1, 2, 3, 3]),
        (3, [1, 2, 3, 3], [1, 2, 3, 3]),
    ],
)
def test_a_third_paradox_clears_them_all_and_ends_its_rolls(
    against, anomalies, before, after, second_roll
):
    solo = rolling(against, 4, before)
    solo.state.opponent.anomalies = anomalies
    solo.game.step("paradox die 2")
    solo.game.step(f"paradox die {second_roll}")
    assert (solo.state.opponent.anomalies, solo.warp_eras) == (min(anomalies + 1, 3), after)
    assert (solo.bot.paradoxes, solo.bot.vp, solo.bot.time_travel) == (0, 0, 0)
    assert solo.state.phase == Phase.POWER_UP


def test_lab_405_does_not_raise_its_paradox_limit(against):
    solo = rolling(against, 2, [1])
    solo.give(BOT, buildings=[405], paradoxes=2)
    solo.game.step("paradox die 1")
    assert (solo.state.opponent.anomalies, solo.bot.paradoxes) == (1, 0)


@rulings("S3")
def test_a_player_who_is_second_sees_its_warp_tiles_before_choosing(against):
    views = set()
    for face in range(3):
        solo = warping(against, BOT)
        assert list(solo.odds.values()) == pytest.approx([1 / 6, 4 / 6, 1 / 6])
        before = solo.holdings()
        solo.game.step(f"paradox die {face}")
        assert solo.changes_since(before) == ({"warps": face} if face else {})
        assert solo.warp_eras == [2] * face
        assert "warp gold and water" in solo.legal
        views.add(solo.game.observe(0).tobytes())
    assert len(views) == 3


@rulings("S3")
def test_a_player_who_is_first_warps_before_its_roll(against):
    solo = warping(against, 0)
    solo.game.step("warp uranium")
    assert (solo.legal, solo.me.warps, solo.me.uranium) == (PARADOX_DIE, {"uranium": 2}, 1)


@rulings("S4")
@pytest.mark.parametrize("out", [6, 7, 8])
def test_it_places_only_the_warp_tiles_that_it_has_left(against, out):
    solo = warping(against, BOT)
    solo.lay_warps(*[1] * out)
    solo.game.step("paradox die 2")
    assert solo.warp_eras == [1] * out + [2] * (8 - out)


@rulings("S17", 42)
def test_fixed_paradox_leaves_its_warp_roll_random(against):
    solo = rolling(against, 3, [1, 2], first=BOT, variants=["fixed_paradox"])
    solo.go_to("warp", era=3)
    assert (solo.bot.paradoxes, solo.legal) == (2, PARADOX_DIE)


@rulings("S17")
def test_quantum_chameleon_copies_its_buildings(against):
    solo = against()
    solo.give(BOT, buildings=[204])
    solo.give(geniuses=1, superprojects=["quantum_chameleon"])
    solo.use("quantum_chameleon", "genius", settle=False)
    assert (solo.me.gold, solo.bot.gold) == (1, 0)


@rulings("S17", 16)
def test_quantum_chameleon_copies_its_superprojects(against):
    solo = against()
    solo.own_superprojects("cloning_vat")
    solo.give(geniuses=1, superprojects=["quantum_chameleon"])
    solo.use("quantum_chameleon", "genius", settle=False)
    assert solo.me.tired_geniuses == 1


def test_clean_up_retrieves_its_exosuits_and_flips_their_tiles(against):
    solo = against(era=5)
    solo.pools(recruit=["engineer"])
    for action in ("recruit", "mine"):
        solo.act(action)
    solo.give(BOT, passed=True)
    solo.next_era()
    closed = [solo.hex(name).closed for name in ("recruit_upper", "recruit_middle", "mine_upper")]
    assert (closed, solo.blocked) == ([True, False, False], [])
    assert (solo.bot.engineers, solo.bot.record.deployed[Suit.EXOSUIT]) == (1, 0)


def test_the_game_ends_when_its_exosuit_flips_the_last_tile(against):
    solo = against(era=5)
    for name in names.HEXES[: names.CAPITAL_HEXES]:
        solo.hex(name).closed = name != "research_middle"
    solo.act("research")
    solo.give(BOT, passed=True)
    solo.play("pass")
    assert (solo.game.is_over, solo.state.era) == (True, 5)
