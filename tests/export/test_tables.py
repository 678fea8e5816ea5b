import csv
import io

import numpy as np
import openpyxl
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mfcore.present.export import tables
from mfcore.present.export.tables import csv_bytes, write_csv, write_workbook

FORMULAS = ["=1+1", "+1+1", "-1+1", "@SUM(A1)", " =1+1", "\t=1", "\n=1", "＝1+1", "=cmd|'x'!A1"]
HARMLESS = ["![x](http://127.0.0.1:9/x)", "<b>x</b>", "-3", "007", "a\rb", 'a,"b"', "기생충"]


def csv_rows(content):
    assert content.startswith(b"\xef\xbb\xbf")
    return list(csv.reader(io.StringIO(content.decode("utf-8-sig"), newline="")))


def workbook(batches, tmp_path):
    file = io.BytesIO()
    write_workbook(batches, file, "Picks", tmp_path)
    return openpyxl.load_workbook(file)


def test_csv_disarms_formulas_and_leaves_other_text_alone():
    rows = csv_rows(csv_bytes(pd.DataFrame({"title": FORMULAS + HARMLESS})))
    assert [cell for (cell,) in rows[1:]] == [f"'{text}" for text in FORMULAS] + HARMLESS


@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.lists(st.text("=+-@ \t\r\n\",;'1a", min_size=1), min_size=1, max_size=4))
def test_no_text_breaks_out_of_its_csv_cell(texts):
    rows = csv_rows(csv_bytes(pd.DataFrame({"text": texts, "number": -1})))[1:]
    assert [number for _, number in rows] == ["-1"] * len(texts)
    for (cell, _), text in zip(rows, texts, strict=True):
        assert cell in (text, f"'{text}")
        assert not cell.lstrip().startswith(("=", "@"))


def test_csv_keeps_every_digit_and_has_one_header():
    batch = pd.DataFrame({"count": [12_345_678.0, np.nan], "predicted": np.float32([3.7, -0.05])})
    file = io.BytesIO()
    write_csv([batch, batch], file)
    assert csv_rows(file.getvalue()) == [list(batch), *[["12345678", "3.7"], ["", "-0.05"]] * 2]


def test_excel_holds_text_as_typed_and_numbers_as_numbers(tmp_path):
    texts = [*FORMULAS, "{=1+1}", "http://127.0.0.1:9/x", "<r><t>x</t></r>", "<b>x</b>", "007"]
    table = pd.DataFrame({"title": texts, "predicted": np.float32(3.7), "note": None})
    rows = list(workbook([table], tmp_path).active.iter_rows(min_row=2))
    assert [row[0].value for row in rows] == texts
    kinds = {
        (text.data_type, text.hyperlink, number.value, note.value) for text, number, note in rows
    }
    assert kinds == {("s", None, 3.7, None)}


@pytest.mark.parametrize(("count", "lengths"), [(0, [0]), (10, [5, 5]), (12, [5, 5, 2])])
def test_rows_beyond_a_sheet_continue_on_the_next(tmp_path, monkeypatch, count, lengths):
    monkeypatch.setattr(tables, "SHEET_ROWS", 5)
    table = pd.DataFrame({"rank": np.arange(count)})
    sheets = [list(sheet.values) for sheet in workbook([table[:7], table[7:]], tmp_path)]
    assert [len(rows) - 1 for rows in sheets] == lengths
    assert {rows[0] for rows in sheets} == {("rank",)}
    assert [rank for rows in sheets for (rank,) in rows[1:]] == list(range(count))
