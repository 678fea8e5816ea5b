"""Factors of what people pick, whatever they then think of it: the method for counts.

P[u] · Q[i] is a match: near 1 for what a user picks, near 0 for the rest. There is no mean or bias.
Minimizes, over every cell of the users × items table,

    Σ_picked (1 + c)(interest − P[u] · Q[i])² + Σ_others (P[u] · Q[i])² + λ(|P|² + |Q|²)

by alternating least squares (Hu, Koren and Volinsky, 2008). Each half-step first *whitens* the
fixed table, so that the sum over all cells becomes the identity matrix. A row's system is then
well conditioned and involves its own picks alone, and a few conjugate-gradient steps solve it.
"""

import math
from typing import NamedTuple

import numpy as np

from mfcore.data.feedback import Feedback
from mfcore.data.ratings import Ratings
from mfcore.methods.task import Snapshot, Task
from mfcore.model.config import Config
from mfcore.model.factors import Factors
from mfcore.model.registry import method
from mfcore.numerics.arrays import Array, Floats, Rows
from mfcore.numerics.compiled import kernel
from mfcore.numerics.csr import CSR
from mfcore.numerics.shares import in_shares

# A value one standard deviation above the usual counts as this much more than one pick.
INTEREST_PER_DEVIATION = 0.25
LEAST_INTEREST = 0.05
TRAINING_STEPS = 3
# The default regularization stands for this share of the penalty that suits the data: the usual
# K is small enough to do part of the penalty's work.
_USUAL_REGULARIZATION, _PENALTY_SHARE = 0.05, 0.55


@method(
    "als",
    "Choices (ALS)",
    "Alternating least squares, which learns what people play, click or buy.",
    feedback=Feedback.COUNTS,
    defaults={"k": 32, "epochs": 20, "regularization": _USUAL_REGULARIZATION},
    place=1,
)
def train(task: Task) -> None:
    ratings, config = task.ratings, task.config
    picks, strengths = Picks.of(ratings), Strengths.of(ratings, config)
    no_biases = [np.zeros(len(side), dtype=np.float32) for side in (ratings.users, ratings.items)]
    if task.state:
        users = task.state["user_factors"]
    else:
        start = starting_items(len(ratings.items), config.k, config.seed)
        users = half_step(picks.by_user, start, strengths)
    for _ in task.epochs:
        items = half_step(picks.by_item, users, strengths)
        users = half_step(picks.by_user, items, strengths)
        factors = Factors(0.0, no_biases[0], no_biases[1], users, items)
        if not task.report(Snapshot(factors, {"user_factors": users}.copy)):
            return


class Strengths(NamedTuple):
    confidence: float  # c
    penalty: float  # λ

    @classmethod
    def suiting(cls, ratings: Ratings, relative_penalty: float = 1.0) -> Strengths:
        """Sparser data trusts its picks more, and the penalty silences what noise would yield."""
        density = len(ratings) / ratings.user_count / ratings.item_count
        confidence = 0.8 / math.sqrt(density)
        return cls(confidence, 0.62 * confidence * noise_level(ratings) * relative_penalty + 0.01)

    @classmethod
    def of(cls, ratings: Ratings, config: Config) -> Strengths:
        given = _USUAL_REGULARIZATION if config.regularization is None else config.regularization
        return cls.suiting(ratings, _PENALTY_SHARE * (given / _USUAL_REGULARIZATION))


def noise_level(ratings: Ratings) -> float:
    """The largest singular value of an equally full table of random picks, less its mean."""
    per_user, per_item = len(ratings) / ratings.user_count, len(ratings) / ratings.item_count
    return math.sqrt(per_user) + math.sqrt(per_item)


def interest(histories: CSR, feedback: Feedback, centre: float, deviation: float) -> CSR:
    """The same picks, each worth about 1: more if it was rated highly or played often."""
    if not feedback.is_explicit:
        # Against the user's own usual count, in e-folds: some people just play everything more.
        logs = np.log1p(np.maximum(histories.values, 0))
        totals = np.concatenate([[0.0], np.cumsum(logs, dtype=np.float64)])[histories.starts]
        usual = np.diff(totals) / np.maximum(histories.sizes, 1)
        above = logs - np.repeat(usual.astype(np.float32), histories.sizes)
    else:
        above = (histories.values - np.float32(centre)) / np.float32(deviation)
    worth = np.maximum(1 + INTEREST_PER_DEVIATION * above, LEAST_INTEREST, dtype=np.float32)
    return histories._replace(values=worth)


class Picks(NamedTuple):
    """The interest in each pick, from both sides."""

    by_user: CSR
    by_item: CSR

    @classmethod
    def of(cls, ratings: Ratings, centre: float = 0.0, deviation: float = 1.0) -> Picks:
        histories = CSR.of(*ratings.pairs, len(ratings.users))
        by_user = interest(histories, ratings.feedback, centre, deviation)
        return cls(by_user, by_user.transposed(len(ratings.items)))


def starting_items(item_count: int, k: int, seed: int) -> Floats:
    normal = np.random.default_rng(seed).standard_normal((item_count, k), dtype=np.float32)
    return normal / np.float32(10)


def half_step(picks: CSR, fixed: Floats, strengths: Strengths) -> Floats:
    """The best factors for each row of `picks`, given those of its columns."""
    whitener = whitening(fixed, strengths.penalty)
    whitened = fixed @ whitener.T
    solved = np.zeros((len(picks.starts) - 1, fixed.shape[1]), dtype=np.float32)

    def solve(rows: slice, some: CSR) -> None:
        solve_rows(*some, whitened, strengths.confidence, TRAINING_STEPS, solved[rows])

    in_shares(solve, picks)
    return solved @ whitener


def whitening(table: Floats, penalty: float) -> Floats:
    """W such that W (tableᵀ table + λ) Wᵀ is the identity."""
    sizes, directions = np.linalg.eigh((table.T @ table).astype(np.float64))
    return np.asarray((directions / np.sqrt(np.maximum(sizes, 0) + penalty)).T, dtype=np.float32)


@kernel
def solve_rows(
    starts: Array,
    columns: Rows,
    interests: Floats,
    whitened: Floats,
    confidence: float,
    steps: int,
    solved: Floats,
) -> None:
    """Solve (I + c AᵀA) x = (1 + c) Aᵀ interest into zeroed rows; A is a row's picked factors."""
    k = whitened.shape[1]
    residual = np.empty(k, dtype=np.float32)
    direction = np.empty(k, dtype=np.float32)
    image = np.empty(k, dtype=np.float32)
    for row in range(len(solved)):
        residual[:] = 0
        for entry in range(starts[row], starts[row + 1]):
            weight = np.float32(1 + confidence) * interests[entry]
            column = columns[entry]
            for taste in range(k):
                residual[taste] += weight * whitened[column, taste]
        remaining = np.float32(0)
        for taste in range(k):
            direction[taste] = residual[taste]
            remaining += residual[taste] * residual[taste]
        enough = max(remaining * np.float32(1e-10), np.float32(1e-20))
        for _ in range(steps):
            if remaining <= enough:
                break
            for taste in range(k):
                image[taste] = direction[taste]
            for entry in range(starts[row], starts[row + 1]):
                column = columns[entry]
                weight = np.float32(0)
                for taste in range(k):
                    weight += whitened[column, taste] * direction[taste]
                weight *= np.float32(confidence)
                for taste in range(k):
                    image[taste] += weight * whitened[column, taste]
            curvature = np.float32(0)
            for taste in range(k):
                curvature += direction[taste] * image[taste]
            length, before, remaining = remaining / curvature, remaining, np.float32(0)
            for taste in range(k):
                solved[row, taste] += length * direction[taste]
                residual[taste] -= length * image[taste]
                remaining += residual[taste] * residual[taste]
            for taste in range(k):
                direction[taste] = residual[taste] + remaining / before * direction[taste]
