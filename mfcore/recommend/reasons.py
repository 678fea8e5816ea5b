"""One person's list as a table, each row with the arithmetic behind it."""

import math
from collections.abc import Mapping
from dataclasses import replace
from numbers import Integral, Real
from typing import Any

import numpy as np
import pandas as pd

from mfcore.data.ratings import Ratings
from mfcore.data.vocabulary import UNKNOWN
from mfcore.errors import UserError
from mfcore.model.factors import Factors
from mfcore.numerics.arrays import Array, Rows
from mfcore.recommend.recommender import People, Query, Recommender

NAMED_RATINGS = 3
# A rating that adds less than this share of the largest part is no reason.
_LEAST_SHARE = 0.2
POPULAR = "Popular with most users"
# Columns that sum to `predicted`. The last is what keeping within the scale took off or added.
PARTS = ("average", "user_part", "item_part", "taste_part", "scale_part")


def person(recommender: Recommender, user: Any) -> People:
    """A user by id, or a newcomer by their ratings, as a mapping from item id to rating."""
    ratings = recommender.ratings
    if not isinstance(user, Mapping):
        if pd.api.types.is_list_like(user):
            raise UserError("Give one user's id, or a new user's ratings as {item: rating}.")
        return recommender.people(ratings.users.rows([user]))
    low, high = ratings.feedback.possible(ratings.scale)
    given = {}
    for (item, value), row in zip(user.items(), item_rows(ratings, list(user)), strict=True):
        if (
            not isinstance(value, Real)
            or not math.isfinite(value)
            or not low <= float(value) <= high
        ):
            allowed = f"from {low:g} to {high:g}" if high < np.inf else f"{low:g} or more"
            raise UserError(f"The value for item {item!r} must be {allowed}, not {value!r}.")
        given[row] = value
    rows, values = np.array(list(given), np.int32), np.array(list(given.values()), np.float32)
    return (
        recommender.newcomer(rows, values)
        if given
        else recommender.people(np.array([UNKNOWN], np.int32))
    )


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


def explained_list(recommender: Recommender, who: People, n: int, query: Query) -> pd.DataFrame:
    """See `Model.recommend`."""
    ratings, is_explicit = recommender.ratings, recommender.ratings.feedback.is_explicit
    if not is_explicit and len(who.histories.columns) == 0:
        query = replace(query, order="picks")  # every match is 0, which gives no order
    rows = recommender.top(who, min(checked_length(n), len(ratings.items)), query)[0]
    rows = rows[rows != UNKNOWN]
    predicted = who.factors.predict(np.zeros_like(rows), rows, ratings.predicted_scale)
    parts = _parts(who.factors, rows, predicted) if is_explicit else {}
    if query.order == "rating":
        because: list[list[str]] = [[] for _ in rows]
        reasons = [ratings.feedback.words.best_first] * len(rows)
    else:
        because, reasons = _reasons(recommender, who, rows)
    table = pd.DataFrame(
        {
            "item": ratings.items.ids.take(rows),
            "title": ratings.titles.take(rows),
            "predicted": predicted,
            "reason": pd.array(reasons, dtype="str"),
            "because": pd.Series(because, dtype=object),
            **parts,
        }
    )
    table.attrs["note"] = _note(recommender, who, len(rows), query)
    return table


def _parts(factors: Factors, rows: Rows, predicted: Array) -> dict[str, Array]:
    average = np.full(len(rows), factors.mean)
    user_part = np.full(len(rows), factors.user_bias[0], dtype=np.float64)
    item_part = factors.item_bias[rows].astype(np.float64)
    unclipped = factors.predict(np.zeros_like(rows), rows).astype(np.float64)
    taste_part = unclipped - (average + user_part + item_part)
    parts = (average, user_part, item_part, taste_part, predicted - unclipped)
    return dict(zip(PARTS, parts, strict=True))


def _reasons(
    recommender: Recommender, who: People, rows: Rows
) -> tuple[list[list[str]], list[str]]:
    """For each item, the ids of the ratings that added most to its affinity, and a sentence."""
    ratings, history = recommender.ratings, who.histories
    shares = recommender.ranking.contributions(who.interests, rows)
    largest = np.argsort(-shares, axis=1, kind="stable")[:, :NAMED_RATINGS]
    most = np.maximum(shares.max(axis=1, initial=0), recommender.ranking.popularity[rows])
    telling = shares > _LEAST_SHARE * most[:, None]
    named = [places[telling[row, places]].tolist() for row, places in enumerate(largest)]
    used = np.unique(largest)
    ids = dict(zip(used.tolist(), ratings.items.ids.take(history.columns[used]), strict=True))
    names = {}
    for place, name in zip(ids, ratings.names(history.columns[used]), strict=True):
        rated = f", rated {history.values[place]:g}" if ratings.feedback.is_explicit else ""
        names[place] = name + rated
    return (
        [[ids[place] for place in places] for places in named],
        [
            "Because of " + "; ".join(names[place] for place in places) if places else POPULAR
            for places in named
        ],
    )


def _note(recommender: Recommender, who: People, length: int, query: Query) -> str:
    if length == 0:
        left = recommender.catalogue.matching((), None)
        left[who.hidden.columns] = False
        if left.any():
            return "Nothing new fits these genres and years. Widen them to see more."
        done = recommender.ratings.feedback.words.did
        return f"This user has already {done} everything, so there is nothing left to recommend."
    if len(who.histories.columns) == 0:
        what = "popular" if query.order == "picks" else "generally well rated"
        return f"The model knows nothing of this user's taste, so these are {what} items."
    return ""
