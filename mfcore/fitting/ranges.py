"""How far a true rating is likely to lie from its prediction.

Each pair has a variance, which is larger where the user or the item has few ratings. `bayes`
knows it from its posterior; for the other methods it is fitted to the validation errors. A range
is the prediction ± as many standard deviations as covered the wanted share of those errors,
among users with about as many ratings.
"""

from itertools import combinations
from statistics import NormalDist

import numpy as np

from mfcore.arrays import Array, Floats, NamedArrays, Rows
from mfcore.data.ratings import Kind, Pairs, Ratings
from mfcore.data.vocabulary import UNKNOWN
from mfcore.methods.task import Uncertainty
from mfcore.model.biases import BIAS_SHRINKAGE, fit_biases
from mfcore.model.factors import Factors

_LEVELS = np.append(np.linspace(0, 0.99, 100), [0.995, 0.999])
_NORMAL_MISSES = np.array([NormalDist().inv_cdf((1 + level) / 2) for level in _LEVELS])
_MOST_ERRORS = 200_000
_ACTIVITY_GROUPS = 5
# So that a handful of errors can't mislead, all errors lean on the normal curve, and each
# group's on all errors, as if on this many more.
_NORMAL_WEIGHT, _OVERALL_WEIGHT = 20, 200
_HALF_DOUBT_RATINGS = 10.0


def fit_spread(
    factors: Factors, ratings: Ratings, validation: Pairs | None, known: Uncertainty | None
) -> NamedArrays:
    """What `likely_range` needs, as arrays that are stored with the run. Empty if unknown.

    `known` is in rating units.
    """
    if ratings.kind is Kind.COUNTS or (validation is None and known is None):
        return {}
    if known is not None:
        known = _with_unknown_rows(known)
        if validation is None:
            return {**known._asdict(), "activities": np.zeros(1), "misses": _NORMAL_MISSES[None]}
    assert validation is not None
    held_out = thinned(validation, _MOST_ERRORS)
    return _calibrated(held_out, _errors(factors, held_out, ratings), ratings, known)


def likely_range(
    spread: NamedArrays,
    factors: Factors,
    ratings: Ratings,
    user_rows: Rows,
    item_rows: Rows,
    level: float,
) -> tuple[Floats, Floats]:
    spread = spread or _stand_in_spread(factors, ratings)
    uncertainty = Uncertainty(*(spread[name] for name in Uncertainty._fields))
    by_group = [np.interp(level, _LEVELS, misses) for misses in spread["misses"]]
    misses = np.interp(_activities(ratings, user_rows), spread["activities"], by_group)
    widths = misses.astype(np.float32) * _deviations(uncertainty, user_rows, item_rows)
    predicted = factors.predict(user_rows, item_rows, ratings.scale)
    return np.clip(predicted - widths, *ratings.scale), np.clip(predicted + widths, *ratings.scale)


def thinned(pairs: Pairs, most: int) -> Pairs:
    """At most so many of the pairs, evenly spaced."""
    stride = -(-len(pairs.values) // most)
    return Pairs._make(np.ascontiguousarray(column[::stride]) for column in pairs)


def _errors(factors: Factors, pairs: Pairs, ratings: Ratings) -> Floats:
    return np.abs(pairs.values - factors.predict(pairs.user_rows, pairs.item_rows, ratings.scale))


def _deviations(uncertainty: Uncertainty, user_rows: Rows, item_rows: Rows) -> Floats:
    """Each array ends with an entry for unknown ids, which is where their row, −1, points."""
    noise = uncertainty.user_noise[user_rows] * uncertainty.item_noise[item_rows]
    return np.sqrt(noise + uncertainty.user_doubt[user_rows] + uncertainty.item_doubt[item_rows])


def _calibrated(
    pairs: Pairs, errors: Floats, ratings: Ratings, known: Uncertainty | None
) -> NamedArrays:
    uncertainty = known or _uncertainty_by_counts(pairs, errors, ratings)
    misses = errors / _deviations(uncertainty, pairs.user_rows, pairs.item_rows)
    overall = _quantiles(misses, _NORMAL_MISSES, _NORMAL_WEIGHT)
    activities = _activities(ratings, pairs.user_rows)
    edges = np.quantile(activities, np.arange(1, _ACTIVITY_GROUPS) / _ACTIVITY_GROUPS)
    numbers = np.searchsorted(edges, activities)
    groups = [numbers == number for number in np.flatnonzero(np.bincount(numbers))]
    return {
        **uncertainty._asdict(),
        "activities": np.array([activities[group].mean() for group in groups]),
        "misses": np.array([_quantiles(misses[each], overall, _OVERALL_WEIGHT) for each in groups]),
    }


def _quantiles(misses: Floats, expected: Array, weight: int) -> Array:
    seen = np.sort(misses)[(_LEVELS * len(misses)).astype(int)]
    return seen + weight / (weight + len(misses)) * (expected - seen)


def _activities(ratings: Ratings, user_rows: Rows) -> Array:
    return np.log1p(np.where(user_rows == UNKNOWN, 0, ratings.per_user[user_rows]))


def _newness(counts: Array) -> Floats:
    """From 1 for a row without ratings, such as the added last one, towards 0."""
    return (1 / (1 + np.append(counts, 0) / _HALF_DOUBT_RATINGS)).astype(np.float32)


def _uncertainty_by_counts(pairs: Pairs, errors: Floats, ratings: Ratings) -> Uncertainty:
    """Fit squared errors as a + b × the user's newness + c × the item's, with none negative."""
    users, items = _newness(ratings.per_user), _newness(ratings.per_item)
    terms = np.stack([np.ones(len(errors)), users[pairs.user_rows], items[pairs.item_rows]])
    squares = np.square(errors, dtype=np.float64)
    # Shrunk towards no difference between rows, and never a range of no width.
    gram = terms @ terms.T + np.diag([0.0, 1.0, 1.0])
    sums, least = terms @ squares, 0.1 * squares.mean() + 1e-12
    fits = []
    for used in ([0, *rest] for size in range(3) for rest in combinations((1, 2), size)):
        fit = np.zeros(3)
        fit[used] = np.linalg.solve(gram[np.ix_(used, used)], sums[used])
        fits.append(np.maximum(fit, [least, 0, 0]))
    noise, user, item = map(float, min(fits, key=lambda fit: fit @ gram @ fit - 2 * fit @ sums))
    return Uncertainty(np.full_like(users, noise), np.ones_like(items), user * users, item * items)


def _with_unknown_rows(known: Uncertainty) -> Uncertainty:
    """An unknown id has the usual noise, and a doubt that few known rows exceed."""
    noises = [np.append(noise, noise.mean()) for noise in known[:2]]
    doubts = [np.append(doubt, np.float32(np.quantile(doubt, 0.99))) for doubt in known[2:]]
    return Uncertainty(*noises, *doubts)


def _stand_in_spread(factors: Factors, ratings: Ratings) -> NamedArrays:
    """Without held-out ratings: the errors of biases alone, as if each rating were left out.

    A model's own training errors would flatter it. They are used only if they are even larger.
    """
    pairs = thinned(ratings.pairs, _MOST_ERRORS)
    own_say = [
        1 / (counts[rows] + BIAS_SHRINKAGE)
        for counts, rows in zip((ratings.per_user, ratings.per_item), pairs[:2], strict=True)
    ]
    left_out: Array = _errors(fit_biases(ratings), pairs, ratings) / (1 - sum(own_say))
    own = _errors(factors, pairs, ratings)
    errors = own if own @ own > left_out @ left_out else left_out
    return _calibrated(pairs, errors, ratings, None)
