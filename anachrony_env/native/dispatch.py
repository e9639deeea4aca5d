"""Tables of functions, which let each rule register itself in its own file."""

from collections.abc import Callable
from typing import Generic, ParamSpec, TypeVar

P = ParamSpec("P")
T = TypeVar("T")
F = TypeVar("F", bound=Callable[..., object])


class Table(Generic[P, T]):
    """Functions by integer key. The prototype gives their signature and the default result."""

    def __init__(self, prototype: Callable[P, T]) -> None:
        self.prototype = prototype
        self.cases: dict[int, Callable[P, T]] = {}

    def on(self, key: int) -> Callable[[F], F]:
        def register(function: F) -> F:
            if key in self.cases:
                raise ValueError(f"{self.prototype.__name__} already has a case for {key!r}")
            self.cases[key] = function  # type: ignore[assignment]
            self.cases = dict(sorted(self.cases.items()))
            return function

        return register


class Switch(Table[P, T]):
    """Calls the function registered for a key, or else the prototype."""

    def __call__(self, key: int, /, *args: P.args, **kwargs: P.kwargs) -> T:
        return self.cases.get(key, self.prototype)(*args, **kwargs)


class Hook(Table[P, T]):
    """Calls every function whose key is a set bit of `enabled`, in key order.

    The result is that of the last function called, or the prototype's if none is.
    """

    def __call__(self, enabled: int, /, *args: P.args, **kwargs: P.kwargs) -> T:
        result = self.prototype(*args, **kwargs)
        for key, function in self.cases.items():
            if enabled >> key & 1:
                result = function(*args, **kwargs)
        return result
