"""Events, in which a pair may come many times, and the one entry for each pair that they make."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from mfcore.numerics.arrays import Array, Floats, Rows
from mfcore.numerics.compiled import in_parallel

NO_TIME = np.iinfo(np.int64).min  # which NumPy and pandas show as NaT
_SORTED_AT_ONCE = 2**16


class Events(NamedTuple):
    user_rows: Rows
    item_rows: Rows
    values: Floats  # of counts, a negative one is a return
    times: Array | None = None
    in_test_file: Array | None = None

    def take(self, selection: Array | slice) -> Events:
        return Events._make(None if column is None else column[selection] for column in self)

    @property
    def keys(self) -> Array:
        return pair_keys(self.user_rows, self.item_rows)

    def joined(self, other: Events) -> Events:
        """Without the columns that either lacks."""
        both = zip(self, other, strict=True)
        return Events._make(None if a is None or b is None else np.r_[a, b] for a, b in both)

    def repeated_keys(self) -> Array:
        users, cuts = self.user_rows, [0]
        if (users[1:] >= users[:-1]).all():  # grouped by user, so it can be sorted in small parts
            cuts += np.searchsorted(users, users[::_SORTED_AT_ONCE]).tolist()

        def repeated(part: int) -> Array:
            rows = slice(cuts[part], [*cuts, None][part + 1])
            keys = pair_keys(users[rows], self.item_rows[rows])
            keys.sort()
            return np.asarray(keys[1:][keys[1:] == keys[:-1]])

        return np.concatenate(in_parallel(repeated, len(cuts)))

    def by_pair(self, keys: Array, has_returns: bool = False) -> tuple[Array, Array]:
        """The positions of these pairs' events, by pair and then by time, and the key of each."""
        own = self.keys
        positions = np.flatnonzero(pd.Index(own, copy=False).isin(keys))
        times = [] if self.times is None else [self.times[positions]]
        # Unless times say otherwise, a return comes after its purchase.
        last = [self.values[positions] < 0] * has_returns
        positions = positions[np.lexsort([*last, *times, own[positions]])]
        return positions, own[positions]

    def without_returns(self) -> Events:
        """Of counts. A return cancels the latest purchases before it, as far as it goes."""
        if not (is_return := self.values < 0).any():
            return self
        positions, keys = (each[::-1] for each in self.by_pair(self.take(is_return).keys, True))
        sums = pd.Series(self.values[positions], dtype=float).groupby(keys).cumsum()
        kept = sums.clip(lower=0).groupby(keys).cummax()
        values = self.values.copy()
        values[positions] = kept - kept.groupby(keys).shift(fill_value=0)
        return self._replace(values=values).take(values > 1e-6)

    def merged(self, adds_up: bool) -> Events:
        """Each pair's latest event, or its last, with the sum of its values if they add up.

        These very events, if there is nothing to merge.
        """
        events = self.without_returns() if adds_up else self
        if not len(repeated := events.repeated_keys()):
            return events
        positions, keys = events.by_pair(repeated)
        is_last = np.r_[keys[1:] != keys[:-1], True]
        is_kept, values = np.ones(len(events.values), bool), events.values.copy()
        is_kept[positions] = is_last
        if adds_up:
            values[positions[is_last]] = np.bincount(
                np.cumsum(is_last) - is_last, values[positions]
            )
        return events._replace(values=values).take(is_kept)


def pair_keys(user_rows: Array, item_rows: Array) -> Array:
    """One number for each user and item pair."""
    keys = user_rows.astype(np.int64)
    keys <<= 32
    keys += item_rows
    return keys
