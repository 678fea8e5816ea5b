"""Ids are text, kept as written. This finds the rows without one, and numbers the rest."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from mfcore.data.vocabulary import Vocabulary
from mfcore.errors import UserError
from mfcore.numerics.arrays import Array, Rows
from mfcore.reading.columns import Coded, mask
from mfcore.reading.entries import Entries
from mfcore.reading.names import meaning
from mfcore.text import quoted

_NO_ID = [
    "",
    "-",
    "–",
    "#N/A",
    "#REF!",
    "#VALUE!",
    "#NAME?",
    "#DIV/0!",
    "NULL",
    "null",
    "\\N",
    "nan",
    "NaN",
    "<NA>",
]
_NO_USER = ["None", "N/A", "n/a", "(null)", "undefined", "Guest", "guest", "Anonymous", "anonymous"]


def skip_rows_without_ids(entries: Entries, header: tuple[str, str] = ("", "")) -> None:
    """`header` has the names of the user and item columns, which joined files repeat."""
    users, items = entries.users, entries.items
    entries.kept &= ~_rows_with([(each, [""]) for each in (users, items, entries.values) if each])
    if all(header):
        repeats = _rows_with([(users, [header[0]]), (items, [header[1]])])
        entries.skip(repeats, "the header again")
    if entries.unit == "row" and entries.kept.any():
        last = len(entries.kept) - 1 - int(entries.kept[::-1].argmax())
        for column in (users, items):
            if meaning(column.texts[column.codes[last]].as_py()) == "summary":
                has_word = column.codes == column.codes[last]
                entries.skip(has_word & (has_word.sum() == 1), "a row of totals")
    for column, role in ((users, "user"), (items, "item")):
        entries.skip_texts(
            column, _among(column, _NO_ID + _NO_USER * (role == "user")), f"no {role}"
        )
        rounded = pc.match_substring_regex(column.texts, r"^\d([.,]\d+)?[eE]\+[1-9]\d$")
        if examples := column.texts.filter(rounded):
            raise UserError(
                f"A spreadsheet has rounded the {role} ids, such as {quoted(examples[0].as_py())}, "
                f"so different {role}s can't be told apart. Export the file again and load it "
                "without saving it in a spreadsheet, or import that column there as Text."
            )


def _among(column: Coded, texts: list[str]) -> Array:
    return mask(pc.is_in(column.texts, pa.array(texts, column.texts.type)))


def _rows_with(conditions: list[tuple[Coded, list[str]]]) -> Array:
    """The rows in which each of the columns has one of its texts."""
    matches = [(_among(column, texts), column.codes) for column, texts in conditions]
    if not all(which.any() for which, _ in matches):
        return np.zeros(len(matches[0][1]), dtype=bool)
    return np.asarray(np.logical_and.reduce([which[codes] for which, codes in matches]))


def number_ids(
    column: Coded, kept: Array | slice, role: str, notes: list[str]
) -> tuple[Vocabulary, Rows]:
    """The ids that are still in use, in order of first appearance."""
    rows, written = column
    if not isinstance(kept, slice):
        rows, used = pd.factorize(rows if kept.all() else rows[kept], size_hint=len(written))
        written = written.take(used)
    ids = without_point_zero(written)
    if ids is not written:
        notes.append(f"Read {role} ids such as 12.0 as 12.")
    folded = _folded(ids).dictionary_encode().indices.to_numpy()
    if len(again := np.flatnonzero(folded != np.arange(len(ids)))):
        first, second = ids[folded[again[0]]].as_py(), ids[again[0]].as_py()
        notes.append(
            f"Some {role} ids are nearly the same, such as {quoted(first)} and "
            f"{quoted(second)}. They are kept apart."
        )
    return Vocabulary(ids.to_pandas()), rows.astype(np.int32, copy=False)


def _folded(ids: pa.Array) -> pa.Array:
    """Without letter case, letter width and a closing full stop."""
    return pc.utf8_rtrim(pc.utf8_lower(pc.utf8_normalize(ids, "NFKC")), ".")


def without_point_zero(ids: pa.Array) -> pa.Array:
    """Undo a spreadsheet's 12.0, in a column of whole numbers where that joins no two ids."""
    if not pc.any(pc.ends_with(ids, ".0")).as_py():
        return ids
    whole = pc.replace_substring_regex(ids, r"\.0$", "")
    are_numbers = pc.all(pc.match_substring_regex(whole, "^[0-9]*$")).as_py()
    return whole if are_numbers and len(whole.unique()) == len(ids.unique()) else ids
