"""What a metric is, and the two kinds of outcome that one can judge."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from mfcore.numerics.arrays import Array, Floats, Rows


class Predictions(NamedTuple):
    """Held-out ratings beside what was predicted."""

    user_rows: Rows
    actual: Floats
    predicted: Floats

    @property
    def residuals(self) -> Floats:
        return self.predicted - self.actual


class Lists(NamedTuple):
    """A list for each user who went on to like something."""

    items: Rows  # users × places; negative where a list ran out
    found: Array  # users × places: did they like this entry?
    possible: Array  # how many items each liked; at least 1
    item_count: int

    @property
    def user_rows(self) -> Array:
        return np.arange(len(self.items))


type Outcome = Predictions | Lists


class Tally(NamedTuple):
    """For each user, the sum and the number of their terms."""

    totals: Array
    counts: Array


@dataclass(frozen=True)
class Metric:
    """Its score is `finish(the mean of formula(outcome))`."""

    name: str
    label: str
    meaning: str
    judges: type[Outcome]
    formula: Callable[[Any], Any]  # a term for each rating or list, or one number for them all
    higher_is_better: bool
    format: str = "{:.3f}"
    finish: Callable[[Any], Array] = np.asarray

    def score(self, outcome: Outcome) -> float | None:
        """None where there is nothing to measure."""
        if len(outcome.user_rows) == 0:
            return None
        score = float(self.finish(np.mean(self.formula(outcome), dtype=np.float64)))
        return None if np.isnan(score) else score

    def tally(self, outcome: Outcome) -> Tally | None:
        """None for a metric that is not made of terms."""
        if np.ndim(terms := self.formula(outcome)) == 0:
            return None
        counts = np.bincount(outcome.user_rows)
        return Tally(np.bincount(outcome.user_rows, terms)[counts > 0], counts[counts > 0])

    def loss[Score: (float, Array)](self, score: Score) -> Score:
        """What better scores have less of."""
        return -score if self.higher_is_better else score

    @property
    def axis_title(self) -> str:
        return f"{self.label} ({'higher' if self.higher_is_better else 'lower'} is better)"


METRICS: dict[str, Metric] = {}


def metric[Formula: Callable[..., Any]](
    label: str, judges: type[Outcome], **facts: Any
) -> Callable[[Formula], Formula]:
    """Register a formula under its own name. Its docstring is what users are told of it."""

    def register(formula: Formula) -> Formula:
        name, meaning = formula.__name__, formula.__doc__ or ""
        METRICS[name] = Metric(name, label, meaning, judges, formula, **facts)
        return formula

    return register


def metrics_of(kind: type[Outcome]) -> list[Metric]:
    return [each for each in METRICS.values() if each.judges is kind]
