"""Expert iteration: a network learns from a search over itself, which improves as it does."""

from agents.checkpoint import Checkpoint, CheckpointError
from agents.evaluator import DENSE
from training.expert_iteration.policy import PolicyIteration
from training.expert_iteration.settings import ExpertIterationSettings
from training.expert_iteration.value import ValueIteration
from training.learner import Learner, Setup

Settings = ExpertIterationSettings


def create(settings: ExpertIterationSettings, setup: Setup) -> Learner:
    if setup.start is not None:
        _check_start(setup.start, settings)
    kind = PolicyIteration if settings.trains == "policy" else ValueIteration
    return kind(settings, setup)


def _check_start(start: Checkpoint, settings: ExpertIterationSettings) -> None:
    if start.kind != settings.trains:
        raise CheckpointError(
            f'to start from {start.source}, set {settings.TABLE}.trains = "{start.kind}"'
        )
    if start.extras.get("reward") == DENSE:
        raise CheckpointError(
            f"{start.source} was trained on a dense reward, so its values would mislead a search; "
            'to start from it, set learner = "ppo"'
        )


__all__ = ["Settings", "create"]
