"""Small generated ratings for tests that aren't about the data."""

import numpy as np

from mfcore.data.ratings import Ratings


def small_ratings(users=120, items=60, share=0.4, seed=0):
    """1 to 5 stars with two hidden tastes."""
    random = np.random.default_rng(seed)
    opinions = random.normal(size=(users, 2)) @ random.normal(size=(2, items))
    user_ids, item_ids = np.nonzero(random.random((users, items)) < share)
    stars = np.clip(np.rint(3 + opinions[user_ids, item_ids]), 1, 5)
    return Ratings.from_columns(user_ids + 1, item_ids + 1, stars)
