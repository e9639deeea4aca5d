"""The Chronossus with Doomsday: its Experiments, its markers and its tracker."""

import pytest

from anachrony_env.native.record import NONE
from anachrony_env.rules import names
from tests.rules.solo.opponent_table import (
    FAILED,
    PLACED,
    ChronossusTable,
    challenges,
    row,
    rulings,
)
from tests.rules.solo.solo_table import BOT
from tests.table import covers

LEVEL_1, LEVEL_2 = "slot_1", "slot_2"
UNPLANNED = ["unplanned_experiments"]
FIRST_STEP_VP = 1


class ExperimentsTable(ChronossusTable):
    """The Timeline's Experiments are written from Era 1 on, as in "1* 2 - 1".

    A digit is a face-up card's level, a star is a marker, and a dash is a gap. The last card is the
    next Era's, so the example is Era 3.
    """

    def __init__(self, cards, path="harmony", **options):
        super().__init__(len(cards.split()) - 1, paths=[path], modules=["doomsday"], **options)
        doomsday = self.state.doomsday
        spare = [card for card in range(10, 20) if card != doomsday.next_experiment]
        for place, card in enumerate(cards.split()):
            if card.startswith("2"):
                self.offer(experiment=names.EXPERIMENTS[spare.pop()], era=place + 1)
            elif card == "-":
                doomsday.experiments[place] = NONE
            self.state.chronossus.markers[place] |= card.endswith("*")

    @property
    def cards(self):
        shown = self.state.doomsday.experiments[: self.state.era + 1]
        levels = ["-" if card == NONE else "1" if card < 10 else "2" for card in shown]
        markers = self.state.chronossus.markers
        return " ".join(level + "*" * markers[place] for place, level in enumerate(levels))

    @property
    def trackers(self):
        return list(self.state.doomsday.trackers)

    def end_era(self):
        self.give(BOT, passed=True)
        self.next_era()


@covers("command level_1_experiment", "command level_2_experiment", "tile c07a", "tile c08a")
@rulings("D1", "D4")
@pytest.mark.parametrize(
    ("tile", "before", "after", "vp"),
    [
        (LEVEL_1, "1* 1* 1 1", "2 1* 1* 1", 2),
        (LEVEL_1, "2* 1 1* 1", "2* 1* 2 1", 2),
        (LEVEL_2, "1* 2* 2* 1", "1* 2* 2* 1", 3),  # it marks the card that replaces the one taken
        (LEVEL_2, "2 2* 1 1", "2 2 1* 1", 3),
        (LEVEL_1, "2 1* 1", "2* 2 1", 2),
        (LEVEL_1, "1* 1", "2* 1", 2),
    ],
)
def test_it_takes_its_leftmost_marked_card_of_the_level_for_free_and_marks_another(
    tile, before, after, vp
):
    solo = ExperimentsTable(before)
    assert solo.act(tile) == {"vp": vp + FIRST_STEP_VP, **PLACED}
    assert (solo.cards, solo.blocked, solo.me.record.experiments) == (after, [], 0)


@rulings("D4")
def test_planned_experiments_replace_its_card_with_the_visible_one():
    solo = ExperimentsTable("1* 1")
    visible = solo.state.doomsday.next_experiment
    solo.act(LEVEL_1)
    assert solo.state.doomsday.experiments[0] == visible
    assert solo.state.doomsday.next_experiment not in (NONE, visible)


@challenges("unplanned_experiments")
@rulings("D4")
def test_without_planned_experiments_the_gap_waits_for_preparation():
    solo = ExperimentsTable("1* 1", challenges=UNPLANNED)
    assert solo.state.doomsday.next_experiment == NONE
    assert solo.act(LEVEL_1) == {"vp": 2 + FIRST_STEP_VP, **PLACED}
    assert solo.cards == "- 1"
    solo.give(BOT, passed=True)
    solo.go_to("power_up")
    assert solo.cards == "2 1 1"


def test_of_two_marked_level_2_cards_it_takes_the_older():
    solo = ExperimentsTable("1* 2* 2* 1", challenges=UNPLANNED)
    solo.act(LEVEL_2)
    assert solo.cards == "1* - 2* 1"


@rulings("D1")
@pytest.mark.parametrize(
    ("tile", "before", "after"),
    [
        (LEVEL_1, "1 1 1", "1* 1 1"),
        (LEVEL_2, "2 2 1 1", "2 2 1* 1"),
        (LEVEL_2, "2 2 1* 1", "2* 2 1* 1"),
        (LEVEL_1, "- 2* 2 1", "- 2* 2* 1"),
        (LEVEL_1, "1 1*", "1* 1*"),
    ],
)
def test_with_nothing_to_take_it_only_marks_level_1_first_and_then_the_oldest(tile, before, after):
    solo = ExperimentsTable(before)
    assert (solo.act(tile), solo.cards, solo.trackers) == (PLACED, after, [0, 0])


@rulings("D5", "X6")
@pytest.mark.parametrize(("harder", "vp"), [([], 1), (["failures_2vp"], 2)])
@pytest.mark.parametrize(("tile", "cards"), [(LEVEL_2, "1* 1"), (LEVEL_1, "- 2* 1")])
def test_with_neither_step_possible_it_is_a_failed_action(tile, cards, harder, vp):
    solo = ExperimentsTable(cards, challenges=harder)
    assert (solo.act(tile), solo.cards) == ({"vp": vp, **PLACED}, cards)


@covers("tile c07b", "tile c08b")
@challenges("c07b", "c08b")
@rulings("D5")
@pytest.mark.parametrize(
    ("tile", "cards", "vp"),
    [
        (LEVEL_1, "1* 1", 2 + FIRST_STEP_VP),
        (LEVEL_1, "1 1", 0),
        (LEVEL_1, "2* 1", FAILED["vp"]),
        (LEVEL_2, "2* 1", 3 + FIRST_STEP_VP + 1),
        (LEVEL_2, "2 1", 1),
        (LEVEL_2, "1* 1", FAILED["vp"] + 1),
    ],
)
def test_side_b_adds_its_bonus_whatever_the_steps_do(tile, cards, vp):
    solo = ExperimentsTable(cards, challenges=["c07b" if tile == LEVEL_1 else "c08b"])
    change = solo.act(tile)
    assert (change.pop("vp", 0), change) == (vp, {"pool": 1, **PLACED})


@rulings("X2")
@pytest.mark.parametrize("tile", [LEVEL_1, LEVEL_2])
def test_with_no_exosuit_it_passes_on_an_experiment_and_gets_no_bonus(tile):
    solo = ExperimentsTable("1* 2* 1 1", challenges="b_sides")
    solo.give(BOT, exosuits=0)
    assert (solo.act(tile), solo.bot.passed, solo.cards) == ({}, True, "1* 2* 1 1")
    assert tile in solo.spaces.values()


@rulings("D2", "D3")
@pytest.mark.parametrize(
    ("path", "track_vp", "trackers"),
    [
        ("harmony", [1, 1, 4, 2], [0, 4]),
        ("dominance", [1, 1, 4, 2], [0, 4]),
        ("progress", [1, 1, 1, 4, 3], [5, 0]),
        ("salvation", [1, 1, 1, 4, 3], [5, 0]),
    ],
)
def test_it_moves_the_other_tracker_for_the_vp_of_both_paths(path, track_vp, trackers):
    solo = ExperimentsTable("2* 1", path)
    gains = [solo.act(LEVEL_2)["vp"] - 3 for _ in range(len(track_vp) + 1)]
    assert (gains, solo.trackers, solo.me.vp) == ([*track_vp, 0], trackers, 0)


@rulings("D2")
@pytest.mark.parametrize(("path", "trackers"), [("harmony", [5, 1]), ("progress", [1, 4])])
def test_the_players_tracker_at_its_end_locks_the_track(path, trackers):
    solo = ExperimentsTable("1* 1", path)
    solo.state.doomsday.trackers[:] = trackers
    assert (solo.act(LEVEL_1)["vp"], solo.trackers) == (2, trackers)


@rulings("D2", "D8")
@pytest.mark.parametrize(("era", "steps"), [(5, 1), (6, 0)])
def test_the_impact_locks_the_track(era, steps):
    solo = ExperimentsTable("1*" + " 1" * era)
    assert (solo.act(LEVEL_1)["vp"], solo.trackers) == (2 + steps, [0, steps])


@rulings("D2", "D8")
def test_its_move_can_force_the_impact_and_it_then_powers_up_as_after_it():
    solo = ExperimentsTable("1* 1")
    solo.state.doomsday.trackers[:] = [0, 3]
    solo.act(LEVEL_1)
    solo.end_era()
    assert (solo.state.era, solo.state.impacted) == (2, True)
    solo.power_up(energy=3)
    assert solo.bot.exosuits == 4


@rulings("D2")
def test_its_move_can_save_earth_and_end_the_game():
    solo = ExperimentsTable("1* 1", "salvation")
    solo.state.doomsday.trackers[:] = [4, 0]
    solo.act(LEVEL_1)
    assert not solo.game.is_over
    solo.end_era()
    assert (solo.game.is_over, solo.state.era, solo.game.winners()) == (True, 1, [BOT])


@rulings("D8")
@pytest.mark.parametrize(("era", "exosuits"), [(5, 4), (6, 3)])
def test_it_powers_up_by_the_real_impact_and_not_by_the_era(era, exosuits):
    solo = ChronossusTable.before(era, modules=["doomsday"])
    solo.power_up(energy=1)
    assert solo.bot.exosuits == exosuits


@rulings("D6")
@pytest.mark.parametrize(
    ("focus", "before", "after"),
    [
        (1, "1* 1 1 1", "2 1* 1 1"),
        (1, "1* 2 1 1", "2 2 1* 1"),
        (1, "1* 2 2 1", "2 2* 2 1"),
        (1, "1* 1* 2 1", "2 1* 2* 1"),
        (2, "1 1* 2 1", "1 2 2* 1"),
        (2, "1 1* 1* 1", "1 2 1* 1"),
        (3, "1 1 1* 1", "1 1 2 1"),
        (1, "1 1* 1 1", "2 1* 1 1"),
    ],
)
def test_the_marker_on_a_card_that_the_player_claims_moves_to_a_later_era(focus, before, after):
    solo = ExperimentsTable(before)
    solo.give(BOT, passed=True)
    solo.offer(experiment="timeline_protection_doctrine", era=focus)
    solo.give(engineers=1, exosuits=1, focus=focus)
    solo.play("experiment with engineer", "skip")
    assert (solo.cards, solo.me.vp, solo.bot.vp) == (after, 2, 0)


@rulings("D7")
@pytest.mark.parametrize(
    "count", [0, *(row(challenges(f"early_markers_{n}"), n) for n in range(1, 7))]
)
def test_early_markers_lie_on_the_eras_after_the_first(count):
    harder = [f"early_markers_{count}"] if count else []
    markers = ChronossusTable.set_up(
        modules=["doomsday"], challenges=harder
    ).state.chronossus.markers
    assert [era for era, marked in enumerate(markers, 1) if marked] == list(range(2, count + 2))


@rulings("D7")
@pytest.mark.parametrize(("era", "taken"), [(1, 0), (2, 1), (3, 2)])
def test_an_early_marker_is_usable_once_its_era_has_come(era, taken):
    solo = ExperimentsTable("-" + " 1" * era, challenges=["early_markers_6", *UNPLANNED])
    for _ in range(3):
        solo.act(LEVEL_1)
    assert solo.trackers == [0, taken]
    assert list(solo.state.chronossus.markers) == [False] * era + [True] * (7 - era)


def test_it_takes_one_of_the_ten_more_experiments_as_a_level_2_card():
    solo = ExperimentsTable("2* 1", variants=["more_experiments"])
    solo.offer(experiment="neutronium_fission")
    assert solo.act(LEVEL_2) == {"vp": 3 + FIRST_STEP_VP, **PLACED}


@rulings("D4")
def test_an_empty_stack_leaves_a_gap_that_it_cannot_mark():
    solo = ExperimentsTable("1* 1")
    doomsday = solo.state.doomsday
    doomsday.drawn[10:20], doomsday.next_experiment = [True] * 10, NONE
    assert (solo.act(LEVEL_1)["vp"], solo.cards) == (2 + FIRST_STEP_VP, "- 1")


def test_in_the_last_era_it_marks_and_takes_the_last_card():
    solo = ChronossusTable(era=7, modules=["doomsday"])
    solo.state.doomsday.experiments[:6] = [NONE] * 6
    assert [solo.act(LEVEL_1) for _ in range(2)] == [PLACED, {"vp": 2, **PLACED}]


@rulings("D8")
def test_a_postponed_impact_leaves_its_exosuits_and_its_tracker_as_before():
    solo = ExperimentsTable("1* 1 1 1 1 1")
    solo.state.impact_after = 6
    solo.end_era()
    solo.power_up(energy=3)
    solo.go_to("action_rounds", era=6)
    assert solo.bot.exosuits == 6
    assert (solo.act(LEVEL_1)["vp"], solo.trackers) == (2 + FIRST_STEP_VP, [0, 1])
