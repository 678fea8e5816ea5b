"""Lists on what people did next: `python -m benchmarks.future [NAME ...]`.

nDCG@10 (Gowalla: @20) over the whole catalogue, for at most 2,500 users known before the cut.
"""

import sys
from dataclasses import replace

import numpy as np

import mfcore
from benchmarks.common import data_folder, timed
from mfcore.data.ratings import Ratings
from mfcore.fitting.scoring import HeldOutLikes
from mfcore.jobs.warming import warm_pages
from mfcore.metrics.metric import METRICS
from mfcore.recommend.recommender import Query
from mfcore.recommend.simple import SimpleLists
from mfcore.recommend.timeline import DAY, cut_by_date, cut_last_baskets

FILES = {
    "Online Retail": "online-retail/orders.csv.gz",
    "TaFeng": "tafeng/baskets.csv.gz",
    "100K": "ml-100k/u.data",
    "MovieLens small": "ml-latest-small/ratings.csv",
    "KMRD": "kmrd/rates.csv",
    "Beauty": "beauty/sequences.txt.gz",
    "Gowalla": "gowalla/train.txt.gz",
}


def whole(name: str) -> Ratings:
    test = data_folder() / "gowalla/test.txt.gz" if name == "Gowalla" else None
    ratings = mfcore.read_ratings(data_folder() / FILES[name], test=test, confirmed=True)
    return ratings.cut(ratings.log.values > 0)


def cut(name: str, ratings: Ratings) -> tuple[Ratings, Ratings]:
    """Applied to its own first part, this gives a validation cut."""
    times = ratings.log.times
    if name == "Gowalla":
        split = (
            mfcore.Split("file", 0)
            if ratings.in_test_file.any()
            else mfcore.Split(validation=0, test=0.2)
        )
        parts = split.apply(ratings)
        return parts.train, parts.test
    if name in ("Online Retail", "KMRD"):
        return cut_by_date(
            ratings, np.quantile(times, 0.9) if name == "KMRD" else times.max() - 28 * DAY
        )
    return cut_last_baskets(ratings)


def scored(name: str, model: mfcore.Model, after: Ratings, repeats: bool) -> tuple[float, float]:
    """The model's score, and the best simple list's."""
    before, n = model.ratings, 20 if name == "Gowalla" else 10
    known = after.take(before.per_user[after.user_rows] > 0)
    likes = HeldOutLikes(before, known.pairs, (0, 2_500, 2_500), repeats)
    ours = model.recommender.top_for_users(likes.user_rows, n, Query(repeats=repeats))
    simple = [
        each
        for days in (7, 28)
        for each in SimpleLists(before, days).lists(likes.user_rows, n, repeats).values()
    ]
    own, *others = (METRICS["ndcg"].score(likes.of(each)) for each in (ours, *simple))
    return own, max(others)


def fitted(ratings: Ratings) -> mfcore.Model:
    model = mfcore.fit(
        replace(ratings), mfcore.Config(method="sgd" if ratings.feedback.is_explicit else "als")
    )
    model.prepare_ranking()
    return model


def main(names: list[str]) -> None:
    warm_pages()
    print("| Data | Best simple list | MF Studio | Fit |\n|---|---|---|---|")
    for name in names:
        before, after = cut(name, whole(name))
        seconds, model = timed(lambda part=before: fitted(part))
        for repeats in (
            (True, False) if name == "Online Retail" else (model.recommender.may_repeat(Query()),)
        ):
            own, simple = scored(name, model, after, repeats)
            label = name + ", new items only" * (name == "Online Retail" and not repeats)
            print(f"| {label} | {simple:.3f} | {own:.4f} | {seconds:.1f} s |", flush=True)


if __name__ == "__main__":
    main(sys.argv[1:] or list(FILES))
