"""Getting a unit compiled without waiting for it, and telling the user what runs meanwhile."""

import math
import os
import time

from pydantic import TypeAdapter, ValidationError

from anachrony_env.errors import ConfigError
from anachrony_env.native.compiler.child import SWITCH
from anachrony_env.native.unit import Unit, say

POLL_SECONDS = 0.5
_SLOW = "games run interpreted, and far more slowly"


def _is_switched_on() -> bool:
    value = os.environ.get(SWITCH)
    try:
        return not value or TypeAdapter(bool).validate_python(value)
    except ValidationError:
        raise ConfigError(f"{SWITCH}: expected 0 or 1, not {value!r}") from None


class BackgroundLoader:
    """Loads the unit that a new process would find at `address`, given as `module:NAME`.

    Everything happens inside `is_loaded`, so its user must keep asking.
    """

    def __init__(self, unit: Unit, address: str) -> None:
        self._unit, self._address = unit, address
        self._may_compile = _is_switched_on()
        self._has_announced = False
        self._next_poll = 0.0

    def is_loaded(self) -> bool:
        """Whether the compiled unit can be used now. This is cheap, and never waits for it."""
        if not self._unit.is_loaded and (now := time.monotonic()) >= self._next_poll:
            self._next_poll = now + POLL_SECONDS
            self._poll()
        return self._unit.is_loaded

    def _poll(self) -> None:
        try:
            if not self._unit.try_load(self._address if self._may_compile else None):
                self._announce()
        except ChildProcessError as error:  # another process may yet fill the cache
            self._give_up(error)
        except Exception as error:  # this process cannot load compiled code
            self._next_poll = math.inf
            self._give_up(error)

    def _announce(self) -> None:
        if self._has_announced:
            return
        self._has_announced = True
        what = f"compiling '{self._unit.name}' in the background"
        if self._may_compile:
            say(f"{what}; until then {_SLOW}. `anachrony compile` does it ahead of time")
        else:
            say(f"{what} is off ({SWITCH}), so {_SLOW}, until `anachrony compile` has run")

    def _give_up(self, error: Exception) -> None:
        self._may_compile, self._has_announced = False, True
        say(
            f"compiling '{self._unit.name}' failed ({error}), so {_SLOW}. "
            "backend='numba' compiles it in this process"
        )
