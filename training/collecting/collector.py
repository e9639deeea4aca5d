"""Trajectories with advantages, for people who write their own training loop."""

from collections.abc import Sequence
from copy import deepcopy
from functools import partial
from typing import TYPE_CHECKING, NamedTuple, cast

import numpy as np
from numpy.typing import NDArray

from agents.base import Agent
from agents.evaluator import Evaluator, check_game, checked_evaluator, evaluated
from agents.loading import AgentLike
from agents.storage.tensor_files import Arrays, arrays_of
from agents.user.torch_modules import ModuleEvaluator, acting, load_arrays
from anachrony_env import AnachronyError, BatchEnv, ConfigError, Game, GameConfig
from anachrony_env.arguments import checked_seed, real_number, whole_number
from anachrony_env.encoding.observation import checked_observation
from anachrony_env.native.record import Floats, Int8s, Int64s
from anachrony_env.rules.names import MAX_SEATS
from training.collecting.agent_policy import AgentPolicy
from training.collecting.opponents import SeatedAgent
from training.collecting.packing import Packed, packing_for
from training.collecting.rewards import RewardFunction, clockwise_totals, reward_function
from training.collecting.self_play import Policy, SelfPlay
from training.collecting.trajectories import Decisions
from training.pool import ITSELF, NO_OPPONENTS, Pool, load_player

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
    rewards: Floats
    """What those four seats earned up to the deciding seat's next decision, or the game's end."""
    dones: NDArray[np.bool_]
    """Whether this was the seat's last decision of the game."""


class Collector:
    """Plays games with a network, and gives its decisions with their advantages.

    Args:
        network: A torch module, an `agents.Evaluator`, or whatever `agents.load` takes if that has
            action values. A loaded network's values are put on the scale of `reward`.
        config: As for `BatchEnv`.
        num_games: As for `BatchEnv`.
        observation: By default the network's attribute of that name. Without one, it is `"raw"`
            for a module, and `"features"` for an agent that reads the games.
        seed: The seed of the games and of the sampled actions.
        reward: A kind of reward, a reward function or its name.
        discount: From each of a seat's decisions to its next.
        gae_lambda: Likewise.
        opponent: Any agent, or a `Pool`. In a game against one, the network has one seat, not all.
        position: As for `BatchEnv`. Without it, the first games start at random stages.
    """

    def __init__(
        self,
        network: "nn.Module | AgentLike",
        config: GameConfig | Sequence[GameConfig] | None = None,
        num_games: int = 256,
        *,
        observation: str | None = None,
        seed: int | None = 0,
        reward: str | RewardFunction = "win",
        discount: float = 1.0,
        gae_lambda: float = 0.9,
        opponent: AgentLike | Pool | None = None,
        position: Game | Sequence[Game] | None = None,
    ) -> None:
        self.discount = real_number("discount", discount, 0, 1)
        self.gae_lambda = real_number("gae_lambda", gae_lambda, 0, 1)
        self._network = network
        rng = np.random.default_rng(checked_seed(seed))
        earned = partial(clockwise_totals, reward_function(reward))
        evaluator = _own_evaluator(network, observation)
        player = load_player(cast(AgentLike, network)) if evaluator is None else evaluator
        batch = BatchEnv(
            config,
            num_games,
            seed=int(rng.integers(2**62)),
            position=position,
            keep_finished=True,
            observation=observation or player.observation or "features",
        )
        policy: Policy
        if isinstance(player, Agent):
            policy = AgentPolicy(player, batch, reward, seed=int(rng.integers(2**62)))
        else:
            for game in batch.examples:
                check_game(player, game)
            policy = partial(_legal_logits, player)
        self._pool = pool = _as_pool(opponent)
        pool.check(batch.examples)
        if pool.settings.past_share and not hasattr(_module_of(network), "named_parameters"):
            raise ConfigError(
                "pool.past_share: a collector keeps past selves only of a torch module"
            )
        self._games = SelfPlay(
            batch=batch,
            packing=packing_for(batch.examples, batch.observation),
            policy=policy,
            lineup=NO_OPPONENTS,
            opponents={
                number: SeatedAgent(agent, seed=int(rng.integers(2**62)))
                for number, agent in pool.agents.items()
            },
            pairings=np.full(batch.num_games, ITSELF),
            earned=earned,
            rng=rng,
        )
        if position is None:
            self._games.stagger()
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
        self._seat_opponents()
        with acting(self._network):
            played = self._games.play(moves, self._pending, self.discount, self.gae_lambda)
        self._pending = played.pending
        self.steps += played.steps
        opponents, self.wins, self.scores = played.finished.T
        self._pool.record(opponents, self.wins)
        made = played.decisions.rows(played.complete)
        observations, masks = made.packed(self._games.packing).arrays()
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
            rewards=played.links.rewards(played.decisions.earned)[played.complete],
            dones=np.isin(played.complete, played.links.finals),
        )

    def _seat_opponents(self) -> None:
        games = self._games
        weights = partial(arrays_of, _module_of(self._network))
        games.lineup = self._pool.next_round(games.rng, weights, seated=games.pairings.tolist())
        if self._pending is None:
            games.pairings = games.lineup.draw(games.rng, games.batch.num_games)
        known = games.opponents
        games.opponents = {number: known[number] for number in self._pool.agents} | {
            number: known.get(number) or self._past_self(arrays)
            for number, arrays in games.lineup.past.items()
        }

    def _past_self(self, weights: Arrays) -> Policy:
        # Torch refuses to copy what a layer kept of its last call with gradients.
        kept = (v for layer in _module_of(self._network).modules() for v in vars(layer).values())
        memo = {id(each): each.detach() for each in kept if getattr(each, "grad_fn", None)}
        network = deepcopy(self._network, memo)
        load_arrays(_module_of(network).eval(), weights)
        evaluator = _own_evaluator(network, self._games.batch.observation)
        return partial(_legal_logits, cast(Evaluator, evaluator))


def _as_pool(opponent: AgentLike | Pool | None) -> Pool:
    if isinstance(opponent, Pool):
        return opponent
    return Pool() if opponent is None else Pool(opponent)


def _module_of(network: object) -> "nn.Module":
    return cast("nn.Module", network.module if isinstance(network, ModuleEvaluator) else network)


def _own_evaluator(network: object, observation: str | None) -> Evaluator | None:
    """For a user's network. The user trains it on these returns, so its values stay as they are."""
    if not isinstance(network, Evaluator):
        if isinstance(network, type) or not hasattr(network, "named_parameters"):
            return None
        module = cast("nn.Module", network)
        return ModuleEvaluator(module, observation or getattr(network, "observation", "raw"))
    if isinstance(network, Agent):
        return None
    evaluator = checked_evaluator(network)
    if observation and checked_observation(observation) != evaluator.observation:
        raise AnachronyError(f"the network reads {evaluator.observation}, not {observation}")
    return evaluator


def _legal_logits(evaluator: Evaluator, packed: Packed) -> tuple[Floats, Floats]:
    if not len(packed.legal):
        return np.empty(0, "f"), np.empty((0, MAX_SEATS), "f")
    every_logit, values = evaluated(evaluator, *packed.arrays())
    logits = every_logit[packed.legal.rows, packed.legal.entries]
    if not np.isfinite(np.maximum.reduceat(logits, packed.legal.starts[:-1])).all():
        raise AnachronyError("the network gave a legal action NaN or inf, or gave all of them -inf")
    return logits, values
