"""Groups of like items and of like users, each with a name."""

import re
import warnings
from collections import Counter
from collections.abc import Callable
from itertools import chain
from typing import Any, NamedTuple

import numpy as np

from mfcore.data.ratings import count_rows
from mfcore.numerics.arrays import Array, Floats, Rows
from mfcore.recommend.recommender import Recommender, unit_vectors
from mfcore.recommend.tsne import principal_axes
from mfcore.text import clipped

_GROUPED_USERS, _USER_GROUPS, _TYPICAL = 5_000, 6, 5
_FILLERS = {"The", "And", "For", "With", "From", "Set"}


class UserGroup(NamedTuple):
    name: str
    share: float  # of the users, by a sample of them
    likes: Rows  # what they like more than others do, the most typical first


def clusters(points: Floats, count: int) -> list[Array]:
    """The places of each one's points, by k-means. The largest comes first."""
    from scipy.cluster.vq import kmeans2  # noqa: PLC0415 - SciPy is slow to load

    count = max(min(count, len(np.unique(points.round(4), axis=0))), 1)
    with warnings.catch_warnings(action="ignore"):  # of empty clusters, which are dropped
        labels = kmeans2(points.astype(float), count, 15, minit="++", rng=0)[1]
    return sorted((np.flatnonzero(labels == each) for each in set(labels)), key=len, reverse=True)


def group_names(recommender: Recommender, groups: list[Rows], least: float) -> list[str]:
    """By genres that this share of its items have, and fewer elsewhere; or else by words of their
    titles; or else by its first item.
    """
    ratings, names = recommender.ratings, list[str]()

    def words(rows: Rows) -> list[set[str]]:
        titles = ratings.titles[rows] if ratings.item_table is not None else [""] * len(rows)
        return [
            {each.capitalize() for each in re.findall(r"[^\W\d_]{3,}", title)} - _FILLERS
            for title in titles
        ]

    def telling(labels: Callable[[Rows], Any], rows: Rows, share: float, lift: float) -> str:
        own, usual = (Counter(chain(*labels(each))) for each in (rows, everything))
        excess = {
            label: count - expected
            for label, count in sorted(own.items())
            if count
            >= max(
                3,
                share * len(rows),
                lift * (expected := usual[label] * len(rows) / len(everything)),
            )
        }
        return " · ".join(sorted(excess, key=lambda label: -excess[label])[:2])

    everything = np.concatenate(groups)
    for rows in groups:
        options = (
            telling(recommender.catalogue.genres_of, rows, least, 1.25),
            telling(words, rows, least / 3, 2.5),
        )
        like = f"Like {clipped(ratings.name(rows[0]), 22)}"
        names.append(next((name for name in options if name and name not in names), like))
    return names


def user_groups(recommender: Recommender) -> list[UserGroup]:
    """By what they choose. None if there are too few users."""
    ratings, signals = recommender.ratings, recommender.signals
    users = np.flatnonzero(ratings.per_user).astype(np.int32)
    histories = signals.histories.take(np.random.default_rng(0).permutation(users)[:_GROUPED_USERS])
    vectors = unit_vectors(signals.taste_vectors(signals.interests(histories)))
    if len(vectors) < 20:
        return []
    vectors = unit_vectors(principal_axes(vectors)[1][:, :8])  # the rest is mostly noise
    liked = histories.where(
        ratings.is_liked(histories.values) & ratings.listable[histories.columns]
    )
    usual = (count_rows(liked.columns, len(ratings.items)) + 1) / len(vectors)
    groups = []
    for members in clusters(vectors, min(_USER_GROUPS, len(vectors) // 10)):
        own = count_rows(liked.take(members.astype(np.int32)).columns, len(usual)) / len(members)
        typical = own * np.log(np.maximum(own, 1e-9) / usual)
        best = np.argsort(-typical, kind="stable")[:20].astype(np.int32)
        groups.append((len(members) / len(vectors), best[typical[best] > 0]))
    if not all(len(best) for _, best in groups):
        return []
    names = group_names(recommender, [best[: 2 * _TYPICAL] for _, best in groups], 0.6)
    return [
        UserGroup(name, share, best[:_TYPICAL])
        for name, (share, best) in zip(names, groups, strict=True)
    ]
