"""One small file from finished runs, for the package: `python -m training.ship OUT RUN...`."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import typer

from agents.checkpoint import UNITS, Arrays, Checkpoint, CheckpointError
from agents.networks.value.families import named_for, networks_in
from agents.networks.value.weights import Architecture

LARGEST_INT8 = 127


def shrunk(checkpoint: Checkpoint) -> Checkpoint:
    """With float16 weights, but for the first layer of a value network, which is int8."""
    arrays: Arrays = {}
    for name, array in checkpoint.weights.items():
        if array.dtype != np.float32 or array.ndim == 1:
            arrays[name] = array
        elif name.rpartition("/")[2] == "first":
            units = np.abs(array).max(axis=1).clip(min=1e-12) / np.float32(LARGEST_INT8)
            arrays[name] = np.rint(array / units[:, None]).astype(np.int8)
            arrays[name + UNITS] = units
        else:
            arrays[name] = array.astype(np.float16)
    return replace(checkpoint, weights=arrays)


def joined(checkpoints: list[Checkpoint]) -> Checkpoint:
    """The value networks of all their families."""
    networks: dict[str, Checkpoint] = {}
    for checkpoint in checkpoints:
        if Architecture.of(checkpoint) != Architecture.of(checkpoints[0]):
            raise CheckpointError(f"{checkpoint.source} has another architecture than the first")
        for family, network in networks_in(checkpoint).items():
            if networks.setdefault(family, network) is not network:
                raise CheckpointError(
                    f"{networks[family].source} and {checkpoint.source} both have a network for "
                    f"{family or 'every game'}; start one run from the other instead"
                )
    arrays: Arrays = {}
    for family, network in networks.items():
        arrays |= named_for(family, network.weights)
    games = tuple(game for network in networks.values() for game in network.games)
    extras = {key: value for key, value in checkpoints[0].extras.items() if key != "steps"}
    return replace(checkpoints[0], weights=arrays, games=games, extras=extras)


def main(out: Path, runs: list[Path]) -> None:
    checkpoints = [Checkpoint.load(run) for run in runs]
    shrunk(joined(checkpoints) if runs[1:] else checkpoints[0]).save(out)


if __name__ == "__main__":
    typer.run(main)
