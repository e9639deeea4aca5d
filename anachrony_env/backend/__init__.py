"""The two ways to run the rules: interpreted, or compiled by Numba."""

from collections.abc import Callable
from functools import cache
from typing import Any, TypeVar, cast

from anachrony_env.backend import batch_loops, keys
from anachrony_env.backend.background import BackgroundLoader
from anachrony_env.encoding import observe
from anachrony_env.encoding.features import write_features
from anachrony_env.encoding.features.components import write_components
from anachrony_env.errors import ConfigError, unknown
from anachrony_env.native.unit import Unit
from anachrony_env.rules import engine, rewards, scoring, secrets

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
        batch_loops.play_at_random,
        batch_loops.catch_up_games,
        batch_loops.write_sheets,
        batch_loops.write_rewards,
        write_features,
        write_components,
        keys.position_key,
        keys.hash_of_copy,
    ],
)


class Backend:
    """The engine's entry points, in one of their two forms."""

    def __init__(self, name: str) -> None:
        self.name = name
        self._bind()

    def running(self) -> str:
        """The form that a call would take now: `"python"` or `"numba"`."""
        return self.name

    def _bind(self) -> None:
        self.start = self._form(engine.start)
        self.step = self._form(engine.step)
        self.refresh = self._form(engine.refresh)
        self.determinize = self._form(secrets.determinize)
        self.score = self._form(scoring.score)
        self.tally = self._form(rewards.tally)
        self.observe = self._form(observe.observe)
        self.write_features = self._form(write_features)
        self.write_components = self._form(write_components)
        self.position_key = self._form(keys.position_key)
        self.write_mask = self._form(observe.write_mask)

    def _form(self, function: F) -> F:
        return ENGINE.compiled(function) if self.name == "numba" else function


class AutoBackend(Backend):
    """Interpreted until the engine is compiled. Games share it, so they all switch over at once."""

    def __init__(self) -> None:
        self._loader = BackgroundLoader(ENGINE, f"{__name__}:ENGINE")
        self._has_switched = False
        super().__init__("auto")

    def running(self) -> str:
        if not self._has_switched and self._loader.is_loaded():
            self._bind()
            self._has_switched = True
        return "numba" if self._has_switched else "python"

    def _form(self, function: F) -> F:
        if ENGINE.is_loaded:
            return ENGINE.compiled(function)

        def interpreted(*arguments: Any) -> Any:
            self.running()
            return function(*arguments)

        return cast(F, interpreted)


@cache
def _backend(name: str) -> Backend:
    return AutoBackend() if name == "auto" else Backend(name)


def get_backend(name: str) -> Backend:
    """Only `"numba"` waits for the compiler. `"auto"` has the engine compiled in the background."""
    if name not in BACKENDS:
        raise ConfigError(unknown("backend", name, BACKENDS))
    backend = _backend(name)
    backend.running()
    return backend
