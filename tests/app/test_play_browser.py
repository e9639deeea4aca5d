"""The real command, played by clicks in headless Chromium."""

import random
import re
import subprocess
import sys
from contextlib import contextmanager

import pytest

from anachrony_env import Game, GameConfig, action_name
from anachrony_env.records import GameRecord
from anachrony_env.render import facts
from tests.app.browser import sideways_scrolling
from tests.app.tables import MARKUP

pytest.importorskip("flask", reason="needs the ui extra")
pytestmark = pytest.mark.filterwarnings("ignore:this game uses stand-in")
IDLE = ("pass", "finish powering up", "warp nothing")


@contextmanager
def served(file):
    command = [sys.executable, "-m", "anachrony_app", "play", "--no-browser", "--port", "0"]
    command += ["--save", str(file), "--hint", "greedy"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            yield re.search(r"http://\S+", process.stdout.readline())[0]
        finally:
            process.kill()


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
        press(page, moves.first)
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


def saved_opening(file, players, **options):
    GameRecord.from_actions(GameConfig(len(players), **options), 1, [], players).save(file)
    return file


def test_quick_clicks_all_count_but_a_double_click_counts_once(page, tmp_path):
    file = saved_opening(tmp_path / "game.json", ["human"], leaders=["zaida"])
    now = 0

    def click(selector, count, seconds_later):
        nonlocal now
        page.clock.set_fixed_time(now := now + seconds_later)
        page.locator(selector).first.hover()
        page.mouse.down(click_count=count)
        page.mouse.up(click_count=count)

    def settled(filled):
        page.wait_for_selector("html:not(.busy)")
        assert page.locator("#slots .filled").count() == filled
        assert len(GameRecord.load(file).actions) == filled

    with served(file) as url:
        page.goto(url)
        for count in (1, 2, 3):
            click(".place button", count, 0.35)
            settled(count)
        click("#undo", 1, 9)
        settled(2)
        click("#undo", 2, 0.1)
        settled(2)

        # Two more clicks come while the table is still busy with the first.
        held = []
        page.route("**/move", lambda route: held.append(route), times=1)
        for count in (1, 2, 3):
            click(".place button", count, 0.35)
            if count == 1:
                assert page.locator("html.busy").count()
        while not held:
            page.wait_for_timeout(10)
        held[0].continue_()
        settled(3)  # The third slot is the last free one, and no click is spent on a price.
        page.route("**/undo", lambda route: held.append(route), times=1)
        for count in (1, 2, 3):
            click("#undo", count, 0.35)
        while len(held) < 2:
            page.wait_for_timeout(10)
        held[1].continue_()
        settled(0)


def saved_draft(folder):
    return saved_opening(folder / "game.json", ["human"] * 2, variants=["starting_asset_draft"])


def assert_covered(page, file, picks):
    page.wait_for_selector("html:not(.busy) #uncover")
    record = GameRecord.load(file)
    hands = [facts.secrets_of(record.last_position(), seat, seat) for seat in range(2)]
    assert not any(card in page.content() for own in hands for card in own.hand + own.picks)
    assert len(record.actions) == picks


def test_back_reload_undo_and_another_tab_leave_the_hands_covered(page, tmp_path):
    with served(file := saved_draft(tmp_path)) as url:
        page.goto(url)
        for leave in (page.reload, lambda: (page.click("text=New game"), page.go_back())):
            press(page, page.locator("#uncover"))
            leave()
            assert_covered(page, file, picks=0)
        stale = page.context.new_page()
        stale.goto(url)
        press(stale, stale.locator("#uncover"))
        press(page, page.locator("#uncover"))
        press(page, page.locator(".place button").first)
        assert_covered(stale, file, picks=1)
        press(page, page.locator("#uncover"))
        press(page, page.locator("#undo"))
        assert_covered(page, file, picks=0)
        press(stale, stale.locator("#uncover"))
        assert_covered(stale, file, picks=0)


@pytest.mark.parametrize("size", [(1366, 650), (420, 700)])
def test_no_second_click_however_late_gets_past_a_cover(page, tmp_path, size):
    def click_twice(button):
        button.scroll_into_view_if_needed()
        box = button.bounding_box()
        press(page, button)
        page.mouse.click(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)
        page.wait_for_selector("html:not(.busy)")

    page.set_viewport_size({"width": size[0], "height": size[1]})
    with served(file := saved_draft(tmp_path)) as url:
        page.goto(url)
        for card in range(4):
            click_twice(page.locator("#uncover"))
            assert not GameRecord.load(file).actions
            click_twice(page.locator(".place button").nth(card))
            assert_covered(page, file, picks=1)
            press(page, page.locator("#undo"))


def test_neither_a_held_nor_a_repeated_key_gets_past_a_cover(page, tmp_path):
    def hammer(button, key):
        old = page.query_selector("#side")
        button.focus()
        page.keyboard.press(key)
        page.wait_for_function("old => !old.isConnected", arg=old)
        for _ in range(3):
            page.keyboard.down(key)
        page.keyboard.up(key)
        page.keyboard.press(key)
        page.wait_for_selector("html:not(.busy)")

    with served(file := saved_draft(tmp_path)) as url:
        page.goto(url)
        for picks, key in enumerate(("Enter", "Space")):
            hammer(page.locator("#uncover"), key)
            assert len(GameRecord.load(file).actions) == picks
            hammer(page.locator(".place button").first, key)
            assert_covered(page, file, picks + 1)


def test_a_slow_double_click_never_plays_a_move_of_the_next_page(page, tmp_path):
    file = saved_opening(
        tmp_path / "game.json", ["human", "random"], variants=["starting_asset_draft"]
    )
    with served(file) as url:
        page.goto(url)
        page.clock.set_fixed_time(0)
        press(page, page.locator(".place button").first)
        played = GameRecord.load(file)
        page.clock.set_fixed_time(0.9)
        page.mouse.down(click_count=2)
        page.mouse.up(click_count=2)
        page.wait_for_selector("html:not(.busy)")
        assert GameRecord.load(file) == played


def test_a_refused_form_still_works_and_its_ticks_are_true(page, tmp_path):
    errors, planned = [], "[value=planned_experiments]"
    page.on("pageerror", lambda error: errors.append(error))
    with served(file := tmp_path / "game.json") as url:
        page.goto(url)
        page.check("[name=players][value='2']")
        page.select_option("[name=player0]", "random")
        page.click("#start")
        assert page.inner_text(".notice") == "At least one seat must be played by a person."
        assert not page.is_visible("#challenges")
        assert not page.is_visible("#solo")

        page.check("[value=doomsday]")
        page.check("[name=players][value='1']")
        assert page.input_value("[name=difficulty]") == "normal"
        assert not page.is_checked("[value=doomsday]")
        page.check("[value=chronossus]")
        assert page.is_checked("[value=doomsday]")
        assert page.is_checked(planned)
        page.check("[value=unplanned_experiments]")
        assert not page.is_checked(planned)
        page.uncheck("[value=unplanned_experiments]")
        page.check("[name=players][value='2']")
        assert not page.is_checked(planned)
        page.check("[name=players][value='1']")
        page.check("[value=revised_chronobot]")
        leader = page.locator("[name=leaders0] [value=zaida]")
        assert "Recruit" in leader.get_attribute("title")
        page.check("[value=no_leader]")
        assert not leader.get_attribute("title")
        page.check("[value=chronossus]")
        page.click("#start")
        page.click("text=New game")
        assert page.is_checked(planned)
    assert GameRecord.load(file).config == GameConfig(
        1, opponent="chronossus", modules=["doomsday"]
    )
    assert errors == []


def test_the_form_offers_just_what_each_opponent_allows(page, tmp_path):
    def offered():
        inputs = "[name=challenges]:enabled"
        boxes = page.locator(f"input{inputs}, select{inputs} option").all()
        return {box.get_attribute("value") for box in boxes} - {""}

    with served(file := tmp_path / "game.json") as url:
        page.goto(url)
        assert not offered()
        for opponent in ("revised_chronobot", "chronossus"):
            page.check(f"[value={opponent}]")
            assert offered() == set(GameConfig(1, opponent=opponent).possible_challenges)
        page.check("[value=doomsday]")
        assert page.is_disabled("[value=pioneers]")
        page.uncheck("[value=doomsday]")
        for name in ("pioneers", "guardians", "alternate_timeline", "c11b"):
            page.check(f"[value={name}]")
        page.select_option("[name=action_tiles]", "c11,c03,c09")
        page.select_option("select:has([value=extra_cores_2])", "extra_cores_2")
        page.fill("[name=handicap]", "7")
        config = GameConfig(
            1,
            modules=["pioneers", "guardians"],
            variants=["alternate_timeline"],
            opponent="chronossus",
            challenges=["c11b", "extra_cores_2"],
            action_tiles=["c11", "c03", "c09"],
            handicap=7,
        )
        assert offered() == set(config.possible_challenges)
        page.click("#start")
        page.click("text=New game")
        page.click("#start")
        page.wait_for_selector("#side")
    assert GameRecord.load(file).config == config
    assert GameRecord.load(tmp_path / "game-1.json").config == config


def test_a_heading_stays_clear_of_its_rows(page, tmp_path):
    game, actions = Game(GameConfig(players=1), seed=0), []
    while not any("council" in action_name(move) for move in game.legal_actions()):
        actions.append(game.legal_actions()[0])
        game.step(actions[-1])
    GameRecord.from_actions(game.config, 0, actions, ["human"]).save(tmp_path / "game.json")
    page.set_viewport_size({"width": 1366, "height": 650})
    with served(tmp_path / "game.json") as url:
        page.goto(url)
        heading, row = page.eval_on_selector(
            '[data-place="World Council"] h2',
            """h2 => [h2, h2.nextElementSibling].map(element => {
                const text = document.createRange();
                text.selectNodeContents(element);
                return text.getBoundingClientRect().toJSON();
            })""",
        )
    assert heading["right"] + 3 <= row["left"] or heading["bottom"] <= row["top"]


def test_a_finished_game_offers_its_review_and_no_page_scrolls_sideways(page, tmp_path):
    game, actions = Game(GameConfig(1), 1), []
    while not game.is_over:
        names = [*map(game.action_name, game.legal_actions())]
        actions.append(next((name for name in names if name in IDLE), names[0]))
        game.step(actions[-1])
    GameRecord.from_actions(game.config, 1, actions, [f"human: {MARKUP}"]).save(tmp_path / "g.json")
    page.set_viewport_size({"width": 1024, "height": 768})
    with served(tmp_path / "g.json") as address:
        for path in ("new", ""):
            page.goto(address + path)
            assert not sideways_scrolling(page)
        with page.expect_popup() as opened:
            page.click("#review")
        review = opened.value
        review.set_default_timeout(600_000)
        review.click("#remarks button")
        assert "Better: " in review.text_content("#pointers")
        assert not review.locator("img").count()
