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
from mfcore.numerics.arrays import NamedArrays
from mfcore.numerics.compiled import Step, unwatched


@dataclass(frozen=True, eq=False)
class ReportCard:
    """`score_table` describes the first two, and `Residuals` the rest. Counts have lists alone."""

    # Of "picks", the "factors" alone and what is "popular". Empty if nothing held out was liked.
    lists: pd.DataFrame = field(default_factory=pd.DataFrame)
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
    model.background.signals(step)
    step(0.1, "Scoring the lists")
    likes, lists = HeldOutLikes(model.ratings, held_out.pairs, FULL_SAMPLE), pd.DataFrame()
    if len(likes.user_rows):
        picks = model.recommender.top_for_users(likes.user_rows, LIST_LENGTH, hide_held_out=False)
        offered = {
            "picks": likes.of(picks),
            "factors": likes.outcome(model.factors),
            "popular": likes.outcome(model.background.popularity),
        }
        lists = score_table(offered, METRICS["ndcg"])
    if not held_out.feedback.is_explicit:
        return ReportCard(lists)
    step(0.7, "Measuring the errors")
    residuals = Residuals(model, held_out)
    return ReportCard(
        lists,
        score_table(residuals.outcomes, METRICS["rmse"]),
        residuals.agreement(),
        residuals.by_activity(),
        residuals.biggest(),
        residuals.ranges(),
    )
