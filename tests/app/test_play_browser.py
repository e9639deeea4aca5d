"""The real command, played by clicks in headless Chromium."""

import random
import re
import shutil
import subprocess
import sys
from contextlib import contextmanager

import pytest

from anachrony_env.records import GameRecord
from tests.app.tables import MARKUP

pytest.importorskip("flask", reason="needs the ui extra")
playwright = pytest.importorskip("playwright.sync_api", reason="needs Playwright: the dev extra")
CHROMIUM = next(filter(None, map(shutil.which, ("chromium", "chromium-browser"))), None)
pytestmark = pytest.mark.skipif(not CHROMIUM, reason="needs Chromium on PATH")


@contextmanager
def served(file):
    command = [sys.executable, "-m", "anachrony_app", "play", "--no-browser", "--port", "0"]
    command += ["--save", str(file), "--hint", "greedy"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            yield re.search(r"http://\S+", process.stdout.readline())[0]
        finally:
            process.kill()


@pytest.fixture
def page():
    with playwright.sync_playwright() as driver:
        browser = driver.chromium.launch(executable_path=CHROMIUM, args=["--disable-gpu"])
        page = browser.new_page(viewport={"width": 1366, "height": 768})
        page.set_default_timeout(600_000)  # A first hint may have to compile its agent.
        yield page
        browser.close()


def press(page, button):
    """Click, and wait until the answer has replaced the page."""
    old = page.query_selector("#side")
    button.click()
    page.wait_for_function("old => !old.isConnected", arg=old)


def test_a_whole_solo_game_by_clicks(page, tmp_path):
    file, urls, errors = tmp_path / "game.json", [], []
    page.on("request", lambda request: urls.append(request.url))
    page.on("pageerror", lambda error: errors.append(error))
    page.on("console", lambda message: errors.append(message.text))
    moves, dice = page.locator(".place button"), random.Random(0)
    file.write_text("{ damaged")

    with served(file) as first:
        page.goto(first)
        assert "not valid JSON" in page.inner_text(".notice")
        assert page.is_disabled("[value=doomsday]")
        page.fill("[name=name0]", MARKUP)
        page.fill("[name=seed]", "1")
        page.select_option("[name=difficulty]", "beginner")
        page.click("#start")

        moves.first.hover()
        assert moves.first.get_attribute("data-tip") in page.inner_text("#tip")
        page.locator("#board [data-tip^='Power Plant 1']").first.hover()
        assert "range" in page.inner_text("#tip")
        assert (tmp_path / "game-1.json").read_text() == "{ damaged"

        press(page, moves.first)
        press(page, page.locator("#undo"))
        assert not GameRecord.load(file).actions
        # The second half of a double click arrives when the next page is already there.
        press(page, moves.first)
        moves.first.hover()
        page.mouse.down(click_count=2)
        page.mouse.up(click_count=2)
        press(page, page.locator("#hint"))
        assert len(GameRecord.load(file).actions) == 1
        assert re.search(r"\d VP", page.inner_text("#advice"))
        press(page, page.locator("#advice button").first)
        shown = moves.all_inner_texts()
        page.reload()
        assert moves.all_inner_texts() == shown

    with served(file) as second:
        page.goto(second)
        assert moves.all_inner_texts() == shown
        while count := moves.count():
            # The last button ends a step or passes, which keeps the game short.
            press(page, moves.nth(dice.choice([dice.randrange(count), count - 1])))
        with page.expect_download() as download:
            page.click("#record")
        record = GameRecord.load(download.value.path())

    assert (record, record.config.difficulty) == (GameRecord.load(file), "beginner")
    totals = page.locator("#scores tr:last-child td").all_inner_texts()
    assert record.last_position().is_over
    assert totals == list(map(str, record.last_position().scores()))
    assert "Chronobot: Rolls" in page.inner_text("#log")
    assert MARKUP in page.inner_text("#scores")
    assert not page.locator("img").count()
    assert all(url.startswith((first, second)) for url in urls)
    assert errors == []
