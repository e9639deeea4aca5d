"""The Chronossus's Energy Pool."""

import pytest

from tests.rules.solo.opponent_table import ChronossusTable, challenges, row, rulings
from tests.rules.solo.solo_table import BOT

POOL_AFTER = [(5, 3), (4, 4), (3, 5), (2, 5)]
"""What is left of five and five when 0, 1, 2 or 3 of the tokens drawn are Energy Cores."""


@pytest.mark.parametrize(
    ("harder", "energy"),
    [
        ([], 5),
        *(row(challenges(f"extra_cores_{n}"), [f"extra_cores_{n}"], 5 + n) for n in (1, 2, 3)),
    ],
)
def test_the_pool_starts_with_five_exhausted_cores_and_its_energy_cores(harder, energy):
    assert ChronossusTable.set_up(challenges=harder).pool == (energy, 5)


def test_three_tokens_are_drawn_without_putting_any_back_in_between():
    solo = ChronossusTable.set_up()
    solo.go_to("power_up", era=1)
    for core, odds in [("exhausted", 5 / 10), ("energy", 5 / 9), ("energy", 4 / 8)]:
        assert solo.odds["draw energy core"] == pytest.approx(odds)
        solo.game.step(f"draw {core} core")
    assert (solo.game.seat, solo.bot.exosuits, solo.pool) == (0, 5, (3, 5))


@pytest.mark.parametrize("energy", range(4))
@pytest.mark.parametrize(("era", "exosuits"), [(4, [3, 4, 5, 6]), (5, [2, 3, 4, 4])])
def test_each_energy_core_drawn_powers_one_more_exosuit(era, exosuits, energy):
    solo = ChronossusTable.before(era, first=BOT)
    solo.power_up(energy)
    assert (solo.bot.goods, solo.pool) == ({"exosuits": exosuits[energy]}, POOL_AFTER[energy])


@challenges("extra_exosuit")
@rulings("X5")
@pytest.mark.parametrize(
    ("era", "energy", "exosuits", "vp"),
    [
        (4, 0, 4, 0),
        (4, 1, 5, 0),
        (4, 2, 6, 0),
        (4, 3, 6, 2),
        (5, 0, 3, 0),
        (5, 1, 4, 0),
        (5, 2, 4, 2),
        (5, 3, 4, 4),
    ],
)
def test_extra_exosuit_turns_what_exceeds_the_cap_into_vp(era, energy, exosuits, vp):
    solo = ChronossusTable.before(era, first=BOT, challenges=["extra_exosuit"])
    solo.power_up(energy)
    assert (solo.bot.exosuits, solo.bot.vp, solo.pool) == (exosuits, vp, POOL_AFTER[energy])


@pytest.mark.parametrize(
    ("before", "exosuits", "after"),
    [((1, 1), 4, (0, 1)), ((2, 0), 5, (0, 0)), ((0, 2), 3, (0, 1)), ((0, 0), 3, (0, 0))],
)
def test_a_short_pool_is_drawn_whole(before, exosuits, after):
    solo = ChronossusTable.before(2)
    solo.state.chronossus.pool[:] = before
    solo.go_to("warp")
    assert (solo.bot.exosuits, solo.pool) == (exosuits, after)


@rulings("X1")
@pytest.mark.parametrize(("first", "known"), [(BOT, True), (0, False)])
def test_the_player_knows_its_exosuits_only_when_second(first, known):
    solo = ChronossusTable.before(2, first)
    pool = solo.pool
    solo.play_until(lambda: "finish powering up" in solo.legal)
    assert (solo.bot.exosuits >= 3, solo.pool != pool) == (known, known)


@challenges("cores_score")
@pytest.mark.parametrize(("harder", "vp"), [([], 0), (["cores_score"], 4)])
def test_cores_score_counts_the_energy_cores_left_at_the_end(harder, vp):
    solo = ChronossusTable.last_turn(challenges=harder)
    solo.state.chronossus.pool[:] = [4, 2]
    solo.finish()
    assert list(solo.game.scores()) == [0, vp]
