"""Files with a row per rating: columns, ids, repeats, and rows that are left out."""

import io

import numpy as np
import pandas as pd
import pytest

import mfcore
from mfcore.data.feedback import Feedback
from mfcore.reading.choices import Choices
from mfcore.reading.reader import Reader
from tests.reading.samples import as_workbook, lines, read, said, triples, with_values


@pytest.mark.parametrize("header", ["userId,movieId,rating / ", ""])
def test_a_header_is_told_from_a_first_rating(header):
    assert triples(read(header + "1,1,4.0 / 2,1,3.0")) == [("1", "1", 4), ("2", "1", 3)]


def test_unreadable_ratings_are_skipped_and_listed():
    text = "user,item,rating / a,x,5 / a,y, /  / b,x,n/a / b,y,#N/A / c,x,2 / ,x,3 / c,y,1,9"
    reader = Reader(lines(text), Choices())
    ratings = reader.read()
    assert triples(ratings) == [("a", "x", 5), ("c", "x", 2)]
    assert "Skipped 3 rows (lines 3, 5, 6): the rating is empty or not a number" in said(ratings)
    assert reader.report.skipped["line"].tolist() == [3, 5, 6, 8, 9]
    assert reader.report.skipped["content"].tolist()[1] == "b, x, n/a"


def test_the_latest_of_repeated_ratings_wins():
    ratings = read("a,x,5,200 / a,x,2,100 / b,x,3,100")
    assert triples(ratings) == [("a", "x", 5), ("b", "x", 3)]
    assert "Merged 1 row with a repeated user and item: the latest" in said(ratings)


def test_without_times_the_last_of_repeated_ratings_wins():
    ratings = read("a,x,5 / a,x,2 / b,x,3")
    assert triples(ratings) == [("a", "x", 2), ("b", "x", 3)]
    assert "the last rating was kept" in said(ratings)


def test_repeats_are_found_in_every_part_of_a_long_file(monkeypatch):
    monkeypatch.setattr("mfcore.data.events._SORTED_AT_ONCE", 3)
    rows = [f"u{user},{item},3" for user in range(9) for item in "wxyzw"]
    assert len(read(" / ".join(rows))) == 9 * 4


def test_repeats_cannot_leak_into_the_held_out_part():
    draw = np.random.default_rng(0)
    users, items = np.divmod(draw.choice(100 * 60, 2000, replace=False), 60)
    once = pd.DataFrame({"user": users, "item": items, "rating": draw.integers(1, 6, 2000)})
    ratings = mfcore.read_ratings(pd.concat([once, once], ignore_index=True))
    assert len(ratings) == 2000
    parts = mfcore.Split(validation=0, test=0.25).apply(ratings)
    model = mfcore.fit(parts.train, mfcore.Config(method="sgd"))
    test = parts.test.frame
    errors = model.predict(test["user"], test["item"]) - test["rating"]
    assert (errors**2).mean() >= ((parts.train.values.mean() - test["rating"]) ** 2).mean()


def test_ids_are_kept_as_written():
    ids = ["104000100187", "007", "7", "NA", "0"]
    ratings = read(" / ".join(f"{each},{each},3" for each in ids))
    assert ratings.users.ids.tolist() == ratings.items.ids.tolist() == ids


def test_ids_lose_only_their_padding_and_a_spreadsheets_point_zero():
    assert read("a , x,5 /  a,y ,3").users.ids.tolist() == ["a"]
    assert read("12.0,x,5 / 13.0,x,3").users.ids.tolist() == ["12", "13"]
    assert read("1.0,x,5 / 1.5,x,3 / 1,x,2").users.ids.tolist() == ["1.0", "1.5", "1"]
    sheet = as_workbook({"a": [[12.0, "007", 5], [104000100187.0, "7", 3.5]]})
    expected = [("12", "007", 5), ("104000100187", "7", 3.5)]
    assert triples(mfcore.read_ratings(io.BytesIO(sheet))) == expected


@pytest.mark.parametrize("slip", ["ann", "Ann.", "Ａｎｎ"])
def test_ids_that_are_nearly_the_same_stay_apart_and_are_pointed_out(slip):
    ratings = read(f"Ann,x,5 / {slip},y,3")
    assert len(ratings.users) == 2
    assert f"nearly the same, such as “Ann” and “{slip}”" in said(ratings)


@pytest.mark.parametrize(
    "time", ["1,704,153,600", "1 704 153 600", "1.7041536E+09", "20240102", "45293", "2 Jan 2024"]
)
def test_times_as_spreadsheets_write_them(time):
    assert read(f"user;item;rating;time / a;x;5;{time}").times.tolist() == [1_704_153_600]


def test_ratings_without_overlap_say_so():
    ratings = read("a,x,5 / b,y,3 / c,z,1 / d,w,4 / e,v,2")
    assert "too little overlap to learn from" in said(ratings)
    assert np.isfinite(ratings.values).all()


@pytest.mark.parametrize(
    "spoil",
    [
        lambda rows: ["# MovieLens", "# user, item, rating, time", *rows],
        lambda rows: [rows[0] + "\t", *rows[1:]],
        lambda rows: [*rows[:20], rows[20] + "\t", *rows[21:]],
        lambda rows: [*rows[:20], "# a remark", "", *rows[20:], "", ""],
    ],
)
def test_comments_and_trailing_tabs_change_nothing(spoil):
    rows = [f"{n % 9 + 1}\t{n + 100}\t{n % 5 + 1}\t{881250949 + n}" for n in range(40)]
    pd.testing.assert_frame_equal(read(" / ".join(spoil(rows))).frame, read(" / ".join(rows)).frame)


def test_an_unclosed_quote_spoils_no_other_row():
    ratings = read('a,x,5 / a,"12 inch,3 / b,x,4 / b,7" single,2 / c,x,1')
    assert ratings.values.tolist() == [5, 3, 4, 2, 1]


def test_aligned_columns_and_joined_files():
    assert len(read("1    10   4 / 22   1    3 / 333  2    1")) == 3
    joined = read("user,item,rating / a,x,5 / user,item,rating / b,x,3 / Total,,8")
    assert triples(joined) == [("a", "x", 5), ("b", "x", 3)]


def test_a_saved_index_is_not_taken_for_the_users():
    assert triples(read(",a,b,c / 0,7,70,5 / 1,7,80,3 / 2,8,70,1", confirmed=True)) == [
        ("7", "70", 5),
        ("7", "80", 3),
        ("8", "70", 1),
    ]


def test_users_and_items_alone_are_picks():
    ratings = read("customer,product / a,x / a,x / b,x / b,y")
    assert ratings.feedback is Feedback.COUNTS
    assert triples(ratings) == [("a", "x", 2), ("b", "x", 1), ("b", "y", 1)]


def test_every_guess_about_columns_can_be_overruled():
    text = "p,q,r,s / a,x,5,1 / b,y,3,2"
    chosen = read(text, user_column="Q", item_column=0, rating_column="s", time_column=False)
    assert triples(chosen) == [("x", "a", 1), ("y", "b", 2)]
    assert chosen.times is None
    assert triples(read("a,x,5 / b,y,3", swap=True, header=True)) == [("y", "b", 3)]
    assert len(read("user,item / a,x", header=False)) == 2


def test_a_minimum_holds_for_all_that_is_left():
    ratings = read("a,x,1 / a,y,2 / b,x,3 / b,y,4 / c,x,5 / c,z,5", min_ratings=2)
    assert ratings.users.ids.tolist() == ["a", "b"]
    assert "Skipped 2 rows (lines 5, 6): the user or the item has fewer than 2" in said(ratings)


def test_unclear_dates_are_asked_about():
    text = "user,item,rating,date / a,x,5,01/02/2024 / a,y,3,03/04/2024"
    with pytest.raises(mfcore.UserError, match="day_first=True"):
        read(text)
    assert str(read(text, day_first=True).frame["time"][0].date()) == "2024-02-01"
    assert str(read(text, day_first=False).frame["time"][0].date()) == "2024-01-02"


def test_a_rating_without_a_time_is_kept():
    ratings = read("user,item,rating,date / a,x,5,2024-02-01 / a,y,3,soon / b,x,1,5 Mar 2024")
    assert [str(time)[:10] for time in ratings.frame["time"]][1:] == ["NaT", "2024-03-05"]
    assert "1 row had no readable time (line 3)" in said(ratings)
    parts = mfcore.Split("date", validation=0, test=0.5).apply(ratings)
    assert (triples(parts.train), triples(parts.test)) == ([("a", "x", 5)], [("b", "x", 1)])


@pytest.mark.parametrize(
    ("keywords", "message"),
    [
        ({"seperator": ","}, "no keyword seperator"),
        ({"scale": (5, 1)}, "`scale` must be"),
        ({"not_rated": "zero"}, "`not_rated` must be"),
        ({"encoding": "klingon"}, "`encoding` must be"),
        ({"user_column": "who"}, "no column 'who'"),
        ({"user_column": 0, "item_column": 0}, "two roles"),
        ({"min_ratings": 50}, "fewer than 50"),
    ],
)
def test_wrong_keywords_are_named(keywords, message):
    with pytest.raises(mfcore.UserError, match=message):
        read(with_values([1, 2, 3]), **keywords)
