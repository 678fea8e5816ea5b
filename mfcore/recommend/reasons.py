"""One person's list as a table, each row with its cause and its arithmetic."""

from collections.abc import Mapping
from dataclasses import replace
from numbers import Integral, Real
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from mfcore.data.ratings import Ratings
from mfcore.data.vocabulary import UNKNOWN, id_text
from mfcore.errors import UserError
from mfcore.model.factors import Factors
from mfcore.numerics.arrays import Array, Rows
from mfcore.recommend.candidates import People
from mfcore.recommend.causes import Cause, causes_of
from mfcore.recommend.recommender import Query, Recommender
from mfcore.text import quoted

# Columns that sum to `predicted`. The last is what keeping within the scale took off or added.
PARTS = ("average", "user_part", "item_part", "taste_part", "scale_part")


def person(recommender: Recommender, user: Any, query: Query) -> tuple[People, list[Any]]:
    """A user by id, or a newcomer by their `{item: rating}`; and any items that are unknown."""
    ratings = recommender.ratings
    if not isinstance(user, Mapping):
        if pd.api.types.is_list_like(user):
            raise UserError("Give one user's id, or a new user's ratings as {item: rating}.")
        return recommender.people(
            np.array([ratings.users.row(user)], np.int32), recommender.may_repeat(query)
        ), []
    low, high = ratings.feedback.possible(ratings.scale)
    given, unknown = {}, []
    for (item, value), row in zip(user.items(), ratings.items.rows(list(user)), strict=True):
        if not (isinstance(value, Real) and low <= float(value) <= min(high, 1e30)):
            allowed = f"from {low:g} to {high:g}" if high < np.inf else f"{low:g} or more"
            raise UserError(f"The value for item {item!r} must be {allowed}, not {value!r}.")
        if row == UNKNOWN:
            unknown.append(item)
        else:
            given[row] = value
    if not given:
        return recommender.people(np.array([UNKNOWN], np.int32)), unknown
    rows, values = np.array(list(given), np.int32), np.array(list(given.values()), np.float32)
    return recommender.newcomer(rows, values, bool(query.repeats)), unknown


def item_rows(ratings: Ratings, items: list[Any]) -> Rows:
    rows = ratings.items.rows(items)
    if (rows == UNKNOWN).any():
        missing = items[int(np.argmin(rows))]
        raise UserError(f"There is no item {missing!r}. Use its id as the ratings file has it.")
    return rows


def checked_length(n: Any) -> int:
    if not isinstance(n, Integral) or n < 1:
        raise UserError(f"n must be a whole number of 1 or more, not {n!r}.")
    return int(n)


class Explained(NamedTuple):
    """See `Model.recommend`."""

    columns: dict[str, Any]
    note: str
    is_personal: bool
    unknown: list[Any]  # of a newcomer's items

    def table(self) -> pd.DataFrame:
        kinds = {"reason": "str", "because": object}
        table = pd.DataFrame(
            {name: pd.Series(each, dtype=kinds.get(name)) for name, each in self.columns.items()}
        )
        table.attrs["note"] = self.note
        return table


def explained_list(
    recommender: Recommender, user: Any, n: int, query: Query, with_reasons: bool = True
) -> Explained:
    ratings, is_explicit = recommender.ratings, recommender.ratings.feedback.is_explicit
    (who, unknown), n = person(recommender, user, query), min(checked_length(n), len(ratings.items))
    if isinstance(user, Mapping):  # a basket is not offered back, unless that is asked for
        query = replace(query, repeats=bool(query.repeats))
    if not is_explicit and len(who.histories.columns) == 0:
        query = replace(query, order="picks")  # every match is 0, which gives no order
    if query.order == "rating" or not with_reasons:
        rows = recommender.top(who, n, query)[0]
        rows = rows[rows != UNKNOWN]
        causes = [Cause(ratings.feedback.words.best_first, [])] * len(rows) * with_reasons
    else:
        ranked = recommender.ranked(who, n, query, recommender.shelf(query))
        rows = ranked.rows[ranked.rows != UNKNOWN]
        causes = causes_of(recommender, who, ranked, recommender.may_repeat(query))
    predicted = who.factors.predict(np.zeros_like(rows), rows, ratings.predicted_scale)
    parts = _parts(who.factors, rows, predicted) if is_explicit and with_reasons else {}
    columns = {
        "item": ratings.items.ids.take(rows),
        "title": ratings.titles.take(rows),
        "predicted": predicted,
        "reason": [each.sentence for each in causes],
        "because": [each.items for each in causes],
    }
    note = _note(recommender, who, len(rows), query)
    if unknown:
        names = ", ".join(quoted(id_text(each)) for each in unknown[:5])
        note = f"Left out, as the model doesn't know them: {names}. {note}".strip()
    return Explained(columns | parts, note, len(who.histories.columns) > 0, unknown)


def _parts(factors: Factors, rows: Rows, predicted: Array) -> dict[str, Array]:
    average = np.full(len(rows), factors.mean)
    user_part = np.full(len(rows), factors.user_bias[0], dtype=np.float64)
    item_part = factors.item_bias[rows].astype(np.float64)
    unclipped = factors.predict(np.zeros_like(rows), rows).astype(np.float64)
    taste_part = unclipped - (average + user_part + item_part)
    parts = (average, user_part, item_part, taste_part, predicted - unclipped)
    return dict(zip(PARTS, parts, strict=True))


def _note(recommender: Recommender, who: People, length: int, query: Query) -> str:
    if length == 0:
        left = recommender.catalogue.matching((), None)
        left[who.hidden.columns] = False
        if left.any() or recommender.ratings.allowed is not None:
            return "Nothing new fits these filters and rules. Widen them to see more."
        done = recommender.ratings.feedback.words.did
        return f"This user already {done} everything, so there is nothing left to recommend."
    if len(who.histories.columns) == 0:
        what = "popular" if query.order == "picks" else "generally well rated"
        return f"The model knows nothing of this user's taste, so these are {what} items."
    return ""
