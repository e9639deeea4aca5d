"""The architectures of stored networks.

A checkpoint's `architecture` names a module of this package, whose `read(checkpoint)` gives the
network.
"""

from importlib import import_module
from pkgutil import iter_modules
from typing import Any

from agents.checkpoint import Checkpoint, CheckpointError
from agents.networks.policy import PolicyNetwork


def read_policy(checkpoint: Checkpoint, **options: Any) -> PolicyNetwork:
    if checkpoint.kind != "policy":
        raise CheckpointError(f"{checkpoint.source}: holds a value network, not a policy network")
    module = None
    if checkpoint.architecture in (found.name for found in iter_modules(__path__)):
        module = import_module(f"{__name__}.{checkpoint.architecture}")
    if module is None or not hasattr(module, "read"):
        raise CheckpointError(
            f"{checkpoint.source}: this release knows no architecture "
            f"{checkpoint.architecture!r:.60}"
        )
    network: PolicyNetwork = module.read(checkpoint, **options)
    return network
