"""Several runs in one chart. A run has the same colour in each."""

from typing import Any

import plotly.graph_objects as go

from mfcore.evaluation.comparison import Standing
from mfcore.fitting.scoring import Epoch, best_epoch
from mfcore.metrics.metric import Metric
from mfcore.present.charts.curves import curve_points
from mfcore.present.charts.theme import CATEGORIES, MUTED, chart_text, figure
from mfcore.text import shortened

_DASHES = {"validation": "solid", "train": "dot"}
_NAME_LENGTH = 32


def overlaid_curves(
    histories: dict[int, list[Epoch]],
    names: dict[int, str],
    metric: Metric,
    with_train: bool,
    by_time: bool,
) -> go.Figure:
    """Validation curves are solid, with a star on the best epoch; train curves are dotted."""
    traces: list[dict[str, Any]] = []
    for (run_id, name), colour in zip(names.items(), CATEGORIES, strict=False):
        history = histories[run_id]
        places = {e.number: e.seconds if by_time else e.number for e in history}
        points = curve_points(history)
        if len(points) > 1 and not with_train:
            del points["train"]
        shared = {"name": _short(name), "legendgroup": str(run_id)}
        for score, (numbers, values) in points.items():
            line = {
                "x": [places[number] for number in numbers],
                "y": values,
                "mode": "lines" if len(values) > 1 else "markers",
                "line": {"color": colour, "width": 2.5, "dash": _DASHES[score]},
                "showlegend": score != "train" or len(points) == 1,
            }
            traces.append(shared | line)
        if history and (best := best_epoch(history)).loss is not None:
            star = {
                "x": [places[best.number]],
                "y": [best.validation],
                "mode": "markers",
                "marker": {"symbol": "star", "size": 14, "color": colour},
                "showlegend": False,
            }
            traces.append(shared | star)
    return figure(
        traces,
        "Seconds of training" if by_time else "Epoch",
        metric.axis_title,
        showlegend=True,
        yaxis={"hoverformat": ".4f"},
    )


def gaps_to_leader(ranked: list[Standing], names: dict[int, str], measure: str) -> go.Figure:
    """A whisker that crosses zero is a difference that could be noise."""
    colours = dict(zip(names, CATEGORIES, strict=False))
    verdicts = [
        "the best",
        *("clearly behind" if each.is_real else "could be noise" for each in ranked[1:]),
    ]
    traces = [
        {
            "x": [standing.behind],
            "y": [place],
            "mode": "markers",
            "marker": {"color": colours[standing.run_id], "size": 12},
            "error_x": {
                "array": [standing.margin],
                "color": colours[standing.run_id],
                "visible": place > 0,
            },
            "hovertext": f"Behind by {standing.behind:.4f} ± {standing.margin:.4f}",
            "hoverinfo": "text",
        }
        for place, standing in enumerate(ranked)
    ]
    labels = [
        f"<b>{_short(names[standing.run_id])}</b><br>{standing.score:.4f}, {verdict}"
        for standing, verdict in zip(ranked, verdicts, strict=True)
    ]
    longest = min(max(len(names[standing.run_id]) for standing in ranked), _NAME_LENGTH)
    return figure(
        traces,
        f"{measure} behind the best",
        "",
        height=70 + 48 * len(ranked),
        margin={"t": 0, "l": max(140, 7 * longest)},
        showlegend=False,
        xaxis={"zeroline": True, "zerolinecolor": MUTED, "fixedrange": True},
        yaxis={
            "tickvals": list(range(len(ranked))),
            "ticktext": labels,
            "range": [len(ranked) - 0.5, -0.5],
            "zeroline": False,
            "fixedrange": True,
        },
    )


def _short(name: str) -> str:
    return chart_text(shortened(name, _NAME_LENGTH))
