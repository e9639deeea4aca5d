"""The World Council."""

import pytest

from tests.table import Table, covers, goods

CONSTRUCT = ("construct_upper", "construct_middle")
RECRUIT = ("recruit_upper", "recruit_middle")
RESEARCH = ("research_upper", "research_middle")


@covers("ruling 6")
def test_the_left_space_takes_the_banner_at_once_but_the_rotation_stays():
    table = Table(3, others_pass=False)
    me = table.give(1, scientists=1, exosuits=1, water=2)
    table.give(scientists=2, exosuits=2)
    table.play("purify water with scientist", "council left with scientist")
    assert (table.state.first_player, me.goods, table.game.seat) == (1, {}, 2)
    table.go_to("power_up")
    assert table.game.seat == 1
    table.go_to("action_rounds", era=3)
    assert table.game.seat == 1


@covers("ruling 6")
def test_the_right_space_needs_a_full_capital_action_that_this_worker_can_complete(table):
    table.give(scientists=1, engineers=1, administrators=1, exosuits=1, water=1, titanium=1)
    assert not table.options("council")
    table.occupy("research_upper")
    assert not table.options("council")
    table.occupy("research_middle")
    assert table.options("council") == {"right with scientist"}
    table.occupy(*CONSTRUCT)
    assert table.options("council") == {"right with scientist", "right with engineer"}


def test_a_copied_action_keeps_the_workers_benefit(table):
    me = table.give(1, engineers=1, exosuits=1, water=1, titanium=1, passed=False)
    table.occupy(*CONSTRUCT)
    table.offer(building=305)
    table.give(scientists=1, exosuits=1)
    table.play("purify water with scientist", "council right with engineer", "build 305")
    assert (me.goods, me.buildings, table.state.first_player) == ({}, [305], 0)


@covers("ruling 6")
def test_copying_is_optional_on_the_left_and_keeps_the_workers_limits(table):
    me = table.give(engineers=1, exosuits=1, water=2, titanium=1)
    table.occupy(*CONSTRUCT, *RECRUIT, *RESEARCH)
    table.pools(recruit=["scientist", "engineer", "genius"])
    table.play("council left with engineer")
    assert table.legal == {"choose construct", "choose recruit", "skip"}
    table.play("choose recruit")
    assert table.options("recruit") == {"scientist", "engineer"}
    table.play("recruit engineer")
    assert me.goods == goods("1 T, 1 E, 1 engineer")


def test_with_four_players_the_lower_hex_must_be_taken_too():
    table = Table(4)
    table.give(scientists=1, exosuits=1, water=1)
    table.occupy(*RESEARCH)
    assert not table.options("council")
    table.occupy("research_lower")
    assert table.options("council") == {"right with scientist"}


def test_after_the_impact_the_council_copies_a_closed_action_without_its_bonus():
    table = Table(era=5)
    me = table.give(scientists=1, exosuits=1, water=1)
    table.collapsing(research_upper="research_vp")
    table.hex("research_middle").closed = True
    table.occupy("research_upper")
    table.play("council right with scientist", "set circle", "icon die warfare")
    assert (me.breakthroughs, me.goods) == (["circle_warfare"], {})


@covers("tight_council")
@pytest.mark.parametrize("era", [1, 2, 5])
def test_tight_council_closes_the_right_space(era):
    table = Table(era=era, variants=["tight_council"])
    table.give(scientists=1, exosuits=1, water=2)
    table.occupy(*RESEARCH)
    assert table.options("council") == {"left with scientist"}
