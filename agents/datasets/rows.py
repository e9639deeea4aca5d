"""A data set row by row, for torch's `DataLoader`. Only this module needs torch."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import distributed
from torch.utils.data import IterableDataset, get_worker_info

from agents.datasets.dataset import Dataset
from agents.storage.tensor_files import Arrays
from anachrony_env.arguments import whole_number
from anachrony_env.io.paths import FilePath


class _Piece(NamedTuple):
    chunk: int
    rows: range


class ShuffledRows(IterableDataset[Arrays]):
    """Every row once, as arrays by name, in a new order on each pass. Torch's seed fixes them.

    Args:
        dataset: A `Dataset`, or its folder.
        names: The arrays to read, by default all.
        chunks_in_memory: How many chunks a loader's worker reads at a time, to mix their rows.
        split_ranks: Under `torch.distributed`, give each rank a share of the same length.
    """

    def __init__(
        self,
        dataset: Dataset | FilePath,
        names: str | Iterable[str] | None = None,
        chunks_in_memory: int = 4,
        *,
        split_ranks: bool = True,
    ) -> None:
        self.dataset = dataset if isinstance(dataset, Dataset) else Dataset(dataset)
        self.names = self.dataset.manifest.checked_names(names)
        self.chunks_in_memory = whole_number("chunks_in_memory", chunks_in_memory, 1, 2**20)
        self.split_ranks = split_ranks
        self._worker_passes = 0
        self._parents_rank = 0, 1

    def _rank(self) -> tuple[int, int]:
        """This process's rank, and how many there are."""
        if self.split_ranks and distributed.is_available() and distributed.is_initialized():
            return distributed.get_rank(), distributed.get_world_size()
        return self._parents_rank if get_worker_info() else (0, 1)

    def __getstate__(self) -> dict[str, Any]:
        # A worker that is spawned belongs to no process group.
        return vars(self) | {"_parents_rank": self._rank()}

    def __len__(self) -> int:
        _, ranks = self._rank()
        return -(-self.dataset.rows // ranks)

    def __iter__(self) -> Iterator[Arrays]:
        if worker := get_worker_info():
            # All workers must agree on the order. Persistent ones keep their seed for every pass.
            self._worker_passes += 1
            seed = [worker.seed - worker.id, self._worker_passes]
        else:
            seed = [int(torch.randint(2**62, ()))]
        share = worker.id if worker else 0
        shares = worker.num_workers if worker else 1
        rank, ranks = self._rank()
        rng = np.random.default_rng([*seed, rank])
        # A rank's rows are the same on every pass, since the ranks need not have the same seed.
        chunks = [_Piece(n, range(size)) for n, size in enumerate(self.dataset.manifest.chunks)]
        start = self.dataset.rows * rank // ranks
        ours = _cut(chunks, start, start + len(self))
        shuffled = [ours[place] for place in rng.permutation(len(ours))]
        # Workers share by rows and not by chunks, so that all ranks get as many batches.
        mine = _cut(shuffled, len(self) * share // shares, len(self) * (share + 1) // shares)
        rng = rng.spawn(shares)[share]
        for first in range(0, len(mine), self.chunks_in_memory):
            yield from self._mixed(mine[first : first + self.chunks_in_memory], rng)

    def _mixed(self, pieces: Sequence[_Piece], rng: np.random.Generator) -> Iterator[Arrays]:
        chunks = [self.dataset.read(piece.chunk, self.names) for piece in pieces]
        owners = np.repeat(np.arange(len(pieces)), [len(piece.rows) for piece in pieces])
        rows = np.concatenate([np.arange(piece.rows.start, piece.rows.stop) for piece in pieces])
        order = rng.permutation(len(rows))
        columns = [
            [(name, array, array.ndim > 1) for name, array in chunk.items()] for chunk in chunks
        ]
        for owner, row in zip(owners[order].tolist(), rows[order].tolist(), strict=True):
            # A view would keep its whole chunk in memory.
            yield {
                name: array[row].copy() if is_view else array[row]
                for name, array, is_view in columns[owner]
            }


def _cut(pieces: Iterable[_Piece], start: int, stop: int) -> list[_Piece]:
    """The rows from `start` up to `stop`, counted through the pieces in their order."""
    kept = []
    before = 0
    for chunk, rows in pieces:
        if part := rows[max(start - before, 0) : max(stop - before, 0)]:
            kept.append(_Piece(chunk, part))
        before += len(rows)
    return kept
