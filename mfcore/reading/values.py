"""What the numbers mean: ratings or counts, on what scale, and which stand for "not rated"."""

from typing import NamedTuple

import numpy as np

from mfcore.data.feedback import Feedback
from mfcore.data.ratings import count_rows
from mfcore.errors import UserError
from mfcore.numerics.arrays import Array, Floats
from mfcore.reading.choices import Choices, Doubt, Question
from mfcore.reading.columns import Coded
from mfcore.reading.entries import Entries
from mfcore.reading.numbers import is_missing, to_number, to_numbers
from mfcore.reading.words import event_weight, folded, opinion
from mfcore.text import quoted

_NINES = (99999, 9999, 999, 99, -99999, -9999, -999, -99)
_MOST_WORDS = 30
_USUAL_TOPS = (4, 5, 7, 10, 20, 100)


class Values(NamedTuple):
    numbers: Floats  # one for each entry, kept or not
    feedback: Feedback
    placeholders: tuple[float, ...] = ()
    order: list[str] | None = None  # of answers in words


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


def read_values(
    entries: Entries, choices: Choices, is_named_count: bool, doubts: list[Doubt]
) -> Values:
    """Turn the cells into numbers, and skip the entries that hold no rating."""
    column, notes = entries.values, entries.report.notes
    if column is None:
        notes.append("There is no column of ratings, so each entry counts once.")
        return Values(np.ones(len(entries.kept), np.float32), Feedback.COUNTS)
    numbers = to_numbers(column.texts, choices.decimal)
    codes = column.codes if entries.kept.all() else column.codes[entries.kept]
    occurrences = count_rows(codes, len(numbers))
    if order := choices.value_order or _guessed_order(column, occurrences, doubts):
        ranks = {folded(str(word)): rank for rank, word in enumerate(order, 1)}
        numbers = np.array([ranks.get(folded(text), np.nan) for text in column.texts.to_pylist()])
        notes.append(f"Read the answers as 1 to {len(order)}: {', '.join(map(quoted, order))}.")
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
    if is_guessed and not is_counts and not choices.scale and not order:
        _ask_about_zero(tally)
    for placeholder in placeholders:
        _skip_placeholder(entries, column, numbers == placeholder, placeholder)
    if is_counts:
        entries.skip_texts(column, numbers == 0, "a count of zero")
        notes.append("Read the values as counts, such as plays or purchases, not as ratings.")
    elif scale:
        reason = f"outside the scale of {scale[0]:g} to {scale[1]:g}"
        entries.skip_texts(column, (numbers < scale[0]) | (numbers > scale[1]), reason)
    feedback = Feedback.COUNTS if is_counts else Feedback.RATINGS
    return Values(numbers.astype(np.float32)[column.codes], feedback, placeholders, order)


def _guessed_order(column: Coded, occurrences: Array, doubts: list[Doubt]) -> list[str] | None:
    """None unless most answers are one of a few words."""
    if np.count_nonzero(occurrences) > _MOST_WORDS:
        return None
    counts = dict(
        zip(
            column.texts.filter(occurrences > 0).to_pylist(),
            occurrences[occurrences > 0],
            strict=True,
        )
    )
    words = {folded(text): text for text in counts if not is_missing(text)}
    if all(to_number(text) is not None for text in words) or len(words) < 2:
        return None
    in_words = [
        text
        for text in counts
        if text[:1].isalpha() and not is_missing(text) and not any(map(str.isdigit, text))
    ]
    if sum(counts[text] for text in in_words) <= occurrences.sum() / 2:
        return None
    ranks = {text: opinion(text) for text in words.values() if text in in_words}
    if None in ranks.values() or len(set(ranks.values())) < len(ranks):
        doubts.append(Doubt("The answers are words whose order is not clear.", "value_order"))
    return sorted(ranks, key=lambda text: ranks[text] or 0.0)


def weigh_events(
    entries: Entries, choices: Choices, doubts: list[Doubt]
) -> tuple[Floats, dict[str, float]]:
    """Each entry's weight, and each kind's."""
    assert entries.kinds is not None
    kinds, given = entries.kinds.texts.to_pylist(), choices.event_weights or {}
    if len(kinds) > _MOST_WORDS:
        raise UserError(
            f"There are over {_MOST_WORDS} kinds of event. Ignore that column (event_column=False)."
        )
    counts = count_rows(entries.kinds.codes[entries.kept], len(kinds))
    guesses = {
        kind: given.get(kind, event_weight(kind))
        for kind, n in zip(kinds, counts, strict=True)
        if n
    }
    if unknown := [kind for kind, weight in guesses.items() if weight is None]:
        doubts.append(
            Doubt(f"What a {quoted(unknown[0])} event is worth is not clear.", "event_weights")
        )
    weights = {kind: 1.0 if weight is None else weight for kind, weight in guesses.items()}
    listed = (
        f"{counts[kinds.index(kind)]:,} {quoted(kind)} weighing {w:g}"
        for kind, w in weights.items()
    )
    entries.report.notes.append(f"The events are {', '.join(listed)}.")
    by_code = np.array([weights.get(kind, 0) for kind in kinds], np.float32)
    entries.skip_texts(entries.kinds, by_code == 0, "a kind of event that weighs nothing")
    return by_code[entries.kinds.codes], weights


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
    """The usual scale that nearly all values are on, if a few lie beyond it, like 55 for 5."""
    for top in _USUAL_TOPS:
        is_inside = np.abs(tally.values) <= top
        inside, outside = tally.where(is_inside), tally.where(~is_inside)
        slips, total = outside.counts.sum(), tally.counts.sum()
        if not (0 < slips <= 0.01 * total and inside.values[-1] == top):
            continue
        is_cliff = slips <= min(0.002 * total, inside.counts[-1] / 20) and 5 not in outside.values
        if is_cliff or np.abs(outside.values).min() > 4 * top:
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
