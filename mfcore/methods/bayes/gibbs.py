"""One Gibbs draw of each row of a table, given the other side's table.

A table's row is [K tastes, bias, trust], padded to whole lanes. A rating's noise has the
precision level × (user's trust × item's trust)². The first K + 1 values, x, have a normal
prior of precision Λ and mean m. With z = [the other row's tastes, 1] and y = rating − the
other row's bias, and w the precision of each rating, x is normal again:

    precision A = Λ + Σ w z zᵀ        mean μ = A⁻¹ (Λ m + Σ w y z)

The new x is μ − α (x − μ) + √(1 − α²) × a draw from N(0, A⁻¹). That is Adler's overrelaxation:
any α below 1 keeps the distribution, and one near 1 crosses it in fewer sweeps.
"""

from typing import NamedTuple

import numpy as np

from mfcore.numerics.arrays import Floats
from mfcore.numerics.compiled import kernel
from mfcore.numerics.csr import CSR
from mfcore.numerics.simd import LANES, load, padded_table, repeated, store, total

_BATCH = 96  # ratings gathered at a time: their rows stay in the fastest cache
_TILE = 8
_SMALLEST_PIVOT = np.float32(1e-3)  # rounding must not take a root of less than nothing
_MEAN, _OFFSET, _DRAWN = range(3)


class Given(NamedTuple):
    """What all rows of one side are drawn under."""

    others: Floats  # the other side's table
    precision: Floats  # Λ
    level: float
    overshoot: float  # α


def draw_rows(
    table: Floats, ratings: CSR, given: Given, pulls: Floats, random: np.random.Generator
) -> tuple[Floats, Floats]:
    """Redraw `table` in place. `pulls` holds each row's Λ m.

    Returns each row's μ, and its squared errors after the draw, summed with the other side's
    squared trusts as weights.
    """
    size, width = len(given.precision), table.shape[1]
    prior = padded_table(size, width)
    prior[:, :size] = given.precision
    means, misses = np.empty_like(pulls), np.empty(len(table), dtype=np.float32)
    noise = random.standard_normal(pulls.shape, dtype=np.float32)
    scratch = tuple(padded_table(height, width) for height in (_BATCH, width, width, 3))
    _draw_rows(
        table, ratings, given._replace(precision=prior), pulls, noise, scratch, means, misses
    )
    return means, misses


@kernel
def _draw_rows(
    table: Floats,
    ratings: CSR,
    given: Given,
    pulls: Floats,
    noise: Floats,
    scratch: tuple[Floats, ...],
    means: Floats,
    misses: Floats,
) -> None:
    gathered, gram, root, vectors = scratch
    prior, size = given.precision, pulls.shape[1]
    overshoot, fresh = np.float32(given.overshoot), np.float32(np.sqrt(1 - given.overshoot**2))
    inverses = np.empty(size, dtype=np.float32)
    for row in range(len(table)):
        _sum_products(given.others, ratings, row, size, gathered, gram)
        for a in range(size):
            prior[a, size] = pulls[row, a]
        _factorize(gram, np.float32(given.level * table[row, size] ** 2), prior, root, inverses)
        # Back-substitution. The squared error is the gram's quadratic form in [x, −1].
        vectors[:] = 0
        vectors[_DRAWN, size] = -1
        miss = gram[size, size]
        for a in range(size - 1, -1, -1):
            mean = (root[a, size] - _tail_dot(root, a, vectors, _MEAN)) * inverses[a]
            offset = (noise[row, a] - _tail_dot(root, a, vectors, _OFFSET)) * inverses[a]
            drawn = mean + overshoot * (mean - table[row, a]) + fresh * offset
            across = _tail_dot(gram, a, vectors, _DRAWN)
            miss += drawn * (across + across + gram[a, a] * drawn)
            vectors[_MEAN, a], vectors[_OFFSET, a], vectors[_DRAWN, a] = mean, offset, drawn
            means[row, a], table[row, a] = mean, drawn
        misses[row] = np.maximum(miss, 0)


@kernel
def _sum_products(
    others: Floats, ratings: CSR, row: int, size: int, gathered: Floats, gram: Floats
) -> None:
    """The upper triangle of Σ v vᵀ over a row's ratings, with v = the other's trust × [z, y]."""
    width, bias, stop = others.shape[1], size - 1, ratings.starts[row + 1]
    gram[: (size + _TILE) // _TILE * _TILE] = 0
    for batch in range(ratings.starts[row], stop, _BATCH):
        count = min(_BATCH, stop - batch)
        for place in range(count):
            other = ratings.columns[batch + place]
            trust = others[other, size]
            for column in range(0, width, LANES):
                store(gathered, place, column, repeated(trust) * load(others, other, column))
            gathered[place, bias] = trust
            gathered[place, size] = trust * (ratings.values[batch + place] - others[other, bias])
        for a in range(0, size + 1, _TILE):
            for column in range(a // LANES * LANES, width, LANES):
                _add_tile(gathered, count, gram, a, column)


@kernel
def _add_tile(gathered: Floats, count: int, gram: Floats, a: int, column: int) -> None:
    """Eight rows at once, written out so that their sums stay in registers."""
    s0 = s1 = s2 = s3 = s4 = s5 = s6 = s7 = repeated(0)
    for place in range(count):
        lanes = load(gathered, place, column)
        s0 += lanes * repeated(gathered[place, a])
        s1 += lanes * repeated(gathered[place, a + 1])
        s2 += lanes * repeated(gathered[place, a + 2])
        s3 += lanes * repeated(gathered[place, a + 3])
        s4 += lanes * repeated(gathered[place, a + 4])
        s5 += lanes * repeated(gathered[place, a + 5])
        s6 += lanes * repeated(gathered[place, a + 6])
        s7 += lanes * repeated(gathered[place, a + 7])
    for offset, sums in enumerate((s0, s1, s2, s3, s4, s5, s6, s7)):
        store(gram, a + offset, column, load(gram, a + offset, column) + sums)


@kernel
def _factorize(
    gram: Floats, weight: np.float32, prior: Floats, root: Floats, inverses: Floats
) -> None:
    """Cholesky's upper root of weight × gram + prior, and the inverses of its diagonal.

    The column after the last is the right-hand side, which this solves forwards in passing.
    """
    width = root.shape[1]
    for a in range(len(inverses)):
        first = a // LANES * LANES
        for column in range(first, width, LANES):
            taken = repeated(0)
            for b in range(a):
                taken += repeated(root[b, a]) * load(root, b, column)
            summed = repeated(weight) * load(gram, a, column) + load(prior, a, column)
            store(root, a, column, summed - taken)
        inverses[a] = np.float32(1) / np.sqrt(max(root[a, a], _SMALLEST_PIVOT))
        for column in range(first, width, LANES):
            store(root, a, column, repeated(inverses[a]) * load(root, a, column))


@kernel
def _tail_dot(matrix: Floats, a: int, vectors: Floats, vector: int) -> np.float32:
    """Row a times a vector that is still zero up to place a."""
    products = repeated(0)
    for column in range(a // LANES * LANES, matrix.shape[1], LANES):
        products += load(matrix, a, column) * load(vectors, vector, column)
    return total(products)
