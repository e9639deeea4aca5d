"""What keeps a batch's random actions apart from those of other moves and of other batches."""

from dataclasses import dataclass
from hashlib import blake2b


def seed_from(*parts: int | bytes) -> int:
    """A seed that has nothing in common with that of any other parts."""
    digest = blake2b(digest_size=8)
    for part in parts:
        digest.update(part if isinstance(part, bytes) else part.to_bytes(8, "little"))
    return int.from_bytes(digest.digest(), "little") >> 1


@dataclass
class Draws:
    """A snapshot stores each field under its name."""

    random_calls: int = 0
    has_drawn: int = False
    """Whether `random_actions` was called since the last step."""
    derived_batches: int = 0
    salt: int = 0
    """It joins the seed. It is NONE in a batch of given games, whose first draw hashes them."""

    def next_call(self) -> int:
        self.random_calls += 1
        self.has_drawn = True
        return self.random_calls

    def count_step(self) -> None:
        """A step uses up a draw, so that copies from before and after it draw differently."""
        self.random_calls += not self.has_drawn
        self.has_drawn = False

    def next_seed(self, seed: int, rows: bytes) -> int:
        """The seed of one more batch that is made from these rows."""
        self.derived_batches += 1
        return seed_from(seed, self.derived_batches, rows)
