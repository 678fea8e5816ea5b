"""Times as Unix seconds, from numbers in any usual unit and from dates in any usual spelling."""

import re
import warnings

import numpy as np
import pandas as pd
import pyarrow as pa

from mfcore.data.events import NO_TIME
from mfcore.numerics.arrays import Array
from mfcore.reading.choices import Question
from mfcore.reading.columns import Coder, Growing, as_text
from mfcore.reading.numbers import to_numbers
from mfcore.text import quoted

_DAY = 86_400
_SPREADSHEET_EPOCH = 25_569  # the serial number of 1 January 1970
_FIRST, _LAST = -3e9, 8e9  # about the years 1875 and 2220
_DATE = re.compile(
    r"\d{4}\s?[-/.]\s?\d\d?\s?[-/.]\s?\d|\d\d?[-/.]\d\d?[-/.]\d\d"
    r"|(\w+,? )?(\d\d?\w{0,2}[- .]+[a-z]{3,9}[- .,]+\d\d|[a-z]{3,9}\.? \d\d?\w{0,2},? \d\d)",
    re.IGNORECASE,
)
_IN_THOUSANDS = r"[0-9]{1,3}([,. \u202f'][0-9]{3}){2,}"
_DAY_AND_MONTH = r"^(\d\d?)([-/.])(\d\d?)[-/.]\d\d"


def looks_like_date(cell: str) -> bool:
    return bool(_DATE.match(cell))


class TimeColumn:
    """Gathers times block by block. Most are distinct, so only unusual ones are kept as text."""

    def __init__(self, expected: int) -> None:
        self._numbers, self._texts = Growing(np.float64, expected), Coder()
        self._blocks: list[tuple[str, slice]] = []

    def add(self, cells: pa.Array) -> None:
        if pa.types.is_timestamp(cells.type) or pa.types.is_date(cells.type):
            kind, numbers = "seconds", cells.cast(pa.timestamp("s"), safe=False).cast(pa.int64())
        elif pa.types.is_integer(cells.type) or pa.types.is_floating(cells.type):
            kind, numbers = "numbers", cells
        else:
            kind, numbers = "texts", pa.nulls(len(cells), pa.float64())
            self._texts.add(as_text(cells))
        self._blocks.append((kind, slice(self._numbers.size, self._numbers.size + len(cells))))
        self._numbers.add(numbers.to_numpy(zero_copy_only=False))

    def finish(self, day_first: bool | None, notes: list[str]) -> Array:
        """Whole seconds, NO_TIME where there is no readable time."""
        codes, texts = self._texts.finish()
        written, seconds = _text_seconds(texts, day_first, notes), self._numbers.finish()
        for kind, place in self._blocks:
            block = seconds[place]
            if kind == "texts":
                block[:], codes = written[codes[: len(block)]], codes[len(block) :]
            elif kind == "numbers":
                block[:] = _number_seconds(block, notes)
            # In place: this is the largest array of all.
            block.view(np.int64)[:] = np.where((block > _FIRST) & (block < _LAST), block, NO_TIME)
        return seconds.view(np.int64)


def _number_seconds(numbers: Array, notes: list[str]) -> Array:
    sample = numbers[:: len(numbers) // 1000 + 1]
    sample = sample[np.isfinite(sample) & (sample > 0)]
    typical = np.median(sample) if len(sample) else 0
    for low, spelling in ((1.9e7, "%Y%m%d"), (1.9e13, "%Y%m%d%H%M%S")):
        if low < typical < low * 1.11 and not np.isnan(_digits_seconds(sample, spelling)).any():
            return _digits_seconds(numbers, spelling)
    if len(sample) and sample.min() > 20_000 and sample.max() < 60_000:
        if (note := "Read the times as a spreadsheet's day numbers.") not in notes:
            notes.append(note)
        return np.round((numbers - _SPREADSHEET_EPOCH) * _DAY)
    per_second = next((unit for unit in (1e9, 1e6, 1e3) if typical > 1e8 * unit), None)
    return numbers / per_second if per_second else numbers


def _digits_seconds(numbers: Array, spelling: str) -> Array:
    codes, distinct = pd.factorize(numbers, use_na_sentinel=False)
    return np.asarray(_parse(pd.Series([f"{each:.0f}" for each in distinct]), spelling)[codes])


def _text_seconds(texts: pa.Array, day_first: bool | None, notes: list[str]) -> Array:
    cells = texts.to_pandas().str.slice(0, 60)
    cells = cells.mask(cells.str.fullmatch(_IN_THOUSANDS), cells.str.replace(r"\D", "", regex=True))
    is_number = cells.str.fullmatch(r"[0-9]+([.,][0-9]+)?([eE]\+?[0-9]+)?").to_numpy()
    seconds = np.full(len(cells), np.nan)
    seconds[is_number] = _number_seconds(
        to_numbers(pa.array(cells[is_number].tolist(), texts.type), "."), notes
    )
    dates = cells[~is_number & cells.str.contains(r"[0-9].*[0-9].*[0-9]")]
    has_day_and_month = dates.str.match(_DAY_AND_MONTH)
    if day_first is None:
        day_first = _is_day_first(dates[has_day_and_month])
    # Day-first must not reach dates that start with the year: pandas would swap those too.
    for group, first in ((dates[has_day_and_month], day_first), (dates[~has_day_and_month], False)):
        for spelling in (None, "mixed"):  # that of the first date, which is quick, and then any
            unread = group[np.isnan(seconds[group.index])]
            seconds[unread.index] = _parse(unread, spelling, first)
    return seconds


def _parse(dates: pd.Series, spelling: str | None, day_first: bool = False) -> Array:
    with warnings.catch_warnings(action="ignore"):
        moments = pd.to_datetime(
            dates, format=spelling, dayfirst=day_first, errors="coerce", utc=True
        )
    return np.where(moments.isna(), np.nan, moments.dt.as_unit("s").astype("int64"))


def _is_day_first(dates: pd.Series) -> bool:
    parts = dates.str.slice(0, 10).drop_duplicates().str.extract(_DAY_AND_MONTH)
    first, second = parts[0].astype(int), parts[2].astype(int)
    days_first, days_second = (first > 12).sum(), (second > 12).sum()
    if days_first != days_second:
        return bool(days_first > days_second)
    if (first == second).all() or (parts[1] == ".").all():  # nobody writes month.day.year
        return True
    example = dates[(first != second).idxmax()]
    raise Question(
        f"In the date {quoted(example)}, does the day or the month come first?",
        "day_first",
        {"The day comes first": True, "The month comes first": False},
    )
