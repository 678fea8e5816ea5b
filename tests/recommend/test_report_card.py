from dataclasses import fields

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import mean_absolute_error, root_mean_squared_error

import mfcore
from mfcore.data.feedback import Scale
from mfcore.data.ratings import Ratings
from mfcore.data.splits import Split
from mfcore.evaluation.report_card import ReportCard, report_card
from mfcore.present.charts.report_card import average_outcomes
from mfcore.store.files import read_arrays, write_arrays

SGD = mfcore.Config(method="sgd")


@pytest.fixture(scope="module")
def card(model, parts):
    return report_card(model, parts)


@pytest.fixture(scope="module")
def tested(model, parts):
    frame = parts.test.frame
    return frame.assign(predicted=model.predict(frame["user"], frame["item"]))


def test_errors_agree_with_scikit_learn_and_lie_within_their_intervals(card, tested):
    own, biases, average = (row for _, row in card.errors.iterrows())
    pair = tested["rating"], tested["predicted"]
    assert own["rmse"] == pytest.approx(root_mean_squared_error(*pair))
    assert own["mae"] == pytest.approx(mean_absolute_error(*pair))
    assert own["rmse_low"] < own["rmse"] < own["rmse_high"] < biases["rmse"] < average["rmse"]
    assert own["mae_low"] < own["mae"] < own["mae_high"] < own["mae"] + 0.03
    assert 0 < biases["lead_low"] < biases["rmse"] - own["rmse"] < biases["lead_high"]


def test_every_breakdown_accounts_for_the_whole_test_part(card, tested, parts):
    by_actual = card.agreement.groupby("actual")["count"].sum()
    assert by_actual.to_dict() == tested["rating"].value_counts().to_dict()
    outcomes = average_outcomes(card.agreement)
    assert (outcomes["predicted"] - outcomes["actual"]).abs().median() < 0.2
    for side, table in card.by_activity.groupby("side"):
        assert table["count"].sum() == len(tested)
        known = tested[side].map(parts.train.frame[side].value_counts())
        band = tested[known.between(20, 49)]
        expected = root_mean_squared_error(band["rating"], band["predicted"])
        assert table.set_index("ratings")["model"]["20–49"] == pytest.approx(expected)


def test_the_biggest_misses_are_the_biggest(card, tested):
    expected = (tested["rating"] - tested["predicted"]).abs().nlargest(20)
    np.testing.assert_allclose((card.biggest["actual"] - card.biggest["predicted"]).abs(), expected)


def test_ranges_are_checked_on_the_test_part(card, model, tested):
    low, high = model.predict_range(tested["user"], tested["item"], 0.8)
    held = card.ranges.set_index("level")["held"][0.8]
    assert held == pytest.approx(tested["rating"].between(low, high).mean())


def test_personal_lists_cover_more_and_differ_more_than_popular_ones(card):
    picks, popular = card.lists.iloc[0], card.lists.iloc[-1]
    assert 0 < popular["lead_low"] < picks["ndcg"] - popular["ndcg"] < popular["lead_high"]
    assert picks["coverage"] > 2 * popular["coverage"]
    assert picks["difference"] > popular["difference"]


def test_a_stored_card_is_the_same_card(card, tmp_path):
    write_arrays(tmp_path / "card.npz", card.arrays())
    stored = ReportCard.from_arrays(read_arrays(tmp_path / "card.npz"))
    for table in fields(card):
        pair = (getattr(each, table.name) for each in (card, stored))
        pd.testing.assert_frame_equal(*pair, check_dtype=False)


def random_card(values, split=None, **facts):
    users, items = np.nonzero(np.random.default_rng(0).random((100, 200)) < 0.1)
    drawn = np.random.default_rng(1).choice(values, len(users))
    parts = (split or Split()).apply(Ratings.from_columns(users, items, drawn, **facts))
    return report_card(mfcore.fit(parts.train, SGD, parts.validation), parts), parts


def test_liking_follows_a_scale_of_one_to_two_and_noise_shows_no_lead():
    card, parts = random_card([1, 2])
    assert card.lists["users"][0] == parts.test.frame.query("rating == 2")["user"].nunique()
    assert card.lists[["precision", "recall", "ndcg"]].max(axis=None) < 0.2
    assert card.lists["lead_low"][2] < 0
    assert card.errors["lead_low"][2] < 0


def test_lists_get_no_score_where_nothing_was_liked():
    assert random_card([1, 2], scale=Scale(1, 5))[0].lists.empty


def test_a_fine_scale_is_banded():
    assert random_card(np.linspace(-10, 10, 400))[0].agreement["actual"].nunique() == 16


def test_a_model_of_all_the_ratings_gets_no_card():
    with pytest.raises(mfcore.UserError, match="none are left"):
        random_card([1, 5], Split(validation=0, test=0))
