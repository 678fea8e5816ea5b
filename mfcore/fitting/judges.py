"""How an epoch is scored."""

from dataclasses import dataclass

import numpy as np

from mfcore.data.ratings import Kind, Pairs, Ratings
from mfcore.methods.grouped import Grouped
from mfcore.model.factors import Factors
from mfcore.recommend.hits import LIST_LENGTH, Wanted
from mfcore.recommend.top import top_predicted

# An error measured on this many ratings is within about 0.002 of the whole part's.
TRAIN_SAMPLE = 100_000
# Lists are scored for as many users as this many user and item pairs allow, within bounds.
_RANKED_PAIRS = 40_000_000
_RANKED_USERS = (500, 5_000)


@dataclass(frozen=True)
class Epoch:
    """One point of the curves. Ratings are scored by RMSE, counts by nDCG@10."""

    number: int
    seconds: float  # since training began
    train_rmse: float | None = None
    validation_rmse: float | None = None
    validation_ndcg: float | None = None

    def __str__(self) -> str:
        scores = {
            "train RMSE": self.train_rmse,
            "validation RMSE": self.validation_rmse,
            "validation nDCG@10": self.validation_ndcg,
        }
        known = [f"{name} {score:.4f}" for name, score in scores.items() if score is not None]
        return ", ".join([f"epoch {self.number}", *known])

    @property
    def loss(self) -> float | None:
        """What the best epoch has least of; None without a validation part."""
        return self.validation_rmse if self.validation_ndcg is None else -self.validation_ndcg


def best_epoch(history: list[Epoch]) -> Epoch:
    """The epoch with the best validation score, or else the last."""
    return history[-1] if history[-1].loss is None else min(history, key=lambda e: e.loss or 0.0)


class Judge:
    """Scores factors, given in rating units, in the same way on both parts."""

    def __init__(self, ratings: Ratings, validation: Pairs | None) -> None:
        self._scale = ratings.scale
        self._validation = validation
        self._lists = _ListJudge(ratings, validation) if ratings.kind is Kind.COUNTS else None
        stride = -(-len(ratings) // TRAIN_SAMPLE)
        self._train = Pairs(*(np.ascontiguousarray(column[::stride]) for column in ratings.pairs))

    def score(self, factors: Factors, number: int, seconds: float) -> Epoch:
        if self._lists is not None:
            return Epoch(number, seconds, validation_ndcg=self._lists.ndcg(factors))
        held_out = self._validation
        validation = None if held_out is None else factors.rmse(held_out, self._scale)
        return Epoch(number, seconds, factors.rmse(self._train, self._scale), validation)


class _ListJudge:
    """Do the factors' top ten hold what the same users picked in the validation part?"""

    def __init__(self, ratings: Ratings, validation: Pairs | None) -> None:
        most_users = int(np.clip(_RANKED_PAIRS // len(ratings.items), *_RANKED_USERS))
        self._wanted = None if validation is None else Wanted.of(ratings, validation, most_users)
        if self._wanted is not None:
            histories = Grouped.of(*ratings.pairs, len(ratings.users))
            self._hidden = histories.take(self._wanted.user_rows)
            self._allowed = (ratings.per_item > 0).astype(np.float32)

    def ndcg(self, factors: Factors) -> float | None:
        wanted = self._wanted
        if wanted is None or len(wanted.user_rows) == 0:
            return None
        lists = top_predicted(factors, wanted.user_rows, self._hidden, self._allowed, LIST_LENGTH)
        return float(wanted.hits(lists).ndcg.mean())
