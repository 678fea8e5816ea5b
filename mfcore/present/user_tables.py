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
    own, labels = parts.ratings.log.user_rows == user_row, parts.labels
    events = parts.ratings.log.take(own)
    pairs = parts.ratings.of_events(events)
    table = predictions(model, user_row, pairs.item_rows)
    table.insert(2, "actual", as_written(pairs.values))
    # What was bought before and after a cut in time has been trained on.
    first_part = pd.Series(labels[own]).groupby(events.item_rows).min()
    table["part"] = PART_NAMES[first_part[pairs.item_rows]]
    return table.sort_values(["actual", "predicted"], ascending=False)


def every_item(model: Model, rated: pd.DataFrame, user_row: int) -> pd.DataFrame:
    """All items, highest prediction first, with the actual rating where `rated` has one."""
    table = predictions(model, user_row, np.arange(len(model.ratings.items)))
    table["actual"] = rated["actual"]
    return table.sort_values("predicted", ascending=False, kind="stable")
