"""Opening any source as a table."""

from typing import Any

import pandas as pd

from mfcore.errors import UserError
from mfcore.reading.choices import Choices
from mfcore.reading.companions import pick_member
from mfcore.reading.files import File
from mfcore.reading.json_records import json_frame
from mfcore.reading.table import Table
from mfcore.reading.text import TextTable
from mfcore.reading.typed import frame_table, parquet_table
from mfcore.reading.workbook import sheet_table


def open_table(
    source: Any, choices: Choices, role: str = "ratings", least_columns: int = 2
) -> Table:
    """The role (ratings, items or users) picks among a zip's files and a workbook's sheets."""
    table: Table
    if isinstance(source, pd.DataFrame):
        table = frame_table(source)
    elif (file := pick_member(File.of(source), role, choices.member)).form == "workbook":
        table = sheet_table(file, choices.sheet, role)
    elif file.form == "json":
        table = frame_table(json_frame(file), "JSON")
    elif file.form == "parquet":
        table = parquet_table(file)
    else:
        table = TextTable(file, choices.separator, choices.encoding)
    if not table.head:
        raise UserError("This file is empty. Check that the export finished, or pick another file.")
    if all(len(row.cells) < least_columns for row in table.head):
        raise UserError(
            "This file has no columns. It needs a row for each entry, with the cells separated "
            "by commas, tabs or semicolons."
        )
    return table
