"""The two ways to run the rules: interpreted, or compiled by Numba."""

from collections.abc import Callable
from functools import cache
from typing import Any, TypeVar

from anachrony_env.encoding import observe
from anachrony_env.encoding.features import write_features
from anachrony_env.errors import ConfigError, unknown
from anachrony_env.native.unit import Unit
from anachrony_env.rules import engine, rewards, scoring, secrets
from anachrony_env.runtime import batch_loops, keys

F = TypeVar("F", bound=Callable[..., Any])
BACKENDS = ("auto", "python", "numba")

ENGINE = Unit(
    "engine",
    [
        engine.start,
        engine.step,
        engine.refresh,
        secrets.determinize,
        scoring.score,
        scoring.total_score,
        rewards.tally,
        observe.observe,
        observe.write_mask,
        batch_loops.restart_games,
        batch_loops.show_games,
        batch_loops.count_illegal,
        batch_loops.random_actions,
        batch_loops.step_games,
        batch_loops.write_sheets,
        batch_loops.write_rewards,
        write_features,
        keys.position_key,
        keys.hash_of_copy,
    ],
)


class Backend:
    """The engine's entry points, in one of their two forms."""

    def __init__(self, name: str) -> None:
        self.name = name
        self.start = self._form(engine.start)
        self.step = self._form(engine.step)
        self.refresh = self._form(engine.refresh)
        self.determinize = self._form(secrets.determinize)
        self.score = self._form(scoring.score)
        self.tally = self._form(rewards.tally)
        self.observe = self._form(observe.observe)
        self.write_features = self._form(write_features)
        self.position_key = self._form(keys.position_key)
        self.write_mask = self._form(observe.write_mask)

    def _form(self, function: F) -> F:
        return ENGINE.compiled(function) if self.name == "numba" else function


@cache
def _backend(name: str) -> Backend:
    if name == "numba":
        ENGINE.load()
    return Backend(name)


def get_backend(name: str) -> Backend:
    """`"auto"` is compiled if the compiled engine is already cached, and never waits for it."""
    if name not in BACKENDS:
        raise ConfigError(unknown("backend", name, BACKENDS))
    if name == "auto":
        name = "numba" if ENGINE.is_cached() else "python"
    return _backend(name)
