"""The backtest as bars: for each period, how many people found something on each list."""

import pandas as pd
import plotly.graph_objects as go

from mfcore.present.backtest import list_names, period_words
from mfcore.present.charts.theme import ACCENT, MUTED, figure

_COLOURS = {"picks": ACCENT, "popular": MUTED, "recent": "#56b4e9", "again": "#8e6bd6"}


def backtest_bars(table: pd.DataFrame) -> go.Figure:
    table, names = table.sort_values("period", ascending=False, kind="stable"), list_names(table)
    labels = table.apply(
        lambda row: period_words(row) if pd.isna(row["start"]) else f"to {row['end']:%d %b %Y}",
        axis=1,
    )
    bars = [
        {
            "type": "bar",
            "x": labels[own.index].str.capitalize()
            if own["start"].isna().all()
            else labels[own.index],
            "y": own["hit_rate"],
            "name": names[str(name)],
            "marker": {"color": _COLOURS[str(name)]},
            "texttemplate": "%{y:.0%}",
            "textposition": "outside",
            "cliponaxis": False,
            "hoverinfo": "skip",
        }
        for name, own in table.groupby("list", sort=False)
    ]
    return figure(
        bars,
        "Period",
        "People with a hit in their top ten",
        height=320,
        xaxis={"type": "category"},
        yaxis={"tickformat": ".0%"},
    )
