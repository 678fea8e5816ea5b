"""How far a true rating is likely to lie from its prediction.

Each pair has a variance, which is larger where the user or the item has few ratings. `bayes`
knows it from its posterior; for the other methods it is fitted to the validation errors. A range
is the prediction ± as many standard deviations as covered the wanted share of those errors,
among users with about as many ratings.
"""

from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from mfcore.data.ratings import Pairs, Ratings
from mfcore.data.vocabulary import UNKNOWN
from mfcore.methods.task import Uncertainty
from mfcore.model.biases import BIAS_SHRINKAGE, fit_biases
from mfcore.model.factors import Factors
from mfcore.numerics.arrays import Array, Floats, Rows

_LEVELS = np.append(np.linspace(0, 0.99, 100), [0.995, 0.999])
_NORMAL_MISSES = np.array([NormalDist().inv_cdf((1 + level) / 2) for level in _LEVELS])
_MOST_ERRORS = 200_000
_ACTIVITY_GROUPS = 5
# So that a handful of errors can't mislead, all errors lean on the normal curve, and each
# group's on all errors, as if on this many more.
_NORMAL_WEIGHT, _OVERALL_WEIGHT = 20, 200
_HALF_NEW_RATINGS = 10.0


class Intervals(NamedTuple):
    """The first four are an `Uncertainty`. Runs store them in this order."""

    user_noise: Floats
    item_noise: Floats
    user_variance: Floats
    item_variance: Floats
    activities: Array  # of each group of users
    misses: Array  # groups × levels, in standard deviations


def fit_intervals(
    factors: Factors, ratings: Ratings, validation: Pairs | None, known: Uncertainty | None
) -> Intervals | None:
    """None if there is nothing to go by. `known` is in rating units."""
    known = known and _with_unknown_rows(known)
    if validation is None or not ratings.feedback.is_explicit:
        return known and Intervals(*known, np.zeros(1), _NORMAL_MISSES[None])
    held_out = validation.thinned(_MOST_ERRORS)
    return _calibrated(held_out, _errors(factors, held_out, ratings), ratings, known)


def likely_range(
    intervals: Intervals | None,
    factors: Factors,
    ratings: Ratings,
    user_rows: Rows,
    item_rows: Rows,
    level: float,
) -> tuple[Floats, Floats]:
    intervals = intervals or _stand_in(factors, ratings)
    by_group = [np.interp(level, _LEVELS, misses) for misses in intervals.misses]
    misses = np.interp(_activities(ratings, user_rows), intervals.activities, by_group)
    widths = misses.astype(np.float32) * _deviations(intervals, user_rows, item_rows)
    predicted = factors.predict(user_rows, item_rows, ratings.scale)
    return np.clip(predicted - widths, *ratings.scale), np.clip(predicted + widths, *ratings.scale)


def _errors(factors: Factors, pairs: Pairs, ratings: Ratings) -> Floats:
    return np.abs(pairs.values - factors.predict(pairs.user_rows, pairs.item_rows, ratings.scale))


def _deviations(uncertainty: Uncertainty | Intervals, user_rows: Rows, item_rows: Rows) -> Floats:
    """Each array ends with an entry for unknown ids, which is where their row, −1, points."""
    noise = uncertainty.user_noise[user_rows] * uncertainty.item_noise[item_rows]
    return np.sqrt(
        noise + uncertainty.user_variance[user_rows] + uncertainty.item_variance[item_rows]
    )


def _calibrated(
    pairs: Pairs, errors: Floats, ratings: Ratings, known: Uncertainty | None
) -> Intervals:
    uncertainty = known or _uncertainty_by_counts(pairs, errors, ratings)
    misses = errors / _deviations(uncertainty, pairs.user_rows, pairs.item_rows)
    overall = _quantiles(misses, _NORMAL_MISSES, _NORMAL_WEIGHT)
    activities = _activities(ratings, pairs.user_rows)
    edges = np.quantile(activities, np.arange(1, _ACTIVITY_GROUPS) / _ACTIVITY_GROUPS)
    numbers = np.searchsorted(edges, activities)
    groups = [numbers == number for number in np.flatnonzero(np.bincount(numbers))]
    return Intervals(
        *uncertainty,
        np.array([activities[group].mean() for group in groups]),
        np.array([_quantiles(misses[each], overall, _OVERALL_WEIGHT) for each in groups]),
    )


def _quantiles(misses: Floats, expected: Array, weight: int) -> Array:
    seen = np.sort(misses)[(_LEVELS * len(misses)).astype(int)]
    return seen + weight / (weight + len(misses)) * (expected - seen)


def _activities(ratings: Ratings, user_rows: Rows) -> Array:
    return np.log1p(np.where(user_rows == UNKNOWN, 0, ratings.per_user[user_rows]))


def _newness(counts: Array) -> Floats:
    """From 1 for a row without ratings, such as the added last one, towards 0."""
    return (1 / (1 + np.append(counts, 0) / _HALF_NEW_RATINGS)).astype(np.float32)


def _uncertainty_by_counts(pairs: Pairs, errors: Floats, ratings: Ratings) -> Uncertainty:
    """Fit squared errors as a + b × the user's newness + c × the item's, with none negative."""
    users, items = _newness(ratings.per_user), _newness(ratings.per_item)
    from scipy.optimize import nnls  # noqa: PLC0415 - slow to load

    terms = np.stack([np.ones(len(errors)), users[pairs.user_rows], items[pairs.item_rows]])
    squares = np.square(errors, dtype=np.float64)
    # Shrunk towards no difference between rows, and never a range of no width.
    root = np.linalg.cholesky(terms @ terms.T + np.diag([0.0, 1.0, 1.0]))
    least = 0.1 * squares.mean() + 1e-12
    above, user, item = nnls(root.T, np.linalg.solve(root, terms @ (squares - least)))[0].tolist()
    noise = least + above
    return Uncertainty(np.full_like(users, noise), np.ones_like(items), user * users, item * items)


def _with_unknown_rows(known: Uncertainty) -> Uncertainty:
    """An unknown id has the usual noise, and a variance that few known rows exceed."""
    noises = [np.append(noise, noise.mean()) for noise in known[:2]]
    variances = [
        np.append(variance, np.float32(np.quantile(variance, 0.99))) for variance in known[2:]
    ]
    return Uncertainty(*noises, *variances)


def _stand_in(factors: Factors, ratings: Ratings) -> Intervals:
    """Without held-out ratings: the errors of biases alone, as if each rating were left out.

    A model's own training errors would flatter it. They are used only if they are even larger.
    """
    pairs = ratings.pairs.thinned(_MOST_ERRORS)
    own_say = [
        1 / (counts[rows] + BIAS_SHRINKAGE)
        for counts, rows in zip((ratings.per_user, ratings.per_item), pairs[:2], strict=True)
    ]
    left_out: Array = _errors(fit_biases(ratings), pairs, ratings) / (1 - sum(own_say))
    own = _errors(factors, pairs, ratings)
    errors = own if own @ own > left_out @ left_out else left_out
    return _calibrated(pairs, errors, ratings, None)
