"""Leaving one rating for each pair, and only users and items with enough of them."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mfcore.data.feedback import Feedback
from mfcore.numerics.arrays import Array, Floats, Rows
from mfcore.reading.columns import mask
from mfcore.reading.entries import Entries
from mfcore.reading.report import on_lines
from mfcore.text import counted

_SORTED_AT_ONCE = 2**18


def pair_keys(user_rows: Rows, item_rows: Rows) -> Array:
    """One number for each user and item pair."""
    keys = user_rows.astype(np.int64)
    keys <<= 32
    keys |= item_rows
    return keys


def repeated_keys(entries: Entries) -> Array:
    """Of the pairs that come more than once, whether they are kept or not."""
    users, items = entries.users.codes, entries.items.codes
    cuts = [0]
    if (users[1:] >= users[:-1]).all():  # grouped by user, so that it can be sorted in small parts
        cuts += np.searchsorted(users, users[::_SORTED_AT_ONCE]).tolist()
    repeated = []
    for part in map(slice, cuts, [*cuts[1:], len(users)], strict=False):
        keys = pair_keys(users[part], items[part])
        keys.sort(kind="stable")
        repeated.append(keys[1:][keys[1:] == keys[:-1]])
    return np.concatenate(repeated)


def merge_repeats(
    entries: Entries, repeated: Array, values: Floats, times: Array | None, feedback: Feedback
) -> None:
    """Keep each pair's latest entry, or its last one. Counts are added up into it, in place."""
    if not len(repeated):
        return
    keys = pair_keys(entries.users.codes, entries.items.codes)
    positions = np.flatnonzero(mask(pc.is_in(pa.array(keys), pa.array(repeated))) & entries.kept)
    keys = keys[positions]
    order = np.argsort(keys, kind="stable")
    positions, keys = positions[order], keys[order]
    starts = np.flatnonzero(np.r_[True, keys[1:] != keys[:-1]])
    if len(starts) >= len(keys):  # all their repeats have been skipped
        return
    candidates = positions
    if times is not None:
        moments = np.nan_to_num(times[positions], nan=-np.inf)
        latest = np.repeat(np.maximum.reduceat(moments, starts), np.diff(starts, append=len(keys)))
        candidates = np.where(moments == latest, positions, -1)
    winners = np.maximum.reduceat(candidates, starts)
    was_kept = entries.kept.copy()
    entries.kept[positions] = False
    entries.kept[winners] = True
    if not feedback.is_explicit:
        values[winners] = np.add.reduceat(values[positions], starts, dtype=np.float64)
        rule = "their counts were added up"
    else:
        rule = f"the {'last' if times is None else 'latest'} rating was kept"
    lines, contents, count = entries.listed(np.flatnonzero(was_kept & ~entries.kept))
    entries.report.list_rows(f"repeats a user and item: {rule}", lines, contents, count)
    entries.report.notes.append(
        f"Merged {counted(count, entries.unit)} with a repeated user and item "
        f"({on_lines(lines)}): {rule}."
    )


def require_ratings(entries: Entries, least: int) -> None:
    """Skip users and items with too few ratings, until all that are left have enough."""
    if least <= 1:
        return
    positions = np.flatnonzero(entries.kept)
    users, items = entries.users.codes[positions], entries.items.codes[positions]
    while True:
        enough = (np.bincount(users) >= least)[users] & (np.bincount(items) >= least)[items]
        if enough.all():
            break
        positions, users, items = positions[enough], users[enough], items[enough]
    too_few = np.ones_like(entries.kept)
    too_few[positions] = False
    entries.skip(too_few, f"the user or the item has fewer than {least} ratings")
