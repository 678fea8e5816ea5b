"""Tables as CSV and Excel files in which users' text stays text."""

import codecs
import io
from collections.abc import Iterable
from pathlib import Path
from typing import IO, Any

import pandas as pd
import pyarrow as pa
import pyarrow.csv

# Excel takes 1,048,576 rows. This round number never cuts a user's list in two.
SHEET_ROWS = 1_000_000
# Text that a spreadsheet would run as a formula. A plain number such as -3 is not one.
_FORMULA = r"\s*[=+\-@＝＋－＠]|[\t\r\n]"
_NUMBER = r"[+-]?\d+(\.\d+)?"
_COLUMN_WIDTHS = {"title": 48, "note": 36}


def csv_bytes(table: pd.DataFrame) -> bytes:
    file = io.BytesIO()
    write_csv([table], file)
    return file.getvalue()


def write_csv(batches: Iterable[pd.DataFrame], file: IO[bytes]) -> None:
    """With a byte-order mark, without which Excel garbles accents."""
    file.write(codecs.BOM_UTF8)
    for number, batch in enumerate(batches):
        table = pa.Table.from_pandas(_inert(batch), preserve_index=False)
        pyarrow.csv.write_csv(table, file, pyarrow.csv.WriteOptions(include_header=number == 0))


def _inert(table: pd.DataFrame) -> pd.DataFrame:
    inert = table.copy(deep=False)
    for name in _text_columns(table):
        text = table[name].astype("str")
        risky = text.str.match(_FORMULA) & ~text.str.fullmatch(_NUMBER)
        inert[name] = text.mask(risky, "'" + text)
    return inert


def _text_columns(table: pd.DataFrame) -> pd.Index:
    return table.select_dtypes(exclude=["number", "bool", "datetime"]).columns


def write_workbook(
    batches: Iterable[pd.DataFrame], file: IO[bytes], title: str, temporary: Path
) -> None:
    """Rows that one sheet can't hold continue on the next. They pass through `temporary`."""
    import xlsxwriter  # noqa: PLC0415 - pages that offer only CSV start without it

    options = {"constant_memory": True, "tmpdir": str(temporary), "use_zip64": True}
    workbook = xlsxwriter.Workbook(file, options)
    sheet, row = None, 0
    for batch in batches:
        sheet = sheet or _new_sheet(workbook, title, batch)
        # write_string never makes a formula, a link or a number of the text.
        is_text = batch.columns.isin(_text_columns(batch)).tolist()
        for cells in zip(*(_cells(batch[name]) for name in batch), strict=True):
            if row == SHEET_ROWS:
                sheet, row = _new_sheet(workbook, title, batch), 0
            row += 1
            for column, cell in enumerate(cells):
                if cell is not None:
                    write = sheet.write_string if is_text[column] else sheet.write_number
                    write(row, column, cell)
    try:
        workbook.close()
    except xlsxwriter.exceptions.FileCreateError as error:
        raise error.args[0] from None  # the OSError within, such as a full disk


def _cells(column: pd.Series) -> list[Any]:
    """None where a value is missing. Widening a float32 through text keeps 3.7 as 3.7."""
    cells = pa.array(column)
    if cells.type == pa.float32():
        cells = cells.cast(pa.string()).cast(pa.float64())
    return list(cells.to_pylist())


def _new_sheet(workbook: Any, title: str, table: pd.DataFrame) -> Any:
    number = len(workbook.worksheets()) + 1
    sheet = workbook.add_worksheet(title if number == 1 else f"{title} {number}")
    heading = workbook.add_format({"bold": True, "bottom": 1})
    decimals = workbook.add_format({"num_format": "0.00"})
    for column, name in enumerate(table):
        look = decimals if table[name].dtype.kind == "f" else None
        sheet.set_column(column, column, _COLUMN_WIDTHS.get(name.partition("_")[0], 12), look)
        sheet.write_string(0, column, name, heading)
    sheet.freeze_panes(1, 0)
    return sheet
