import copy
import json
import pickle
import random
from pathlib import Path

import pytest

import agents
import anachrony_env as an
from agents.datasets import dataset
from agents.measuring import Dataset, Results
from agents.measuring import results as result_files
from anachrony_env.io.formats import Format
from tests.measuring.bots import Illegal

SAMPLE = Path(__file__).parent.parent / "samples" / "results-v1.json"


def test_the_first_format_still_opens():
    results = Results.load(SAMPLE)
    assert (results.kind, results.agents) == ("arena", ("greedy", "Illegal"))
    assert (len(results.games), len(results.failures), results.seeds) == (3, 1, (0, 1))
    stored = json.loads(SAMPLE.read_text())["summary"]["by_agent"]
    for row in stored:
        assert results.win_rate(row["agent"]).value == pytest.approx(row["win_rate"]["value"])
        assert results.mean_score(row["agent"]).value == pytest.approx(row["score"]["value"])
        assert results.win_rate(row["agent"]).size == row["win_rate"]["size"]
    assert results.remarks == ()
    assert results.failures[0].forfeit is None
    assert "1 more failed, and are in none of the figures" in str(results)


def test_the_fourth_format_keeps_its_luck_and_its_origins():
    file = SAMPLE.with_name("results-v4.json")
    stored = json.loads(file.read_text())
    again = json.loads(Results.load(file).to_json())
    for key in ("checksums", "machines", "judge", "luck", "verdict", "games", "failures"):
        assert again[key] == stored[key], key
        assert stored[key]


def test_an_earlier_run_that_was_stopped_says_that_it_may_be_biased(tmp_path):
    (tmp_path / "r.json").write_text(json.dumps(json.loads(SAMPLE.read_text()) | {"planned": 9}))
    assert "may be biased" in str(Results.load(tmp_path / "r.json"))


def test_result_files_and_data_sets_migrate_on_their_own(monkeypatch, tmp_path):
    def newer(stored):
        return Format(
            stored.name,
            [*stored.migrations, lambda old: old | {"version": old["version"] + " migrated"}],
        )

    monkeypatch.setattr(result_files, "FORMAT", newer(result_files.FORMAT))
    Results.load(SAMPLE).save(tmp_path / "again.json")
    assert json.loads((tmp_path / "again.json").read_text())["format_version"] == 5
    assert Results.load(tmp_path / "again.json").version == "0.1.0 migrated"
    assert Dataset(SAMPLE.with_name("dataset-v1")).manifest.version == "0.1.0"
    monkeypatch.setattr(dataset, "FORMAT", newer(dataset.FORMAT))
    assert Dataset(SAMPLE.with_name("dataset-v1")).manifest.version == "0.1.0 migrated"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_saved_file_loads_as_the_same_results(tmp_path, encoding):
    results = agents.study("random", "greedy", versus={"board_side": "B"}, games=2)
    file = tmp_path / "résultats finaux.json"
    file.write_text(results.to_json(), encoding, newline="\r\n")
    assert Results.load(file) == results
    assert Results.load(file).to_json() == results.to_json()


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"format_version": 1', '"format_version": 5', "format_version: this release reads up to"),
        ("anachrony-results", "anachrony-record", "format: expected"),
        ('"path":"harmony"', '"path":"harmonie"', "games.0.seats.0.path: .*did you mean 'harmony'"),
        ('"eras":7', '"eras":8', "games.0.eras"),
        ('"planned"', '"planed"', "planned: Field required"),
        ("]\n}", "", "not valid JSON"),
    ],
)
def test_a_damaged_file_names_the_key(tmp_path, old, new, message):
    (tmp_path / "r.json").write_text(SAMPLE.read_text().replace(old, new))
    with pytest.raises(an.AnachronyError, match=rf"r\.json: {message}"):
        Results.load(tmp_path / "r.json")


@pytest.mark.filterwarnings("ignore::agents.measuring.FailureWarning")
@pytest.mark.parametrize("kind", ["released", "luck", "ladder", "arena"])
def test_whatever_loads_can_be_shown(tmp_path, kind):
    sources = {
        "released": SAMPLE.read_text,
        "luck": SAMPLE.with_name("results-v4.json").read_text,
        "ladder": lambda: agents.ladder(Illegal(), rungs=[1, 8], games=3).to_json(),
        "arena": lambda: agents.arena(Illegal(), "random", games=4).to_json(),
    }
    rng, sample, accepted = random.Random(0), json.loads(sources[kind]()), 0
    del sample["summary"]
    oddities = [None, 0, 1, -1, 0.5, 10**30, "", "solo", "study", "\ud800", [], {}, [[]], {"a": 1}]
    for _ in range(200):
        node = data = copy.deepcopy(sample)
        while True:
            key = rng.choice(list(node) if isinstance(node, dict) else range(len(node)))
            if not (isinstance(node[key], dict | list) and node[key] and rng.random() < 0.85):
                break
            node = node[key]
        node[key] = rng.choice(oddities)
        (tmp_path / "r.json").write_text(json.dumps(data))
        try:
            results = Results.load(tmp_path / "r.json")
        except an.AnachronyError:
            continue
        accepted += 1
        assert "games" in str(results)
        results.save(tmp_path / "again.json")
        results.save_csv(tmp_path / "g.csv")
        results.save_html(tmp_path / "r.html")
    assert accepted > 20


def test_pickled_results_open_under_the_earlier_names_of_their_modules():
    results = Results.load(SAMPLE)
    text = str(results)
    stored = pickle.dumps(results, protocol=0)
    earlier = stored.replace(b"reports.tables", b"tables").replace(b"statistics.est", b"est")
    assert earlier != stored
    assert str(pickle.loads(earlier)) == text
