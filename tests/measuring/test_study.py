import csv
import re
from collections import Counter
from html.parser import HTMLParser
from pathlib import Path

import pytest

import agents
import anachrony_env as an
from agents.measuring import Results
from anachrony_env.records import GameRecord
from anachrony_env.rules.names import BUILDINGS, LEADERS

TWO = an.GameConfig(players=2)
SCROLL_BAR = 15


class Page(HTMLParser):
    def __init__(self, file):
        super().__init__()
        self.tags, self.links, self.text = Counter(), [], ""
        self.feed(Path(file).read_text(encoding="utf-8"))

    def handle_starttag(self, tag, attributes):
        self.tags[tag] += 1
        self.links += [value for key, value in attributes if key in ("src", "href")]

    def handle_data(self, data):
        self.text += data


def rows(results, table, key):
    return {row[key]: row for row in results.tables[table].to_data()}


def test_the_report_has_every_breakdown_and_fetches_nothing(run):
    status, _, _ = run("study random --games 12 --modules pioneers --save r.json")
    page, results = Page("study.html"), Results.load("r.json")
    assert status == 0
    breakdowns = ["by_path", "by_leader", "by_evacuation", "by_seat", "categories", "modules"]
    breakdowns += ["habits", "length", "buildings", "superprojects", "games"]
    assert {f"#{key}" for key in breakdowns} <= set(page.links)
    assert all(link.startswith("#") for link in page.links)
    assert page.tags["tr"] == sum(len(t.rows) + 1 for t in results.tables.values()) + 12 + 1
    assert page.tags["circle"] > 100
    for text in ("stand-in values", results.setups[0].fingerprint, "not perfect play"):
        assert text in page.text


@pytest.mark.filterwarnings("ignore::anachrony_env.config.StandInWarning")
def test_the_counts_agree_with_the_records(tmp_path):
    config = TWO.replace(modules=["doomsday", "pioneers", "guardians"])
    results = agents.study("heuristic", config=config, games=6, records=tmp_path)
    played = Counter(
        an.action_name(action)
        for file in tmp_path.iterdir()
        for action in GameRecord.load(file).actions
    )
    figures = rows(results, "modules", "measure") | rows(results, "habits", "measure")
    tiles = {name: len(name.split(" and ")) for name in played if name.startswith("warp ")}
    expected = {
        "experiments": sum(n for name, n in played.items() if name.startswith("experiment with")),
        "adventures_begun": sum(n for name, n in played.items() if name.startswith("adventure w")),
        "sensor_upgrades": played["use sensor upgrade"],
        "warp_tiles_placed": sum(played[n] * tiles[n] for n in tiles.keys() - {"warp nothing"}),
    }
    assert {key: round(figures[key]["mean"]["value"] * 12) for key in expected} == expected
    assert expected["adventures_begun"] > 0
    assert expected["warp_tiles_placed"] > 0


def test_build_rates_and_builders_win_rates():
    results = agents.study("random", config=TWO, games=48, deal_leaders=True)
    dealt = {name: row["games"] for name, row in rows(results, "by_leader", "leader").items()}
    assert dealt == dict.fromkeys(LEADERS, 12)
    table = rows(results, "buildings", "building")
    assert tuple(table) == BUILDINGS
    for tile, row in table.items():
        wins = [seat.win for game in results.games for seat in game.seats if tile in seat.built]
        assert row["appeared"] == sum(tile in game.revealed for game in results.games)
        if wins:
            assert row["build_rate"]["value"] == pytest.approx(len(wins) / row["appeared"])
            assert row["win_rate"]["value"] == pytest.approx(sum(wins) / len(wins))
        else:
            assert row["win_rate"] is None


@pytest.mark.parametrize(
    ("config", "versus"),
    [
        (an.GameConfig(1), None),
        (an.GameConfig(1), {"opponent": "chronossus", "side_a.slots": ["1 energy_core"] * 6}),
        (an.GameConfig(4), {"buildings.101.vp": 5}),
    ],
)
def test_the_report_fits_a_small_screen_and_keeps_its_headings_in_view(
    page, tmp_path, config, versus
):
    entrants = "greedy", f"random,label={'W' * 60}"
    agents.study(*entrants, config=config, versus=versus, games=16).save_html(tmp_path / "r.html")
    page.goto((tmp_path / "r.html").as_uri())
    for width in (1366, 1024):
        page.set_viewport_size({"width": width - SCROLL_BAR, "height": 650})
        page.locator("#games").scroll_into_view_if_needed()
        boxes = "[document.documentElement, ...document.querySelectorAll('.scroll')]"
        assert page.evaluate(f"{boxes}.every((box) => box.scrollWidth <= box.clientWidth)")
    page.evaluate("document.querySelector('#buildings').scrollIntoView(); scrollBy(0, 600)")
    assert page.locator("#buildings h2").bounding_box()["y"] < 0
    assert page.locator("#buildings th").first.bounding_box()["y"] == pytest.approx(0, abs=1)


def test_every_row_says_how_many_games_it_rests_on():
    results = agents.study("greedy", "random", config=an.GameConfig(players=4), games=8)
    for key, table in results.tables.items():
        assert key == "speed" or any(column.title.startswith("Games") for column in table.columns)
    row = rows(results, "by_agent", "agent")["random"]
    assert (row["games"], row["distinct_games"]) == (24, 8)
    for row in results.tables["buildings"].to_data():
        assert row["built"] == (row["win_rate"]["size"] if row["win_rate"] else 0)


def test_paired_seeds_show_exactly_what_a_value_changes():
    # `random` ignores VP, so it plays the same games in both setups.
    richer = {
        f"buildings.{tile}.vp": TWO.printed.box.cards[n].vp + 1 for n, tile in enumerate(BUILDINGS)
    }
    results = agents.study("random", config=TWO, versus=richer, games=16)
    built = [sum(t in BUILDINGS for t in s.built) for g in results.games for s in g.seats]
    table = rows(results, "categories", "category")
    assert table.pop("buildings")["score_change"]["value"] == pytest.approx(sum(built) / len(built))
    assert {tuple(row["score_change"].values()) for row in table.values()} == {(0, None, None, 16)}
    assert results.mean_score(setup="B").value > results.mean_score().value
    assert results.setups[0].fingerprint != results.setups[1].fingerprint


@pytest.mark.parametrize(
    ("versus", "changed"),
    [
        ("buildings.101.vp=5", {"components": {"buildings.101.vp": 5, "buildings.102.vp": 1}}),
        ("other.toml", {"components": {"buildings.103.vp": 7}}),
        ("components=", {"components": None}),
        ("side=B --versus players=3", {"board_side": "B", "players": 3}),
        ("players=1", {"players": 1}),
        ("variants=fixed_paradox,tight_council", {"variants": ["fixed_paradox", "tight_council"]}),
    ],
)
def test_a_comparison_is_one_command(run, versus, changed):
    Path("base.toml").write_text("buildings.102.vp = 1")
    Path("other.toml").write_text("buildings.103.vp = 7")
    line = f"study random --players 2 --games 2 --components base.toml --versus {versus}"
    assert run(f"{line} --save r.json")[0] == 0
    first, second = (setup.config for setup in Results.load("r.json").setups)
    assert second == first | changed
    assert "B - A" in Page("study.html").text


@pytest.mark.parametrize("name", ["=1+1", " @SUM(A1)", "-2", "+<img src=x>[/b]\x1b[2J"])
def test_names_stay_text(tmp_path, name):
    agent = agents.load("random")
    agent.name = name
    results, shown = agents.study(agent, "greedy", games=2), name.replace("\x1b", " ")
    results.save_csv(tmp_path / "g.csv")
    results.save_html(tmp_path / "r.html")
    first = next(csv.DictReader((tmp_path / "g.csv").read_text().splitlines()))
    page = Page(tmp_path / "r.html")
    assert first["seat0_agent"] == f"'{shown}"
    assert (shown in page.text, page.tags["img"], page.tags["script"]) == (True, 0, 1)
    assert shown in str(results)


def test_a_second_study_keeps_the_first_ones_report(run):
    Path("study.html").write_text("an hour's work")
    assert "Wrote study-2.html" in run("study random --games 1")[2]
    assert Path("study.html").read_text() == "an hour's work"


@pytest.mark.parametrize("reads", ["--components", "--versus"])
def test_an_output_never_replaces_an_input(run, reads):
    Path("mine.toml").write_text("buildings.102.vp = 9")
    status, _, err = run(f"study random --games 1 {reads} mine.toml --save mine.toml")
    assert (status, Path("mine.toml").read_text()) == (1, "buildings.102.vp = 9")
    assert "this run reads it" in err


def test_a_comparison_leads_with_what_was_changed_and_its_effect(run):
    line = "study heuristic --players 2 --games 96 --versus buildings.101.vp=-20 --save r.json"
    status, out, _ = run(line)
    assert (status, out.startswith("Not adapted")) == (0, True)
    _, changed, effect, *_ = out.split("\n\n")
    assert re.search(r"Power Plant 101, VP +buildings.101.vp +4 +-20$", changed)
    assert re.search(r"Power Plant 101: Built +[\d.]+% +0.0% +\* -", effect)
    assert Page("study.html").links[:2] == ["#changes", "#effects"]
    results = Results.load("r.json")
    lead = rows(results, "effects", "figure")["Power Plant 101: Built"]
    table = rows(results, "buildings", "building")
    assert lead["change"] == table["101"]["build_rate_change"]
    assert [tile for tile, row in table.items() if row["marked"]] == ["101"]


@pytest.mark.parametrize(
    ("first", "versus", "changed"),
    [
        ({}, {"board_side": "B"}, ["Board side", "A", "B"]),
        ({}, {"handicap": 5}, ["Handicap", "0", "5"]),
        ({}, {"variants": ["fixed_paradox"]}, ["Variants", "none", '["fixed_paradox"]']),
        (
            {"main.purify_water": 5},
            {"main.purify_water": 2},
            ["Main, Purify Water", "5", "2"],
        ),
        ({"buildings.101.vp": 7}, {"components": None}, ["Power Plant 101, VP", "7", "4"]),
        (
            {},
            {"buildings.101.action.cost": "1 water"},
            ["Power Plant 101, Action, Cost", "none", "1 water"],
        ),
    ],
)
def test_a_change_has_its_name_and_both_values(first, versus, changed):
    config = an.GameConfig(1, components=first or None)
    (row,) = (
        agents.study("random", config=config, versus=versus, games=1).tables["changes"].to_data()
    )
    assert [row["name"], row["a"], row["b"]] == changed


def test_several_agents_keep_their_buildings_apart(tmp_path):
    results = agents.study("heuristic", "random", config=TWO, games=8)
    seats = [seat for game in results.games for seat in game.seats]
    table = results.tables["buildings"].to_data()
    assert len(table) == 2 * len(BUILDINGS)
    for row in table:
        own = [seat for seat in seats if seat.agent == row["agent"]]
        assert row["built"] == sum(row["building"] in seat.built for seat in own)
    assert "<h3>random</h3>" in results.save_html(tmp_path / "r.html").read_text("utf-8")


@pytest.mark.parametrize(
    ("options", "opponent"),
    [
        ("--players 1", "the Normal Chronobot"),
        ("--opponent revised_chronobot", "the revised Chronobot"),
        (
            "--difficulty expert --versus difficulty=normal --versus opponent=chronossus",
            "the Expert Chronobot in A and the Chronossus in B",
        ),
        ("--players 2 --versus players=1", "the Normal Chronobot in B"),
    ],
)
def test_a_study_names_its_solo_opponent_and_counts_one_game_as_one(run, options, opponent):
    _, out, _ = run(f"study random --games 1 {options}")
    for text in (out, Page("study.html").text):
        assert f"The solo opponent is {opponent}." in text
        assert not re.search(r"\b1 games", text)
