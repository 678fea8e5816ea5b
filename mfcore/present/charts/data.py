"""Charts of a data set."""

import plotly.graph_objects as go

from mfcore.data.profile import Histogram
from mfcore.present.charts.theme import ACCENT, figure
from mfcore.store.datasets import Dataset


def profile_charts(dataset: Dataset) -> dict[str, go.Figure]:
    """Of the values, the users and the items, each by its alternative text."""
    profile, words = dataset.profile, dataset.feedback.words
    noun = f"{words.noun.capitalize()}s"
    return {
        f"{x_title}: most often {max(bars, key=bars.__getitem__)}": _histogram(
            bars, x_title, y_title
        )
        for bars, x_title, y_title in (
            (profile.values, words.value.capitalize(), noun),
            (profile.users.histogram, f"{noun} per user", "Users"),
            (profile.items.histogram, f"{noun} per item", "Items"),
        )
    }


def _histogram(bars: Histogram, x_title: str, y_title: str) -> go.Figure:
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
