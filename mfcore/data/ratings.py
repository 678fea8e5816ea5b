"""Ratings in memory: who gave what to which item."""

from dataclasses import dataclass, field, replace
from enum import StrEnum
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from mfcore.arrays import Array, Floats, Rows
from mfcore.compiled import in_parallel
from mfcore.data.vocabulary import Vocabulary


class Kind(StrEnum):
    RATINGS = "ratings"
    COUNTS = "counts"  # plays, clicks or purchases; all ones where the file has no values


class Scale(NamedTuple):
    low: float
    high: float

    @property
    def liked(self) -> float:
        """The top quarter of the scale counts as liked: 4 and up on 1 to 5, 2 on 1 to 2."""
        return self.low + 0.75 * (self.high - self.low)


class Pairs(NamedTuple):
    """Ratings addressed by a model's rows, UNKNOWN where the model lacks the id."""

    user_rows: Rows
    item_rows: Rows
    values: Floats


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
    kind: Kind = Kind.RATINGS
    times: Array | None = None  # int64 Unix seconds
    in_test_file: Array | None = None  # bool; set where a separate test file was joined on
    # One row per vocabulary row, missing values where the side file lacks the id.
    item_table: pd.DataFrame | None = None  # title, year (float), genres ("Comedy|Drama")
    user_table: pd.DataFrame | None = None  # any attributes, such as age, gender, occupation
    notes: list[str] = field(default_factory=list)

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
        return f"<{len(self):,} {self.kind}: {self.user_count:,} users, {self.item_count:,} items>"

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
            columns["time"] = self.times.astype("datetime64[s]")
        return pd.DataFrame(columns, copy=False)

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

    def take(self, selection: Array | slice) -> Ratings:
        """Some of the ratings, by position or mask, under the same vocabularies."""
        return replace(
            self,
            user_rows=self.user_rows[selection],
            item_rows=self.item_rows[selection],
            values=self.values[selection],
            times=None if self.times is None else self.times[selection],
            in_test_file=None if self.in_test_file is None else self.in_test_file[selection],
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
