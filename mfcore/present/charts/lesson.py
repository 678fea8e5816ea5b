"""The How it works page's pictures: the two thin tables with their product, tastes, and error."""

from typing import Any

import numpy as np

from mfcore.fitting.lesson import FILMS, GAP, PEOPLE, SCALE, Lesson
from mfcore.numerics.arrays import Array
from mfcore.present.charts.cells import Table, Tile, cell_axis, cell_chart, tint
from mfcore.present.charts.theme import ACCENT, CATEGORIES, TRAIN

PERSON_COLOUR, FILM_COLOUR = CATEGORIES[7], CATEGORIES[6]
_TASTES = ("Taste 1", "Taste 2")
RATINGS_SERIES = 2
_SMALLEST = np.array([400, 250])  # the map's plot, in pixels


def number(value: float, digits: int = 2) -> str:
    return f"{value:z.{digits}f}".replace("-", "−")


def cell_texts(lesson: Lesson) -> list[list[str]]:
    """By person: a rating above its prediction, or a gap's prediction, kept within the scale."""

    def text(stars: int, predicted: float) -> str:
        if stars != GAP:
            return f"{{b|{stars}★}}\n{{s|{number(predicted, 1)}}}"
        product, within = number(predicted, 1), number(np.clip(predicted, *SCALE), 1)
        if not lesson.epoch:
            return "?"
        return product if product == within else f"{within}\n{{s|sum {product}}}"

    return [
        list(map(text, *rows, strict=True))
        for rows in zip(lesson.stars, lesson.product, strict=True)
    ]


def tables(lesson: Lesson, person: int, film: int) -> dict[str, Any]:
    """The thin tables lie left of and above the ratings, which are given in reading order."""
    texts, factors = cell_texts(lesson), lesson.factors
    ratings = [
        Tile(
            column,
            row,
            _cell_colour(int(lesson.stars[row, column]), predicted),
            texts[row][column],
            f"{PEOPLE[row]}, {FILMS[column]}",
            (row, column) == (person, film),
        )
        for (row, column), predicted in np.ndenumerate(lesson.product)
    ]
    people = _thin_table(factors.user_factors, PERSON_COLOUR, PEOPLE, person)
    films = _thin_table(factors.item_factors, FILM_COLOUR, FILMS, film)
    left, right = {"left": "12%", "width": "21%"}, {"left": "36%", "right": 2}
    top, bottom = {"top": 44, "height": 90}, {"top": 148, "bottom": 2}

    def across(names: tuple[str, ...], **options: Any) -> dict[str, Any]:
        return cell_axis([name.replace(" ", "\n") for name in names], position="top", **options)

    def down(names: tuple[str, ...], **options: Any) -> dict[str, Any]:
        return cell_axis(names, inverse=True, **options)

    turned = [tile._replace(column=tile.row, row=tile.column) for tile in films]
    parts = [
        Table(people, left | bottom, cell_axis(_TASTES, position="top"), down(PEOPLE)),
        Table(turned, right | top, across(FILMS), down(_TASTES)),
        Table(ratings, right | bottom, across(FILMS, show=False), down(PEOPLE, show=False)),
    ]
    return cell_chart(parts, font_size=14)


def _cell_colour(stars: int, predicted: float) -> str:
    colour, value = (ACCENT, predicted) if stars == GAP else (TRAIN, stars)
    return tint(colour, 0.06 + 0.56 * float(np.clip(value / SCALE.high, 0, 1)))


def _thin_table(tastes: Array, colour: str, names: tuple[str, ...], chosen: int) -> list[Tile]:
    return [
        Tile(
            taste,
            row,
            tint(colour, 0.1 + 0.55 * min(abs(value) / 2.5, 1)),
            number(value),
            f"{names[row]}, {_TASTES[taste].lower()}",
            row == chosen,
        )
        for (row, taste), value in np.ndenumerate(tastes)
    ]


def taste_map(lesson: Lesson, person: int, film: int) -> dict[str, Any]:
    """The two thin tables as points, with a line to each of the selected pair."""
    people, films = lesson.factors.user_factors, lesson.factors.item_factors
    everything = np.vstack([people, films, [[0, 0], [2, 2]]])
    # In halves, so that the axes hold still while the points move.
    low = np.floor(2 * everything.min(axis=0) - 0.6) / 2
    high = np.ceil(2 * everything.max(axis=0) + 0.6) / 2
    offsets = label_offsets((everything[:-2] - low) / (high - low), [*PEOPLE, *FILMS])
    series = []
    for side, names, tastes, chosen, colour, symbol in (
        ("People", PEOPLE, people, person, PERSON_COLOUR, "circle"),
        ("Films", FILMS, films, film, FILM_COLOUR, "rect"),
    ):
        points = tastes.tolist()
        dots = {
            "type": "scatter",
            "name": side,
            "data": [
                {"name": n, "value": p, "label": {"offset": offsets[n]}}
                for n, p in zip(names, points, strict=True)
            ],
            "symbol": symbol,
            "symbolSize": 12,
            "label": {
                "show": True,
                "formatter": "{b}",
                "position": "top",
                "distance": -6,
                "verticalAlign": "middle",
            },
        }
        line = {"type": "line", "data": [[0, 0], points[chosen]], "showSymbol": False}
        series += [dots | {"color": colour}, line | {"color": colour}]
    x_axis, y_axis = (
        {"name": name, "min": least, "max": most}
        for name, least, most in zip(_TASTES, low.tolist(), high.tolist(), strict=True)
    )
    return _echart(series, x_axis, y_axis) | {"legend": {"top": 0, "data": ["People", "Films"]}}


def label_offsets(places: Array, names: list[str]) -> dict[str, list[float]]:
    """In pixels, each to the nearest spot that is clear of dots and other labels.

    `places` run from 0 to 1. On a chart larger than the smallest, labels only move further apart.
    """
    dots = places * _SMALLEST * [1, -1] + [0, _SMALLEST[1]]
    boxes = np.c_[dots, np.full(dots.shape, 6.0)]  # middles, and half sizes
    offsets = {}
    for dot, name in zip(dots, names, strict=True):
        half = np.array([3.7 * len(name) + 1, 7.5])
        steps = np.array([(x * (half[0] + 7), y * 5) for y in range(-24, 25) for x in (0, 1, -1)])
        steps = steps[np.argsort(np.abs(steps[:, 1]) + 16 * (steps[:, 0] != 0), kind="stable")]
        spots = dot + steps
        hits = (np.abs(spots[:, None] - boxes[:, :2]) < half + boxes[:, 2:]).all(axis=2).sum(axis=1)
        best = np.argmin(2 * hits + ((spots < half) | (spots > _SMALLEST - half)).any(axis=1))
        boxes, offsets[name] = np.vstack([boxes, [*spots[best], *half]]), steps[best].tolist()
    return offsets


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
