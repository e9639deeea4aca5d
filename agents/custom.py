"""A user's own class, named as `module:Class` or `file.py:Class`."""

import inspect
import os
import re
from functools import cached_property
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import Any, Self

from agents.base import Agent, Bot
from agents.user_code import import_file, search_last
from anachrony_env import AnachronyError, Game
from anachrony_env.io.modules import location_of
from anachrony_env.io.paths import as_path

_MODULE = r"\w[\w.]*"
CLASS_SPEC = re.compile(rf"({_MODULE}|.+\.py):\w+")


class CustomAgent(Agent):
    """Shows the user's bot only determinized copies. Each seed gets a fresh bot."""

    def __init__(self, spec: str, seed: int | None = 0, **options: Any) -> None:
        super().__init__(seed)
        self.name = spec
        self._source = _ClassSource(spec)
        self._options = options
        self._seed = self._bot_seed(seed)
        self.bot = self._create()

    @cached_property
    def bot(self) -> Bot:
        """After unpickling it is made when first used, so that a Ray worker reports any error."""
        return self._create()

    def _bot_seed(self, seed: int | None) -> int:
        return self.next_seed() if seed is None else seed

    def _create(self) -> Bot:
        kind = self._source.found
        seeded = {"seed": self._seed} if "seed" in inspect.signature(kind).parameters else {}
        try:
            bot: Bot = kind(**seeded, **self._options)
        except (Exception, SystemExit) as error:
            raise AnachronyError(f"{self.name} could not be created: {error!r}") from error
        return bot

    def with_seed(self, seed: int) -> Self:
        other = super().with_seed(seed)
        other._seed = other._bot_seed(seed)
        other.bot = other._create()
        return other

    def choose(self, game: Game) -> int:
        return self.bot.act(game.determinize(game.seat, self.next_seed()))

    def __getstate__(self) -> dict[str, Any]:
        return {key: value for key, value in vars(self).items() if key != "bot"}


class _ClassSource:
    """Where a class is. It pickles without the class, so another process imports that anew."""

    def __init__(self, spec: str, folder: str | None = None) -> None:
        self._spec = spec
        self._folder = str(Path.cwd()) if folder is None else folder

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self._spec, self._folder)

    @cached_property
    def found(self) -> type:
        # The last colon, since a Windows path has one after its drive letter.
        where, _, class_name = self._spec.rpartition(":")
        module = self._import(where)
        kind = getattr(module, class_name, None)
        if not isinstance(kind, type):
            # The file shows when a name such as `agents.policy` has led to someone else's module.
            file = getattr(module, "__file__", None) or where
            raise AnachronyError(f"{self._spec}: {file} has no class {class_name!r}")
        if not callable(getattr(kind, "act", None)):
            raise AnachronyError(f"{self._spec}: the class needs a method act(self, game)")
        return kind

    def _import(self, where: str) -> ModuleType:
        # Another machine may keep the project elsewhere.
        folder = Path(self._folder) if Path(self._folder).is_dir() else Path.cwd()
        # A console script does not look in the working folder, where the user's code is.
        search_last(folder)
        name, file = where.removesuffix(".py"), (folder / as_path(where)).resolve()
        is_module_name = re.fullmatch(_MODULE, name)
        is_file = name != where and os.path.isfile(file)  # noqa: PTH113  # a long name is fine
        if not is_file and not is_module_name:
            raise AnachronyError(f"{self._spec}: there is no file {file}")
        try:
            # A file that its plain name leads to stays the module that the user's script imports.
            if is_file and not (name.isidentifier() and location_of(name) == file):
                return import_file(file)
            return import_module(name)
        except (Exception, SystemExit) as error:
            cause = f"{type(error).__name__}: {error}"
            raise AnachronyError(f"{self._spec}: cannot import {where!r}: {cause}") from error
