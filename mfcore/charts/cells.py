"""Tables of coloured cells that can be clicked. Cell (column, row) lies at that x and y."""

from collections.abc import Sequence
from typing import Any

from plotly.colors import hex_to_rgb

from mfcore.charts.theme import INK

STILL_AXIS = {"fixedrange": True, "showgrid": False, "zeroline": False}


def tint(colour: str, depth: float) -> str:
    """The colour thinned with white: white at depth 0, itself at 1."""
    return "#" + bytes(round(255 + depth * (part - 255)) for part in hex_to_rgb(colour)).hex()


def coloured_cells(colours: list[list[str]], **placing: Any) -> dict[str, Any]:
    """A trace for a table of colours, given by row."""
    palette = sorted({colour for row in colours for colour in row})
    last = max(len(palette) - 1, 1)
    return {
        "type": "heatmap",
        "z": [[palette.index(colour) for colour in row] for row in colours],
        "zmin": 0,
        "zmax": last,
        "colorscale": [[place / last, palette[place % len(palette)]] for place in range(last + 1)],
        "showscale": False,
        "xgap": 3,
        "ygap": 3,
        "hoverinfo": "skip",
        **placing,
    }


def cell_labels(places: Sequence[tuple[float, float]], **labels: Any) -> dict[str, Any]:
    """A trace of text. Heat maps can't be selected, so its unseen markers take the clicks."""
    unchanged = {"marker": {"opacity": 0}, "textfont": {"color": INK}}
    return {
        "x": [column for column, _ in places],
        "y": [row for _, row in places],
        "mode": "markers+text",
        "marker": {"opacity": 0, "color": INK},
        "selected": unchanged,
        "unselected": unchanged,
        "textfont": {"color": INK, "size": 12},
        "hoverinfo": "text",
        **labels,
    }
