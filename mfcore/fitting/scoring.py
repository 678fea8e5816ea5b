"""Held-out parts that factors can be tried on, and the scores of an epoch."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from mfcore.data.events import pair_keys
from mfcore.data.ratings import Pairs, Ratings
from mfcore.metrics.metric import METRICS, Lists, Predictions
from mfcore.metrics.ranking import LIST_LENGTH
from mfcore.model.factors import Factors
from mfcore.numerics.arrays import Rows
from mfcore.numerics.csr import CSR, rows_of
from mfcore.recommend.top import top_predicted

# Lists are scored for as many users as this many user and item pairs allow, within bounds.
QUICK_SAMPLE = (40_000_000, 500, 5_000)
FULL_SAMPLE = (200_000_000, 1_500, 10_000)


@dataclass(frozen=True)
class Epoch:
    """One point of the curves."""

    number: int
    seconds: float  # since training began
    metric: str = "rmse"
    train: float | None = None
    validation: float | None = None
    training_loss: float | None = None  # for methods that descend one, with its penalty

    def __str__(self) -> str:
        scores, label = (
            {"train": self.train, "validation": self.validation},
            METRICS[self.metric].label,
        )
        known = [
            f"{part} {label} {score:.4f}" for part, score in scores.items() if score is not None
        ]
        return ", ".join([f"epoch {self.number}", *known])

    @property
    def train_rmse(self) -> float | None:
        return self.train if self.metric == "rmse" else None

    @property
    def validation_rmse(self) -> float | None:
        return self.validation if self.metric == "rmse" else None

    @property
    def loss(self) -> float | None:
        """What the best epoch has least of; None without a validation part."""
        return None if self.validation is None else METRICS[self.metric].loss(self.validation)


def best_epoch(history: Sequence[Epoch]) -> Epoch:
    """The epoch with the best validation score, or else the last."""
    return history[-1] if history[-1].loss is None else min(history, key=lambda e: e.loss or 0.0)


class HeldOutRatings:
    def __init__(self, train: Ratings, held_out: Pairs) -> None:
        self._scale, self._pairs = train.scale, held_out

    def outcome(self, factors: Factors) -> Predictions:
        users, items, actual = self._pairs
        return Predictions(users, actual, factors.predict(users, items, self._scale))


class HeldOutLikes:
    """What a fixed sample of users went on to like. An unknown item is a sure miss.

    Without `repeats`, what they had in training is neither listed nor wanted.
    """

    def __init__(
        self,
        train: Ratings,
        held_out: Pairs,
        sample: tuple[int, int, int] = QUICK_SAMPLE,
        repeats: bool = False,
    ) -> None:
        users, items, values = held_out
        liked = train.is_liked(values) & (users >= 0)
        if not repeats and train.times is not None and not train.has_gaps:
            liked &= ~pd.Index(pair_keys(users, items)).isin(pair_keys(*train.pairs[:2]))
        if train.allowed is not None:
            liked &= train.allowed[items]
        by_user = CSR.of(users[liked], items[liked], values[liked], len(train.users))
        rows = np.flatnonzero(by_user.sizes).astype(np.int32)
        if len(rows) > (most := int(np.clip(sample[0] // len(train.items), *sample[1:]))):
            rows = np.sort(np.random.default_rng(0).choice(rows, most, False))
        self.user_rows, self._train, self._liked = rows, train, by_user.take(rows)
        self._keys = np.sort(pair_keys(self._liked.rows, self._liked.columns))
        self._hidden = rows_of(*train.pairs, rows, len(train.users))
        self._hidden = self._hidden.emptied() if repeats else self._hidden

    def outcome(self, factors: Factors) -> Lists:
        """Of the lists that the factors alone give."""
        allowed = self._train.listable
        return self.of(top_predicted(factors, self.user_rows, self._hidden, allowed, LIST_LENGTH))

    def of(self, lists: Rows) -> Lists:
        listed = pair_keys(np.indices(lists.shape)[0], lists)
        found = self._keys.searchsorted(listed, "right") > self._keys.searchsorted(listed)
        return Lists(lists, found & (lists >= 0), self._liked.sizes, self._train.item_count)


def held_out(train: Ratings, pairs: Pairs) -> HeldOutRatings | HeldOutLikes:
    """In the form that the feedback's own metric judges. Rules are for lists, not for a fit."""
    train = train if train.allowed is None else replace(train, allowed=None)
    judges = METRICS[train.feedback.metric].judges
    return (HeldOutLikes if judges is Lists else HeldOutRatings)(train, pairs)
