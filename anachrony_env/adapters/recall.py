"""Perfect recall: for each player, a digest of the moves seen and of what it knew at its own."""

from hashlib import blake2b
from threading import Lock
from typing import Any

from anachrony_env.adapters.secret_moves import sole_witness
from anachrony_env.game import Game
from anachrony_env.native.record import NONE

Memories = tuple[bytes, ...]


def digest(data: bytes) -> bytes:
    return blake2b(data, digest_size=16).digest()


class Backlog:
    """Memories with later `moves` that are not in them yet, since a rollout never asks for them.

    A copy or a pickle of it is the memories up to date, so no move is digested twice.
    """

    def __init__(self, game: Game, memories: Memories) -> None:
        self._game = game.clone()
        self._memories = memories
        self._lock = Lock()  # Several threads may clone one state.
        self.moves: list[int] = []

    def memories(self) -> Memories:
        with self._lock:
            while self.moves:
                self._remember(self.moves.pop(0))
            return self._memories

    def _remember(self, move: int) -> None:
        game = self._game
        mover, witness, memories = game.seat, sole_witness(game), list(self._memories)
        if mover >= 0:
            memories[mover] += game.observe(mover).tobytes()
        game.step(move)
        self._memories = tuple(
            digest(memory + (b"%d" % move if witness in (NONE, seat) else b"?"))
            for seat, memory in enumerate(memories)
        )

    def __deepcopy__(self, memo: dict[int, Any]) -> Memories:
        return self.memories()

    def __reduce__(self) -> tuple[Any, ...]:
        return tuple, (self.memories(),)
