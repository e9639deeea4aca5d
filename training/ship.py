"""One small file from finished runs, for the package: `python -m training.ship OUT RUN...`."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import typer

from agents.checkpoint import UNITS, Arrays, Checkpoint
from agents.networks.value.families import named_for, networks_in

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
    """The value networks of all their families. Of two for one family, the later is kept."""
    networks = {name: own for each in checkpoints for name, own in networks_in(each).items()}
    arrays: Arrays = {}
    for family, network in networks.items():
        arrays |= named_for(family, network.weights)
    games = tuple(game for network in networks.values() for game in network.games)
    extras = {key: value for key, value in checkpoints[0].extras.items() if key != "steps"}
    return replace(checkpoints[0], weights=arrays, games=games, extras=extras)


def main(out: Path, runs: list[Path]) -> None:
    shrunk(joined([Checkpoint.load(run) for run in runs])).save(out)


if __name__ == "__main__":
    typer.run(main)
