"""Titles, users and test files, and lists of pairs."""

import io

import pandas as pd
import pytest

import mfcore
from mfcore.reading.companions import sort_out
from mfcore.reading.pairs import read_pairs
from tests.reading.samples import as_workbook, as_zip, lines, read, said, triples

RATINGS = "7,1,5 / 7,2,3 / 8,1,4 / 8,3,1"
TITLES = "id,title,genres / 1,Up (2009),Comedy|Drama / 2,Heat (1995), / 9,Unrated,Drama"


@pytest.mark.parametrize(("title", "encoding"), [("Misérables", "latin-1"), ("기생충", "cp949")])
@pytest.mark.parametrize("form", ["id,title\n1,{}\n2,Up\n", "1|{}\n2|Up\n", "1::{}::Drama\n"])
def test_titles_keep_their_letters(title, encoding, form):
    assert read(RATINGS, items=io.BytesIO(form.format(title).encode(encoding))).titles[0] == title


def test_an_alphabet_that_is_not_guessed_can_be_named():
    titles = io.BytesIO("1,Nóż w wodzie\n".encode("cp1250"))
    assert read(RATINGS, items=titles, encoding="cp1250").titles[0] == "Nóż w wodzie"


def test_titles_years_genres_and_the_share_matched():
    ratings = read(RATINGS, items=lines(TITLES))
    assert ratings.items.ids.tolist() == ["1", "2", "3", "9"]
    assert ratings.titles.tolist() == ["Up (2009)", "Heat (1995)", "3", "Unrated"]
    assert ratings.item_table.loc[0].tolist() == ["Up (2009)", 2009, "Comedy|Drama"]
    assert ratings.item_count == 3
    assert "Matched 2 of the 3 items (66.6%)" in said(ratings)


def test_side_files_come_in_any_form():
    titles = as_workbook({"Sheet": [["Name", "Year", "Movie ID"], ["Up", 2009, 1.0]]})
    people = pd.DataFrame({"Age": [30, 41], "user": [8, 7], "zip": ["01234", "99999"]})
    ratings = read(RATINGS, items=io.BytesIO(titles), users=people)
    assert ratings.item_table.loc[0, ["title", "year"]].tolist() == ["Up", 2009]
    assert ratings.user_table.to_dict("list") == {"age": [41, 30], "zip": ["99999", "01234"]}


def test_amounts_in_a_users_file_are_numbers():
    people = read(RATINGS, users=lines("user;income / 7;1.200,5 / 8;n/a / ```")).user_table
    assert people["income"].fillna(0).tolist() == [1200.5, 0]


def test_a_titles_file_for_other_ratings_is_refused():
    with pytest.raises(mfcore.UserError, match=r"titles file can't be used.*None of its ids"):
        read(RATINGS, items=lines("id,title / tt1,Up / tt2,Heat"))


@pytest.mark.parametrize(
    "members",
    [
        {
            "ml-100k/u.data": "7\t1\t5\t881250949\n",
            "ml-100k/ua.base": "7\t1\t1\t881250949\n" * 9,
            "ml-100k/u.item": "1|Up (2009)|01-Jan-2009||http://x|0|1" + "|0" * 17 + "\n",
            "ml-100k/u.user": "7|24|M|writer|85711\n",
        },
        {
            "ml-1m/ratings.dat": "7::1::5::978300760\n",
            "ml-1m/movies.dat": "1::Up (2009)::Action\n",
            "ml-1m/users.dat": "7::M::24::10::48067\n",
            "__MACOSX/ml-1m/._ratings.dat": "junk",
        },
        {
            "ml-25m/genome-scores.csv": "movieId,tagId,relevance\n" + "1,1,0.5\n" * 99,
            "ml-25m/ratings.csv": "userId,movieId,rating,timestamp\n7,1,5.0,1147880044\n",
            "ml-25m/movies.csv": "movieId,title,genres\n1,Up (2009),Action\n",
            "ml-25m/README.txt": "Words " * 999,
        },
    ],
)
def test_a_movielens_zip_of_each_edition(members):
    ratings = mfcore.read_ratings(io.BytesIO(as_zip(members)))
    assert triples(ratings) == [("7", "1", 5)]
    assert ratings.item_table.loc[0].tolist() == ["Up (2009)", 2009, "Action"]
    if any("user" in name for name in members):
        assert ratings.user_table.loc[0, ["age", "gender"]].tolist() == [24, "M"]


def test_files_in_the_same_folder_are_used_only_on_request(tmp_path):
    (tmp_path / "ratings.csv").write_bytes(lines(RATINGS).read())
    (tmp_path / "movies.csv").write_bytes(lines(TITLES).read())
    (tmp_path / "users.csv").write_text("id,age\nnobody,3\n")
    assert mfcore.read_ratings(tmp_path / "ratings.csv").item_table is None
    ratings = mfcore.read_ratings(tmp_path / "ratings.csv", beside=True)
    assert ratings.titles[0] == "Up (2009)"
    assert "users.csv was not used" in said(ratings)


def test_a_sheet_or_a_member_can_be_picked():
    sheets = {"big": [["a", "x", 1], ["a", "y", 2]], "small": [["b", "x", 3]]}
    workbook = as_workbook(sheets)
    assert len(mfcore.read_ratings(io.BytesIO(workbook))) == 2
    assert triples(mfcore.read_ratings(io.BytesIO(workbook), sheet="small")) == [("b", "x", 3)]
    with pytest.raises(mfcore.UserError, match="Its sheets are “big”, “small”"):
        mfcore.read_ratings(io.BytesIO(workbook), sheet="other")
    archive = io.BytesIO(as_zip({"ratings.xlsx": workbook, "b.csv": "c,z,4"}))
    assert len(mfcore.read_ratings(archive)) == 2
    assert triples(mfcore.read_ratings(archive, member="b.csv")) == [("c", "z", 4)]


def test_a_test_file_is_held_out_and_never_learned_from():
    ratings = read(RATINGS, test=lines("7,1,2 / 9,3,4"))
    parts = mfcore.Split("file", validation=0).apply(ratings)
    assert triples(parts.test) == [("7", "1", 2), ("9", "3", 4)]
    assert triples(parts.train) == [("7", "2", 3), ("8", "1", 4), ("8", "3", 1)]


@pytest.mark.parametrize(
    ("test", "message"),
    [("7,3 / 8,2", "no column of ratings"), ("a,b,3", "shares no"), (RATINGS, "every rating")],
)
def test_a_useless_test_file_is_refused(test, message):
    with pytest.raises(mfcore.UserError, match=message):
        read(RATINGS, test=lines(test))


def test_files_that_come_together_are_sorted_by_name():
    sizes = {"u.item": 90, "u1.test": 50, "u1.base": 40, "README": 99, "u.user": 5}
    roles = {"ratings": "u1.base", "items": "u.item", "users": "u.user", "test": "u1.test"}
    assert sort_out(sizes) == roles


@pytest.mark.parametrize(
    "text",
    [
        "7,1 / 8,2 / 7,1",
        "item;user / 1;7 / 2;8 / 1;7",
        "1\t7 / 2\t8 / 1\t7",
        "who,what / 7,Up (2009) / 8,Heat (1995) / 7,1",
        "user,item,rating / 7,1, / 8,2, / 7,1,",
    ],
)
def test_pairs_keep_their_order_and_repeats(text):
    pairs = read_pairs(lines(text), read(RATINGS, items=lines(TITLES)))
    assert pairs.frame.to_dict("list") == {"user": ["7", "8", "7"], "item": ["1", "2", "1"]}


def test_a_half_pair_is_noted():
    pairs = read_pairs(lines("user,item / a,x / b,"))
    assert (len(pairs.frame), pairs.notes) == (1, ["Skipped 1 row (line 3): no item."])


@pytest.mark.parametrize(
    ("encoding", "titles"),
    [
        ("cp1252", ["Amélie", "Die Brücke"]),
        ("cp1251", ["Брат", "Солярис"]),
        ("cp932", ["七人の侍", "もののけ姫"]),
        ("gb18030", ["霸王别姬", "花样年华"]),
        ("cp949", ["살인의 추억", "올드보이"]),
    ],
)
def test_the_alphabet_of_titles_is_guessed(encoding, titles):
    file = io.BytesIO("item,title\n1,{}\n2,{}\n".format(*titles).encode(encoding))
    assert read(RATINGS, items=file).titles[:2].tolist() == titles
