"""The arrays that a batch's calls fill."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from anachrony_env.batch.memory import require_memory
from anachrony_env.errors import AnachronyError
from anachrony_env.native.record import Floats, Int8s, Int32s, Int64s
from anachrony_env.rules.names import MAX_SEATS, NOBODY

_BOOL, INT8, _INT32, _INT64, _FLOAT32 = map(np.dtype, ("?", "i1", "i4", "i8", "f4"))

Shapes = tuple[tuple[int, ...], ...]


class _Stamped:
    """Whoever fills the arrays stamps them, so a batch can tell that they still show its games."""

    __slots__ = ("_stamp",)


@dataclass(frozen=True, slots=True)
class Step(_Stamped):
    """What a batch shows after a reset or a step.

    Attributes:
        observations: Shape `(games, size)`, for the seat to move. Where a game has just restarted,
            they show the new one.
        masks: Shape `(games, actions)`. 1 for each legal action.
        seats: Shape `(games,)`. The seat to move, or `NOBODY` in a finished game.
        rewards: Shape `(games, players)`. What each player earned in this step.
        dones: Shape `(games,)`. Whether the game ended in this step.
        scores: Shape `(games, seats)`. Where `dones` is set, the final scores.
        paths: Shape `(games, seats)`. Where `dones` is set, each seat's Path in that game: 0 to 3
            for Harmony, Dominance, Progress and Salvation, and -1 for a solo opponent.
    """

    observations: Int8s
    masks: Int8s
    seats: Int64s
    rewards: Floats
    dones: NDArray[np.bool_]
    scores: Int32s
    paths: Int8s

    @property
    def finished(self) -> NDArray[np.bool_]:
        """Where the game ended in this step, or ended earlier and waits for `restart`."""
        return np.asarray(self.dones | (self.seats == NOBODY))


def step_bytes(observation_size: int, action_count: int) -> int:
    """For one game, at most."""
    return observation_size + action_count + 9 + 9 * MAX_SEATS


def blank_step(shapes: Shapes) -> Step:
    observations, masks, seats, rewards, dones, scores, paths = shapes
    if (games := seats[0]) > 1000:
        require_memory(games, step_bytes(observations[1], masks[1]), "games' observations")
    return Step(
        np.empty(observations, INT8),
        np.empty(masks, INT8),
        np.empty(seats, _INT64),
        np.zeros(rewards, _FLOAT32),
        np.zeros(dones, _BOOL),
        np.zeros(scores, _INT32),
        np.zeros(paths, INT8),
    )


def cleared(out: Step, shapes: Shapes) -> Step:
    # The compiled loop trusts the length of every array.
    if not isinstance(out, Step) or shapes != (
        out.observations.shape,
        out.masks.shape,
        out.seats.shape,
        out.rewards.shape,
        out.dones.shape,
        out.scores.shape,
        out.paths.shape,
    ):
        raise AnachronyError("out must be a Step that a batch of this shape returned")
    if not out.observations.flags.writeable:  # as Ray delivers it
        return blank_step(shapes)
    for totals in (out.rewards, out.dones, out.scores, out.paths):
        totals.fill(0)
    return out
