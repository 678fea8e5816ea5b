"""What the numbers mean: ratings or counts, on what scale, and which stand for "not rated"."""

from typing import NamedTuple

import numpy as np

from mfcore.data.feedback import Feedback
from mfcore.data.ratings import count_rows
from mfcore.numerics.arrays import Array, Floats
from mfcore.reading.choices import Choices, Question
from mfcore.reading.columns import Coded
from mfcore.reading.entries import Entries
from mfcore.reading.numbers import to_numbers
from mfcore.text import quoted

_NINES = (99999, 9999, 999, 99, -99999, -9999, -999, -99)
_USUAL_TOPS = (4, 5, 7, 10, 20, 100)


class Values(NamedTuple):
    numbers: Floats  # one for each entry, kept or not
    feedback: Feedback
    placeholders: tuple[float, ...]


class Tally(NamedTuple):
    """The distinct values in rising order, and how often each occurs."""

    values: Array
    counts: Array

    def where(self, which: Array) -> Tally:
        return Tally(self.values[which], self.counts[which])

    def without(self, values: tuple[float, ...]) -> Tally:
        return self.where(~np.isin(self.values, values))

    def quantile(self, share: float) -> float:
        return float(self.values[np.searchsorted(self.counts.cumsum(), share * self.counts.sum())])


def read_values(entries: Entries, choices: Choices, is_named_count: bool) -> Values:
    """Turn the cells into numbers, and skip the entries that hold no rating."""
    column, notes = entries.values, entries.report.notes
    if column is None:
        notes.append("There is no column of ratings, so each row counts as one pick.")
        return Values(np.ones(len(entries.kept), np.float32), Feedback.COUNTS, ())
    numbers = to_numbers(column.texts, choices.decimal)
    occurrences = count_rows(column.codes[entries.kept], len(numbers))
    _skip_unreadable(entries, column, np.isnan(numbers) & (occurrences > 0))
    is_used = ~np.isnan(numbers) & (occurrences > 0)
    distinct, places = np.unique(numbers[is_used], return_inverse=True)
    tally = Tally(distinct, np.bincount(places, occurrences[is_used]))

    is_guessed = choices.not_rated == "auto"
    could_be_counts = choices.kind == "counts" or (is_named_count and not choices.kind)
    placeholders = choices.placeholders
    if is_guessed and not could_be_counts:
        placeholders = _evident_placeholders(tally, choices.scale)
    tally = tally.without(placeholders)
    scale = choices.scale or (None if could_be_counts else _scale_without_slips(tally))
    is_counts = could_be_counts or (not choices.kind and not scale and _are_counts(tally))
    if is_guessed and not is_counts and not choices.scale:
        _ask_about_zero(tally)
    for placeholder in placeholders:
        _skip_placeholder(entries, column, numbers == placeholder, placeholder)
    if is_counts:
        entries.skip_texts(column, numbers <= 0, "a count of zero or less")
        notes.append("Read the values as counts, such as plays or purchases, not as ratings.")
    elif scale:
        reason = f"outside the scale of {scale[0]:g} to {scale[1]:g}"
        entries.skip_texts(column, (numbers < scale[0]) | (numbers > scale[1]), reason)
    feedback = Feedback.COUNTS if is_counts else Feedback.RATINGS
    return Values(numbers.astype(np.float32)[column.codes], feedback, placeholders)


def _skip_unreadable(entries: Entries, column: Coded, is_unreadable: Array) -> None:
    examples = [text for text in column.texts.filter(is_unreadable)[:3].to_pylist() if text]
    reason = "the rating is empty or not a number"
    such_as = f", such as {quoted(examples[0])}" if examples else ""
    entries.skip_texts(column, is_unreadable, reason + such_as)


def _skip_placeholder(entries: Entries, column: Coded, which: Array, placeholder: float) -> None:
    if entries.unit == "row":
        entries.skip_texts(column, which, f"{placeholder:g} was taken to mean “not rated”")
    elif count := np.count_nonzero(blank := which[column.codes] & entries.kept):
        entries.kept &= ~blank  # in a grid these are its empty cells, too many to list
        entries.report.notes.append(f"Took {placeholder:g} to mean “not rated”: {count:,} cells.")


def _evident_placeholders(tally: Tally, scale: tuple[float, float] | None) -> tuple[float, ...]:
    """Nines far from all the other values, and -1 below a scale that starts at 0 or above."""
    rest = tally.without(_NINES).values
    if not len(rest):
        return ()
    reach = np.abs(rest).max()
    found = [nines for nines in _NINES if nines in tally.values and abs(nines) > 4 * reach]
    if reach > 100 or (len(rest) > 10 and reach not in _USUAL_TOPS and _are_counts(tally)):
        return ()
    if len(rest) > 1 and rest[0] == -1 and rest[1] >= 0 and rest[-1] >= 4:
        found.append(-1)
    return tuple(float(each) for each in found if not (scale and scale[0] <= each <= scale[1]))


def _scale_without_slips(tally: Tally) -> tuple[float, float] | None:
    """The usual scale that nearly all values are on, if a few lie far beyond it, like 55 for 5."""
    for top in _USUAL_TOPS:
        is_inside = np.abs(tally.values) <= top
        inside, outside = tally.where(is_inside), tally.where(~is_inside)
        are_few = 0 < outside.counts.sum() <= 0.01 * tally.counts.sum()
        if are_few and inside.values[-1] == top and np.abs(outside.values).min() > 4 * top:
            return float(inside.values[0]), float(top)
    return None


def _are_counts(tally: Tally) -> bool:
    """Counts have no upper end, and most of them are small."""
    tally = tally.without((0,))
    if not len(tally.values) or tally.counts[tally.values < 0].sum() > 0.02 * tally.counts.sum():
        return False
    top = tally.values[-1]
    if top > 100:
        return bool(top > 1000 or tally.quantile(0.5) < top / 5)
    is_falling = tally.values[tally.counts.argmax()] == 1 and tally.quantile(0.75) <= top / 4
    return bool(top > 10 and len(tally.values) > 5 and is_falling)


def _ask_about_zero(tally: Tally) -> None:
    if len(tally.values) < 2 or tally.values[0] != 0 or tally.values[-1] < 3:
        return
    zeros, total = tally.counts[0], tally.counts.sum()
    lowest = tally.counts[1:][tally.values[1:] <= max(1, tally.values[-1] / 10)].sum()
    is_spike = zeros >= max(10, 0.1 * total) and zeros > 3 * lowest
    if is_spike or (zeros >= 3 and zeros > total / 2):
        raise Question(
            f"{zeros / total:.0%} of the values are 0, and the others run from "
            f"{tally.values[1]:g} to {tally.values[-1]:g}. Does 0 mean “not rated”?",
            "not_rated",
            {"0 means not rated": 0, "0 is the lowest rating": None},
        )
