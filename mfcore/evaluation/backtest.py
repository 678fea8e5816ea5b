"""The backtest: for each of the last few periods, learn from all before it, and score what came."""

from dataclasses import replace
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd

from mfcore.data.events import NO_TIME, pair_keys
from mfcore.data.ratings import Pairs, Ratings
from mfcore.errors import UserError
from mfcore.evaluation.bootstrap import score_table
from mfcore.fitting.scoring import HeldOutLikes
from mfcore.metrics.metric import METRICS
from mfcore.metrics.ranking import LIST_LENGTH
from mfcore.numerics.compiled import Step, unwatched
from mfcore.numerics.csr import CSR
from mfcore.recommend.background import Background
from mfcore.recommend.ranker import stand_in_factors
from mfcore.recommend.recommender import Query, Recommender
from mfcore.recommend.simple import SimpleLists
from mfcore.recommend.timeline import DAY, cut_by_date, cut_last_baskets, suited_days

_USERS = (0, 2_500, 2_500)
_AUDIENCE, _AUDIENCE_ITEMS = 100, 100


def backtest(
    ratings: Ratings, days: float | None = None, periods: int = 3, *, step: Step = unwatched
) -> pd.DataFrame:
    """A row for each period, the latest first, and each list: the "picks", and the simple ones.

    Those are bestsellers ("popular"), "recent" bestsellers and, where people repeat, what each
    bought most ("again"). Without dates, a period is one basket of each user's. `days` is four
    weeks unless the data calls for another stretch.

    The columns are period, start, end, repeats, list, users, and each metric of lists. Those that
    begin with new_ are of lists and likes without the user's earlier items; with repeat_, of those
    items alone. audience and prospects are the shares of an item's pickers among the hundred
    likeliest users, and among the hundred likeliest who never had it.
    """
    if not isinstance(ratings, Ratings) or ratings.times is None:
        raise UserError(
            "A backtest needs ratings from mfcore.read_ratings with a time or a basket's number "
            "for each row. Give time_column, or in_order=True."
        )
    if days is not None and not (isinstance(days, Real) and days > 0):
        raise UserError(f"days must be a number above 0, not {days!r}.")
    if not isinstance(periods, int) or periods < 1:
        raise UserError(f"periods must be a whole number of 1 or more, not {periods!r}.")
    before, tables = replace(ratings, has_gaps=False), []
    stretch, end = round((days or suited_days(before)) * DAY), int(before.log.times.max())  # type: ignore[union-attr]
    for period in range(periods):
        dates = np.array(
            [end - stretch, end] if ratings.is_dated else [NO_TIME] * 2, "datetime64[s]"
        )
        end -= stretch
        before, after = cut_by_date(before, end) if ratings.is_dated else cut_last_baskets(before)
        if not before:
            break

        def tell(share: float, text: str, period: int = period) -> None:
            step((period + share) / periods, f"Period {period + 1} of {periods}: {text.lower()}")

        if (table := _period(before, after, stretch / DAY, tell)) is not None:
            facts = {"period": period + 1, "start": dates[0], "end": dates[1]}
            tables.append(table.assign(**facts)[[*facts, *table]])
    columns = ["period", "start", "end", "repeats", "list", "users", "hit_rate", "ndcg"]
    return pd.concat(tables, ignore_index=True) if tables else pd.DataFrame(columns=columns)


def _period(before: Ratings, after: Ratings, days: float, step: Step) -> pd.DataFrame | None:
    after = after.take(before.per_user[after.user_rows] > 0)
    if not len(HeldOutLikes(before, after.pairs, _USERS, True).user_rows):
        return None
    background = Background(before)
    background.ranker(step)
    recommender, simple = (
        Recommender(background, stand_in_factors(before)),
        SimpleLists(before, days),
    )
    repeats = recommender.may_repeat(Query())

    def scored(pairs: Pairs, may_repeat: bool) -> pd.DataFrame:
        likes = HeldOutLikes(before, pairs, _USERS, may_repeat)
        if not len(likes.user_rows):
            return pd.DataFrame({"users": [], "hit_rate": [], "ndcg": []})
        lists = {
            "picks": recommender.top_for_users(
                likes.user_rows, LIST_LENGTH, Query(repeats=may_repeat)
            )
        }
        lists |= simple.lists(likes.user_rows, LIST_LENGTH, may_repeat)
        return score_table(
            {name: likes.of(each) for name, each in lists.items()}, METRICS["ndcg"]
        ).set_index("name")

    if (table := scored(after.pairs, repeats)).empty:
        return None
    if repeats:
        had = pd.Index(pair_keys(*after.pairs[:2])).isin(pair_keys(*before.pairs[:2]))
        for prefix, part in (
            ("new_", scored(after.pairs, False)),
            ("repeat_", scored(after.take(had).pairs, True)),
        ):
            table = table.join(part[["users", "hit_rate", "ndcg"]].add_prefix(prefix))
    table = table.join(_audiences(background, after, repeats)).rename_axis("list").reset_index()
    return table.assign(repeats=repeats)


def _audiences(background: Background, after: Ratings, repeats: bool) -> pd.DataFrame:
    """Beside the most active users ("popular"), and those who had the item most ("again")."""
    before, timeline = background.ratings, background.signals.timeline
    liked = after.take(after.is_liked(after.values) & before.listable[after.item_rows])
    items = np.random.default_rng(0).permutation(np.flatnonzero(liked.per_item))[:_AUDIENCE_ITEMS]
    activity, by_item = np.diff(timeline.starts), CSR(*timeline[:3]).transposed(len(before.items))
    came_by_item = CSR.of(liked.item_rows, liked.user_rows, liked.values, len(before.items))
    rows: list[dict[str, Any]] = []
    for item in items.astype(np.int32)[:, None]:
        chances, had = background.audience.chances(item[0], background.ranker()["audience"])
        own = np.bincount(by_item.take(item).columns, minlength=len(activity))
        came = np.isin(np.arange(len(activity)), came_by_item.take(item).columns)
        orders = {
            "picks": chances,
            "popular": activity,
            "again": own + activity / (activity.max() + 1),
        }
        for name, order in orders.items():
            rows.append({"name": name})
            for column, is_open in (
                ("audience", (activity > 0) & (repeats | ~had)),
                ("prospects", (activity > 0) & ~had),
            ):
                if (came & is_open).any() and (
                    name != "again" or (repeats and column == "audience")
                ):
                    open_order, count = (
                        np.where(is_open, -order, np.inf),
                        min(_AUDIENCE, int(is_open.sum())),
                    )
                    best = np.argpartition(open_order, count - 1)[:count]
                    rows[-1][column] = came[best].sum() / (came & is_open).sum()
    return pd.DataFrame(rows, columns=["name", "audience", "prospects"]).groupby("name").mean()
