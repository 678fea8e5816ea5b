"""Which picks lead to which: a few non-negative weights from item to item.

Each item's column of the users × items table is regressed on the columns most like it, with a
ridge and a lasso penalty (SLIM: Ning and Karypis, 2011). Memory is linear in the catalogue:
each item keeps a bounded number of weights, and only the most picked items have their overlap
with each other tabulated. The rest are treated as not overlapping, as they hardly do.
"""

from collections.abc import Callable

import numpy as np

from mfcore.methods.als import Picks
from mfcore.numerics.arrays import Array, Floats, Rows
from mfcore.numerics.compiled import in_parallel, kernel
from mfcore.numerics.csr import CSR

# An item with fewer picks is left to the picking factors: whatever it overlaps is chance.
LEAST_PICKS = 5
TABULATED = 4096
CANDIDATES = 600
KEPT = 200
PASSES = 10
RIDGE_PER_NOISE = 6.0
LASSO = 0.5
# Counting overlaps takes Σ (a user's picks)² steps. Past this, the longest histories are thinned.
_MOST_STEPS = 3e9
_ITEMS_PER_PART = 256
_PARTS_PER_STEP = 32


def learn_neighbours(picks: Picks, noise: float, step: Callable[[float], object]) -> CSR:
    """For each item, the items that picking it points to. `step` is told the share done."""
    item_count = len(picks.by_item.sizes)
    by_user = _evened(_thinned(picks.by_user))
    by_user = by_user.where((picks.by_item.sizes >= LEAST_PICKS)[by_user.columns])
    by_item = by_user.transposed(item_count)
    sizes = np.bincount(by_user.columns, by_user.values**2, item_count).astype(np.float32)
    by_size = np.argsort(-sizes, kind="stable").astype(np.int32)[: np.count_nonzero(sizes)]
    tabulated = by_size[:TABULATED]
    places = np.full(item_count, -1, dtype=np.int32)
    places[tabulated] = np.arange(len(tabulated))
    overlaps = np.empty((len(tabulated), len(tabulated)), dtype=np.float32)
    ridge = RIDGE_PER_NOISE * noise

    def dealt(items: Rows) -> list[Rows]:
        parts = -(-len(items) // _ITEMS_PER_PART)
        return [items[part::parts].copy() for part in range(parts)]

    heads, targets = dealt(tabulated), dealt(by_size)
    in_parallel(lambda p: _tabulate(heads[p], by_user, by_item, places, overlaps), len(heads))

    def regress(items: list[Rows]) -> list[tuple[Rows, Rows, Floats]]:
        shared = by_user, by_item, sizes, places, overlaps, ridge
        return in_parallel(lambda part: _regress(items[part], *shared), len(items))

    found = [(by_size[:0], by_size[:0], sizes[:0])]
    for first in range(0, len(targets), _PARTS_PER_STEP):
        step((1 + first / len(targets)) / 2)
        found += regress(targets[first : first + _PARTS_PER_STEP])
    sources, pointed_to, weights = (np.concatenate(column) for column in zip(*found, strict=True))
    return CSR.of(sources, pointed_to, weights, item_count)


def _thinned(by_user: CSR) -> CSR:
    sizes = by_user.sizes
    longest = float(sizes.max())
    while np.square(np.minimum(sizes, longest)).sum() > _MOST_STEPS:
        longest *= 0.9
    if longest == sizes.max():
        return by_user
    chances = np.repeat((longest / np.maximum(sizes, 1)).astype(np.float32), sizes)
    return by_user.where(np.random.default_rng(0).random(len(chances), np.float32) < chances)


def _evened(by_user: CSR) -> CSR:
    """Two picks by someone who picks everything say less about each other."""
    sizes = by_user.sizes
    weights = 1 / np.sqrt(sizes + 1.0)
    weights /= np.average(weights, weights=sizes)
    roots = np.repeat(np.sqrt(weights).astype(np.float32), sizes)
    return by_user._replace(values=by_user.values * roots)


@kernel
def _add_overlaps(item: int, by_user: CSR, by_item: CSR, totals: Floats) -> None:
    for pick in range(by_item.starts[item], by_item.starts[item + 1]):
        user, worth = by_item.columns[pick], by_item.values[pick]
        others = by_user.columns[by_user.starts[user] : by_user.starts[user + 1]]
        worths = by_user.values[by_user.starts[user] : by_user.starts[user + 1]]
        for other in range(len(others)):
            totals[np.uint32(others[other])] += worth * worths[other]


@kernel
def _tabulate(items: Rows, by_user: CSR, by_item: CSR, places: Rows, overlaps: Floats) -> None:
    tabulated = np.flatnonzero(places >= 0)
    for item in items:
        totals = np.zeros(len(places), dtype=np.float32)
        _add_overlaps(item, by_user, by_item, totals)
        for other in tabulated:
            overlaps[places[item], places[other]] = totals[other]


@kernel
def _collect(
    item: int, by_user: CSR, by_item: CSR, totals: Floats, others: Rows, shared: Floats
) -> int:
    """Move the overlaps worth a look out of `totals`, leaving it zeroed. Returns their count."""
    totals[item] = count = 0
    users = by_item.columns[by_item.starts[item] : by_item.starts[item + 1]]
    visited = 0
    for user in users:
        visited += by_user.starts[user + 1] - by_user.starts[user]
    # A rare item in a large catalogue retraces its few steps instead of sweeping all of it.
    retrace = visited < len(totals)
    for walk in range(len(users) if retrace else 1):
        first = by_user.starts[users[walk]] if retrace else 0
        last = by_user.starts[users[walk] + 1] if retrace else len(totals)
        for step in range(first, last):
            other = by_user.columns[step] if retrace else step
            if totals[other] > LASSO:
                others[count], shared[count] = other, totals[other]
                count += 1
            totals[other] = 0
    return count


@kernel
def largest(values: Array, count: int) -> Array:
    """Positions of the largest of these positive values, roughly largest first.

    A counting sort on the floats' leading bits, which is exact to about 2%.
    """
    bins = 2**13 - 1 - (values.view(np.int32) >> 18)
    first = bins.min()
    starts = np.zeros(bins.max() - first + 2, dtype=np.int64)
    for value_bin in bins:
        starts[value_bin - first + 1] += 1
    starts = np.cumsum(starts)
    positions = np.empty(min(count, len(values)), dtype=np.int64)
    for position, value_bin in enumerate(bins):
        if starts[value_bin - first] < count:
            positions[starts[value_bin - first]] = position
            starts[value_bin - first] += 1
    return positions


@kernel
def _regress(
    targets: Rows,
    by_user: CSR,
    by_item: CSR,
    sizes: Floats,
    places: Rows,
    overlaps: Floats,
    ridge: float,
) -> tuple[Rows, Rows, Floats]:
    sources = np.empty(len(targets) * KEPT, dtype=np.int32)
    pointed_to = np.empty(len(sources), dtype=np.int32)
    kept_weights = np.empty(len(sources), dtype=np.float32)
    totals, shared = np.zeros(len(sizes), dtype=np.float32), np.empty(len(sizes), dtype=np.float32)
    others = np.empty(len(sizes), dtype=np.int32)
    found = 0
    for target in targets:
        _add_overlaps(target, by_user, by_item, totals)
        count = _collect(target, by_user, by_item, totals, others, shared)
        if count == 0:
            continue
        likeness = shared[:count] / np.sqrt(sizes[others[:count]] + np.float32(10))
        # An item with few picks can't support many weights.
        chosen = largest(likeness, min(CANDIDATES, 20 + int(4 * sizes[target])))
        candidates = others[chosen]
        weights = _descend(shared[chosen], sizes[candidates], places[candidates], overlaps, ridge)
        kept = np.flatnonzero(weights)
        if len(kept) > KEPT:
            kept = kept[largest(weights[kept], KEPT)]
        for candidate in kept:
            sources[found], pointed_to[found] = candidates[candidate], target
            kept_weights[found] = weights[candidate]
            found += 1
    return sources[:found].copy(), pointed_to[:found].copy(), kept_weights[:found].copy()


@kernel
def _descend(
    unexplained: Floats, sizes: Floats, places: Rows, overlaps: Floats, ridge: float
) -> Floats:
    """Coordinate descent. `unexplained` starts as each candidate's overlap with the target."""
    count = len(sizes)
    weights = np.zeros(count, dtype=np.float32)
    gathered = np.zeros(count, dtype=np.bool_)
    among = np.empty((count, count), dtype=np.float32)
    for _ in range(PASSES):
        for one in range(count):
            pull = unexplained[one] + sizes[one] * weights[one] - LASSO
            weight = np.float32(max(pull / (sizes[one] + ridge), 0.0))
            change = weight - weights[one]
            if change == 0:
                continue
            weights[one] = weight
            if places[one] < 0:
                unexplained[one] -= change * sizes[one]
                continue
            if not gathered[one]:
                gathered[one] = True
                row = overlaps[places[one]]
                for other in range(count):
                    among[one, other] = row[places[other]] if places[other] >= 0 else 0
            for other in range(count):
                unexplained[other] -= change * among[one, other]
    return weights
