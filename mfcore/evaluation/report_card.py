"""Everything that the Evaluate page shows, as a few small tables."""

from dataclasses import dataclass, field, fields

import numpy as np
import pandas as pd

from mfcore.arrays import NamedArrays
from mfcore.data.ratings import Kind, Ratings
from mfcore.data.splits import Parts
from mfcore.errors import UserError
from mfcore.evaluation.list_quality import list_quality
from mfcore.evaluation.misses import Misses
from mfcore.fitting.model import Model
from mfcore.recommend.ranking import Step


@dataclass(frozen=True, eq=False)
class ReportCard:
    """`list_quality` and `Misses` describe the tables. Counts have the first alone."""

    lists: pd.DataFrame = field(default_factory=pd.DataFrame)
    errors: pd.DataFrame = field(default_factory=pd.DataFrame)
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


def report_card(model: Model, parts: Parts, step: Step = lambda share, text: None) -> ReportCard:
    """On the test part, or else the validation part."""
    held_out: Ratings | None = parts.test or parts.validation
    if held_out is None:
        raise UserError("This model learned from all the ratings, so none are left to test it on.")
    step(0.1, "Scoring the lists")
    lists = list_quality(model, held_out)
    if held_out.kind is Kind.COUNTS:
        return ReportCard(lists)
    step(0.6, "Fitting the baselines")
    misses = Misses(model, held_out)
    step(0.85, "Measuring the errors")
    return ReportCard(
        lists,
        misses.errors(),
        misses.agreement(),
        misses.by_activity(),
        misses.biggest(),
        misses.ranges(),
    )
