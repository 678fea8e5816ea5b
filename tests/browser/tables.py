"""Streamlit's tables are drawn on a canvas, so they are clicked by position."""

from tests.browser.driver import settle

_ROW_HEIGHT = 33


def tick_row(page, row):
    """Tick or untick a row of the page's first table, counting from 0."""
    table = page.get_by_test_id("stDataFrame").first.locator(".dvn-scroller")
    table.click(position={"x": 16, "y": _ROW_HEIGHT * (row + 1.5)}, delay=30)
    settle(page)
