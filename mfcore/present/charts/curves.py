"""Learning curves: error against epoch."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import plotly.graph_objects as go

from mfcore.fitting.scoring import Epoch, best_epoch
from mfcore.metrics.metric import Metric
from mfcore.present.charts.theme import MUTED, TRAIN, VALIDATION, chart_text, figure
from mfcore.present.verdict import CONTENDERS

CURVES_HEIGHT = 300
_COLOURS = {"train": TRAIN, "validation": VALIDATION}


@dataclass(frozen=True)
class Ghost:
    """An earlier fit, drawn faintly for comparison."""

    name: str = ""
    history: Sequence[Epoch] = field(default_factory=list)


def curve_points(history: Sequence[Epoch]) -> dict[str, tuple[list[int], list[float]]]:
    """For each part that the epochs were scored on, their numbers and scores."""
    return {
        score: ([epoch.number for epoch in scored], [getattr(epoch, score) for epoch in scored])
        for score in _COLOURS
        if (scored := [epoch for epoch in history if getattr(epoch, score) is not None])
    }


def learning_curves(
    history: Sequence[Epoch],
    metric: Metric,
    epochs: int,
    guides: dict[str, float],
    ghost: Ghost | None = None,
) -> go.Figure:
    """`guides` are those of `Scores`. The axis runs to `epochs`."""
    points = curve_points(history)
    traces: list[dict[str, Any]] = []
    for score, (x, y) in points.items():
        name, colour = score.capitalize(), _COLOURS[score]
        mode = "lines+markers" if epochs <= 10 or len(x) == 1 else "lines"
        line = {"color": colour, "width": 2.5}
        traces.append({"x": x, "y": y, "name": name, "mode": mode, "line": line})
    if history and (best := best_epoch(history)).loss is not None:
        traces.append(_best_marker(best))
    if ghost:
        traces += _ghost_traces(ghost)
    levels = {CONTENDERS[name]: level for name, level in guides.items()}
    return figure(
        traces,
        "Epoch",
        metric.axis_title,
        height=CURVES_HEIGHT,
        margin={"r": 62},
        hovermode="x unified",
        showlegend=True,
        xaxis={"range": [0.5, epochs + 0.5], "dtick": 1 if epochs <= 10 else None},
        yaxis={"hoverformat": ".4f"},
        shapes=[_guide_line(level) for level in levels.values()],
        annotations=_guide_labels(levels, [y for trace in traces for y in trace["y"]]),
    )


def loss_curve(history: Sequence[Epoch], epochs: int) -> go.Figure:
    x, y = [epoch.number for epoch in history], [epoch.training_loss for epoch in history]
    trace = {"x": x, "y": y, "name": "Training loss", "line": {"color": TRAIN, "width": 2.5}}
    axis = {"range": [0.5, epochs + 0.5]}
    return figure([trace], "Epoch", "Training loss", height=CURVES_HEIGHT, xaxis=axis)


def _best_marker(best: Epoch) -> dict[str, Any]:
    return {
        "x": [best.number],
        "y": [best.validation],
        "name": f"Best epoch ({best.number})",
        "mode": "markers",
        "marker": {"symbol": "star", "size": 16, "color": VALIDATION},
        "hoverinfo": "skip",
    }


def _ghost_traces(ghost: Ghost) -> list[dict[str, Any]]:
    return [
        {
            "x": x,
            "y": y,
            "name": chart_text(ghost.name),
            "mode": "lines",
            "line": {"color": _COLOURS[score], "dash": "dot", "width": 2},
            "opacity": 0.4,
            "legendgroup": "ghost",
            "showlegend": score != "train",
            "hoverinfo": "skip",
        }
        for score, (x, y) in curve_points(ghost.history).items()
    ]


def _guide_line(level: float) -> dict[str, Any]:
    line = {"color": MUTED, "dash": "dash", "width": 1.5}
    ends = {"xref": "paper", "x0": 0, "x1": 1, "y0": level, "y1": level}
    return {"type": "line", "layer": "above", "line": line, **ends}


def _guide_labels(levels: dict[str, float], drawn: list[float]) -> list[dict[str, Any]]:
    """In the right margin, clear of the curves. Those of close lines lean apart."""
    heights, everything = list(levels.values()), [*levels.values(), *drawn]
    are_close = len(levels) > 1 and np.ptp(heights) <= 0.15 * np.ptp(everything)
    return [
        {
            "text": "<br>".join(name.rsplit(" ", 1)),
            "showarrow": False,
            "align": "left",
            **{"xref": "paper", "x": 1, "xanchor": "left", "y": level},
            "yshift": are_close * (14 if place == np.argmax(heights) else -14),
        }
        for place, (name, level) in enumerate(levels.items())
    ]
