"""Numbers as people write ratings: 4.5, 4,5, 1,200 plays, 4 stars, 4/5, ★★★★, yes."""

import re
import unicodedata

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from mfcore.numerics.arrays import Array
from mfcore.reading.choices import Question
from mfcore.reading.columns import mask
from mfcore.text import quoted

MISSING = {"", "-", "–", "—", "?", ".", "na", "n/a", "n.a.", "nan", "null", "none", "nil", "\\n"}
_WORDS = {"yes": "1", "no": "0", "true": "1", "false": "0", "like": "1", "dislike": "0"}
_PLAIN = r"^[+-]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][+-]?[0-9]+)?$"
_UNIT = re.compile(r"(?<=\d) ?(stars?|points?|점|%|★|(/|out of) ?\d+)$")
# A survey's ends: 5 - Excellent, or Excellent (5).
_LABELLED = re.compile(r"(-?\d\d?) ?[-–—=:.()] ?[^\W\d]\D*|[^\W\d]\D* \((-?\d\d?)\)")
_GROUPED = {mark: rf"^[+-]?[1-9][0-9]{{0,2}}([{mark}][0-9]{{3}})+$" for mark in ",."}
_GROUPED_AND_DECIMALS = r"([+-]?[1-9][0-9]{0,2}(?:\.[0-9]{3})+)(\.[0-9]+)?"


def is_missing(cell: str) -> bool:
    return cell.lower() in MISSING or (cell.startswith("#") and cell[-1] in "!?A")


def to_number(cell: str) -> float | None:
    """One cell's number, near enough to guess a column's role by."""
    text = _bare(cell).replace(",", ".")
    if text.count(".") > 1 and (grouped := re.fullmatch(_GROUPED_AND_DECIMALS, text)):
        text = grouped[1].replace(".", "") + (grouped[2] or "")
    return float(text) if re.match(_PLAIN, text) else None


def to_numbers(texts: pa.Array, decimal: str | None) -> Array:
    """A whole column's numbers, NaN where there is none. The column decides what a comma means."""
    is_odd = pc.invert(pc.match_substring_regex(texts, _PLAIN))
    odd = texts.filter(is_odd).to_pylist()
    # Marks out of 5 and out of 10 in one column are not on one scale.
    mixes_scales = len({cell.partition("/")[2].strip() for cell in odd if _is_fraction(cell)}) > 1
    bare = ["" if mixes_scales and _is_fraction(cell) else _bare(cell) for cell in odd]
    texts = pc.replace_with_mask(texts, is_odd, pa.array(bare, texts.type))
    thousands = {",": ".", ".": ","}[decimal or _decimal_mark(texts)]
    is_grouped = pc.match_substring_regex(texts, _GROUPED[thousands][:-1] + "([.,][0-9]+)?$")
    texts = pc.if_else(is_grouped, pc.replace_substring(texts, thousands, ""), texts)
    return _plain_numbers(pc.replace_substring(texts, ",", "."))


def _is_fraction(cell: str) -> bool:
    return bool(re.fullmatch(r"[\d.,]+ ?/ ?\d+", cell))


def _bare(cell: str) -> str:
    if stars := re.fullmatch("([★⭐]+)(½?)☆*", cell.replace("\ufe0f", "")):
        return str(len(stars[1]) + 0.5 * len(stars[2]))
    if labelled := _LABELLED.fullmatch(cell[:100]):
        return labelled[1] or labelled[2]
    cell = re.sub(r"(?<=\d) ?½", ".5", cell[:100]).replace("½", "0.5")
    text = unicodedata.normalize("NFKC", cell).lower().replace("−", "-").lstrip("'")
    text = re.sub(r"^\(([\d.,]+)\)$|^([\d.,]+)-$", r"-\1\2", text)  # as accountants write -3
    return _WORDS.get(text) or re.sub(r"(?<=\d)[ '’](?=\d{3}\b)", "", _UNIT.sub("", text))


def _plain_numbers(texts: pa.Array) -> Array:
    plain = pc.if_else(pc.match_substring_regex(texts, _PLAIN), texts, None)
    numbers = np.array(pd.to_numeric(plain.to_pandas(), errors="coerce"), np.float64)
    numbers[~(np.abs(numbers) < 1e30)] = np.nan  # sums of these must still fit a float32
    return numbers


def _decimal_mark(texts: pa.Array) -> str:
    texts = texts.filter(pc.match_substring_regex(texts, r"^[+-]?[0-9.,]*[0-9]$"))
    whole = _plain_numbers(texts.filter(pc.match_substring_regex(texts, "^[0-9]+$")))
    unclear = {}
    for mark, other in (",.", ".,"):
        marked = texts.filter(pc.match_substring(texts, mark))
        is_last = mask(pc.match_substring_regex(marked, rf"^[^{mark}]*[{mark}][0-9]+$"))
        could_group = mask(pc.match_substring_regex(marked, _GROUPED[mark]))
        if (is_last & ~could_group).any():
            return mark
        if (could_group & ~is_last).any():
            return other
        if could_group.any():
            unclear[mark] = marked[int(could_group.argmax())].as_py()
    # Beside 57 and 830, "1,234" is a count; beside 3 and 5, "4.125" is a rating.
    mark = "." if (whole > 100).any() else ","
    if mark not in unclear:
        return "."
    example = unclear[mark]
    raise Question(
        f"Is {quoted(example)} a number with decimals, or one in the thousands?",
        "decimal",
        {
            f"It is about {float(example.replace(',', '.')):.1f}": mark,
            f"It is {example.replace(mark, '')}": {",": ".", ".": ","}[mark],
        },
    )
