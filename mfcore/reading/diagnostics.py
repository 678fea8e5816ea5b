"""What a reader made of a file, as plain values that a page can show and a store can keep."""

from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from mfcore.data.ratings import Ratings
from mfcore.errors import UserError
from mfcore.reading.grids import Grid
from mfcore.reading.reader import Reader
from mfcore.reading.text import TextTable
from mfcore.text import shortened

_ROWS, _CELLS, _OPTIONS = 6, 12, 200


@dataclass
class Diagnostics:
    """Filled as far as the reading got."""

    members: list[str] = field(default_factory=list)
    sheets: list[str] = field(default_factory=list)
    columns: list[str] = field(default_factory=list)  # their names, empty without a header
    first_rows: dict[str, list[str]] = field(default_factory=dict)  # by line number
    is_text: bool = False
    settled: dict[str, Any] = field(default_factory=dict)  # how each of the Choices came out


def diagnostics_of(reader: Reader, ratings: Ratings | None = None) -> Diagnostics:
    found = Diagnostics()
    with suppress(UserError):
        _fill(found, reader)
    if ratings is not None:
        found.settled |= {
            "kind": ratings.feedback.value,
            "scale": list(ratings.scale),
            "not_rated": list(reader.placeholders),
        }
    return found


def _fill(found: Diagnostics, reader: Reader) -> None:
    settled = found.settled
    assert reader.file is not None
    found.members, settled["member"] = list(reader.source.members)[:_OPTIONS], reader.file.member
    found.is_text = reader.file.form == "text"
    if (table := reader.opened_table) is None:
        return
    found.sheets, settled["sheet"] = table.sheets[:_OPTIONS], next(iter(table.sheets), None)
    found.first_rows = {
        str(row.line): [*map(shortened, row.cells[:_CELLS])] for row in table.head[:_ROWS]
    }
    if isinstance(table, TextTable):
        settled |= {"separator": table.separator, "encoding": table.encoding}
    found.columns = [*map(shortened, reader.outline.names[:_OPTIONS])]
    settled["header"] = reader.outline.header is not None
    layout = reader.layout
    if isinstance(layout, Grid):
        columns = {"user": layout.labels}
    else:
        columns = (layout.swapped if reader.choices.swap else layout)._asdict()
    settled["layout"] = "wide" if isinstance(layout, Grid) else "long"
    settled |= {f"{role}_column": False if at is None else at for role, at in columns.items()}
