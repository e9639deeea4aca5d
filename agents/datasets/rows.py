"""A data set row by row, for torch's `DataLoader`. Only this module needs torch."""

from collections.abc import Iterable, Iterator

import numpy as np
import torch
from torch.utils.data import IterableDataset, get_worker_info

from agents.checkpoints.tensor_files import Arrays
from agents.datasets.dataset import Dataset
from anachrony_env.io.paths import FilePath
from anachrony_env.runtime.arguments import whole_number


class ShuffledRows(IterableDataset[Arrays]):
    """Every row once, as arrays by name, in a new order on each pass. Torch's seed fixes them.

    The chunks are shuffled and shared among the loader's workers. Each worker reads
    `chunks_in_memory` of them at a time, and shuffles their rows together.
    """

    def __init__(
        self,
        dataset: Dataset | FilePath,
        names: str | Iterable[str] | None = None,
        chunks_in_memory: int = 4,
    ) -> None:
        self.dataset = dataset if isinstance(dataset, Dataset) else Dataset(dataset)
        self.names = self.dataset.manifest.checked_names(names)
        self.chunks_in_memory = whole_number("chunks_in_memory", chunks_in_memory, 1, 2**20)
        self._worker_passes = 0

    def __len__(self) -> int:
        return self.dataset.rows

    def __iter__(self) -> Iterator[Arrays]:
        if worker := get_worker_info():
            # All workers must agree on the order. Persistent ones keep their seed for every pass.
            self._worker_passes += 1
            seed = [worker.seed - worker.id, self._worker_passes]
            share, shares = worker.id, worker.num_workers
        else:
            seed, share, shares = [int(torch.randint(2**62, ()))], 0, 1
        rng = np.random.default_rng(seed)
        numbers = rng.permutation(len(self.dataset))[share::shares]
        rng = rng.spawn(shares)[share]
        for first in range(0, len(numbers), self.chunks_in_memory):
            yield from self._mixed(numbers[first : first + self.chunks_in_memory].tolist(), rng)

    def _mixed(self, numbers: list[int], rng: np.random.Generator) -> Iterator[Arrays]:
        chunks = [self.dataset.read(number, self.names) for number in numbers]
        sizes = [self.dataset.manifest.chunks[number] for number in numbers]
        owners = np.repeat(np.arange(len(sizes)), sizes)
        rows = np.concatenate([np.arange(size) for size in sizes])
        for place in rng.permutation(len(rows)):
            # A view would keep its whole chunk in memory.
            yield {name: array[rows[place]].copy() for name, array in chunks[owners[place]].items()}
