"""Excel and ODS sheets, read in a separate process so that no workbook can end this one."""

import json
import subprocess
import sys
from pathlib import Path

from mfcore.errors import UserError
from mfcore.reading import limits
from mfcore.reading.companions import NAMES
from mfcore.reading.files import File
from mfcore.reading.text import TextTable
from mfcore.text import quoted

_SCRIPT = Path(__file__).with_name("sheet_to_csv.py")
_SECONDS = 300
# In what a failed process wrote. One that ran out of memory may have written nothing.
_SIGNS = ((b"panicked", "damaged"), (b"ImportError", "no reader"))


def sheet_table(file: File, sheet: str | None, role: str) -> TextTable:
    """The chosen sheet, or else the one named for the role, or else the largest."""
    arguments = json.dumps([sheet, "|".join(NAMES[role]), limits.SHEET_CELLS])
    content = bytearray()
    for chunk, _ in file.chunks():
        content += chunk
        if len(content) > limits.UPLOAD_BYTES:
            raise _refusal("too large")
    try:
        command = [sys.executable, "-P", str(_SCRIPT), arguments]
        done = subprocess.run(command, input=content, capture_output=True, timeout=_SECONDS)
    except subprocess.TimeoutExpired:
        raise _refusal("too large") from None
    if done.returncode:
        raise _refusal(next((why for sign, why in _SIGNS if sign in done.stderr), "too large"))
    first_line, _, text = done.stdout.partition(b"\n")
    answer = json.loads(first_line)
    if "problem" in answer:
        raise _refusal(answer["problem"], ", ".join(map(quoted, answer.get("sheets", []))))
    table = TextTable(File(file.name, text), ",", "utf-8")
    table.sheets = answer["sheets"]
    table.description = f"the sheet {quoted(table.sheets[0])}"
    return table


def _refusal(problem: str, sheets: str = "") -> UserError:
    messages = {
        "no such sheet": f"This workbook has no sheet of that name. Its sheets are {sheets}.",
        "no reader": "The library that reads spreadsheets could not be loaded on this computer. "
        "Save the sheet as CSV, or install MF Studio again.",
        "locked": "This workbook has a password. Save a copy without one.",
        "damaged": "This file is damaged, or is not a spreadsheet. Save it again as Excel or CSV.",
        "too large": f"This sheet spans more than the limit of {limits.SHEET_CELLS:,} cells, "
        "counting the empty ones between its corners. Delete any stray cell far from the table, "
        "or save the sheet as CSV.",
    }
    return UserError(messages[problem])
