"""A few users of unlike tastes, each with their favourites and their list."""

from typing import NamedTuple

import numpy as np

from mfcore.data.ratings import as_written
from mfcore.fitting.model import Model
from mfcore.numerics.arrays import Array

_CANDIDATES = 1_000
_LENGTH = 8


class Example(NamedTuple):
    user: str
    rating_count: int
    favourites: list[tuple[str, float]]  # titles, with the user's own value
    picks: list[tuple[str, float]]  # titles, with the prediction
    note: str


def examples(model: Model, count: int = 3) -> list[Example]:
    return [_example(model, row) for row in _unlike_users(model, count)]


def _unlike_users(model: Model, count: int) -> list[int]:
    """Chosen by activity and taste alone, never by how well the model does for them."""
    per_user = model.ratings.per_user
    low, high = np.quantile(per_user[per_user > 0], [0.6, 0.95], method="nearest")
    if low < _LENGTH:  # most users have too few ratings to show a taste
        low, high = min(_LENGTH, per_user.max()), per_user.max()
    rows = np.flatnonzero((per_user >= low) & (per_user <= high))[:_CANDIDATES]
    tastes = model.factors.user_factors[rows].astype(np.float64)
    tastes /= np.linalg.norm(tastes, axis=1, keepdims=True) + 1e-12
    chosen = [0]
    while len(chosen) < min(count, len(rows)):
        likeness: Array = (tastes @ tastes[chosen].T).max(axis=1)
        likeness[chosen] = np.inf
        chosen.append(int(likeness.argmin()))
    return list(rows[chosen].tolist())


def _example(model: Model, row: int) -> Example:
    ratings = model.ratings
    own = ratings.take(ratings.user_rows == row)
    best = np.lexsort((-ratings.per_item[own.item_rows], -own.values))[:_LENGTH]
    titles = ratings.names(own.item_rows[best])
    user = ratings.users.ids[row]
    picks = model.recommend(user, _LENGTH)
    picked = ratings.names(ratings.items.rows(picks["item"]))
    return Example(
        user,
        int(model.background.known.per_user[row]),
        list(zip(titles, as_written(own.values[best]), strict=True)),
        list(zip(picked, picks["predicted"], strict=True)),
        picks.attrs["note"],
    )
