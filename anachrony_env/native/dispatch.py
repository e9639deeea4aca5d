"""Tables of functions, which let each rule register itself in its own file.

A `Switch` picks one function by a key. A hook is called with one bit for each option that is on,
and its class says what happens when several of them have a function.
"""

import inspect
from collections.abc import Callable
from typing import Generic, ParamSpec, TypeVar

P = ParamSpec("P")
T = TypeVar("T")
F = TypeVar("F", bound=Callable[..., object])

OPTION_BITS = 63
"""The options that are on must fit a signed 64-bit integer."""


class DispatchTable(Generic[P, T]):
    """Functions by integer. The prototype gives their signature and the default result."""

    def __init__(self, prototype: Callable[P, T]) -> None:
        self.prototype = prototype
        self.cases: dict[int, Callable[P, T]] = {}

    def on(self, key: int, *others: int) -> Callable[[F], F]:
        """Register a function for one key or several. A key can have only one function."""

        def register(function: F) -> F:
            self._add((key, *others), function)  # type: ignore[arg-type]
            return function

        return register

    def _add(self, keys: tuple[int, ...], function: Callable[P, T]) -> None:
        raise NotImplementedError

    def _already_taken(self, key: int) -> ValueError:
        return ValueError(f"{self.prototype.__name__} already has a case for {key!r}")


class Switch(DispatchTable[P, T]):
    """Calls the function registered for a key, or else the prototype."""

    def __call__(self, key: int, /, *args: P.args, **kwargs: P.kwargs) -> T:
        return self.cases.get(key, self.prototype)(*args, **kwargs)

    def _add(self, keys: tuple[int, ...], function: Callable[P, T]) -> None:
        for key in keys:
            if key in self.cases:
                raise self._already_taken(key)
        self.cases = dict(sorted((self.cases | dict.fromkeys(keys, function)).items()))


class HookTable(DispatchTable[P, T]):
    """Each case is stored under the bits of its options, and ordered by the first of them.

    A function registered with `on(A, B)` is one case, so it runs once when both are on.
    """

    def __init__(self, prototype: Callable[P, T]) -> None:
        super().__init__(prototype)
        self._check_result(prototype)

    def _add(self, keys: tuple[int, ...], function: Callable[P, T]) -> None:
        self._check_result(function)
        for key in keys:
            if not 0 <= key < OPTION_BITS:
                raise ValueError(f"a hook's option must be 0 to {OPTION_BITS - 1}, not {key!r}")
            if any(bits >> key & 1 for bits in self.cases):
                raise self._already_taken(key)
        cases = self.cases | {sum({1 << key for key in keys}): function}
        self.cases = {bits: cases[bits] for bits in sorted(cases, key=lambda bits: bits & -bits)}

    def _check_result(self, function: Callable[P, T]) -> None:
        """Refuse a function whose result this kind of hook would lose."""


class Hook(HookTable[P, None]):
    """Calls the prototype, then the function of every option that is on. It has no result."""

    def __call__(self, enabled: int, /, *args: P.args, **kwargs: P.kwargs) -> None:
        self.prototype(*args, **kwargs)
        for bits, function in self.cases.items():
            if enabled & bits:
                function(*args, **kwargs)

    def _check_result(self, function: Callable[P, None]) -> None:
        if _result_of(function) not in (None, "None"):
            raise TypeError(
                f"{function.__name__} must be annotated '-> None': a Hook has no result. "
                "Use an AnyHook or an ExclusiveHook for one that has"
            )


class AnyHook(HookTable[P, bool]):
    """Whether the prototype or any option that is on answers true. It stops at the first."""

    def __call__(self, enabled: int, /, *args: P.args, **kwargs: P.kwargs) -> bool:
        if self.prototype(*args, **kwargs):
            return True
        for bits, function in self.cases.items():
            if enabled & bits and function(*args, **kwargs):
                return True
        return False

    def _check_result(self, function: Callable[P, bool]) -> None:
        if _result_of(function) not in (bool, "bool"):
            raise TypeError(f"{function.__name__} must be annotated '-> bool' for an AnyHook")


class ExclusiveHook(HookTable[P, T]):
    """Calls the function of the one option that is on, or else the prototype.

    If two of its cases are on, it calls neither and raises `ValueError`.
    """

    def __call__(self, enabled: int, /, *args: P.args, **kwargs: P.kwargs) -> T:
        chosen = None
        for bits, function in self.cases.items():
            if enabled & bits:
                if chosen is not None:
                    raise ValueError(self.conflict(chosen, function))
                chosen = function
        return (chosen or self.prototype)(*args, **kwargs)

    def conflict(self, first: Callable[P, T], second: Callable[P, T]) -> str:
        """The error message for two cases that are on together."""
        return (
            f"only one option may answer {self.prototype.__name__}, "
            f"but those of {first.__name__} and {second.__name__} are both on"
        )


def _result_of(function: Callable[..., object]) -> object:
    return inspect.get_annotations(function).get("return", ...)
