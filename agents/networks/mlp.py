"""The architecture `mlp`: the built-in policy and its critic, played without torch."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from agents.checkpoint import Checkpoint, CheckpointError
from agents.networks.policy import StoredPolicy, padded, zero_sum_values
from agents.networks.sparse_layer import SparseLayer
from anachrony_env.encoding.layouts import Layout
from anachrony_env.native.record import Floats, Int8s, Int64s
from anachrony_env.rules.names import MAX_SEATS, Score

OUTCOME = 0
SCORES = slice(1, 2 + int(Score.ENDGAME_CONDITIONS))
OTHER_OUTCOMES = slice(SCORES.stop, SCORES.stop + MAX_SEATS - 1)
"""The outputs of the critic. They are stored, so they stay when `Score` grows."""
VP_UNIT = 20.0
"""This many VP count as 1, which puts scores on the outcome's scale."""


class Linear(NamedTuple):
    weight: Floats
    bias: Floats

    def __call__(self, inputs: Floats | Int8s) -> Floats:
        # A game without the last blocks of the observation reads as if they were zero.
        return (
            inputs.astype(np.float32, copy=False) @ self.weight[:, : inputs.shape[1]].T + self.bias
        )


class StoredLevels(NamedTuple):
    """For each level of the features: the count that it reads, where it starts, and its length."""

    places: Int64s
    floors: Floats
    steps: Floats


class MLP(StoredPolicy):
    def __init__(self, checkpoint: Checkpoint) -> None:
        super().__init__(checkpoint)
        first, *self._hidden_layers, self._policy = policy_layers(checkpoint)
        levels = _levels(checkpoint)
        self._first: Linear | SparseLayer = first
        if levels is not None:
            self._first = checkpoint.shared(lambda: _by_counts(first, levels, checkpoint.layout))
        self._critic = _critic(checkpoint, self._policy.weight.shape[1])
        has_learned = checkpoint.extras.get("predicts_scores", True)
        self.predicts_scores = self._critic is not None and has_learned

    def _hidden(self, observations: Int8s) -> Floats:
        hidden = np.maximum(self._first(observations), 0)
        for layer in self._hidden_layers:
            hidden = np.maximum(layer(hidden), 0)
        return hidden

    def logits(self, observations: Int8s, masks: Int8s) -> Floats:
        return self._policy(self._hidden(observations))[:, : masks.shape[1]]

    def evaluate(self, observations: Int8s, masks: Int8s) -> tuple[Floats, Floats]:
        if self._critic is None:
            return self.logits(observations, masks), np.zeros((len(masks), MAX_SEATS), np.float32)
        layout = self.checkpoint.layout
        observations = padded(observations, layout.size)
        hidden = self._hidden(observations)
        outputs = self._critic(hidden)
        present = layout.view(observations, "seats.present")
        values = zero_sum_values(outputs[:, OUTCOME], present)
        if outputs.shape[1] == OTHER_OUTCOMES.stop:
            values[:, 1:] = outputs[:, OTHER_OUTCOMES] * present[:, 1:]
        return self._policy(hidden)[:, : masks.shape[1]], values

    def logits_and_vp(self, observations: Int8s) -> tuple[Floats, Floats]:
        assert self._critic is not None
        hidden = self._hidden(observations)
        by_line = self._critic(hidden)[:, SCORES]
        return self._policy(hidden), np.asarray(by_line.sum(axis=1) * VP_UNIT, np.float32)


def read(checkpoint: Checkpoint, **options: Any) -> MLP:
    for option in options:
        raise CheckpointError(
            f"{checkpoint.source} holds the built-in network, so it takes no option {option!r}"
        )
    return MLP(checkpoint)


def policy_layers(checkpoint: Checkpoint) -> Sequence[Linear]:
    """Each hidden layer, and then the policy head."""
    if checkpoint.kind != "policy":
        raise CheckpointError(f"{checkpoint.source}: holds a value network, not a policy network")
    depth = max(sum(name.startswith("hidden.") for name in checkpoint.weights) // 2, 1)
    levels = _levels(checkpoint)
    width = checkpoint.layout.size if levels is None else len(levels.places)
    layers = []
    for name in [*(f"hidden.{place}" for place in range(depth)), "policy"]:
        outputs = checkpoint.layout.action_count if name == "policy" else None
        weight = checkpoint.array(f"{name}.weight", outputs, width)
        width = len(weight)
        layers.append(Linear(weight, checkpoint.array(f"{name}.bias", width)))
    return layers


def _levels(checkpoint: Checkpoint) -> StoredLevels | None:
    if checkpoint.observation == "raw":
        return None
    floors = checkpoint.array("levels.floors", None)
    steps = checkpoint.array("levels.steps", len(floors))
    places = checkpoint.weights.get("levels.places", np.empty(0))
    is_index = places.dtype.kind == "i" and places.shape == floors.shape
    if not (is_index and ((places >= 0) & (places < checkpoint.layout.size) & (steps > 0)).all()):
        raise CheckpointError(f"{checkpoint.source}: its levels do not fit the features")
    return StoredLevels(places, floors, steps)


def _by_counts(layer: Linear, levels: StoredLevels, layout: Layout) -> SparseLayer:
    """The same layer, reading the counts that its levels are made of."""
    weights = np.ascontiguousarray(layer.weight.T)
    rows = []
    for place in range(layout.size):
        (own,) = np.nonzero(levels.places == place)
        values = np.arange(int(layout.low[place]), int(layout.high[place]) + 1, dtype=np.float32)
        inputs = np.clip((values[:, None] - levels.floors[own]) / levels.steps[own], 0, 1)
        rows.append(inputs @ weights[own])
    return SparseLayer(rows, layout.low.astype(np.int32), layer.bias)


def _critic(checkpoint: Checkpoint, width: int) -> Linear | None:
    """A policy that other code wrote may have none, or other arrays under these names."""
    shapes = [np.shape(checkpoint.weights.get(f"value.{part}", ())) for part in ("weight", "bias")]
    for outputs in (SCORES.stop, OTHER_OUTCOMES.stop):
        if shapes == [(outputs, width), (outputs,)]:
            weight = checkpoint.array("value.weight", outputs, width)
            return Linear(weight, checkpoint.array("value.bias", outputs))
    return None
