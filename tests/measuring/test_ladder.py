"""The suites of the newer opponents, and the ladder."""

import csv
from collections import Counter
from pathlib import Path

import pytest

import agents
import anachrony_env as an
from agents.measuring import Dataset, Results
from anachrony_env.records import GameRecord

B_SIDES = ["c01b", "c02b", "c03b"]
VERSION_1 = [
    {"difficulty": "beginner"},
    {"difficulty": "expert"},
    {"opponent": "revised_chronobot"},
    {"opponent": "chronossus"},
    {"opponent": "chronossus", "challenges": B_SIDES},
    {"opponent": "chronossus", "challenges": [*B_SIDES, "extra_cores_3"]},
    {
        "opponent": "revised_chronobot",
        "challenges": ["skip_reboot", "no_leader", "extra_turn", "six_actions", "covered_council"],
    },
    {
        "opponent": "chronossus",
        "challenges": [
            *(*B_SIDES, "covered_council", "swap_tiles", "extra_cores_3", "extra_exosuit"),
            *("cores_score", "objectives_0", "failures_2vp", "new_shapes"),
        ],
    },
]


@pytest.fixture(scope="module")
def results():
    return agents.ladder("greedy", "random", games=3, threads=1)


@pytest.mark.parametrize("opponent", ["revised_chronobot", "chronossus"])
def test_an_opponents_suite_covers_every_cell_and_never_changes(opponent):
    results = agents.solo("random", config=an.GameConfig(1, opponent=opponent), per_cell=2)
    cells = [(me.path, me.leader, me.evacuation) for me, _ in (g.seats for g in results.games)]
    assert (results.suite_version, results.seeds) == (1, (0, 31))
    assert Counter(Counter(cells).values()) == {2: 16}
    assert cells[0] == ("harmony", "haulani", "welfare_and_prosperity")
    assert cells[21] == ("dominance", "wolfe", "the_power_of_unity")
    assert cells[31] == ("salvation", "amena", "masters_of_time")
    assert set(results.tables) == {"by_agent", "by_path", "categories", "speed"}


def test_the_margin_and_the_opponents_actions_are_those_of_the_records(run):
    flags = "--opponent chronossus --challenges c02b --action-tiles random --handicap 7"
    status, out, _ = run(f"solo greedy {flags} --games 4 --save r.json --records kept")
    results = Results.load("r.json")
    games = [GameRecord.load(file).last_position() for file in Path("kept").iterdir()]
    assert (status, "Chronobot" in out, "not the publisher's" in out) == (0, False, True)
    assert {(g.config.handicap, g.config.challenges) for g in games} == {(7, ("c02b",))}
    margin, actions = results.mean_margin(), results.opponent_actions_per_era()
    assert margin.value == pytest.approx(sum(g.scores()[0] - g.scores()[1] for g in games) / 4)
    assert actions.value == pytest.approx(sum(g.opponent_actions / g.era for g in games) / 4)
    assert f"{margin.value:+.1f} ({margin.low:+.1f} to {margin.high:+.1f})" in out
    row = results.tables["by_agent"].to_data()[0]
    assert row["opponent_actions_per_era"] == actions._asdict()
    assert row["score"]["value"] - row["opponent_score"]["value"] == pytest.approx(margin.value)


@pytest.mark.filterwarnings("ignore::anachrony_env.StandInWarning")
def test_a_study_and_an_export_take_an_opponent(run):
    flags = "random --games 2 --opponent chronossus --modules doomsday --variants more_experiments"
    assert run(f"study {flags} --versus challenges=all --save r.json")[0] == 0
    first, second = (setup.config for setup in Results.load("r.json").setups)
    assert ("challenges" in first, "c07b" in second["challenges"]) == (False, True)
    assert "Chronobot" not in Path("study.html").read_text("utf-8")
    assert run(f"export {flags} --out data")[0] == 0
    layout, (chunk,) = an.layout(an.GameConfig.from_dict(first)), Dataset("data")
    assert chunk["masks"].shape[1] == layout.action_count
    assert chunk["observations"].shape[1] == layout.size


def test_the_ladder_never_changes_and_each_rung_is_a_suite(results):
    assert (results.kind, results.suite_version) == ("ladder", 1)
    assert [rung.number for rung in results.rungs] == list(range(1, len(VERSION_1) + 1))
    for setup, options in enumerate(VERSION_1):
        config = an.GameConfig(1, **options)
        assert results.setups[setup].config == config.to_dict()
        alone = agents.solo(
            *("greedy", "random"),
            config=config.replace(difficulty="normal"),
            difficulties=config.difficulty,
            games=3,
        )
        ours = [(game.seed, game.seats) for game in results.games if game.setup == setup]
        assert ours == [(game.seed, game.seats) for game in alone.games]
        assert results.mean_margin("greedy", rung=setup + 1) == alone.mean_margin("greedy")


def test_the_ladders_table_and_differences(results):
    rows = results.tables["ladder"].to_data()
    assert [(row["agent"], row["games"]) for row in rows] == [("greedy", 3)] * 8 + [
        ("random", 3)
    ] * 8
    assert rows[7]["opponent"] == "Hardest Chronossus"
    assert rows[7]["margin"] == results.mean_margin("greedy", rung=8)._asdict()
    last = results.tables["differences"].to_data()[-1]
    for measure in ("win_rate", "score", "margin"):
        lead = results.difference("greedy", "random", measure=measure, rung=8)
        assert last[measure] == lead._asdict()
        assert lead.value == pytest.approx(rows[7][measure]["value"] - rows[15][measure]["value"])
    assert results.win_rate("greedy").size == 24
    with pytest.raises(an.AnachronyError, match="did you mean 'margin'"):
        results.difference("greedy", "random", measure="margn")


def test_the_command_prints_one_table_and_takes_a_handicap(run, results):
    line = "solo random --ladder --rungs 8,2 --games 3 --handicap 20"
    status, out, _ = run(f"{line} --save r.json --csv g.csv")
    harder = Results.load("r.json")
    assert (status, out, list(harder.tables)) == (0, f"{harder}\n", ["ladder"])
    assert "Hardest Chronossus + 20 VP" in out
    assert "not the publisher's" in out
    for rung in (2, 8):
        plain = results.mean_margin("random", rung=rung).value
        assert harder.mean_margin(rung=rung).value == pytest.approx(plain - 20)
    rows = csv.DictReader(Path("g.csv").read_text().splitlines())
    assert [row["setup"] for row in rows] == ["rung 2", "rung 8"] * 3
    harder.save_html("r.html")
    assert "rung 8" in Path("r.html").read_text("utf-8")
