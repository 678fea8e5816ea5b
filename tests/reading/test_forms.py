"""One table, written in every supported form, gives the same ratings back."""

import gzip
import io
import random
from datetime import UTC, datetime

import pandas as pd
import pytest

import mfcore
from tests.reading.samples import as_text, as_workbook, as_zip, table, triples

IDS = {
    "numbers": ([str(n) for n in range(101, 113)], [str(n) for n in range(2001, 2040, 4)]),
    "codes": (
        ["007", "7", "NA", "0", "104000100187", "u-1", "nil", "1e5"],
        ["0739432540", "031242227X", "B00004", "12", "012", "x_9"],
    ),
    "western": (
        ["José García", "Zoë", "O'Brien", "François", "Ann Lee", "Müller, Jörg"],
        ["Les Misérables", "Amélie", 'The "Best" Man', "Good, Bad; Ugly", "Léon: Part 2", "Up"],
    ),
    "korean": (
        ["김철수", "이영희", "박민수", "최지우", "정하늘"],
        ["기생충", "올드보이", "살인의 추억", "부산행", "괴물", "아가씨"],
    ),
}
SCALES = [[1, 2, 3, 4, 5], [0.5, 1, 2.5, 3, 4.5, 5], [-9.95, -2, 0, 0.05, 7.25, 10], [20, 55, 100]]
HEADERS = [
    ("user", "item", "rating", "time"),
    ("userId", "movieId", "rating", "timestamp"),
    ("CUSTOMER", "ISBN", "Stars", "Date"),
    ("user_id:token", "item_id:token", "rating:float", "timestamp:float"),
    ("Reviewer", "Movie", "Score", "Rated at"),
]
TIMES = [
    lambda moment: int(moment.timestamp()),
    lambda moment: int(moment.timestamp()) * 1000,
    lambda moment: f"{moment:%Y-%m-%d %H:%M:%S}",
    datetime.isoformat,
    lambda moment: f"{moment:%d.%m.%Y %H:%M:%S}",
    lambda moment: f"{moment:%m/%d/%Y %I:%M:%S %p}",
]
ENCODINGS = {"western": ["latin-1", "cp1252"], "korean": ["cp949"]}


def drawn_table(draw):
    ids = draw.choice(list(IDS))
    return ids, table(draw.random(), *IDS[ids], draw.choice(SCALES))


def spelled(rows, draw, decimal=".", korean=False):
    """The rows with or without a header, and with reordered, extra and empty columns."""
    time = draw.choice(TIMES)
    cells = [
        [user, item, f"{value:g}".replace(".", decimal), time(datetime.fromtimestamp(at, UTC))]
        for user, item, value, at in rows
    ]
    if draw.random() < 0.3:
        return cells
    header = ("사용자", "영화", "평점", "시간") if korean else draw.choice(HEADERS)
    extra = draw.choice([[], ["comment"], ["comment", ""]])
    cells = [[*header, *extra], *([*row, *["fine", ""][: len(extra)]] for row in cells)]
    order = draw.sample(range(len(cells[0])), len(cells[0]))
    return [[row[at] for at in order] for row in cells]


def assert_same(ratings, rows):
    assert triples(ratings) == [row[:3] for row in rows]
    assert ratings.times.tolist() == [row[3] for row in rows]


@pytest.mark.parametrize("seed", range(180))
def test_any_text_form(seed):
    draw = random.Random(seed)
    ids, rows = drawn_table(draw)
    separator = ["\t", ",", ";", "|", " ", "::"][seed % 6]
    line_end = draw.choice(["\n", "\r\n", "\r"])
    cells = spelled(rows, draw, draw.choice(".,"), ids == "korean")
    if separator == " ":  # spaces can't set an empty cell apart
        cells = [[cell for cell in row if cell != ""] for row in cells]
    if draw.random() < 0.3:
        cells.insert(draw.randrange(2, len(cells)), [])
    above = draw.choice(["", "", "# exported\n# by someone\n", f"sep={separator}\n", "Ratings\n\n"])
    text = above.replace("\n", line_end) + as_text(cells, separator, line_end, draw.random() < 0.2)
    content = text.encode(draw.choice(["utf-8", "utf-8-sig", "utf-16", *ENCODINGS.get(ids, [])]))
    pack = draw.choice([bytes, bytes, gzip.compress, lambda each: as_zip({"a/b.txt": each})])
    assert_same(mfcore.read_ratings(io.BytesIO(pack(content))), rows)


@pytest.mark.parametrize("seed", range(8))
def test_any_workbook(seed):
    draw = random.Random(seed)
    _, rows = drawn_table(draw)
    sheets = {"About": [["Our survey"]], "Answers": [["Ratings"], [], *spelled(rows, draw)]}
    content = as_workbook(sheets, ["openpyxl", "odf"][seed % 2])
    assert_same(mfcore.read_ratings(io.BytesIO(content)), rows)


@pytest.mark.parametrize("seed", range(12))
def test_any_typed_table(seed):
    draw = random.Random(seed)
    _, rows = drawn_table(draw)
    frame = pd.DataFrame(rows, columns=draw.choice(HEADERS))
    user, time = frame.columns[[0, 3]]
    frame[user] = frame[user].astype(draw.choice(["str", "category", "object"]))
    frame[time] = draw.choice([frame[time], pd.to_datetime(frame[time], unit="s", utc=seed < 6)])
    assert_same(mfcore.read_ratings(frame), rows)
    assert_same(mfcore.read_ratings(io.BytesIO(frame.to_parquet())), rows)


@pytest.mark.parametrize("seed", range(48))
def test_any_grid(seed):
    draw = random.Random(seed)
    _, rows = drawn_table(draw)
    frame = pd.DataFrame([row[:3] for row in rows], columns=["user", "item", "rating"])
    down, across = draw.sample(["user", "item"], 2)
    grid = frame.pivot(index=down, columns=across, values="rating")
    text = grid.to_csv(sep=draw.choice(",;\t"), na_rep=draw.choice(["", "NA", "-"]))
    for source in (io.StringIO(text), grid):
        assert sorted(triples(mfcore.read_ratings(source))) == sorted(row[:3] for row in rows)


@pytest.mark.parametrize("late", ["007", "+7", "-7", "0x7", "x", "104000100187"])
def test_a_late_id_of_another_kind_disturbs_no_other(monkeypatch, late):
    rows = table(2, ["0", "7", *IDS["numbers"][0]], IDS["numbers"][1], SCALES[0])
    rows.insert(60, (late, *rows[0][1:]))
    monkeypatch.setattr("mfcore.reading.files.CHUNK_BYTES", 400)
    monkeypatch.setattr("mfcore.reading.columns._PENDING_CELLS", 0)
    ratings = mfcore.read_ratings(io.StringIO(as_text(rows)))
    assert_same(ratings, rows)
    assert ratings.users.ids.tolist() == list(dict.fromkeys(row[0] for row in rows))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "cp1252"])
def test_pieces_may_end_anywhere(monkeypatch, encoding):
    rows = table(1, IDS["western"][0], [*IDS["western"][1], "Two\nlines"], SCALES[1])
    content = as_text([HEADERS[0], *rows], line_end="\r\n").encode(encoding)
    for size in range(300, 320):
        monkeypatch.setattr("mfcore.reading.files.CHUNK_BYTES", size)
        assert_same(mfcore.read_ratings(io.BytesIO(content), encoding=encoding), rows)
