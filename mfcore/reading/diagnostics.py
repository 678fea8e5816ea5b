"""What a reader made of a file, as plain values that a page can show and a store can keep."""

from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from mfcore.data.ratings import Ratings
from mfcore.errors import UserError
from mfcore.reading.grids import Grid
from mfcore.reading.names import meaning
from mfcore.reading.reader import Reader
from mfcore.reading.text import TextTable
from mfcore.text import counted, shortened

_ROWS, _OPTIONS = 5, 200


@dataclass
class Diagnostics:
    """Filled as far as the reading got."""

    members: list[str] = field(default_factory=list)
    sheets: list[str] = field(default_factory=list)
    columns: list[str] = field(default_factory=list)  # their names, empty without a header
    first_rows: dict[str, list[str]] = field(default_factory=dict)  # by line number
    is_text: bool = False
    rows_are_items: bool = False  # of a grid
    settled: dict[str, Any] = field(default_factory=dict)  # how each of the Choices came out
    doubts: list[str] = field(default_factory=list)
    result: str = ""  # what it gives, in a sentence
    left_out: float = 0.0
    is_plain: bool = True  # whether its columns are beyond doubt


def diagnostics_of(reader: Reader, ratings: Ratings | None = None) -> Diagnostics:
    found = Diagnostics()
    with suppress(UserError):
        _fill(found, reader)
    found.settled |= reader.settled
    found.doubts, found.left_out = [each.text for each in reader.doubts], reader.left_out
    found.is_plain &= not (found.doubts or reader.settled.get("value_order"))
    found.result = _result(ratings, reader) if ratings else ""
    return found


def _result(ratings: Ratings, reader: Reader) -> str:
    names = [name.lower() for name in reader.outline.names]
    is_shop = any(meaning(name) in ("money", "order") or "cust" in name for name in names)
    who, did, what = ("customer", "bought", "product") if is_shop else ("user", "chose", "item")
    who = "basket" if reader.layout == "baskets" else who
    users, items = counted(len(ratings.users), who), counted(len(ratings.items), what)
    if ratings.feedback.is_explicit:
        return (
            f"{users} gave {items} {counted(len(ratings), 'rating')}, from {ratings.scale.low:g} "
            f"to {ratings.scale.high:g}."
        )
    did = "held" if who == "basket" else "chose" if "event_weights" in reader.settled else did
    return f"{users} {did} {items} {counted(int((ratings.log.values > 0).sum()), 'time')}."


def _fill(found: Diagnostics, reader: Reader) -> None:
    settled = found.settled
    assert reader.file is not None
    found.members, settled["member"] = list(reader.source.members)[:_OPTIONS], reader.file.member
    found.is_text = reader.file.form == "text"
    if (table := vars(reader).get("table")) is None:  # no second try at one that didn't open
        return
    found.sheets, settled["sheet"] = table.sheets[:_OPTIONS], next(iter(table.sheets), None)
    if isinstance(table, TextTable):
        settled |= {"separator": table.separator, "encoding": table.encoding}
    found.first_rows = {str(row.line): _cells(row.cells) for row in table.head[:_ROWS]}
    outline = reader.outline
    found.first_rows = {str(row.line): _cells(row.cells) for row in outline.body[:_ROWS]}
    found.columns, settled["header"] = _cells(outline.names), outline.header is not None
    settled["layout"] = "long"
    if isinstance(layout := reader.layout, str):
        settled["layout"], found.is_plain = layout, False
    elif isinstance(layout, Grid):
        settled |= {
            "layout": "wide",
            "user_column": layout.labels,
            "item_columns": layout.values[:_OPTIONS],
        }
        found.rows_are_items = layout.rows_are_items
        found.is_plain = outline.header is None or len(layout.values) + 1 >= outline.width
    else:
        columns = (layout.swapped if reader.choices.swap else layout)._asdict()
        settled |= {f"{role}_column": at for role, at in columns.items()}
        spare = [
            at for at, each in enumerate(outline.samples) if each.cells and at not in layout[:4]
        ]
        has_baskets = layout.time is not None and meaning(outline.names[layout.time]) == "order"
        says_little = not outline.header and layout.rating is None
        found.is_plain = not (has_baskets or says_little or any(outline.names[at] for at in spare))


def _cells(cells: list[str]) -> list[str]:
    return [shortened(cell, 80) for cell in cells[:_OPTIONS]]
