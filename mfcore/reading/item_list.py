"""A list of items, such as those in stock: one on each line, or a column of a table."""

from collections.abc import Iterator
from typing import Any

import pandas as pd

from mfcore.data.ratings import Ratings
from mfcore.errors import UserError
from mfcore.reading.choices import Choices
from mfcore.reading.columns import as_text
from mfcore.reading.names import meaning
from mfcore.reading.opening import open_table
from mfcore.reading.table import Part
from mfcore.reading.text import TextTable


def read_item_list(source: Any, known: Ratings) -> list[str]:
    """The ids of the column that names most known items, by id or title. Others stay as is."""

    def fit(cells: pd.Series) -> tuple[bool, int]:
        # Amounts in stock can pass for ids, but they repeat, and have another heading.
        count = cells[cells.isin(known.items.ids)].nunique()
        return count > 0 and "item" in map(meaning, cells[:5]), count

    cells = max((_as_ids(column, known) for column in _columns(source)), key=fit)
    if not fit(cells)[1]:
        raise UserError(
            "Nothing in this file is the id or the title of an item here. Give one on each line."
        )
    above = cells[: int(cells.isin(known.items.ids).argmax())]
    start = max((at + 1 for at, cell in enumerate(above) if meaning(cell)), default=0)
    is_foot = cells.iloc[-1] == "```" or meaning(cells.iloc[-1]) == "summary"
    end = -1 if is_foot and cells.iloc[-1] not in known.items.ids else None
    return list(cells[start:end].unique())


def _columns(source: Any) -> Iterator[pd.Series]:
    # Whole lines come first, since a title's spaces and commas look like separators.
    for separator in ("\t", None):
        table = open_table(source, Choices(separator=separator), "items", least_columns=1)
        if isinstance(table, TextTable):
            cells = pd.DataFrame([row.cells for rows, _ in table.rows() for row in rows])
        else:
            width = max(len(row.cells) for row in table.head)
            blocks = table.blocks(Part(table.head[0].line, width, range(width)))
            cells = pd.concat(
                pd.DataFrame(dict(enumerate(as_text(each).to_pandas() for each in block.columns)))
                for block in blocks
            )
        yield from (column for _, column in (cells.T if len(cells) == 1 else cells).items())


def _as_ids(cells: pd.Series, known: Ratings) -> pd.Series:
    """A title stands for every item that has it."""
    cells, ids = cells.dropna().astype("str").str.strip(), known.items.ids
    cells = cells[cells != ""].reset_index(drop=True)
    cells = cells.where(cells.isin(ids), cells.str.replace(r"^(\d+)\.0+$", r"\1", regex=True))
    names = cells[~cells.isin(ids)].str.lower().to_frame("title")
    titled = names.join(pd.Series(ids, known.titles.str.lower(), name="id"), "title", "inner")["id"]
    return pd.concat([cells.drop(titled.index), titled]).sort_index(
        kind="stable", ignore_index=True
    )
