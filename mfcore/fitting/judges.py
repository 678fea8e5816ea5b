"""How an epoch is scored."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from mfcore.arrays import Rows
from mfcore.data.ratings import Kind, Pairs, Ratings
from mfcore.fitting.ranges import thinned
from mfcore.methods.grouped import histories_of
from mfcore.model.factors import Factors
from mfcore.recommend.hits import LIST_LENGTH, Wanted, liked_share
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
        self._is_counts = ratings.kind is Kind.COUNTS
        self._lists = None
        if self._is_counts and validation is not None:
            self._lists = ListJudge(ratings, validation)
        self._train = thinned(ratings.pairs, TRAIN_SAMPLE)

    def score(self, factors: Factors, number: int, seconds: float) -> Epoch:
        if self._is_counts:
            ndcg = self._lists.ndcg(factors) if self._lists else None
            return Epoch(number, seconds, validation_ndcg=ndcg)
        held_out = self._validation
        validation = None if held_out is None else factors.rmse(held_out, self._scale)
        return Epoch(number, seconds, factors.rmse(self._train, self._scale), validation)


class ListJudge:
    """Do a user's top ten hold what they went on to like in the held-out part?

    Every item that they have not rated in training may be listed.
    """

    def __init__(self, ratings: Ratings, held_out: Pairs, most_users: int | None = None) -> None:
        most_users = most_users or int(np.clip(_RANKED_PAIRS // len(ratings.items), *_RANKED_USERS))
        self.wanted = Wanted.of(ratings, held_out, most_users)
        self._ratings = ratings
        self._hidden = histories_of(ratings, self.wanted.user_rows)
        self._allowed = (ratings.per_item > 0).astype(np.float32)

    def lists(self, factors: Factors) -> Rows:
        """What the factors alone score highest, for each of the wanted users."""
        users = self.wanted.user_rows
        return top_predicted(factors, users, self._hidden, self._allowed, LIST_LENGTH)

    def ndcg(self, factors: Factors) -> float | None:
        if len(self.wanted.user_rows) == 0:
            return None
        return float(self.wanted.hits(self.lists(factors)).ndcg.mean())

    @cached_property
    def popularity(self) -> Factors:
        """Factors that offer everyone the items that most users liked."""
        user_count, shares = len(self._ratings.users), liked_share(self._ratings)
        no_tastes = [np.zeros((rows, 0), dtype=np.float32) for rows in (user_count, len(shares))]
        return Factors(0.0, np.zeros(user_count, dtype=np.float32), shares, *no_tastes)
