"""Uploading on the Data page, as a visitor would."""

from pathlib import Path

from playwright.sync_api import expect

from tests.browser.driver import settle


def drop(page, *paths, box="ratings"):
    """Put files in the "ratings", "items", "users" or "test" box, and wait until it has them."""
    boxes = page.locator(f'[class*="st-key-{box}-upload"]')
    used = next(name for name in boxes.get_attribute("class").split() if name.startswith("st-key"))
    boxes.locator("input[type=file]").set_input_files([str(path) for path in paths])
    expect(page.locator(f".{used}")).to_have_count(0)  # an empty box takes its place
    settle(page)


def upload(page, ratings, *side_files):
    """On the Data page: upload ratings, and wait until they are the current data set."""
    drop(page, ratings, *side_files)
    expect(page.get_by_role("heading", name=Path(ratings).name, exact=True)).to_be_visible()
    settle(page)
