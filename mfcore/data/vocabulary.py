"""The one place where a file's ids become row numbers.

An *id* is always the text in the file. A *row* is always a position in the model's tables.
"""

from collections.abc import Iterable
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from mfcore.numerics.arrays import Rows

UNKNOWN = -1
_DIGITS = 20


def id_text(value: Any) -> str:
    """The id that a value stands for: 12, 12.0 and "12" are the same id, "012" is another."""
    if isinstance(value, float | np.floating) and value.is_integer():
        return str(int(value))
    return str(value)


class Vocabulary:
    """Distinct ids, in row order."""

    def __init__(self, ids: Iterable[str]) -> None:
        self.ids = pd.Index(ids, dtype="str")

    @classmethod
    def encode(cls, values: Any) -> tuple[Vocabulary, Rows]:
        """Number the ids in order of first appearance."""
        codes, distinct = _distinct_ids(values)
        rows, ids = distinct.factorize()
        return cls(ids), rows.astype(np.int32)[codes]

    def __len__(self) -> int:
        return len(self.ids)

    @cached_property
    def in_order(self) -> pd.Index:
        """As people sort them: 2 before 10, and C2 before c10."""
        padded = self.ids.str.lower().str.replace(r"(\d+)", "0" * _DIGITS + r"\1", regex=True)
        keys = padded.str.replace(rf"0*(\d{{{_DIGITS}}}\d*?)(\D|$)", r"\1\2", regex=True)
        return self.ids[keys.argsort(kind="stable")]

    def rows(self, values: Any) -> Rows:
        """The row of each id, given as text or as a number; UNKNOWN where there is none."""
        codes, distinct = _distinct_ids(values)
        return self.ids.get_indexer(distinct).astype(np.int32)[codes]

    def extended(self, other: Vocabulary) -> tuple[Vocabulary, Rows]:
        """With the ids that it lacks, and the row there of each of the other's."""
        joined = Vocabulary(self.ids.append(other.ids.difference(self.ids, sort=False)))
        return joined, joined.rows(other.ids)

    def row(self, value: Any) -> int:
        text = id_text(value)
        return int(self.ids.get_loc(text)) if text in self.ids else UNKNOWN


def _distinct_ids(values: Any) -> tuple[Any, pd.Index]:
    """Only the distinct values are turned into text, which is the slow part."""
    if not pd.api.types.is_list_like(values):
        values = [values]
    if not hasattr(values, "dtype"):
        # As objects, so that a long integer next to a float keeps its digits.
        values = np.array(list(values), dtype=object)
    codes, distinct = pd.factorize(values, use_na_sentinel=False)
    if isinstance(distinct.dtype, pd.StringDtype):
        return codes, pd.Index(distinct, dtype="str")
    return codes, pd.Index([id_text(value) for value in distinct.tolist()], dtype="str")
