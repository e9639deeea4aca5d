"""The Chronobot in each phase of an Era, and the end of the Action rounds."""

import pytest

from anachrony_env.rules.names import CAPITAL_HEXES, Phase
from anachrony_env.rules.vocabulary import Do
from tests.rules.solo.solo_table import BOT, CHRONOBOT_DIE, LAB, PARADOX_DIE, SoloTable
from tests.table import covers


def at(phase, era=2, warps=(), mine=(), first=0, **options):
    """The first stop of a phase, with the Chronobot's Warp tiles and the player's laid out."""
    solo = SoloTable(era - 1, **options)
    solo.give(BOT, passed=True)
    solo.give(warps=mine)
    solo.lay_warps(*warps)
    solo.state.first_player = first
    solo.go_to(phase)
    return solo


@pytest.mark.parametrize("first", [0, BOT])
def test_chronobot_rolls_for_paradoxes_last(first):
    solo = at("paradox", warps=[1], mine={"gold": 1}, first=first)
    solo.play("paradox die 2", "paradox die 1", settle=False)
    assert (solo.me.paradoxes, solo.bot.paradoxes) == (2, 1)


def test_chronobot_rolls_last_even_for_an_older_era():
    solo = at("paradox", era=3, warps=[1], mine={"gold": 2})
    solo.play("paradox die 2", "paradox die 1", settle=False)
    assert (solo.me.paradoxes, solo.bot.paradoxes) == (2, 1)


@pytest.mark.parametrize(
    ("warps", "mine", "paradoxes"),
    [([1, 1], {"gold": 1}, (0, 2)), ([1], {"gold": 1, "water": 1}, (2, 0))],
)
def test_only_the_side_with_most_tiles_on_an_era_rolls(warps, mine, paradoxes):
    solo = at("paradox", warps=warps, mine=mine)
    solo.play("paradox die 2", settle=False)
    assert (solo.me.paradoxes, solo.bot.paradoxes) == paradoxes
    assert solo.state.phase == Phase.POWER_UP


@pytest.mark.parametrize(
    ("before", "after"), [([1, 2, 2, 3], [1, 2, 3]), ([1, 2, 2, 3, 3], [1, 2, 3, 3])]
)
def test_anomaly_ends_its_rolls_and_takes_a_tile_from_the_fullest_era(before, after):
    solo = at("paradox", era=4, warps=before)
    solo.play("paradox die 2", "paradox die 2", settle=False)
    assert (solo.state.opponent.anomalies, solo.bot.paradoxes, solo.warp_eras) == (1, 0, after)
    assert solo.state.phase == Phase.POWER_UP


@covers("ruling 33")
def test_fourth_anomaly_only_resets_its_paradoxes():
    solo = at("paradox", warps=[1])
    solo.state.opponent.anomalies = 3
    solo.bot.set("paradoxes", 2)
    solo.play("paradox die 1", settle=False)
    assert (solo.state.opponent.anomalies, solo.bot.paradoxes, solo.warp_eras) == (3, 0, [1])


def test_player_retrieves_a_tile_only_after_the_chronobots_rolls():
    solo = at("paradox", warps=[1, 1], mine={"gold": 1, "water": 1})
    solo.me.set("paradoxes", 2)
    solo.play("paradox die 1", settle=False)
    assert solo.legal == PARADOX_DIE
    solo.play("paradox die 2", settle=False)
    assert solo.bot.paradoxes == 2
    assert solo.game.seat == 0


@covers("ruling 42")
def test_fixed_paradox_fixes_its_paradoxes_but_not_its_warp_roll():
    solo = at("warp", warps=[1], first=BOT, variants=["fixed_paradox"])
    assert solo.bot.paradoxes == 1
    assert solo.legal == PARADOX_DIE


@pytest.mark.parametrize(("era", "exosuits"), [(2, 6), (4, 6), (5, 4), (7, 4)])
def test_it_powers_six_exosuits_then_four_without_cores_or_water(era, exosuits):
    bot = at("warp", era).bot
    assert (bot.exosuits, bot.cores, bot.water) == (exosuits, 0, 0)


@covers("ruling 33")
@pytest.mark.parametrize("face", [0, 1, 2])
def test_it_warps_as_many_tiles_as_the_paradox_die_shows_and_gains_nothing(face):
    solo = at("warp", first=BOT)
    assert list(solo.odds.values()) == pytest.approx([1 / 6, 4 / 6, 1 / 6])
    solo.play(f"paradox die {face}", settle=False)
    assert "warp nothing" in solo.legal
    assert (solo.warp_eras, solo.bot.paradoxes, solo.bot.exosuits) == ([2] * face, 0, 6)
    assert not any([*solo.bot.record.stock, *solo.bot.record.active])


@covers("ruling 33")
def test_a_player_who_goes_first_warps_openly_before_the_roll():
    solo = at("warp")
    solo.play("warp gold", settle=False)
    assert (solo.me.warps, solo.me.gold, solo.legal) == ({"gold": 2}, 1, PARADOX_DIE)


@covers("ruling 33")
def test_it_has_only_eight_warp_tiles():
    solo = at("warp", first=BOT)
    solo.lay_warps(*[1] * 7)
    solo.play("paradox die 2", settle=False)
    assert solo.warp_eras == [1] * 7 + [2]


def rolls_left(solo):
    """Roll sixes, which need no Exosuit before the Impact, for as long as the Chronobot acts."""
    rolls = 0
    while solo.legal == CHRONOBOT_DIE:
        solo.play("chronobot die 6", settle=False)
        rolls += 1
    return rolls


@covers("ruling 33")
@pytest.mark.parametrize(("taken", "owed"), [(0, 3), (1, 2), (2, 1), (3, 0), (4, 0)])
def test_players_pass_ends_the_rounds_once_the_chronobot_has_had_three_actions(solo, taken, owed):
    for _ in range(taken):
        solo.roll(6)
    solo.play("pass", settle=False)
    assert rolls_left(solo) == owed
    assert solo.state.era == 2


def test_the_three_actions_are_owed_again_in_each_era(solo):
    solo.play("pass", settle=False)
    rolls_left(solo)
    solo.go_to("action_rounds", era=2)
    solo.play("pass", settle=False)
    assert rolls_left(solo) == 3


def test_a_free_action_gives_the_chronobot_no_turn(solo):
    solo.give(engineers=1, exosuits=1)
    solo.use("force_workers", settle=False)
    assert solo.game.seat == 0


def out_of_exosuits(*warps):
    solo = SoloTable(era=2)
    solo.lay_warps(*warps)
    solo.state.opponent.actions = 5
    solo.give(BOT, exosuits=1)
    solo.act(LAB)
    return solo


@covers("ruling 35")
def test_out_of_exosuits_it_time_travels_once_on_its_next_turn_and_passes():
    solo = out_of_exosuits(1, 1)
    tokens = solo.tokens()
    assert solo.bot.time_travel == 0
    for _ in range(3):
        solo.waste_turn()
        assert (solo.game.seat, solo.bot.time_travel, solo.warp_eras) == (0, 1, [1])
    assert solo.tokens() == tokens


@covers("ruling 35")
@pytest.mark.parametrize("warps", [[], [2]])
def test_closing_time_travel_needs_a_tile_on_a_past_era(warps):
    solo = out_of_exosuits(*warps)
    solo.waste_turn()
    assert solo.bot.passed
    assert (solo.bot.time_travel, solo.bot.water, solo.bot.vp, solo.warp_eras) == (0, 0, 0, warps)


@covers("ruling 35")
def test_closing_time_travel_at_the_tracks_end_counts_as_doing_nothing():
    solo = out_of_exosuits(1)
    solo.give(BOT, time_travel=6)
    solo.waste_turn()
    assert solo.did_nothing
    assert solo.warp_eras == []


def test_its_opening_turn_is_one_of_its_three_actions():
    solo = at("action_rounds", first=BOT)
    assert rolls_left(solo) == 1
    solo.play("pass", settle=False)
    assert rolls_left(solo) == 2


def test_passing_first_denies_it_the_closing_time_travel():
    solo = out_of_exosuits(1)
    solo.play("pass", settle=False)
    assert (solo.state.era, solo.bot.time_travel) == (3, 0)


def test_clean_up_retrieves_its_exosuits_and_leaves_its_workers_alone(solo):
    solo.give(BOT, geniuses=1)
    solo.act(LAB)
    solo.give(BOT, passed=True)
    solo.go_to("warp")
    assert (solo.blocked, solo.bot.exosuits, solo.bot.geniuses) == ([], 6, 1)


def test_its_exosuits_flip_collapsing_tiles():
    solo = SoloTable(era=5)
    solo.act(LAB)
    solo.give(BOT, passed=True)
    solo.next_era()
    assert solo.hex("construct_upper").closed
    assert not solo.hex("construct_middle").closed


def test_the_banner_it_takes_gives_it_the_first_turn_of_the_next_era(solo):
    solo.occupy("construct_upper", "construct_middle", seat=0)
    solo.act(LAB)
    assert solo.state.task.kind == Do.TURN
    solo.go_to("action_rounds")
    assert solo.legal == CHRONOBOT_DIE


def test_the_game_ends_when_it_takes_the_last_collapsing_tile():
    solo = SoloTable(era=5)
    for space in solo.state.hexes[1:CAPITAL_HEXES]:
        space.closed = True
    solo.act(LAB)
    solo.give(BOT, passed=True)
    solo.play("pass")
    assert (solo.game.is_over, solo.state.era) == (True, 5)
