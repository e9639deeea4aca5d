"""A record's fields come from its annotations, which each Python stores in its own way."""

import pytest

from anachrony_env.native.record import Array, Record, array, number, offset_of, size_of


def test_fields_keep_their_order_and_nest():
    class Inner(Record):
        count: int = number(2, 9)

    class Outer(Record):
        wide: int = number(0, 1000)
        inner: Inner
        row: Array[Inner] = array(3, Inner)

    assert [(name, offset_of(Outer, name)) for name in Outer.SPECS] == [
        ("wide", 0),
        ("inner", 2),
        ("row", 3),
    ]
    assert (size_of(Outer), Outer.blank().row[2].count) == (6, 2)


def test_a_record_with_no_fields_is_refused():
    with pytest.raises(TypeError, match="the record Empty has no fields"):

        class Empty(Record):
            count = number(0, 9)


def test_a_field_with_no_description_is_refused():
    with pytest.raises(TypeError, match=r"Vague\.count needs a value such as number"):

        class Vague(Record):
            count: int


def test_postponed_annotations_give_the_same_fields():
    source = "from __future__ import annotations\nclass Late(Record):\n count: int = number(0, 9)"
    names = {"Record": Record, "number": number}
    exec(source, names)
    assert list(names["Late"].SPECS) == ["count"]
