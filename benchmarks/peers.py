"""Other libraries behind one interface. Converting the data for them is never timed."""

import time
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from mfcore.data.ratings import Ratings
from mfcore.numerics.arrays import Array


class Contender(NamedTuple):
    fit: Callable[..., Any]  # takes settings, returns a model
    rmse: Callable[[Any], float]  # of that model, on the test part


def _rmse(predicted: Any, test: Ratings) -> float:
    return float(np.sqrt(np.mean((np.clip(predicted, *test.scale) - test.values) ** 2)))


def _triples(train: Ratings, other: Ratings) -> list[tuple[int, int, float]]:
    return list(zip(*(column.tolist() for column in train.align(other)), strict=True))


def cornac_mf(train: Ratings, test: Ratings) -> Contender:
    import cornac

    data, asked = cornac.data.Dataset.from_uir(_triples(train, train)), _triples(train, test)
    users = np.array([data.uid_map.get(user, -1) for user, _, _ in asked])
    items = np.array([data.iid_map.get(item, -1) for _, item, _ in asked])

    def rmse(model: Any) -> float:
        def rows(table: Array, places: Array) -> Array:  # zeros for unknown ids
            return np.insert(table, len(table), 0, axis=0)[places]

        tastes = (rows(model.u_factors, users) * rows(model.i_factors, items)).sum(axis=1)
        biases = rows(model.u_biases, users) + rows(model.i_biases, items)
        return _rmse(model.global_mean + biases + tastes, test)

    def fit(epochs: int, **settings: Any) -> Any:
        # Given a seed, Cornac would use only one thread.
        return cornac.models.MF(max_iter=epochs, num_threads=2, **settings).fit(data)

    return Contender(fit, rmse)


def surprise_svd(train: Ratings, test: Ratings) -> Contender:
    import surprise

    reader = surprise.Reader(rating_scale=train.scale)
    frame = train.frame[["user", "item", "rating"]]
    data, asked = surprise.Dataset.load_from_df(frame, reader).build_full_trainset(), test.frame
    pairs = list(zip(asked.user, asked.item, strict=True))
    return Contender(
        lambda **settings: surprise.SVD(random_state=0, **settings).fit(data),
        lambda model: _rmse([model.predict(*pair).est for pair in pairs], test),
    )


def myfm_sweeps(train: Ratings, test: Ratings, rank: int, count: int) -> list[tuple[float, float]]:
    """After each sweep of one fit: the error of stopping there, and the seconds without scoring."""
    import myfm

    sizes = [len(train.users), len(train.items)]

    def one_hot(ratings: Ratings) -> sparse.csr_matrix:
        # The identity's spare last row is empty, and stands for unknown ids.
        sides = zip(sizes, train.align(ratings)[:2], strict=True)
        return sparse.hstack([sparse.eye(n + 1, n, format="csr")[rows] for n, rows in sides], "csr")

    features, asked, total = one_hot(train), one_hot(test), np.zeros(len(test))
    sweeps, started = [], time.perf_counter()

    def score(sweep: int, sample: Any, *_: Any) -> tuple[bool, None]:
        nonlocal started
        seconds = time.perf_counter() - started
        total[:] += (sweep >= 5) * sample.predict_score(asked, [])  # it drops five itself
        sweeps.append((_rmse(total / max(sweep - 4, 1), test), seconds))
        started = time.perf_counter() - seconds
        return False, None

    targets = train.values.astype(np.float64)
    myfm.MyFMRegressor(rank=rank).fit(
        features, targets, n_iter=count, group_shapes=sizes, callback=score
    )
    return sweeps
