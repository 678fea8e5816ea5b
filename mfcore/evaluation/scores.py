"""The few numbers that are stored with a run, each beside its baselines."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from mfcore.data.ratings import Ratings
from mfcore.fitting.scoring import HeldOutLikes, HeldOutRatings, held_out
from mfcore.metrics.metric import METRICS, metrics_of
from mfcore.model.factors import Factors
from mfcore.recommend.background import Background

_TASTE_SAMPLE = 20_000


@dataclass(frozen=True)
class Scores:
    """Values go by the names of metrics, and baselines by those in `Background.baselines`."""

    part: str | None = None  # "test" if there is one, or else "validation"; None if neither
    count: int = 0  # 0 with a part that was not to be looked at
    model: dict[str, float] = field(default_factory=dict)
    baselines: dict[str, dict[str, float]] = field(default_factory=dict)
    # The baselines on the validation part, which alone may guide a change of settings.
    guides: dict[str, float] = field(default_factory=dict)
    # The typical size of P[u] · Q[i], as a share of the ratings' standard deviation.
    taste_share: float | None = None


class Scorer:
    """Scores the models of one split: on the test part if given one, or else on validation."""

    def __init__(
        self, background: Background, validation: Ratings | None, test: Ratings | None = None
    ) -> None:
        self._background, self._validation, self._test = background, validation, test
        self._metric = METRICS[background.ratings.feedback.metric]

    @cached_property
    def guides(self) -> dict[str, float]:
        """These are known before training starts."""
        if self._validation is None:
            return {}
        part = held_out(self._background.ratings, self._validation.pairs)
        rivals = self._background.baselines.items()
        scores = {name: self._metric.score(part.outcome(factors)) for name, factors in rivals}
        return {name: score for name, score in scores.items() if score is not None}

    def score(self, factors: Factors) -> Scores:
        if (part := self._test or self._validation) is None:
            return Scores()
        name, train = "test" if self._test else "validation", self._background.ratings
        tastes = _taste_share(factors, train) if train.feedback.is_explicit else None
        return Scores(name, len(part), self._values(factors), self._rivals, self.guides, tastes)

    @cached_property
    def _part(self) -> HeldOutRatings | HeldOutLikes:
        part = self._test or self._validation
        assert part is not None
        return held_out(self._background.ratings, part.pairs)

    @cached_property
    def _rivals(self) -> dict[str, dict[str, float]]:
        return {name: self._values(each) for name, each in self._background.baselines.items()}

    def _values(self, factors: Factors) -> dict[str, float]:
        outcome = self._part.outcome(factors)
        scores = {each.name: each.score(outcome) for each in metrics_of(type(outcome))}
        return {name: score for name, score in scores.items() if score is not None}


def _taste_share(factors: Factors, train: Ratings) -> float:
    sample = train.take(slice(None, None, -(-len(train) // _TASTE_SAMPLE)))
    users, items = factors.user_factors[sample.user_rows], factors.item_factors[sample.item_rows]
    return float(np.einsum("rk,rk->r", users, items).std() / (sample.values.std() or 1.0))
