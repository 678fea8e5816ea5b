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
_HEAD = 4_096  # tastes put forward only the items with the longest factors; links reach the rest
# The columns of `Candidates.values`. The first five are summed along links from the history.
(LINKS, LINKS_FAST, LINKS_SLOW, FOLLOWS, WALKS) = range(5)
(TASTE, TASTE_FAST, TASTE_SLOW, OWN, OWN_FAST, OWN_LATELY, OWN_LAST, OWN_FIRST, RUN) = range(5, 14)
(LENGTH, FRESHNESS) = range(14, 16)  # of the person's history
_WIDTH = 16
# For each of those five, its table of links and its column of `recency`. The history is a sixth.
_TABLES, _FADINGS, _HAD, _SPREAD = (0, 0, 0, 1, 2), (0, 1, 2, 1, 0), 5, 6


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
    leading = _blend(vectors) if signals.has_order else vectors[:, 0]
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
    count, most = len(allowed), min(8 * each, len(allowed))
    starts = np.zeros(len(vectors) + 1, np.int64)
    items = np.empty(len(vectors) * most, np.int32)
    values = np.zeros((len(items), _WIDTH), np.float32)
    # Each signal's sums by item, and the items that it has touched, which alone are looked at.
    sums, touched = np.zeros((_SPREAD, count), np.float32), np.empty((_SPREAD, count + 1), np.int32)
    sizes, scores = np.zeros(_SPREAD, np.int64), np.empty(count, np.float32)
    places, is_open, found = np.full(count, -1, np.int32), allowed.copy(), 0
    best_scores, best_items = np.empty(2 * each, np.float32), np.empty(2 * each, np.int32)

    for user in range(len(vectors)):
        own = hidden.columns[hidden.starts[user] : hidden.starts[user + 1]]
        is_open[own] = False
        pairs = slice(interests.starts[user], interests.starts[user + 1])
        events = range(timeline.starts[user], timeline.starts[user + 1])
        has_order = len(events) > 0 and timeline.steps[events.stop - 1] > 0
        first, sizes[:] = found, 0
        for event in events:
            item = timeline.items[event]
            touched[_HAD, sizes[_HAD]] = item
            sizes[_HAD] += sums[_HAD, item] == 0
            sums[_HAD, item] += np.exp2(max(-timeline.ages[event] / (3 * days), -60))
        for signal in range(_HAD):
            if has_order or signal not in (LINKS_FAST, LINKS_SLOW):
                table, shares = links[_TABLES[signal]], weights[pairs, _FADINGS[signal]]
                least = 1e-3 * (_FADINGS[signal] > 0)
                sizes[signal] = _spread(
                    table, interests.columns[pairs], shares, least, sums[signal], touched[signal]
                )

        for signal in (_HAD, LINKS, LINKS_FAST, FOLLOWS, WALKS):
            for at in range(sizes[signal]):
                scores[at] = sums[signal, touched[signal, at]]
            heap = best_scores[: 2 * each if signal == _HAD else each]
            size = _best(scores[: sizes[signal]], touched[signal], is_open, heap, best_items)
            found = _admit(best_items[:size], size, is_open, items, found)
        size = _best(head_scores[user], head, is_open, best_scores[:each], best_items)
        found = _admit(best_items[:size], size, is_open, items, found)
        for order in popular:
            found = _admit(order, each // 2, is_open, items, found)

        for place in range(first, found):
            item = items[place]
            places[item], is_open[item] = place, True
            for signal in range(_HAD):
                values[place, signal] = sums[
                    signal if has_order or signal > LINKS_SLOW else LINKS, item
                ]
            whole = fast = slow = np.float32(0)
            for taste in range(tastes.shape[1]):
                whole += vectors[user, 0, taste] * tastes[item, taste]
                fast += vectors[user, 1, taste] * tastes[item, taste]
                slow += vectors[user, 2, taste] * tastes[item, taste]
            values[place, TASTE], values[place, TASTE_FAST], values[place, TASTE_SLOW] = (
                whole,
                fast,
                slow,
            )
            values[place, OWN_LATELY] = sums[_HAD, item]
        for event in events:
            place = places[timeline.items[event]]
            if place >= first:
                values[place, OWN_FIRST] = timeline.ages[event] / days
                if values[place, OWN] == 0:
                    values[place, OWN_LAST] = values[place, OWN_FIRST]
                values[place, OWN] += 1
                values[place, OWN_FAST] += _FADED[0, min(timeline.steps[event], 150)]
        is_open[own] = allowed[own]
        for signal in range(_SPREAD):
            for at in range(sizes[signal]):
                sums[signal, touched[signal, at]] = 0
        starts[user + 1] = found
    return starts, items[:found], values[:found]


@kernel
def _spread(
    table: CSR, sources: Rows, shares: Floats, least: float, sums: Floats, touched: Rows
) -> int:
    """Add each source's links, times its share, to `sums`. Returns how many were touched."""
    count = 0
    for at in range(len(sources)):
        share, links = shares[at], slice(table.starts[sources[at]], table.starts[sources[at] + 1])
        columns, values = table.columns[links], table.values[links]
        for link in range(len(columns) * (share > least)):
            item = np.uint32(columns[link])
            touched[count] = item
            count += sums[item] == 0
            sums[item] += share * values[link] + np.float32(1e-30)
    return count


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
