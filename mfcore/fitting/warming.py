"""Compiling the methods ahead, so that a first fit doesn't wait."""

import numpy as np

from mfcore.data.ratings import Ratings
from mfcore.fitting.loop import fit
from mfcore.model.config import Config


def warm_method(method: str) -> None:
    """Compile, or load from the disk cache, every kernel that a fit and its ranges use."""
    users, items = np.divmod(np.arange(64), 8)
    ratings = Ratings.from_columns(users, items, users % 5)
    fit(ratings, Config(method=method, epochs=1)).predict_range(0, 0)
