"""Links from item to item by counting: what came next, and what else its pickers picked."""

import numpy as np

from mfcore.numerics.arrays import Floats, Rows
from mfcore.numerics.compiled import in_parallel, kernel
from mfcore.numerics.csr import CSR
from mfcore.recommend.slim import largest
from mfcore.recommend.timeline import Timeline

KEPT = 100
WINDOW, FADING, BACKWARDS = 20, 0.85, 0.4
_MOST_STEPS = 1e9
_ITEMS_PER_PART = 512


def learn_follows(timeline: Timeline, item_count: int) -> CSR:
    """What was picked soon after each item and, at a discount, just before it."""
    offsets = np.arange(-WINDOW, WINDOW + 1)  # the newest come first, so later is negative
    weights = FADING ** np.abs(offsets) * np.where(offsets < 0, 1, BACKWARDS)
    return _walked(timeline, item_count, weights.astype(np.float32))


def learn_walks(timeline: Timeline, item_count: int) -> CSR:
    """Two random steps: to a user who picked the item, and on to another of their picks."""
    if np.square(np.diff(timeline.starts), dtype=float).sum() > _MOST_STEPS:
        return no_links(item_count)  # with histories this long, the other signals know enough
    return _walked(timeline, item_count, np.empty(0, np.float32))


def no_links(item_count: int) -> CSR:
    return CSR(np.zeros(item_count + 1, np.int64), np.empty(0, np.int32), np.empty(0, np.float32))


def _walked(timeline: Timeline, item_count: int, window: Floats) -> CSR:
    by_user = CSR(*timeline[:3])
    users, places = by_user.rows, np.arange(len(timeline.items), dtype=np.int32)
    by_item = CSR.of(timeline.items, places, timeline.ages, item_count)
    damping = ((by_item.sizes + 2) ** -0.5).astype(np.float32)
    parts = -(-item_count // _ITEMS_PER_PART)

    def walk(part: int) -> tuple[Rows, Rows, Floats]:
        sources = np.arange(part, item_count, parts, dtype=np.int32)
        return _walk(sources, by_item, by_user, users, damping, window)

    sources, targets, weights = map(
        np.concatenate, zip(*in_parallel(walk, parts), strict=True), strict=True
    )
    return CSR.of(sources, targets, weights, item_count)


@kernel
def _walk(
    items: Rows, by_item: CSR, by_user: CSR, users: Rows, damping: Floats, window: Floats
) -> tuple[Rows, Rows, Floats]:
    sources = np.empty(len(items) * KEPT, np.int32)
    targets = np.empty_like(sources)
    weights = np.empty(len(sources), np.float32)
    totals, touched = np.zeros(len(damping), np.float32), np.empty(len(damping) + 1, np.int32)
    found, reach = 0, len(window) // 2
    for item in items:
        count = 0
        for place in by_item.columns[by_item.starts[item] : by_item.starts[item + 1]]:
            first, stop = by_user.starts[users[place]], by_user.starts[users[place] + 1]
            weight = np.float32((stop - first) ** -0.7)
            if reach:
                first, stop = max(first, place - reach), min(stop, place + reach + 1)
            for other_place in range(first, stop):
                other = by_user.columns[other_place]
                if other != item:
                    touched[count] = other
                    count += totals[other] == 0
                    totals[other] += window[other_place - place + reach] if reach else weight
        if count:
            others = touched[:count]
            scores = totals[others] * damping[others] * damping[item]
            for best in largest(scores, KEPT):
                sources[found], targets[found], weights[found] = item, others[best], scores[best]
                found += 1
            totals[others] = 0
    return sources[:found].copy(), targets[:found].copy(), weights[:found].copy()
