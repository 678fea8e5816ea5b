"""The lists that a spreadsheet could make, which a recommender has to beat."""

import numpy as np
import pandas as pd

from mfcore.data.ratings import Ratings, count_rows
from mfcore.data.vocabulary import UNKNOWN
from mfcore.model.factors import Factors
from mfcore.numerics.arrays import Rows
from mfcore.numerics.csr import CSR
from mfcore.recommend.timeline import Timeline, net_events
from mfcore.recommend.top import top_predicted


class SimpleLists:
    def __init__(self, ratings: Ratings, days: float) -> None:
        self._ratings, events = ratings, net_events(ratings)
        timeline, count = Timeline.of(ratings), len(ratings.items)
        self._bought = CSR(*timeline[:3])
        liked = events.take(ratings.is_liked(events.values))
        ever = count_rows(liked.item_rows, count).astype(np.float32)
        self._scores = {"popular": ever}
        if timeline.ages.any():
            lately = (
                Timeline.of(ratings.take(ratings.is_liked(ratings.values)))
                if ratings.feedback.is_explicit and len(liked.values)
                else timeline
            )
            recent = count_rows(
                lately.items[lately.ages < (days if ratings.is_dated else 1)], count
            )
            self._scores["recent"] = (recent + ever / (ever.max() + 1)).astype(np.float32)

    def lists(self, user_rows: Rows, n: int, repeats: bool) -> dict[str, Rows]:
        """Bestsellers ("popular"), "recent" ones and, with repeats, each user's own ("again")."""
        own, listable = self._bought.take(user_rows), self._ratings.listable
        nobody, places = (
            np.zeros(len(user_rows), np.float32),
            np.arange(len(user_rows), dtype=np.int32),
        )
        hidden = own.emptied() if repeats else own
        lists = {
            name: top_predicted(Factors.of_biases(0.0, nobody, scores), places, hidden, listable, n)
            for name, scores in self._scores.items()
        }
        if repeats:
            # What they bought most often, the latest first among equals, and then bestsellers.
            table = pd.DataFrame({"user": own.rows, "item": own.columns})[listable[own.columns]]
            table = (
                table.value_counts(sort=False)
                .sort_values(ascending=False, kind="stable")
                .reset_index()
            )
            filling = pd.DataFrame({"user": places.repeat(n), "item": lists["popular"].ravel()})
            table = (
                pd.concat([table, filling])
                .drop_duplicates(["user", "item"])
                .groupby("user")
                .head(n)
            )
            lists["again"] = np.full((len(user_rows), n), UNKNOWN, np.int32)
            lists["again"][table["user"], table.groupby("user").cumcount()] = table["item"]
        return lists
