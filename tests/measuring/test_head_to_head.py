from itertools import permutations
from pathlib import Path
from xml.etree import ElementTree

import pytest

import agents
import anachrony_env as an

NAME = "<b>&agent"
SVG = "{http://www.w3.org/2000/svg}"


@pytest.fixture(scope="module")
def results():
    return agents.arena("heuristic", "greedy", f"random,label={NAME}", games=36)


def titles(results):
    return [part.splitlines()[0] for part in str(results).split("\n\n")[1:]]


def test_a_cell_is_how_often_the_rows_agent_finished_ahead(results):
    rows = {row["agent"]: row for row in results.tables["head_to_head"].to_data()}
    places = [{seat.agent: (seat.win, seat.score) for seat in game.seats} for game in results.games]
    for agent, rival in permutations(results.agents, 2):
        ahead = sum((at[agent] > at[rival]) + (at[agent] == at[rival]) / 2 for at in places)
        assert rows[agent][f"against {rival}"]["value"] == pytest.approx(ahead / 36)
        assert rows[agent][f"against {agent}"] is None
    assert rows["heuristic"]["marked"] == ["against greedy", f"against {NAME}"]
    assert "Head to head" in titles(results)


def test_the_picture_has_every_cell_and_keeps_names_as_text(results, tmp_path):
    picture = ElementTree.parse(results.save_picture(tmp_path / "m.svg"))
    tips = [title.text for title in picture.iter(f"{SVG}title") if " ahead of " in title.text]
    assert len(tips) == 6
    assert tips[1].startswith(f"heuristic ahead of {NAME}: 100.0% (")
    page = results.save_html(tmp_path / "r.html").read_text("utf-8")
    assert (page.count(" ahead of &lt;b&gt;&amp;agent"), NAME in page) == (2, False)


def test_a_picture_needs_an_arena_and_the_name_of_an_svg_file(results, tmp_path):
    with pytest.raises(an.AnachronyError, match=r"must end in \.svg"):
        results.save_picture(tmp_path / "m.png")
    with pytest.raises(an.AnachronyError, match="only an arena"):
        agents.solo("random", games=1).save_picture(tmp_path / "m.svg")
    assert not any(tmp_path.iterdir())


def test_a_table_that_only_repeats_another_is_not_shown():
    anchored = agents.arena("greedy", "champion-policy,temperature=1", games=2)
    shown = ["By agent", "By Path", "Paired differences", "Ratings anchored to frozen agents"]
    assert titles(anchored) == [*shown, "Speed"]
    assert {"ratings", "head_to_head"} < anchored.tables.keys()
    frozen = titles(agents.arena("greedy", "random", games=2))
    assert [title for title in frozen if "Ratings" in title] == ["Ratings within this run"]
    one_level = titles(agents.solo("random", games=4, difficulties="expert"))
    assert [title for title in one_level if title.startswith("By")] == ["By agent", "By Path"]


def test_the_command_writes_the_page_and_the_picture_or_refuses_at_once(run):
    assert run("arena greedy random heuristic --games 3 --html r.html --picture m.svg")[0] == 0
    assert "greedy ahead of random" in Path("m.svg").read_text("utf-8")
    assert "greedy ahead of random" in Path("r.html").read_text("utf-8")
    status, out, err = run("arena greedy random --games 10000000 --picture m.png")
    assert (status, out, "must end in .svg" in err) == (1, "", True)
