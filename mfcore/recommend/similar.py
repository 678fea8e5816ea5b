"""Which items are alike: the same people pick them, and rate them in the same way."""

import numpy as np
import pandas as pd

from mfcore.numerics.arrays import Floats, Rows
from mfcore.recommend.recommender import Recommender, unit_vectors

# How much of the likeness comes from how items are rated; the rest is from who picks them.
RATING_SHARE = 0.4
# Tastes that move ratings by less than this many standard deviations were never learned.
_FAINT_TASTE = 0.01


def tastes(recommender: Recommender, item_rows: Rows) -> Floats:
    """Item factors, scaled so that a unit is the spread that they cause among users' ratings."""
    sizes, directions = np.linalg.eigh(recommender.taste_prior.covariance[1:, 1:])
    scaling = directions * np.sqrt(np.maximum(sizes, 0))
    return recommender.factors.item_factors[item_rows] @ scaling.astype(np.float32)


def has_tastes(recommender: Recommender) -> bool:
    """False for a model whose tastes collapsed, so that all users get the same ratings."""
    spreads = np.linalg.norm(tastes(recommender, recommender.catalogue.established[:200]), axis=1)
    unit = recommender.signals.moments[1] if recommender.ratings.feedback.is_explicit else 0.1
    return bool(spreads.mean() > _FAINT_TASTE * unit)


def directions(recommender: Recommender, item_rows: Rows) -> Floats:
    """Vectors of length 1, or 0 if nothing is known, whose dot product is the items' likeness."""
    picked = recommender.directions(item_rows)
    if not (recommender.ratings.feedback.is_explicit and has_tastes(recommender)):
        return picked
    rated = unit_vectors(tastes(recommender, item_rows))
    return np.hstack([picked * (1 - RATING_SHARE) ** 0.5, rated * RATING_SHARE**0.5])


def similar_items(recommender: Recommender, item_row: int, n: int) -> pd.DataFrame:
    """See `Model.similar`."""
    ratings, rows = recommender.ratings, recommender.catalogue.established
    rows = rows[
        ratings.listable[rows]
        & ~np.isin(rows, recommender.catalogue.twins.take(np.array([item_row], np.int32)).columns)
    ]
    rows = rows[rows != item_row] if ratings.per_item[item_row] else rows[:0]
    vectors = directions(recommender, np.append(rows, np.int32(item_row)))
    likeness = vectors[:-1] @ vectors[-1]
    best = np.argsort(-likeness, kind="stable")[:n]
    return pd.DataFrame(
        {
            "item": ratings.items.ids.take(rows[best]),
            "title": ratings.titles.take(rows[best]),
            "similarity": likeness[best].clip(-1, 1),
        }
    )
