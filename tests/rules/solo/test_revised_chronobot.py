"""The revised Chronobot's board, the end of its Action rounds, and its harder options."""

from itertools import permutations

import pytest

from tests.rules.solo.opponent_table import (
    AI_DIE,
    EFFECTS,
    REVISED_BOARD,
    REVISED_START,
    RevisedTable,
    challenges,
    row,
    rulings,
)
from tests.rules.solo.solo_table import BOT
from tests.table import covers

SHORT, LONG = list(REVISED_BOARD)[:4], list(REVISED_BOARD)[4:]
NEXT = {loop[step - 1]: action for loop in (SHORT, LONG) for step, action in enumerate(loop)}


def arrive(solo, action, *tokens):
    """Have these tokens take an Action in turn, and so arrive on the space after it."""
    for token in tokens:
        solo.move(token, action)
        change = solo.turn(token)
    return change


def turns_after_passing(solo, action="reboot"):
    """Pass, and count the opponent's rolls until the Era ends."""
    era, rolls = solo.state.era, 0
    solo.game.step("pass")
    while solo.legal == AI_DIE:
        solo.start(action)
        rolls += 1
    assert solo.state.era == era + 1
    return rolls


def out_of_exosuits(warps, actions=3, **options):
    """Era 2, just after the opponent has placed its last Exosuit."""
    solo = RevisedTable(era=2, **options)
    solo.lay_warps(*warps)
    for _ in range(actions - 1):
        solo.act("reboot")
    solo.give(BOT, exosuits=1)
    solo.act("lab")
    return solo


def test_the_tokens_start_on_their_marked_spaces():
    assert RevisedTable.set_up().spaces == REVISED_START


@covers("command reboot")
@pytest.mark.parametrize("action", REVISED_BOARD)
def test_a_token_takes_its_spaces_action_and_moves_one_on(action):
    solo = RevisedTable.ready_for_anything()
    token = solo.stand_on(action)
    assert solo.turn(token) == EFFECTS[action]
    assert solo.spaces == REVISED_START | {token: NEXT[action]}
    assert solo.game.opponent_actions == 1


@pytest.mark.parametrize("action", ["time_travel", "superproject", "mine"])
def test_a_failed_action_moves_the_token_too(action):
    solo = RevisedTable()
    solo.fill("mine")
    token = solo.stand_on(action)
    assert (solo.turn(token)["vp"], solo.spaces[token]) == (1, NEXT[action])


@pytest.mark.parametrize(("era", "exosuits"), [(2, 6), (4, 6), (5, 4), (7, 4)])
def test_it_powers_six_exosuits_before_the_impact_and_four_after_for_free(era, exosuits):
    solo = RevisedTable.before(era)
    solo.go_to("warp")
    assert solo.bot.goods == {"exosuits": exosuits}


@rulings("B7")
@pytest.mark.parametrize(("lower", "upper", "mover"), list(permutations([2, 4, 5])))
def test_a_third_token_pushes_the_latest_arrival_on_without_an_action(lower, upper, mover):
    solo = RevisedTable()
    arrive(solo, "reboot", lower, upper)
    assert solo.spaces[lower] == solo.spaces[upper] == "genius_or_research"
    assert arrive(solo, "reboot", mover) == {}
    stacked = dict.fromkeys([lower, mover], "genius_or_research")
    assert solo.spaces == REVISED_START | stacked | {upper: "lab"}
    assert solo.game.opponent_actions == 3


@rulings("B7")
@pytest.mark.parametrize(("lower", "upper", "mover"), list(permutations([2, 4, 5])))
def test_the_mover_lands_on_top(lower, upper, mover):
    solo = RevisedTable()
    arrive(solo, "reboot", lower, upper, mover, upper)
    assert [token for token, space in solo.spaces.items() if space == "lab"] == [mover]


@rulings("B7")
@pytest.mark.parametrize(("leaver", "stayer"), [(2, 4), (4, 2)])
def test_a_token_left_alone_lies_under_the_next_arrival(leaver, stayer):
    solo = RevisedTable()
    arrive(solo, "reboot", 2, 4)
    solo.turn(leaver)
    arrive(solo, "reboot", 5, leaver)
    assert (solo.spaces[stayer], solo.spaces[5]) == ("genius_or_research", "lab")


@rulings("B7")
def test_a_push_goes_round_the_end_of_the_loop():
    solo = RevisedTable()
    arrive(solo, "lab", 4, 2)
    assert solo.spaces == {2: "research", 3: "life_support", 4: "mine", 5: "research"}


@challenges("skip_reboot")
@rulings("B6")
def test_a_token_skips_reboot_without_a_second_action():
    solo = RevisedTable(challenges=["skip_reboot"])
    assert solo.turn(2) == EFFECTS["factory"]
    assert (solo.spaces[2], solo.game.opponent_actions) == ("genius_or_research", 1)


@rulings("B6")
@pytest.mark.parametrize(
    ("harder", "pushed_to"), [([], "reboot"), (["skip_reboot"], "genius_or_research")]
)
def test_a_pushed_token_skips_reboot_too(harder, pushed_to):
    solo = RevisedTable(challenges=harder)
    arrive(solo, "recruit", 4, 5)
    assert solo.spaces == {2: "factory", 3: "life_support", 4: pushed_to, 5: "factory"}


@rulings("B6")
def test_a_token_that_skips_reboot_pushes_on_the_space_beyond():
    solo = RevisedTable(challenges=["skip_reboot"])
    arrive(solo, "factory", 2, 5, 4)
    assert solo.spaces[2] == solo.spaces[4] == "genius_or_research"
    assert solo.spaces[5] == "lab"


@rulings("B1", "B5")
@pytest.mark.parametrize("action", ["reboot", "remove_anomaly"])
@pytest.mark.parametrize(
    ("harder", "owed"),
    [
        ([], {0: 3, 2: 1, 3: 0, 4: 0}),
        row(challenges("six_actions"), ["six_actions"], {0: 6, 3: 3, 5: 1, 6: 0}),
        row(challenges("extra_turn"), ["extra_turn"], {0: 4, 2: 2, 3: 1, 7: 1}),
        (["six_actions", "extra_turn"], {0: 7, 5: 2, 6: 1}),
    ],
    ids=str,
)
def test_after_the_players_pass_it_plays_only_what_it_is_owed(harder, owed, action):
    for taken, turns in owed.items():
        solo = RevisedTable(challenges=harder)
        for _ in range(taken):
            solo.act(action)
        assert turns_after_passing(solo, action) == turns
        assert solo.game.opponent_actions == taken + turns


@pytest.mark.parametrize(("harder", "turns"), [([], 3), (["extra_turn"], 4)])
def test_it_is_owed_the_same_again_in_the_next_era(harder, turns):
    solo = RevisedTable(challenges=harder)
    turns_after_passing(solo)
    solo.go_to("action_rounds", era=2)
    assert turns_after_passing(solo) == turns


def test_its_opening_turn_counts_towards_the_minimum():
    solo = RevisedTable.before(2, first=BOT)
    solo.go_to("action_rounds")
    solo.act("reboot")
    assert turns_after_passing(solo) == 2


@rulings("B1", "B2", "B3")
def test_out_of_exosuits_it_time_travels_and_passes_in_one_turn_and_the_player_plays_on():
    solo = out_of_exosuits([1, 1])
    spaces, before = solo.spaces, solo.holdings()
    assert not solo.bot.passed
    for _ in range(3):
        solo.waste_turn()
        assert (solo.bot.passed, solo.game.seat, solo.state.era) == (True, 0, 2)
        assert solo.changes_since(before) == EFFECTS["time_travel"]
    assert (solo.spaces, solo.game.opponent_actions) == (spaces, 3 + 1)


@rulings("B1", "B2")
@pytest.mark.parametrize("warps", [[], [2]])
def test_with_no_past_tile_it_only_passes(warps):
    solo = out_of_exosuits(warps)
    before = solo.holdings()
    solo.waste_turn()
    assert (solo.bot.passed, solo.changes_since(before)) == (True, {})
    assert solo.game.opponent_actions == 3


@rulings("S14")
def test_the_closing_time_travel_at_the_end_of_the_track_only_takes_the_tile():
    solo = out_of_exosuits([1])
    solo.give(BOT, time_travel=6)
    solo.waste_turn()
    assert (solo.warp_eras, solo.bot.time_travel, solo.bot.vp) == ([], 6, 0)


@rulings("B2", "B5")
@pytest.mark.parametrize(
    ("harder", "actions", "steps"),
    [([], 3, 0), ([], 1, 1), (["extra_turn"], 3, 1), (["extra_turn"], 1, 1)],
    ids=str,
)
def test_after_the_players_pass_the_closing_time_travel_needs_a_turn_owed(harder, actions, steps):
    solo = out_of_exosuits([1, 1], actions, challenges=harder)
    assert (turns_after_passing(solo), solo.bot.time_travel) == (0, steps)


@rulings("B4")
def test_running_out_of_exosuits_ends_its_era_below_six_actions():
    solo = RevisedTable(era=5, challenges=["six_actions"])
    solo.lay_warps(1, 1)
    solo.pools(recruit=["genius"] * 4)
    assert turns_after_passing(solo, "recruit") == 4
    assert (solo.bot.time_travel, solo.game.opponent_actions) == (1, 4 + 1)


@rulings("B5")
def test_no_closing_time_travel_follows_an_extra_turn_that_uses_its_last_exosuit():
    solo = out_of_exosuits([1], challenges=["extra_turn"])
    solo.give(BOT, exosuits=1)
    assert (turns_after_passing(solo, "mine"), solo.bot.time_travel) == (1, 0)


@rulings("B5")
def test_once_it_has_passed_it_takes_no_extra_turn():
    solo = out_of_exosuits([1, 1], challenges=["extra_turn"])
    solo.waste_turn()
    assert (turns_after_passing(solo), solo.bot.time_travel) == (0, 1)


@challenges("no_leader")
@pytest.mark.parametrize("harder", [[], ["no_leader"]], ids=str)
@pytest.mark.parametrize(
    ("leader", "move"),
    [("caratacus", "use caratacus"), ("valerian", "recruit upper with scientist")],
)
def test_no_leader_takes_away_active_and_passive_abilities(leader, move, harder):
    solo = RevisedTable(leaders=[leader], challenges=harder)
    solo.give(scientists=1, exosuits=1)
    assert (move in solo.legal) == (not harder)


@pytest.mark.parametrize(("harder", "found"), [([], 1), (["no_leader"], 0)])
def test_no_leader_takes_away_a_clean_up_ability(harder, found):
    solo = RevisedTable.before(2, leaders=["samira"], challenges=harder)
    solo.next_era()
    assert sum(solo.me.record.stock) == found


def test_all_is_its_five_harder_options_together():
    solo = RevisedTable(leaders=["caratacus"], challenges="all")
    assert "use caratacus" not in solo.legal
    assert solo.hex("council_right").closed
    solo.turn(2)
    assert solo.spaces[2] == "genius_or_research"
    assert turns_after_passing(solo, "remove_anomaly") == 5 + 1
