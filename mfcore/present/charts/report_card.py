"""The charts of the Evaluate page. Each draws one table of a report card."""

from typing import Any

import pandas as pd
import plotly.graph_objects as go

from mfcore.metrics.metric import Metric, Predictions, metrics_of
from mfcore.present.charts.theme import ACCENT, CATEGORIES, MUTED, figure
from mfcore.present.verdict import CONTENDERS

# A mean of fewer ratings than this would mostly show chance.
_ENOUGH = 10
_HEIGHT_EACH = 162


def score_bars(table: pd.DataFrame) -> go.Figure:
    """For each metric of predictions, a bar for each row, with its interval as whiskers.

    They share a figure, since each figure costs the browser a twentieth of a second.
    """
    traces, axes, metrics = [], {}, metrics_of(Predictions)
    for place, metric in enumerate(metrics):
        n, step = place + 1 if place else "", 1 / (len(metrics) - 0.41)
        traces += [each | {"xaxis": f"x{n}", "yaxis": f"y{n}"} for each in _bars(table, metric)]
        reach = [0, 1.2 * (table.get(f"{metric.name}_high", table[metric.name]).max() or 1)]
        domain = [max(1 - (place + 0.59) * step, 0), 1 - place * step]
        title = {"text": f"{metric.label}: {metric.meaning.lower().rstrip('.')}"}
        axes[f"xaxis{n}"] = {"title": title, "range": reach, "anchor": f"y{n}"}
        axes[f"yaxis{n}"] = {"autorange": "reversed", "domain": domain, "anchor": f"x{n}"}
    still = {name: axis | {"automargin": False} for name, axis in axes.items()}
    margin = {"t": 5, "r": 30, "l": 115}
    return figure(
        traces, "", "", height=_HEIGHT_EACH * len(metrics), margin=margin, showlegend=False, **still
    )


def _bars(table: pd.DataFrame, metric: Metric) -> list[dict[str, Any]]:
    """The model's comes first."""
    values = table[metric.name]
    lows, highs = (table.get(f"{metric.name}_{end}", values) for end in ("low", "high"))
    bars = {
        "type": "bar",
        "orientation": "h",
        "x": values,
        "y": table["name"],
        "marker": {"color": [ACCENT] + [MUTED] * (len(table) - 1)},
        "error_x": {
            "array": highs - values,
            "arrayminus": values - lows,
            "color": CATEGORIES[5],
        },
        "hoverinfo": "skip",
    }
    numbers = {
        "x": highs,
        "y": table["name"],
        "text": ["  " + metric.format.format(value) for value in values],
        "mode": "text",
        "textposition": "middle right",
        "cliponaxis": False,
        "hoverinfo": "skip",
    }
    return [bars, numbers]


def average_outcomes(agreement: pd.DataFrame) -> pd.DataFrame:
    """The mean predicted and the mean actual rating in each well-filled band of predictions."""
    sums = agreement.groupby("predicted")[["count", "predicted_sum", "actual_sum"]].sum()
    sums = sums[sums["count"] >= min(_ENOUGH, sums["count"].max())]
    return pd.DataFrame(
        {side: sums[f"{side}_sum"] / sums["count"] for side in ("predicted", "actual")}
    )


def agreement_figure(agreement: pd.DataFrame) -> go.Figure:
    outcomes = average_outcomes(agreement)
    filled = agreement[agreement["count"] > 0]
    ends = [agreement[["predicted", "actual"]].agg(end).agg(end) for end in ("min", "max")]
    largest = min(26, 200 / agreement["actual"].nunique())
    traces: list[dict[str, Any]] = [
        {
            "x": filled["predicted"],
            "y": filled["actual"],
            "customdata": filled["count"],
            "name": "Ratings",
            "mode": "markers",
            "marker": {
                "size": 2 + largest * (filled["count"] / filled["count"].max()) ** 0.5,
                "color": CATEGORIES[4],
                "opacity": 0.6,
                "line": {"width": 0},
            },
            "hovertemplate": "%{customdata:,} ratings of %{y:.3~g}, predicted near %{x:.2f}"
            "<extra></extra>",
        },
        {
            "x": ends,
            "y": ends,
            "name": "Perfect",
            "mode": "lines",
            "line": {"color": MUTED, "dash": "dash", "width": 1},
            "hoverinfo": "skip",
        },
        {
            "x": outcomes["predicted"],
            "y": outcomes["actual"],
            "name": "Their average",
            "mode": "lines+markers",
            "line": {"color": ACCENT, "width": 2.5},
            "hovertemplate": "Predicted %{x:.2f}, given %{y:.2f} on average<extra></extra>",
        },
    ]
    return figure(traces, "Predicted rating", "Actual rating", height=330)


def activity_figure(by_activity: pd.DataFrame, side: str) -> go.Figure:
    """`side` is "user" or "item"."""
    table = by_activity[by_activity["side"] == side]
    bars = [
        {
            "type": "bar",
            "x": table["ratings"],
            "y": table[name],
            "customdata": table["count"],
            "name": CONTENDERS[name],
            "marker": {
                "color": colour,
                "opacity": [1 if n >= _ENOUGH else 0.35 for n in table["count"]],
            },
            "hovertemplate": "RMSE %{y:.3f} on %{customdata:,} ratings",
        }
        for name, colour in (("model", ACCENT), ("biases", MUTED))
    ]
    return figure(
        bars,
        f"Ratings that the {side} had in training",
        "RMSE (lower is better)",
        height=300,
        margin={"b": 62},
        xaxis={"type": "category"},
    )
