"""Small generated ratings for tests that aren't about the data."""

import numpy as np

from mfcore.data.ratings import Ratings
from mfcore.data.splits import Split
from mfcore.evaluation.scores import Scorer


def small_ratings(users=120, items=60, share=0.4, seed=0):
    """1 to 5 stars with two hidden tastes."""
    random = np.random.default_rng(seed)
    opinions = random.normal(size=(users, 2)) @ random.normal(size=(2, items))
    user_ids, item_ids = np.nonzero(random.random((users, items)) < share)
    stars = np.clip(np.rint(3 + opinions[user_ids, item_ids]), 1, 5)
    return Ratings.from_columns(user_ids + 1, item_ids + 1, stars)


ALL_RATINGS = Split(validation=0.0, test=0.0)


def rmse(model, part):
    errors = model.predict(part.frame.user, part.frame.item) - part.values
    return float(np.sqrt(np.mean(np.square(errors, dtype=np.float64))))


def scores_of(model, parts):
    return Scorer(model.background, parts.validation, parts.test).score(model.factors)
