"""The report for stakeholders: one HTML file that needs no network."""

import base64
import hashlib
import json
from datetime import date
from functools import cache
from pathlib import PurePath
from typing import Any

import pandas as pd
import plotly.graph_objects as go
from plotly.offline import get_plotlyjs

from mfcore.data.health import Level, check_health
from mfcore.data.splits import Parts
from mfcore.evaluation.report_card import ReportCard
from mfcore.evaluation.scores import Scores
from mfcore.fitting.model import Model
from mfcore.metrics.metric import METRICS
from mfcore.present.backtest import BACKTEST_METHOD, backtest_headline
from mfcore.present.charts.backtest import backtest_bars
from mfcore.present.charts.curves import curve_points, learning_curves
from mfcore.present.charts.data import profile_charts
from mfcore.present.charts.taste_map import still_map
from mfcore.present.charts.theme import PLOTLY_CONFIG
from mfcore.present.export.examples import examples
from mfcore.present.export.templating import TEMPLATES
from mfcore.present.settings import settings_by_label
from mfcore.present.verdict import labelled, lists_headline, verdict_of
from mfcore.reading import movielens
from mfcore.recommend.recommender import Query
from mfcore.recommend.similar import has_tastes
from mfcore.recommend.taste_map import TasteMap
from mfcore.store.datasets import Dataset
from mfcore.store.runs import Run

_MEANINGS = {
    "model": "Learns each person's taste",
    "biases": "Knows what is well liked, but no tastes",
    "average": "The same guess every time",
    "picks": "This model's lists",
    "factors": "Its predictions alone, sorted",
    "popular": "The same list for everyone",
    "recent": "The same list for everyone, from the latest period",
    "again": "What each person chose most often",
}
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


def report_html(
    dataset: Dataset,
    run: Run,
    model: Model,
    parts: Parts,
    card: ReportCard,
    backtest: pd.DataFrame | None = None,
) -> str:
    scores, feedback = run.scores or Scores(), dataset.feedback
    figures = _figures(dataset, model, scores)
    if backtest is not None and len(backtest):
        figures["backtest"] = backtest_bars(backtest).update_layout(height=260)
    findings = check_health(dataset.profile, feedback)
    errors, lists = (
        labelled(table.assign(meaning=table.get("name", table.index).map(_MEANINGS)), feedback)
        for table in (card.errors, card.lists)
    )
    return TEMPLATES.get_template("report.html").render(
        dataset=dataset,
        run=run,
        font=_FONT,
        today=date.today(),
        words=feedback.words,
        scores=scores,
        verdict=verdict_of(run.config, model.history, scores, dataset.scale),
        warnings=[text for level, text in findings if level in (Level.WEAK, Level.HOPELESS)],
        errors=errors.to_dict("records"),
        lists=lists.to_dict("records"),
        lists_headline=lists_headline(card.lists),
        backtest=None if backtest is None else _backtest(backtest, dataset),
        metrics=METRICS,
        shares={name: len(getattr(parts, name) or ()) for name in ("train", "validation", "test")},
        repeats=model.recommender.may_repeat(Query()),
        examples=examples(model),
        settings=settings_by_label(run.config, run.split),
        credit=movielens.TERMS if PurePath(dataset.origin.file).stem in movielens.EDITIONS else "",
        figures={name: _on_paper(figure) for name, figure in figures.items()},
        chart_config=PLOTLY_CONFIG | {"responsive": True},
        scripts=_scripts(),
    )


def _backtest(table: pd.DataFrame, dataset: Dataset) -> dict[str, str]:
    return {"headline": backtest_headline(table, dataset.feedback), "method": BACKTEST_METHOD}


def _figures(dataset: Dataset, model: Model, scores: Scores) -> dict[str, go.Figure]:
    figures = dict(zip(("values", "activity"), profile_charts(dataset).values(), strict=False))
    for figure in figures.values():
        figure.update_layout(height=210)
    if curve_points(model.history):
        curves = learning_curves(model.history, dataset.metric, len(model.history), scores.guides)
        figures["curves"] = curves.update_layout(height=300)
    if has_tastes(model.recommender):
        figures["map"] = still_map(TasteMap.of(model.recommender))
    return figures


def _on_paper(figure: go.Figure) -> Any:
    figure.layout.template = {"layout": _ON_PAPER}
    return json.loads(figure.to_json())


@cache
def _scripts() -> dict[str, str]:
    """Each by its hash. The report's security policy lets nothing else run or load."""
    scripts = get_plotlyjs(), TEMPLATES.get_template("draw.js").render()
    return {base64.b64encode(hashlib.sha256(js.encode()).digest()).decode(): js for js in scripts}
