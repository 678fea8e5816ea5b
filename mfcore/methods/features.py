"""What is known about a user or an item before looking at any rating's value.

Who rated what says a lot: people pick what they expect to like. So a row's features are how
many ratings it has, its place along the main directions of the who-rated-what matrix, how near
it lies there to some landmark rows, and its attributes from a side file.
"""

import numpy as np

from mfcore.methods.attributes import soft_steps
from mfcore.model.memory import direction_count
from mfcore.numerics.arrays import Array, Floats
from mfcore.numerics.compiled import kernel
from mfcore.numerics.csr import CSR
from mfcore.numerics.shares import in_shares
from mfcore.numerics.simd import LANES, load, padded_table, store

_POWER_STEPS = 2
_OWN_DAMPING, _OTHER_DAMPING = 1 / 3, 0.25  # powers of the counts, or the busiest rows dominate
_NEARNESS_DIRECTIONS = 32
_IMPUTING_SHRINKAGE = 10.0


def features(own: CSR, other: CSR, attributes: list[Floats], random: np.random.Generator) -> Floats:
    """One row for each of `own`. Ones come first, then the strongest directions."""
    counts = own.sizes
    rated = counts > 0
    places = _places(own, other, random)
    activity = np.log(np.maximum(counts, 1), dtype=np.float32)[:, None]
    steps = soft_steps(np.where(rated, counts, np.nan))
    blocks = [places, activity, steps, _nearness(places, rated, random), *attributes]
    table = np.hstack([np.ones_like(activity), *blocks])
    ends = 1 + np.cumsum([block.shape[1] for block in blocks])
    del blocks, places  # they are as large as the table
    shares = (rated / rated.sum()).astype(np.float32)
    for block in np.split(table, [1, *ends], axis=1)[1:-1]:
        block -= shares @ block
        block /= np.sqrt(shares @ np.einsum("ij,ij->i", block, block) / block.shape[1]) + 1e-3
    if attributes and not rated.all():
        _impute(table, counts, ends[-1 - len(attributes)])
    return table


def _impute(table: Floats, counts: Array, first_attribute: int) -> None:
    """Give each unrated row the features that rated rows with its attributes tend to have."""
    known = np.hstack([table[:, :1], table[:, first_attribute:]])
    weighted = known.T * np.sqrt(counts, dtype=np.float32)
    square = (weighted @ known).astype(np.float64)
    square += np.diag(_IMPUTING_SHRINKAGE + 1e-4 * square.diagonal())
    slopes = np.linalg.solve(square, weighted @ table[:, 1:first_attribute])
    table[counts == 0, 1:first_attribute] = known[counts == 0] @ slopes.astype(np.float32)


def _places(own: CSR, other: CSR, random: np.random.Generator) -> Floats:
    """Singular vectors of the damped who-rated-what matrix, times their values."""
    own_damping, other_damping = (
        (np.maximum(side.sizes, 1) ** -power).astype(np.float32)[:, None]
        for side, power in ((own, _OWN_DAMPING), (other, _OTHER_DAMPING))
    )
    width = direction_count(len(own.values), len(own_damping))
    places = random.standard_normal((len(own_damping), width), dtype=np.float32)
    for _ in range(_POWER_STEPS):
        places = _principal(_damped_sums(other, places, own_damping, other_damping), power=0)
        places = _principal(_damped_sums(own, places, other_damping, own_damping), power=1)
    return _within_one(places)


def _nearness(places: Floats, rated: Array, random: np.random.Generator) -> Floats:
    """Lets a linear prior bend: rows that point the same way get similar means."""
    bearings = places[:, :_NEARNESS_DIRECTIONS]
    bearings = bearings / (np.linalg.norm(bearings, axis=1, keepdims=True) + 1e-9)
    landmarks = random.permutation(np.flatnonzero(rated))[: places.shape[1]]
    nearness = 2 - bearings @ (2 * bearings[landmarks].T)  # squared distances, at first
    np.sqrt(np.maximum(nearness, 0, out=nearness), out=nearness)
    np.exp(np.negative(nearness, out=nearness), out=nearness)
    nearness[~rated] = 0
    return _within_one(_principal(nearness, power=0.5))


def _within_one(vectors: Floats) -> Floats:
    vectors /= max(vectors.max(), -vectors.min())
    return vectors


def _principal(vectors: Floats, power: float) -> Floats:
    """Left singular vectors, strongest first, times their singular values to this power."""
    squares, axes = np.linalg.eigh((vectors.T @ vectors).astype(np.float64))
    kept = np.flatnonzero(squares > 1e-6 * squares[-1])[::-1]
    return vectors @ (axes[:, kept] * squares[kept] ** ((power - 1) / 2)).astype(np.float32)


def _damped_sums(matrix: CSR, vectors: Floats, before: Floats, after: Floats) -> Floats:
    """For each row, the sum of its columns' vectors. In place, since each copy is large."""
    width = vectors.shape[1]
    table, sums = padded_table(len(vectors), width), padded_table(len(matrix.starts) - 1, width)
    np.multiply(vectors, before, out=table[:, :width])
    in_shares(lambda rows, share: _add_columns(share, table, sums[rows]), matrix)
    sums *= after
    return sums[:, :width]


@kernel
def _add_columns(matrix: CSR, table: Floats, sums: Floats) -> None:
    for row in range(len(sums)):
        for other in matrix.columns[matrix.starts[row] : matrix.starts[row + 1]]:
            for column in range(0, table.shape[1], LANES):
                store(sums, row, column, load(sums, row, column) + load(table, other, column))
