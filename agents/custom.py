"""A user's own class, named as `module:Class`."""

import importlib
import inspect
import sys
from pathlib import Path
from typing import Any, Self

from agents.base import Agent, Bot
from anachrony_env import AnachronyError, Game


class CustomAgent(Agent):
    """Shows the user's bot only determinized copies. Each seed gets a fresh bot."""

    def __init__(self, spec: str, seed: int | None = 0, **options: Any) -> None:
        super().__init__(seed)
        self.name = spec
        self._options = options
        self._seed = self.next_seed() if seed is None else seed
        self.bot = self._create()

    def _create(self) -> Bot:
        kind = _find_class(self.name)
        seeded = {"seed": self._seed} if "seed" in inspect.signature(kind).parameters else {}
        try:
            bot: Bot = kind(**seeded, **self._options)
        except Exception as error:
            raise AnachronyError(f"{self.name} could not be created: {error!r}") from error
        return bot

    def with_seed(self, seed: int) -> Self:
        return type(self)(self.name, seed, **self._options)

    def choose(self, game: Game) -> int:
        return self.bot.act(game.determinize(game.seat, self.next_seed()))

    def __reduce__(self) -> tuple[Any, ...]:
        return _recreate, (self.name, self._seed, self._options)


def _recreate(spec: str, seed: int, options: dict[str, Any]) -> CustomAgent:
    return CustomAgent(spec, seed, **options)


def _find_class(spec: str) -> type:
    module_name, _, class_name = spec.rpartition(":")
    # A console script does not look in the working folder, where the user's file is.
    if str(Path.cwd()) not in sys.path:
        sys.path.append(str(Path.cwd()))
    try:
        module = importlib.import_module(module_name.removesuffix(".py"))
    except Exception as error:
        raise AnachronyError(f"{spec}: cannot import {module_name!r}: {error!r}") from error
    kind = getattr(module, class_name, None)
    if not isinstance(kind, type):
        raise AnachronyError(f"{spec}: {module_name} has no class {class_name!r}")
    if not callable(getattr(kind, "act", None)):
        raise AnachronyError(f"{spec}: the class needs a method act(self, game)")
    return kind
