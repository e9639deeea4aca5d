"""The Starting Asset draft and the Endgame Condition draft, and what each keeps secret."""

import random
from collections import Counter

import pytest

import anachrony_env as an
from anachrony_env.rules import names
from anachrony_env.rules.names import Phase
from tests.rules.modules.module_tables import holdings
from tests.table import PATHS, Table, covers

ASSETS, CONDITIONS = "starting_asset_draft", "endgame_condition_draft"
EVERYONES = {"scientists": 2, "engineers": 1, "cores": 2, "water": 2, "morale": 3}
CARDS = {
    1: {"titanium": 2},
    2: {"gold": 1, "water": 2},
    3: {"uranium": 1, "water": 2},
    4: {"cores": 1, "titanium": 1},
    5: {"cores": 1, "water": 2},
    6: {"scientists": 1, "titanium": 1},
    7: {"administrators": 1, "water": 2},
    8: {"titanium": 1, "uranium": 1, "gold": 1},
    9: {"scientists": 1, "uranium": 1, "water": 1},
    10: {"engineers": 1, "titanium": 1, "water": 1},
    11: {"administrators": 1, "gold": 1, "titanium": 1},
    12: {"neutronium": 1, "titanium": 1, "water": 1},
    13: {"cores": 2, "titanium": 1},
    14: {"engineers": 1, "cores": 1, "uranium": 1},
    15: {"breakthroughs": 1, "titanium": 1, "gold": 1},
    16: {"geniuses": 1, "cores": 1},
}


def drafting(variant, players, seed=0, **options):
    table = Table.fresh(players, seed, variants=[variant], paths=PATHS[:players], **options)
    table.play_until(lambda: is_drafting(table.game))
    return table


def is_drafting(game):
    return not game.is_chance and an.action_name(game.legal_actions()[0]).startswith("draft")


def hand(table):
    return {int(move.split()[-1]) for move in table.legal}


def draft_assets(table, choose):
    """Play the draft out, and return the hands that each seat picked from, and its picks."""
    seats = range(table.state.player_count)
    hands, picks = [[] for _ in seats], [[] for _ in seats]
    while is_drafting(table.game):
        seat, cards = table.game.seat, hand(table)
        hands[seat].append(cards)
        picks[seat].append(choose(seat, sorted(cards)))
        table.play(f"draft asset card {picks[seat][-1]}")
    if len(seats) == 4:  # the last card of each hand takes itself
        for seat in seats:
            giver = (seat + 1) % 4
            picks[seat] += hands[giver][-1] - {picks[giver][2]}
    table.go_to("power_up", era=1)
    return hands, picks


@pytest.mark.parametrize(("players", "dealt"), [(2, 8), (3, 5), (4, 4)])
def test_hands_are_dealt_by_player_count_and_passed_to_the_right(players, dealt):
    hands, picks = draft_assets(drafting(ASSETS, players), lambda seat, cards: cards[0])
    assert len(set().union(*(seen[0] for seen in hands))) == players * dealt
    for seat in range(players):
        right = (seat - 1) % players  # play runs clockwise, to the left
        assert (len(hands[seat][0]), len(picks[seat])) == (dealt, 4)
        for turn in range(len(hands[seat]) - 1):
            assert hands[right][turn + 1] == hands[seat][turn] - {picks[seat][turn]}


@covers("ruling 47", *(f"asset card {card}" for card in CARDS))  # four players take all 16
@pytest.mark.parametrize("players", [2, 3, 4])
@pytest.mark.parametrize("seed", range(4))
def test_four_cards_replace_the_paths_assets_and_the_lowest_sum_goes_first(players, seed):
    table, rng = drafting(ASSETS, players, seed), random.Random(seed)
    _, picks = draft_assets(table, lambda seat, cards: rng.choice(cards))
    first = min(range(players), key=lambda seat: (sum(picks[seat]), min(picks[seat])))
    assert table.state.first_player == first
    for seat in range(players):
        expected = sum((Counter(CARDS[card]) for card in picks[seat]), Counter(EVERYONES))
        expected["water"] += [0, 1, 1, 2][(seat - first) % players]
        assert +Counter(holdings(table.seat(seat))) == expected


@pytest.mark.parametrize("lowest", [0, 1])
def test_a_tied_sum_goes_to_the_lowest_card(lowest):
    wanted = [[1, 4, 13, 16], [2, 3, 14, 15]][:: 1 - 2 * lowest]
    table = drafting(ASSETS, 2)
    for seat, cards in enumerate(wanted):
        for turn, card in enumerate(cards):
            table.state.draft.hand[card - 1] = (seat + turn) % 2
    table.game.refresh()
    draft_assets(table, lambda seat, cards: wanted[seat].pop(0))
    assert table.state.first_player == lowest


def conditions_in_play(table):
    return {name for name, on in zip(names.CONDITIONS, table.state.conditions, strict=True) if on}


def named(moves):
    return {move.split(" ", 1)[1].replace(" ", "_") for move in moves}


@covers("ruling 48", "ruling 70")
@pytest.mark.parametrize(
    ("players", "modules", "dealt", "kept", "undealt"),
    [
        (2, [], 4, 2, 0),
        (3, [], 2, 1, 2),
        (4, [], 2, 1, 0),
        (2, ["doomsday", "guardians"], 4, 2, 2),
        (3, ["pioneers"], 2, 1, 3),
        (4, ["doomsday", "pioneers", "guardians"], 2, 1, 3),
    ],
)
def test_picked_conditions_are_made_up_to_five_at_random(players, modules, dealt, kept, undealt):
    table = drafting(CONDITIONS, players, modules=modules)
    hands, picks = [set() for _ in range(players)], [set() for _ in range(players)]
    while is_drafting(table.game):
        assert conditions_in_play(table) == set()
        seat, pick = table.game.seat, min(table.legal)
        hands[seat] |= named(table.legal)
        picks[seat] |= named([pick])
        table.play(pick, settle=False)
    assert [(len(h), len(p)) for h, p in zip(hands, picks, strict=True)] == [
        (dealt, kept)
    ] * players
    seen, picked = set().union(*hands), set().union(*picks)
    assert len(seen) == players * dealt
    assert table.game.is_chance
    if undealt:
        assert len(named(table.legal) - seen) == len(table.legal) == undealt
    else:
        assert named(table.legal) == seen - picked
    table.go_to("power_up", era=1)
    assert len(conditions_in_play(table)) == 5
    assert picked < conditions_in_play(table)


DRAFTS = pytest.mark.parametrize(
    ("variant", "players"), [(variant, n) for variant in (ASSETS, CONDITIONS) for n in (2, 3, 4)]
)


@DRAFTS
def test_a_pick_is_hidden_from_the_seats_that_have_yet_to_pick(variant, players):
    views = set()
    for pick in drafting(variant, players).legal:
        table = drafting(variant, players)
        picker = table.game.seat
        table.play(pick)
        others = [seat for seat in range(players) if seat != picker]
        views.add(tuple(table.game.observe(seat).tobytes() for seat in others))
    assert len(views) == 1


@DRAFTS
def test_determinize_keeps_all_that_a_seat_sees_and_gives_a_draft_that_can_be_finished(
    variant, players
):
    table, rng = drafting(variant, players), random.Random(1)
    while is_drafting(table.game):
        for seat in range(players):
            copy = table.game.determinize(seat, rng.getrandbits(32))
            assert copy.observe(seat).tobytes() == table.game.observe(seat).tobytes()
            assert copy.action_mask(seat).tobytes() == table.game.action_mask(seat).tobytes()
            assert len(copy.legal_actions()) == len(table.legal)
            while copy.state.phase == Phase.SETUP:
                copy.step(copy.legal_actions()[0])
            assert sum(copy.state.conditions) == 5
        table.play(rng.choice(sorted(table.legal)))


@DRAFTS
def test_determinize_depends_on_nothing_that_the_seat_cannot_see(variant, players):
    table = drafting(variant, players)
    seat = table.game.seat
    copies = [table.game.determinize(seat, seed) for seed in range(6)]
    assert len({bytes(copy.determinize(seat, 99).state) for copy in copies}) == 1
    if players > 2:
        assert len({bytes(copy.state.draft) for copy in copies}) > 1


@pytest.mark.parametrize("players", [2, 3, 4])
def test_determinize_replays_to_the_hands_that_the_seat_was_passed(players):
    """Replaying a redrawn deal and its picks must show the seat what it really saw."""

    def hands_seen(draft, seat, turns):
        return [
            {
                card
                for card in range(names.STARTING_ASSET_CARDS)
                if draft.hand[card] == (seat + turn) % players
                and not 0 < draft.picked_in[card] <= turn
            }
            for turn in range(turns)
        ]

    table, rng = drafting(ASSETS, players), random.Random(2)
    seen = [[] for _ in range(players)]
    while is_drafting(table.game):
        seat = table.game.seat
        seen[seat].append({card - 1 for card in hand(table)})
        for seed in range(4):
            draft = table.game.determinize(seat, seed).state.draft
            assert hands_seen(draft, seat, len(seen[seat])) == seen[seat]
        table.play(rng.choice(sorted(table.legal)))
