"""Charts of a data set."""

import plotly.graph_objects as go

from mfcore.charts.theme import ACCENT, figure
from mfcore.data.profile import Histogram


def histogram(bars: Histogram, x_title: str, y_title: str) -> go.Figure:
    total = sum(bars.values())
    trace = {
        "type": "bar",
        "x": list(bars),
        "y": list(bars.values()),
        "customdata": [height / total for height in bars.values()],
        "marker": {"color": ACCENT},
        "hovertemplate": "%{x}: %{y:,} (%{customdata:.1%})<extra></extra>",
    }
    return figure(
        [trace],
        x_title,
        y_title,
        height=240,
        margin={"t": 10, "r": 20, "b": 72},
        xaxis={"type": "category", "fixedrange": True, "nticks": 11},
        yaxis={"fixedrange": True},
    )
