"""Wrong, damaged and oversized files give a UserError, and nothing else does."""

import contextlib
import gzip
import io
import random

import numpy as np
import openpyxl
import pandas as pd
import pytest

import mfcore
from mfcore.reading import limits
from mfcore.reading.pairs import read_pairs
from tests.reading.samples import as_workbook, as_zip, read, with_values

GOOD = with_values([1, 2, 3, 4, 5] * 20).replace(" / ", "\n").encode()
PARQUET = pd.read_csv(io.BytesIO(GOOD), names=["user", "item", "rating"]).to_parquet()


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "is empty"),
        (b"\xef\xbb\xbf \r\n\r\n", "is empty"),
        (b"user,item,rating\n", "no rows under it"),
        (b"Dear Ann here it is\nas you asked me to\nDear me so late now\n", "the wrong file"),
        (b"hello\nworld\n", "no columns"),
        (b"user,item,rating\na,x,?\nb,x,n/a\n", "No ratings were found"),
        (b"movieId,title,genres\n1,Up,Comedy\n", "No column of users"),
        (b'[{"user": 1, "item": 2, "rating": 3},\n {"user": 1, "item": 3, "rat', "JSON is damaged"),
        (b"<!DOCTYPE html>\n<html lang=en>\n<p>Sign in</p>\n<p>Sign up</p>", "web page"),
        (b"%PDF-1.4\n1 0 obj\n2 0 obj\n1 1 R\n", "PDF"),
        (b"\x89PNG\r\n\x1a\n" + random.Random(0).randbytes(2000), "not a table"),
        (gzip.compress(GOOD)[:-30], "damaged, cut short"),
        (as_zip({"a.csv": GOOD})[:-30], "damaged, cut short"),
        (as_zip({"README.md": "Hello"}), "holds no table"),
        (as_zip({"[Content_Types].xml": "<a/>", "word/document.xml": "<a/>"}), "not a spreadsheet"),
        (PARQUET[:-30], "Parquet file is damaged"),
    ],
    ids=lambda each: each if isinstance(each, str) else "",
)
def test_a_wrong_file_is_named_as_such(content, message):
    with pytest.raises(mfcore.UserError, match=message):
        mfcore.read_ratings(io.BytesIO(content))


def test_a_wrong_path(tmp_path):
    for source, message in ((tmp_path / "x", "no file"), (tmp_path, "a folder"), (3, "not a int")):
        with pytest.raises(mfcore.UserError, match=message):
            mfcore.read_ratings(source)


@pytest.mark.parametrize("pack", [bytes, gzip.compress, lambda each: as_zip({"a.csv": each})])
@pytest.mark.parametrize(
    ("limit", "message"), [("RATINGS", "limit of 50 ratings"), ("UNPACKED_BYTES", "GB unpacked")]
)
def test_a_limit_is_named(monkeypatch, pack, limit, message):
    monkeypatch.setattr(limits, limit, 50)
    with pytest.raises(mfcore.UserError, match=message):
        mfcore.read_ratings(io.BytesIO(pack(GOOD)))


def test_an_endless_line_and_a_header_without_its_cells():
    with pytest.raises(mfcore.UserError, match="line longer than"):
        mfcore.read_ratings(io.BytesIO(gzip.compress(b"1," * limits.LINE_BYTES, 1)))
    header = ",".join(f"film {n}" for n in range(5_000))
    with pytest.raises(mfcore.UserError, match="far shorter than its header"):
        read(" / ".join([f"user,{header}", *["a,1"] * 5_000]), layout="wide")


def test_a_far_away_cell_is_refused_and_ends_no_process():
    workbook = openpyxl.load_workbook(io.BytesIO(as_workbook({"a": [["a", "x", 1]]})))
    workbook.active["XFD1048576"] = "oops"
    workbook.save(file := io.BytesIO())
    with pytest.raises(mfcore.UserError, match="limit of 20,000,000 cells"):
        mfcore.read_ratings(file)


def test_a_zips_member_names_lead_nowhere(tmp_path):
    (tmp_path / "in").mkdir()
    (tmp_path / "in" / "a.zip").write_bytes(as_zip({"../../ratings.csv": GOOD}))
    assert len(mfcore.read_ratings(tmp_path / "in" / "a.zip")) == 100
    assert [path.name for path in tmp_path.rglob("*")] == ["in", "a.zip"]


SEEDS = [
    b"user,item,rating,time\n1,1,4.5,2024-01-02\n2,1,3,2024-02-13 10:00\n2,2,99,\n",
    b"1::1::5::978300760\n1::2::3::978300761\n2::1::-1::978300762\n",
    b';Sam;Ann;Sam\r\nAlien;5;;1,5\r\n"Up; again";4;2;\r\n',
    b"1|Up (2009)|01-Jan-2009||0|1\n2|Heat|13/02/1995||1|0\n",
    b"1 1 4\n1 2 3\n2 1 0\n",
    PARQUET,
    gzip.compress(GOOD, mtime=0),
    as_zip({"ratings.csv": GOOD}),
]
SPLINTERS = [
    *(mark.encode() for mark in [*',;|\t "\n\r#-.\\\0', "::", "\n\n", "é", "평점", "★", "²", "٣"]),
    *b"user item rating id title NaN inf 1e999 99 0 Total 31/31/31 1,234 9999-99-99 \xff".split(),
    b"9" * 30,
]
KEYWORDS = [
    *[{}] * 6,
    *({"layout": layout} for layout in ("wide", "long")),
    *({"header": header} for header in (True, False)),
    *({"separator": separator} for separator in (" ", "::")),
    *({"time_column": 2}, {"rating_column": False}, {"kind": "counts"}, {"encoding": "utf-16"}),
]


def mutated(draw):
    content = bytearray(draw.choice(SEEDS))
    for _ in range(draw.randrange(1, 8)):
        at = draw.randrange(len(content) + 1)
        splinter = draw.choice([b"", draw.choice(SPLINTERS), content[draw.randrange(at + 1) : at]])
        content[at : at + draw.choice([0, 0, 1, len(splinter), 20])] = splinter
    return io.BytesIO(content)


def fuzz(seed):
    draw, known = random.Random(seed), "1,1,5 / 2,1,3 / 2,2,1"
    with contextlib.suppress(mfcore.UserError):
        ratings = mfcore.read_ratings(mutated(draw), **draw.choice(KEYWORDS))
        assert len(ratings) and np.isfinite(ratings.values).all()
        assert not ratings.frame.duplicated(["user", "item"]).any()
    with contextlib.suppress(mfcore.UserError):
        ratings = read(known, **{draw.choice(["items", "users", "test"]): mutated(draw)})
        assert len(ratings.titles) == len(ratings.items)
    with contextlib.suppress(mfcore.UserError):
        assert len(read_pairs(mutated(draw), read(known)).frame)


@pytest.mark.parametrize("batch", range(3))
def test_mutated_files_give_ratings_or_a_user_error(batch):
    for seed in range(100 * batch, 100 * (batch + 1)):
        fuzz(seed)


def test_damage_to_one_line_leaves_the_other_rows_as_they_are():
    lines = [f"u{row // 6},i{row % 7},{1 + row % 5}".encode() for row in range(42)]
    read_anyway = 0
    for seed in range(150):
        draw = random.Random(seed)
        place, at = draw.randrange(len(lines)), draw.randrange(7)
        damaged = lines[place][:at] + draw.choice(SPLINTERS) + lines[place][at:]
        content = b"\n".join([b"user,item,rating", *lines[:place], damaged, *lines[place + 1 :]])
        with contextlib.suppress(mfcore.UserError):
            frame = mfcore.read_ratings(io.BytesIO(content)).frame
            found = {f"{u},{i},{value:g}".encode() for u, i, value in frame.to_numpy()}
            assert set(lines) - found <= {lines[place]}, content
            read_anyway += 1

    assert read_anyway > 120
