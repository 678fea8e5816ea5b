"""Public rating files, with the counts that their publishers state."""

import pytest

import mfcore
from mfcore.data.feedback import Feedback
from tests.reading.samples import said


@pytest.mark.parametrize(
    ("name", "counts", "scale", "title"),
    [
        ("ml-100k/u.data", (100_000, 943, 1_682), (1, 5), "Misérables, Les (1995)"),
        ("ml-1m/ratings.dat.gz", (1_000_209, 6_040, 3_706), (1, 5), "Callejón de los milagros"),
        ("ml-latest-small/ratings.csv", (100_836, 610, 9_724), (0.5, 5), "Misérables, Les (1995)"),
        ("ml-latest-small/ratings.xlsx", (100_836, 610, 9_724), (0.5, 5), "Toy Story (1995)"),
        ("filmtrust/ratings.txt", (35_497 - 3, 1_508, 2_071), (0.5, 4), None),
        ("jester/jester-data-1.zip", (1_810_455, 24_983, 100), (-9.95, 10), None),
        ("kmrd/rates.csv", (140_710 - 6_379, 52_028, 600), (1, 10), "시네마 천국"),
        ("lastfm/user_artists.dat", (92_834, 1_892, 17_632), (1, 352_698), "Björk"),
    ],
)
def test_counts_scale_and_titles(real_data, name, counts, scale, title):
    ratings = mfcore.read_ratings(real_data / name, beside=True)
    assert (len(ratings), ratings.user_count, ratings.item_count) == counts
    assert ratings.scale == scale
    assert (ratings.feedback is Feedback.COUNTS) == name.startswith("lastfm")
    if title:
        assert ratings.titles.str.contains(title, regex=False).any()
        assert "(100%)" in said(ratings)


def test_book_crossing_needs_its_zeros_settled(real_data):
    path = real_data / "book-crossing/BX-Book-Ratings.csv"
    with pytest.raises(mfcore.UserError, match="not_rated=0"):
        mfcore.read_ratings(path)
    whole = mfcore.read_ratings(path, not_rated=None)
    assert (len(whole), whole.user_count, whole.item_count) == (39_268, 4_287, 29_248)
    assert whole.items.ids[0].startswith("0")
    assert len(mfcore.read_ratings(path, not_rated=0)) == 39_268 - 24_157


def test_the_published_split(real_data):
    ratings = mfcore.read_ratings(real_data / "ml-100k/u1.base", beside=["test"])
    parts = mfcore.Split("file", validation=0).apply(ratings)
    assert len(parts.train) == 80_000
    assert parts.test.frame.equals(mfcore.read_ratings(real_data / "ml-100k/u1.test").frame)
