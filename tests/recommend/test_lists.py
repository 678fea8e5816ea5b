import tracemalloc
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import mfcore
from mfcore.data.feedback import Feedback
from mfcore.data.ratings import Ratings
from mfcore.data.splits import Split
from mfcore.evaluation.report_card import report_card
from mfcore.recommend.background import Background
from mfcore.recommend.causes import POPULAR
from mfcore.recommend.everyone import picks_for_everyone
from mfcore.recommend.recommender import Query
from mfcore.recommend.taste_map import TasteMap, taste_dimensions

SGD = mfcore.Config(method="sgd")


def described(model, picks):
    return model.ratings.item_table.iloc[model.ratings.items.rows(picks["item"])]


def fame(model, picks):
    return model.ratings.per_item[model.ratings.items.rows(picks["item"])]


@pytest.mark.parametrize("order", ["picks", "rating"])
def test_a_list_holds_exactly_what_the_user_has_rated_in_no_part(model, parts, order):
    frame = parts.ratings.frame
    rated = set(frame["item"][frame["user"] == "7"])
    assert rated - set(parts.train.frame.query("user == '7'")["item"])
    picks = model.recommend("7", 5000, order=order)
    assert sorted(picks["item"]) == sorted(set(parts.train.frame["item"]) - rated)
    np.testing.assert_array_equal(picks["predicted"], model.predict("7", picks["item"]))


def test_the_second_order_is_by_predicted_rating(model):
    assert model.recommend(7, 300, order="rating")["predicted"].is_monotonic_decreasing


def test_top_picks_beat_popularity_and_predicted_ratings(model, parts):
    picks, *others = report_card(model, parts).lists["ndcg"]
    assert picks > 1.2 * max(others)


def test_fit_leaves_the_ranker_for_later_and_it_sees_the_training_part_alone(model, parts):
    alone, shares = mfcore.fit(parts.train, replace(SGD, epochs=1)), []

    arrays = alone.background.ranker(lambda share, text: shares.append(share))

    np.testing.assert_equal(arrays, model.background.ranker())
    assert len(shares) > 5
    assert shares == sorted(shares)


def test_filters_keep_the_order_of_the_whole_list(model):
    whole = model.recommend(7, 5000)
    facts = described(model, whole)
    fits = facts["genres"].str.contains("Comedy|Horror") & facts["year"].between(1990, 2005)
    picks = model.recommend(7, genres=["comedy", "Horror"], years=(1990, 2005))
    assert picks["item"].tolist() == whole["item"][fits.to_numpy()].head(10).tolist()
    assert "Widen" in model.recommend(7, years=(1700, 1701)).attrs["note"]


def test_adventure_leads_to_less_famous_items(model):
    fames = [
        np.mean([fame(model, model.recommend(user, adventure=level)) for user in range(1, 11)])
        for level in (0, 0.5, 1)
    ]
    assert fames[0] > 1.2 * fames[1] > 1.44 * fames[2]


def test_an_unknown_user_gets_popular_items_labelled_as_such(model, parts):
    picks = model.recommend("nobody")
    most_liked = parts.train.frame.query("rating >= 4")["item"].value_counts().index[:15]
    assert len(picks) == 10
    assert picks["item"].isin(most_liked).all()
    assert set(picks["reason"]) == {POPULAR}
    assert "popular" in picks.attrs["note"]


def test_batches_for_everyone_match_single_lists(model, monkeypatch):
    monkeypatch.setattr("mfcore.recommend.everyone._ROWS_PER_BATCH", 1500)
    shares, batches = zip(*picks_for_everyone(model.recommender, 5, Query()), strict=True)
    assert shares == (0.3, 0.6, 0.9, 1.0)
    table = pd.concat(batches)
    for user in ("1", "301", "1000"):
        own, columns = table[table["user"] == user], ["item", "title", "predicted"]
        assert own["rank"].tolist() == [1, 2, 3, 4, 5]
        assert own[columns].reset_index(drop=True).equals(model.recommend(user, 5)[columns])


def test_threads_can_share_a_model_that_is_not_yet_prepared(model):
    fresh = replace(model, background=Background(model.ratings, model.background.known))
    with ThreadPoolExecutor(4) as threads:
        lists = list(threads.map(fresh.recommend, range(1, 9)))
    assert all(picks.equals(model.recommend(user)) for user, picks in enumerate(lists, 1))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"n": 0}, "whole number"),
        ({"order": "best"}, "'picks' or 'rating'"),
        ({"adventure": 2}, "from 0 to 1"),
        ({"genres": "Opera"}, "no genre 'opera'.*Comedy"),
        ({"years": 1990}, "pair"),
        ({"years": ("a", "b")}, "pair"),
        ({"user": [1, 2]}, "one user"),
        ({"repeats": "yes"}, "True, False or None"),
        ({"user": {1: 6}}, "from 1 to 5"),
        ({"user": {1: float("nan")}}, "from 1 to 5"),
    ],
)
def test_bad_arguments_are_explained(model, arguments, message):
    with pytest.raises(mfcore.UserError, match=message):
        model.recommend(**{"user": 1} | arguments)


@pytest.fixture(scope="module")
def camps():
    """Even users love even items and hate odd ones; odd users, the reverse. Picks are random."""
    users, items = np.nonzero(np.random.default_rng(0).random((120, 60)) < 0.5)
    values = np.where(users % 2 == items % 2, 5, 1)
    columns = [*users, 0, *["all"] * 61], [*items, "once", *range(60), "once"]
    ratings = Ratings.from_columns(*columns, [*values, 5, *[3] * 61])
    return mfcore.fit(ratings.take(slice(None, -1)), SGD), ratings


@pytest.mark.parametrize("order", ["picks", "rating"])
def test_two_camps_get_their_own_lists_and_a_single_five_heads_neither(camps, order):
    for user in range(1, 21):
        items = camps[0].recommend(user, 5, order=order)["item"]
        assert "once" not in items.tolist()
        assert (items.astype(int) % 2 == user % 2).all()


def test_a_user_who_rated_everything_is_told_so(camps):
    picks = camps[0].hiding(camps[1]).recommend("all")
    assert picks.empty
    assert "already rated everything" in picks.attrs["note"]


def test_filters_without_a_titles_file_say_what_is_missing(camps):
    for wish in ({"genres": "Drama"}, {"years": (1990, 2000)}):
        with pytest.raises(mfcore.UserError, match="titles file"):
            camps[0].recommend(1, **wish)


def test_a_wide_sparse_table_is_never_built():
    random = np.random.default_rng(0)
    users = np.arange(500_000) // 5
    items = (random.integers(0, 20_000, 500_000) * 5 + np.arange(500_000)) % 100_000
    ratings = Ratings.from_columns(users, items, random.integers(1, 6, 500_000))
    parts = Split(validation=0.001, test=0.001).apply(ratings)
    model = mfcore.fit(parts.train, replace(SGD, k=4, epochs=1), parts.validation)
    tracemalloc.start()  # sees NumPy's arrays and Numba's
    try:
        assert len(model.recommend(0)) == len(model.recommend({items[0]: 5})) == 10
        assert len(next(picks_for_everyone(model.recommender))[1]) > 1000
        assert len(report_card(model, parts).lists) == 3
        assert len(TasteMap.of(model.recommender).points) > 10
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert peak < 600e6  # a bit for each user and item would take 1,250 MB


@pytest.mark.parametrize("seed", range(24))
def test_tiny_and_flat_data_gets_sound_answers(seed):
    random = np.random.default_rng(seed)
    filled = random.random(random.integers(1, 12, 2)) < random.uniform(0.3, 1.2)
    filled[0, 0] = True
    users, items = np.nonzero(filled)
    values = random.integers(1, random.choice([2, 3, 100]), len(users))
    ratings = Ratings.from_columns(users, items, values, feedback=list(Feedback)[seed % 2])
    parts = Split(validation=0, test=0.3 * (len(ratings) > 3)).apply(ratings)
    model = mfcore.fit(
        parts.train,
        mfcore.Config(method=("sgd", "als")[seed % 2], k=int(random.choice([1, 5, 32])), epochs=3),
    )
    with np.errstate(all="raise", under="ignore"):
        for user in (0, "nobody", {0: int(values[0])}):
            picks = model.recommend(user, adventure=0.5)
            assert picks["item"].is_unique
            assert np.isfinite(picks.select_dtypes("number")).all(axis=None)
            assert len(picks) or picks.attrs["note"]
        assert model.items_to_rate()["item"].is_unique
        assert np.isfinite(model.similar(0)["similarity"]).all()
        assert np.isfinite(TasteMap.of(model.recommender).points[["x", "y"]]).all(axis=None)
        assert all(0 < each.share <= 1 for each in taste_dimensions(model.recommender))
        if parts.test:
            assert np.isfinite(report_card(model, parts).errors.select_dtypes("number")).all(
                axis=None
            )


def test_movielens_100k_lists_are_ahead_of_ease(real_data):
    ratings = mfcore.read_ratings(real_data / "ml-100k/u.data")
    parts = Split(validation=0, test=0.2, seed=2024).apply(ratings)
    picks, *_, popular = report_card(mfcore.fit(parts.train, SGD), parts).lists["ndcg"]
    assert picks > 0.379
    assert popular == pytest.approx(0.175, abs=0.002)


def test_predicted_ratings_are_listed_without_learning_the_ranker(model):
    def refuse(name, compute):
        raise AssertionError(name)

    fresh = replace(model, background=Background(model.ratings, model.background.known, refuse))

    assert fresh.recommend(7, order="rating").equals(model.recommend(7, order="rating"))
