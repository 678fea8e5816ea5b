"""Groups of like items and of like users, each with a name."""

import warnings
from collections import Counter
from typing import NamedTuple

import numpy as np

from mfcore.data.ratings import count_rows
from mfcore.numerics.arrays import Array, Floats, Rows
from mfcore.recommend.recommender import Recommender, unit_vectors
from mfcore.recommend.tsne import principal_axes

_GROUPED_USERS, _USER_GROUPS, _TYPICAL = 5_000, 6, 5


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


def group_names(recommender: Recommender, groups: list[Rows]) -> list[str]:
    """By the genres that are common in it and less so elsewhere, or else by its first item."""
    catalogue, names = recommender.catalogue, []

    def shares(rows: Rows) -> dict[str, float]:
        counts = Counter(genre for mix in catalogue.genres_of(rows) for genre in mix)
        return {genre: count / len(rows) for genre, count in counts.items()}

    usual = shares(np.concatenate(groups))
    for rows in groups:
        own = shares(rows)
        telling = [genre for genre in own if own[genre] >= max(0.3, 1.25 * usual[genre])]
        telling.sort(key=lambda genre: usual[genre] - own[genre])
        name = " and ".join(telling[:2])
        names.append(
            name if name and name not in names else f"Like {recommender.ratings.name(rows[0])}"
        )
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
    names = group_names(recommender, [best for _, best in groups])
    return [
        UserGroup(name, share, best[:_TYPICAL])
        for name, (share, best) in zip(names, groups, strict=True)
    ]
