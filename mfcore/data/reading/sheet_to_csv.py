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
            return print(json.dumps({"problem": "no such sheet", "sheets": names}))
        visible = [
            s.name for s in workbook.sheets_metadata if s.visible == SheetVisibleEnum.Visible
        ]
        fitting = [name for name in visible if re.fullmatch(preferred, name.lower())]
        sheets = map(
            workbook.get_sheet_by_name, [chosen] if chosen else fitting or visible or names
        )
        sheet = max(sheets, key=lambda each: each.height * each.width)
    except (CalamineError, ValueError) as error:
        return print(
            json.dumps({"problem": "locked" if type(error) is PasswordError else "damaged"})
        )
    if sheet.height * sheet.width > max_cells:
        return print(json.dumps({"problem": "too large"}))
    print(json.dumps({"sheets": sorted(names, key=lambda name: name != sheet.name)}), flush=True)
    with open(sys.stdout.fileno(), "w", encoding="utf-8", newline="", closefd=False) as output:
        rows = sheet.iter_rows() if sheet.height else iter([])
        csv.writer(output, lineterminator="\n").writerows(map(_text, row) for row in rows)
    return None


def _text(cell: Any) -> str:
    if isinstance(cell, float):
        return str(int(cell)) if cell.is_integer() else repr(cell)
    return " ".join(str(cell).splitlines())  # so that line numbers stay row numbers


if __name__ == "__main__":
    main(*json.loads(sys.argv[1]))
