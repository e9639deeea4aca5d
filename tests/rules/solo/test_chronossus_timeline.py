"""The Chronossus on the Alternate Timeline."""

import pytest

from anachrony_env.rules.names import Phase
from tests.rules.solo.opponent_table import ChronossusTable, added, challenges, rulings
from tests.rules.solo.solo_table import BOT, PARADOX_DIE

# The bonus slots among the first four of each tile, which are all that two sides can reach.
BONUS_SLOTS = {1: [1], 2: [2], 3: [3], 4: [2], 5: [1], 6: [4]}
BONUS_SLOTS |= {7: [3], 8: [1], 9: [2], 10: [2, 4], 11: [3, 4], 12: [3]}


def warping(tile, first, **options):
    solo = ChronossusTable.before(2, first, variants=["alternate_timeline"], **options)
    solo.state.alternate_timeline.tiles[1] = tile - 1
    solo.go_to("warp")
    solo.give(BOT, paradoxes=1)
    return solo


def warp(solo, mine, face):
    """Finish the Warp phase, and return what the Chronossus gained."""
    before = solo.holdings()
    solo.game.step(f"warp {mine}")
    while solo.state.phase == Phase.WARP:
        solo.game.step(f"paradox die {face}" if solo.game.is_chance else "place gold first")
    return solo.changes_since(before)


@rulings("X11")
@pytest.mark.parametrize("tile", BONUS_SLOTS)
def test_it_scores_two_for_each_bonus_slot_and_ignores_the_rest(tile):
    for mine, slots in [("nothing", [1]), ("gold", [2, 3]), ("gold and water", [3, 4])]:
        vp = 2 * len(set(slots) & set(BONUS_SLOTS[tile]))
        change = warp(warping(tile, first=0), mine, len(slots))
        assert change == added({"warps": len(slots), "vp": vp})


@challenges("warp_bonus_3vp")
def test_a_harder_game_gives_it_three_for_each_bonus_slot():
    solo = warping(11, first=0, challenges=["warp_bonus_3vp"])
    assert warp(solo, "gold and water", 2) == {"warps": 2, "vp": 2 * 3}


@rulings("S3")
@pytest.mark.parametrize("first", [0, BOT])
def test_the_player_commits_before_its_roll(first):
    solo = warping(1, first)
    solo.game.step("warp gold")
    assert (solo.legal, solo.warp_eras) == (PARADOX_DIE, [])


@rulings("X11")
@pytest.mark.parametrize(
    ("first", "face", "my_gain", "its_vp"),
    [
        (0, 2, (2, 0), 2),  # the player has the penalty on slot 1
        (BOT, 0, (2, 0), 0),
        (BOT, 1, (3, 1), 0),  # it uses up the penalty, and leaves the player 1 VP
        (BOT, 2, (3, 0), 2),
    ],
)
def test_tiles_go_down_in_turn_order_and_use_up_their_slots(first, face, my_gain, its_vp):
    solo = warping(10, first)
    assert warp(solo, "gold", face) == added({"warps": face, "vp": its_vp})
    assert (solo.me.morale, solo.me.vp) == my_gain


@rulings("S4", "X11")
def test_a_tile_that_it_does_not_have_fills_no_slot():
    solo = warping(10, first=BOT)
    solo.lay_warps(*[1] * 7)
    assert (warp(solo, "gold", 2), solo.me.vp) == ({"warps": 1}, 1)


@rulings("X11", 49)
def test_it_fills_a_slot_that_the_players_anomaly_has_freed():
    solo = warping(8, first=0)
    solo.give(paradoxes=2)
    solo.game.step("warp gold and water")
    moves = {"paradox die 1", "place gold first", "place anomaly on lab 1", "retrieve gold"}
    while solo.state.phase == Phase.WARP:
        solo.game.step((moves & solo.legal).pop())
    assert (solo.me.warps, solo.warp_eras, solo.bot.vp) == ({"water": 2}, [2], 2)
