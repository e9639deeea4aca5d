"""Doomsday: the track, the Trajectory dice, the moving Impact and the early outcomes."""

import pytest

import anachrony_env as an
from tests.rules.modules.module_tables import DoomsdayTable
from tests.table import covers


@pytest.mark.parametrize(
    ("path", "track_vp", "trackers"),
    [
        ("harmony", [0, 0, 0, 2, 3], (5, 0)),
        ("dominance", [1, 1, 1, 2, 0], (5, 0)),
        ("progress", [1, 1, 2, 0], (0, 4)),
        ("salvation", [0, 0, 2, 2], (0, 4)),
    ],
)
def test_each_path_moves_its_own_tracker_for_its_own_vp(path, track_vp, trackers):
    table = DoomsdayTable(path)
    for vp in track_vp:
        me = table.give(vp=0)
        table.claim(move=True)
        assert (me.vp, table.seat(1).vp) == (2 + vp, 0)
    assert table.trackers == trackers


def test_moving_the_tracker_is_optional_and_only_a_move_earns_its_vp():
    table = DoomsdayTable("dominance")
    table.set_trackers(save_earth=1)
    table.claim(move=False)
    assert (table.trackers, table.seat().vp) == ((1, 0), 2)


@pytest.mark.parametrize("path", ["dominance", "progress"])
@pytest.mark.parametrize(("era", "trackers"), [(1, (5, 0)), (1, (0, 4)), (6, (0, 0))])
def test_no_tracker_moves_after_a_last_slot_or_the_impact(path, era, trackers):
    table = DoomsdayTable(path, era=era)
    table.set_trackers(*trackers)
    table.claim(move=True)
    assert (table.trackers, table.seat().vp) == (trackers, 2)


def test_the_impact_starts_after_era_5():
    assert [DoomsdayTable(era=era).state.impacted for era in (5, 6)] == [False, True]


def test_each_trajectory_die_has_two_of_each_face():
    table = DoomsdayTable()
    table.end_era()
    assert list(table.odds.values()) == pytest.approx([1 / 3] * 3)


@pytest.mark.parametrize(
    ("trackers", "dice", "impact_after"),
    [
        ((0, 0), ("blank", "blank"), 5),
        ((0, 0), ("plus", "minus"), 5),
        ((0, 0), ("plus", "blank"), 6),
        ((0, 0), ("plus", "plus"), 6),
        ((0, 0), ("minus", "minus"), 4),
        ((1, 0), ("blank", "blank"), 5),
        ((2, 0), ("blank", "blank"), 6),
        ((3, 0), ("minus", "blank"), 5),
        ((4, 0), ("minus", "minus"), 5),
        ((0, 1), ("blank", "blank"), 5),
        ((0, 2), ("plus", "blank"), 5),
        ((0, 3), ("plus", "blank"), 4),
        ((4, 3), ("blank", "blank"), 5),
    ],
)
def test_the_impact_moves_one_era_towards_the_majority_of_symbols(trackers, dice, impact_after):
    table = DoomsdayTable()
    table.set_trackers(*trackers)
    table.end_era(*dice)
    assert (table.state.era, table.state.impact_after) == (2, impact_after)


def test_each_eras_dice_are_counted_afresh():
    table = DoomsdayTable()
    table.end_era("plus", "plus")
    table.go_to("action_rounds", era=2)
    table.play_until(lambda: table.game.is_chance)
    table.play("trajectory die minus", "trajectory die blank")
    assert table.state.impact_after == 5


@covers("ruling 41")
@pytest.mark.parametrize(
    ("era", "face", "impact_after", "impacted"),
    [(4, "minus", 4, True), (5, "minus", 5, True), (5, "blank", 5, True), (5, "plus", 6, False)],
)
def test_the_tile_moves_first_and_never_behind_the_present(era, face, impact_after, impacted):
    table = DoomsdayTable(era=era)
    table.end_era(face, "blank")
    table.play()
    assert (table.state.impact_after, table.state.impacted) == (impact_after, impacted)


@covers("ruling 41")
def test_the_impact_can_be_put_off_to_the_end_of_era_7_and_no_further():
    table = DoomsdayTable(era=5)
    while not table.game.is_over:
        table.play_until(lambda: "trajectory die plus" in table.legal)
        if not table.game.is_over:
            assert not table.state.impacted
            table.play("trajectory die plus", "trajectory die plus")
    assert (table.state.era, table.state.impact_after) == (7, 7)


@covers("ruling 41")
@pytest.mark.parametrize("trackers", [(0, 0), (0, 4)])
def test_no_dice_are_rolled_after_the_impact_and_it_happens_once(trackers):
    table = DoomsdayTable(era=6)
    table.set_trackers(*trackers)
    tiles = [space.collapsing for space in table.state.hexes]
    table.end_era()
    assert (table.state.era, table.state.impact_after) == (7, 5)
    assert [space.collapsing for space in table.state.hexes] == tiles


def test_sealed_fate_brings_the_impact_at_once_without_dice():
    table = DoomsdayTable(era=2)
    table.set_trackers(seal_fate=4)
    table.end_era()
    assert all(outcome.startswith("collapsing") for outcome in table.legal)
    table.play()
    assert (table.state.era, table.state.impact_after, table.state.impacted) == (3, 2, True)
    assert table.state.mine_pool[3] >= 1


@covers("ruling 41")
@pytest.mark.parametrize("era", [2, 5])
def test_saving_earth_ends_the_game_at_that_eras_check_with_no_impact(era):
    table = DoomsdayTable(era=era)
    table.set_trackers(save_earth=4)
    me = table.give(warps={"gold": 1})
    table.claim(move=True)
    assert not table.game.is_over
    table.end_era()
    assert table.game.is_over
    assert (table.state.era, table.state.impacted, me.score["timeline"]) == (era, False, -2)


@covers("ruling 42")
def test_planned_experiments_need_doomsday():
    with pytest.raises(an.AnachronyError, match="planned_experiments"):
        an.GameConfig(players=2, variants=["planned_experiments"])
