"""Dividing ratings into a training, a validation and a test part."""

import math
from dataclasses import dataclass, replace
from enum import IntEnum
from functools import cached_property

import numpy as np
import pandas as pd

from mfcore.data.events import NO_TIME, Events, pair_keys
from mfcore.data.ratings import Ratings
from mfcore.errors import UserError
from mfcore.numerics.arrays import Array

SPLIT_LABELS = {
    "random": "At random",
    "latest": "Each user's latest ratings",
    "date": "By date: the newest ratings",
    "file": "The separate test file",
}


class Part(IntEnum):
    TRAIN = 0
    VALIDATION = 1
    TEST = 2
    UNDATED = 3  # neither before nor after a cut in time, and so not used


@dataclass(frozen=True)
class Split:
    """Which ratings are held out. Shares are of all ratings; a test file sets its own share."""

    by: str = "random"
    validation: float = 0.1
    test: float = 0.1
    seed: int = 0

    def __post_init__(self) -> None:
        if self.by not in SPLIT_LABELS:
            raise UserError(f"A split's `by` is one of {', '.join(SPLIT_LABELS)}, not {self.by!r}.")
        if min(self.validation, self.test) < 0 or self.validation + self.test > 0.9:
            raise UserError("Hold out between 0% and 90% of the ratings, so that some are left.")

    @property
    def holds_nothing_out(self) -> bool:
        return self.by != "file" and not self.validation and not self.test

    def apply(self, ratings: Ratings, labels: Array | None = None) -> Parts:
        """`labels` are what `assign` gave earlier."""
        has_gaps = self.by in ("random", "file") and not self.holds_nothing_out
        return Parts(ratings, self.assign(ratings) if labels is None else labels, has_gaps)

    def assign(self, ratings: Ratings) -> Array:
        """The Part of each event. Only a split by time may part a pair's events."""
        if self.by not in available_splits(ratings):
            needed = "a separate test file" if self.by == "file" else "a time for each rating"
            raise UserError(f"This split needs {needed}, which this data lacks. Split at random.")
        if self.by in ("latest", "date"):
            return self._by_time(ratings.log, in_baskets=not ratings.feedback.is_explicit)
        order, test_size = self._shuffled(len(ratings)), math.ceil(self.test * len(ratings))
        if self.by == "file" and ratings.in_test_file is not None:
            order = order[np.argsort(~ratings.in_test_file[order], kind="stable")]
            test_size = int(ratings.in_test_file.sum())
        parts = self._dealt(order, test_size)
        if (events := ratings.unmerged) is None:
            return parts
        places = pd.Index(pair_keys(*ratings.pairs[:2])).get_indexer(events.keys)
        return np.append(parts, np.int8(Part.TRAIN))[places]  # a returned purchase is no pair

    def _dealt(self, order: Array, test_size: int) -> Array:
        parts = np.zeros(len(order), dtype=np.int8)
        parts[order[:test_size]] = Part.TEST
        parts[order[test_size:][: math.ceil(self.validation * len(order))]] = Part.VALIDATION
        return parts

    def _by_time(self, events: Events, in_baskets: bool) -> Array:
        assert events.times is not None
        has_time = events.times != NO_TIME
        users, items, times = (each[has_time] for each in (*events[:2], events.times))
        shuffled = self._shuffled(len(times))  # equal times must not fall back on file order
        newest_first = shuffled[np.argsort(-times[shuffled], kind="stable")]
        if self.by == "date":
            parts = self._dealt(newest_first, math.ceil(self.test * len(times)))
        else:
            lateness = _lateness_within_user(users, newest_first)
            parts = (lateness < self.test + self.validation).astype(np.int8) + (
                lateness < self.test
            )
        # A basket stays whole, and so does a rating that was written twice.
        together = pd.Series(parts).groupby([users, times, *[items] * (not in_baskets)], sort=False)
        parts = together.transform("max").to_numpy(copy=True)
        if self.by == "latest":  # a user's first is always trained on
            parts[pd.Series(lateness).groupby(together.ngroup()).transform("max") == 1] = Part.TRAIN
        labels = np.full(len(has_time), Part.UNDATED, np.int8)
        labels[has_time] = parts
        return labels

    def _shuffled(self, count: int) -> Array:
        # The order of scikit-learn's train_test_split, so that published splits can be named.
        return np.random.RandomState(self.seed).permutation(count)


@dataclass(frozen=True, eq=False)
class Parts:
    """Ratings with the Part of each of their events. An empty held-out part is None."""

    ratings: Ratings
    labels: Array
    has_gaps: bool = False

    @cached_property
    def train(self) -> Ratings:
        return replace(self.ratings.cut(self.labels == Part.TRAIN), has_gaps=self.has_gaps)

    @cached_property
    def validation(self) -> Ratings | None:
        return self.ratings.cut(self.labels == Part.VALIDATION) or None

    @cached_property
    def test(self) -> Ratings | None:
        return self.ratings.cut(self.labels == Part.TEST) or None


def available_splits(ratings: Ratings) -> list[str]:
    """The ways to split that these ratings allow, the most fitting first."""
    ways = ["random"] if ratings.in_test_file is None else ["file", "random"]
    if ratings.times is None:
        return ways
    by_time = ["date", "latest"] if ratings.is_dated else ["latest", "date"]
    # With purchases, the question is what comes next.
    asks_ahead = not ratings.feedback.is_explicit and ratings.in_test_file is None
    return [*by_time, *ways] if asks_ahead else [*ways, *by_time]


def _lateness_within_user(users: Array, newest_first: Array) -> Array:
    """From near 0 for a user's latest rating to 1 for their first, which is always trained on."""
    order = newest_first[np.argsort(users[newest_first], kind="stable")]
    counts = np.bincount(users)
    place = np.arange(len(users)) - np.repeat(np.cumsum(counts) - counts, counts)
    size = np.repeat(counts, counts)
    lateness = np.empty(len(users))
    lateness[order] = np.where(place == size - 1, 1.0, (place + 0.5) / size)
    return lateness
