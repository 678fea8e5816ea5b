"""The few numbers that are stored with a run, each beside its baselines."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from mfcore.data.ratings import Kind, Ratings
from mfcore.data.splits import Parts
from mfcore.evaluation.baselines import Baselines, fit_baselines
from mfcore.fitting.judges import ListJudge
from mfcore.fitting.model import Model
from mfcore.model.factors import Factors

_TASTE_SAMPLE = 20_000


@dataclass(frozen=True)
class Scores:
    """Errors for ratings, nDCG@10 for counts; None where there is nothing to measure on."""

    part: str | None = None  # "test" if there is one, or else "validation"; None if neither
    count: int = 0  # 0 with a part that was not to be looked at
    rmse: float | None = None
    mae: float | None = None
    average_rmse: float | None = None
    average_mae: float | None = None
    biases_rmse: float | None = None
    biases_mae: float | None = None
    ndcg: float | None = None
    popular_ndcg: float | None = None
    # The baselines on the validation part, which alone may guide a change of settings.
    validation_average_rmse: float | None = None
    validation_biases_rmse: float | None = None
    # The typical size of P[u] · Q[i], as a share of the ratings' standard deviation.
    taste_share: float | None = None


class Scorer:
    """Scores the models of one split, fitting its baselines only once."""

    def __init__(self, parts: Parts, use_test: bool = True) -> None:
        self._parts = parts
        self._test = parts.test if use_test else None

    @cached_property
    def _baselines(self) -> Baselines:
        return fit_baselines(self._parts.train)

    @cached_property
    def guides(self) -> dict[str, float]:
        """The baselines' validation RMSE, which is known before training starts."""
        validation = self._parts.validation
        if validation is None or validation.kind is Kind.COUNTS:
            return {}
        return {
            f"validation_{name}_rmse": factors.rmse(validation.pairs, validation.scale)
            for name, factors in self._baselines._asdict().items()
        }

    def score(self, model: Model) -> Scores:
        parts = self._parts
        held_out = self._test or parts.validation
        if held_out is None:
            return Scores("test" if parts.test else None)
        part = "test" if self._test else "validation"
        if held_out.kind is Kind.COUNTS:
            judge = ListJudge(parts.train, held_out.pairs)
            ndcg, popular = judge.ndcg(model.factors), judge.ndcg(judge.popularity)
            return Scores(part, len(held_out), ndcg=ndcg, popular_ndcg=popular)
        return Scores(
            part,
            len(held_out),
            *_errors(model.factors, held_out),
            *_errors(self._baselines.average, held_out),
            *_errors(self._baselines.biases, held_out),
            taste_share=_taste_share(model.factors, parts.train),
            **self.guides,
        )


def _errors(factors: Factors, held_out: Ratings) -> tuple[float, float]:
    """RMSE and MAE."""
    predicted = factors.predict(held_out.user_rows, held_out.item_rows, held_out.scale)
    misses = np.abs(predicted - held_out.values, dtype=np.float64)
    return float(np.sqrt(np.mean(misses**2))), float(misses.mean())


def _taste_share(factors: Factors, train: Ratings) -> float:
    sample = train.take(slice(None, None, -(-len(train) // _TASTE_SAMPLE)))
    users, items = factors.user_factors[sample.user_rows], factors.item_factors[sample.item_rows]
    return float(np.einsum("rk,rk->r", users, items).std() / (sample.values.std() or 1.0))
