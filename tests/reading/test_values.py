"""Scales, counts, and values that mean "not rated"."""

import numpy as np
import pytest

import mfcore
from mfcore.data.feedback import Feedback
from tests.reading.samples import read, said, with_values

ONE_TO_TEN = list(range(1, 11)) * 4


def test_counts_are_told_from_a_wide_scale():
    counts = read(with_values(np.geomspace(1, 350_000, 70).astype(int)))
    percent = read(with_values(range(1, 101)))
    assert (counts.feedback, percent.feedback) == (Feedback.COUNTS, Feedback.RATINGS)
    assert (percent.scale, len(percent)) == ((1, 100), 100)
    for ratings in (counts, percent):
        model = mfcore.fit(
            ratings, mfcore.Config(method="sgd" if ratings.feedback.is_explicit else "als")
        )
        assert np.isfinite(model.predict(ratings.frame["user"], ratings.frame["item"])).all()


def test_a_columns_name_or_a_keyword_makes_counts():
    assert read("user,item,plays / a,x,1 / a,y,2 / b,x,3").feedback is Feedback.COUNTS
    assert read(with_values([1, 2, 3]), kind="counts").feedback is Feedback.COUNTS
    assert read(with_values([1, 20, 3000]), kind="ratings").scale == (1, 3000)


def test_zero_is_a_rating_on_a_short_scale():
    ratings = read(with_values([0] * 7 + [0, 1, 2, 1, 2, 0, 1]))
    assert (len(ratings), ratings.scale) == (14, (0, 2))


def test_nothing_is_shifted_on_a_scale_around_zero():
    values = [-10, -1, 0, 0.05, 10, 0, 0, 0]
    assert read(with_values(values)).frame["rating"].tolist() == values


@pytest.mark.parametrize(("values", "blank"), [(ONE_TO_TEN, -1), ([-10, -3.5, 0, 10] * 10, 99)])
def test_an_evident_placeholder_is_noted_and_reversible(values, blank):
    text = with_values(values + [blank] * 10)
    ratings = read(text)
    assert ratings.values.tolist() == values
    assert f"{blank} was taken to mean “not rated”" in said(ratings)
    assert read(text, not_rated=None).values.tolist() == values + [blank] * 10


def test_a_mass_of_zeros_is_asked_about():
    text = with_values(ONE_TO_TEN + [0] * 60)
    with pytest.raises(mfcore.UserError, match=r"not_rated=0 .* not_rated=None"):
        read(text)
    assert read(text, not_rated=0).scale == (1, 10)
    assert len(read(text, not_rated=None)) == 100


def test_a_stated_scale_skips_what_lies_outside():
    ratings = read(with_values([2, 3, 4, 7]), scale=(1, 5))
    assert (ratings.scale, len(ratings)) == ((1, 5), 3)
    assert "(line 4): outside the scale of 1 to 5" in said(ratings)


def test_a_slip_of_the_finger_does_not_stretch_the_scale():
    text = with_values([1, 2, 3, 4, 5] * 30 + [55])
    assert read(text).scale == (1, 5)
    assert read(text, scale=(1, 55)).values.max() == 55


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        (["4,5", "3", "0,5"], [4.5, 3, 0.5]),
        (["4 stars", "1 star", "3.5/5"], [4, 1, 3.5]),
        (["★★★★", "★★☆☆☆"], [4, 2]),
        (["1,234.5", "12"], [1234.5, 12]),
        (["1.234,5", "12"], [1234.5, 12]),
        (["yes", "No"], [1, 0]),
    ],
)
def test_numbers_as_people_write_them(cells, values):
    rows = " / ".join(f"a;{at};{cell}" for at, cell in enumerate(cells))
    assert read("user;item;rating / " + rows).values.tolist() == values


def test_a_mark_that_may_group_thousands_is_asked_about():
    text = "user;item;plays / a;x;1.234 / a;y;570 / b;x;12"
    with pytest.raises(mfcore.UserError, match="decimal="):
        read(text)
    assert read(text, decimal=",").values.tolist() == [1234, 570, 12]
