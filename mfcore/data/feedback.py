"""Ratings or counts: what the values mean, and the words for them."""

from enum import StrEnum
from typing import NamedTuple

import numpy as np

from mfcore.numerics.arrays import Array


class Scale(NamedTuple):
    low: float
    high: float

    @property
    def liked(self) -> float:
        """The top quarter of the scale counts as liked: 4 and up on 1 to 5, 2 on 1 to 2."""
        return self.low + 0.75 * (self.high - self.low)

    @property
    def unit(self) -> str:
        return "stars" if self.high == 5 and self.low >= 0 else "points"


class Words(NamedTuple):
    """As they are for ratings."""

    noun: str = "rating"
    did: str = "rated"
    want: str = "like"
    value: str = "rating"
    span: str = "The scale runs"
    liking: str = "a held-out rating of {liked:.3g} or more"
    prediction: str = "predicted rating"
    heading: str = "Predicted"
    format: str = "{:.1f}"
    best_first: str = "Highest predicted rating"


_FOR_COUNTS = Words(
    *("choice", "chose", "choose", "count", "The counts run", "any held-out choice"),
    *("match", "Match", "{:.0%}", "Best match"),
)


class Feedback(StrEnum):
    """Its methods are `mfcore.model.registry.suited_to(feedback)`."""

    RATINGS = "ratings"
    COUNTS = "counts"  # plays, clicks or purchases; all ones where the file has no values

    @property
    def is_explicit(self) -> bool:
        """Whether the values are opinions, which a model can predict and be wrong about."""
        return self is Feedback.RATINGS

    @property
    def words(self) -> Words:
        return Words() if self.is_explicit else _FOR_COUNTS

    @property
    def metric(self) -> str:
        """The name of the one that curves, searches and comparisons go by."""
        return "rmse" if self.is_explicit else "ndcg"

    def predicted_scale(self, scale: Scale) -> Scale:
        """Counts get a match from 0 to 1."""
        return scale if self.is_explicit else Scale(0.0, 1.0)

    def possible(self, scale: Scale) -> Scale:
        """The values that a newcomer could give."""
        return scale if self.is_explicit else Scale(0.0, np.inf)

    def is_liked(self, values: Array, scale: Scale) -> Array:
        """A high rating on the data's own scale, or any play, click or purchase."""
        return values >= np.float32(scale.liked if self.is_explicit else -np.inf)

    def from_stars(self, stars: int, scale: Scale) -> float:
        """One to five stars on the data's own scale. With counts, a tick counts once."""
        if not self.is_explicit:
            return 1.0
        if scale.unit == "stars" and scale.low <= 1:
            return float(stars)
        return min(scale.low + (scale.high - scale.low) * (stars - 1) / 4, scale.high)
