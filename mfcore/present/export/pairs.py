"""Predictions for a list of user and item pairs."""

import numpy as np
import pandas as pd

from mfcore.data.vocabulary import UNKNOWN
from mfcore.fitting.model import Model
from mfcore.numerics.arrays import Array, Rows
from mfcore.text import counted

_NOTES = pd.Index([None, "Unknown user", "Unknown item", "Unknown user and item"], dtype="str")


def predicted_pairs(model: Model, pairs: pd.DataFrame) -> pd.DataFrame:
    """Columns user, item, title, predicted, low and high (not for counts), and note."""
    ratings, users, items = model.ratings, pairs["user"], pairs["item"]
    user_rows, item_rows = ratings.users.rows(users), ratings.items.rows(items)
    table = pairs[["user", "item"]].copy()
    if ratings.item_table is not None:
        table["title"] = ratings.titles.array.take(item_rows, allow_fill=True)
    table["predicted"] = model.predict(users, items)
    if ratings.feedback.is_explicit:
        table["low"], table["high"] = model.predict_range(users, items)
    unknown = _unlearned(user_rows, ratings.per_user) + 2 * _unlearned(item_rows, ratings.per_item)
    table["note"] = _NOTES.take(unknown)
    return table


def summary(table: pd.DataFrame) -> str:
    text = f"Predicted {counted(len(table), 'pair')}."
    if unknown := int(table["note"].count()):
        text += (
            f" In {unknown:,} of them the model knows nothing of the user or the item, so it falls "
            "back on averages. The note column marks them."
        )
    return text


def _unlearned(rows: Rows, counts: Array) -> Array:
    return np.asarray((rows == UNKNOWN) | (counts[rows] == 0), dtype=np.int8)
