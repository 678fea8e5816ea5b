import numpy as np
import pytest

from mfcore import Split, UserError
from mfcore.data.ratings import Ratings


@pytest.fixture
def ratings():
    users, items = np.divmod(np.arange(200), 20)
    times = np.random.default_rng(0).permutation(200)
    return Ratings.from_columns(users, items, items % 5, times=times)


@pytest.mark.parametrize("by", ["random", "latest", "date"])
def test_the_parts_have_their_shares_and_no_rating_twice(ratings, by):
    parts = Split(by).apply(ratings)
    three = (parts.train, parts.validation, parts.test)
    assert [len(part) for part in three] == [160, 20, 20]
    assert sorted(np.concatenate([part.times for part in three])) == list(range(200))


def test_by_date_the_newest_are_held_out(ratings):
    parts = Split("date").apply(ratings)
    assert (parts.train.times.max(), parts.test.times.min()) == (159, 180)


def test_each_users_latest_are_held_out(ratings):
    parts = Split("latest").apply(ratings)
    learned = parts.train.frame.groupby("user")["time"].max()
    assert (learned < parts.validation.frame.groupby("user")["time"].min()).all()


def test_a_users_only_rating_is_learned_from():
    lone = Ratings.from_columns(["a", "b"], ["x", "x"], [1, 2], times=np.array([1, 2]))
    assert len(Split("latest", 0.4, 0.4).apply(lone).train) == 2


@pytest.mark.parametrize(("by", "needed"), [("date", "a time"), ("file", "a separate test file")])
def test_a_split_says_what_it_lacks(by, needed):
    with pytest.raises(UserError, match=needed):
        Split(by).apply(Ratings.from_columns(["a", "b"], ["x", "x"], [1, 2]))
