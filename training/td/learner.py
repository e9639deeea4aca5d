"""The rounds of TD(λ) training. Each plays games with one copy of a network and fits another."""

from dataclasses import replace
from statistics import fmean

import numpy as np
from threadpoolctl import threadpool_limits

from agents.checkpoint import Arrays, Checkpoint
from agents.networks.value.families import (
    GENERAL,
    family_of,
    named_for,
    nearest_family,
    networks_in,
)
from agents.networks.value.weights import Architecture, ValueWeights, volatility_of
from agents.storage.trained_on import TrainedOn
from agents.value import ValueAgent
from anachrony_env import ConfigError
from anachrony_env.rules.names import ERAS
from training.learner import Setup, Snapshot
from training.td.jobs import NetworkPlayer, Pack, SelfPlayGame
from training.td.rounds import Rounds
from training.td.settings import ARCHITECTURE, TDSettings
from training.td.trainee import Trainee, random_weights


class TDLearner(Rounds):
    """A step is one game. The result does not depend on the number of threads."""

    def __init__(self, settings: TDSettings, setup: Setup) -> None:
        self.architecture = _architecture(settings, setup.start)
        starts = networks_in(setup.start) if setup.start else {}
        has_families = settings.families or not starts.keys() <= {GENERAL}
        self.trainees: dict[str, Trainee] = {}
        for game in setup.games:
            family = family_of(game) if has_families else GENERAL
            if family not in self.trainees:
                start = starts[nearest_family(game, starts)] if starts else None
                self.trainees[family] = self._trainee(start, settings, setup.seed)
        self.untouched: Arrays = {}
        """The networks of the start's other families."""
        self.untouched_games: list[TrainedOn] = []
        for family, start in starts.items():
            if family not in (GENERAL, *self.trainees):
                self.untouched |= named_for(family, start.weights)
                self.untouched_games += start.games
        super().__init__(settings, setup)
        self._held.enter_context(threadpool_limits(1, "blas"))

    def _trainee(self, start: Checkpoint | None, settings: TDSettings, seed: int) -> Trainee:
        if start is not None:
            return Trainee(ValueWeights.of(start), volatility_of(start), settings)
        return Trainee(random_weights(self.architecture, seed), np.ones(ERAS, np.float32), settings)

    def advance(self) -> dict[str, float]:
        self.seat_opponents(self._arrays, self._past_self)
        return self.learn()[0]

    def play_networks(self, pack: Pack | None) -> tuple[dict[str, float], list[SelfPlayGame]]:
        players = {
            family: NetworkPlayer(trainee.average.for_play(), trainee.volatility, pack)
            for family, trainee in self.trainees.items()
        }
        return self.play(lambda game: players[nearest_family(game, players)])

    def learn(self, pack: Pack | None = None) -> tuple[dict[str, float], list[SelfPlayGame]]:
        """One round: the numbers to log, and the games."""
        rate = self.scheduled(self.settings.learning_rate, self.settings.final_learning_rate)
        seed = self.setup.seed, self.rounds
        fitting = [self.threads.submit(each.fit, rate, seed) for each in self.trainees.values()]
        numbers, games = self.play_networks(pack)
        errors = [each.result() for each in fitting]
        for family, trainee in self.trainees.items():
            trainee.remember(
                [game for game in games if nearest_family(game.config, self.trainees) == family]
            )
        if self.ends_run(games):
            seed = self.setup.seed, self.rounds
            errors = [trainee.fit(rate, seed) for trainee in self.trainees.values()]
        for trainee in self.trainees.values():
            # Early on, the weights change too fast for a long average.
            trainee.update_average(min(self.settings.averaging, self.rounds / (self.rounds + 20)))
        return numbers | {"td/error": fmean(errors)}, games

    def _arrays(self) -> Arrays:
        arrays: Arrays = {}
        for family, trainee in self.trainees.items():
            arrays |= named_for(family, trainee.arrays())
        return arrays

    def _past_self(self, arrays: Arrays) -> ValueAgent:
        return ValueAgent(replace(self.checkpoint(), weights=arrays))

    def checkpoint(self) -> Checkpoint:
        arrays = self.untouched | self._arrays()
        observation, _, _, activation = self.architecture
        own = Checkpoint.of("value", arrays, self.setup.games, observation, activation=activation)
        return replace(own, games=(*own.games, *self.untouched_games))

    def agent(self) -> ValueAgent:
        return ValueAgent(self.checkpoint())

    def snapshot(self) -> Snapshot:
        return super().snapshot() | {
            "architecture": self.architecture._asdict(),
            "trainees": {family: each.snapshot() for family, each in self.trainees.items()},
            "untouched": self.untouched,
            "untouched_games": [game.model_dump_json() for game in self.untouched_games],
        }

    def restore(self, snapshot: Snapshot) -> None:
        super().restore(snapshot)
        self.architecture = Architecture(**snapshot["architecture"])
        self.trainees = {
            family: Trainee.restored(saved, self.architecture, self.settings)
            for family, saved in snapshot["trainees"].items()
        }
        self.untouched = snapshot["untouched"]
        self.untouched_games = [*map(TrainedOn.model_validate_json, snapshot["untouched_games"])]


def _architecture(settings: TDSettings, start: Checkpoint | None) -> Architecture:
    given = settings.model_dump(include=set(Architecture._fields), exclude_none=True)
    if start is None:
        return ARCHITECTURE._replace(**given)
    architecture = Architecture.of(start)
    for key, wanted in given.items():
        if wanted != (stored := getattr(architecture, key)):
            raise ConfigError(
                f"{settings.TABLE}.{key} is {wanted}, but that of {start.source} is "
                f"{stored}; to use that value network, set it to {stored}"
            )
    return architecture
