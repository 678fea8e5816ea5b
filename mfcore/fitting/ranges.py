"""How far a true rating is likely to lie from its prediction."""

import numpy as np

from mfcore.arrays import Floats, NamedArrays, Rows
from mfcore.data.ratings import Pairs, Ratings
from mfcore.errors import UserError
from mfcore.model.factors import Factors


def fit_spread(
    factors: Factors, ratings: Ratings, validation: Pairs | None, uncertainty: NamedArrays
) -> NamedArrays:
    """What `likely_range` needs, as arrays that are stored with the run. Empty if unknown."""
    if validation is None:
        return {}
    predicted = factors.predict(validation.user_rows, validation.item_rows, ratings.scale)
    return {"misses": np.quantile(np.abs(validation.values - predicted), np.linspace(0, 1, 101))}


def likely_range(
    spread: NamedArrays,
    factors: Factors,
    ratings: Ratings,
    user_rows: Rows,
    item_rows: Rows,
    level: float,
) -> tuple[Floats, Floats]:
    if not spread:
        raise UserError("This model has no ranges. Fit it with a validation part.")
    predicted = factors.predict(user_rows, item_rows, ratings.scale)
    width = np.float32(np.quantile(spread["misses"], level))
    return np.clip(predicted - width, *ratings.scale), np.clip(predicted + width, *ratings.scale)
