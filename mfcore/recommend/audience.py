"""Who is likeliest to pick an item next: the lists' question turned round.

Here it also matters how active each person is. Two logistic regressions, for those who had the item
before and for the others, are learned from the same stretch as the ranker.
"""

from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from scipy.optimize import minimize
from scipy.sparse import csr_array
from scipy.special import expit

from mfcore.data.ratings import Ratings
from mfcore.numerics.arrays import Array, Floats, Rows
from mfcore.numerics.csr import CSR
from mfcore.recommend.signals import Signals

_TAUGHT_ITEMS, _TAUGHT_USERS = 120, 4_000
# Those that stand where there is too little to learn from, in the order of `features`.
_USUAL = np.array([-5.0, 0.2, 0.3, 0.1, 0.0, 0.0, 0.0, 0.5, 0.3, 0.3, 0.5, 1.0, 0.5, 0.0])


class Audience:
    """Of some users, or of all."""

    def __init__(self, signals: Signals, user_rows: Rows | None = None) -> None:
        self._signals = signals
        self._timeline = signals.timeline if user_rows is None else signals.timeline.take(user_rows)
        histories = signals.histories if user_rows is None else signals.histories.take(user_rows)
        interests, count = signals.interests(histories), len(signals.ratings.items)
        self._by_item = CSR(*self._timeline[:3]).transposed(count)
        self._picks = csr_array(interests[::-1], shape=(len(interests.sizes), count)).tocsc()
        self._vectors, self._sizes = signals.taste_vectors(interests), interests.sizes

    @cached_property
    def _activity(self) -> list[Array]:
        timeline, size = self._timeline, len(self._sizes)
        users, ages = CSR(*timeline[:3]).rows, timeline.ages / self._signals.days
        opens_basket = np.diff(timeline.steps, prepend=-1) | np.diff(users, prepend=-1) != 0
        faded = [np.exp2(-ages / life) for life in (1, 4, np.inf)]
        baskets = np.bincount(users, faded[1] * opens_basket, size)
        last = np.where(self._sizes > 0, np.append(ages, 0)[timeline.starts[:-1]], 100)
        return [
            np.log1p(each)
            for each in (*(np.bincount(users, f, size) for f in faded), baskets, last, self._sizes)
        ]

    @cached_property
    def _links(self) -> list[Any]:
        count, (neighbours, _, walks) = len(self._signals.ratings.items), self._signals.links
        return [csr_array(each[::-1], shape=(count, count)).tocsc() for each in (neighbours, walks)]

    def features(self, item_row: int) -> tuple[Floats, Array]:
        """Users × features, and who has had the item."""
        signals, size = self._signals, len(self._sizes)
        _, users, ages = self._by_item.take(np.array([item_row], np.int32))
        own = [
            np.bincount(users, np.exp2(-ages / signals.days / life), size)
            for life in (np.inf, 3, 0.5)
        ]
        affinities = [self._vectors @ signals.tastes[item_row]]
        for table in self._links:
            links = slice(*table.indptr[item_row : item_row + 2])
            affinities.append(self._picks[:, table.indices[links]] @ table.data[links])
        affinities = [np.maximum(each, 0) for each in affinities]
        relative = [np.log1p(each / (each.mean() + 1e-9)) for each in affinities]
        fame = np.full(size, signals.popularity[item_row, 1] + np.log(len(signals.tastes)))
        columns = [np.ones(size), *self._activity, *relative, fame, *np.log1p(own)]
        return np.column_stack(columns).astype(np.float32), own[0] > 0

    def chances(self, item_row: int, weights: Array) -> tuple[Array, Array]:
        table, has_had = self.features(item_row)
        return expit(np.where(has_had, table @ weights[1], table @ weights[0])), has_had


def learn_audience(signals: Signals, after: Ratings) -> Array:
    """The weights for new prospects, and those for past buyers."""
    before, random = signals.ratings, np.random.default_rng(0)
    liked = after.take(after.is_liked(after.values))
    liked = liked.take(
        (before.per_user[liked.user_rows] > 0) & (before.per_item[liked.item_rows] > 0)
    )
    weights = np.array([_USUAL, _USUAL])
    if not liked:
        return weights
    users = np.sort(random.permutation(np.flatnonzero(before.per_user))[:_TAUGHT_USERS]).astype(
        np.int32
    )
    liked = liked.take(np.isin(liked.user_rows, users))
    audience, items = (
        Audience(signals, users),
        pd.unique(random.permutation(liked.item_rows))[:_TAUGHT_ITEMS],
    )
    rows = []
    for item in items:
        table, has_had = audience.features(item)
        came = np.isin(users, liked.user_rows[liked.item_rows == item])
        is_kept = came | has_had | (random.random(len(users)) < 0.1)
        rows.append(
            [each[is_kept] for each in (table, has_had, came, np.where(came | has_had, 1, 10))]
        )
    if rows:
        table, has_had, came, say = map(np.concatenate, zip(*rows, strict=True), strict=True)
        for kind in (0, 1):
            own = has_had == kind
            weights[kind] = _logistic(table[own].astype(float), came[own], say[own])
    return weights


def _logistic(table: Array, came: Array, say: Array) -> Array:
    """Shrunk towards the usual weights, which scikit-learn's can't be."""
    ridge = np.r_[0.05, np.full(len(_USUAL) - 1, 5.0)]

    def loss(weights: Array) -> tuple[float, Array]:
        scores, away = table @ weights, weights - _USUAL
        total = say @ (np.logaddexp(0, scores) - came * scores) + ridge @ away**2 / 2
        return total, (say * (expit(scores) - came)) @ table + ridge * away

    def curvature(weights: Array) -> Array:
        chances = expit(table @ weights)
        return np.asarray(table.T * (say * chances * (1 - chances)) @ table + np.diag(ridge))

    options = {"gtol": 0.1, "maxiter": 25}
    return np.asarray(
        minimize(loss, _USUAL, method="trust-exact", jac=True, hess=curvature, options=options).x
    )
