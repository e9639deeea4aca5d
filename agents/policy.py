"""Trained policies as agents. The built-in network is played with NumPy alone."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from agents.base import ROWS_PER_CALL, Agent, Generators, games_to_play
from agents.checkpoints.checkpoint import Checkpoint, FitCheck
from agents.checkpoints.tensor_files import CheckpointError
from agents.modules import StoredModule
from anachrony_env import AnachronyError, BatchEnv, Game, GameConfig
from anachrony_env.io.paths import FilePath
from anachrony_env.io.plain import plain
from anachrony_env.native.record import Floats, Int8s, Int64s
from anachrony_env.rules.names import MAX_SEATS, Score

OUTCOME = 0
SCORES = slice(1, 2 + int(Score.ENDGAME_CONDITIONS))
OTHER_OUTCOMES = slice(SCORES.stop, SCORES.stop + MAX_SEATS - 1)
"""The outputs of the built-in value head. They are stored, so they stay when `Score` grows."""


class PolicyAgent(Agent):
    """Plays the likeliest legal action, or samples one if `temperature` is above 0.

    It is an `Evaluator` too. The weights of a user's own module need its class, as `network`.
    """

    name = "policy"
    observation = "raw"
    _module: StoredModule | None = None
    _value_head: tuple[Floats, Floats] | None = None

    def __init__(
        self,
        checkpoint: Checkpoint | FilePath,
        seed: int | None = 0,
        temperature: float = 0.0,
        network: str | type | None = None,
    ) -> None:
        super().__init__(seed)
        temperature = plain(temperature)
        if not isinstance(temperature, int | float) or not 0 <= temperature <= 1000:
            raise AnachronyError(f"temperature must be from 0 to 1000, not {temperature!r:.60}")
        if not isinstance(checkpoint, Checkpoint):
            checkpoint = Checkpoint.load(checkpoint)
        self.checkpoint = checkpoint
        self.temperature = temperature
        self.observation = checkpoint.observation
        self._check_fit = FitCheck(checkpoint)
        if checkpoint.network is None:
            if network is not None:
                raise CheckpointError(
                    f"{checkpoint.source} holds the built-in network, so it takes no `network`"
                )
            self._levels = _levels(checkpoint)
            self._layers = policy_layers(checkpoint)
            self._value_head = _value_head(checkpoint, self._layers[-1][0].shape[1])
        elif network is None:
            raise CheckpointError(
                f"{checkpoint.source} holds the weights of your own network, and a checkpoint "
                f"never imports code; if you trust it, pass network={checkpoint.network!r:.300}, "
                "or end the agent's name with ,network=CLASS"
            )
        else:
            self._module = StoredModule(checkpoint, network)
            _ = self._module.evaluator  # a class that does not fit is refused now

    @property
    def reward(self) -> str | None:
        """What its values estimate, if its checkpoint says."""
        return self.checkpoint.extras.get("reward")

    def check(self, config: GameConfig) -> None:
        self._check_fit(config)

    def caveats(self, config: GameConfig) -> tuple[str, ...]:
        return self.checkpoint.caveats(config)

    @property
    def checksum(self) -> str | None:
        return self.checkpoint.checksum

    def _hidden(self, observations: Int8s) -> Floats:
        hidden = observations.astype(np.float32)
        if self._levels is not None:
            places, floors, steps = self._levels
            hidden = np.clip((hidden.take(places, axis=1) - floors) / steps, 0, 1)
        for weight, bias in self._layers[:-1]:
            # A game without the last blocks of the observation reads as if they were zero.
            hidden = np.maximum(hidden @ weight[:, : hidden.shape[1]].T + bias, 0)
        return hidden

    def logits(self, observations: Int8s) -> Floats:
        """One row of scores, before masking, for each row of observations."""
        if self._module is not None:
            shape = len(observations), self.checkpoint.layout.action_count
            return self.evaluate(observations, np.ones(shape, np.int8))[0]
        weight, bias = self._layers[-1]
        return self._hidden(observations) @ weight.T + bias

    def evaluate(self, observations: Int8s, masks: Int8s) -> tuple[Floats, Floats]:
        """The logits, and each seat's expected outcome. Without a value head, those are 0."""
        values, actions = np.zeros((len(masks), MAX_SEATS), np.float32), masks.shape[1]
        if self._module is None and self._value_head is None:
            return self.logits(observations)[:, :actions], values
        layout = self.checkpoint.layout
        observations = padded(observations, layout.size)
        if self._module is not None:
            masks = padded(masks, layout.action_count)
            logits, values = self._module.evaluator.evaluate(observations, masks)
            return logits[:, :actions], values
        assert self._value_head is not None
        hidden, heads = self._hidden(observations), (self._layers[-1], self._value_head)
        logits, outputs = (hidden @ weight.T + bias for weight, bias in heads)
        present = layout.view(observations, "seats.present")
        values = zero_sum_values(outputs[:, OUTCOME], present)
        if outputs.shape[1] == OTHER_OUTCOMES.stop:
            values[:, 1:] = outputs[:, OTHER_OUTCOMES] * present[:, 1:]
        return logits[:, :actions], values

    def _logits(self, observations: Int8s, masks: Int8s) -> Floats:
        if self._module is None:
            return self.logits(observations)
        return self.evaluate(observations, masks)[0]

    def _seen(self, game: Game) -> tuple[Int8s, Int8s]:
        return game.observe(game.seat, self.observation)[None], game.action_mask()[None]

    def action_values(self, game: Game) -> dict[int, float]:
        """The probability that the network gives each legal action."""
        if game.seat < 0:
            return {}
        self.check(game.config)
        legal = game.legal_actions()
        logits = self._logits(*self._seen(game))[0, legal].astype(np.float64)
        odds = np.exp(logits - logits.max())
        return dict(zip(legal, (odds / odds.sum()).tolist(), strict=True))

    def choose(self, game: Game) -> int:
        self.check(game.config)
        return int(self._pick(*self._seen(game))[0])

    def act_batch(self, batch: BatchEnv, only: NDArray[np.bool_] | None = None) -> Int64s:
        for config in batch.configs:
            self.check(config)
        turn = np.flatnonzero(games_to_play(batch, only) & (batch.seats >= 0))
        actions = np.zeros(batch.num_games, np.int64)
        for first in range(0, len(turn), ROWS_PER_CALL):
            rows = turn[first : first + ROWS_PER_CALL]
            out = batch.take(rows, self.observation).observe()
            actions[rows] = self._pick(out.observations, out.masks)
        return actions

    def act_each(self, batch: BatchEnv, rngs: Generators) -> Int64s:
        """What `act` plays in each game with that game's generator. None may be over."""
        for config in batch.configs:
            self.check(config)
        out = batch.observe()
        return self._pick(out.observations, out.masks, rngs)

    def _pick(self, observations: Int8s, masks: Int8s, rngs: Generators = ()) -> Int64s:
        rows, actions = legal_pairs(masks)
        scores = self._logits(observations, masks)[rows, actions]
        if self.temperature:
            draws = zip(rngs, np.bincount(rows), strict=True) if rngs else [(self.rng, len(rows))]
            scores += self.temperature * np.concatenate([rng.gumbel(size=n) for rng, n in draws])
        return actions[best_of_each_row(rows, scores)]


def policy_layers(checkpoint: Checkpoint) -> Sequence[tuple[Floats, Floats]]:
    """The weight and bias of each hidden layer, then of the policy head."""
    if checkpoint.kind != "policy":
        raise CheckpointError(f"{checkpoint.source}: holds a value network, not a policy network")
    depth = max(sum(name.startswith("hidden.") for name in checkpoint.weights) // 2, 1)
    levels, actions = _levels(checkpoint), checkpoint.layout.action_count
    width = checkpoint.layout.size if levels is None else len(levels[0])
    layers = []
    for name in [*(f"hidden.{place}" for place in range(depth)), "policy"]:
        outputs = actions if name == "policy" else None
        weight = checkpoint.array(f"{name}.weight", outputs, width)
        width = len(weight)
        layers.append((weight, checkpoint.array(f"{name}.bias", width)))
    return layers


def _levels(checkpoint: Checkpoint) -> tuple[Int64s, Floats, Floats] | None:
    """For each level of the features: the count that it reads, where it starts, and its length."""
    if checkpoint.observation == "raw":
        return None
    floors = checkpoint.array("levels.floors", None)
    steps = checkpoint.array("levels.steps", len(floors))
    places = checkpoint.weights.get("levels.places", np.empty(0))
    is_index = places.dtype.kind == "i" and places.shape == floors.shape
    if not (is_index and ((places >= 0) & (places < checkpoint.layout.size) & (steps > 0)).all()):
        raise CheckpointError(f"{checkpoint.source}: its levels do not fit the features")
    return places, floors, steps


def _value_head(checkpoint: Checkpoint, width: int) -> tuple[Floats, Floats] | None:
    """A policy that other code wrote may have none, or other arrays under these names."""
    shapes = [np.shape(checkpoint.weights.get(f"value.{part}", ())) for part in ("weight", "bias")]
    for outputs in (SCORES.stop, OTHER_OUTCOMES.stop):
        if shapes == [(outputs, width), (outputs,)]:
            weight = checkpoint.array("value.weight", outputs, width)
            return weight, checkpoint.array("value.bias", outputs)
    return None


def zero_sum_values(own: Floats, present: Int8s) -> Floats:
    """Each seat's value, where the other seats share the loss of what the observer gains."""
    shares = present.astype(np.float32)
    shares[:, 1] = 1  # a solo opponent is not among the raw observation's seats
    shares /= -shares[:, 1:].sum(1, keepdims=True)
    shares[:, 0] = 1
    return shares * own[:, None]


def padded(rows: Int8s, width: int) -> Int8s:
    """With zeros for the last blocks or actions, if the game lacks them."""
    missing = width - rows.shape[1]
    if missing < 0:
        raise AnachronyError(f"the network reads rows of {width} values, not {rows.shape[1]}")
    return np.pad(rows, ((0, 0), (0, missing))) if missing else rows


def legal_pairs(masks: Int8s) -> tuple[Int64s, Int64s]:
    """The row and the id of every legal action, row by row."""
    return np.divmod(np.flatnonzero(masks.view(np.bool_)), masks.shape[1])


def best_of_each_row(rows: Int64s, scores: NDArray[np.floating]) -> Int64s:
    """Where each row's highest score is, among pairs as `legal_pairs` lists them."""
    starts = np.flatnonzero(np.diff(rows, prepend=-1))
    # Not `==`: scores that overflowed to NaN must still give a legal action.
    best = np.flatnonzero(~(scores < np.maximum.reduceat(scores, starts)[rows]))
    return best[np.searchsorted(best, starts)]
