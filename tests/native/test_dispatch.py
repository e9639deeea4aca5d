"""Switches and hooks must choose the same functions interpreted and compiled."""

import itertools

import pytest

from anachrony_env.native.dispatch import AnyHook, ExclusiveHook, Hook, Switch
from anachrony_env.native.record import Record, number
from anachrony_env.native.unit import Unit

LAST = 62


class Calls(Record):
    options: int = number(0, (1 << LAST + 1) - 1)
    digits: int = number(0, 10**9)


def note(calls: Calls, digit: int) -> None:
    calls.digits = 10 * calls.digits + digit


@Hook
def prepare(calls: Calls) -> None:
    pass


@prepare.on(LAST)
def prepare_last(calls: Calls) -> None:
    note(calls, 3)


@prepare.on(1)
def prepare_second(calls: Calls) -> None:
    note(calls, 2)


@prepare.on(40, 0)
def prepare_either(calls: Calls) -> None:
    note(calls, 1)


@AnyHook
def is_allowed(calls: Calls) -> bool:
    return False


@is_allowed.on(0, LAST)
def forbid(calls: Calls) -> bool:
    note(calls, 1)
    return False


@is_allowed.on(1)
def allow(calls: Calls) -> bool:
    note(calls, 2)
    return True


@is_allowed.on(40)
def forbid_again(calls: Calls) -> bool:
    note(calls, 3)
    return False


@ExclusiveHook
def price(calls: Calls, usual: int) -> int:
    note(calls, 9)
    return usual


@price.on(0, 40)
def doubled(calls: Calls, usual: int) -> int:
    note(calls, 1)
    return 2 * usual


@price.on(LAST)
def free(calls: Calls, usual: int) -> int:
    note(calls, 2)
    return 0


@Switch
def size() -> int:
    return 0


@size.on(3, 1000)
def large() -> int:
    return 5


def call_each(calls: Calls) -> None:
    prepare(calls.options, calls)


def call_any(calls: Calls) -> bool:
    return is_allowed(calls.options, calls)


def call_one(calls: Calls) -> int:
    return price(calls.options, calls, usual=7)


def call_switch(key: int) -> int:
    return size(key)


UNIT = Unit("dispatch", [call_each, call_any, call_one, call_switch])


@pytest.fixture(params=["interpreted", "compiled"])
def backend(request):
    return UNIT.compiled if request.param == "compiled" else lambda function: function


def with_options(*options):
    return Calls(options=sum(1 << option for option in options))


@pytest.mark.parametrize(
    ("options", "digits"),
    [((), 0), ((5,), 0), ((40,), 1), ((0, 40), 1), ((LAST,), 3), ((1, 40, LAST), 123)],
)
def test_a_hook_runs_each_case_once_in_the_order_of_the_options(backend, options, digits):
    calls = with_options(*options)
    backend(call_each)(calls)
    assert calls.digits == digits


@pytest.mark.parametrize(
    ("options", "answer", "digits"),
    [((), False, 0), ((40, LAST), False, 13), ((1, 40), True, 2), ((0, 1, 40), True, 12)],
)
def test_a_later_no_does_not_override_a_yes(backend, options, answer, digits):
    calls = with_options(*options)
    assert (backend(call_any)(calls), calls.digits) == (answer, digits)


@pytest.mark.parametrize(
    ("options", "answer", "digits"), [((1,), 7, 9), ((0, 1, 40), 14, 1), ((LAST,), 0, 2)]
)
def test_an_exclusive_hook_calls_one_function(backend, options, answer, digits):
    calls = with_options(*options)
    assert (backend(call_one)(calls), calls.digits) == (answer, digits)


def test_two_answers_to_an_exclusive_hook_are_an_error(backend):
    calls = with_options(40, LAST)
    with pytest.raises(ValueError, match="may answer price, but those of doubled and free are"):
        backend(call_one)(calls)
    assert calls.digits == 0


def test_a_switch_takes_one_function_for_several_keys(backend):
    assert [backend(call_switch)(key) for key in (3, 4, 1000)] == [5, 0, 5]


def test_a_result_that_would_be_lost_is_refused():
    with pytest.raises(TypeError, match="allow must be annotated '-> None'"):
        Hook(allow)
    with pytest.raises(TypeError, match="allow must be annotated '-> None'"):
        Hook(prepare_last).on(0)(allow)
    with pytest.raises(TypeError, match="free must be annotated '-> bool'"):
        AnyHook(forbid).on(0)(free)


@pytest.mark.parametrize("kind", [Switch, AnyHook, ExclusiveHook])
def test_a_key_takes_one_function(kind):
    table = kind(forbid)
    table.on(1, 2)(allow)
    before = dict(table.cases)
    for keys in itertools.permutations((2, 3)):
        with pytest.raises(ValueError, match="forbid already has a case for 2"):
            table.on(*keys)(forbid_again)
    assert table.cases == before


@pytest.mark.parametrize("option", [-1, LAST + 1])
def test_an_option_must_have_a_bit(option):
    with pytest.raises(ValueError, match="must be 0 to 62"):
        AnyHook(forbid).on(option)(allow)
