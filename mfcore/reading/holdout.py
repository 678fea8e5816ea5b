"""Joining a separate test file onto the ratings."""

import numpy as np

from mfcore.data.ratings import Ratings
from mfcore.errors import UserError
from mfcore.text import counted


def with_test_file(ratings: Ratings, test: Ratings) -> Ratings:
    """A pair that is in both files is kept only for testing, so that it can't be learned."""
    if test.feedback is not ratings.feedback:
        raise UserError("It has no column of ratings to score a model on. Use a file with one.")
    joined, tested = ratings.widened(test)
    if tested.user_rows.min() >= len(ratings.users) or tested.item_rows.min() >= len(ratings.items):
        raise UserError("It shares no users or no items with the ratings. Use their own test file.")
    in_both = np.isin(ratings.log.keys, tested.keys)
    if in_both.all():
        raise UserError("It holds every rating, which leaves none to learn from. Use another file.")
    test.notes.append(f"Holds {counted(len(test), 'rating')} for testing.")
    if count := int(in_both.sum()):
        test.notes.append(f"Both files had {counted(count, 'rating')}, now kept for testing only.")
    events = ratings.log.take(~in_both).joined(tested)
    is_tested = np.arange(len(events.values)) >= np.count_nonzero(~in_both)
    return joined.of_events(events._replace(in_test_file=is_tested))
