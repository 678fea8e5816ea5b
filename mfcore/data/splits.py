"""Dividing ratings into a training, a validation and a test part."""

import math
from dataclasses import dataclass
from enum import IntEnum
from functools import cached_property

import numpy as np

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

    def apply(self, ratings: Ratings) -> Parts:
        return Parts(ratings, self.assign(ratings))

    def assign(self, ratings: Ratings) -> Array:
        """The Part of each rating."""
        if self.by not in available_splits(ratings):
            needed = "a separate test file" if self.by == "file" else "a time for each rating"
            raise UserError(f"This split needs {needed}, which this data lacks. Split at random.")
        parts = np.zeros(len(ratings), dtype=np.int8)
        if self.by == "latest":
            lateness = _lateness_within_user(ratings, self._newest_first(ratings))
            parts[lateness < self.test + self.validation] = Part.VALIDATION
            parts[lateness < self.test] = Part.TEST
            return parts
        order = self._newest_first(ratings) if self.by == "date" else self._shuffled(len(ratings))
        test_size = math.ceil(self.test * len(ratings))
        if self.by == "file" and ratings.in_test_file is not None:
            order = order[np.argsort(~ratings.in_test_file[order], kind="stable")]
            test_size = int(ratings.in_test_file.sum())
        parts[order[:test_size]] = Part.TEST
        parts[order[test_size:][: math.ceil(self.validation * len(ratings))]] = Part.VALIDATION
        return parts

    def _shuffled(self, count: int) -> Array:
        # The order of scikit-learn's train_test_split, so that published splits can be named.
        return np.random.RandomState(self.seed).permutation(count)

    def _newest_first(self, ratings: Ratings) -> Array:
        assert ratings.times is not None
        shuffled = self._shuffled(len(ratings))  # equal times must not fall back on file order
        return shuffled[np.argsort(-ratings.times[shuffled], kind="stable")]


@dataclass(frozen=True, eq=False)
class Parts:
    """Ratings with the Part of each. An empty held-out part is None."""

    ratings: Ratings
    labels: Array

    @cached_property
    def train(self) -> Ratings:
        return self.ratings.take(self.labels == Part.TRAIN)

    @cached_property
    def validation(self) -> Ratings | None:
        return self.ratings.take(self.labels == Part.VALIDATION) or None

    @cached_property
    def test(self) -> Ratings | None:
        return self.ratings.take(self.labels == Part.TEST) or None


def available_splits(ratings: Ratings) -> list[str]:
    """The ways to split that these ratings allow, the most fitting first."""
    ways = ["random"] if ratings.in_test_file is None else ["file", "random"]
    return ways if ratings.times is None else [*ways, "latest", "date"]


def _lateness_within_user(ratings: Ratings, newest_first: Array) -> Array:
    """From near 0 for a user's latest rating to 1 for their first, which is always trained on."""
    order = newest_first[np.argsort(ratings.user_rows[newest_first], kind="stable")]
    counts = ratings.per_user
    place = np.arange(len(ratings)) - np.repeat(np.cumsum(counts) - counts, counts)
    size = np.repeat(counts, counts)
    lateness = np.empty(len(ratings))
    lateness[order] = np.where(place == size - 1, 1.0, (place + 0.5) / size)
    return lateness
