"""Tables of coloured cells that can be clicked, as parts of an ECharts option.

They change many times a second, and Streamlit updates ECharts in place but draws Plotly afresh.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

from plotly.colors import hex_to_rgb

from mfcore.present.charts.theme import CHOSEN, CLICKABLE, INK


class Tile(NamedTuple):
    """Its text is a template, so it is never a user's. {b|…} is bold, and {s|…} small."""

    column: int
    row: int
    colour: str
    text: str
    tip: str = ""
    is_outlined: bool = False


class Table(NamedTuple):
    tiles: list[Tile]
    place: dict[str, Any]  # an ECharts grid
    across: dict[str, Any]  # its axes
    down: dict[str, Any]


def tint(colour: str, depth: float) -> str:
    """The colour thinned with white: white at depth 0, itself at 1."""
    return "#" + bytes(round(255 + depth * (part - 255)) for part in hex_to_rgb(colour)).hex()


def cell_axis(names: Sequence[str], **options: Any) -> dict[str, Any]:
    unseen = {"show": False}
    plain = {"axisLine": unseen, "axisTick": unseen, "splitLine": unseen}
    return {"type": "category", "data": names, "axisLabel": {"interval": 0}} | plain | options


def cell_chart(tables: list[Table], font_size: int) -> dict[str, Any]:
    """Table n is series n, whose places are those of its tiles."""
    styles = {"b": {"fontWeight": "bold", "fontSize": font_size}, "s": {"fontSize": font_size - 3}}
    label = {"show": True, "color": INK, "fontSize": font_size, "rich": styles, "lineHeight": 16}
    cells: list[dict[str, Any]] = [
        {"data": [_drawn(tile) for tile in table.tiles], "label": label, **CLICKABLE}
        for table in tables
    ]
    # On top, or the next cell would paint over them.
    outlines: list[dict[str, Any]] = [
        {
            "data": [_outline(tile) for tile in table.tiles if tile.is_outlined],
            "silent": True,
            "z": 3,
        }
        for table in tables
    ]
    return {
        "series": [
            series | {"type": "heatmap", "xAxisIndex": at, "yAxisIndex": at}
            for layer in (cells, outlines)
            for at, series in enumerate(layer)
        ],
        "grid": [table.place | {"outerBoundsMode": "none"} for table in tables],
        "xAxis": [table.across | {"gridIndex": at} for at, table in enumerate(tables)],
        "yAxis": [table.down | {"gridIndex": at} for at, table in enumerate(tables)],
        "tooltip": {"formatter": "{b}", "confine": True},
        "animation": False,
    }


def _drawn(tile: Tile) -> dict[str, Any]:
    return {
        "value": [tile.column, tile.row, 0],
        "name": tile.tip,
        "label": {"formatter": tile.text},
        "itemStyle": {"color": tile.colour, "borderWidth": 3},
    }


def _outline(tile: Tile) -> dict[str, Any]:
    return {"value": [tile.column, tile.row, 0], "itemStyle": CHOSEN}
