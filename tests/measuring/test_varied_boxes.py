"""Measurements and exports in which each seed draws its box."""

import csv

import numpy as np
import pytest
from typer.testing import CliRunner

import agents
import anachrony_env as an
from agents.measuring import Results
from anachrony_app.cli import app
from anachrony_env.records import GameRecord

GAME = an.GameConfig(players=2)
QUIET = {"threads": 1, "progress": False}


class BatchBot:
    """It counts on the configuration of its batch."""

    def act_batch(self, batch, only=None):
        assert batch.config.players == 2
        return batch.random_actions()


def test_an_arena_plays_each_seed_in_its_box_and_says_so(tmp_path):
    boxes = an.varied(GAME, "test")
    file = tmp_path / "results.json"
    options = {"config": boxes, "save": file, **QUIET}
    results = agents.arena("greedy", "random", games=8, records=tmp_path / "games", **options)
    records = [GameRecord.load(each) for each in (tmp_path / "games").glob("*.json")]
    assert len(records) == 8
    for record in records:
        assert record.config.printed == boxes[boxes.index_for(record.seed)].printed
    assert "from 1,000 boxes of test-v1, not the printed ones" in str(results)
    rows = csv.DictReader(results.save_csv(tmp_path / "games.csv").read_text().splitlines())
    assert [int(row["box"]) for row in rows] == [boxes.index_for(g.seed) for g in results.games]
    assert len(str(results.setups)) < 500
    assert an.GameConfig.from_dict(Results.load(file).setups[0].config) == boxes.config
    with pytest.raises(an.AnachronyError, match="of another run"):
        agents.arena("greedy", "random", resume=True, **options | {"config": an.varied(GAME)})
    assert len(agents.arena("greedy", "random", games=10, resume=True, **options).games) == 10


@pytest.mark.filterwarnings("error")
def test_a_batch_of_many_boxes_has_a_configuration():
    results = agents.arena(BatchBot(), "random", config=list(an.varied(GAME)), games=8, **QUIET)
    assert not results.failures


def test_the_solo_benchmark_scores_a_seed_as_in_its_box_alone():
    boxes = an.varied(an.GameConfig(players=1), "far")
    *_, game = agents.solo("heuristic", config=boxes, games=3, **QUIET).games
    box = boxes[boxes.index_for(game.seed)]
    assert agents.solo("heuristic", config=box, games=3, **QUIET).games[-1] == game


@pytest.mark.parametrize("far", [an.varied(GAME, "far"), {"varied": "far"}])
def test_a_study_compares_two_sets(tmp_path, far):
    results = agents.study("greedy", config=an.varied(GAME), versus=far, games=4, **QUIET)
    (change,) = results.tables["changes"].rows
    assert change[-2:] == ("1,000 boxes of train-v1", "1,000 boxes of far-v1")
    assert "far-v1" in results.save_html(tmp_path / "study.html").read_text()


def test_a_limited_seat_takes_its_paths_equally_often():
    config = GAME.replace(paths=["dominance/salvation", None])
    games = agents.arena("random", config=config, games=12, **QUIET).games
    firsts = [game.seats[0].path for game in games]
    assert sorted(firsts) == ["dominance"] * 6 + ["salvation"] * 6
    assert len({tuple(seat.path for seat in game.seats) for game in games}) == 6


def test_an_export_replays_its_games_in_their_boxes(tmp_path):
    boxes = an.varied(GAME.replace(paths=["harmony/progress", None]))
    options = {"out": tmp_path, "config": boxes, "observation": "features+components", **QUIET}
    agents.export("random", games=2, **options)
    dataset = agents.export("random", games=4, resume=True, **options)
    assert (tmp_path / "dataset.json").stat().st_size < 2000
    seen = np.concatenate([chunk["observations"] for chunk in dataset])
    assert dataset[0]["boxes"].tolist() == [*map(boxes.index_for, dataset[0]["seeds"])]
    replayed = []
    for _, record in dataset.records():
        assert record.config.printed == boxes[boxes.index_for(record.seed)].printed
        positions = (game for game, _ in record.replay() if not game.is_chance)
        replayed += [game.observe(game.seat, "features+components") for game in positions]
    assert np.array_equal(seen, replayed)


def test_the_commands_take_a_split_and_limited_paths():
    line = "arena random --players 2 --games 2 --varied far --paths harmony/progress,any"
    output = CliRunner().invoke(app, line).output
    assert "paths harmony/progress, any" in output
    assert "1,000 boxes of far-v1" in output
