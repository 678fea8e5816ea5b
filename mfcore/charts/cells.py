"""Tables of coloured cells that can be clicked. Cell (column, row) lies at that x and y."""

from typing import Any

from plotly.colors import hex_to_rgb

# Cells are pale in both themes, so their text is dark in both.
INK = "#14181f"


def tint(colour: str, depth: float) -> str:
    """The colour thinned with white: white at depth 0, itself at 1."""
    return f"rgb{tuple(round(255 + depth * (part - 255)) for part in hex_to_rgb(colour))}"


def clickable_cells(
    colours: list[list[str | None]], places: list[tuple[int, int]], **labels: Any
) -> list[dict[str, Any]]:
    """Traces for a table of colours, by row, with `labels` on the cells at `places`.

    A heat map's cells can't be selected, so an unseen marker on each of `places` takes the click.
    """
    palette = sorted({colour for row in colours for colour in row if colour})
    last = max(len(palette) - 1, 1)
    table = {
        "type": "heatmap",
        "z": [[colour and palette.index(colour) for colour in row] for row in colours],
        "zmin": 0,
        "zmax": last,
        "colorscale": [[place / last, palette[place % len(palette)]] for place in range(last + 1)],
        "showscale": False,
        "xgap": 3,
        "ygap": 3,
        "hoverinfo": "skip",
    }
    unchanged = {"marker": {"opacity": 0}, "textfont": {"color": INK}}
    markers = {
        "x": [column for column, _ in places],
        "y": [row for _, row in places],
        "mode": "markers+text",
        "marker": {"opacity": 0, "color": INK},
        "selected": unchanged,
        "unselected": unchanged,
        "hoverinfo": "text",
    }
    return [table, markers | labels]
