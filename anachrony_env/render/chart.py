"""The replay's chart of chances or scores, and the moves that shifted it most."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from statistics import fmean

SWINGS = 4


@dataclass(frozen=True)
class Reading:
    """Each seat's value at one stop of the replay."""

    frame: int
    played: int
    """How many moves came before it."""
    side: int | None
    """The seat from whose side it was estimated, or None for a fact."""
    values: Sequence[float]


@dataclass(frozen=True)
class Swing:
    move: int
    """Its index in the record."""
    seat: int
    change: float


def curve(readings: Sequence[Reading], smooth: bool = True) -> dict[int, list[float]]:
    """The values to draw, by frame.

    An agent may judge from the side of the seat to move, and two sides can disagree widely. The
    mean of each side's latest estimate keeps that from showing as a zigzag.
    """
    latest: dict[int, Sequence[float]] = {}
    points = {}
    for reading in readings:
        sides = [reading.values]
        if smooth and reading.side is not None:
            latest[reading.side] = reading.values
            sides = list(latest.values())
        points[reading.frame] = [round(fmean(values), 3) for values in zip(*sides, strict=True)]
    return points


def swings(readings: Sequence[Reading]) -> list[Swing]:
    """The largest changes from a move to the next reading that was taken from the same side."""
    found = []
    for side in dict.fromkeys(reading.side for reading in readings):
        own = [reading for reading in readings if reading.side in (side, None)]
        for before, after in pairwise(own):
            gains = [new - old for old, new in zip(before.values, after.values, strict=True)]
            most = max(range(len(gains)), key=lambda seat: (abs(gains[seat]), gains[seat]))
            seat = most if side is None else side
            # Nothing is scored during setup, so its end would pass for a swing.
            if gains[seat] and any(before.values):
                found.append(Swing(before.played, seat, round(gains[seat], 3)))
    return sorted(found, key=lambda swing: -abs(swing.change))[:SWINGS]
