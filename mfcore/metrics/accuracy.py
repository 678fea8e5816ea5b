"""How far predicted ratings are from the true ones."""

import numpy as np

from mfcore.metrics.metric import Predictions, metric
from mfcore.numerics.arrays import Array


@metric("MAE", Predictions, higher_is_better=False)
def mae(outcome: Predictions) -> Array:
    """The average miss."""
    return np.abs(outcome.residuals)


@metric("RMSE", Predictions, higher_is_better=False, finish=np.sqrt)
def rmse(outcome: Predictions) -> Array:
    """Big misses count extra."""
    return np.square(outcome.residuals)
