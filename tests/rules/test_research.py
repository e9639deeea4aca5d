"""The Research Action and its dice."""

import pytest

from anachrony_env.rules.names import BREAKTHROUGHS
from tests.table import Table, covers

SHAPES = {"circle", "triangle", "square"}
ICONS = {"time travel", "warfare", "genetics", "technology", "society"}


def researching(*sold_out, **holdings):
    table = Table()
    for name in sold_out:
        table.state.breakthrough_supply[BREAKTHROUGHS.index(name)] = 0
    table.give(scientists=1, exosuits=1, **holdings)
    table.play("research upper with scientist")
    return table


def test_only_a_scientist_or_a_genius_researches(table):
    table.give(scientists=1, engineers=1, administrators=1, geniuses=1, exosuits=1)
    assert table.options("research") == {"upper with scientist", "upper with genius"}


def test_one_die_is_set_but_never_to_the_question_mark():
    assert researching().legal == {f"set {face}" for face in SHAPES | ICONS}


def test_setting_the_shape_rolls_the_icon():
    table = researching()
    table.play("set square", settle=False)
    assert table.odds == pytest.approx({f"icon die {face}": 1 / 6 for face in ICONS | {"any"}})
    table.play("icon die genetics")
    assert table.seat().breakthroughs == ["square_genetics"]
    assert table.state.breakthrough_supply[BREAKTHROUGHS.index("square_genetics")] == 2


def test_setting_the_icon_rolls_the_shape():
    table = researching()
    table.play("set society", settle=False)
    assert table.odds == pytest.approx({f"shape die {face}": 1 / 3 for face in SHAPES})
    table.play("shape die triangle")
    assert table.seat().breakthroughs == ["triangle_society"]


@covers("ruling 20")
def test_the_question_mark_is_any_available_icon():
    table = researching("circle_warfare")
    table.play("set circle", "icon die any")
    assert table.legal == {f"take circle {icon}" for icon in ICONS - {"warfare"}}
    table.play("take circle society")
    assert table.seat().breakthroughs == ["circle_society"]


def test_an_unavailable_breakthrough_rerolls_a_die_of_choice():
    table = researching("circle_warfare")
    table.play("set circle", "icon die warfare")
    assert table.legal == {"reroll shape", "reroll icon"}
    table.play("reroll shape", "shape die square")
    assert table.seat().breakthroughs == ["square_warfare"]


@covers("ruling 20")
def test_a_die_that_cannot_help_is_not_rerolled():
    table = researching("circle_warfare", "triangle_warfare", "square_warfare")
    table.play("set circle", "icon die warfare", settle=False)
    assert len(table.options("icon die")) == 6


@covers("ruling 20")
def test_both_dice_are_rerolled_when_neither_alone_can_help():
    table = researching(*(n for n in BREAKTHROUGHS if "circle" in n or "warfare" in n))
    table.play("set circle", "icon die warfare", settle=False)
    for _ in range(2):
        (roll,) = table.legal & {"shape die square", "icon die society"}
        table.play(roll, settle=False)
    assert table.seat().breakthroughs == ["square_society"]


@covers("ruling 20")
def test_research_needs_a_breakthrough_in_the_supply(table):
    table.state.breakthrough_supply[:] = [0] * 15
    table.give(scientists=1, exosuits=1)
    assert not table.options("research")


@covers("ruling 61")
def test_both_dice_are_set_only_to_an_available_breakthrough():
    table = researching("circle_warfare", buildings=[411], water=1)
    everything = {f"{shape} {icon}" for shape in SHAPES for icon in ICONS}
    assert table.options("take") == everything - {"circle warfare"}
