from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn.manifold import trustworthiness

import mfcore
from mfcore.data.feedback import Feedback
from mfcore.data.ratings import Ratings
from mfcore.present.charts.taste_map import still_map
from mfcore.recommend.catalogue import ENOUGH_RATINGS, Catalogue
from mfcore.recommend.groups import user_groups
from mfcore.recommend.taste_map import TasteMap, taste_dimensions


@pytest.fixture(scope="module")
def taste_map(model):
    return TasteMap.of(model.recommender)


def test_neighbours_on_the_map_are_alike(taste_map):
    places = taste_map.points[["x", "y"]].to_numpy()
    assert trustworthiness(taste_map.vectors, places, n_neighbors=10) > 0.9
    assert np.abs(places).max() == pytest.approx(1)


def test_rarely_rated_items_stay_out_of_the_map_the_dimensions_and_similar_items(model, taste_map):
    counts = model.ratings.per_item
    assert (counts < ENOUGH_RATINGS).sum() > 100
    ends = [end for each in taste_dimensions(model.recommender) for end in (each.low, each.high)]
    similar = model.ratings.items.rows(model.similar("1", 5000)["item"])
    for rows in (taste_map.points.index, np.concatenate(ends), similar):
        assert counts[rows].min() >= ENOUGH_RATINGS


def test_a_rare_item_can_still_be_located_beside_its_likes(model, taste_map):
    rare, famous = model.recommender.catalogue.by_fame[[-50, 0]]
    places = taste_map.locate(model.recommender, np.int32([rare, famous]))[["x", "y"]]
    closest = model.ratings.items.row(model.similar(model.ratings.items.ids[rare])["item"][0])
    mapped = taste_map.points[["x", "y"]]
    assert np.linalg.norm(places.loc[rare] - mapped.loc[closest]) < 0.2
    assert places.loc[famous].equals(mapped.loc[famous])


def test_similar_items_share_a_genre(model):
    catalogue, items, shared = model.recommender.catalogue, model.ratings.items, []
    for row in catalogue.by_fame[:20]:
        similar = model.similar(items.ids[row], 5)
        assert similar["similarity"].is_monotonic_decreasing
        assert items.ids[row] not in similar["item"].tolist()
        own, *others = catalogue.genres_of(np.append(row, items.rows(similar["item"])))
        shared += [not set(own).isdisjoint(other) for other in others]
    assert np.mean(shared) > 0.8


def test_users_who_favour_one_end_of_a_dimension_shun_the_other(model):
    dimensions, factors = taste_dimensions(model.recommender), model.factors
    assert len(dimensions) == 4
    assert dimensions[0].share > dimensions[-1].share
    for _, low, high in dimensions:
        ends = [
            factors.user_factors @ factors.item_factors[end].mean(axis=0) for end in (low, high)
        ]
        assert np.corrcoef(*ends)[0, 1] < -0.2


def test_a_collapsed_model_has_no_dimensions(model):
    factors = model.factors._replace(item_factors=model.factors.item_factors / 1000)
    assert taste_dimensions(replace(model, factors=factors).recommender) == []


def test_search_ignores_case_accents_and_word_order(parts):
    titles = ["Misérables, Les (1995)", "a.*b", "기생충"] + ["Other"] * 1197
    catalogue = Catalogue(replace(parts.ratings, item_table=pd.DataFrame({"title": titles})))
    queries = ("les MISERABLES", ".*", "기생", "absent")
    assert [catalogue.search(query, 5).tolist() for query in queries] == [[0], [1], [2], []]


def test_an_exact_match_comes_before_better_known_ones(parts):
    bare, titled = Catalogue(replace(parts.train, item_table=None)), Catalogue(parts.train)
    rare = parts.train.items.row("7")
    assert bare.search("7", 5)[0] == rare
    assert parts.train.per_item[bare.search("7", 5)[1]] > parts.train.per_item[rare]
    assert titled.search("7", 5, any_item=True)[0] == rare


def test_markup_in_titles_and_genres_is_escaped_in_the_figure(taste_map):
    points = taste_map.points.assign(title="<a>x</a>", genres="<i>g</i>")
    points["genre"] = np.where(points["x"] > 0, "<i>g</i>", "Other")
    drawn = still_map(replace(taste_map, points=points))
    texts = [note.text for note in drawn.layout.annotations]
    texts += [text for trace in drawn.data for text in (trace.name, *trace.hovertext)]
    assert "&lt;a&gt;x&lt;/a&gt;" in texts
    assert not any("<a>" in text or "<i>" in text for text in texts)


@pytest.mark.parametrize(
    "typed", ["the godfather", "Godfather", "GODFATHER, THE", "a gödfather", "3"]
)
def test_a_search_ignores_a_leading_article_and_finds_an_id(parts, typed):
    titles = ["Godfather: Part II, The (1974)", "Heat", "Godfather, The (1972)"] + ["Other"] * 1197
    ratings = replace(parts.ratings, item_table=pd.DataFrame({"title": titles}))

    assert ratings.name(Catalogue(ratings).search(typed)[0]) == "The Godfather (1972)"


def test_a_region_s_name_is_true_of_the_items_around_it(model):
    drawn = TasteMap.of(model.recommender)
    by_genre = drawn.regions[
        drawn.regions["name"].str.split(" · ").str[0].isin(model.recommender.catalogue.genres)
    ]

    assert drawn.regions["name"].is_unique
    assert len(by_genre) >= 5
    for x, y, name in by_genre.itertuples(index=False):
        near = np.hypot(drawn.points["x"] - x, drawn.points["y"] - y).nsmallest(60).index
        has_it = drawn.points["genres"].str.contains(name.replace(" · ", "|"))
        assert has_it[near].mean() > 1.3 * has_it.mean()


def test_two_camps_of_users_make_groups_that_like_their_own_items():
    users, items = np.nonzero(np.random.default_rng(0).random((300, 60)) < 0.5)
    own = (users < 100) == (items < 30)
    ratings = Ratings.from_columns(
        users[own], items[own], np.ones(own.sum()), feedback=Feedback.COUNTS
    )

    groups = user_groups(mfcore.fit(ratings).recommender)

    camps = [set(ratings.items.ids[each.likes].astype(int) < 30) for each in groups]
    assert {len(camp) for camp in camps} == {1}
    shares = [each.share for each, camp in zip(groups, camps, strict=True) if camp == {True}]
    assert sum(shares) == pytest.approx(1 / 3)
