"""A running average of models that stays one model of rank K."""

import numpy as np

from mfcore.numerics.arrays import Array, Floats
from mfcore.numerics.compiled import in_parallel

type Tables = tuple[Floats, Floats]  # of users and of items; each row is [K tastes, bias]


def centred(tables: Tables, counts: tuple[Array, Array]) -> Tables:
    """The same predictions, with the typical rater and the typical rated item at zero.

    A sampler may move any amount from one side's biases to the other's. Unknown ids count as
    rows of zeros, so zero has to be typical.
    """
    user_centre, item_centre = (
        (count / count.sum()).astype(np.float32) @ table
        for count, table in zip(counts, tables, strict=True)
    )
    users, items = tables[0] - user_centre, tables[1] - item_centre
    overall = user_centre[:-1] @ item_centre[:-1] + user_centre[-1] + item_centre[-1]
    users[:, -1] += users[:, :-1] @ item_centre[:-1]
    items[:, -1] += items[:, :-1] @ user_centre[:-1] + overall
    return users, items


def blend(average: Tables, newest: Tables, share: float, counts: tuple[Array, Array]) -> None:
    """Move `average`, in place, by `share` of the way to the predictions of `newest`.

    The blend of two products P Qᵀ has rank 2K. Its K strongest directions are kept, judged with
    more weight on often rated rows. Unlike an average of the tables themselves, this doesn't
    mind that the sampler's axes slowly turn.
    """
    k = average[0].shape[1] - 1

    def joined(side: int) -> tuple[Floats, Array]:
        both = np.hstack([average[side][:, :k], newest[side][:, :k]])
        weighted = both * (counts[side] ** 0.25).astype(np.float32)[:, None]
        squares, axes = np.linalg.eigh((weighted.T @ weighted).astype(np.float64))
        return both, axes * np.sqrt(np.maximum(squares, 0))

    tastes, (user_root, item_root) = zip(*in_parallel(joined, 2), strict=True)
    shares = np.repeat([1 - share, share], k)[:, None]
    left, strengths, right = np.linalg.svd(user_root.T @ (shares * item_root))
    # Directions as faint as the rounding errors fade out.
    scales = np.maximum(strengths[:k], 1e-6 * strengths[0] + 1e-12) ** -0.5
    maps = item_root @ right[:k].T, user_root @ left[:, :k]

    def project(side: int) -> None:
        average[side][:, :k] = tastes[side] @ (shares * maps[side] * scales).astype(np.float32)
        average[side][:, k] += np.float32(share) * (newest[side][:, k] - average[side][:, k])

    in_parallel(project, 2)
