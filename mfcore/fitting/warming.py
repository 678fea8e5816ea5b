"""Compiling the methods ahead, so that a first fit doesn't wait."""

from dataclasses import replace

import numpy as np

from mfcore.data.ratings import Ratings
from mfcore.fitting.loop import fit
from mfcore.model.config import Config
from mfcore.model.registry import METHODS


def warm_method(method: str) -> None:
    """Compile, or load from the disk cache, every kernel that a fit and its ranges use."""
    users, items = np.divmod(np.arange(64), 8)
    config = Config(method=method, epochs=1)
    feedback = METHODS[config.method].feedback
    ratings = Ratings.from_columns(users, items, 1 + users % 5, feedback=feedback)
    model = fit(ratings, config, ratings)
    if feedback.is_explicit:
        replace(model, intervals=None).predict_range(0, 0)
