"""One user's ratings and predictions, as tables."""

import numpy as np
import pandas as pd

from mfcore.data.ratings import as_written
from mfcore.data.splits import Part, Parts
from mfcore.fitting.intervals import likely_range
from mfcore.fitting.model import Model
from mfcore.numerics.arrays import Array

PART_NAMES = np.array([part.name.lower() for part in Part])


def predictions(model: Model, user_row: int, item_rows: Array) -> pd.DataFrame:
    """Columns item, title and predicted; low and high too where the model has ranges."""
    ratings = model.ratings
    rows = np.full(len(item_rows), user_row, dtype=np.int32), item_rows.astype(np.int32)
    columns = {
        "item": ratings.items.ids.take(item_rows),
        "title": ratings.titles.take(item_rows),
        "predicted": model.factors.predict(*rows, ratings.predicted_scale),
    }
    if model.intervals:
        ends = likely_range(model.intervals, model.factors, ratings, *rows, 0.8)
        columns["low"], columns["high"] = ends
    return pd.DataFrame(columns, index=item_rows)


def rated_by(model: Model, parts: Parts, user_row: int) -> pd.DataFrame:
    """The user's own ratings, highest first: `predictions`, plus actual and part."""
    positions = np.flatnonzero(parts.ratings.user_rows == user_row)
    table = predictions(model, user_row, parts.ratings.item_rows[positions])
    table.insert(2, "actual", as_written(parts.ratings.values[positions]))
    table["part"] = PART_NAMES[parts.labels[positions]]
    return table.sort_values(["actual", "predicted"], ascending=False)


def every_item(model: Model, rated: pd.DataFrame, user_row: int) -> pd.DataFrame:
    """All items, highest prediction first, with the actual rating where `rated` has one."""
    table = predictions(model, user_row, np.arange(len(model.ratings.items)))
    table["actual"] = rated["actual"]
    return table.sort_values("predicted", ascending=False, kind="stable")
