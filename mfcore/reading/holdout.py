"""Joining a separate test file onto the ratings."""

from dataclasses import replace

import numpy as np

from mfcore.data.feedback import Scale
from mfcore.data.ratings import Ratings
from mfcore.data.vocabulary import Vocabulary
from mfcore.errors import UserError
from mfcore.numerics.arrays import Rows
from mfcore.reading.deduplicate import pair_keys
from mfcore.text import counted


def with_test_file(ratings: Ratings, test: Ratings) -> Ratings:
    """A pair that is in both files is kept only for testing, so that it can't be learned."""
    if test.feedback is not ratings.feedback:
        raise UserError("It has no column of ratings to score a model on. Use a file with one.")
    users, test_users = _extended(ratings.users, test.users, test.user_rows)
    items, test_items = _extended(ratings.items, test.items, test.item_rows)
    if test_users.min() >= len(ratings.users) or test_items.min() >= len(ratings.items):
        raise UserError("It shares no users or no items with the ratings. Use their own test file.")
    in_both = np.isin(
        pair_keys(ratings.user_rows, ratings.item_rows), pair_keys(test_users, test_items)
    )
    if in_both.all():
        raise UserError("It holds every rating, which leaves none to learn from. Use another file.")
    test.notes.append(f"Holds {counted(len(test), 'rating')} for testing.")
    if count := int(in_both.sum()):
        test.notes.append(f"Both files had {counted(count, 'rating')}, now kept for testing only.")
    train = ratings.take(~in_both)
    times = None
    if train.times is not None and test.times is not None:
        times = np.concatenate([train.times, test.times])
    return replace(
        ratings,
        users=users,
        items=items,
        user_rows=np.concatenate([train.user_rows, test_users]),
        item_rows=np.concatenate([train.item_rows, test_items]),
        values=np.concatenate([train.values, test.values]),
        scale=Scale(min(train.scale.low, test.scale.low), max(train.scale.high, test.scale.high)),
        times=times,
        in_test_file=np.arange(len(train) + len(test)) >= len(train),
    )


def _extended(known: Vocabulary, other: Vocabulary, rows: Rows) -> tuple[Vocabulary, Rows]:
    joined = Vocabulary(known.ids.append(other.ids.difference(known.ids, sort=False)))
    return joined, joined.rows(other.ids)[rows]
