"""The How it works page's pictures: the two thin tables with their product, tastes, and error.

Plotly draws a changed chart from scratch, and three of those can't follow Play. So the map and
the curve are ECharts options, which Streamlit updates in place.
"""

from typing import Any

import numpy as np
import plotly.graph_objects as go

from mfcore.arrays import Array
from mfcore.charts.cells import STILL_AXIS, cell_labels, coloured_cells, tint
from mfcore.charts.theme import ACCENT, CATEGORIES, INK, TRAIN, figure
from mfcore.fitting.lesson import FILMS, GAP, PEOPLE, SCALE, Lesson

PERSON_COLOUR, FILM_COLOUR = CATEGORIES[7], CATEGORIES[6]
_OUTLINE = CATEGORIES[5]
_TASTES = ("Taste 1", "Taste 2")
# The thin tables lie left of and above the ratings, whose first cell is at (0, 0).
_THIN_PLACES = (-2.3, -1.3)


def number(value: float, digits: int = 2) -> str:
    return f"{value:z.{digits}f}".replace("-", "−")


def cell_texts(lesson: Lesson) -> list[list[str]]:
    """By person: a rating above its prediction, or a gap's prediction."""

    def text(stars: int, predicted: float) -> str:
        if stars != GAP:
            return f"<b>{stars}★</b><br><span style='font-size:11px'>{number(predicted, 1)}</span>"
        return number(predicted, 1) if lesson.epoch else "?"

    return [list(map(text, *rows)) for rows in zip(lesson.stars, lesson.product, strict=True)]


def tables(lesson: Lesson, person: int, film: int) -> go.Figure:
    factors, first = lesson.factors, _THIN_PLACES[0]
    colours = [
        list(map(_cell_colour, *rows)) for rows in zip(lesson.stars, lesson.product, strict=True)
    ]
    places = [(column, row) for row, column in np.ndindex(lesson.stars.shape)]
    labels = cell_labels(
        places,
        text=[text for row in cell_texts(lesson) for text in row],
        hovertext=[f"{PEOPLE[row]}, {FILMS[column]}" for column, row in places],
        textfont={"color": INK, "size": 14},
    )
    traces = [
        *_thin_table(factors.user_factors, PERSON_COLOUR, first, 0),
        *_thin_table(factors.item_factors.T, FILM_COLOUR, 0, first),
        coloured_cells(colours),
        labels,
    ]
    return figure(
        traces,
        "",
        "",
        height=440,
        margin={"t": 48, "b": 0, "l": 52, "r": 0},
        showlegend=False,
        hoverdistance=40,
        xaxis=_axis(FILMS) | {"side": "top", "range": [first - 0.55, len(FILMS) - 0.45]},
        yaxis=_axis(PEOPLE) | {"range": [len(PEOPLE) - 0.45, first - 0.55]},
        shapes=[
            _outline((film, film), (person, person)),
            _outline(_THIN_PLACES, (person, person)),
            _outline((film, film), _THIN_PLACES),
        ],
    )


def _cell_colour(stars: int, predicted: float) -> str:
    colour, value = (ACCENT, predicted) if stars == GAP else (TRAIN, stars)
    return tint(colour, 0.06 + 0.56 * float(np.clip(value / SCALE.high, 0, 1)))


def _thin_table(values: Array, colour: str, left: float, top: float) -> list[dict[str, Any]]:
    depths = 0.1 + 0.55 * np.minimum(np.abs(values) / 2.5, 1)
    return [
        coloured_cells([[tint(colour, depth) for depth in row] for row in depths], x0=left, y0=top),
        cell_labels(
            [(left + column, top + row) for row, column in np.ndindex(values.shape)],
            text=[number(value) for value in values.flat],
            hoverinfo="skip",
        ),
    ]


def _axis(names: tuple[str, ...]) -> dict[str, Any]:
    return {
        "tickvals": [*_THIN_PLACES, *range(len(names))],
        "ticktext": [name.replace(" ", "<br>") for name in (*_TASTES, *names)]
        if names is FILMS
        else [*_TASTES, *names],
        "tickangle": 0,
        **STILL_AXIS,
    }


def _outline(columns: tuple[float, float], rows: tuple[float, float]) -> dict[str, Any]:
    edges = {"x0": columns[0] - 0.5, "x1": columns[1] + 0.5, "y0": rows[0] - 0.5}
    return edges | {"y1": rows[1] + 0.5, "line": {"color": _OUTLINE, "width": 2.5}}


def taste_map(lesson: Lesson, person: int, film: int) -> dict[str, Any]:
    """The two thin tables as points, with a line to each of the selected pair."""
    people, films = lesson.factors.user_factors, lesson.factors.item_factors
    series = []
    for side, names, tastes, chosen, colour, symbol, position in (
        ("People", PEOPLE, people, person, PERSON_COLOUR, "circle", "top"),
        ("Films", FILMS, films, film, FILM_COLOUR, "rect", "bottom"),
    ):
        points = tastes.tolist()
        dots = {
            "type": "scatter",
            "name": side,
            "data": [{"name": n, "value": p} for n, p in zip(names, points, strict=True)],
            "symbol": symbol,
            "symbolSize": 12,
            "label": {"show": True, "formatter": "{b}", "position": position},
            "labelLayout": {"moveOverlap": "shiftY"},
        }
        line = {"type": "line", "data": [[0, 0], points[chosen]], "showSymbol": False}
        series += [dots | {"color": colour}, line | {"color": colour}]
    everything = np.vstack([people, films, [[0, 0], [2, 2]]])
    # In halves, so that the axes hold still while the points move.
    low = np.floor(2 * everything.min(axis=0) - 0.2) / 2
    high = np.ceil(2 * everything.max(axis=0) + 0.4) / 2
    x_axis, y_axis = (
        {"name": name, "min": least, "max": most}
        for name, least, most in zip(_TASTES, low.tolist(), high.tolist(), strict=True)
    )
    return _echart(series, x_axis, y_axis) | {"legend": {"top": 0, "data": ["People", "Films"]}}


def error_curve(lesson: Lesson) -> dict[str, Any]:
    points = list(enumerate(lesson.errors))
    curve = {"type": "line", "data": points, "color": TRAIN, "showSymbol": lesson.epoch < 20}
    epochs = {"name": "Epoch", "max": 50 * (1 + lesson.epoch // 50)}
    return _echart([curve], epochs, {"name": "RMSE on the known ratings"})


def _echart(
    series: list[dict[str, Any]], x_axis: dict[str, Any], y_axis: dict[str, Any]
) -> dict[str, Any]:
    shared = {"type": "value", "nameLocation": "middle", "nameGap": 28}
    return {
        "series": series,
        "xAxis": shared | x_axis,
        "yAxis": shared | y_axis,
        "grid": {"left": 10, "right": 20, "top": 30, "bottom": 10},
        "animation": False,
    }
