"""Every user's list, a batch at a time."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from mfcore.data.vocabulary import UNKNOWN
from mfcore.recommend.reasons import checked_length
from mfcore.recommend.recommender import Query, Recommender, id_texts

_USERS_PER_BATCH = 2_000
_ROWS_PER_BATCH = 200_000


def picks_for_everyone(
    recommender: Recommender, n: int = 10, query: Query | None = None, users: Any = None
) -> Iterator[tuple[float, pd.DataFrame]]:
    """The share done, and columns user, rank, item, title and predicted for the next users."""
    ratings = recommender.ratings
    n = min(checked_length(n), len(ratings.items))
    ids = ratings.users.ids if users is None else pd.Index(id_texts(users), dtype="str")
    users = ratings.users.rows(ids)
    size = max(min(_USERS_PER_BATCH, _ROWS_PER_BATCH // n), 1)
    for first in range(0, len(users) or 1, size):
        batch = users[first : first + size]
        lists = recommender.top_for_users(batch, n, query)
        owners, places = np.nonzero(lists != UNKNOWN)
        user_rows, item_rows = batch[owners], lists[owners, places]
        columns = {
            "user": ids.take(first + owners),
            "rank": places + 1,
            "item": ratings.items.ids.take(item_rows),
            "title": ratings.titles.take(item_rows),
            "predicted": recommender.factors.predict(user_rows, item_rows, ratings.predicted_scale),
        }
        yield (first + len(batch)) / (len(users) or 1), pd.DataFrame(columns)


def by_user(picks: pd.DataFrame, n: int) -> pd.DataFrame:
    """A row for each user, with columns item_1, title_1, item_2 and so on."""
    places, users = picks["user"].factorize()
    columns = {"user": users.array}
    for rank in range(1, n + 1):
        rows = np.full(len(users), -1)
        rows[places[picks["rank"] == rank]] = np.flatnonzero(picks["rank"] == rank)
        for name in ("item", "title"):
            columns[f"{name}_{rank}"] = picks[name].array.take(rows, allow_fill=True)
    return pd.DataFrame(columns)
