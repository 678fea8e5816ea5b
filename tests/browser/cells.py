"""Reading and clicking the charts that `mfcore.charts.cells` draws."""

from tests.browser.driver import settle


def cell_labels(page):
    """The texts of the first chart's last trace, in reading order."""
    return (
        page.locator(".js-plotly-plot").first.locator(".scatterlayer .trace").last.locator("text")
    )


def click_cell(page, place):
    label = cell_labels(page).nth(place)
    label.hover(force=True)  # Plotly's own layer lies over the text and takes the pointer
    label.click(force=True)
    settle(page)
