import subprocess
import sys
import tracemalloc

import numpy as np
import pytest
import torch
from torch.utils.data import DataLoader

import agents
import anachrony_env as an
from agents.datasets.rows import ShuffledRows


@pytest.fixture(scope="module")
def dataset(tmp_path_factory):
    out, solo = tmp_path_factory.mktemp("data"), an.GameConfig(players=1)
    return agents.export("random", out=out, config=solo, games=30, chunk_rows=1, score_sheets=True)


def rows_of(batches):
    return [
        b"".join(np.asarray(batch[name][row]).tobytes() for name in sorted(batch))
        for batch in batches
        for row in range(len(batch["actions"]))
    ]


@pytest.mark.filterwarnings("ignore:.*fork.*", "ignore:This DataLoader will create")
@pytest.mark.parametrize(
    "options",
    [
        {},
        {"num_workers": 2},
        {"num_workers": 2, "persistent_workers": True, "multiprocessing_context": "spawn"},
    ],
    ids=["alone", "workers", "persistent"],
)
def test_each_pass_gives_every_row_once_in_a_new_order(dataset, options):
    loader = DataLoader(ShuffledRows(dataset.folder), batch_size=256, **options)
    first, second = rows_of(loader), rows_of(loader)
    assert sorted(first) == sorted(second) == sorted(rows_of(dataset))
    assert first != second
    assert len(loader.dataset) == len(first)


def test_the_seed_fixes_an_order_that_mixes_the_chunks(dataset):
    def games(seed):
        torch.manual_seed(seed)
        return [int(row["games"]) for row in ShuffledRows(dataset, "games", chunks_in_memory=5)]

    assert games(0) == games(0)
    assert len(set(games(0)[:100])) == 5
    assert set(games(0)[:100]) != set(games(1)[:100])


def test_memory_is_bounded_by_the_chunks_even_if_rows_are_kept(dataset):
    rows = ShuffledRows(dataset, "observations", chunks_in_memory=2)
    tracemalloc.start()
    try:
        kept = [row for place, row in enumerate(rows) if place % 50 == 0]
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert {name for row in kept for name in row} == {"observations"}
    assert peak < dataset.rows * dataset.manifest.observation_size / 3


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"names": ["action_values"]}, "action_values"),
        ({"names": []}, "at least one"),
        ({"chunks_in_memory": 0}, "chunks_in_memory"),
    ],
)
def test_wrong_arguments_are_named(dataset, options, message):
    with pytest.raises(an.AnachronyError, match=message):
        ShuffledRows(dataset, **options)


def test_chunks_are_read_without_torch(dataset):
    code = "import sys, agents.measuring as m; m.Dataset(sys.argv[1])[0]; print(*sys.modules)"
    printed = subprocess.check_output([sys.executable, "-c", code, dataset.folder], text=True)
    assert "torch" not in printed.split()
