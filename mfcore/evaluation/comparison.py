"""Whether runs really differ: a paired bootstrap on the same held-out ratings."""

from dataclasses import dataclass

import numpy as np

from mfcore.evaluation.bootstrap import LEVEL, drawn_scores
from mfcore.metrics.metric import Metric, Tally
from mfcore.numerics.arrays import Array

# Drawing from fewer users than this gives intervals that are too narrow.
FEWEST_USERS = 20


@dataclass(frozen=True)
class Standing:
    """One run beside the leader."""

    run_id: int
    score: float
    behind: float
    margin: float  # how far behind it could be by luck alone

    @property
    def is_real(self) -> bool:
        return self.behind > self.margin


def standings(tallies: dict[int, Tally], metric: Metric) -> list[Standing] | None:
    """The best run first. None if too few users have held-out ratings to tell."""
    if len(next(iter(tallies.values())).counts) < FEWEST_USERS:
        return None
    scores = metric.finish(
        np.array([each.totals.sum() / each.counts.sum() for each in tallies.values()])
    )
    order = np.argsort(metric.loss(scores), kind="stable")
    behind = metric.loss(scores - scores[order[0]])
    margins = _margins(drawn_scores(list(tallies.values()), metric) - scores)[order[0]]
    rows = zip(tallies, scores.tolist(), np.abs(behind).tolist(), margins.tolist(), strict=True)
    ranked = [Standing(*row) for row in rows]
    return [ranked[place] for place in order]


def _margins(luck: Array) -> Array:
    """From draws × runs to runs × runs: how large each pair's difference can be by luck.

    The margins hold for all pairs at once, since the best of many runs is often just the luckiest.
    """
    differences = luck[:, :, None] - luck[:, None, :]
    spreads = differences.std(axis=0)
    luckiest = np.abs(differences / np.where(spreads > 0, spreads, np.inf)).max(axis=(1, 2))
    return np.asarray(np.quantile(luckiest, LEVEL) * spreads)
