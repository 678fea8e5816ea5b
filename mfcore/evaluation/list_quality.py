"""How good the top-ten lists are, beside offering everyone what is popular."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from mfcore.arrays import Rows
from mfcore.data.ratings import Ratings
from mfcore.evaluation.bootstrap import interval, resampled_sums
from mfcore.fitting.judges import ListJudge
from mfcore.fitting.model import Model
from mfcore.recommend.hits import LIST_LENGTH
from mfcore.recommend.recommender import order_names

# Lists are scored for as many users as this many user and item pairs allow, within bounds.
_SCORED_PAIRS = 200_000_000
_SCORED_USERS = (1_500, 10_000)
POPULAR = "Most popular"


class Measure(NamedTuple):
    label: str
    meaning: str


MEASURES = {
    "precision": Measure(
        "Precision", "The share of a list that the user went on to like in the held-out part."
    ),
    "recall": Measure(
        "Recall", "The share of everything that the user went on to like that was in their list."
    ),
    "ndcg": Measure(
        "nDCG@10",
        "Like precision, but a hit near the top counts for more. A perfect list scores 1.",
    ),
    "coverage": Measure(
        "Catalogue coverage", "The share of all items that appear in at least one list."
    ),
    "difference": Measure(
        "How much lists differ",
        "The share of one user's list that is not in another's, on average over all pairs.",
    ),
}
_PER_USER = ("precision", "recall", "ndcg")


def list_quality(model: Model, held_out: Ratings) -> pd.DataFrame:
    """A row for top picks, for the factors alone and for popularity; none if nothing was liked.

    Its columns are name, users, each of MEASURES, and 95% intervals such as ndcg_low and
    ndcg_high. lead_low and lead_high bound the row's lead in nDCG over popularity.
    """
    ratings = model.ratings
    most_users = int(np.clip(_SCORED_PAIRS // len(ratings.items), *_SCORED_USERS))
    judge = ListJudge(ratings, ratings.align(held_out), most_users)
    users = judge.wanted.user_rows
    if len(users) == 0:
        return pd.DataFrame()
    names = order_names(ratings.kind)
    offered = {
        names["picks"]: model.recommender.hiding_training_only().top_for_users(users, LIST_LENGTH),
        names["rating"]: judge.lists(model.factors),
        POPULAR: judge.lists(judge.popularity),
    }
    popular_ndcg = judge.wanted.hits(offered[POPULAR]).ndcg
    rows = []
    for name, lists in offered.items():
        hits = judge.wanted.hits(lists)
        scores = {measure: getattr(hits, measure) for measure in _PER_USER}
        scores["lead"] = hits.ndcg - popular_ndcg
        draws = resampled_sums(np.column_stack([np.ones(len(users)), *scores.values()]))
        row = {"name": name, "users": len(users)}
        for (measure, per_user), sums in zip(scores.items(), draws.T[1:], strict=True):
            row[measure] = per_user.mean()
            row[f"{measure}_low"], row[f"{measure}_high"] = interval(sums / draws[:, 0])
        row["coverage"], row["difference"] = coverage(lists, ratings.item_count), difference(lists)
        rows.append(row)
    return pd.DataFrame(rows)


def lists_headline(lists: pd.DataFrame) -> str:
    if lists.empty:
        return "Nobody liked a held-out item, so there is nothing to test the lists against."
    picks, popular = lists.iloc[0], lists.iloc[-1]
    return (
        f"Its top tens find {picks['recall']:.0%} of what people went on to like, against "
        f"{popular['recall']:.0%} for offering everyone the most popular items."
    )


def coverage(lists: Rows, item_count: int) -> float:
    return len(np.unique(lists[lists >= 0])) / item_count


def difference(lists: Rows) -> float:
    """NaN where there are no two lists to compare."""
    times_listed = np.bincount(lists[lists >= 0]).astype(np.float64)
    compared = times_listed.sum() * (len(lists) - 1)
    return float(1 - times_listed @ (times_listed - 1) / compared) if compared else np.nan
