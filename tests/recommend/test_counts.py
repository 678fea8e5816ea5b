from dataclasses import replace

import numpy as np
import pytest

import mfcore
from mfcore.data.feedback import Feedback, Scale
from mfcore.data.ratings import Ratings
from mfcore.data.splits import Split
from mfcore.evaluation.report_card import report_card
from mfcore.fitting.loop import Training
from mfcore.methods import als
from mfcore.recommend.slim import LASSO, RIDGE_PER_NOISE, _evened, learn_neighbours
from tests.samples import scores_of

CONFIG = mfcore.Config(k=8, epochs=6)


@pytest.fixture(scope="module")
def plays(parts):
    liked = parts.ratings.take(parts.ratings.values >= 4)
    counts = np.random.default_rng(0).lognormal(3, 2, len(liked)).round().astype(np.float32) + 1
    scale = Scale(1, float(counts.max()))
    return Split().apply(replace(liked, values=counts, scale=scale, feedback=Feedback.COUNTS))


@pytest.fixture(scope="module")
def played(plays):
    return mfcore.fit(plays.train, CONFIG, plays.validation)


def test_counts_are_judged_by_their_lists_and_get_no_rating(played, plays):
    scores, card = scores_of(played, plays), report_card(played, plays)
    own, popular = scores.model["ndcg"], scores.baselines["popular"]["ndcg"]

    assert own > 1.3 * popular
    assert card.lists.set_index("name")["ndcg"][["factors", "popular"]].tolist() == pytest.approx(
        [own, popular]
    )
    assert (played.config.method, "rmse" in scores.model) == ("als", False)
    assert card.errors.empty
    assert all(e.validation and e.train_rmse is e.validation_rmse is None for e in played.history)
    picks = played.recommend(1)
    assert list(picks) == ["item", "title", "predicted", "reason", "because"]
    assert picks["predicted"].between(0, 1).all()
    assert not picks["reason"].str.contains("rated").any()
    with pytest.raises(mfcore.UserError, match="no rating"):
        played.predict_range(1, 1)


def test_a_method_that_does_not_suit_the_data_names_those_that_do(plays, parts):
    with pytest.raises(mfcore.UserError, match=r"'sgd' fits ratings.*method='als'"):
        mfcore.fit(plays.train, mfcore.Config(method="sgd"))
    with pytest.raises(mfcore.UserError, match=r"'als' fits counts.*'keras' or 'sgd' or 'bayes'"):
        mfcore.fit(parts.train, mfcore.Config(method="als"))


def test_a_newcomer_with_a_users_plays_gets_that_users_matches(played, plays):
    own = plays.train.frame.query("user == '5'")
    given = dict(own[["item", "rating"]].to_numpy())
    new, known = (played.recommend(who, 5, order="rating") for who in (given, 5))
    assert new["item"].equals(known["item"])
    np.testing.assert_allclose(new["predicted"], known["predicted"], atol=0.02)


def test_a_continued_fit_equals_an_unbroken_one(played, plays):
    first = Training(plays.train, replace(CONFIG, epochs=2), plays.validation)
    first.run()
    rest = Training(plays.train, CONFIG, plays.validation, first.checkpoint())
    rest.run()
    assert [epoch.loss for epoch in rest.history] == [epoch.loss for epoch in played.history]


def test_a_file_of_users_and_items_alone_trains(tmp_path):
    users, items = np.nonzero(np.random.default_rng(0).random((80, 20)) < 0.4)
    lines = (f"u{user},{'ab'[user % 2]}{item}" for user, item in zip(users, items, strict=True))
    (tmp_path / "bought.csv").write_text("\n".join(["user,item", *lines]))
    model = mfcore.fit(mfcore.read_ratings(tmp_path / "bought.csv"))
    assert model.recommend("u0", 5)["item"].str.startswith("a").all()
    assert model.recommend("u1", 5)["item"].str.startswith("b").all()


@pytest.fixture
def picks():
    users, items = np.nonzero(np.random.default_rng(0).random((60, 15)) < 0.4)
    return als.Picks.of(Ratings.from_columns(users, items, 1 + items, feedback=Feedback.COUNTS))


def dense(grouped):
    table = np.zeros((len(grouped.sizes), 15))
    table[grouped.rows, grouped.columns] = grouped.values
    return table


def test_a_half_step_solves_the_weighted_least_squares_problem(picks, monkeypatch):
    monkeypatch.setattr(als, "TRAINING_STEPS", 12)
    items = 10 * als.starting_items(15, 5, 0)
    solved = als.half_step(picks.by_user, items, als.Strengths(4.0, 2.0))
    for user, interests in zip(solved, dense(picks.by_user), strict=True):
        weighted = items.T * (1 + 4 * (interests > 0))
        expected = np.linalg.solve(weighted @ items + 2 * np.eye(5), weighted @ interests)
        np.testing.assert_allclose(user, expected, atol=1e-4)


def test_neighbour_weights_are_those_of_scikit_learns_elastic_net(picks):
    from sklearn.linear_model import ElasticNet

    weights, table = (
        dense(learn_neighbours(picks, 1.0, lambda share: None)),
        dense(_evened(picks.by_user)),
    )
    penalty = LASSO + RIDGE_PER_NOISE
    net = ElasticNet(
        penalty / len(table), l1_ratio=LASSO / penalty, fit_intercept=False, positive=True
    )
    for item in range(15):
        net.fit(table * (np.arange(15) != item), table[:, item])
        np.testing.assert_allclose(weights[:, item], net.coef_, atol=0.01)
