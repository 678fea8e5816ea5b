"""How well lists find what users went on to like, with binary gains."""

from typing import NamedTuple

import numpy as np

from mfcore.arrays import Array, Floats, Rows
from mfcore.data.ratings import Kind, Pairs, Ratings
from mfcore.methods.grouped import Grouped

LIST_LENGTH = 10


def is_liked(ratings: Ratings, values: Array) -> Array:
    """A high rating on the data's own scale, or any play, click or purchase."""
    if ratings.kind is Kind.COUNTS:
        return np.ones(len(values), dtype=bool)
    return values >= np.float32(ratings.scale.liked)


def liked_share(ratings: Ratings) -> Floats:
    """For each item, the share of all users who liked it."""
    liked_rows = ratings.item_rows[is_liked(ratings, ratings.values)]
    liked = np.bincount(liked_rows, minlength=len(ratings.items))
    return (liked / ratings.user_count).astype(np.float32)


class Wanted(NamedTuple):
    """Users who liked something held out, and what that was. An unknown item is a sure miss."""

    user_rows: Rows
    items: Grouped  # a row for each of `user_rows`

    @classmethod
    def of(cls, ratings: Ratings, held_out: Pairs, most_users: int) -> Wanted:
        """Beyond `most_users`, a fixed random sample of them."""
        liked = is_liked(ratings, held_out.values) & (held_out.user_rows >= 0)
        users, items, values = held_out
        by_user = Grouped.of(users[liked], items[liked], values[liked], len(ratings.users))
        user_rows = np.flatnonzero(by_user.sizes).astype(np.int32)
        if len(user_rows) > most_users:
            user_rows = np.sort(np.random.default_rng(0).choice(user_rows, most_users, False))
        return cls(user_rows, by_user.take(user_rows))

    def hits(self, lists: Rows) -> Hits:
        listed = cell_keys(np.arange(len(lists))[:, None], lists)
        wanted = np.sort(cell_keys(self.items.rows, self.items.columns))
        found = wanted.searchsorted(listed, "right") > wanted.searchsorted(listed)
        return Hits(found & (lists >= 0), self.items.sizes)


def cell_keys(rows: Array, columns: Array) -> Array:
    """One number for each row and column pair."""
    return (rows.astype(np.int64) << 32) + columns


class Hits(NamedTuple):
    """Each measure comes as one value per user."""

    found: Array  # users × places: was this entry wanted?
    possible: Array  # how many items each user wanted; at least 1

    @property
    def precision(self) -> Array:
        return np.asarray(self.found.mean(axis=1))

    @property
    def recall(self) -> Array:
        return np.asarray(self.found.sum(axis=1) / self.possible)

    @property
    def ndcg(self) -> Array:
        """Σ 1 / log₂(place + 1) over the hits, as a share of the most that was possible."""
        gains = 1 / np.log2(np.arange(self.found.shape[1]) + 2)
        ideal = np.cumsum(gains)[np.minimum(self.possible, len(gains)) - 1]
        return np.asarray(self.found @ gains / ideal)
