"""Every user's list, a batch at a time."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from mfcore.data.vocabulary import UNKNOWN
from mfcore.recommend.reasons import checked_length
from mfcore.recommend.recommender import Query, Recommender

_USERS_PER_BATCH = 2_000
_ROWS_PER_BATCH = 200_000


def picks_for_everyone(
    recommender: Recommender, n: int = 10, query: Query | None = None
) -> Iterator[tuple[float, pd.DataFrame]]:
    """The share done, and columns user, rank, item, title and predicted for the next users."""
    ratings = recommender.ratings
    n = min(checked_length(n), len(ratings.items))
    users = np.arange(len(ratings.users), dtype=np.int32)
    size = max(min(_USERS_PER_BATCH, _ROWS_PER_BATCH // n), 1)
    for first in range(0, len(users), size):
        batch = users[first : first + size]
        lists = recommender.top_for_users(batch, n, query)
        owners, places = np.nonzero(lists != UNKNOWN)
        user_rows, item_rows = batch[owners], lists[owners, places]
        columns = {
            "user": ratings.users.ids.take(user_rows),
            "rank": places + 1,
            "item": ratings.items.ids.take(item_rows),
            "title": ratings.titles.take(item_rows),
            "predicted": recommender.factors.predict(user_rows, item_rows, ratings.predicted_scale),
        }
        yield (first + len(batch)) / len(users), pd.DataFrame(columns)
