"""Someone the model has never met: their bias and tastes from a few ratings, without training.

Before any rating they are taken to be like the known users, whose bias and tastes are summed up
as a normal distribution. Their ratings then update it, as in Bayesian linear regression.
"""

from typing import NamedTuple

import numpy as np

from mfcore.data.ratings import Ratings
from mfcore.methods.als import Strengths
from mfcore.model.factors import Factors
from mfcore.numerics.arrays import Array, Floats, Rows
from mfcore.numerics.csr import CSR

# Errors on unseen ratings are larger than those on the training part, which is all we have.
NOISE_INFLATION = 1.3
# Counts have no rating to miss: this is the variance of a pick around its match score.
_MATCH_NOISE = 0.02
_SAMPLE = 20_000


class TastePrior(NamedTuple):
    """Over a user's bias followed by their tastes."""

    mean: Array
    covariance: Array
    noise: float  # the variance of a rating around its prediction

    @classmethod
    def learn(cls, ratings: Ratings, factors: Factors) -> TastePrior:
        # Users are drawn by their ratings: those with few are shrunk to nothing and would mislead.
        sample = ratings.pairs.thinned(_SAMPLE)
        rows = sample.user_rows
        users = np.column_stack([factors.user_bias[rows], factors.user_factors[rows]])
        covariance = np.cov(users, rowvar=False, bias=True)
        noise = _MATCH_NOISE
        if ratings.feedback.is_explicit:
            residuals = factors.predict(rows, sample.item_rows, ratings.scale) - sample.values
            error = NOISE_INFLATION * float(np.mean(np.square(residuals), dtype=np.float64))
            noise = max(error, 0.1 * float(sample.values.var()), 1e-6)
        return cls(users.mean(axis=0, dtype=np.float64), covariance, noise)

    def fold_in(self, factors: Factors, item_rows: Rows, values: Floats) -> Factors:
        """Factors whose only user, row 0, gave these ratings."""
        design = _design(factors, item_rows)
        surprises = values - factors.mean - factors.item_bias[item_rows] - design @ self.mean
        system = self.covariance @ design.T @ design + self.noise * np.eye(len(self.mean))
        user = self.mean + np.linalg.solve(system, self.covariance @ (design.T @ surprises))
        user = user.astype(np.float32)
        return factors._replace(user_bias=user[:1], user_factors=user[None, 1:])

    def most_telling(self, tastes: Floats, picked: Floats, fame: Array, n: int) -> Array:
        """Places of the items whose ratings would tell most, each given those before it.

        `picked` has unit vectors of who picks each item: a sequel is no new question.
        """
        covariance = self.covariance[1:, 1:].copy()
        chances, chosen = fame.astype(np.float64), []
        for _ in range(min(n, len(tastes))):
            variances = np.maximum(np.sum(tastes @ covariance * tastes, axis=1), 1e-12)
            best = int(np.argmax(chances * np.log1p(variances / self.noise)))
            chosen.append(best)
            chances *= 1 - 0.95 * np.maximum(picked @ picked[best], 0) ** 2
            chances[best] = -np.inf
            told = covariance @ tastes[best]
            covariance -= np.outer(told, told) / (variances[best] + self.noise)
        return np.array(chosen, dtype=np.int64)


def fold_in_counts(factors: Factors, gram: Floats, interests: CSR, strengths: Strengths) -> Factors:
    """As `als` solves for a user: what they didn't choose counts too. `gram` is QᵀQ."""
    own, (confidence, penalty) = factors.item_factors[interests.columns], strengths
    system = gram + confidence * own.T @ own + penalty * np.eye(len(gram))
    user = np.linalg.solve(system, (1 + confidence) * interests.values @ own).astype(np.float32)
    return factors._replace(user_bias=np.zeros(1, np.float32), user_factors=user[None])


def _design(factors: Factors, item_rows: Rows) -> Array:
    return np.column_stack([np.ones(len(item_rows)), factors.item_factors[item_rows]])
