"""The Chronossus with Pioneers: its Power, the cards that it draws, and its Upgrade board."""

import pytest

from tests.rules.solo.adventure_table import C09, C10, EASY, HARD, AdventureTable
from tests.rules.solo.opponent_table import PLACED, added, challenges, row, rulings
from tests.rules.solo.solo_table import BOT
from tests.table import covers

# Two cards for each Power value.
PAIRS = {
    5: ("exosuit_malfunction", "mystical_teachings"),
    6: ("nuclear_winter", "journey_through_the_rift"),
    7: ("ancient_gold_mine", "irradiated_vermin_tide"),
    8: ("electromagnetic_hurricane", "temporal_crack"),
    9: ("giant_sandworm", "old_sewers"),
    12: ("abandoned_factory", "underground_laboratory"),
    16: ("secret_military_facility", "unstable_neutronium_core"),
}
MET_NEITHER = {"vp": 1, **PLACED}
SIDE_B = ["upgrade_board_b"]


def miss(solo, tile=C09):
    """An Adventure that meets neither card, whatever lies on the Upgrade board."""
    solo.state.pioneers.power_slots_taken = 4
    solo.start(tile)
    easy = "draw old sewers" in solo.legal
    cards = PAIRS[9] if easy else PAIRS[16]
    solo.play(*(f"draw {card}".replace("_", " ") for card in cards), "adventure die 1")


@covers("command adventure")
@pytest.mark.parametrize(
    ("harder", "board", "power"),
    [
        ([], {}, 2 + 2),
        ([], {"slots_taken": 1}, 2 + 1),
        ([], {"slots_taken": 2}, 2 + 0),
        ([], {"slots_taken": 3}, 2 - 1),
        ([], {"slots_taken": 4}, 2 - 3),
        ([], {"upgrades": "T"}, 2 + 2 + 2),
        ([], {"upgrades": "U"}, 2 + 3 + 2),
        ([], {"upgrades": "G"}, 2 + 3 + 2),
        ([], {"upgrades": "N", "slots_taken": 1}, 2 + 4 + 1),
        ([], {"upgrades": "TUGN", "slots_taken": 2}, 2 + 12),
        ([], {"tokens": 3}, 2 + 6 + 2),
        row(challenges(*SIDE_B), SIDE_B, {}, 3 + 2),
        (SIDE_B, {"tokens": 3}, 3 + 9 + 2),
        (SIDE_B, {"upgrades": "TUGN", "slots_taken": 3}, 3 + 12 - 1),
    ],
    ids=str,
)
def test_its_power_and_the_die_must_reach_the_card(harder, board, power):
    needed = next(value for value in PAIRS if value >= power + 2)
    for die, left in [(needed - power, 1), (needed - power - 1, 2)]:
        solo = AdventureTable(challenges=harder)
        solo.equip(**board)
        solo.adventure(*PAIRS[needed], die)
        assert len(solo.under_decks) == left


@pytest.mark.parametrize(
    ("board", "deck"),
    [
        ({"upgrades": "N"}, EASY),  # 2 + 4 + 2
        ({"upgrades": "TU"}, HARD),  # 2 + 5 + 2
        ({"upgrades": "TU", "slots_taken": 1}, EASY),
        ({"tokens": 5, "slots_taken": 4}, HARD),  # 2 + 10 - 3
    ],
)
def test_from_nine_power_with_the_slot_it_draws_from_the_harder_deck(board, deck):
    solo = AdventureTable()
    solo.equip(**board)
    solo.start(C09)
    assert solo.options("draw") == {card.replace("_", " ") for card in deck}


def test_it_draws_two_cards_and_only_then_rolls():
    solo = AdventureTable()
    solo.start(C09, "draw old sewers")
    assert len(solo.options("draw")) == 17
    solo.game.step("draw nuclear winter")
    assert solo.odds == pytest.approx({f"adventure die {face}": 1 / 6 for face in range(1, 7)})


@rulings("P1")
def test_it_shares_the_power_slots_with_the_player_until_clean_up():
    solo = AdventureTable()
    solo.adventure(*PAIRS[9], 1)
    solo.give(scientists=1, exosuits=1, water=1)
    solo.play("adventure with scientist", settle=False)
    assert (solo.state.pioneers.power, solo.state.pioneers.power_slots_taken) == (1, 2)
    solo.give(BOT, passed=True)
    solo.next_era()
    assert solo.state.pioneers.power_slots_taken == 0


@rulings("P2", "P3")
@pytest.mark.parametrize(
    ("cards", "die", "gain", "under"),
    [
        (["nuclear_winter", "electromagnetic_hurricane"], 4, {"vp": 1, "pool": 2}, [0]),
        (["electromagnetic_hurricane", "nuclear_winter"], 4, {"vp": 1, "pool": 2}, [1]),
        (["electromagnetic_hurricane", "nuclear_winter"], 3, {"vp": 4}, [0]),
        (["nuclear_winter", "journey_through_the_rift"], 6, {"vp": 4}, [1]),
        (["journey_through_the_rift", "nuclear_winter"], 6, {"vp": 3, "pool": 1}, [1]),
        (["temporal_crack", "nuclear_winter"], 1, {"vp": 1}, [0, 1]),
        (["nuclear_winter", "temporal_crack"], 1, {"vp": 1}, [0, 1]),
    ],
)
def test_it_takes_the_hardest_card_met_or_the_first_of_equals(cards, die, gain, under):
    solo = AdventureTable()
    assert solo.adventure(*cards, die) == gain | PLACED
    assert solo.under_decks == [cards[place] for place in under]
    assert (solo.blocked, solo.me.record.adventures) == ([], 0)


@rulings("X6")
def test_meeting_neither_card_is_no_failed_action_for_failures_2vp():
    assert AdventureTable(challenges=["failures_2vp"]).adventure(*PAIRS[9], 1) == MET_NEITHER


@rulings("P3")
def test_a_taken_card_leaves_the_game_and_a_short_deck_gives_what_it_has():
    solo = AdventureTable()
    solo.leave_in_decks("nuclear_winter", "exosuit_malfunction", *HARD)
    turns = [solo.act(C09, "draw nuclear winter", "adventure die 6")]
    solo.equip()
    turns.append(solo.act(C09, "adventure die 6"))
    assert turns == [{"vp": 4, **PLACED}, {"vp": 2, "pool": 1, **PLACED}]
    assert solo.under_decks == []


@rulings("P3")
def test_cards_under_the_deck_come_back_in_order_after_the_rest():
    solo = AdventureTable()
    solo.leave_in_decks(*PAIRS[9], "temporal_crack")
    solo.adventure(*PAIRS[9], 1)
    solo.equip()
    solo.act(C09, "adventure die 1")
    assert solo.under_decks == ["old_sewers", "temporal_crack", "giant_sandworm"]


@rulings("P3")
@pytest.mark.parametrize(("tokens", "left"), [(0, HARD), (6, EASY)], ids=["5+", "10+"])
def test_with_its_deck_empty_it_draws_from_the_other(tokens, left):
    solo = AdventureTable()
    solo.equip(tokens=tokens)
    solo.leave_in_decks(*left)
    solo.start(C09)
    assert solo.options("draw") == {card.replace("_", " ") for card in left}


@rulings("P3")
def test_with_both_decks_empty_it_meets_no_card():
    solo = AdventureTable()
    solo.leave_in_decks()
    assert solo.act(C09) == MET_NEITHER


@rulings("P1")
@pytest.mark.parametrize(
    ("held", "filled", "kept", "upgrades", "tokens"),
    [
        ("TUG", "", "UG", "T", 0),
        ("UGN", "", "UN", "G", 0),
        ("UN", "", "N", "U", 0),
        ("N", "", "", "N", 0),
        ("TUU", "", "TU", "U", 0),
        ("TNN", "", "TN", "N", 0),
        ("TTTU", "T", "TTT", "TU", 0),
        ("TTG", "TG", "TTG", "TG", 1),
        ("", "", "", "", 1),
    ],
)
def test_even_after_a_miss_it_upgrades_with_its_commonest_cube_or_a_token(
    held, filled, kept, upgrades, tokens
):
    solo = AdventureTable()
    solo.equip(filled)
    solo.hold(held)
    miss(solo)
    assert (solo.resources, solo.upgrades, solo.power_tokens) == (kept, upgrades, tokens)
    assert solo.bot.vp == 1


def test_the_upgrade_comes_too_late_for_the_same_adventure():
    solo = AdventureTable()
    solo.hold("N")
    assert solo.adventure(*PAIRS[6], 1) == MET_NEITHER | {"neutronium": -1}


def test_cubes_on_the_upgrade_board_complete_no_set():
    solo = AdventureTable()
    solo.equip("TUG")
    solo.hold("N")
    miss(solo)
    assert (solo.upgrades, solo.bot.vp) == ("TUGN", 1)


@challenges("tokens_score")
@pytest.mark.parametrize(("harder", "vp"), [([], 2), (["tokens_score"], 2 + 2)])
def test_the_tokens_on_its_upgrade_board_score_only_in_a_harder_game(harder, vp):
    solo = AdventureTable(era=7, challenges=harder)
    solo.adventure(*PAIRS[9], 1)
    solo.adventure("hidden_resource_storage", "cargo_ship_wreckage", 1)
    solo.give(BOT, passed=True)
    solo.finish()
    assert (solo.power_tokens, solo.game.scores()[BOT]) == (2, vp)


@pytest.mark.parametrize(("die", "vp"), [(1, 1), (2, 4)], ids=["missed", "met"])
@pytest.mark.parametrize(
    ("tile", "harder", "bonus"),
    [
        row(covers("tile c09a"), C09, ["c10b"], {}),
        row(covers("tile c10a"), C10, ["c09b"], {}),
        row([covers("tile c09b"), challenges("c09b")], C09, ["c09b"], {"vp": 1}),
        row([covers("tile c10b"), challenges("c10b")], C10, ["c10b"], {"pool": 1}),
    ],
)
def test_both_tiles_are_adventures_and_side_b_adds_its_bonus(tile, harder, bonus, die, vp):
    solo = AdventureTable(challenges=harder)
    solo.pools(recruit=["genius"])
    assert solo.adventure(*PAIRS[6], die, tile) == added({"vp": vp}, bonus, PLACED)


@pytest.mark.parametrize("modules", [[], ["guardians"]], ids=str)
def test_c10_covers_recruit_genius_wherever_the_other_tiles_lie(modules):
    solo = AdventureTable(modules=modules, action_tiles="random")
    assert solo.adventure(*PAIRS[9], 1, C10) == MET_NEITHER
    assert solo.spaces[4] == "factory"


@rulings("X2")
@pytest.mark.parametrize("tile", [C09, C10])
def test_with_no_exosuit_it_passes_on_an_adventure_and_gets_no_bonus(tile):
    solo = AdventureTable(challenges="b_sides")
    solo.give(BOT, exosuits=0)
    assert (solo.act(tile), solo.bot.passed, solo.power_tokens) == ({}, True, 0)
    assert (solo.state.pioneers.power_slots_taken, tile in solo.spaces.values()) == (0, True)


@rulings("X10")
def test_it_has_path_markers_for_six_guardians_and_four_power_slots():
    solo = AdventureTable(modules=["guardians"])
    solo.give(BOT, guardians=6, exosuits=0)
    for _ in range(4):
        solo.act(C09)
    assert (solo.state.pioneers.power_slots_taken, solo.bot.guardians) == (4, 2)
