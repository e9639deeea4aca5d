"""The networks are too small for torch's own threads, so whole batches go to threads instead."""

from contextlib import ExitStack

import torch


def use_one_torch_thread(until: ExitStack) -> None:
    """The program has its own number of them again once this stack closes."""
    until.callback(torch.set_num_threads, torch.get_num_threads())
    torch.set_num_threads(1)
