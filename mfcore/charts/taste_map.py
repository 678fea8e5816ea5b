"""The map of the items: near means alike."""

from typing import Any

import pandas as pd
import plotly.graph_objects as go

from mfcore.charts.theme import CATEGORIES, MUTED, chart_text, figure
from mfcore.recommend.taste_map import OTHER_GENRE, TasteMap

_LANDMARKS = 12
_LABEL_LETTERS = 26
# How far apart two labels must be, across or up, on a map that runs from -1 to 1.
_LABEL_ROOM = (0.58, 0.18)
_INK = "#14181f"
_MARKS = {
    "likes": {"symbol": "diamond", "size": 11, "color": "#f0e442"},
    "picks": {"symbol": "star", "size": 17, "color": "#ff3d6e"},
    "found": {"symbol": "circle", "size": 18, "color": "#ffffff"},
}


def landmarks(points: pd.DataFrame) -> pd.DataFrame:
    """The first points, in order, whose labels would not run into each other."""
    taken: dict[int, tuple[float, float]] = {}
    across, up = _LABEL_ROOM
    for place, (x, y) in enumerate(points[["x", "y"]].to_numpy().tolist()):
        if all(abs(x - at[0]) > across or abs(y - at[1]) > up for at in taken.values()):
            taken[place] = x, y
            if len(taken) == _LANDMARKS:
                break
    return points.iloc[list(taken)]


def taste_map_figure(
    taste_map: TasteMap, marks: dict[str, tuple[str, pd.DataFrame]] | None = None
) -> go.Figure:
    """`marks` may have "likes", "picks" and "found", each with its name and located points.

    Every point's `customdata` is its item row.
    """
    points, marks = taste_map.points, marks or {}
    sizes = 5 + 11 * (points["count"] / points["count"].max()) ** 0.6
    genres = sorted(points["genre"].value_counts().index, key=lambda genre: genre == OTHER_GENRE)
    traces = []
    for genre, colour in zip(genres, CATEGORIES, strict=False):
        own = points["genre"] == genre
        marker = {
            "size": sizes[own].round(1).to_numpy(),
            "color": MUTED if genre == OTHER_GENRE and len(genres) > 1 else colour,
            "opacity": 0.35 if marks else 0.75,
            "line": {"width": 0},
        }
        traces.append(_trace(points[own], genre, marker) | {"showlegend": len(genres) > 1})
    for kind, (name, marked) in marks.items():
        outline = {"opacity": 1, "line": {"width": 3 if kind == "found" else 1, "color": _INK}}
        traces.append(_trace(marked, name, _MARKS[kind] | outline))
    first = [marks[kind][1] for kind in ("found", "picks") if kind in marks]
    labelled = landmarks(pd.concat([*first, points]))
    axis = {"range": [-1.07, 1.07], "showticklabels": False, "showgrid": False, "zeroline": False}
    return figure(
        traces,
        "Nearby items appeal to the same people",
        "",
        height=470,
        # Margins that fit themselves would have every dot drawn twice.
        margin={"l": 5, "r": 5, "t": 62, "b": 30, "autoexpand": False},
        xaxis=axis | {"automargin": False},
        yaxis=axis | {"automargin": False},
        clickmode="event+select",
        annotations=[_label(*point) for point in labelled[["title", "x", "y"]].to_numpy()],
        hovermode="closest",
        dragmode="zoom",
        modebar={"orientation": "v"},
        legend={
            "itemsizing": "constant",
            "font": {"size": 12},
            "yref": "container",
            "y": 0.98,
            "yanchor": "top",
            "bgcolor": "rgba(0, 0, 0, 0)",
        },
    )


def _trace(points: pd.DataFrame, name: str, marker: dict[str, Any]) -> dict[str, Any]:
    texts = [
        f"<b>{chart_text(title)}</b><br>{chart_text(genres + ' · ' if genres else '')}"
        f"from {count:,} people"
        for title, genres, count in points[["title", "genres", "count"]].to_numpy().tolist()
    ]
    return {
        "x": points["x"].to_numpy(),
        "y": points["y"].to_numpy(),
        "customdata": points.index.tolist(),
        "hovertext": texts,
        "hoverinfo": "text",
        "name": chart_text(name),
        "mode": "markers",
        "marker": marker,
        "selected": {"marker": {"size": 22, "opacity": 1}},
        "unselected": {"marker": {"opacity": marker["opacity"]}},
    }


def _label(title: str, x: float, y: float) -> dict[str, Any]:
    short = title if len(title) <= _LABEL_LETTERS else title[: _LABEL_LETTERS - 1] + "…"
    return {
        "x": x,
        "y": y,
        "text": chart_text(short),
        "showarrow": False,
        # Labels near an edge lean inwards, so that they are not cut off.
        "xanchor": "left" if x < -0.7 else "right" if x > 0.7 else "center",
        "yanchor": "bottom",
        "yshift": 7,
        "font": {"size": 12, "color": _INK},
        "bgcolor": "rgba(255, 255, 255, 0.82)",
    }
