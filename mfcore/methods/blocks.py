"""Ratings dealt into a grid of blocks, so that threads can train without sharing a row."""

from typing import NamedTuple

import numpy as np

from mfcore.data.ratings import Ratings
from mfcore.numerics.arrays import Array, Floats, Rows
from mfcore.numerics.compiled import in_parallel, kernel

# Less work than this isn't worth waking a thread for.
_SMALLEST_BLOCK = 15_000
_MOST_GROUPS = 32
_ENTRY = np.dtype([("user", np.uint32), ("item", np.uint32), ("target", np.float32)])


class Seating(NamedTuple):
    """One side's rows in a random order, cut into groups with about equally many ratings."""

    rows: Array  # the row in each seat
    seats: Array  # the seat of each row
    groups: Array  # the group of each row

    @classmethod
    def draw(cls, counts: Array, group_count: int, random: np.random.Generator) -> Seating:
        rows = random.permutation(len(counts))
        seats = np.empty(len(rows), dtype=np.uint32)
        seats[rows] = np.arange(len(rows))
        ends = np.cumsum(counts[rows])
        middles = 2 * ends - counts[rows]
        groups = middles * group_count // (2 * ends[-1] + 1)
        return cls(rows, seats, groups.astype(np.uint8)[seats])


class Blocks:
    """Block (a, b) holds, shuffled and addressed by seat, user group a's ratings of item group b.

    The grid grows with the data, which also keeps the rows that one block touches in the cache.
    """

    def __init__(self, ratings: Ratings, targets: Floats, random: np.random.Generator) -> None:
        size = 1
        while size < _MOST_GROUPS and len(ratings) >= _SMALLEST_BLOCK * (2 * size) ** 2:
            size *= 2
        self.size = size
        self.users = users = Seating.draw(ratings.per_user, size, random)
        self.items = items = Seating.draw(ratings.per_item, size, random)
        columns: list[Array] = [ratings.user_rows, ratings.item_rows, targets]
        user_rows, item_rows, values = (np.array_split(column, size) for column in columns)
        counts = np.array(
            in_parallel(lambda s: _count(user_rows[s], item_rows[s], users, items, size), size)
        )
        # Within a block, each share of the input gets a stretch of its own to write to.
        ends = np.cumsum(counts.T).reshape(-1, size).T
        places = np.ascontiguousarray(ends - counts)
        entries = np.empty(len(ratings), dtype=_ENTRY)
        in_parallel(
            lambda s: _deal(
                user_rows[s], item_rows[s], values[s], users, items, size, places[s], entries
            ),
            size,
        )
        self._blocks = np.split(entries, ends[-1, :-1])
        seeds = random.integers(2**63, size=size * size, dtype=np.uint64)
        in_parallel(lambda block: _shuffle(self._blocks[block], seeds[block]), size * size)

    def diagonal(self, shift: int) -> list[Array]:
        """Blocks with no user or item in common. The shifts from 0 to `size` cover the grid."""
        size = self.size
        return [self._blocks[group * size + (group + shift) % size] for group in range(size)]


@kernel
def _count(user_rows: Rows, item_rows: Rows, users: Seating, items: Seating, size: int) -> Array:
    counts = np.zeros(size * size, dtype=np.int64)
    for rating in range(len(user_rows)):
        counts[users.groups[user_rows[rating]] * size + items.groups[item_rows[rating]]] += 1
    return counts


@kernel
def _deal(
    user_rows: Rows,
    item_rows: Rows,
    targets: Floats,
    users: Seating,
    items: Seating,
    size: int,
    first_places: Array,
    entries: Array,
) -> None:
    places = first_places.copy()  # or threads would fight over a cache line
    for rating in range(len(user_rows)):
        user, item = user_rows[rating], item_rows[rating]
        block = users.groups[user] * size + items.groups[item]
        entry = entries[places[block]]
        entry.user, entry.item, entry.target = users.seats[user], items.seats[item], targets[rating]
        places[block] += 1


@kernel
def _shuffle(entries: Array, state: np.uint64) -> None:
    """Fisher-Yates, on Knuth's 64-bit congruential generator: far quicker than NumPy's shuffle."""
    half = np.uint64(32)
    for last in range(len(entries) - 1, 0, -1):
        state = state * np.uint64(6364136223846793005) + np.uint64(1442695040888963407)
        a, b = entries[last], entries[(state >> half) * np.uint64(last + 1) >> half]
        a.user, b.user = b.user, a.user
        a.item, b.item = b.item, a.item
        a.target, b.target = b.target, a.target
