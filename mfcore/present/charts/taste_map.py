"""The map of the items: near means alike.

On the page it is an ECharts option, which is redrawn in place in a third of Plotly's time, and
whose labels can be clicked. The report, which carries Plotly alone, has a still one.
"""

from typing import Any, NamedTuple

import pandas as pd
import plotly.graph_objects as go

from mfcore.present.charts.theme import (
    CATEGORIES,
    CHOSEN,
    CLICKABLE,
    INK,
    MUTED,
    chart_text,
    figure,
)
from mfcore.recommend.taste_map import OTHER_GENRE, TasteMap
from mfcore.text import clipped

MAP_HEIGHT = 470
_MEANING = "Nearby items appeal to the same people"
_EDGE = 1.07  # the points run from -1 to 1
_LANDMARKS = 8
_LABEL_LETTERS = 26
type Box = tuple[float, float, float]  # about where a label starts and ends, and its level
_REGION_COLOUR = "rgba(45, 55, 72, 0.88)"
_STAR = "path://M50 0L62 35H100L69 58L81 95L50 72L19 95L31 58L0 35H38Z"
_MARKS = {
    "likes": ("Their favourites", "diamond", 14, "#f0e442"),
    "picks": ("Their top picks", _STAR, 18, "#ff3d6e"),
    "found": ("Found", "circle", 14, "#ffffff"),
}


class Dots(NamedTuple):
    genre: str
    colour: str
    points: pd.DataFrame  # with their size


def by_genre(taste_map: TasteMap) -> list[Dots]:
    """The commonest first."""
    points = taste_map.points
    points = points.assign(size=(5 + 11 * (points["count"] / points["count"].max()) ** 0.6).round())
    genres = sorted(points["genre"].value_counts().index, key=lambda genre: genre == OTHER_GENRE)
    return [
        Dots(
            genre,
            MUTED if genre == OTHER_GENRE and len(genres) > 1 else colour,
            points[points["genre"] == genre],
        )
        for genre, colour in zip(genres, CATEGORIES, strict=False)
    ]


def landmarks(points: pd.DataFrame, regions: pd.DataFrame, first: int = 0) -> pd.DataFrame:
    """The first points, in order, whose labels would run into no other.

    So many of the `first` may lie on a region's name, which then gives way.
    """
    taken: dict[int, Box] = {}
    named = [_box(x, y, clipped(name, _LABEL_LETTERS + 4)) for x, y, name in regions.to_numpy()]
    for place, (x, y, title) in enumerate(points[["x", "y", "title"]].to_numpy()[:300]):
        left, right, level = own = _box(x, y + 0.08, clipped(title, _LABEL_LETTERS))
        others = [*taken.values(), *named * (place >= first)]
        if all(left > at[1] or right < at[0] or abs(level - at[2]) > 0.15 for at in others):
            taken[place] = own
            if len(taken) == _LANDMARKS:
                break
    return points.iloc[list(taken)]


def _box(x: float, y: float, text: str) -> Box:
    width = 0.06 + sum(0.026 if each.islower() or each == " " else 0.033 for each in text)
    left = x - width * {"left": 0, "center": 0.5, "right": 1}[_lean(x)]
    return left, left + width, y


def live_map(
    taste_map: TasteMap, marks: dict[str, pd.DataFrame], focus: pd.DataFrame
) -> tuple[dict[str, Any], list[list[int]]]:
    """The option, and the item rows of each of its series.

    `marks` may have located points for "likes", "picks" and "found". `focus` gets a ring.
    """
    groups = by_genre(taste_map)
    layers: list[tuple[pd.DataFrame, dict[str, Any]]] = [
        (points, {"name": genre, "color": colour, "itemStyle": {"opacity": 0.35 if marks else 0.7}})
        for genre, colour, points in groups
    ]
    layers.append((focus, {"symbolSize": 24, "itemStyle": CHOSEN, "silent": True}))
    outline = {"borderColor": INK, "borderWidth": 1.5, "opacity": 1}
    for kind, (name, symbol, size, colour) in _MARKS.items():
        look = {"name": name, "symbol": symbol, "symbolSize": size, "color": colour}
        layers.append((marks.get(kind, focus[:0]), look | {"itemStyle": outline}))
    first = [focus, *(marks[kind] for kind in ("found", "picks") if kind in marks)]
    labelled = landmarks(pd.concat([*first, taste_map.points]), taste_map.regions, len(focus))
    layers.append((labelled, _labels(labelled)))
    named = [dots.genre for dots in groups if taste_map.points["genres"].any()]
    axis = {"type": "value", "min": -_EDGE, "max": _EDGE, "show": False}
    option = {
        "series": [
            *(_series(points) | look for points, look in layers),
            _region_names(taste_map.regions),
        ],
        "xAxis": axis,
        "yAxis": axis,
        "grid": {"left": 5, "right": 5, "top": 45, "bottom": 25},
        "legend": {
            "type": "scroll",
            "top": 0,
            "left": 0,
            "itemWidth": 12,
            "itemGap": 10,
            "data": [_MARKS[kind][0] for kind in marks] + named,
        },
        "title": {
            "text": _MEANING,
            "left": "center",
            "bottom": 0,
            "textStyle": {"fontSize": 13, "fontWeight": "normal"},
        },
        "tooltip": {"formatter": "<b>{@[2]}</b><br>{@[3]}", "confine": True},
        "dataZoom": [
            {"type": "inside", f"{side}AxisIndex": 0, "filterMode": "none"} for side in "xy"
        ],
        "animation": False,
    }
    return option, [points.index.tolist() for points, _ in layers]


def _series(points: pd.DataFrame) -> dict[str, Any]:
    items = [{"value": values} for values in _values(points)]
    if "size" in points:
        items = [item | {"symbolSize": n} for item, n in zip(items, points["size"], strict=True)]
    return {"type": "scatter", "data": items, **CLICKABLE}


def _labels(points: pd.DataFrame) -> dict[str, Any]:
    # As a value and not as a formatter, so that no title is taken for a template.
    items = [
        {"value": [*values, clipped(values[2], _LABEL_LETTERS)], "label": {"align": _lean(x)}}
        for values, x in zip(_values(points), points["x"], strict=True)
    ]
    return {
        "data": items,
        "encode": {"x": 0, "y": 1, "label": 4},
        "symbolSize": 8,
        "color": "transparent",
        "itemStyle": {"opacity": 1},
        "label": {"show": True, "position": "top", "distance": 8, "padding": 2, "color": INK}
        | {"backgroundColor": "rgba(255, 255, 255, 0.8)", "borderRadius": 3, "fontSize": 12},
        "labelLayout": {"hideOverlap": True},
    }


def _region_names(regions: pd.DataFrame) -> dict[str, Any]:
    items = [
        {"value": [x, y, clipped(name, _LABEL_LETTERS + 4)], "label": {"align": _lean(x)}}
        for x, y, name in regions.itertuples(index=False)
    ]
    return {
        "type": "scatter",
        "data": items,
        "encode": {"x": 0, "y": 1, "label": 2},
        "symbolSize": 1,
        "silent": True,
        "itemStyle": {"opacity": 1},
        "label": {"show": True, "padding": [3, 6], "color": "#fff", "fontWeight": "bold"}
        | {"backgroundColor": _REGION_COLOUR, "borderRadius": 4, "fontSize": 13},
        "labelLayout": {"hideOverlap": True},
    }


def _values(points: pd.DataFrame) -> list[list[Any]]:
    """Each point's x, y, title and description."""
    columns = (points[name].tolist() for name in ("x", "y", "title", "genres", "count"))
    return [
        [round(x, 4), round(y, 4), title, f"{genres}{' · ' * bool(genres)}from {count:,} people"]
        for x, y, title, genres, count in zip(*columns, strict=True)
    ]


def _lean(x: float) -> str:
    """Labels near an edge lean inwards, so that they are not cut off."""
    return "left" if x < -0.55 else "right" if x > 0.55 else "center"


def still_map(taste_map: TasteMap) -> go.Figure:
    groups = by_genre(taste_map)
    traces = [
        {
            "x": points["x"].to_numpy(),
            "y": points["y"].to_numpy(),
            "hovertext": [
                f"<b>{chart_text(title)}</b><br>{chart_text(description)}"
                for _, _, title, description in _values(points)
            ],
            "hoverinfo": "text",
            "name": chart_text(genre),
            "mode": "markers",
            "marker": {"size": points["size"], "color": colour, "line": {"width": 0}},
        }
        for genre, colour, points in groups
    ]
    labels = [
        {
            "x": x,
            "y": y,
            "text": chart_text(clipped(title, _LABEL_LETTERS)),
            "showarrow": False,
            "xanchor": _lean(x),
            "yanchor": "bottom",
            "yshift": 7,
            "font": {"size": 12, "color": INK},
            "bgcolor": "rgba(255, 255, 255, 0.8)",
        }
        for x, y, title, _ in _values(landmarks(taste_map.points, taste_map.regions))
    ]
    labels += [
        {
            "x": x,
            "y": y,
            "text": f"<b>{chart_text(clipped(name, _LABEL_LETTERS + 4))}</b>",
            "showarrow": False,
            "xanchor": _lean(x),
            "font": {"size": 12, "color": "#fff"},
            "bgcolor": _REGION_COLOUR,
        }
        for x, y, name in taste_map.regions.itertuples(index=False)
    ]
    axis = {"range": [-_EDGE, _EDGE], "showticklabels": False, "showgrid": False, "zeroline": False}
    return figure(
        traces,
        _MEANING,
        "",
        height=MAP_HEIGHT,
        margin={"l": 5, "r": 5, "t": 62, "b": 30},
        xaxis=axis,
        yaxis=axis,
        annotations=labels,
        hovermode="closest",
        showlegend=bool(taste_map.points["genres"].any()),
        legend={"itemsizing": "constant", "font": {"size": 12}, "y": 1.05},
    )
