import json
import subprocess
import sys
import tracemalloc
from dataclasses import replace
from itertools import count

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


RANK = """
import json, os, sys, torch
from torch.utils.data import DataLoader
from agents.datasets.rows import ShuffledRows

if __name__ == "__main__":
    if loopback := {"linux": "lo", "darwin": "lo0"}.get(sys.platform):
        os.environ["GLOO_SOCKET_IFNAME"] = loopback
    folder, store, rank = sys.argv[1], sys.argv[2], int(sys.argv[3])
    torch.manual_seed(rank)
    rows = ShuffledRows(folder, "seeds")
    torch.distributed.init_process_group("gloo", init_method=store, rank=rank, world_size=2)
    passes = []
    for workers, method in (0, None), (2, None), (1, "spawn"):
        loader = DataLoader(rows, 16, num_workers=workers, multiprocessing_context=method)
        passes.append([batch["seeds"].tolist() for batch in loader])
    print(json.dumps([len(rows), len(ShuffledRows(folder, split_ranks=False)), passes]))
"""


def test_two_ranks_share_the_rows_in_batches_of_the_same_sizes(dataset, tmp_path):
    # Each row gets a number of its own, in uneven chunks whose total is odd.
    sizes, numbers = (70, 3, 41, 9, 18), count()
    for place, size in enumerate(sizes):
        seeds = np.fromiter(numbers, np.int64, size)
        np.savez(tmp_path / f"chunk-{place:05}.npz", seeds=seeds)
    replace(dataset.manifest, chunks=sizes).save(tmp_path)
    (tmp_path / "rank.py").write_text(RANK)
    command = [sys.executable, tmp_path / "rank.py", tmp_path, (tmp_path / "store").as_uri()]
    ranks = [subprocess.Popen([*command, rank], stdout=subprocess.PIPE, text=True) for rank in "01"]
    first, second = (json.loads(rank.communicate()[0].splitlines()[-1]) for rank in ranks)
    assert first[:2] == second[:2] == [71, 141]
    for ours, theirs in zip(first[2], second[2], strict=True):
        assert [len(batch) for batch in ours] == [len(batch) for batch in theirs]
        rows = [row for batch in ours + theirs for row in batch]
        assert (len(rows), set(rows)) == (142, set(range(141)))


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
