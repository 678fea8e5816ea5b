"""Everything that the Evaluate page shows, as a few small tables."""

from dataclasses import dataclass, field, fields

import numpy as np
import pandas as pd

from mfcore.data.splits import Parts
from mfcore.errors import UserError
from mfcore.evaluation.bootstrap import score_table
from mfcore.evaluation.residuals import Residuals
from mfcore.fitting.model import Model
from mfcore.fitting.scoring import FULL_SAMPLE, HeldOutLikes
from mfcore.metrics.metric import METRICS
from mfcore.metrics.ranking import LIST_LENGTH
from mfcore.numerics.arrays import NamedArrays, Rows
from mfcore.numerics.compiled import Step, in_slices, unwatched
from mfcore.recommend.ranker import GROUP_OF, GROUPS
from mfcore.recommend.recommender import Query, Recommender
from mfcore.recommend.simple import SimpleLists


@dataclass(frozen=True, eq=False)
class ReportCard:
    """`score_table` describes the first three, and `Residuals` the rest, which counts lack."""

    # Of "picks", the "factors" alone and `SimpleLists`. Empty if nothing held out was liked.
    lists: pd.DataFrame = field(default_factory=pd.DataFrame)
    signals: pd.DataFrame = field(default_factory=pd.DataFrame)  # the picks without each in turn
    errors: pd.DataFrame = field(default_factory=pd.DataFrame)  # of the "model" and its baselines
    agreement: pd.DataFrame = field(default_factory=pd.DataFrame)
    by_activity: pd.DataFrame = field(default_factory=pd.DataFrame)
    biggest: pd.DataFrame = field(default_factory=pd.DataFrame)
    ranges: pd.DataFrame = field(default_factory=pd.DataFrame)

    def arrays(self) -> NamedArrays:
        return {
            f"{table.name}.{name}": np.array(column.tolist())
            for table in fields(self)
            for name, column in getattr(self, table.name).items()
        }

    @classmethod
    def from_arrays(cls, arrays: NamedArrays) -> ReportCard:
        tables: dict[str, NamedArrays] = {}
        for key, column in arrays.items():
            table, name = key.split(".")
            tables.setdefault(table, {})[name] = column
        return cls(**{table: pd.DataFrame(columns) for table, columns in tables.items()})


def report_card(model: Model, parts: Parts, step: Step = unwatched) -> ReportCard:
    """On the test part, or else the validation part."""
    if (held_out := parts.test or parts.validation) is None:
        raise UserError("This model learned from all the ratings, so none are left to test it on.")
    model.background.ranker(step)
    step(0.1, "Scoring the lists")
    recommender, query = model.recommender, Query()
    repeats = recommender.may_repeat(query)
    likes = HeldOutLikes(model.ratings, held_out.pairs, FULL_SAMPLE, repeats)
    lists = signals = pd.DataFrame()
    if len(likes.user_rows):
        simple = SimpleLists(model.ratings, recommender.signals.days).lists(
            likes.user_rows, LIST_LENGTH, repeats
        )
        ablated = _without_each_signal(recommender, likes.user_rows, repeats)
        offered = {"picks": likes.of(ablated.pop("")), "factors": likes.outcome(model.factors)}
        offered |= {name: likes.of(simple[name]) for name in reversed(simple)}
        lists = score_table(offered, METRICS["ndcg"])
        lesser = {name: likes.of(rows) for name, rows in ablated.items()}
        signals = score_table({"picks": offered["picks"]} | lesser, METRICS["ndcg"])
        signals = signals[1:].reset_index(drop=True)
    if not held_out.feedback.is_explicit:
        return ReportCard(lists, signals)
    step(0.7, "Measuring the errors")
    residuals = Residuals(model, held_out)
    return ReportCard(
        lists,
        signals,
        score_table(residuals.outcomes, METRICS["rmse"]),
        residuals.agreement(),
        residuals.by_activity(),
        residuals.biggest(),
        residuals.ranges(),
    )


def _without_each_signal(
    recommender: Recommender, user_rows: Rows, repeats: bool
) -> dict[str, Rows]:
    """By the name of the group that was left out; "" for the lists as they are."""
    query, has_order = Query(repeats=repeats), recommender.signals.has_order
    unused = {"person": True, "repeats": not repeats, "follows": not has_order}
    names, shelf = (
        ["", *(name for name in GROUPS if not unused.get(name))],
        recommender.shelf(query),
    )

    def listed(block: slice) -> list[Rows]:
        people = recommender.people(user_rows[block], repeats, hide_held_out=False)
        whole = recommender.ranked(people, LIST_LENGTH, query, shelf)
        usual = whole.table.mean(axis=0) if len(whole.table) else 0
        tables = (np.where(name == GROUP_OF, usual, whole.table) for name in names)
        return [
            recommender.reranked(LIST_LENGTH, query, whole.found, table).rows for table in tables
        ]

    blocks = zip(*in_slices(listed, len(user_rows), 128), strict=True)
    return dict(zip(names, map(np.concatenate, blocks), strict=True))
