import numpy as np
import pytest

from mfcore.recommend.reasons import PARTS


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


def test_without_the_named_items_a_pick_falls_further_than_without_others(model, parts):
    random, frame, falls = np.random.default_rng(0), parts.train.frame, []
    for user in range(1, 31):
        given = dict(frame[frame["user"] == str(user)][["item", "rating"]].to_numpy()[:15])
        liked = [item for item, stars in given.items() if stars >= 4]
        for pick in model.recommend(given, 3).itertuples():
            others = [item for item in liked if item not in pick.because]
            if pick.because and len(others) >= len(pick.because):
                removals = pick.because, random.choice(others, len(pick.because), False)
                lists = [
                    model.recommend(
                        {k: v for k, v in given.items() if k not in gone}, 400, exclude=gone
                    )
                    for gone in removals
                ]
                falls.append([[*each["item"], pick.item].index(pick.item) for each in lists])

    named, other = np.transpose(falls)
    assert len(falls) > 20
    assert np.mean(named > other) > 0.8


def test_a_reason_names_only_what_the_user_liked_with_their_own_rating(model, parts):
    given, named = parts.train.frame.set_index(["user", "item"])["rating"], 0
    for user in map(str, range(1, 60)):
        for pick in model.recommend(user).itertuples():
            for item in pick.because:
                title = model.ratings.name(model.ratings.items.row(item))
                assert given[user, item] >= 4
                assert f"{title}, rated {given[user, item]:g}" in pick.reason
                named += 1

    assert named > 500
