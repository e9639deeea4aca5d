"""What the architectures of policies share."""

import numpy as np

from agents.checkpoint import Checkpoint, FitCheck
from anachrony_env import AnachronyError, GameConfig
from anachrony_env.native.record import Floats, Int8s


class PolicyNetwork:
    """An `Evaluator` with trained weights. A subclass defines `evaluate`."""

    name = "policy"
    observation = "raw"
    predicts_scores = False
    """Whether it has `logits_and_vp`."""

    def evaluate(self, observations: Int8s, masks: Int8s) -> tuple[Floats, Floats]:
        raise NotImplementedError

    def logits(self, observations: Int8s, masks: Int8s) -> Floats:
        """The first half of `evaluate`, which a subclass may work out faster."""
        return self.evaluate(observations, masks)[0]

    def logits_and_vp(self, observations: Int8s) -> tuple[Floats, Floats]:
        """For each observation: the logits, and how many VP its observer should gain yet."""
        raise NotImplementedError


class StoredPolicy(PolicyNetwork):
    """A policy whose checkpoint says which games it can play."""

    def __init__(self, checkpoint: Checkpoint) -> None:
        self.checkpoint = checkpoint
        self.observation = checkpoint.observation
        self.reward = checkpoint.extras.get("reward")
        self.check = FitCheck(checkpoint)

    def caveats(self, config: GameConfig) -> tuple[str, ...]:
        return self.checkpoint.caveats(config)

    @property
    def checksum(self) -> str:
        return self.checkpoint.checksum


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
