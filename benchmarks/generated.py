"""Generated ratings of any size and shape, with long tails and real taste structure."""

import numpy as np

from mfcore.data.feedback import Scale
from mfcore.data.ratings import Ratings
from mfcore.data.vocabulary import Vocabulary
from mfcore.model.factors import Factors
from mfcore.numerics.arrays import Array

_TASTES = 8
_BATCH = 2_000_000


def generated_ratings(
    count: int, users: int | None = None, items: int | None = None, seed: int = 0
) -> Ratings:
    """Exactly `count` distinct pairs with 1 to 5 stars, grouped by user, as in MovieLens' files.

    Left out, the numbers of users and items grow as MovieLens' do: 32 million ratings have
    200,000 users and 85,000 items. A few rare items may end up without a rating.
    """
    users = users or max(count // 160, int(3 * count**0.5))
    items = items or max(count // 375, int(4 * count**0.5))
    if not users <= count <= users * (items // 2):
        raise ValueError("Every user needs a rating, and can rate at most half of the items.")
    random = np.random.default_rng(seed)
    truth = Factors(
        3.55,
        *(random.normal(0, 0.4, rows).astype(np.float32) for rows in (users, items)),
        *(random.normal(0, 0.42, (rows, _TASTES)).astype(np.float32) for rows in (users, items)),
    )
    per_user = _activity(count, users, items // 2, random)
    starts = np.cumsum(per_user) - per_user
    by_popularity = random.permutation(items).astype(np.int32)
    user_rows = np.repeat(np.arange(users, dtype=np.int32), per_user)
    item_rows, values = np.empty(count, dtype=np.int32), np.empty(count, dtype=np.float32)
    cuts = np.unique([*starts[user_rows[::_BATCH]], count])
    for batch in map(slice, cuts[:-1], cuts[1:], strict=True):
        rows = user_rows[batch]
        places = np.arange(batch.start, batch.stop) - starts[rows]
        item_rows[batch] = by_popularity[_ranks(rows, places, per_user[rows], items, random)]
        noise = 0.75 * random.standard_normal(len(rows), dtype=np.float32)
        values[batch] = np.clip(np.rint(truth.predict(rows, item_rows[batch]) + noise), 1, 5)
    user_ids, item_ids = (Vocabulary(np.arange(1, n + 1).astype(str)) for n in (users, items))
    return Ratings(user_ids, item_ids, user_rows, item_rows, values, Scale(1.0, 5.0))


def _activity(count: int, users: int, most: int, random: np.random.Generator) -> Array:
    """Log-normal numbers of ratings, from 1 to `most`, that add up to `count`."""
    weights = random.lognormal(0, 1.1, users)
    per_user = np.ones(users, dtype=np.int64)
    while missing := count - per_user.sum():
        weights[per_user == most] = 0
        per_user = np.minimum(per_user + random.multinomial(missing, weights / weights.sum()), most)
    return per_user


def _ranks(
    rows: Array, places: Array, sizes: Array, items: int, random: np.random.Generator
) -> Array:
    """Popularity ranks with Zipf's tail. Each user's rise strictly, so that none repeats."""
    quantiles = (places + random.random(len(rows))) / sizes
    head = items / 400
    ranks = (head * ((1 + items / head) ** quantiles - 1)).astype(np.int64)
    apart = rows.astype(np.int64) * 2 * items  # restarts the running maximum at each user
    skipped = np.maximum.accumulate(ranks - places + apart) - apart
    return np.minimum(skipped, items - sizes) + places
