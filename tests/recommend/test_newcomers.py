import numpy as np

import mfcore
from benchmarks.lists import newcomer_scores


def test_ten_ratings_beat_biases_alone_and_the_most_liked(parts):
    scores = newcomer_scores(parts.ratings, mfcore.Config(method="sgd"), 150)
    assert scores["RMSE"] < 0.99 * scores["biases"]
    assert scores["nDCG@10"] > 1.1 * scores["most liked"]


def test_loving_a_genre_brings_it_and_hating_it_does_not(model):
    catalogue, ids = model.recommender.catalogue, model.ratings.items.ids
    is_horror = catalogue.matching("Horror", None)
    given = ids[catalogue.by_fame[is_horror[catalogue.by_fame]][:3]]
    loved, hated = (model.recommend(dict.fromkeys(given, stars)) for stars in (5, 1))
    shares = [is_horror[model.ratings.items.rows(picks["item"])].mean() for picks in (loved, hated)]
    assert shares[0] >= 0.4
    assert shares[1] <= 0.1
    assert not loved["item"].isin(given).any()
    assert set(loved["because"][0]) <= set(given)
    assert not hated["because"].map(len).any()


def test_no_ratings_is_the_same_as_an_unknown_user(model):
    assert model.recommend({}).equals(model.recommend("nobody"))


def test_the_items_to_rate_are_well_known_and_tell_more_than_the_best_known(model):
    recommender, prior = model.recommender, model.recommender.taste_prior
    offered = model.ratings.items.rows(model.items_to_rate(8)["item"])
    assert len(set(offered) & set(recommender.catalogue.by_fame[:300])) == 8

    def information(rows):
        tastes = model.factors.item_factors[rows]
        doubts = tastes @ prior.covariance[1:, 1:] @ tastes.T
        return np.linalg.slogdet(np.eye(len(rows)) + doubts / prior.noise)[1]

    assert information(offered) > information(recommender.catalogue.by_fame[:8])
