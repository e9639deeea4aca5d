"""Seeding an environment's action spaces, so that a seeded program of random moves repeats."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from gymnasium import Space


class SpaceSeeder:
    """Seeds the spaces from an env's first seed, apart from any that the user seeds.

    Later seeds leave them alone, so that random play-outs of one deal still differ.
    """

    def __init__(self, spaces: Iterable[Space[Any]] = ()) -> None:
        # `Space.seed` replaces a space's generator, which puts it out of our reach.
        self._generators = [space.np_random for space in spaces]

    def seed(self, seed: int | None) -> None:
        if seed is None or not self._generators:
            return
        streams = np.random.SeedSequence(int(seed)).spawn(len(self._generators))
        for generator, stream in zip(self._generators, streams, strict=True):
            generator.bit_generator.state = np.random.PCG64(stream).state
        self._generators = []
