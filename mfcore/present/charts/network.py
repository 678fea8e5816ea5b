"""One cell of the lesson's table as the Keras network works it out.

Plain SVG, because Streamlit's Graphviz element takes half a second to redraw.
"""

from typing import NamedTuple

from mfcore.fitting.lesson import FILMS, PEOPLE, Lesson
from mfcore.present.charts.cells import tint
from mfcore.present.charts.lesson import FILM_COLOUR, PERSON_COLOUR, number
from mfcore.present.charts.theme import ACCENT, INK, MUTED

_WIDTH, _HEIGHT = 150, 52  # of a box
_COLUMN, _ROW = 190, 66


class _Box(NamedTuple):
    column: float
    row: float
    title: str
    value: str
    colour: str
    unused: bool = False  # by the plain recipe

    @property
    def left(self) -> float:
        return 2 + self.column * _COLUMN

    @property
    def middle(self) -> float:
        return 2 + self.row * _ROW + _HEIGHT / 2


def network_diagram(lesson: Lesson, person: int, film: int) -> str:
    factors, worked = lesson.factors, lesson.worked(person, film)
    dot = _Box(2, 1.5, "Dot product", number(worked.total), MUTED)
    total = _Box(3, 1.5, "Add", "+", MUTED)
    links = [
        (dot, total),
        (_Box(2, 4, "Mean rating", f"{factors.mean:g}", MUTED, unused=True), total),
        (total, _Box(4, 1.5, "Predicted rating", number(worked.prediction), ACCENT)),
    ]
    for side, names, chosen, tastes, biases, colour, row, bias_row in (
        ("User", PEOPLE, person, worked.person_tastes, factors.user_bias, PERSON_COLOUR, 1, 0),
        ("Item", FILMS, film, worked.film_tastes, factors.item_bias, FILM_COLOUR, 2, 3),
    ):
        digits = " ".join("1" if place == chosen else "0" for place in range(len(names)))
        one_hot = _Box(0, (row + bias_row) / 2, f"{names[chosen]}, one-hot", digits, colour)
        embedding = _Box(1, row, f"{side} embedding", ", ".join(map(number, tastes)), colour)
        bias = _Box(1, bias_row, f"{side} bias", f"{biases[chosen]:g}", colour, unused=True)
        links += [(one_hot, embedding), (embedding, dot), (one_hot, bias), (bias, total)]
    boxes = dict.fromkeys(box for link in links for box in link)
    width, height = 4 * _COLUMN + _WIDTH + 4, 4 * _ROW + _HEIGHT + 4
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width} {height}" '
        f'width="{width}" font-family="sans-serif" font-size="14" text-anchor="middle">'
        + "".join([*(_arrow(*link) for link in links), *map(_drawn, boxes)])
        + "</svg>"
    )


def _drawn(box: _Box) -> str:
    centre = box.left + _WIDTH / 2
    return (
        f'<rect x="{box.left}" y="{box.middle - _HEIGHT / 2}" width="{_WIDTH}" height="{_HEIGHT}" '
        f'rx="10" fill="{tint(box.colour, 0.08 if box.unused else 0.3)}" stroke="{box.colour}" '
        f"{_line_style(box.unused)}/>"
        f'<g fill="{INK}"><text x="{centre}" y="{box.middle - 5}">{box.title}</text>'
        f'<text x="{centre}" y="{box.middle + 15}" font-weight="bold">{box.value}</text></g>'
    )


def _arrow(source: _Box, target: _Box) -> str:
    """Level as far as the target's column, where it bends."""
    bend, tip = target.left - _COLUMN + _WIDTH, target.left - 8
    start, end = source.middle, target.middle
    return (
        f'<path d="M{source.left + _WIDTH},{start} H{bend} C{tip},{start} {bend},{end} {tip},{end}"'
        f' fill="none" stroke="{MUTED}" {_line_style(source.unused or target.unused)}/>'
        f'<path d="M{tip},{end - 4} l8,4 l-8,4 z" fill="{MUTED}"/>'
    )


def _line_style(dashed: bool) -> str:
    return f'stroke-width="1.5" stroke-dasharray="{"5 4" if dashed else "none"}"'
