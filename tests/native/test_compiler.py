"""Small functions must give the same results and bytes interpreted and compiled."""

import itertools
import math
import re
import sys
import threading
from enum import IntEnum

import numpy as np
import pytest

from anachrony_env.native import record
from anachrony_env.native.compiler.program import optimised
from anachrony_env.native.dispatch import Hook, Switch
from anachrony_env.native.hints import fast_math
from anachrony_env.native.record import (
    NONE,
    Floats,
    Int8s,
    Int32s,
    Int64s,
    Record,
    array,
    clear,
    copy,
    flag,
    number,
    one_of,
    optional_number,
    overlay,
    prefetch,
    real,
    reset,
    scratch,
)
from anachrony_env.native.unit import CompileError, Unit


class Colour(IntEnum):
    RED = 0
    GREEN = 1
    BLUE = 2


class RefusedError(Exception):
    pass


PRICES = (3, -1, 400)
FAVOURITES = (Colour.BLUE, Colour.RED)
NAMES = ("one", "two")
SHARES = (0.1, 2)
LEAST = -(1 << 63)


class Piece(Record):
    colour: int = one_of(Colour)
    owner: int = optional_number(3)
    moved: bool = flag()


class Board(Record):
    small: int = number(-100, 100)
    large: int = number(-(1 << 40), 1 << 40)
    weight: float = real()
    grid: list = array(3, array(4, number(0, 100)))
    flags: list = array(Colour, flag())
    pieces: list = array(5, Piece)
    spare: Piece


class Layer(Record):
    short: list = array(32, real())
    long: list = array(256, real())


def piece_at(board: Board, index: int = 1, *, shift: bool = False) -> Piece:
    return board.pieces[index + shift]


def fields(board: Board, a: int, b: int) -> int:
    board.small = a * 50
    board.large += board.small * board.small * 1000
    board.grid[a % 3][b % 4] += a - b
    board.flags[b % 3] = a
    board.small += board.flags[0] + board.flags[1]
    board.weight = board.weight * 0.1 + a / 7
    piece_at(board).colour = Colour.BLUE if a > b else Colour.GREEN
    piece_at(board, shift=True, index=a % 4).moved = not b
    piece_at(board, 0 if a else 3).owner = NONE
    return board.small


def loops(board: Board, a: int, b: int) -> int:
    total = len(board.grid) + len(Colour) + len(NAMES) + len(PRICES) + sum(board.flags)
    for row in board.grid:
        total += sum(row) + (a in row) + (b not in row)
    for index, piece in enumerate(board.pieces):
        if piece.moved or index == a:
            continue
        piece.owner = index
    for index, price in enumerate(PRICES if a > 0 else FAVOURITES, start=1):
        total += index * price
    for colour in Colour:
        total += board.flags[colour] * PRICES[colour]
    for step in range(a, b, -2):
        total = total * 3 + step
        if total > 5000:
            break
    else:
        total += 1
    for value in (a, b, 4):
        total += value
    while b > 0:
        a, b = b, a % b
    return total + a + (5, 6, 7)[a % 3]


def halves(value: int) -> tuple[int, bool]:
    return value // 2, value % 2 == 1


def choices(board: Board, a: int, b: int) -> int:
    half, odd = halves(a)
    total = half + odd + (a in (Colour.RED, Colour.BLUE)) + 2 * (b in FAVOURITES) + (a in (1, 7))
    total += (a and b) + (a or b) + (0 <= a < b) + min(a, b, 2) + max(a, True) + abs(b) + ~a
    total += (a << 3 ^ b) >> 1 | a & b
    total += a >> 70
    match Colour(a % 3):
        case Colour.RED | Colour.BLUE if b > 0:
            return total
        case Colour.GREEN:
            return -total
        case _:
            return a > b


def reals(board: Board, a: int, b: int) -> float:
    value = math.exp(a / 3) + math.log(abs(b) + 1) * math.tanh(b) - math.sqrt(abs(a))
    return value * SHARES[a % 2] + int(-value) + max(float(a), 0.5) + board.weight


def whole_records(board: Board, a: int, b: int) -> None:
    for _ in range(2):
        piece = scratch(Piece)
        piece.owner += a
        copy(board.spare, piece)
    record.reset(board.pieces[a % 5])
    copy(board.grid[a % 3], board.grid[b % 3])
    clear(board.grid[b % 3])
    prefetch(board)
    if a == b == 7:
        reset(board)


def fibonacci(n: int) -> int:
    return n if n < 2 else fibonacci(n - 1) + fibonacci(n - 2)


@Switch
def value_of(board: Board, bonus: int = 2) -> int:
    return -1


@value_of.on(Colour.RED)
@value_of.on(7)
def value_of_red(board: Board, bonus: int = 2) -> int:
    return fibonacci(7) + bonus + value_of(Colour.BLUE, board)


@value_of.on(Colour.BLUE)
def value_of_blue(board: Board, bonus: int = 2) -> bool:
    return board.small > bonus


@Hook
def on_turn(board: Board) -> None:
    board.large += 9


@on_turn.on(0)
def double(board: Board) -> None:
    board.large *= 2


@on_turn.on(2)
def increase(board: Board) -> None:
    board.large += 1


def tables(board: Board, a: int, b: int) -> int:
    on_turn(b, board)
    return value_of(a, board, bonus=b)


def weigh(first: int, second: int = 5, *, third: int = 7) -> int:
    return first + 10 * second + 100 * third


def keywords(board: Board, a: int, b: int) -> int:
    total = weigh(third=a, first=b) + weigh(a, second=weigh(first=b), third=a if b else 2)
    for index, value in enumerate(board.grid[0], start=a):
        total += weigh(index, third=value or b)
    return total


def truth(board: Board, a: int, b: int) -> int:
    board.small = not not a  # noqa: SIM208
    board.flags[0] = not board.weight
    return (not not (a or b)) + 2 * (not a and b) + 4 * (1 if a and not b else 0)  # noqa: SIM208


def assignments(board: Board, a: int, b: int) -> int:
    a, b = b, a
    c = board.small = d = a - b
    a, b, c, d = d, a, b, c + 1
    board.grid[0][0], board.grid[0][1] = board.grid[0][1], board.grid[0][0]
    if (rest := a % 3) < (half := b // 2) <= 3:
        return min(rest, (c := half + 1)) + c
    return a + 10 * b + 100 * c + 1000 * d


def exits(board: Board, a: int, b: int) -> int:
    while True:
        a += 1
        if a > 3:
            break
    while b < 5:
        b += 2
        if b == a:
            break
    else:
        a += 100
    for row in board.grid:
        for value in row:
            if value == b:
                return a
        if row[0] > b:
            found = row[0]
            break
    else:
        found = -1
    match b % 4:
        case 0 | 3 as rest:
            return rest + found
        case rest if a > 50:
            return rest - found
    return a


def quotient(a: int, b: int) -> int:
    return a // b


def remainder(a: int, b: int) -> int:
    return a % b


def cell(board: Board, row: int, column: int) -> int:
    board.grid[row][column] = 1
    return PRICES[column]


def buffers(raw: Int8s, narrow: Int32s, wide: Int64s, floats: Floats, at: int) -> float:
    overlay(Piece, raw, at).owner = len(wide)
    for index, value in enumerate(narrow):
        wide[index] = int(value) * 1_000_000_000
    return floats[at] * 0.1 + sum(floats)


def long_running(n: int) -> int:
    return fibonacci(n)


def refuse(a: int) -> bool:
    if a:
        raise RefusedError("not today")
    return True


@fast_math
def accumulate(total: Layer, weights: Layer, x: float) -> None:
    # A short loop is unrolled, and then vectorises only if it cannot write what it reads.
    sums = scratch(Layer)
    for j in range(len(total.short)):
        sums.short[j] = total.short[j] + weights.short[j] * x
    copy(total.short, sums.short)


@fast_math
def accumulate_long(total: Layer, weights: Layer, x: float) -> None:
    for j in range(len(total.long)):
        total.long[j] = max(total.long[j] + weights.long[j] * np.float32(x), 0.0)


@fast_math
def dot(a: Layer, b: Layer) -> float:
    total = 0.0
    for j in range(len(a.long)):
        total += a.long[j] * b.long[j]
    return total


GAMES = [fields, loops, choices, reals, whole_records, tables]
GAMES += [keywords, truth, assignments, exits]


KERNELS = [accumulate, accumulate_long, dot]


@pytest.fixture(scope="module")
def compiled(tmp_path_factory):
    others = [quotient, remainder, cell, buffers, refuse, piece_at, long_running]
    unit = Unit("samples", [*GAMES, *KERNELS, *others])
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("ANACHRONY_CACHE_DIR", str(tmp_path_factory.mktemp("cache")))
        unit.load()
    return unit.compiled


@pytest.mark.parametrize("function", GAMES)
def test_both_ways_agree(compiled, function):
    slow, fast = Board.blank(), Board.blank()
    for a, b in itertools.product(range(-4, 9), repeat=2):
        fields(slow, b, a)
        fields(fast, b, a)
        assert compiled(function)(fast, a, b) == function(slow, a, b)
        assert bytes(fast) == bytes(slow)


def test_division_rounds_down_and_never_traps(compiled):
    for a, b in itertools.product((-7, -6, 0, 7, LEAST + 1), (-3, -1, 1, 2, LEAST)):
        assert (compiled(quotient)(a, b), compiled(remainder)(a, b)) == divmod(a, b)
    assert compiled(quotient)(LEAST, -1) == LEAST
    with pytest.raises(ZeroDivisionError):
        compiled(remainder)(1, 0)


@pytest.mark.parametrize(("row", "column"), [(3, 0), (-1, 0), (0, 4), (0, -1), (LEAST, 0)])
def test_an_index_out_of_range_writes_nothing(compiled, row, column):
    board = Board()
    with pytest.raises(IndexError, match=r"in cell \(test_compiler.py, line \d+\)"):
        compiled(cell)(board, row, column)
    assert not any(bytes(board))


def test_a_constant_table_is_checked_too(compiled):
    with pytest.raises(IndexError):
        compiled(cell)(Board(), 0, 3)


def some_buffers():
    floats = np.linspace(0, 1, 4, dtype=np.float32)
    floats.flags.writeable = False
    return [np.zeros(8, np.int8), np.arange(6, dtype=np.int32), np.zeros(6, np.int64), floats]


def test_buffers_agree(compiled):
    slow, fast = some_buffers(), some_buffers()
    fast[1] = fast[1].reshape(2, 3)
    assert compiled(buffers)(*fast, 2) == float(buffers(*slow, 2))
    assert [array.tobytes() for array in fast] == [array.tobytes() for array in slow]


@pytest.mark.parametrize("at", [-1, 4, 6, 1 << 62])
def test_buffers_and_overlays_are_checked(compiled, at):
    for function in (buffers, compiled(buffers)):
        with pytest.raises(IndexError):
            function(*some_buffers(), at)


def test_a_raise_keeps_its_class_and_text(compiled):
    assert compiled(refuse)(0) is True
    with pytest.raises(RefusedError, match=r"^not today$"):
        compiled(refuse)(a=1)


def test_wrong_arguments_are_explained(compiled):
    raw, narrow, wide, floats = some_buffers()
    for function, arguments, error, text in [
        (cell, (Piece(), 0, 0), TypeError, "'board' of cell must be Board, not Piece"),
        (cell, (Board(), 0.5, 0), TypeError, "'row' of cell must be int, not float"),
        (cell, (Board(), 1 << 63, 0), OverflowError, "'row' of cell must fit"),
        (cell, (Board(), 0), TypeError, "missing a required argument: 'column'"),
        (dot, (Layer(), None), TypeError, "must be Layer, not NoneType"),
        (accumulate, (Layer(), Layer(), "1"), TypeError, "must be float, not str"),
        (buffers, (raw, wide, wide, floats, 0), TypeError, "array of int32, not one of int64"),
        (buffers, (b"", narrow, wide, floats, 0), TypeError, "array of int8, not bytes"),
        (buffers, (raw[::2], narrow, wide, floats, 0), ValueError, "contiguous"),
    ]:
        with pytest.raises(error, match=text):
            compiled(function)(*arguments)
    with pytest.raises(TypeError, match="only compiled code can take the result of piece_at"):
        compiled(piece_at)
    with pytest.raises(ValueError, match="fibonacci is not an entry"):
        compiled(fibonacci)


def test_the_gil_is_released(compiled):
    def runs_beside(function):
        """Without forced switches, this thread goes on only once the other lets go of the GIL."""
        results = []
        thread = threading.Thread(target=lambda: results.append(function(36)))
        thread.start()
        unfinished = not results
        thread.join()
        return unfinished

    function, interval = compiled(long_running), sys.getswitchinterval()
    sys.setswitchinterval(1000)
    try:
        assert not runs_beside(abs)
        assert any(runs_beside(function) for _ in range(20))
    finally:
        sys.setswitchinterval(interval)


@pytest.mark.parametrize("kernel", KERNELS)
def test_kernels_vectorise_in_float32(compiled, kernel):
    text = str(optimised({kernel: "kernel"}, {})[0].get_function("kernel"))
    assert re.search(r"fmul [a-z ]*<(vscale x )?\d+ x float>", text)
    assert "x double>" not in text
    data = np.random.default_rng(0).normal(size=(2, 288)).astype(np.float32)
    slow, fast = data.copy(), data.copy()
    scale = () if kernel is dot else (0.3,)
    expected = kernel(*map(Layer.from_buffer, slow), *scale)
    result = compiled(kernel)(*map(Layer.from_buffer, fast), *scale)
    assert result == pytest.approx(expected, abs=1e-4)
    np.testing.assert_allclose(fast, slow, atol=1e-5)


def misspelt(board: Board) -> int:
    return board.smal


def uneven(board: Board) -> None:
    copy(board.spare, board)


def wrong_record(board: Board) -> None:
    piece_at(board.spare)


def truncating(board: Board) -> None:
    board.small = board.weight


def listing(board: Board) -> int:
    return len([board.small])


def printing(board: Board) -> None:
    print(board.small)


def text(board: Board) -> int:
    return NAMES[board.small] == 1


def slicing(board: Board) -> int:
    return sum(PRICES[:2])


def generating(board: Board) -> bool:
    return any(price for price in PRICES)


def comprehending(board: Board) -> int:
    return len([price for price in PRICES])  # noqa: C416


def naming(board: Board) -> int:
    return board.small in ("one", "two")


def formatted(board: Board) -> None:
    raise ValueError(f"{board.small}")


@pytest.mark.parametrize(
    ("function", "problem"),
    [
        (misspelt, "Board has no field 'smal'"),
        (uneven, "cannot copy"),
        (wrong_record, "'board' of piece_at must be Board, not Piece"),
        (truncating, "must be int64, not float64"),
        (listing, "does not compile"),
        (printing, "'print' does not compile"),
        (text, "cannot be used as a value"),
        (naming, "cannot be used as a value"),
        (slicing, "compile"),
        (generating, "compile"),
        (comprehending, "compile"),
        (formatted, "compile"),
    ],
)
def test_a_compile_error_names_its_place(function, problem):
    with pytest.raises(CompileError, match=problem) as caught:
        optimised({function: "entry"}, {})
    line = function.__code__.co_firstlineno + 1
    assert f"{function.__name__} ({__file__}, line {line})" in str(caught.value)


def test_a_missing_annotation_is_named():
    def bare(count) -> None:
        pass

    with pytest.raises(CompileError, match="'count' must be annotated"):
        optimised({bare: "entry"}, {})


def test_an_annotation_that_cannot_be_read_is_named():
    def early(board: "Later") -> None:  # noqa: F821
        pass

    with pytest.raises(CompileError, match="name 'Later' is not defined"):
        Unit("early", [early]).load()
