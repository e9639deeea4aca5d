import json
import tracemalloc
from pathlib import Path

import numpy as np
import pytest

import agents
import anachrony_env as an
from agents.measuring import Dataset, FailureWarning
from tests.measuring import bots

SOLO = an.GameConfig(players=1)


def whole(dataset):
    chunks = list(dataset)
    return {name: np.concatenate([chunk[name] for chunk in chunks]) for name in chunks[0]}


@pytest.mark.parametrize("reward", ["win", "score_delta"])
def test_the_rows_replay_as_the_games_they_came_from(tmp_path, reward):
    config = an.GameConfig(players=2, paths=["progress", "harmony"])
    dataset = agents.export("greedy", "random", out=tmp_path, config=config, games=3, reward=reward)
    data = whole(Dataset(tmp_path))
    assert (dataset.manifest.games, dataset.rows) == (3, len(data["actions"]))
    assert data["seeds"].min() >= 2**62
    for number in range(3):
        rows = np.flatnonzero(data["games"] == number)
        game, banked = an.Game(config, int(data["seeds"][rows[0]])), []
        for row in rows:
            assert data["seats"][row] == game.seat
            assert data["agents"][row] == (game.seat + number) % 2
            assert np.array_equal(data["observations"][row], game.observe(game.seat))
            assert np.array_equal(data["masks"][row], game.action_mask())
            banked.append(game.scores()[game.seat] * (reward == "score_delta"))
            game.step(data["actions"][row])
        seats = data["seats"][rows]
        assert game.is_over
        assert np.array_equal(data["returns"][rows] + banked, np.take(game.rewards(reward), seats))
        assert set(rows[data["dones"][rows]]) == {rows[seats == seat][-1] for seat in (0, 1)}


def test_chunks_and_threads_do_not_change_the_rows(tmp_path):
    options = {"config": SOLO, "games": 9}
    one = agents.export("random", out=tmp_path / "one", threads=1, **options)
    many = agents.export("random", out=tmp_path / "many", threads=3, chunk_rows=150, **options)
    other = agents.export("random", out=tmp_path / "other", seed=1, **options)
    assert (len(one), len(many) > 2) == (1, True)
    assert all(chunk["dones"][-1] for chunk in many)
    np.testing.assert_equal(whole(one), whole(many))
    assert not set(one[0]["seeds"]) & set(other[-1]["seeds"])


def test_memory_does_not_grow_with_the_games(tmp_path):
    class Gauge(bots.Dice):
        def act(self, game):
            peak[0] = tracemalloc.get_traced_memory()[1]
            return super().act(game)

    peak, export = [0], agents.export
    an.Game(SOLO, backend="numba")
    tracemalloc.start()
    try:
        dataset = export(Gauge(), out=tmp_path, config=SOLO, games=100, chunk_rows=200, threads=1)
    finally:
        tracemalloc.stop()
    assert 0 < peak[0] < dataset.rows * dataset.manifest.observation_size / 3


def test_failed_games_are_listed_and_left_out(tmp_path):
    with pytest.warns(FailureWarning, match="1 of 4"):
        dataset = agents.export(bots.Illegal(), out=tmp_path, config=SOLO, games=4)
    (failure,) = dataset.manifest.failures
    assert set(dataset[0]["games"]) == {0, 1, 2, 3} - {failure.number}


def test_ctrl_c_leaves_a_data_set_that_can_be_read(run):
    assert run("export bots:PressesCtrlC --players 1 --threads 1 --out data")[0] == 130
    assert Dataset("data").manifest.games == len(set(Dataset("data")[0]["games"])) > 0


def test_the_command_never_overwrites_a_data_set(run):
    status, out, _ = run("export random --games 2 --modules guardians --out data")
    manifest = Dataset("data").manifest
    assert (status, "of 2 games" in out) == (0, True)
    assert (manifest.encoding_version, manifest.setup.stand_ins) == (1, ("guardians.costs",))
    assert "already holds" in run("export greedy --games 1 --out data")[2]
    assert Dataset("data").manifest == manifest


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda chunk: chunk.unlink(), "no such file"),
        (lambda chunk: chunk.write_bytes(chunk.read_bytes()[:999]), "cannot be read"),
        (lambda chunk: np.savez(chunk, observations=np.array([print])), "observations is not int8"),
    ],
)
def test_a_damaged_chunk_is_named(tmp_path, damage, message):
    dataset = agents.export("random", out=tmp_path, config=SOLO, games=1)
    damage(tmp_path / "chunk-00000.npz")
    with pytest.raises(an.AnachronyError, match=rf"chunk-00000\.npz: .*{message}"):
        list(dataset)


def test_the_first_format_still_opens(tmp_path):
    folder = Path(__file__).parent.parent / "samples" / "dataset-v1"
    (chunk,) = Dataset(folder)
    assert chunk["masks"][np.arange(len(chunk["actions"])), chunk["actions"]].all()
    newer = json.loads((folder / "dataset.json").read_text()) | {"format_version": 3}
    (tmp_path / "dataset.json").write_text(json.dumps(newer))
    with pytest.raises(an.AnachronyError, match="format_version"):
        Dataset(tmp_path)
