"""A few hundred items for each person, the best by each signal, with every signal's value.

Only these are ranked, so no list scores the whole catalogue.
"""

from typing import NamedTuple

import numpy as np

from mfcore.model.factors import Factors
from mfcore.numerics.arrays import Array, Floats, Rows
from mfcore.numerics.compiled import kernel
from mfcore.numerics.csr import CSR
from mfcore.recommend.signals import Signals
from mfcore.recommend.timeline import Timeline

# What is left of an event's weight after so many later baskets, fading fast and slowly.
_FADED = (np.array([[0.7], [0.95]]) ** np.arange(151)).astype(np.float32)
EACH = 60  # how many a signal puts forward
_HEAD = 8_192  # tastes put forward only the items with the longest factors; links reach the rest
# The columns of `Candidates.values`. The first five are summed along links from the history.
(LINKS, LINKS_FAST, LINKS_SLOW, FOLLOWS, WALKS) = range(5)
(TASTE, TASTE_FAST, TASTE_SLOW, OWN, OWN_FAST, OWN_LATELY, OWN_LAST, OWN_FIRST, RUN) = range(5, 14)
(LENGTH, FRESHNESS) = range(14, 16)  # of the person's history
_WIDTH = 16


class People(NamedTuple):
    """A few users, numbered from 0 in each field."""

    histories: CSR  # their pairs
    interests: CSR  # what each of those is worth as a pick
    timeline: Timeline
    hidden: CSR
    factors: Factors  # the run's


class Shelf(NamedTuple):
    """The items that may be listed."""

    allowed: Array
    head: Rows
    head_tastes: Floats
    popular: tuple[Rows, Rows]  # in order: lately, and of all time

    @classmethod
    def of(cls, signals: Signals, allowed: Array) -> Shelf:
        rows, popularity = np.flatnonzero(allowed).astype(np.int32), signals.popularity
        head = rows
        if len(rows) > _HEAD:
            lengths = np.einsum("ij,ij->i", signals.tastes, signals.tastes)[rows]
            head = rows[np.argpartition(-lengths, _HEAD)[:_HEAD]]
        scores = (
            popularity[rows, 0] + popularity[rows, 1],
            popularity[rows, 3] + popularity[rows, 4],
        )
        lately, ever = (rows[np.argsort(-each, kind="stable")] for each in scores)
        return cls(allowed, head, signals.tastes[head], (lately, ever))


class Candidates(NamedTuple):
    starts: Array  # by person
    items: Rows
    values: Floats

    @property
    def people(self) -> Rows:
        return CSR(*self).rows


def candidates_for(signals: Signals, people: People, shelf: Shelf, each: int = EACH) -> Candidates:
    weights = recency(people.interests, people.timeline, len(shelf.allowed))
    vectors = np.empty((len(people.interests.sizes), 3, signals.tastes.shape[1]), np.float32)
    vectors[:, 0] = signals.taste_vectors(people.interests)
    _sum_tastes(people.interests, weights, signals.tastes, vectors)
    leading = vectors[:, 0] if not people.timeline.steps.any() else _blend(vectors)
    scores = leading @ shelf.head_tastes.T
    own = people.interests, weights, people.timeline, people.hidden
    tastes = signals.tastes, vectors, scores, shelf.head
    days = np.float32(signals.days)
    found = Candidates(
        *_gather(*own, signals.links, *tastes, shelf.popular, shelf.allowed, days, each)
    )
    owners = found.people
    found.values[:, RUN] = people.factors.predict(owners, found.items)
    found.values[:, LENGTH:] = _standing(people, signals)[owners]
    return found


def _standing(people: People, signals: Signals) -> Array:
    """Length is about -1 for one item, and 1 for a few hundred. Freshness falls from 1 with age."""
    (starts, _, ages, _), sizes = people.timeline, people.histories.sizes
    latest = np.where(np.diff(starts) > 0, np.append(ages, 0)[starts[:-1]], 0)
    return np.column_stack(
        [(np.log1p(sizes) / 2.5 - 1.2).clip(-1, 1.5), np.exp2(-latest / signals.days)]
    )


def _blend(vectors: Floats) -> Floats:
    lengths = np.linalg.norm(vectors, axis=2, keepdims=True)
    return np.asarray((vectors / np.maximum(lengths, 1e-12)).sum(axis=1))


@kernel
def recency(interests: CSR, timeline: Timeline, item_count: int) -> Floats:
    """Pairs × their share of their user's interest: overall, and fading fast and slowly."""
    weights = np.zeros((len(interests.columns), 3), np.float32)
    places = np.empty(item_count, np.int64)
    for user in range(len(interests.starts) - 1):
        pairs = range(interests.starts[user], interests.starts[user + 1])
        for pair in pairs:
            places[interests.columns[pair]] = pair
            weights[pair, 0] = interests.values[pair]
        for event in range(timeline.starts[user], timeline.starts[user + 1]):
            pair, steps = places[timeline.items[event]], min(timeline.steps[event], 150)
            weights[pair, 1] += interests.values[pair] * _FADED[0, steps]
            weights[pair, 2] += interests.values[pair] * _FADED[1, steps]
        for column in range(3):
            total = np.float32(1e-9)
            for pair in pairs:
                total += weights[pair, column]
            for pair in pairs:
                weights[pair, column] /= total
    return weights


@kernel
def _sum_tastes(interests: CSR, weights: Floats, tastes: Floats, vectors: Floats) -> None:
    for user in range(len(vectors)):
        vectors[user, 1:] = 0
        for pair in range(interests.starts[user], interests.starts[user + 1]):
            row = tastes[interests.columns[pair]]
            for taste in range(len(row)):
                vectors[user, 1, taste] += weights[pair, 1] * row[taste]
                vectors[user, 2, taste] += weights[pair, 2] * row[taste]


@kernel
def _gather(
    interests: CSR,
    weights: Floats,
    timeline: Timeline,
    hidden: CSR,
    links: tuple[CSR, ...],
    tastes: Floats,
    vectors: Floats,
    head_scores: Floats,
    head: Rows,
    popular: tuple[Rows, Rows],
    allowed: Array,
    days: np.float32,
    each: int,
) -> tuple[Array, Rows, Floats]:
    count, most = len(allowed), min(9 * each, len(allowed))
    starts = np.zeros(len(vectors) + 1, np.int64)
    items = np.empty(len(vectors) * most, np.int32)
    values = np.empty((len(items), _WIDTH), np.float32)
    # An item that is met gets a row of `sums`, so that they stay close together in the cache.
    slots, met = np.full(count, -1, np.int32), np.empty(count, np.int32)
    sums, scores = np.empty((count, _WIDTH), np.float32), np.empty(count, np.float32)
    is_open, met_count, found = allowed.copy(), 0, 0
    best_scores, best_items = np.empty(2 * each, np.float32), np.empty(2 * each, np.int32)

    for user in range(len(vectors)):
        own = hidden.columns[hidden.starts[user] : hidden.starts[user + 1]]
        is_open[own] = False
        for event in range(timeline.starts[user], timeline.starts[user + 1]):
            item, age = timeline.items[event], timeline.ages[event]
            met_count = _meet(item, slots, met, sums, met_count)
            row = sums[slots[item]]
            if row[OWN] == 0:
                row[OWN_LAST] = age / days
            row[OWN] += 1
            row[OWN_FAST] += _FADED[0, min(timeline.steps[event], 150)]
            row[OWN_LATELY] += np.exp2(max(-age / (3 * days), -60))
            row[OWN_FIRST] = age / days
        own_count = met_count
        for pair in range(interests.starts[user], interests.starts[user + 1]):
            source, (whole, fast, slow) = interests.columns[pair], weights[pair]
            for kind in range(3):
                table = links[kind]
                if kind == 1 and fast < 1e-3:
                    continue
                for link in range(table.starts[source], table.starts[source + 1]):
                    item, weight = table.columns[link], table.values[link]
                    met_count = _meet(item, slots, met, sums, met_count)
                    slot = slots[item]
                    if kind == 0:
                        sums[slot, LINKS] += whole * weight
                        sums[slot, LINKS_FAST] += fast * weight
                        sums[slot, LINKS_SLOW] += slow * weight
                    elif kind == 1:
                        sums[slot, FOLLOWS] += fast * weight
                    else:
                        sums[slot, WALKS] += whole * weight

        first = found
        for column in (OWN_LATELY, LINKS, LINKS_FAST, FOLLOWS, WALKS):
            size = own_count if column == OWN_LATELY else met_count
            for slot in range(size):
                scores[slot] = sums[slot, column]
            wanted = 2 * each if column == OWN_LATELY else each
            size = _best(scores[:size], met, is_open, best_scores[:wanted], best_items)
            found = _admit(best_items[:size], size, is_open, items, found)
        size = _best(head_scores[user], head, is_open, best_scores[:each], best_items)
        found = _admit(best_items[:size], size, is_open, items, found)
        for order in popular:
            found = _admit(order, each, is_open, items, found)

        for place in range(first, found):
            item = items[place]
            for column in range(_WIDTH):
                values[place, column] = sums[slots[item], column] if slots[item] >= 0 else 0
            for kind in range(3):
                product = np.float32(0)
                for taste in range(tastes.shape[1]):
                    product += vectors[user, kind, taste] * tastes[item, taste]
                values[place, TASTE + kind] = product
            is_open[item] = True
        is_open[own] = allowed[own]
        slots[met[:met_count]] = -1
        starts[user + 1], met_count = found, 0
    return starts, items[:found], values[:found]


@kernel
def _meet(item: int, slots: Rows, met: Rows, sums: Floats, count: int) -> int:
    if slots[item] >= 0:
        return count
    slots[item], met[count] = count, item
    for column in range(_WIDTH):
        sums[count, column] = 0
    return count + 1


@kernel
def _admit(offered: Rows, most: int, is_open: Array, items: Rows, found: int) -> int:
    stop = found + most
    for item in offered:
        if found == stop:
            break
        if is_open[item]:
            items[found], is_open[item] = item, False
            found += 1
    return found


@kernel
def _best(scores: Floats, items: Rows, is_open: Array, heap: Floats, best: Rows) -> int:
    """Fill `best` with the open items of the highest positive scores, and count them."""
    heap[:] = 0
    size = len(heap)
    for place in range(len(scores)):
        score = scores[place]
        if score > heap[0] and is_open[items[place]]:
            at = 0
            while 2 * at + 1 < size:
                child = 2 * at + 1
                if child + 1 < size and heap[child + 1] < heap[child]:
                    child += 1
                if heap[child] >= score:
                    break
                heap[at], best[at], at = heap[child], best[child], child
            heap[at], best[at] = score, items[place]
    count = 0
    for at in range(size):
        if heap[at] > 0:
            best[count] = best[at]
            count += 1
    return count
