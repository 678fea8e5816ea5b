import io

import pytest

import mfcore
from tests.reading.samples import as_text, as_workbook, read, said, triples

FILMS_DOWN = [
    ["", "Sam", "Ann", "Sam"],
    ["Alien", 5, None, 1],
    ["The Matrix", 4, 2, None],
    ["Toy Story", None, 3, 2],
]


@pytest.mark.parametrize("save", [lambda r: as_workbook({"a": r}), lambda r: as_text(r).encode()])
def test_films_down_people_across_and_two_of_one_name(save):
    ratings = mfcore.read_ratings(io.BytesIO(save(FILMS_DOWN)))
    assert sorted(triples(ratings)) == [
        ("Ann", "The Matrix", 2),
        ("Ann", "Toy Story", 3),
        ("Sam", "Alien", 5),
        ("Sam", "The Matrix", 4),
        ("Sam (2)", "Alien", 1),
        ("Sam (2)", "Toy Story", 2),
    ]
    assert "a row per item and a column per user" in said(ratings)
    swapped = mfcore.read_ratings(io.BytesIO(save(FILMS_DOWN)), swap=True)
    assert swapped.users.ids.tolist() == ratings.items.ids.tolist()


def test_a_survey_form_with_times_and_totals():
    ratings = read(
        "Timestamp,Your name,Alien,Up,Heat,Average / 2024-01-05 10:00,Ann,5,,3,4"
        " / 2024-01-06 11:00,Bo,1,2,,1.5 / ,Average,3,2,3,2.75"
    )
    assert triples(ratings) == [
        ("Ann", "Alien", 5),
        ("Ann", "Heat", 3),
        ("Bo", "Alien", 1),
        ("Bo", "Up", 2),
    ]
    assert "leaving out “Timestamp”, “Average”" in said(ratings)


def test_rows_may_stop_at_their_last_rating():
    ratings = read("name,Alien,Up,Heat,Jaws / Ann,5,3 / Bo,1,2 / Cy,,4 / Di,1,,,2")
    assert (len(ratings), triples(ratings)[-1]) == (7, ("Di", "Jaws", 2))


def test_a_bare_grid_with_a_count_in_front():
    ratings = read("9,1,2,3,4,5,6,7,-8,0,99 / 8,99,99,-3.5,4,5,6,7,8,9,10")
    assert (len(ratings), ratings.scale) == (17, (-8, 10))
    assert triples(ratings)[9] == ("2", "3", -3.5)


def test_the_layout_can_be_overruled():
    assert len(read("1,2,3 / 4,5,1", layout="wide", user_column=False)) == 6
    assert len(read("a,1,2,3,4 / b,2,3,4,5", layout="long")) == 2
