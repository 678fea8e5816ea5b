"""A script: a workbook on standard input becomes a line of JSON and then one sheet as CSV.

It runs in a process of its own, under a cap on memory, because calamine allocates a sheet's
whole rectangle and aborts if it can't. To start quickly it imports nothing of mfcore.
"""

import csv
import io
import json
import re
import sys
from contextlib import suppress
from typing import Any

from python_calamine import CalamineError, CalamineWorkbook, PasswordError, SheetVisibleEnum

_MEMORY_BYTES = 2 * 1024**3


def main(chosen: str | None, preferred: str, max_cells: int) -> None:
    with suppress(ImportError, ValueError, OSError):  # Windows and macOS have no such cap
        import resource  # noqa: PLC0415

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        resource.setrlimit(resource.RLIMIT_AS, (_MEMORY_BYTES, _MEMORY_BYTES))
    try:
        workbook = CalamineWorkbook.from_filelike(io.BytesIO(sys.stdin.buffer.read()))
        names = workbook.sheet_names
        if chosen is not None and chosen not in names:
            return _answer(problem="no such sheet", sheets=names)
        sheet = _largest(workbook, [chosen] if chosen else _candidates(workbook, preferred))
    except PasswordError:
        return _answer(problem="locked")
    except (CalamineError, ValueError) as error:
        return _answer(problem="too large" if "limit exceeded" in str(error) else "damaged")
    if sheet.height * sheet.width > max_cells:
        return _answer(problem="too large")
    _answer(sheets=sorted(names, key=lambda name: name != sheet.name))
    with open(sys.stdout.fileno(), "w", encoding="utf-8", newline="", closefd=False) as output:
        rows: Any = sheet.iter_rows() if sheet.height else []
        csv.writer(output, lineterminator="\n").writerows(map(_text, row) for row in rows)
    return None


def _answer(**fields: Any) -> None:
    print(json.dumps(fields), flush=True)


def _candidates(workbook: CalamineWorkbook, preferred: str) -> list[str]:
    sheets = workbook.sheets_metadata
    visible = [sheet.name for sheet in sheets if sheet.visible == SheetVisibleEnum.Visible]
    fitting = [name for name in visible if re.fullmatch(preferred, name.lower())]
    return fitting or visible or workbook.sheet_names


def _largest(workbook: CalamineWorkbook, names: list[str]) -> Any:
    sheets = (workbook.get_sheet_by_name(name, load_merged_cells=False) for name in names)
    return max(sheets, key=lambda sheet: sheet.height * sheet.width)


def _text(cell: Any) -> str:
    if isinstance(cell, float):
        # A sheet keeps 15 digits, so a longer number is shown as the rounded one that it is.
        return (
            f"{cell:.14E}" if cell >= 1e15 else str(int(cell)) if cell.is_integer() else repr(cell)
        )
    return " ".join(str(cell).splitlines())  # so that line numbers stay row numbers


if __name__ == "__main__":
    main(*json.loads(sys.argv[1]))
