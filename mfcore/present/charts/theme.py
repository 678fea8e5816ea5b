"""The one look of all charts. The colours suit colour-blind readers, on light and dark."""

import html
from typing import Any

import plotly.graph_objects as go

TRAIN = "#2f80d0"
VALIDATION = "#e07b00"
ACCENT = "#009e73"
MUTED = "#858d99"
INK = "#14181f"  # for text on what is pale in both themes
CATEGORIES = [
    *("#2f80d0", "#e07b00", "#009e73", "#cc79a7", "#56b4e9"),
    *("#d5452b", "#b8a400", "#8e6bd6", "#8c6d4f", "#00a8b5"),
]
# For ECharts. A click is reported as a selection, which stays unseen: pages mark their own choice.
CLICKABLE = {"selectedMode": "single", "select": {"itemStyle": {"borderColor": None}}}
CHOSEN = {"color": "transparent", "borderColor": CATEGORIES[5], "borderWidth": 3, "opacity": 1}
PLOTLY_CONFIG = {"displayModeBar": False}


def chart_text(text: object) -> str:
    """Users' text, safe for Plotly, which renders some HTML and expands %{…}."""
    return html.escape(str(text), quote=False).replace("%{", "%&#123;").replace("$", "&#36;")


def figure(traces: list[Any], x_title: str, y_title: str, **layout: Any) -> go.Figure:
    """Traces may be plain dicts. `layout` is merged over the shared settings.

    The margins are fixed: fitting them to the axes would have the browser draw everything twice.
    """
    drawn = go.Figure(
        traces,
        {
            "height": 340,
            "margin": {"l": 64, "r": 10, "t": 30, "b": 48},
            "colorway": CATEGORIES,
            "legend": {"orientation": "h", "x": 0, "y": 1.0, "yanchor": "bottom"},
            "xaxis": {"title": {"text": x_title}, "automargin": False},
            "yaxis": {"title": {"text": y_title}, "automargin": False},
        },
    )
    return drawn.update_layout(layout)
