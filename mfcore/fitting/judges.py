"""How an epoch is scored."""

from dataclasses import dataclass

from mfcore.data.ratings import Pairs, Ratings
from mfcore.model.factors import Factors

# An error measured on this many ratings is within about 0.002 of the whole part's.
TRAIN_SAMPLE = 100_000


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
        stride = -(-len(ratings) // TRAIN_SAMPLE)
        self._train = Pairs(*(column[::stride].copy() for column in ratings.pairs))

    def score(self, factors: Factors, number: int, seconds: float) -> Epoch:
        validation = self._validation and factors.rmse(self._validation, self._scale)
        return Epoch(number, seconds, factors.rmse(self._train, self._scale), validation)
