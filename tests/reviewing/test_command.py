import json
from dataclasses import replace
from pathlib import Path

import pytest

import agents
from agents.reviewing import run as reviewing
from agents.reviewing.page import replay_page
from anachrony_env import AnachronyError
from anachrony_env.records import GameRecord
from tests.app.browser import sideways_scrolling
from tests.app.tables import MARKUP
from tests.reviewing.games import opening, with_a_wasted_era


@pytest.fixture
def folder(run):
    Path("games").mkdir()
    for seed in range(2):
        opening(seed).save(f"games/{seed}.json")


@pytest.fixture
def one_sided(monkeypatch):
    monkeypatch.setattr(agents.value.ValueAgent, "win_chances", lambda self, game: [0.99, 0.01])


@pytest.mark.usefixtures("one_sided")
def test_the_report_and_the_page_show_a_mistake_and_the_better_move(run, page):
    record, number = with_a_wasted_era(MARKUP)
    record.save("game.json")
    status, out, _ = run("review game.json --rollouts 4 --save review.json --html game.html")
    review = agents.Review.load("review.json")
    assert (status, out) == (0, f"{review}\n")
    assert f"move {number}" in out.partition("Mistakes\nWhere")[2].splitlines()[2]
    assert "1 games" not in out
    worst = review.mistakes[0]

    page.set_viewport_size({"width": 1024, "height": 768})
    page.goto(Path("game.html").resolve().as_uri())
    page.wait_for_selector("#table svg")
    assert not page.locator("#pointers").count()
    assert page.inner_text("#charts [aria-pressed=true]") == "Expected margin"
    page.click("#remarks button")
    assert f"move {number - 1} of" in page.inner_text("#counter")
    labels = page.locator("#pointers text").all_text_contents()
    assert labels == ["Played: Pass", f"Better: {worst.best_text}"]
    assert f"Mistake: it loses {worst.loss:.1f} VP" in page.inner_text("#log")
    assert not sideways_scrolling(page)
    page.keyboard.press("End")
    assert f" {review.games[0].margins[0]:+.0f} VP" in page.inner_text("#legend")
    page.click("#lists >> text=Luck")
    most = max(abs(event.luck[0]) for event in review.games[0].events)
    assert f"{most:.1f} VP" in page.inner_text("#remarks button")
    page.click("#lists >> text=Summary")
    assert f"and lost {review.players[MARKUP].loss.value:.1f} VP" in page.inner_text("#remarks")
    assert not page.locator("img").count()


def test_a_page_refuses_the_review_of_another_game():
    with pytest.raises(AnachronyError, match="a review of this one game"):
        replay_page(opening(1), agents.review(opening(0), rollouts=4))


@pytest.mark.usefixtures("folder")
def test_a_folder_gives_json_or_a_line_for_every_decision(run):
    status, out, _ = run("review games --rollouts 4 --json")
    assert (status, json.loads(out)["players"]["me"]["games"]) == (0, 2)
    out = run("review games/0.json --rollouts 4 --every-move --format markdown")[1]
    rows = out.partition("Every decision**")[2].partition("Luckiest")[0].strip("*\n").splitlines()
    assert [row.startswith("| move ") for row in rows[2:]] == [True] * 3


@pytest.mark.usefixtures("folder")
@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("games --html page.html", "a page shows one game"),
        ("games --save games/1.json", "this run reads it"),
        ("games/1.json --html ./games/1.json", "this run reads it"),
        ("games --save nowhere/review.json", "cannot be written"),
        ("games --json --format latex", "only one of"),
        ("missing.json", "missing.json"),
    ],
)
def test_bad_options_give_one_line_and_harm_no_record(run, line, cause):
    status, out, error = run(f"review {line}")
    assert (status, out, error.count("\n")) == (1, "", 1)
    assert cause in error
    assert GameRecord.load("games/1.json") == opening(1)


@pytest.mark.usefixtures("folder")
def test_ctrl_c_keeps_the_games_that_are_done_and_replaces_no_file(run, monkeypatch):
    whole = reviewing.review_game

    def until_the_second(judge, job):
        if job.record == opening(1):
            raise KeyboardInterrupt
        return whole(judge, job)

    monkeypatch.setattr(reviewing, "review_game", until_the_second)
    Path("review.json").write_text("earlier")
    status, out, _ = run("review games --rollouts 4 --save review.json")
    assert (status, "1 of 2 games" in out) == (130, True)
    assert Path("review.json").read_text() == "earlier"
    assert len(agents.Review.load("review-2.json").games) == 1


@pytest.mark.parametrize("line", ["solo champion --games 1", "arena champion --games 2 --json"])
def test_a_measurement_can_end_with_a_review(run, monkeypatch, line):
    def first_move_only(judge, job, whole=reviewing.review_game):
        short = GameRecord.from_actions(job.record.config, job.record.seed, job.record.actions[:1])
        return whole(judge, replace(job, record=replace(short, players=job.record.players)))

    monkeypatch.setattr(reviewing, "review_game", first_move_only)
    status, out, error = run(f"{line} --review")
    assert status == 0
    assert "Costliest habits of champion" in (error if "--json" in line else out)
    assert "--json" not in line or json.loads(out)["games"]
    assert not list(Path().iterdir())


def test_a_resumed_run_that_plays_no_game_says_that_it_reviews_none(run):
    assert run("solo random --games 1 --save results.json")[0] == 0
    status, _, error = run("solo random --games 1 --save results.json --resume --review")
    assert (status, "none is reviewed" in error) == (0, True)
