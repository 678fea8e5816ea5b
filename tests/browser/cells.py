"""Reading and clicking the charts that `mfcore.present.charts.cells` draws."""

from tests.browser.driver import settle

_CELLS = """() => {
    const chart = document.querySelector('[data-testid="stEChartsChart"] svg:has(text)');
    const all = (selector) => [...(chart?.querySelectorAll(selector) ?? [])].map((element) => {
        const { x, y, width, height } = element.getBoundingClientRect();
        return { x: x + width / 2, y: y + height / 2, width, height, text: element.textContent };
    });
    const within = (a, b) =>
        Math.abs(a.x - b.x) < b.width / 2 && Math.abs(a.y - b.y) < b.height / 2;
    const texts = all("text");
    return all('path[stroke-width="3"]:not([fill="none"])').map((cell) => ({
        ...cell, text: texts.filter((text) => within(text, cell)).map(({ text }) => text).join(" "),
    }));
}"""


def cells(page):
    """Of the first chart, table by table: each cell's middle and text."""
    return page.evaluate(_CELLS)


def cell_texts(page):
    return [cell["text"] for cell in cells(page)]


def click_cell(page, place):
    cell = cells(page)[place]
    page.mouse.click(cell["x"], cell["y"])
    settle(page)
