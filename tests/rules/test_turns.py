"""The Action rounds and the Clean up phase."""

import pytest

from tests.table import Table, covers, goods

PURIFY = "purify water with engineer"


def test_turns_go_clockwise_and_skip_those_who_have_passed():
    table = Table(3, others_pass=False)
    for seat in range(3):
        table.give(seat, engineers=3, exosuits=3)
    turns = [(0, PURIFY), (1, "pass"), (2, PURIFY), (0, "pass"), (2, PURIFY), (2, "pass")]
    for seat, move in turns:
        assert (table.state.era, table.game.seat) == (1, seat)
        table.play(move)
    assert table.state.era == 2


@covers("ruling 3")
@pytest.mark.parametrize("ending", ["pass", PURIFY, "use 201"])
def test_free_actions_come_before_the_placement_or_pass_that_ends_the_turn(ending):
    table = Table(others_pass=False)
    me = table.give(buildings=[201, 301, 303], engineers=1, exosuits=1)
    table.play("use 301", "use 303")
    assert (me.water, table.game.seat) == (3, 0)
    table.play(ending)
    assert table.game.seat == 1


@covers("ruling 3")
def test_there_are_no_free_actions_after_passing():
    table = Table(others_pass=False)
    table.give(buildings=[303])
    table.give(1, engineers=1, exosuits=1)
    table.play("pass", PURIFY)
    assert table.game.seat == 1


@covers("ruling 2")
def test_the_supply_never_runs_out(table):
    me = table.give(buildings=[214, 413], engineers=2, cores=200, vp=300, water=500)
    table.play("use 214", "use 413")
    assert me.goods == goods("202 E, 301 VP, 498 W")


def test_clean_up_frees_everything_and_unpowers_every_exosuit():
    table = Table(era=2)
    me = table.give(buildings=[101, 303], scientists=3, exosuits=3, tired_engineers=1)
    table.play("use 303", "use 101", "research upper with scientist", "set warfare")
    table.go_to("action_rounds")
    assert me.goods == goods("8 W, 1 scientist, 2 tired scientists, 1 tired engineer")
    assert me.focus == 3
    table.give(exosuits=1)
    assert {"use 303", "use 101", "research upper with scientist"} <= table.legal


def test_the_game_ends_after_the_seventh_era():
    table = Table(era=7)
    table.play("pass")
    assert table.game.is_over


def progress_b_fate(building, worker, **options):
    table = Table.side_b("progress", era=2, **options)
    me = table.give(buildings=[building], **goods(f"1 {worker}"))
    table.use(building)
    table.next_era()
    (plural,) = goods(f"1 {worker}")
    return {(1, 0): "active", (0, 1): "tired", (0, 0): "dead"}[
        getattr(me, plural), getattr(me, f"tired_{plural}")
    ]


@covers("ruling 10")
@pytest.mark.parametrize(
    ("building", "worker", "fate"),
    [
        (101, "scientist", "active"),
        (413, "scientist", "active"),
        (413, "genius", "active"),
        (413, "engineer", "tired"),
        (212, "genius", "tired"),
        (307, "genius", "tired"),
        (415, "scientist", "dead"),
    ],
)
def test_progress_b_motivates_scientists_on_plants_factories_and_labs(building, worker, fate):
    assert progress_b_fate(building, worker) == fate


def test_progress_b_motivates_scientists_on_factories_but_nowhere_else():
    table = Table.side_b("progress")
    me = table.give(buildings=[202, 309], superprojects=["cloning_vat"], scientists=4, exosuits=1)
    table.give(water=1, neutronium=1)
    table.play("use 202", "use 309", "use cloning vat", "purify water with scientist")
    table.next_era()
    assert (me.scientists, me.tired_scientists) == (1, 3 + 1)


@covers("ruling 60")
@pytest.mark.parametrize(("building", "fate"), [(413, "active"), (212, "tired")])
def test_on_progress_b_valerians_scientist_is_motivated_like_a_genius(building, fate):
    assert progress_b_fate(building, "scientist", leaders=("valerian", None)) == fate


@covers("ruling 60")
def test_progress_b_does_not_motivate_through_quantum_chameleon():
    table = Table.side_b("progress", leaders=("valerian", None))
    me = table.give(buildings=[413], superprojects=["quantum_chameleon"], scientists=1)
    table.use("quantum_chameleon")
    table.next_era()
    assert me.goods == goods("1 W, 1 VP, 1 tired scientist")
