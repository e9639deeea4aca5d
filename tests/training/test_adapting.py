"""A study's agents are fine-tuned for each setup."""

from pathlib import Path

import pytest

import agents
import anachrony_env as an
import training
from agents.checkpoint import Checkpoint
from agents.measuring import Results
from tests.measuring.conftest import run

__all__ = ["run"]

SOLO = an.GameConfig(1, opponent="chronossus")
CHANGED = SOLO.replace(components={"buildings.101.vp": 9})
STUDY = "study champion heuristic --opponent chronossus --versus buildings.101.vp=9 --threads 1"


def kept():
    return {file: file.stat().st_mtime_ns for file in Path("runs/adapted").iterdir()}


def test_the_command_adapts_once_and_keeps_the_weights_that_it_names(run):
    status, out, err = run(f"{STUDY} --games 6 --adapt 4 --save r.json")
    first_line = out.splitlines()[0]
    assert (status, first_line.startswith("Adapted: champion was fine-tuned")) == (0, True)
    assert "heuristic has no network that can be fine-tuned" in first_line
    assert "may play worse" not in out
    results = Results.load("r.json")
    checksums = {each for setup in results.adaptations["champion"].checksums for each in setup}
    assert len(checksums - {agents.load("champion").checksum}) == 6
    files = kept()
    assert all(f"Wrote {file}" in err for file in files)
    assert {Checkpoint.load(file).checksum for file in files} == checksums
    assert all(checksum in out for checksum in checksums)

    assert run(f"{STUDY} --games 12 --adapt 4 --save r.json --resume")[0] == 0
    assert (Results.load("r.json").adaptations, kept()) == (results.adaptations, files)
    status, _, err = run(f"{STUDY} --games 12 --adapt 0 --save r.json --resume")
    assert (status, "champion was adapted in another way" in err) == (1, True)


@pytest.mark.filterwarnings("ignore::agents.checkpoint.UnfamiliarGameWarning")
@pytest.mark.parametrize(
    "line", [f"{STUDY} --adapt 0", "study champion --players 1 --versus side=B"]
)
def test_nothing_adapts_if_that_is_skipped_or_no_value_differs(run, line):
    _, out, _ = run(f"{line} --games 1")
    assert (out.startswith("Not adapted"), Path("runs").exists()) == (True, False)


def test_by_default_it_adapts_where_values_differ_from_a_networks_training(tmp_path, monkeypatch):
    monkeypatch.setattr("training.adapting.GAMES", 2)
    adapter = training.Adapter(folder=tmp_path, threads=1)
    champion = {"it": agents.load("champion")}
    assert adapter(champion, [SOLO]) == {}
    (tuned, *_), *_ = adapter(champion, [CHANGED])["it"].copies
    assert adapter({"it": tuned}, [CHANGED]) == {}
    assert adapter({"it": agents.load("mcts")}, [SOLO, CHANGED]) == {"it": None}


def test_a_search_keeps_its_options_and_plays_by_the_new_network(tmp_path, monkeypatch):
    monkeypatch.setattr("training.adapting.COPIES", 1)
    names = "champion@4,turns=2", "champion-policy@2", "champion-policy,temperature=0.5"
    entrants = {name: agents.load(name) for name in names}
    before = {name: agent.checksum for name, agent in entrants.items()}
    adapted = training.Adapter(4, tmp_path, threads=1)(entrants, [CHANGED])
    files = {Checkpoint.load(file).checksum: file for file in tmp_path.iterdir()}
    assert len(files) == 2  # the policy's teacher is the other's network
    game = an.Game(CHANGED, seed=0)
    for name, options in zip(names, ("@4,turns=2", "@2", ",temperature=0.5"), strict=True):
        ((copy,),) = adapted[name].copies
        expected = agents.load(f"{files[copy.checksum]}{options}")
        assert copy.with_seed(1).action_values(game) == expected.with_seed(1).action_values(game)
        assert copy.checksum != entrants[name].checksum == before[name]


def test_a_change_that_no_game_meets_gives_the_same_weights_anywhere(tmp_path, monkeypatch):
    monkeypatch.setattr("training.adapting.COPIES", 1)
    idle = SOLO.replace(components={"guardians.hex_water": 2})
    champion = {"it": agents.load("champion")}
    first = training.Adapter(4, tmp_path / "a", threads=1)(champion, [SOLO])
    second = training.Adapter(4, tmp_path / "b", threads=2)(champion, [idle])
    assert first["it"].adaptation == second["it"].adaptation


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        (f"{STUDY} --adapt -1", "adapt"),
        (f"{STUDY} --games 0", "games"),
        ("study champion champion-v1 --modules guardians --adapt 9", "does not fit"),
    ],
)
def test_bad_input_is_refused_before_any_training(run, line, cause):
    status, _, err = run(line)
    assert (status, cause in err, Path("runs").exists()) == (1, True, False)
