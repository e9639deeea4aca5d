"""The Chronossus with Guardians: how it acquires them, powers them and places them."""

import pytest

from anachrony_env.native.record import NONE
from anachrony_env.rules.names import Suit
from tests.rules.solo.opponent_table import (
    EFFECTS,
    FAILED,
    PLACED,
    ChronossusTable,
    added,
    challenges,
    row,
    rulings,
)
from tests.rules.solo.solo_table import BOT
from tests.table import covers, goods

GUARDIANS = {"modules": ["guardians"]}
ENLISTED = {"enlisted": 1}
GUARDIAN_PLACED = {"guardians": -1}


def guarded(guardians, exosuits, **options):
    solo = ChronossusTable.ready_for_anything(**GUARDIANS, **options)
    solo.give(BOT, guardians=guardians, exosuits=exosuits)
    return solo


def facing(situation, harder=()):
    """A table on which Acquire Guardian takes one of its branches."""
    solo = ChronossusTable(5 if situation == "impact" else 4, challenges=harder, **GUARDIANS)
    if situation in ("council taken", "no worker"):
        solo.fill("council_left")
    if situation == "none left":
        solo.give(guardians=6)
    solo.give(BOT, scientists=int(situation != "no worker"))
    return solo


BRANCHES = {
    "council free": ENLISTED | PLACED,
    "council taken": ENLISTED | {"scientists": -1},
    "no worker": FAILED,
    "none left": FAILED,
    "impact": FAILED,
}


@covers("command acquire_guardian")
@rulings("G4", "G5", "X4")
@pytest.mark.parametrize("situation", BRANCHES)
@pytest.mark.parametrize(
    ("harder", "bonus"),
    [
        row(covers("tile c11a"), [], {}),
        row([covers("tile c11b"), challenges("c11b")], ["c11b"], {"vp": 2}),
    ],
)
def test_c11_leaps_in_every_branch_and_side_b_always_adds_two_vp(harder, bonus, situation):
    solo = facing(situation, harder)
    assert solo.leap() == added(BRANCHES[situation], bonus)
    assert (solo.spaces[3], solo.game.opponent_actions) == ("superproject", 2)
    placed = situation == "council free"
    assert (solo.blocked, solo.state.first_player == BOT) == (["council_left"] * placed, placed)


@rulings("G5", "X6")
@pytest.mark.parametrize(
    ("harder", "situation", "vp"),
    [
        row(challenges("late_guardian_2vp"), ["late_guardian_2vp"], "impact", 2),
        (["late_guardian_2vp"], "no worker", 1),
        (["late_guardian_2vp"], "none left", 1),
        (["late_guardian_2vp", "c11b"], "impact", 2 + 2),
        (["late_guardian_2vp", "failures_2vp"], "impact", 2),
        (["failures_2vp"], "impact", 2),
        (["failures_2vp"], "no worker", 2),
        (["failures_2vp"], "none left", 2),
    ],
    ids=str,
)
def test_the_harder_options_replace_the_vp_of_a_failed_c11(harder, situation, vp):
    assert facing(situation, harder).leap() == {"vp": vp}


def test_late_guardian_2vp_leaves_other_failures_alone():
    assert facing("impact", ["late_guardian_2vp"]).act("remove_anomaly") == FAILED


@rulings("G4")
def test_with_no_guardian_left_it_pays_no_worker():
    solo = facing("none left")
    solo.fill("council_left")
    assert solo.leap() == FAILED


def test_acquiring_on_the_council_brings_no_capital_action():
    solo = facing("council free")
    solo.fill("construct", "recruit", "research")
    assert solo.leap() == BRANCHES["council free"]


@pytest.mark.parametrize(
    ("held", "paid"),
    [
        ("1 scientist, 1 engineer, 1 genius", "scientist"),
        ("1 engineer, 1 administrator, 1 genius", "engineer"),
        ("1 administrator, 1 genius", "administrator"),
        ("1 scientist, 2 genius", "genius"),
        ("1 scientist, 2 engineer, 2 administrator", "engineer"),
    ],
)
def test_with_the_council_taken_it_pays_its_commonest_worker(held, paid):
    solo = facing("no worker")
    solo.give(BOT, **goods(held))
    assert solo.leap() == ENLISTED | goods(f"-1 {paid}")


@rulings("G3")
@pytest.mark.parametrize(("workers", "change"), [(1, BRANCHES["council taken"]), (0, FAILED)])
def test_with_nothing_powered_c11_uses_a_worker_and_never_makes_it_pass(workers, change):
    solo = facing("council free")
    solo.give(BOT, exosuits=0, scientists=workers)
    assert (solo.leap(), solo.bot.passed) == (change, False)
    assert (solo.blocked, solo.state.first_player) == ([], 0)


@rulings("G2")
@pytest.mark.parametrize(("exosuits", "placed"), [(1, PLACED), (0, GUARDIAN_PLACED)])
def test_a_guardian_takes_the_council_for_c11_only_as_its_last_piece(exosuits, placed):
    solo = guarded(1, exosuits)
    assert (solo.leap(), solo.blocked) == (ENLISTED | placed, ["council_left"])


@rulings("G6")
def test_it_takes_the_lowest_free_slot_which_the_player_can_no_longer_enlist():
    solo = facing("council taken")
    solo.give(guardians=1)
    solo.leap()
    assert list(solo.state.guardians.owner) == [0, BOT, *[NONE] * 4]
    solo.hex("council_left").occupant = NONE
    solo.give(**goods("2 scientist, 1 engineer, 2 U, 2 G, 2 W, 1 exosuit"))
    solo.play("council left with scientist")
    assert solo.options("enlist guardian") == {"3", "6"}


@challenges("starting_guardian")
@rulings("G5")
def test_a_starting_guardian_is_the_leftmost_and_is_powered_in_era_one():
    solo = ChronossusTable.set_up(challenges=["starting_guardian"], **GUARDIANS)
    assert list(solo.state.guardians.owner) == [BOT, *[NONE] * 5]
    solo.power_up(energy=0)
    assert (solo.bot.guardians, solo.bot.exosuits) == (1, 2)


@rulings("G2")
def test_a_new_guardian_is_powered_only_at_the_next_power_up():
    solo = guarded(0, 1)
    solo.leap()
    assert (solo.act("lab"), solo.bot.passed) == ({}, True)
    solo.power_up(energy=1)
    assert (solo.bot.guardians, solo.bot.exosuits) == (1, 3)


@pytest.mark.parametrize(
    ("era", "owned", "energy", "powered"),
    [(2, 2, 3, (2, 4)), (2, 4, 0, (3, 0)), (5, 3, 0, (2, 0)), (5, 1, 3, (1, 3))],
)
def test_guardians_are_powered_first_and_add_nothing_to_the_count(era, owned, energy, powered):
    solo = ChronossusTable.before(era, **GUARDIANS)
    solo.give(BOT, guardians=owned, exosuits=0)
    solo.power_up(energy)
    assert (solo.bot.guardians, solo.bot.exosuits) == powered
    assert solo.bot.record.suits[Suit.GUARDIAN] == owned


@rulings("G2")
def test_guardians_are_placed_last_and_it_passes_only_when_they_are_gone():
    solo = guarded(1, 1)
    assert [solo.act("lab") for _ in range(3)] == [
        EFFECTS["lab"],
        {"lab": 1, **GUARDIAN_PLACED},
        {},
    ]
    assert (solo.blocked, solo.bot.passed) == (["construct_upper", "construct_middle"], True)


@rulings("G2")
def test_with_no_mine_space_it_discards_a_guardian_last():
    solo = guarded(1, 1)
    solo.fill("mine")
    assert [solo.act("mine") for _ in range(2)] == [FAILED | PLACED, FAILED | GUARDIAN_PLACED]


@rulings("G1")
@pytest.mark.parametrize(
    "action", ["factory", "superproject", "recruit", "genius_or_research", "research"]
)
def test_with_no_capital_space_a_guardian_acts_on_its_own_space(action):
    solo = guarded(1, 3)
    solo.fill("construct", "recruit", "research", "council_left")
    assert solo.act(action) == added(EFFECTS[action], {"exosuits": 1}, GUARDIAN_PLACED)
    assert (solo.blocked, solo.act(action)) == ([], FAILED | PLACED)


@rulings("G1")
def test_the_world_council_comes_before_the_guardians_own_space():
    solo = guarded(1, 3)
    solo.fill("construct")
    assert (solo.act("lab"), solo.blocked) == (EFFECTS["lab"], ["council_left"])


@rulings("G1")
def test_an_impossible_effect_still_places_the_guardian():
    solo = guarded(1, 3)
    solo.give(BOT, buildings=[401, 402, 403])
    solo.fill("construct", "council_left")
    assert solo.act("lab") == FAILED | GUARDIAN_PLACED


@rulings("G1")
def test_each_guardians_own_space_is_free_again_in_the_next_era():
    solo = guarded(2, 1)
    for _ in range(2):
        solo.fill("research", "council_left")
        assert [solo.act("research") for _ in range(2)] == [
            {"breakthroughs": 1, **GUARDIAN_PLACED}
        ] * 2
        solo.give(BOT, passed=True)
        solo.go_to("action_rounds")


def test_with_pioneers_c11_lies_on_slot_three():
    solo = ChronossusTable(modules=["guardians", "pioneers"])
    solo.move(5, "power_plant")
    assert solo.turn(5) == added(EFFECTS["power_plant"], ENLISTED, PLACED)
    assert (solo.spaces[5], solo.act("slot_1")) == ("recruit", {"pool": 1})


def test_the_action_before_c11_can_take_the_council_from_it():
    solo = ChronossusTable(modules=["guardians", "pioneers"])
    solo.give(BOT, engineers=1)
    solo.fill("construct")
    solo.move(5, "power_plant")
    assert solo.turn(5) == added(EFFECTS["power_plant"], ENLISTED, {"engineers": -1})


@rulings("G1", "G2")
def test_a_guardian_flips_a_collapsing_tile_only_by_standing_on_it():
    solo = ChronossusTable(era=5, **GUARDIANS)
    solo.give(BOT, guardians=2, exosuits=0)
    solo.hex("construct_upper").closed = solo.hex("construct_middle").closed = True
    solo.fill("council_left")
    assert solo.act("lab") == {"lab": 1, **GUARDIAN_PLACED}
    solo.act("research")
    solo.give(BOT, passed=True)
    solo.next_era()
    tiles = ["recruit_upper", "recruit_middle", "research_upper", "research_middle"]
    assert [name for name in tiles if solo.hex(name).closed] == ["research_upper"]
