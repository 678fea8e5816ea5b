"""Points on a plane, each near those most like it: t-SNE (van der Maaten and Hinton, 2008).

Every pair is visited, which for a thousand or so points vectorizes so well that it takes a
fraction of the time of scikit-learn's tree approximation.
"""

import numpy as np

from mfcore.numerics.arrays import Array, Floats
from mfcore.numerics.compiled import kernel

_NEIGHBOURS = 30
_STEPS = 300
_EARLY_STEPS = 80
_EARLY_PULL = 8.0


def embed(vectors: Floats) -> Floats:
    """x and y, each from -1 to 1, for vectors whose dot product is their likeness."""
    count = len(vectors)
    if count < 3:
        return np.array([[-1, 0], [1, 0]], dtype=np.float32)[:count]
    likeness = vectors @ vectors.T
    np.fill_diagonal(likeness, -np.inf)
    kept = min(_NEIGHBOURS, count // 3)
    nearest = np.argpartition(-likeness, kept, axis=1)[:, :kept].copy()
    closeness = np.take_along_axis(likeness, nearest, axis=1)
    gaps = closeness.max(axis=1, keepdims=True) - closeness
    pulls = np.exp(-2 * gaps / (gaps.mean(axis=1, keepdims=True) + np.float32(1e-6)))
    pulls /= 2 * count * pulls.sum(axis=1, keepdims=True)
    start = _main_axes(vectors, 2)
    start /= 100 * start.std() + 1e-12
    start += np.random.default_rng(0).normal(0, 1e-3, start.shape)  # parts identical points
    places = _main_axes(_settle(np.ascontiguousarray(start.T, np.float32), nearest, pulls).T, 2)
    places -= (places.max(axis=0) + places.min(axis=0)) / 2
    return np.asarray(places / (places.max(axis=0) + 1e-12), dtype=np.float32)


def principal_axes(vectors: Floats) -> tuple[Array, Array]:
    """The variance along each axis, largest first, and each vector's place on those axes."""
    centred = vectors - vectors.mean(axis=0, dtype=np.float64)
    variances, axes = np.linalg.eigh(centred.T @ centred / len(centred))
    places = centred @ axes[:, ::-1]
    # An axis has no sign of its own, so the first vector settles it.
    return np.maximum(variances[::-1], 0), places * np.where(places[0] < 0, -1, 1)


def _main_axes(vectors: Floats, count: int) -> Array:
    return principal_axes(np.pad(vectors, ((0, 0), (0, count))))[1][:, :count]


@kernel
def _settle(places: Floats, nearest: Array, pulls: Floats) -> Floats:
    """Gradient descent with momentum. `places` has a row of x and a row of y."""
    count = places.shape[1]
    x, y = places[0], places[1]
    speeds, forces = np.zeros_like(places), np.zeros_like(places)
    one = np.float32(1)
    for step in range(_STEPS):
        total = 0.0
        for point in range(count):
            own_x, own_y = x[point], y[point]
            push_x = push_y = nearness = np.float32(0)
            for other in range(count):
                across, up = own_x - x[other], own_y - y[other]
                near = one / (one + across * across + up * up)
                nearness += near
                push_x += near * near * across
                push_y += near * near * up
            total += float(nearness) - 1
            forces[0, point], forces[1, point] = push_x, push_y
        strength = _EARLY_PULL if step < _EARLY_STEPS else 1.0
        for axis in range(2):
            for point in range(count):
                forces[axis, point] /= total * strength
        for point in range(count):
            for link, other in enumerate(nearest[point]):
                across, up = x[point] - x[other], y[point] - y[other]
                pull = pulls[point, link] / (one + across * across + up * up)
                forces[0, point] -= pull * across
                forces[1, point] -= pull * up
                forces[0, other] += pull * across
                forces[1, other] += pull * up
        for axis in range(2):
            for point in range(count):
                speeds[axis, point] = 0.85 * speeds[axis, point] + count * forces[axis, point]
                places[axis, point] += speeds[axis, point]
    return places
