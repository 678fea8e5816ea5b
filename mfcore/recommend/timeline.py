"""Each user's events, newest first, and the cuts in time that lists are tried on."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from mfcore.data.events import NO_TIME, Events
from mfcore.data.ratings import Ratings
from mfcore.numerics.arrays import Array, Floats, Rows
from mfcore.numerics.compiled import kernel
from mfcore.numerics.csr import CSR

DAY = 86_400
USUAL_DAYS = 28


class Timeline(NamedTuple):
    """A user's lie from `starts[u]` to `starts[u + 1]`. Without dates, a step back is a day."""

    starts: Array
    items: Rows
    ages: Floats  # in days before the last event of all
    steps: Rows  # how many of the user's baskets came later

    @classmethod
    def of(cls, ratings: Ratings) -> Timeline:
        events = net_events(ratings)
        places = np.arange(len(events.values), dtype=np.int32)
        starts, order, _ = CSR.of(events.user_rows, places, events.values, len(ratings.users))
        if events.times is None or ratings.has_gaps:
            return cls(starts, events.item_rows[order], np.zeros(len(order), np.float32), 0 * order)
        last = events.times.max()
        # An event without a time counts as long ago.
        seconds = np.where(
            events.times == NO_TIME, 2**40, last - np.maximum(events.times, -(2**40))
        )
        steps = _sort_by_age(starts, order, seconds)
        ages = seconds[order] / DAY if ratings.is_dated else steps
        return cls(starts, events.item_rows[order], ages.astype(np.float32), steps)

    @classmethod
    def of_basket(cls, item_rows: Rows) -> Timeline:
        count = len(item_rows)
        return cls(np.array([0, count]), item_rows, np.zeros(count, np.float32), 0 * item_rows)

    def take(self, user_rows: Rows) -> Timeline:
        starts, items, ages = CSR(*self[:3]).take(user_rows)
        return Timeline(
            starts, items, ages, CSR(self.starts, self.steps, self.ages).take(user_rows)[1]
        )


def net_events(ratings: Ratings) -> Events:
    """Without returns and what they cancelled; of ratings, without those that were replaced."""
    if ratings.feedback.is_explicit:
        return Events(*ratings.pairs, ratings.times)
    return ratings.log.without_returns()


def suited_days(ratings: Ratings) -> float:
    """How far ahead lists look: four weeks, unless that holds very few or very many events."""
    times = ratings.log.times
    if times is None or not ratings.is_dated:
        return USUAL_DAYS
    ages = (times.max() - times[times != NO_TIME][:: len(times) // 10**6 + 1]) / DAY
    if 0.03 <= np.mean(ages < USUAL_DAYS) <= 0.3:
        return USUAL_DAYS
    return max(float(np.quantile(ages, 0.1)), 1 / 24)


def cut_by_date(ratings: Ratings, start: float, end: float = np.inf) -> tuple[Ratings, Ratings]:
    """All up to `start`, and what came from then until `end`."""
    times = ratings.log.times
    assert times is not None
    return ratings.cut((times <= start) & (times != NO_TIME)), ratings.cut(
        (times > start) & (times <= end)
    )


def cut_last_baskets(ratings: Ratings, users: Array | None = None) -> tuple[Ratings, Ratings]:
    """The rest, and the last basket of these users, unless it is their only one."""
    events = ratings.log
    assert events.times is not None
    by_user = pd.Series(events.times).groupby(events.user_rows)
    is_last = events.times == by_user.transform("max").to_numpy()
    if ratings.feedback.is_explicit:  # ratings of one moment are no basket
        is_last[is_last] = ~pd.Series(events.user_rows[is_last]).duplicated(keep="last")
    size = len(ratings.users)
    has_more = np.bincount(events.user_rows[is_last], minlength=size) < np.bincount(
        events.user_rows, minlength=size
    )
    is_last &= (has_more if users is None else has_more & users)[events.user_rows]
    return ratings.cut(~is_last), ratings.cut(is_last)


@kernel
def _sort_by_age(starts: Array, order: Rows, seconds: Array) -> Rows:
    """Each user's part of `order`, in place. Of equal times, the later row is the newer."""
    steps = np.zeros(len(order), np.int32)
    for user in range(len(starts) - 1):
        own = order[starts[user] : starts[user + 1]]
        backwards = own[::-1].copy()
        own[:] = backwards[np.argsort(seconds[backwards], kind="mergesort")]
        for place in range(starts[user] + 1, starts[user + 1]):
            steps[place] = steps[place - 1] + (seconds[order[place]] != seconds[order[place - 1]])
    return steps
