"""Trajectories with advantages, for people who write their own training loop."""

from collections.abc import Sequence
from contextlib import nullcontext
from functools import partial
from typing import TYPE_CHECKING, NamedTuple, cast

import numpy as np

import agents
from agents.base import Agent
from agents.evaluator import Evaluator, check_game, checked_evaluator, evaluated
from agents.user.torch_modules import ModuleEvaluator, evaluation_mode
from anachrony_env import AnachronyError, BatchEnv, Game, GameConfig
from anachrony_env.arguments import checked_seed, whole_number
from anachrony_env.encoding.observation import checked_observation
from anachrony_env.io.plain import plain
from anachrony_env.native.record import Floats, Int8s, Int64s
from anachrony_env.rules.names import MAX_SEATS
from training.collecting.packing import Seen, packing_for
from training.collecting.rewards import RewardFunction, clockwise_totals, reward_function
from training.collecting.self_play import Policy, SelfPlay
from training.collecting.trajectories import Decisions

if TYPE_CHECKING:
    from torch import nn

MAX_MOVES = 2**20


class Rollout(NamedTuple):
    """One row for each decision. Those of one seat in one game are in the order of play."""

    observations: Int8s
    masks: Int8s
    actions: Int64s
    log_probabilities: Floats
    values: Floats
    """What the network gave, for four seats clockwise from the one that decided."""
    returns: Floats
    """The lambda-returns, which are the targets for `values`."""
    advantages: Floats
    """The deciding seat's return less its value. They are not normalised."""
    slots: Int64s
    """The row of the batch."""
    seats: Int64s


class Collector:
    """Plays games with a network, which is a torch module or an `agents.Evaluator`.

    The network plays every seat, or one seat of each game if there is an `opponent`. `config`,
    `num_games` and `position` are as for `BatchEnv`. `observation` is by default the network's
    attribute of that name, or else "raw".
    """

    def __init__(
        self,
        network: "nn.Module | Evaluator",
        config: GameConfig | Sequence[GameConfig] | None = None,
        num_games: int = 256,
        *,
        observation: str | None = None,
        seed: int | None = 0,
        reward: str | RewardFunction = "win",
        discount: float = 1.0,
        gae_lambda: float = 0.9,
        opponent: str | Agent | None = None,
        position: Game | Sequence[Game] | None = None,
    ) -> None:
        self.discount = _share("discount", discount)
        self.gae_lambda = _share("gae_lambda", gae_lambda)
        evaluator, rng = _evaluator(network, observation), np.random.default_rng(checked_seed(seed))
        batch = BatchEnv(
            *(config, num_games, int(rng.integers(2**62))),
            position=position,
            keep_finished=True,
            observation=evaluator.observation,
        )
        packing = packing_for(batch.configs, batch.observation)
        players: list[Policy | Agent] = [partial(_legal_logits, evaluator)]
        if opponent is not None:
            agent = agents.load(opponent)
            players.append(agent.with_seed(int(rng.integers(2**62))))
        for game in batch.configs:
            check_game(evaluator, game)
            if opponent is not None and game.players > 1:
                agent.check(game)
        self._games = SelfPlay(
            batch,
            packing,
            players,
            np.full(batch.num_games, len(players) - 1),
            partial(clockwise_totals, reward_function(reward)),
            rng,
        )
        if position is None:
            self._games.stagger()
        self._module = cast("nn.Module", network) if _is_module(network) else None
        self._pending: Decisions | None = None
        self.steps = 0
        """How many decisions the network has made."""
        self.wins = self.scores = np.empty(0, np.float32)
        """For each of its seats in the games that ended during the last `collect`."""

    def collect(self, moves: int = 32) -> Rollout:
        """Play this many moves in each game, with the network's present weights.

        A seat's latest decision waits for a later call, until it moves again or its game ends.
        """
        moves = whole_number("moves", moves, 1, MAX_MOVES)
        with nullcontext() if self._module is None else evaluation_mode(self._module):
            played = self._games.play(moves, self._pending, self.discount, self.gae_lambda)
        self._pending, self.steps = played.pending, self.steps + played.steps
        _, self.wins, self.scores = played.finished.T
        made = played.decisions.rows(played.complete)
        observations, masks = made.seen(self._games.packing).arrays()
        values: Floats = made.values - made.earned
        returns: Floats = played.returns[played.complete] - made.earned
        return Rollout(
            observations=observations,
            masks=masks,
            actions=made.actions,
            log_probabilities=made.log_probabilities,
            values=values,
            returns=returns,
            advantages=np.asarray(returns[:, 0] - values[:, 0], np.float32),
            slots=made.slots,
            seats=made.seats,
        )


def _share(name: str, value: float) -> float:
    number = plain(value)
    if not isinstance(number, int | float) or not 0 <= number <= 1:
        raise AnachronyError(f"{name} must be from 0 to 1, not {value!r:.60}")
    return float(number)


def _is_module(network: object) -> bool:
    return not isinstance(network, type) and hasattr(network, "named_parameters")


def _evaluator(network: "nn.Module | Evaluator", observation: str | None) -> Evaluator:
    if not isinstance(network, Evaluator) and _is_module(network):
        return ModuleEvaluator(network, observation or getattr(network, "observation", "raw"))
    evaluator = checked_evaluator(network)
    if observation and checked_observation(observation) != evaluator.observation:
        raise AnachronyError(f"the network reads {evaluator.observation}, not {observation}")
    return evaluator


def _legal_logits(evaluator: Evaluator, seen: Seen) -> tuple[Floats, Floats]:
    if not len(seen.legal):
        return np.empty(0, "f"), np.empty((0, MAX_SEATS), "f")
    every_logit, values = evaluated(evaluator, *seen.arrays())
    logits = every_logit[seen.legal.rows, seen.legal.entries]
    if not np.isfinite(np.maximum.reduceat(logits, seen.legal.starts[:-1])).all():
        raise AnachronyError("the network gave a legal action NaN or inf, or gave all of them -inf")
    return logits, values
