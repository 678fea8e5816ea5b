"""The biases-only model: the baseline that every run is compared with."""

import numpy as np

from mfcore.data.ratings import Ratings
from mfcore.model.factors import Factors
from mfcore.numerics.arrays import Floats, Rows
from mfcore.numerics.compiled import kernel

# Each bias is pulled towards zero as if by this many average ratings.
BIAS_SHRINKAGE = 3.0


def fit_biases(ratings: Ratings, shrinkage: float = BIAS_SHRINKAGE, passes: int = 8) -> Factors:
    """Minimize Σ (r − mean − b_u − b_i)² + shrinkage × (Σ b_u² + Σ b_i²), side by side in turn."""
    mean = float(ratings.values.mean(dtype=np.float64))
    user_rows, item_rows, values = ratings.pairs
    user_bias = np.zeros(len(ratings.users), dtype=np.float32)
    item_bias = np.zeros(len(ratings.items), dtype=np.float32)
    for _ in range(passes):
        _solve_side(item_bias, item_rows, user_bias, user_rows, values, mean, shrinkage)
        _solve_side(user_bias, user_rows, item_bias, item_rows, values, mean, shrinkage)
    return Factors.of_biases(mean, user_bias, item_bias)


@kernel
def _solve_side(
    bias: Floats,
    rows: Rows,
    other_bias: Floats,
    other_rows: Rows,
    values: Floats,
    mean: float,
    shrinkage: float,
) -> None:
    totals = np.zeros(len(bias))
    weights = np.full(len(bias), shrinkage)
    for rating in range(len(values)):
        totals[rows[rating]] += values[rating] - mean - other_bias[other_rows[rating]]
        weights[rows[rating]] += 1
    for row in range(len(bias)):
        bias[row] = totals[row] / weights[row]
