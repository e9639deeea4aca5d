"""A trained policy network, played with NumPy alone."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from agents.base import Agent, games_to_play
from agents.checkpoints.checkpoint import Checkpoint, FitCheck
from agents.checkpoints.tensor_files import CheckpointError
from anachrony_env import AnachronyError, BatchEnv, Game, GameConfig
from anachrony_env.io.paths import FilePath
from anachrony_env.io.plain import plain
from anachrony_env.native.record import Floats, Int8s, Int64s

ROWS_PER_CALL = 4096
"""This bounds the memory of a large batch, and how long Ctrl-C waits for a matrix product."""


class PolicyAgent(Agent):
    """Plays the likeliest legal action, or samples one if `temperature` is above 0."""

    name = "policy"

    def __init__(
        self, checkpoint: Checkpoint | FilePath, seed: int | None = 0, temperature: float = 0.0
    ) -> None:
        super().__init__(seed)
        temperature = plain(temperature)
        if not isinstance(temperature, int | float) or not 0 <= temperature <= 1000:
            raise AnachronyError(f"temperature must be from 0 to 1000, not {temperature!r:.60}")
        if not isinstance(checkpoint, Checkpoint):
            checkpoint = Checkpoint.load(checkpoint)
        self.checkpoint = checkpoint
        self.temperature = temperature
        self._layers = policy_layers(checkpoint)
        self._check_fit = FitCheck(checkpoint)

    def check(self, config: GameConfig) -> None:
        self._check_fit(config)

    def logits(self, observations: Int8s) -> Floats:
        """One row of scores, before masking, for each row of observations."""
        hidden = observations.astype(np.float32)
        for weight, bias in self._layers[:-1]:
            # A game without the last blocks of the observation reads as if they were zero.
            hidden = np.maximum(hidden @ weight[:, : hidden.shape[1]].T + bias, 0)
        weight, bias = self._layers[-1]
        return hidden @ weight.T + bias

    def action_values(self, game: Game) -> dict[int, float]:
        """The probability that the network gives each legal action."""
        if game.seat < 0:
            return {}
        self.check(game.config)
        legal = game.legal_actions()
        logits = self.logits(game.observe(game.seat)[None])[0, legal].astype(np.float64)
        odds = np.exp(logits - logits.max())
        return dict(zip(legal, (odds / odds.sum()).tolist(), strict=True))

    def choose(self, game: Game) -> int:
        self.check(game.config)
        return int(self._pick(game.observe(game.seat)[None], game.action_mask()[None])[0])

    def act_batch(self, batch: BatchEnv, only: NDArray[np.bool_] | None = None) -> Int64s:
        for config in batch.configs:
            self.check(config)
        turn = np.flatnonzero(games_to_play(batch, only) & (batch.seats >= 0))
        actions = np.zeros(batch.num_games, np.int64)
        for first in range(0, len(turn), ROWS_PER_CALL):
            rows = turn[first : first + ROWS_PER_CALL]
            out = batch.take(rows, "raw").observe()
            actions[rows] = self._pick(out.observations, out.masks)
        return actions

    def _pick(self, observations: Int8s, masks: Int8s) -> Int64s:
        rows, actions = legal_pairs(masks)
        scores = self.logits(observations)[rows, actions]
        if self.temperature:
            scores += self.temperature * self.rng.gumbel(size=len(scores))
        return actions[best_of_each_row(rows, scores)]


def policy_layers(checkpoint: Checkpoint) -> Sequence[tuple[Floats, Floats]]:
    """The weight and bias of each hidden layer, then of the policy head."""
    if checkpoint.kind != "policy":
        raise CheckpointError(f"{checkpoint.source}: holds a value network, not a policy network")
    depth = max(sum(name.startswith("hidden.") for name in checkpoint.weights) // 2, 1)
    width = max(game.observation_size for game in checkpoint.games)
    actions = max(game.action_count for game in checkpoint.games)
    layers = []
    for name in [*(f"hidden.{place}" for place in range(depth)), "policy"]:
        outputs = actions if name == "policy" else None
        weight = checkpoint.array(f"{name}.weight", outputs, width)
        width = len(weight)
        layers.append((weight, checkpoint.array(f"{name}.bias", width)))
    return layers


def legal_pairs(masks: Int8s) -> tuple[Int64s, Int64s]:
    """The row and the id of every legal action, row by row."""
    return np.divmod(np.flatnonzero(masks.view(np.bool_)), masks.shape[1])


def best_of_each_row(rows: Int64s, scores: NDArray[np.floating]) -> Int64s:
    """Where each row's highest score is, among pairs as `legal_pairs` lists them."""
    starts = np.flatnonzero(np.diff(rows, prepend=-1))
    # Not `==`: scores that overflowed to NaN must still give a legal action.
    best = np.flatnonzero(~(scores < np.maximum.reduceat(scores, starts)[rows]))
    return best[np.searchsorted(best, starts)]
