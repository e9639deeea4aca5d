"""Fine-tunes a study's agents for each of its setups, since a player would adapt to a change."""

import json
import sys
import warnings
from collections.abc import Mapping, Sequence
from contextlib import closing
from copy import deepcopy
from dataclasses import dataclass
from hashlib import sha256
from importlib.util import find_spec
from itertools import product
from pathlib import Path
from typing import Any, TypeAlias

import agents
from agents.base import Agent
from agents.checkpoint import Checkpoint, UnfamiliarGameWarning
from agents.matches.progress import progress_bar
from agents.matches.schedules import MAX_GAMES
from agents.measuring.adaptations import Adaptation, AdaptedAgent
from agents.policy import PolicyAgent
from agents.search.base import Search
from agents.value import ValueAgent
from anachrony_env import AnachronyError, GameConfig, __version__
from anachrony_env.arguments import thread_count, whole_number
from anachrony_env.components.sets import boxes_in
from anachrony_env.io.paths import FilePath
from anachrony_env.io.writing import fresh_folder
from training.learner import Setup, learner_module

GAMES = 6_000
COPIES = 3
"""For each setup. How far they disagree shows the noise of training."""
TEACHER = "champion"
STUDENTS_SHARE = 4
"""A policy learns from one game for so many of its teacher's, since its games cost more."""
SETTINGS: dict[str, dict[str, Any]] = {
    "td": {"learning_rate": 2e-4},
    "distillation": {
        "student_learning_rate": 1e-3,
        "student_memory": 4,
        "whims": 0.0,
        "head_starts": 0.0,
    },
}
"""The usual steps of fine-tuning keep what a network knows, and so they barely adapt it."""
SEATS_PER_ROUND = 256

Player: TypeAlias = ValueAgent | PolicyAgent


@dataclass(frozen=True)
class Adapter:
    """As the `adapt` of `agents.study`, it fine-tunes each learned agent for each setup.

    Args:
        games: The budget of each copy, or 0 for none. By default it is 6,000 where the component
            values differ between the setups or from a network's training, and otherwise 0.
        folder: Keeps the copies' weights. A copy that is there is not trained again.
        threads: By default one for each core, up to 8. The weights do not depend on it.
        ray: The address of a Ray cluster that plays the games of training.
        progress: Show a bar on a terminal, and name each file that is written.
    """

    games: int | None = None
    folder: FilePath = "runs/adapted"
    threads: int | None = None
    ray: str | None = None
    progress: bool = True

    def __post_init__(self) -> None:
        if self.games is not None:
            whole_number("adapt", self.games, 0, MAX_GAMES)

    def __call__(
        self, entrants: Mapping[str, Agent], configs: Sequence[GameConfig]
    ) -> dict[str, AdaptedAgent | None]:
        players = {name: player for name, each in entrants.items() if (player := _player_of(each))}
        games = self.games
        if games is None:
            games = GAMES if _values_differ([*players.values()], configs) else 0
        if not games:
            return {}
        _check(entrants, players, configs)
        return {
            name: self._adapted(agent, players[name], configs, games) if name in players else None
            for name, agent in entrants.items()
        }

    def _adapted(
        self, agent: Agent, player: Player, configs: Sequence[GameConfig], games: int
    ) -> AdaptedAgent:
        copies = [
            [self._copy(agent, player, config, games, seed) for seed in range(COPIES)]
            for config in configs
        ]
        method = "TD" if isinstance(player, ValueAgent) else f"distillation from {TEACHER} after TD"
        checksums = tuple(tuple(str(each.checksum) for each in setup) for setup in copies)
        return AdaptedAgent(Adaptation(method, games, checksums), copies)

    def _copy(
        self, agent: Agent, player: Player, config: GameConfig, games: int, seed: int
    ) -> Agent:
        tuned: Agent
        if isinstance(player, ValueAgent):
            tuned = agents.load(self._weights("td", player.checkpoint, config, games, seed))
        else:
            start = agents.load(TEACHER)
            assert isinstance(start, ValueAgent)
            teacher = self._weights("td", start.checkpoint, config, games, seed)
            games = max(games // STUDENTS_SHARE, 1)
            file = self._weights("distillation", player.checkpoint, config, games, seed, teacher)
            tuned = agents.load(file, temperature=player.temperature)
        # A search keeps all its options, and has the new network wherever it had the old one.
        copy = deepcopy(agent, memo={id(player): tuned})
        copy.name = agent.name
        copy.built_in = None
        return copy

    def _weights(
        self,
        learner: str,
        start: Checkpoint,
        config: GameConfig,
        games: int,
        seed: int,
        teacher: Path | None = None,
    ) -> Path:
        """The file of one copy, named by a hash of its recipe and by its checksum."""
        module = learner_module(learner)
        given: dict[str, Any] = {
            **SETTINGS[learner],
            "seats_per_round": min(games, SEATS_PER_ROUND),
        }
        recipe = [__version__, given, start.checksum, config.to_dict(), games, seed]
        stem = sha256(json.dumps([*recipe, teacher and teacher.name]).encode()).hexdigest()[:12]
        folder = fresh_folder(self.folder)
        for file in folder.glob(f"{stem}-*.safetensors"):
            return file
        if teacher:
            given["teacher"] = str(teacher)
        defaults = module.Settings.model_construct(**given).derived_defaults(games, start)
        setup = Setup((config,), games, seed, thread_count(self.threads), start=start, ray=self.ray)
        title = f"adapting copy {seed + 1} of {COPIES} by {learner}"
        with (
            closing(module.create(module.Settings(**defaults | given), setup)) as run,
            progress_bar(title, games, self.progress) as advance,
        ):
            while (before := run.steps) < games:
                run.advance()
                for _ in range(before, min(run.steps, games)):
                    advance()
            tuned = run.checkpoint()
        file = folder / f"{stem}-{tuned.checksum[:12]}.safetensors"
        tuned.save(file)
        if self.progress:
            sys.stderr.write(f"Wrote {file}\n")
        return file


def _player_of(agent: Agent) -> Player | None:
    """The agent, or the one that it searches with, if that has a network which can adapt."""
    player = agent.player if isinstance(agent, Search) else agent
    if type(player) is PolicyAgent:
        kind = player.checkpoint.architecture, player.checkpoint.observation
        return player if kind == ("mlp", "features") else None
    return player if type(player) is ValueAgent else None


def _check(
    entrants: Mapping[str, Agent], players: Mapping[str, Player], configs: Sequence[GameConfig]
) -> None:
    """Whatever can be refused is refused before any training."""
    with warnings.catch_warnings(action="ignore", category=UnfamiliarGameWarning):
        for agent, config in product(entrants.values(), configs):
            agent.check(config)
    for name, player in players.items():
        if isinstance(player, PolicyAgent) and not find_spec("torch"):
            raise AnachronyError(
                f"adapting {name} needs torch; install it with: pip install "
                "'anachrony[train]', or skip adapting with --adapt 0"
            )


def _values_differ(players: Sequence[Player], configs: Sequence[GameConfig]) -> bool:
    values = {tuple(bytes(each.box) for each in boxes_in(config.components)) for config in configs}
    return len(values) > 1 or not all(
        any(game.has_values_of(configs[0]) for game in player.checkpoint.games)
        for player in players
    )
