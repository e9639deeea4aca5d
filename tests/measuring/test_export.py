import json
import shutil
import tracemalloc
from dataclasses import replace
from itertools import count
from pathlib import Path
from typing import ClassVar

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


def assert_replays(dataset):
    """Each record has the positions of its rows, and each row's reward is what its seat gained."""
    data, manifest = whole(dataset), dataset.manifest
    records = dict(dataset.records())
    assert len(records) == manifest.games
    for number, record in records.items():
        rows = np.flatnonzero(data["games"] == number)
        games = [game for game, _ in record.replay() if not game.is_chance]
        seen = [game.observe(game.seat, manifest.observation) for game in games]
        assert np.array_equal(seen, data["observations"][rows])
        end = record.last_position()
        assert end.is_over
        for seat, name in enumerate(record.players):
            own = rows[data["seats"][rows] == seat]
            assert name == manifest.agents[data["agents"][own[0]]]
            is_dense = manifest.reward == "score_delta"
            totals = [game.scores()[seat] * is_dense for game in games if game.seat == seat]
            gains = np.diff([*totals, end.rewards(manifest.reward)[seat]])
            np.testing.assert_allclose(data["rewards"][own], gains, atol=1e-5)


@pytest.mark.parametrize(
    ("config", "options"),
    [
        (an.GameConfig(3, components={"main.purify_water": 4}), {"reward": "score_delta"}),
        (an.GameConfig(2, leaders=["zaida", None]), {"deal_leaders": True}),
        (an.GameConfig(1, leaders=["amena"], opponent="chronossus"), {"reward": "margin"}),
    ],
)
def test_an_export_replays_its_games_and_has_each_steps_reward(tmp_path, config, options):
    options = options | {"config": config, "games": 5, "chunk_rows": 400}
    dataset = agents.export("greedy", "random", out=tmp_path, **options)
    assert_replays(dataset)

    stored = whole(dataset)
    for file in tmp_path.glob("*.npz"):
        with np.load(file) as chunk:
            kept = {name: chunk[name] for name in {*chunk} - {"rewards", "paths", "leaders"}}
        np.savez(file, **kept)
    manifest = json.loads((tmp_path / "dataset.json").read_text()) | {"format_version": 4}
    del manifest["old_chunks"]
    (tmp_path / "dataset.json").write_text(json.dumps(manifest))
    np.testing.assert_equal(whole(Dataset(tmp_path)), stored)
    options["games"] = 6
    assert_replays(agents.export("greedy", "random", out=tmp_path, resume=True, **options))


@pytest.mark.parametrize("name", ["dataset-v1", "46144de/dataset", "46144de/dataset-unfinished"])
def test_the_data_sets_of_each_release_replay(name):
    assert_replays(Dataset(Path(__file__).parent.parent / "samples" / name))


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
    newer = json.loads((folder / "dataset.json").read_text()) | {"format_version": 6}
    (tmp_path / "dataset.json").write_text(json.dumps(newer))
    with pytest.raises(an.AnachronyError, match=r"dataset\.json: .*this release reads up to 5"):
        Dataset(tmp_path)


EXTRAS = {"observation": "features", "action_values": True, "score_sheets": True}


def test_the_released_arguments_give_the_released_rows(tmp_path):
    sample = Dataset(Path(__file__).parent.parent / "samples" / "dataset-v1")
    np.testing.assert_equal(
        whole(agents.export("random", out=tmp_path, config=SOLO, games=1)), whole(sample)
    )
    assert (sample.manifest.observation, len(sample[0])) == ("raw", 12)


@pytest.mark.parametrize("players", [1, 3])
def test_features_values_and_sheets_describe_the_same_games(tmp_path, players):
    config = an.GameConfig(players=players, paths=["progress", "harmony", "salvation"][:players])
    options = {"config": config, "games": 2, "reward": "margin"}
    plain = whole(agents.export("greedy", "random", out=tmp_path / "plain", **options))
    data = whole(agents.export("greedy", "random", out=tmp_path / "full", **options, **EXTRAS))
    for name in plain.keys() - {"observations"}:
        assert np.array_equal(plain[name], data[name])

    rows = np.flatnonzero(data["games"] == 0)
    game = an.Game(config, int(data["seeds"][0]))
    for row in rows:
        assert np.array_equal(data["observations"][row], game.observe(game.seat, "features"))
        game.step(data["actions"][row])
    sheets = [[sheet[line] for line in an.SCORE_LINES] for sheet in game.score_sheet()]
    seats = len(sheets)
    for row in rows:
        seat = data["seats"][row]
        assert data["score_sheets"][row, :seats].tolist() == sheets[seat:] + sheets[:seat]
    scores = data["score_sheets"].sum(axis=2)[:, :seats]
    margins = (scores * seats - scores.sum(axis=1, keepdims=True)) / (seats - 1)
    assert np.allclose(data["final_rewards"][:, :seats], margins)
    assert not data["score_sheets"][:, seats:].any()
    assert not data["final_rewards"][:, seats:].any()

    values, taught = data["action_values"], data["agents"] == 0
    assert 0 < taught.sum() < len(taught)
    assert np.isnan(values[~taught]).all()
    assert np.isnan(values[data["masks"] == 0]).all()
    assert np.array_equal(values[taught, data["actions"][taught]], np.nanmax(values[taught], 1))


class Valuer(agents.Agent):
    """Its values use up random numbers and move the game on, and neither may show in its play."""

    def act(self, game):
        return int(self.rng.choice(game.legal_actions()))

    def action_values(self, game):
        action = Valuer.act(self, game)
        game.step(action)
        return {action: action / 2}


def test_asking_a_users_agent_for_values_does_not_change_its_moves(tmp_path):
    plain = agents.export(Valuer(), out=tmp_path / "plain", config=SOLO, games=1)[0]
    data = agents.export(Valuer(), out=tmp_path / "full", config=SOLO, games=1, **EXTRAS)[0]
    assert np.array_equal(plain["actions"], data["actions"])
    assert np.array_equal(np.nansum(data["action_values"], axis=1), data["actions"] / 2)


@pytest.mark.parametrize("values", [{-1: 0.0}, {"pass": 0.0}, None])
def test_wrong_action_values_fail_the_game(tmp_path, values):
    class Wrong(Valuer):
        def action_values(self, game):
            return values

    with pytest.warns(FailureWarning, match="1 of 1"):
        dataset = agents.export(Wrong(), out=tmp_path, config=SOLO, games=1, **EXTRAS)
    assert dataset.rows == 0


@pytest.mark.parametrize(
    ("flag", "message"),
    [("--action-values", "none of these agents"), ("--observation feature", "features")],
)
def test_a_wrong_option_is_refused_before_anything_is_written(run, flag, message):
    status, _, errors = run(f"export random --games 1 --out data {flag}")
    assert (status != 0, message in errors, Path("data").exists()) == (True, True, False)


def test_the_command_deals_all_eight_leaders_equally_often(run):
    flags = "--observation features --deal-leaders --action-values --score-sheets"
    assert run(f"export greedy --players 1 --games 80 --out data {flags}")[0] == 0
    data = whole(Dataset("data"))
    leaders = an.layout(SOLO, "features").view(data["observations"], "seats.0.leader")
    # The deals repeat their pattern every 48 seeds, and an export starts part of the way through.
    whole_round = data["dones"] & (data["seeds"] // 48 == data["seeds"][0] // 48 + 1)
    assert leaders[whole_round].sum(axis=0).tolist() == [6] * 8
    assert {"action_values", "score_sheets"} < data.keys()


def test_an_interrupted_export_resumes_to_the_same_rows(tmp_path):
    class Interrupts(Valuer):
        def act(self, game):
            if next(moves) == 250:
                raise KeyboardInterrupt
            return super().act(game)

    moves = count()
    options = {"config": SOLO, "games": 6, "threads": 1, "deal_leaders": True, **EXTRAS}
    with pytest.raises(KeyboardInterrupt):
        agents.export(Interrupts(), out=tmp_path / "cut", resume=True, **options)
    assert 0 < Dataset(tmp_path / "cut").manifest.games < 6
    resumed = agents.export(Interrupts(), out=tmp_path / "cut", resume=True, **options)
    np.testing.assert_equal(
        whole(resumed), whole(agents.export(Interrupts(), out=tmp_path / "whole", **options))
    )
    again = agents.export(Interrupts(), out=tmp_path / "cut", resume=True, **options)
    assert again.manifest == resumed.manifest


def test_resuming_fills_gaps_and_lists_a_game_that_fails_again_once(tmp_path):
    options = {"out": tmp_path, "config": SOLO, "chunk_rows": 1, "resume": True}
    with pytest.warns(FailureWarning):
        first = agents.export(bots.Illegal(), games=4, **options)
    # As if Ctrl-C had come when only a later game had finished.
    (tmp_path / "chunk-00002.npz").replace(tmp_path / "chunk-00000.npz")
    replace(first.manifest, games=1, chunks=first.manifest.chunks[2:]).save(tmp_path)
    with pytest.warns(FailureWarning, match="1 of 4"):
        resumed = agents.export(bots.Illegal(), games=4, **options)
    (failure,) = resumed.manifest.failures
    assert sorted([failure.number, *(chunk["games"][0] for chunk in resumed)]) == [0, 1, 2, 3]


@pytest.mark.parametrize(
    ("change", "key"),
    [
        ("--observation features", "observation"),
        ("--deal-leaders", "deal_leaders"),
        ("--action-values", "action_values"),
        ("--score-sheets", "score_sheets"),
        ("--seed 1", "seed"),
        ("--reward rank", "reward"),
        ("--side B", "board_side"),
        ("random", "agents"),
        ("greedy", "lineup"),
    ],
)
def test_resuming_with_other_options_is_refused(run, change, key):
    command = "export --players 1 --out data --resume greedy"
    assert run(f"{command} --games 1")[0] == 0
    before = {file: file.read_bytes() for file in Path("data").iterdir()}
    status, _, errors = run(f"{command} {change} --games 2")
    assert (status != 0, f"its {key} is" in errors) == (True, True)
    assert {file: file.read_bytes() for file in Path("data").iterdir()} == before


def test_a_data_set_with_unknown_options_is_not_resumed(tmp_path):
    out = shutil.copytree(Path(__file__).parent.parent / "samples" / "dataset-v1", tmp_path / "old")
    with pytest.raises(an.AnachronyError, match="cannot be resumed, since"):
        agents.export("random", out=out, config=SOLO, games=2, resume=True)


def test_two_exports_never_write_to_one_folder(tmp_path):
    class Meddles(Valuer):
        def with_seed(self, seed):
            agents.export(Valuer(), **options)

    options = {"out": tmp_path, "config": SOLO, "games": 1, "resume": True}
    with pytest.warns(FailureWarning, match="another export is writing"):
        agents.export(Meddles(), **options)


class Counted(bots.Last):
    sizes: ClassVar[list] = []

    def act_batch(self, batch, only):
        self.sizes.append(batch.num_games)
        return super().act_batch(batch, only)


@pytest.mark.parametrize("threads", [1, 3])
def test_batches_give_the_rows_of_single_moves_in_the_order_of_the_games(tmp_path, threads):
    def rows(size):
        Counted.sizes.clear()
        options = {"games": 22, "threads": threads, "chunk_rows": 900, **EXTRAS}
        dataset = agents.export(
            Counted(), "greedy", out=tmp_path / str(size), batch_size=size, **options
        )
        return whole(dataset), max(Counted.sizes, default=0)

    (alone, none), (together, largest) = rows(1), rows(4)
    assert (none, largest) == (0, 4)
    assert (np.diff(together["games"]) >= 0).all()
    np.testing.assert_equal(together, alone)


def test_a_lookaheads_values_in_batches_are_those_of_single_moves(tmp_path):
    options = {"config": an.GameConfig(2), "games": 8, **EXTRAS}
    together = agents.export("heuristic", "random", out=tmp_path / "a", **options)
    alone = agents.export("heuristic", "random", out=tmp_path / "b", batch_size=1, **options)
    np.testing.assert_equal(whole(together), whole(alone))


class TwoWays(bots.BatchDice):
    """Its single moves are not those of its batches, which depend on the other games."""

    act_batch = bots.BatchDice.act_batch

    def act(self, game):
        return int(self.rng.choice(game.legal_actions()))

    def action_values(self, game):
        return {action: self.rng.random() for action in game.legal_actions()}


@pytest.mark.parametrize("batch_size", [1, 3])
def test_values_change_no_game_of_a_bot_with_two_ways_to_play(tmp_path, batch_size):
    options = {"games": 10, "batch_size": batch_size}
    plain = agents.export(TwoWays, "greedy", out=tmp_path / "a", **options)
    full = agents.export(TwoWays, "greedy", out=tmp_path / "b", action_values=True, **options)
    assert np.array_equal(whole(plain)["actions"], whole(full)["actions"])
    data = whole(full)
    own = data["agents"] == 0
    assert np.array_equal(data["masks"][own] == 0, np.isnan(data["action_values"][own]))


def test_ctrl_c_keeps_the_games_of_a_batch_that_had_ended(tmp_path):
    class Stops(bots.Last):
        most = 0

        def act_batch(self, batch, only):
            self.most = max(self.most, batch.num_games)
            if stops and (self.most, batch.num_games) == (8, 1):
                raise KeyboardInterrupt
            return super().act_batch(batch, only)

    stops, options = [True], {"out": tmp_path, "config": SOLO, "games": 12, "resume": True}
    with pytest.raises(KeyboardInterrupt):
        agents.export(Stops(), threads=1, **options)
    assert Dataset(tmp_path).manifest.games == 11
    stops.clear()
    data = whole(agents.export(Stops(), **options))
    assert sorted(data["games"][data["dones"]]) == list(range(12))
