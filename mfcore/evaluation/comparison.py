"""Whether runs really differ: a paired bootstrap on the same held-out ratings."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from mfcore.arrays import Array
from mfcore.data.ratings import Kind, Ratings
from mfcore.errors import UserError
from mfcore.evaluation.bootstrap import LEVEL, resampled_sums
from mfcore.fitting.judges import ListJudge
from mfcore.fitting.model import Model

# Drawing from fewer users than this gives intervals that are too narrow.
FEWEST_USERS = 20


class Tally(NamedTuple):
    """For each user with held-out ratings. The score rests on Σ totals / Σ counts."""

    totals: Array  # squared errors; for counts, nDCG@10
    counts: Array

    @classmethod
    def of(cls, model: Model, held_out: Ratings | None) -> Tally:
        if held_out is None:
            return cls(np.empty(0), np.empty(0))
        if held_out.kind is Kind.COUNTS:
            judge = ListJudge(model.ratings, held_out.pairs)
            ndcg = judge.wanted.hits(judge.lists(model.factors)).ndcg
            return cls(ndcg, np.ones(len(ndcg)))
        predicted = model.factors.predict(held_out.user_rows, held_out.item_rows, held_out.scale)
        squares = np.square(predicted - held_out.values, dtype=np.float64)
        present = held_out.per_user > 0
        totals = np.bincount(held_out.user_rows, squares, len(present))
        return cls(totals[present], held_out.per_user[present])


@dataclass(frozen=True)
class Standing:
    """One run beside the leader. It passes through JSON."""

    run_id: int
    score: float
    behind: float
    margin: float  # how far behind it could be by luck alone

    @property
    def is_real(self) -> bool:
        return self.behind > self.margin


def standings(tallies: dict[int, Tally], kind: Kind) -> list[Standing]:
    """The best run first."""
    counts = next(iter(tallies.values())).counts
    if len(counts) < FEWEST_USERS:
        raise UserError(
            f"Fewer than {FEWEST_USERS} users have held-out ratings, which is too few to tell a "
            "real difference from noise. Load more ratings, or hold out a larger share."
        )
    table = np.column_stack([*(tally.totals for tally in tallies.values()), counts])
    sums = np.vstack([table.sum(axis=0), resampled_sums(table)])  # as observed, then as drawn
    means = sums[:, :-1] / sums[:, -1:]
    losses = -means if kind is Kind.COUNTS else np.sqrt(means)
    order = np.argsort(losses[0], kind="stable")
    behind = losses[0] - losses[0, order[0]]
    margins = _margins(losses[1:] - losses[0])[order[0]]
    run_ids = list(tallies)
    return [
        Standing(run_ids[at], abs(float(losses[0, at])), float(behind[at]), float(margins[at]))
        for at in order
    ]


def _margins(luck: Array) -> Array:
    """From draws × runs to runs × runs: how large each pair's difference can be by luck.

    The margins hold for all pairs at once, since the best of many runs is often just the luckiest.
    """
    differences = luck[:, :, None] - luck[:, None, :]
    spreads = differences.std(axis=0)
    luckiest = np.abs(differences / np.where(spreads > 0, spreads, np.inf)).max(axis=(1, 2))
    return np.asarray(np.quantile(luckiest, LEVEL) * spreads)


def conclusion(ranked: list[Standing], names: dict[int, str]) -> str:
    leader, *others = ranked
    best = names[leader.run_id]
    close = [names[other.run_id] for other in others if not other.is_real]
    if not any(other.behind or other.margin for other in others):
        return "These runs score exactly the same."
    if len(others) == 1:
        other = others[0]
        lead = f"{best} is ahead of {names[other.run_id]} by {gap_text(other)}"
        return f"{lead}, but that could be noise." if close else f"{lead}. The difference is real."
    if not close:
        return f"{best} is the best of these {len(ranked)}, and its lead over each is real."
    if len(close) == len(others):
        return f"{best} is ahead, but the differences could all be noise."
    return f"{best} is ahead. Its lead over {' and '.join(close)} could be noise; the rest is real."


def gap_text(standing: Standing) -> str:
    share = f" ({standing.behind / standing.score:.1%})" if standing.score else ""
    return f"{standing.behind:.2g}{share}" if standing.behind >= 1e-4 else "less than 0.0001"
