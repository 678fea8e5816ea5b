"""What a data set looks like, in a few numbers that are worked out once and stored with it."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import pandas as pd

from mfcore.data.events import NO_TIME
from mfcore.data.ratings import Ratings, as_written
from mfcore.numerics.arrays import Array

type Histogram = dict[str, int]  # the bars' labels and heights, from left to right
_PREVIEW_ROWS = 100
_BARS = 20
_ROUND_NUMBERS = [step * 10**power for power in range(31) for step in (1, 2, 5)]


@dataclass(frozen=True)
class Activity:
    """How many ratings the users, or the items, have each."""

    histogram: Histogram
    median: float
    single_share: float  # of those with exactly one rating

    @classmethod
    def of(cls, counts: Array) -> Activity:
        counts = counts[counts > 0]
        histogram = _in_round_steps(*np.unique(counts, return_counts=True))
        return cls(histogram, float(np.median(counts)), float(np.mean(counts == 1)))


@dataclass(frozen=True)
class Profile:
    values: Histogram
    mean: float
    commonest: float
    commonest_share: float
    users: Activity
    items: Activity
    period: list[int] | None  # the first and the last time

    @classmethod
    def of(cls, ratings: Ratings) -> Profile:
        tally = pd.Series(ratings.values, copy=False).value_counts().sort_index()
        values, counts = as_written(tally.index.to_numpy()), tally.to_numpy()
        bars = _in_even_steps if ratings.feedback.is_explicit else _in_round_steps
        times = ratings.log.times if ratings.is_dated else None
        return cls(
            bars(values, counts),
            mean=float(np.average(values, weights=counts)),
            commonest=float(values[counts.argmax()]),
            commonest_share=float(counts.max() / len(ratings)),
            users=Activity.of(ratings.per_user),
            items=Activity.of(ratings.per_item),
            period=None
            if times is None
            else [int(times.min(initial=times.max(), where=times != NO_TIME)), int(times.max())],
        )


def preview(ratings: Ratings) -> pd.DataFrame:
    """The first ratings, with titles where there are any."""
    first = ratings.take(slice(_PREVIEW_ROWS))
    frame = first.frame
    if ratings.item_table is not None:
        frame.insert(2, "title", ratings.item_table["title"].take(first.item_rows).array)
    return frame


def _in_even_steps(values: Array, counts: Array) -> Histogram:
    """A bar for each value or, where they are many, for each twentieth of their range."""
    if len(values) <= _BARS + 1:
        return {f"{value:.7g}": int(count) for value, count in zip(values, counts, strict=True)}
    heights, edges = np.histogram(values, _BARS, weights=counts)
    decimals = max(0, 1 - int(np.floor(np.log10(edges[1] - edges[0]))))
    labels = (f"{low:.{decimals}f} to {high:.{decimals}f}" for low, high in pairwise(edges))
    return dict(zip(labels, map(int, heights), strict=True))


def _in_round_steps(values: Array, counts: Array) -> Histogram:
    """Bars for 1, 2–4, 5–9, 10–19 and so on, which suit a long tail."""
    steps = np.searchsorted(np.array(_ROUND_NUMBERS, float), values, side="right")
    heights = np.bincount(steps, counts)
    return {_step_label(step): int(heights[step]) for step in range(steps[0], steps[-1] + 1)}


def _step_label(step: int) -> str:
    if step < 2:
        return ("under 1", "1")[step]
    return f"{_ROUND_NUMBERS[step - 1]:,}–{_ROUND_NUMBERS[step] - 1:,}"
