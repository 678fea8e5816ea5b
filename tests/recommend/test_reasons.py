import numpy as np
import pytest

from mfcore.recommend.reasons import PARTS, person


def affinity(model, interests, item_row):
    ranking = model.recommender.ranking
    scores = ranking.popularity + ranking.picking_factors @ ranking.picking_vectors(interests)[0]
    for source, worth in zip(interests.columns, interests.values, strict=True):
        links = slice(*model.background.signals().neighbour_starts[source : source + 2])
        scores[model.background.signals().neighbour_items[links]] += (
            worth * model.background.signals().neighbour_weights[links]
        )
    return scores[item_row]


@pytest.mark.parametrize("user", ["3", "nobody", {"1": 5, "2": 1}])
@pytest.mark.parametrize("order", ["picks", "rating"])
def test_the_parts_sum_to_the_prediction(model, user, order):
    picks = model.recommend(user, 2000, order=order)
    np.testing.assert_allclose(picks[list(PARTS)].sum(axis=1), picks["predicted"], atol=1e-12)


def test_each_part_is_what_its_name_says(model):
    picks, factors = model.recommend("3", 2000), model.factors
    user, items = model.ratings.users.row("3"), model.ratings.items.rows(picks["item"])
    tastes = factors.item_factors[items] @ factors.user_factors[user]
    np.testing.assert_allclose(picks["taste_part"], tastes, atol=1e-5)
    np.testing.assert_allclose(picks["item_part"], factors.item_bias[items])
    np.testing.assert_allclose(picks["user_part"], factors.user_bias[user])
    assert (picks["scale_part"][picks["predicted"].between(1, 5, "neither")] == 0).all()


@pytest.mark.parametrize("user", ["3", {"1": 5, "2": 1, "3": 4}])
def test_the_contributions_and_popularity_sum_to_the_affinity(model, user):
    ranking, who = model.recommender.ranking, person(model.recommender, user)
    rows = np.arange(0, 1200, 7, dtype=np.int32)
    summed = ranking.contributions(who.interests, rows).sum(axis=1) + ranking.popularity[rows]
    np.testing.assert_allclose(summed, affinity(model, who.interests, rows), atol=1e-4)


def test_removing_the_named_ratings_moves_the_score_more_than_removing_others(model):
    random, items, checked = np.random.default_rng(0), model.ratings.items, 0
    for user in range(1, 21):
        interests = person(model.recommender, user).interests
        for pick in model.recommend(user, 3).itertuples():
            row, named = items.row(pick.item), items.rows(pick.because)
            others = np.setdiff1d(interests.columns, named)
            removals = [named, *(random.choice(others, len(named), False) for _ in range(10))]
            left = [interests.where(~np.isin(interests.columns, gone)) for gone in removals]
            scores = [affinity(model, each, row) for each in left]
            assert scores[0] < min(*scores[1:], affinity(model, interests, row))
            checked += 1
    assert checked == 60


def test_a_reason_names_titles_with_the_users_own_training_ratings(model, parts):
    pick = model.recommend("3").iloc[0]
    given = parts.train.frame.query("user == '3'").set_index("item")["rating"]
    assert len(pick["because"]) == 3
    for item in pick["because"]:
        title = model.ratings.titles[model.ratings.items.row(item)]
        assert f"{title}, rated {given[item]:g}" in pick["reason"]
