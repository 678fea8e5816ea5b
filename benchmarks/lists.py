"""The quality and speed of lists, beside EASE and the `implicit` library.

    python -m benchmarks.lists quality newcomers counts shop speed

`counts` needs `implicit`. Every peer is tuned on a validation part cut from the training part.
"""

import itertools
import sys
import time
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from scipy import sparse
from threadpoolctl import threadpool_limits

import mfcore
from benchmarks.common import data_folder, published_split, timed
from benchmarks.future import whole
from benchmarks.generated import generated_ratings
from benchmarks.scale import SIZES
from mfcore.data.ratings import Ratings
from mfcore.data.splits import Split
from mfcore.fitting.scoring import HeldOutLikes
from mfcore.jobs.warming import warm_pages
from mfcore.metrics.metric import METRICS
from mfcore.metrics.ranking import LIST_LENGTH
from mfcore.model.biases import BIAS_SHRINKAGE, fit_biases
from mfcore.numerics.arrays import Array, Rows
from mfcore.numerics.compiled import CORES
from mfcore.numerics.csr import CSR
from mfcore.recommend.background import Background
from mfcore.recommend.recommender import Query
from mfcore.recommend.signals import liked_share
from mfcore.recommend.top import top_predicted

Lister = Callable[[Rows], Array]  # from user rows to their top tens
GIVEN = 10
FACTORS_ALONE = mfcore.Config(k=64, epochs=6)


def all_likes(train: Ratings, test: Ratings) -> HeldOutLikes:
    return HeldOutLikes(train, test.pairs, (0, len(train.users), len(train.users)))


def ndcg(lister: Lister, train: Ratings, test: Ratings) -> float | None:
    likes = all_likes(train, test)
    return METRICS["ndcg"].score(likes.of(lister(likes.user_rows)))


def top_picks(model: mfcore.Model) -> Lister:
    model.prepare_ranking()
    return partial(model.recommender.top_for_users, n=LIST_LENGTH)


def best_matches(model: mfcore.Model) -> Lister:
    ratings = model.ratings
    own = CSR.of(*ratings.pairs, len(ratings.users))
    return lambda users: top_predicted(
        model.factors, users, own.take(users), ratings.listable, LIST_LENGTH
    )


def most_liked(train: Ratings, test: Ratings) -> float | None:
    return METRICS["ndcg"].score(all_likes(train, test).outcome(Background(train).popularity))


def table(ratings: Ratings, values: Array) -> sparse.csr_matrix:
    shape = len(ratings.users), len(ratings.items)
    return sparse.csr_matrix((values, (ratings.user_rows, ratings.item_rows)), shape)


def ease(train: Ratings, penalty: float) -> Lister:
    """Steck, 2019, on the rating values."""
    values = table(train, train.values).toarray()
    inverse = np.linalg.inv(values.T @ values + penalty * np.eye(values.shape[1], dtype=np.float32))
    scores = np.where(values > 0, -np.inf, values @ (-inverse / np.diag(inverse)))
    return lambda users: np.argsort(-scores[users], axis=1)[:, :LIST_LENGTH]


def quality() -> None:
    for name in ("100K", "1M"):
        train, test = published_split(name)
        inner = Split(validation=0, test=0.1).apply(train)
        penalty = max(
            (2_500, 5_000, 10_000, 20_000),
            key=lambda penalty: ndcg(ease(inner.train, penalty), inner.train, inner.test),
        )
        print(f"{name} most liked: nDCG@10 {most_liked(train, test):.4f}")
        print(f"{name} EASE, penalty {penalty}: {ndcg(ease(train, penalty), train, test):.4f}")
        for method in ("bayes", "keras", "sgd"):
            model = mfcore.fit(train, mfcore.Config(method=method))
            score = ndcg(top_picks(model), train, test)
            by_rating = ndcg(partial(top_picks(model), query=Query("rating")), train, test)
            print(f"{name} {method}: {score:.4f}; by rating {by_rating:.4f}")


def newcomer_scores(ratings: Ratings, config: mfcore.Config, count: int) -> dict[str, float]:
    """Users left out of training give ten random ratings, and are scored on all their others."""
    random = np.random.default_rng(2024)
    new_users = np.sort(random.choice(np.flatnonzero(ratings.per_user > GIVEN), count, False))
    train = replace(ratings.take(~np.isin(ratings.user_rows, new_users)), has_gaps=True)
    recommender, biases = mfcore.fit(train, config).recommender, fit_biases(train)
    expected, popular = biases.mean + biases.item_bias, np.argsort(-liked_share(train))
    later, predicted, lists = [], {"RMSE": [], "biases": []}, {"nDCG@10": [], "most liked": []}
    for user in new_users:
        positions = random.permutation(np.flatnonzero(ratings.user_rows == user))
        given, items = ratings.take(positions[:GIVEN]), ratings.item_rows[positions[GIVEN:]]
        who = recommender.newcomer(given.item_rows, given.values)
        own_bias = (given.values - expected[given.item_rows]).sum() / (GIVEN + BIAS_SHRINKAGE)
        later.append(positions[GIVEN:])
        predicted["RMSE"].append(who.factors.predict(np.zeros_like(items), items))
        predicted["biases"].append(expected[items] + own_bias)
        lists["nDCG@10"].append(recommender.top(who, LIST_LENGTH, Query())[0])
        lists["most liked"].append(popular[~np.isin(popular, given.item_rows)][:LIST_LENGTH])
    test, scores = ratings.take(np.concatenate(later)), {}
    for name, parts in predicted.items():
        misses = np.concatenate(parts).clip(*ratings.scale) - test.values
        scores[name] = float(np.sqrt(np.mean(misses**2)))
    wanted = all_likes(train, test)
    places = np.searchsorted(new_users, wanted.user_rows)
    for name, rows in lists.items():
        scores[name] = METRICS["ndcg"].score(wanted.of(np.array(rows)[places]))
    return scores


def newcomers() -> None:
    for name, file, count in (("100K", "ml-100k/u.data", 200), ("1M", "ml-1m/ratings.dat.gz", 600)):
        ratings = mfcore.read_ratings(data_folder() / file)
        for method in ("bayes", "keras", "sgd"):
            scores = newcomer_scores(ratings, mfcore.Config(method=method), count)
            print(name, method, ", ".join(f"{what} {score:.4f}" for what, score in scores.items()))


def fifth_of_each_user(ratings: Ratings, seed: int) -> tuple[Ratings, Ratings]:
    """The rest, and a random 20% of each user's rows."""
    order = np.lexsort((np.random.default_rng(seed).random(len(ratings)), ratings.user_rows))
    sizes = ratings.per_user
    places = np.arange(len(ratings)) - np.repeat(np.cumsum(sizes) - sizes, sizes)
    held = places < np.repeat(np.round(sizes / 5), sizes)
    return ratings.take(order[~held]), ratings.take(order[held])


def implicit_als(train: Ratings, k: int, alpha: float, penalty: float, epochs: int) -> Lister:
    from implicit.als import AlternatingLeastSquares

    confidences = table(train, 1 + np.float32(alpha) * np.log1p(train.values))
    with threadpool_limits(1, "blas"):  # as its manual asks
        als = AlternatingLeastSquares(
            k, penalty, iterations=epochs, num_threads=CORES, random_state=0
        )
        als.fit(confidences, show_progress=False)
    return lambda users: als.recommend(users, confidences[users], LIST_LENGTH)[0]


def counts() -> None:
    plays = mfcore.read_ratings(data_folder() / "lastfm/user_artists.dat")
    train, test = fifth_of_each_user(plays, 2024)
    inner, validation = fifth_of_each_user(train, 1)

    def validated(settings: tuple[Any, ...]) -> float:
        return ndcg(implicit_als(inner, *settings), inner, validation)

    grid = itertools.product((32, 64, 128), (1, 2, 4), (1, 2), (15,))
    best = max(((k, a, 20 * a * strength, e) for k, a, strength, e in grid), key=validated)
    best = max(((*best[:3], epochs) for epochs in (5, 10, 15, 30)), key=validated)
    print(f"most popular: nDCG@10 {most_liked(train, test):.4f}")
    for name, learn in {
        f"implicit, (k, alpha, penalty, epochs) = {best}": partial(implicit_als, train, *best),
        "implicit, the same with 10 epochs": partial(implicit_als, train, *best[:3], 10),
        "mfcore, fit and ranker": lambda: top_picks(mfcore.fit(replace(train))),
        "mfcore, factors alone": lambda: best_matches(mfcore.fit(replace(train), FACTORS_ALONE)),
    }.items():
        seconds, lister = timed(learn, 5)
        listing = timed(partial(lister, np.flatnonzero(train.per_user).astype(np.int32)), 5)[0]
        print(
            f"{name}: {ndcg(lister, train, test):.4f}, fit {seconds:.2f} s, lists {listing:.3f} s"
        )


def shop() -> None:
    started = time.perf_counter()
    orders = whole("Online Retail")
    (model := mfcore.fit(orders)).recommend("17850")
    print(f"From the Online Retail file to a first list: {time.perf_counter() - started:.1f} s")
    for name, call in {
        "One list": partial(model.recommend, "17850"),
        "Everyone's": model.recommend_many,
        "An audience": partial(model.audience, "85123A"),
    }.items():
        print(f"{name}: {1000 * timed(call, 5)[0]:.1f} ms")
    seconds, table = timed(partial(mfcore.backtest, orders))
    print(f"Backtest: {seconds:.1f} s")
    print(table[["period", "list", "ndcg", "audience", "prospects"]])


def speed() -> None:
    print("| Ratings | Ranker | Everyone's lists | One list | The busiest user's | An audience |")
    for name, size in SIZES.items():
        model = mfcore.fit(generated_ratings(*size), mfcore.Config(method="sgd", epochs=5))
        ids, order = model.ratings.users.ids, np.argsort(model.ratings.per_user)
        cells = [
            f"{timed(call)[0]:.1f} s" for call in (model.prepare_ranking, model.recommend_many)
        ]
        calls = [partial(model.recommend, ids[order[at]]) for at in (len(ids) // 2, -1)]
        calls.append(partial(model.audience, model.ratings.items.ids[0]))
        cells += [f"{1000 * timed(call, 5)[0]:.0f} ms" for call in calls]
        print(f"| {name} |", " | ".join(cells), "|", flush=True)


if __name__ == "__main__":
    print(f"Compiling, or reading the cache: {timed(warm_pages)[0]:.1f} s")
    parts = {part.__name__: part for part in (quality, newcomers, counts, shop, speed)}
    for chosen in sys.argv[1:] or parts:
        parts[chosen]()
