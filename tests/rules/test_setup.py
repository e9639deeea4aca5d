"""General Setup, Player Setup and the Preparation phase."""

import pytest

from anachrony_env.rules import names
from tests.table import PATHS, Table, covers, goods

MINE_CARDS = "GUUUT NGUTT NGGUT NGUUT NNGTT NNUUU GGGUT GGUTT GGUUT GUTTT NGTTT"
RECRUIT_CARDS = "AGSS AAES AEEG AAES AAGS EESS AEGS EGSS EEGS EEGG AGGS"


def first_power_up(players=2, **options):
    table = Table.fresh(players, **options)
    table.go_to("power_up", era=1)
    return table


@pytest.mark.parametrize("side", "AB")
@pytest.mark.parametrize(
    ("path", "assets", "workers", "breakthroughs"),
    [
        ("harmony", "1 U, 3 T, 6 W, 3 E", "2 scientists, 2 engineers, 1 tired genius", 0),
        ("dominance", "2 U, 1 G, 2 T, 3 W, 4 E", "2 scientists, 2 engineers, 1 tired engineer", 0),
        (
            "progress",
            "1 U, 1 G, 2 T, 3 W, 4 E",
            "2 scientists, 2 administrators, 1 tired engineer",
            1,
        ),
        (
            "salvation",
            "1 N, 2 G, 2 T, 4 W, 3 E",
            "3 scientists, 1 engineer, 1 tired administrator",
            0,
        ),
    ],
)
def test_each_path_starts_with_its_own_assets(side, path, assets, workers, breakthroughs):
    table = first_power_up(paths=(path, None), board_side=side)
    me = table.seat()
    assert me.goods == goods(f"{assets}, {workers}")
    assert (len(me.breakthroughs), me.time_travel, me.focus, me.warps) == (breakthroughs, 0, 1, {})


@covers("ruling 62")
def test_seat_zero_is_first_player_and_the_others_get_extra_water():
    table = first_power_up(4, paths=PATHS)
    assert table.state.first_player == table.game.seat == 0
    assert [table.seat(seat).water for seat in range(4)] == [6, 3 + 1, 3 + 1, 4 + 2]


def test_paths_and_evacuation_conditions_are_dealt_at_random():
    table = Table.fresh()
    assert table.odds == {f"path {path}": 0.25 for path in PATHS}
    table.play("path salvation", settle=False)
    assert table.odds == {"evacuation overwhelming power": 0.5, "evacuation masters of time": 0.5}
    table.play("evacuation masters of time", settle=False)
    assert table.options("path") == set(PATHS[:3])


@covers("ruling 5")
def test_players_pick_one_of_their_two_leaders_in_turn_after_setup():
    table = Table.fresh(4, paths=PATHS)
    table.play()
    assert sum(table.state.conditions) == 5
    pairs = ["haulani zaida", "wolfe samira", "valerian cornella", "caratacus amena"]
    for seat, pair in enumerate(pairs):
        assert (table.game.seat, table.options("leader")) == (seat, set(pair.split()))
        table.play(f"leader {pair.split()[1]}")


def test_five_of_the_eight_endgame_conditions_are_in_play():
    table = Table.fresh()
    table.play_until(lambda: table.options("condition"))
    assert len(table.legal) == 8
    table.go_to("power_up", era=1)
    assert sum(table.state.conditions) == 5


def test_there_are_three_of_each_breakthrough():
    assert list(first_power_up(paths=PATHS[:2]).state.breakthrough_supply) == [3] * 15


@covers("ruling 4")
@pytest.mark.parametrize(("era", "face_up"), [(1, 2), (2, 3), (6, 7), (7, 7)])
def test_each_preparation_reveals_the_next_superproject_and_shifts_the_stacks(era, face_up):
    state = Table(era=era).state
    assert [tile >= 0 for tile in state.superprojects] == [n < face_up for n in range(7)]
    assert len(set(state.superprojects[:face_up])) == face_up
    assert [stacks.secondary_count for stacks in state.stacks] == [era] * 4


def test_the_top_of_each_primary_stack_covers_the_secondary_one(table):
    tops = [stacks.primary for stacks in table.state.stacks]
    table.go_to("power_up")
    assert [stacks.secondary[1] for stacks in table.state.stacks] == tops
    assert not {stacks.primary for stacks in table.state.stacks} & set(tops)


def pool_cards(deck, cards):
    return [
        pytest.param(number, card, marks=covers(f"{deck} card {number}"))
        for number, card in enumerate(cards.split(), 1)
    ]


def draw(table, deck, number):
    """Put every pool card back, and draw this one in the next Preparation phase."""
    getattr(table.state, f"{deck}_cards_drawn")[:] = [False] * names.POOL_CARDS
    table.next_era()
    table.play(f"{deck} card {number}")
    return list(getattr(table.state, f"{deck}_pool"))


@pytest.mark.parametrize(("number", "card"), pool_cards("recruit", RECRUIT_CARDS))
def test_a_recruit_card_replaces_the_pool(table, number, card):
    assert draw(table, "recruit", number) == [card.count(worker) for worker in "SEAG"]


@pytest.mark.parametrize(("number", "card"), pool_cards("mine", MINE_CARDS))
def test_a_mine_card_replaces_the_pool_with_neutronium_on_top_after_the_impact(number, card):
    for era, resources in ((3, card), (4, "N" + card[1:])):
        assert draw(Table(era=era), "mine", number) == [resources.count(r) for r in "TUGN"]


@pytest.mark.parametrize("deck", ["recruit card", "mine card"])
def test_a_pool_card_is_drawn_only_once(deck):
    table = Table(era=3)
    table.play_until(lambda: table.options(deck))
    assert list(table.odds.values()) == [1 / 8] * 8
