"""Joining a separate test file onto the ratings."""

from dataclasses import replace

import numpy as np

from mfcore.data.feedback import Scale
from mfcore.data.ratings import Ratings
from mfcore.data.vocabulary import Vocabulary
from mfcore.errors import UserError
from mfcore.numerics.arrays import Rows
from mfcore.text import counted


def with_test_file(ratings: Ratings, test: Ratings) -> Ratings:
    """A pair that is in both files is kept only for testing, so that it can't be learned."""
    if test.feedback is not ratings.feedback:
        raise UserError("It has no column of ratings to score a model on. Use a file with one.")
    users, test_users = _extended(ratings.users, test.users, test.log.user_rows)
    items, test_items = _extended(ratings.items, test.items, test.log.item_rows)
    if test_users.min() >= len(ratings.users) or test_items.min() >= len(ratings.items):
        raise UserError("It shares no users or no items with the ratings. Use their own test file.")
    tested = test.log._replace(user_rows=test_users, item_rows=test_items)
    in_both = np.isin(ratings.log.keys, tested.keys)
    if in_both.all():
        raise UserError("It holds every rating, which leaves none to learn from. Use another file.")
    test.notes.append(f"Holds {counted(len(test), 'rating')} for testing.")
    if count := int(in_both.sum()):
        test.notes.append(f"Both files had {counted(count, 'rating')}, now kept for testing only.")
    events = ratings.log.take(~in_both).joined(tested)
    is_tested = np.arange(len(events.values)) >= np.count_nonzero(~in_both)
    scale = Scale(min(ratings.scale.low, test.scale.low), max(ratings.scale.high, test.scale.high))
    joined = replace(ratings, users=users, items=items, scale=scale)
    return joined.of_events(events._replace(in_test_file=is_tested))


def _extended(known: Vocabulary, other: Vocabulary, rows: Rows) -> tuple[Vocabulary, Rows]:
    joined = Vocabulary(known.ids.append(other.ids.difference(known.ids, sort=False)))
    return joined, joined.rows(other.ids)[rows]
