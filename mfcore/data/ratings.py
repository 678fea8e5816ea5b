"""Ratings in memory: who gave what to which item."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from mfcore.data.events import Events
from mfcore.data.feedback import Feedback, Scale
from mfcore.data.vocabulary import Vocabulary
from mfcore.numerics.arrays import Array, Floats, Rows
from mfcore.numerics.compiled import in_parallel
from mfcore.text import spoken

_FIRST_DATE = 30_000_000  # the end of 1970


class Pairs(NamedTuple):
    """Ratings addressed by a model's rows, UNKNOWN where the model lacks the id."""

    user_rows: Rows
    item_rows: Rows
    values: Floats

    def thinned(self, most: int) -> Pairs:
        """At most so many of them, evenly spaced."""
        stride = -(-len(self.values) // most)
        return Pairs._make(np.ascontiguousarray(column[::stride]) for column in self)


@dataclass(frozen=True, eq=False, repr=False)
class Ratings:
    """One entry per user and item pair, in the file's order.

    The vocabularies may hold ids without a rating here: items known only from a titles file,
    and whatever a split put in another part.
    """

    users: Vocabulary
    items: Vocabulary
    user_rows: Rows
    item_rows: Rows
    values: Floats
    scale: Scale
    feedback: Feedback = Feedback.RATINGS
    times: Array | None = None  # int64 Unix seconds, or the numbers of baskets; NO_TIME if unknown
    in_test_file: Array | None = None  # bool; set where a separate test file was joined on
    # One row per vocabulary row, missing values where the side file lacks the id.
    item_table: pd.DataFrame | None = None  # title, year (float), genres ("Comedy|Drama")
    user_table: pd.DataFrame | None = None  # any attributes, such as age, gender, occupation
    notes: list[str] = field(default_factory=list)
    unmerged: Events | None = None  # set only where the events are not simply the pairs
    has_gaps: bool = False  # others were held out from among these, and not from after them
    allowed: Array | None = None  # by item row: whether the rules let it be recommended

    @classmethod
    def from_columns(cls, users: Any, items: Any, values: Any, **fields: Any) -> Ratings:
        """Wrap columns that are already clean. `read_ratings` is the way in for all others."""
        user_vocabulary, user_rows = Vocabulary.encode(users)
        item_vocabulary, item_rows = Vocabulary.encode(items)
        values = np.array(values, dtype=np.float32)
        fields.setdefault(
            "scale", Scale(*as_written(np.array([values.min(), values.max()])).tolist())
        )
        return cls(user_vocabulary, item_vocabulary, user_rows, item_rows, values, **fields)

    def __len__(self) -> int:
        return len(self.values)

    def __repr__(self) -> str:
        return (
            f"<{len(self):,} {self.feedback}: {self.user_count:,} users, {self.item_count:,} items>"
        )

    @property
    def frame(self) -> pd.DataFrame:
        """Columns user, item (the file's ids, as text), rating, and time if present."""
        makers = {
            "user": lambda: self.users.ids.take(self.user_rows),
            "item": lambda: self.items.ids.take(self.item_rows),
            "rating": lambda: as_written(self.values),
        }
        made = in_parallel(lambda column: list(makers.values())[column](), len(makers))
        columns = dict(zip(makers, made, strict=True))
        if self.times is not None:
            columns["time"] = self.times.astype("datetime64[s]" if self.is_dated else np.int64)
        return pd.DataFrame(columns, copy=False)

    @property
    def events(self) -> pd.DataFrame:
        """As `frame`, with every row that was kept, before pairs were merged."""
        return replace(self, **self.log._asdict()).frame

    @property
    def log(self) -> Events:
        return self.unmerged or Events(*self.pairs, self.times, self.in_test_file)

    @cached_property
    def is_dated(self) -> bool:
        """False where times only put things in order."""
        return self.times is not None and bool(self.times.max(initial=0) > _FIRST_DATE)

    def of_events(self, events: Events, may_repeat: bool = True) -> Ratings:
        """Other events under the same vocabularies, merged."""
        pairs = events.merged(not self.feedback.is_explicit) if may_repeat else events
        return replace(self, **pairs._asdict(), unmerged=None if pairs is events else events)

    def cut(self, selection: Array) -> Ratings:
        """Some of the events, merged."""
        return self.of_events(self.log.take(selection), self.unmerged is not None)

    @property
    def pairs(self) -> Pairs:
        return Pairs(self.user_rows, self.item_rows, self.values)

    @cached_property
    def per_user(self) -> Array:
        """How many ratings each user row has."""
        return count_rows(self.user_rows, len(self.users))

    @cached_property
    def per_item(self) -> Array:
        """How many ratings each item row has."""
        return count_rows(self.item_rows, len(self.items))

    @cached_property
    def listable(self) -> Array:
        """By item row: it has a rating here, and the rules allow it."""
        return (self.per_item > 0) & (True if self.allowed is None else self.allowed)

    @property
    def user_count(self) -> int:
        return int(np.count_nonzero(self.per_user))

    @property
    def item_count(self) -> int:
        return int(np.count_nonzero(self.per_item))

    @cached_property
    def titles(self) -> pd.Index:
        """What to call each item row: its title, or else its id."""
        if self.item_table is None:
            return self.items.ids
        titles = pd.Index(self.item_table["title"], dtype="str")
        return titles.where(titles.notna(), self.items.ids)

    @property
    def predicted_scale(self) -> Scale:
        return self.feedback.predicted_scale(self.scale)

    def is_liked(self, values: Array) -> Array:
        return self.feedback.is_liked(values, self.scale)

    def names(self, item_rows: Array) -> list[str]:
        return [*map(self.name, item_rows)]

    def name(self, item_row: int) -> str:
        """For people to read. In a sentence, a bare number would not be taken for an item."""
        title = str(self.titles[item_row])
        return (
            f"Item {title}"
            if title.isdecimal() and title == self.items.ids[item_row]
            else spoken(title)
        )

    def take(self, selection: Array | slice) -> Ratings:
        """Some of the pairs, by position or mask, under the same vocabularies."""
        pairs = Events(*self.pairs, self.times, self.in_test_file)
        return self.of_events(pairs.take(selection), may_repeat=False)

    def widened(self, other: Ratings) -> tuple[Ratings, Events]:
        """These with the other's ids and scale taken in, and the other's events by those rows."""
        (users, user_rows), (items, item_rows) = (
            self.users.extended(other.users),
            self.items.extended(other.items),
        )
        scale = Scale(min(self.scale.low, other.scale.low), max(self.scale.high, other.scale.high))
        table = None if self.item_table is None else self.item_table.reindex(range(len(items)))
        if other.item_table is not None:
            theirs = other.item_table.set_axis(item_rows).reindex(range(len(items)))
            table = theirs if table is None else table.fillna(theirs)
        events = other.log
        return replace(
            self, users=users, items=items, scale=scale, item_table=table
        ), events._replace(
            user_rows=user_rows[events.user_rows], item_rows=item_rows[events.item_rows]
        )

    def align(self, other: Ratings) -> Pairs:
        """Other ratings, addressed by the rows of these."""
        if other.users is self.users and other.items is self.items:
            return other.pairs
        return Pairs(
            self.users.rows(other.users.ids)[other.user_rows],
            self.items.rows(other.items.ids)[other.item_rows],
            other.values,
        )


def count_rows(rows: Rows, size: int) -> Array:
    """How often each of `size` rows occurs. In pieces, since bincount copies what it is given."""
    counts, step = np.zeros(size, np.int64), max(2**18, 4 * size)
    for start in range(0, len(rows), step):
        counts += np.bincount(rows[start : start + step], minlength=size)
    return counts


def as_written(values: Floats) -> Array:
    """Widen to float64 by way of the shortest decimal, so that 0.05 stays 0.05."""
    codes, distinct = pd.factorize(values)
    return np.asarray(distinct.astype(str).astype(np.float64)[codes])
