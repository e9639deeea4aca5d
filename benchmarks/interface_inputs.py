"""What the calls of `benchmarks.interfaces` work on. It also runs on the release."""

import pickle
import random
from collections.abc import Callable, Iterator
from functools import cache, cached_property
from importlib import import_module
from itertools import count
from pathlib import Path
from typing import Any

import numpy as np

import anachrony_env as an
from anachrony_env.records import GameRecord

MODULES = ("doomsday", "pioneers", "guardians")
_IMPORTS = {
    "an": "anachrony_env",
    "evaluation": "training.evaluation",
    "log": "anachrony_env.render.log",
    "open_spiel": "anachrony_env.adapters.open_spiel",
    "records": "anachrony_env.records",
    "render": "anachrony_env.render",
    "rows": "agents.datasets.rows",
    "sb3": "anachrony_env.adapters.sb3",
    "words": "anachrony_env.render.words",
    **{name: name for name in ("agents", "gymnasium", "pickle", "pyspiel", "training")},
}


class Inputs:
    """The names that a call can use, each made when it is first needed."""

    def __init__(self, is_large: bool, folder: Path) -> None:
        self.config = an.GameConfig(4, modules=MODULES) if is_large else an.GameConfig(2)
        self.flags = "--players 4 --modules " + ",".join(MODULES) if is_large else "--players 2"
        self.size = 1024 if is_large else 8
        self.games = 192 if is_large else 24
        self.folder = folder
        self._rng, self._numbers = random.Random(0), count()

    def __contains__(self, name: str) -> bool:
        return name in _IMPORTS or name in dir(self)

    def __getitem__(self, name: str) -> Any:
        return import_module(_IMPORTS[name]) if name in _IMPORTS else getattr(self, name)

    def fresh(self) -> Path:
        """A path that nothing has been written to."""
        return self.folder / str(next(self._numbers))

    def _played(self, seed: int) -> Iterator[tuple[an.Game, int]]:
        game, rng = an.Game(self.config, seed, "numba"), random.Random(seed)
        while not game.is_over:
            yield game.clone(), (move := rng.choice(game.legal_actions()))
            game.step(move)

    @cached_property
    def frames(self) -> Iterator[an.Game]:
        """Every position of one game after another, so that none repeats."""
        return (game for seed in count() for game, _ in self._played(seed))

    @cached_property
    def actions(self) -> list[int]:
        return [move for _, move in self._played(0)]

    @cached_property
    def game(self) -> an.Game:
        """A turn with a wide choice, halfway through a game."""
        later = [game for game, _ in self._played(0)][len(self.actions) // 2 :]
        turns = (game for game in later if an.action_id("pass") in game.legal_actions())
        return next(game for game in turns if len(game.legal_actions()) > 8)

    @cached_property
    def move(self) -> int:
        return self.game.legal_actions()[-1]

    @cached_property
    def position(self) -> Path:
        self.game.save(path := self.fresh())
        return path

    @cached_property
    def position_text(self) -> str:
        return self.game.to_json()

    def new_position(self) -> str:
        """The text of a position that has not been read before."""
        return self.position_text.replace('"seed": 0', f'"seed": {next(self._numbers)}')

    @cached_property
    def record(self) -> GameRecord:
        return GameRecord.from_actions(self.config, 0, self.actions)

    @cached_property
    def record_file(self) -> Path:
        self.record.save(path := self.fresh())
        return path

    @cached_property
    def batch(self) -> an.BatchEnv:
        batch = an.BatchEnv(self.config, self.size)
        for _ in range(300):
            batch.step(batch.random_actions())
        return batch

    @cached_property
    def every(self) -> Any:
        return np.arange(self.size)

    @cached_property
    def snapshot(self) -> Any:
        return self.batch.snapshot()

    @cached_property
    def env(self) -> Any:
        return an.env(self.config, backend="numba")

    @cached_property
    def parallel_env(self) -> Any:
        return an.parallel_env(self.config, backend="numba")

    @cached_property
    def spiel(self) -> Any:
        self["open_spiel"]
        modules = "+".join(self.config.modules)
        options = {"players": self.config.players, "modules": modules, "backend": "numba"}
        return self["pyspiel"].load_game("anachrony", options)

    @cached_property
    def state(self) -> Any:
        """An OpenSpiel state with a sealed Warp, after the first Eras."""
        state = self.spiel.new_initial_state()
        while state.game.era < 4 or "warp" not in state.action_to_string(state.legal_actions()[0]):
            state.apply_action(self._rng.choice(state.legal_actions()))
        return state.child(state.legal_actions()[0])

    def spiel_steps(self) -> int:
        """Play an OpenSpiel game with a tensor at each decision, and return how many it had."""
        state, decisions, choice = self.spiel.new_initial_state(), 0, self._rng.choice
        while not state.is_terminal():
            if not state.is_chance_node():
                state.observation_tensor()
                decisions += 1
            state.apply_action(choice(state.legal_actions()))
        return decisions

    @cached_property
    def agent(self) -> Callable[[str], Any]:
        return cache(self["agents"].load)

    @cached_property
    def results(self) -> Any:
        return self["agents"].arena("heuristic", "greedy", config=self.config, games=self.games)

    @cached_property
    def results_file(self) -> Any:
        return self.results.save(self.fresh().with_suffix(".json"))

    @cached_property
    def dataset(self) -> Any:
        out = self.fresh()
        self["agents"].export(
            "random", out=out, config=self.config, games=self.games, progress=False
        )
        return import_module("agents.measuring").Dataset(out)

    @cached_property
    def collector(self) -> Any:
        return self["training"].Collector(self.agent("champion-policy"), self.config, self.size)

    @cached_property
    def checkpoint(self) -> Any:
        return self.agent("champion-policy" if self.size > 8 else "champion-v1").checkpoint

    @cached_property
    def checkpoint_file(self) -> Path:
        self.checkpoint.save(path := self.fresh())
        return path

    @cached_property
    def table(self) -> Any:
        """The browser table at `game`, where a person is to move among `heuristic` players."""
        made = [game.key() for game, _ in self._played(0)].index(self.game.key())
        players = ["heuristic"] * self.config.players
        players[self.game.seat] = "human"
        record = GameRecord.from_actions(self.config, 0, self.actions[:made], players)
        record.save(path := self.fresh())
        available = import_module("anachrony_app.table.players").AvailableAgents()
        table = import_module("anachrony_app.table.controller").GameController(available, path)
        table.resume()
        return table

    @cached_property
    def _client(self) -> Any:
        return import_module("anachrony_app.table.server").create_app(self.table).test_client()

    def page(self, address: str, form: dict[str, str] | None = None) -> None:
        """Get a page of the table, or post a form and get the page that follows."""
        fields = None if form is None else form | {"ticket": self.table.ticket}
        method = "GET" if form is None else "POST"
        answer = self._client.open(address, method=method, data=fields, follow_redirects=True)
        if answer.status_code != 200:
            raise RuntimeError(f"{address}: {answer.status}")

    @staticmethod
    def repickled(value: object) -> object:
        return pickle.loads(pickle.dumps(value))
