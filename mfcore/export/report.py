"""The report for stakeholders: one HTML file that needs no network."""

import base64
import hashlib
import json
from collections.abc import Callable
from datetime import date
from functools import cache
from pathlib import PurePath
from typing import Any, NamedTuple

import pandas as pd
import plotly.graph_objects as go
from plotly.offline import get_plotlyjs

from mfcore.charts.curves import curve_points, learning_curves
from mfcore.charts.data import histogram
from mfcore.charts.taste_map import still_map
from mfcore.charts.theme import PLOTLY_CONFIG
from mfcore.data import movielens
from mfcore.data.health import Level, check_health
from mfcore.data.ratings import Kind
from mfcore.data.splits import Parts
from mfcore.evaluation.list_quality import list_quality, lists_headline
from mfcore.evaluation.run_facts import settings_by_label
from mfcore.evaluation.scores import Scores
from mfcore.evaluation.verdict import verdict_of
from mfcore.evaluation.wording import rating_unit
from mfcore.export.examples import examples
from mfcore.export.templating import TEMPLATES
from mfcore.fitting.model import Model
from mfcore.recommend.similar import has_tastes
from mfcore.recommend.taste_map import TasteMap
from mfcore.store.datasets import Dataset
from mfcore.store.runs import Run

_LISTS = (
    "This model's lists",
    "Its predictions alone, sorted",
    "The same list for everyone",
)
_FONT = '-apple-system, "Segoe UI", Roboto, "Helvetica Neue", Arial, sans-serif'
_AXIS = {
    "gridcolor": "#e8ebef",
    "zerolinecolor": "#e8ebef",
    "title": {"standoff": 10, "font": {"size": 12}},
    "ticklabelstandoff": 4,
}
_ON_PAPER = {
    "font": {"family": _FONT, "size": 12, "color": "#39424e"},
    "xaxis": _AXIS | {"showgrid": False},
    "yaxis": _AXIS,
}


class Bar(NamedTuple):
    name: str
    meaning: str
    values: tuple[float | None, ...]  # the first is drawn


def report_html(
    dataset: Dataset,
    run: Run,
    model: Model,
    parts: Parts,
    step: Callable[[float, str], None] = lambda share, text: None,
) -> str:
    has_stars, scores = dataset.kind is Kind.RATINGS, run.scores or Scores()
    step(0.3, "Drawing the charts")
    figures = _figures(dataset, model, scores)
    step(0.7, "Scoring the lists")
    held_out = parts.test or parts.validation
    lists = list_quality(model, held_out) if held_out else pd.DataFrame()
    return TEMPLATES.get_template("report.html").render(
        dataset=dataset,
        run=run,
        font=_FONT,
        today=date.today(),
        has_stars=has_stars,
        unit=rating_unit(dataset.scale),
        scores=scores,
        verdict=verdict_of(run.config, model.history, scores, dataset.scale),
        warnings=_warnings(dataset),
        error_bars=_error_bars(scores),
        list_bars=_list_bars(lists),
        lists_headline=lists_headline(lists),
        shares={name: len(getattr(parts, name) or ()) for name in ("train", "validation", "test")},
        examples=examples(model),
        settings=settings_by_label(run.config, run.split, dataset.kind),
        credit=_credit(dataset),
        figures={name: _on_paper(figure) for name, figure in figures.items()},
        chart_config=PLOTLY_CONFIG | {"responsive": True},
        scripts=_scripts(),
    )


def _figures(dataset: Dataset, model: Model, scores: Scores) -> dict[str, go.Figure]:
    has_stars, profile = dataset.kind is Kind.RATINGS, dataset.profile
    noun = "Ratings" if has_stars else "Picks"
    figures = {
        "values": histogram(profile.values, "Rating" if has_stars else "Count", noun),
        "activity": histogram(profile.users.histogram, f"{noun} per user", "Users"),
    }
    for figure in figures.values():
        figure.update_layout(height=210)
    if curve_points(model.history):
        curves = learning_curves(model.history, len(model.history), vars(scores))
        figures["curves"] = curves.update_layout(height=300)
    if has_tastes(model.recommender):
        figures["map"] = still_map(TasteMap.of(model.recommender))
    return figures


def _on_paper(figure: go.Figure) -> Any:
    figure.layout.template = {"layout": _ON_PAPER}
    return json.loads(figure.to_json())


def _warnings(dataset: Dataset) -> list[str]:
    findings = check_health(dataset.profile, dataset.kind)
    return [text for level, text in findings if level in (Level.WEAK, Level.HOPELESS)]


def _error_bars(scores: Scores) -> list[Bar]:
    if scores.mae is None:
        return []
    return [
        Bar("This model", "Learns each person's taste", (scores.mae, scores.rmse)),
        Bar(
            "Biases only",
            "Knows what is well liked, but no tastes",
            (scores.biases_mae, scores.biases_rmse),
        ),
        Bar(
            "Guess the average",
            "The same guess every time",
            (scores.average_mae, scores.average_rmse),
        ),
    ]


def _list_bars(lists: pd.DataFrame) -> list[Bar]:
    return [
        Bar(row.name, meaning, (row.ndcg, row.precision))
        for row, meaning in zip(lists.itertuples(), _LISTS, strict=False)
    ]


def _credit(dataset: Dataset) -> str:
    is_movielens = PurePath(dataset.origin.get("file", "")).stem in movielens.EDITIONS
    return movielens.TERMS if is_movielens else ""


@cache
def _scripts() -> dict[str, str]:
    """Each by its hash. The report's security policy lets nothing else run or load."""
    scripts = get_plotlyjs(), TEMPLATES.get_template("draw.js").render()
    return {base64.b64encode(hashlib.sha256(js.encode()).digest()).decode(): js for js in scripts}
