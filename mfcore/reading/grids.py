"""Recognizing a grid of people and items, and which way round it is."""

import re
import statistics
from typing import NamedTuple

from mfcore.errors import UserError
from mfcore.reading.choices import Choices, Doubt
from mfcore.reading.names import column_meaning, meaning, ranked_meaning
from mfcore.reading.outline import Outline, Sample

_SURELY_WIDE = 8  # columns of numbers
_ABOUT_THE_ROW = (
    "summary",
    "count",
    "id",
    "year",
    "time",
    "genres",
    "other",
    "user",
    "item",
    "money",
    "order",
    "description",
)
_ABOUT_A_PERSON = re.compile(
    r"\b(age|size|number of|how (many|old|long)|income|years|children|household|height|zip|postcode"
    r"|duration|progress)\b",
    re.IGNORECASE,
)


class Grid(NamedTuple):
    labels: int | None  # the column that names the rows
    values: list[int]
    rows_are_items: bool


def find_grid(outline: Outline, choices: Choices, doubts: list[Doubt]) -> Grid | None:
    """None for a table with a row per rating."""
    named = (choices.item_column, choices.rating_column, choices.time_column)
    if choices.layout == "long" or (not choices.layout and named != (None, None, None)):
        return None
    labels = _label_column(outline, choices)
    values = [at for at in range(outline.width) if at != labels and _holds_values(outline, at)]
    if choices.item_columns:
        values = sorted({*map(outline.position, choices.item_columns)} - {labels})
    elif not choices.layout and not _is_grid(outline, labels, values):
        return None
    elif labels is None and _counts_the_row(outline):
        values = [at for at in values if at]
    if not values:
        raise UserError("This file has no columns of numbers, so it can't be read as a grid.")
    if not choices.item_columns and outline.header:
        tops = {at: max(outline.samples[at].numbers, default=0) for at in values[:50]}
        usual = statistics.median(tops.values())
        odd = [at for at, top in tops.items() if top > 3 * max(usual, 4) and top != 99]
        odd += [at for at in values if _ABOUT_A_PERSON.search(_question(outline.names[at]))]
        if len(values) <= 50 and len(rest := [at for at in values if at not in odd]) > 1 and odd:
            names = ", ".join(map(outline.label, sorted({*odd})))
            doubts.append(Doubt(f"{names} may not be something that was rated.", "item_columns"))
            values = rest
    return Grid(labels, values, _rows_are_items(outline, labels, values) != choices.swap)


def item_names(outline: Outline, grid: Grid) -> list[str]:
    """Of the columns of values. A form writes the same question before each: Do you like? [Tea]"""
    names = [outline.names[at] if outline.header else str(n) for n, at in enumerate(grid.values, 1)]
    if len({*map(_question, filter(None, names))}) == 1 and all(name[-1:] in "]" for name in names):
        return [name[len(_question(name)) + 1 : -1] for name in names]
    return names


def _question(name: str) -> str:
    return name.partition("[")[0]


def _holds_values(outline: Outline, column: int) -> bool:
    sample, name = outline.samples[column], outline.names[column]
    is_named_item = meaning(name) == "item" and ranked_meaning(name)[1] >= 0  # Beer, not Beer id
    if len(name) > 1 and meaning(name) in _ABOUT_THE_ROW and not is_named_item:
        return False
    return sample.is_numeric or sample.is_opinions or not sample.known


def _label_column(outline: Outline, choices: Choices) -> int | None:
    if choices.user_column is not None:
        return None if choices.user_column is False else outline.position(choices.user_column)
    filled = [at for at, sample in enumerate(outline.samples) if sample.cells]
    names = [
        name if len(name) > 1 and sample.cells else ""
        for name, sample in zip(outline.names, outline.samples, strict=True)
    ]
    named = column_meaning(names, "user", "title", "item", "name")
    texts = [
        at for at in filled if outline.samples[at].is_text and not outline.samples[at].is_opinions
    ]
    if named is not None or texts or not filled:
        return named if named is not None else next(iter(texts), None)
    first = outline.samples[filled[0]]
    if outline.header and meaning(outline.names[filled[0]] or "id") == "id":
        return filled[0]
    others = [number for at in filled[1:50] for number in outline.samples[at].numbers]
    stands_apart = first.is_row_numbers or max(first.numbers, default=0) > max(others, default=0)
    is_ids = first.distinct_share == 1 and stands_apart and not _counts_the_row(outline)
    return filled[0] if is_ids else None


def _is_grid(outline: Outline, labels: int | None, values: list[int]) -> bool:
    meanings = {meaning(name) for name in outline.names[:100] if len(name) > 1 and "[" not in name}
    has_items = meanings & {"item", "title", "description"}
    is_survey = (
        labels is not None and outline.samples[labels].distinct_share == 1 and len(outline.body) > 5
    )
    if is_survey and sum(max(outline.samples[at].numbers, default=99) <= 10 for at in values) > 3:
        has_items = set()
    if "rating" in meanings or (has_items and meanings & {"user", "order", "count", "money"}):
        return False
    if sum(outline.samples[at].is_opinions for at in values) > 1:
        return True
    texts = sum(sample.is_text for sample in outline.samples)
    numbers = [number for at in values[:100] for number in outline.samples[at].numbers]
    used = [at for at in values if outline.samples[at].known or outline.names[at]]
    if not numbers or texts > (3 if outline.header else 1):
        return False
    if len(used) >= _SURELY_WIDE:
        return True
    is_small = all(abs(number) <= 10 or number == 99 for number in numbers)
    rows = Sample([]) if labels is None else outline.samples[labels]
    are_rows_distinct = labels is None or len(set(rows.cells)) >= 0.8 * len(rows.cells) - 1
    if not outline.header:
        return (
            len(used) >= (3 if texts else 4) + (labels is None) and is_small and are_rows_distinct
        )
    if labels is None or len(used) < 2 or not are_rows_distinct:
        return len(used) > 3 and is_small and labels is None
    has_gaps = sum(len(outline.samples[at].known) < len(rows.cells) for at in used) > 1
    has_corner = not outline.names[labels] and not rows.is_row_numbers
    is_percent = len(used) > 2 and max(numbers) <= 100 and rows.is_text
    return has_corner or has_gaps or is_percent or (is_small and rows.distinct_share > 0.7)


def _counts_the_row(outline: Outline) -> bool:
    """Whether the first column is how many ratings the row has, as in the Jester files."""
    rows = [Sample(row.cells).numbers for row in outline.body[:20]]
    return outline.width > _SURELY_WIDE and any(
        all(row and row[0] == len(row) - 1 - row[1:].count(blank) for row in rows)
        for blank in (99, 0, -1)
    )


def _rows_are_items(outline: Outline, labels: int | None, values: list[int]) -> bool:
    if labels is None:
        return False
    corner = meaning(re.split(r"[/\\]", outline.names[labels])[0])
    if corner in ("user", "item", "title"):
        return corner != "user"
    rows, columns = outline.samples[labels], Sample([outline.names[at] for at in values])
    for sample, answer in ((rows, True), (columns, False)):
        kind = meaning(re.sub(r"[\W_]*\d+$", "", sample.cells[0])) if sample.cells else None
        if kind in ("user", "item"):  # "Film 1", "user_7"
            return (kind == "item") == answer
    if corner == "name" or not (rows.is_text and columns.is_text):
        return False
    return _title_likeness(rows) > _title_likeness(columns)


def _title_likeness(sample: Sample) -> tuple[bool, bool, float]:
    """Titles have years and articles, and are longer than names. People share names."""
    marks = sum(bool(re.search(r"\(\d{4}\)|^(The|An?) |: ", cell)) for cell in sample.cells)
    length = statistics.mean(map(len, sample.cells))
    return marks > 0.1 * len(sample.cells), sample.distinct_share == 1, length
