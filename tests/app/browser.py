"""A page in headless Chromium. A test that asks for it is skipped where there is none."""

import shutil

import pytest


@pytest.fixture
def page():
    playwright = pytest.importorskip("playwright.sync_api", reason="needs the dev extra")
    chromium = next(filter(None, map(shutil.which, ("chromium", "chromium-browser"))), None)
    if not chromium:
        pytest.skip("needs Chromium on PATH")
    with playwright.sync_playwright() as driver:
        # Playwright switches off the cache that Back reads from, but players have it.
        browser = driver.chromium.launch(
            executable_path=chromium,
            args=["--disable-gpu"],
            ignore_default_args=["--disable-back-forward-cache"],
        )
        page = browser.new_context(viewport={"width": 1366, "height": 650}).new_page()
        page.set_default_timeout(600_000)  # A first hint may have to compile its agent.
        yield page
        browser.close()


def sideways_scrolling(page):
    """The parts of a page that are wider than their room, and so scroll sideways."""
    return page.evaluate(
        """[...document.querySelectorAll("*")]
            .filter((part) => part.scrollWidth > part.clientWidth + 1)
            .filter((part) => !part.parentNode.tagName
                || /auto|scroll/.test(getComputedStyle(part).overflowX))
            .map((part) => `${part.tagName}#${part.id}`)"""
    )
