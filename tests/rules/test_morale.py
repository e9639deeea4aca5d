"""Supply, Force Workers and the tracks of each Player board."""

import pytest

from tests.table import Table, covers, goods

TIME_TRAVEL = [0, 2, 4, 6, 8, 10, 12, 14, 16]


def board(path, *tracks):
    name = f"{path} b" if path else "side a"
    return pytest.param(path, *tracks, id=name, marks=covers(name))


@pytest.mark.parametrize(
    ("path", "morale_vp", "costs", "start", "top_vp", "time_travel_vp"),
    [
        board(None, [-6, -4, -2, 0, 2, 4, 6], [4, 4, 5, 5, 6, 7, 7], 3, 2, TIME_TRAVEL),
        board("harmony", [-4, -2, 0, 2, 4, 6, 8], [4, 4, 5, 5, 6, 7, 8], 2, 3, TIME_TRAVEL),
        board(
            "dominance",
            [-3, -2, -1, 0, 2, 4, 6],
            [4, 4, 4, 4, 5, 5, 5],
            3,
            2,
            [0, 2, 4, 6, 8, 10, 12, 12, 12],
        ),
        board(
            "progress",
            [-6, -4, -2, 0, 3, 5, 7],
            [4, 4, 5, 5, 7, 8, 8],
            3,
            2,
            [0, 1, 2, 4, 8, 10, 12, 14, 16],
        ),
        board(
            "salvation",
            [-8, -6, -4, -2, 0, 2, 4],
            [4, 4, 4, 5, 5, 6, 7],
            4,
            2,
            [0, 2, 4, 6, 8, 12, 14, 16, 20],
        ),
    ],
)
def test_each_board_has_its_own_tracks(path, morale_vp, costs, start, top_vp, time_travel_vp):
    for space, cost in enumerate(costs):
        table = Table.side_b(path) if path else Table()
        assert table.seat().morale == start
        me = table.give(morale=space, water=cost - 1, engineers=1)
        assert me.score["morale"] == morale_vp[space]
        assert "use supply" not in table.legal
        table.give(water=cost)
        table.use("supply")
        assert (me.water, me.morale, me.vp) == ((0, 6, top_vp) if space == 6 else (0, space + 1, 0))
    assert [table.give(time_travel=n).score["time_travel"] for n in range(9)] == time_travel_vp


@pytest.mark.parametrize(
    ("worker", "column"), [("administrator", ""), ("genius", ""), ("scientist", "tired")]
)
@covers("supply")
def test_supply_wakes_the_tired_and_motivates_an_administrator(table, worker, column):
    me = table.give(water=5, tired_engineers=2, **goods(f"1 {worker}"))
    table.use("supply")
    assert me.goods == goods("2 engineers")
    table.give(water=9)
    assert "use supply" not in table.legal
    table.next_era()
    assert me.goods == goods(f"9 W, 2 engineers, 1 {column} {worker}")


def test_on_dominance_b_supply_is_a_free_action():
    table = Table.side_b("dominance", others_pass=False)
    me = table.give(water=9, tired_engineers=1)
    table.use("supply")
    assert (me.goods, table.game.seat) == (goods("5 W, 1 engineer"), 0)
    assert "use supply" not in table.legal


@pytest.mark.parametrize("worker", ["administrator", "genius"])
def test_on_progress_b_supply_motivates_nobody(worker):
    table = Table.side_b("progress")
    me = table.give(**goods(f"5 W, 1 {worker}"))
    table.use("supply")
    table.next_era()
    assert me.goods == goods(f"1 tired {worker}")


@covers("force_workers")
def test_force_workers_is_a_free_action_that_costs_one_morale():
    table = Table(others_pass=False)
    me = table.give(tired_engineers=2, tired_geniuses=1, exosuits=1)
    table.use("force_workers")
    assert (me.goods, me.morale) == (goods("2 engineers, 1 genius, 1 exosuit"), 2)
    assert table.game.seat == 0
    assert "use force workers" not in table.legal


@covers("ruling 2")
def test_force_workers_is_legal_with_nobody_tired(table):
    table.use("force_workers")
    assert table.seat().morale == 2


@covers("ruling 14")
def test_forcing_at_the_lowest_morale_loses_a_worker_of_choice(table):
    me = table.give(morale=0, scientists=1, tired_engineers=1, exosuits=1)
    table.use("force_workers")
    assert table.legal == {"lose active scientist", "lose active engineer"}
    table.play("lose active engineer")
    assert (me.goods, me.morale) == (goods("1 scientist, 1 exosuit"), 0)


@covers("ruling 14")
def test_a_busy_worker_is_never_lost(table):
    me = table.give(morale=0, engineers=1, exosuits=1)
    table.play("purify water with engineer", "use force workers")
    assert me.tired_engineers == 1
