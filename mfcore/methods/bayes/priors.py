"""The prior of one side's rows, itself sampled: a Bayesian regression on their features.

    row ~ N(features · B, Λ⁻¹)      B's row for feature f ~ N(0, (α_f Λ)⁻¹)
    Λ ~ Wishart(I, its size)        α_f ~ Gamma(1, 10⁻⁴), which turns useless features off

Λ is the regularization that nobody has to choose.
"""

from typing import NamedTuple

import numpy as np
from scipy.linalg import solve_triangular

from mfcore.numerics.arrays import Array

_FIRST_SHRINKAGE = 100.0
_SHRINKAGE_RATE = 0.0001


class Moments(NamedTuple):
    """Sums of products over the rated rows, with F their features and X their values."""

    rows: int
    ff: Array
    fx: Array
    xx: Array


class Prior(NamedTuple):
    weights: Array  # B
    precision: Array  # Λ
    shrinkages: Array  # α

    @classmethod
    def first(cls, features: int, size: int) -> Prior:
        precision = 5 * size**0.5 * np.eye(size)  # the tastes' product has a spread of about 0.2
        return cls(np.zeros((features, size)), precision, np.full(features, _FIRST_SHRINKAGE))

    def redrawn(self, moments: Moments, random: np.random.Generator) -> Prior:
        """Λ with B integrated out, then B, then α."""
        size = len(self.precision)
        lower = np.linalg.cholesky(moments.ff + np.diag(self.shrinkages))
        explained = solve_triangular(lower, moments.fx, lower=True, check_finite=False)
        scatter = np.eye(size) + moments.xx - explained.T @ explained
        root = _wishart_root(scatter, size + moments.rows, random)
        noise = random.standard_normal(explained.shape) @ np.linalg.inv(root)
        weights = solve_triangular(lower.T, explained + noise, check_finite=False)
        squares = np.square(weights @ root).sum(axis=1)
        shrinkages = random.gamma(1 + size / 2, 1 / (_SHRINKAGE_RATE + squares / 2))
        return Prior(weights, root @ root.T, shrinkages)


def _wishart_root(scatter: Array, degrees: int, random: np.random.Generator) -> Array:
    """R such that R Rᵀ ~ Wishart(scatter⁻¹, degrees), by Bartlett's decomposition."""
    diagonal = np.sqrt(random.chisquare(degrees - np.arange(len(scatter))))
    bartlett = np.tril(random.standard_normal(scatter.shape), -1) + np.diag(diagonal)
    return np.linalg.solve(np.linalg.cholesky(scatter).T, bartlett)
