"""One cell of the lesson's table as the Keras network works it out, in Graphviz's language."""

from collections.abc import Iterable

from mfcore.charts.cells import INK, tint
from mfcore.charts.lesson import FILM_COLOUR, PERSON_COLOUR, number
from mfcore.charts.theme import ACCENT, MUTED
from mfcore.fitting.lesson import FILMS, PEOPLE, Lesson


def network_diagram(lesson: Lesson, person: int, film: int, with_numbers: bool = True) -> str:
    def shown(values: Iterable[float]) -> str:
        return "   ".join(number(value) if with_numbers else "…" for value in values)

    factors, product = lesson.factors, shown([lesson.worked(person, film).total])
    lines = []
    for side, names, chosen, tastes, biases, colour in (
        ("User", PEOPLE, person, factors.user_factors, factors.user_bias, PERSON_COLOUR),
        ("Item", FILMS, film, factors.item_factors, factors.item_bias, FILM_COLOUR),
    ):
        one_hot = "  ".join("1" if row == chosen else "0" for row in range(len(names)))
        lines += [
            _node(f"{side}_id", f"{names[chosen]}, one-hot", one_hot, colour),
            _node(f"{side}_tastes", f"{side} embedding", shown(tastes[chosen]), colour),
            _node(f"{side}_bias", f"{side} bias", f"{biases[chosen]:g}", colour, unused=True),
            f"{side}_id -> {side}_tastes -> dot",
            f"{side}_id -> {side}_bias [style=dashed]",
            f"{side}_bias -> total [style=dashed]",
        ]
    lines += [
        _node("dot", "Dot product", product, MUTED),
        _node("mean", "Mean rating", f"{factors.mean:g}", MUTED, unused=True),
        _node("total", "Add", "+", MUTED),
        _node("rating", "Predicted rating", product, ACCENT),
        "dot -> total -> rating",
        "mean -> total [style=dashed]",
        "{rank=same; User_bias -> User_tastes -> Item_tastes -> Item_bias [style=invis]}",
    ]
    return "\n".join(
        [
            "digraph { rankdir=LR; bgcolor=transparent; nodesep=0.15; ranksep=0.45",
            f'node [shape=box, margin="0.2,0.08", fontcolor="{INK}"]',
            'node [fontname="sans-serif", fontsize=12]',
            f'edge [color="{MUTED}", arrowsize=0.7]',
            *lines,
            "}",
        ]
    )


def _node(name: str, title: str, value: str, colour: str, unused: bool = False) -> str:
    style = "rounded,filled,dashed" if unused else "rounded,filled"
    fill = tint(colour, 0.08 if unused else 0.3)
    return (
        f'{name} [label="{title}\\n{value}", style="{style}", color="{colour}", fillcolor="{fill}"]'
    )
