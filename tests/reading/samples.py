"""Small tables for the reader's tests, and the ways in which people save them."""

import csv
import io
import random
import zipfile

import pandas as pd

import mfcore


def lines(text):
    """A file in memory, in which ` / ` separates the lines."""
    return io.BytesIO((text.replace(" / ", "\n") + "\n").encode())


def read(text, **keywords):
    return mfcore.read_ratings(lines(text), **keywords)


def triples(ratings):
    return list(ratings.frame[["user", "item", "rating"]].itertuples(index=False, name=None))


def said(ratings):
    return " ".join(ratings.notes)


def with_values(values):
    """A file of distinct pairs with these ratings."""
    return " / ".join(f"u{at // 7},i{at % 7},{value}" for at, value in enumerate(values))


def table(seed, users, items, values):
    """Rows of user, item, rating and time. Every user and every item has several."""
    draw = random.Random(seed)
    rows = [
        (user, item, draw.choice(values), draw.randrange(10**9, 17 * 10**8))
        for row, user in enumerate(users)
        for column, item in enumerate(items)
        if (row + column) % 2 or draw.random() < 0.5
    ]
    draw.shuffle(rows)
    return rows


def as_text(rows, separator=",", line_end="\n", quote_all=False):
    if separator == "::":
        return "".join("::".join(map(str, row)) + line_end for row in rows)
    text = io.StringIO()
    quoting = csv.QUOTE_ALL if quote_all else csv.QUOTE_MINIMAL
    csv.writer(text, delimiter=separator, lineterminator=line_end, quoting=quoting).writerows(rows)
    return text.getvalue()


def as_workbook(sheets, engine="openpyxl"):
    file = io.BytesIO()
    with pd.ExcelWriter(file, engine=engine) as writer:
        for name, rows in sheets.items():
            pd.DataFrame(dict(enumerate(row)) for row in rows).to_excel(
                writer, sheet_name=name, header=False, index=False
            )
    return file.getvalue()


def as_zip(members):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return file.getvalue()
