"""What every method for ratings promises."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import mfcore
from mfcore.data.feedback import Feedback
from mfcore.data.ratings import Ratings
from mfcore.data.splits import Split
from mfcore.fitting.loop import Checkpoint, DivergedError, Training
from mfcore.model.registry import suited_to
from mfcore.store.files import read_arrays, write_arrays
from tests.samples import rmse, small_ratings

EPOCHS = 12


@pytest.fixture(scope="module", params=[each.name for each in suited_to(Feedback.RATINGS)])
def config(request):
    # A few thousand ratings make few Keras steps, so they have to be larger.
    rate = {"learning_rate": 0.05} if request.param == "keras" else {}
    return mfcore.Config(method=request.param, k=4, epochs=EPOCHS, **rate)


@pytest.fixture(scope="module")
def parts():
    return Split().apply(small_ratings())


@pytest.fixture(scope="module")
def watched(config, parts):
    seen = []
    return mfcore.fit(parts.train, config, parts.validation, on_epoch=seen.append), seen


@pytest.fixture(scope="module")
def model(watched):
    return watched[0]


def curves(model):
    return [(epoch.number, epoch.train_rmse, epoch.validation_rmse) for epoch in model.history]


def read(users, items, values):
    return mfcore.read_ratings(pd.DataFrame({"user": users, "item": items, "rating": values}))


def test_every_epoch_is_reported_with_its_true_errors(watched, parts):
    model, seen = watched

    assert tuple(seen) == model.history
    assert [epoch.number for epoch in seen] == list(range(1, EPOCHS + 1))
    for part, reported in (
        (parts.train, model.best_epoch.train_rmse),
        (parts.validation, model.best_epoch.validation_rmse),
    ):
        errors = model.predict(part.frame.user, part.frame.item) - part.values
        assert reported == pytest.approx(np.sqrt(np.mean(errors**2)), abs=1e-5)
    assert model.best_epoch.validation_rmse < 0.7 * parts.validation.values.std()


def test_a_run_stopped_stored_and_continued_equals_one_go(config, parts, model, tmp_path):
    first = Training(parts.train, config, parts.validation)
    first.run(should_stop=lambda: len(first.history) == 5)
    checkpoint = first.checkpoint()
    write_arrays(tmp_path / "state.npz", checkpoint.state)
    stored = Checkpoint(checkpoint.model, read_arrays(tmp_path / "state.npz"))

    second = Training(parts.train, config, parts.validation, resume=stored)
    second.run()

    assert curves(checkpoint.model) == curves(model)[:5]
    assert curves(second.model()) == curves(model)
    for continued, in_one_go in zip(second.model().factors, model.factors, strict=True):
        np.testing.assert_array_equal(continued, in_one_go)


def test_the_best_epoch_is_kept_and_validation_teaches_nothing(config, parts):
    # The more a model learns, the worse it does on ratings turned upside down.
    opposite = replace(parts.validation, values=6 - parts.validation.values)

    model = mfcore.fit(parts.train, config, opposite)

    best = min(model.history, key=lambda epoch: epoch.validation_rmse)
    assert model.best_epoch is best
    assert best.number < EPOCHS
    blind = mfcore.fit(parts.train, replace(config, epochs=best.number))
    for kept, last in zip(model.factors, blind.factors, strict=True):
        np.testing.assert_array_equal(kept, last)


def test_the_seed_alone_decides_the_result(config, parts, model):
    again = mfcore.fit(parts.train, config, parts.validation)
    other = mfcore.fit(parts.train, replace(config, seed=1), parts.validation)

    assert curves(again) == curves(model) != curves(other)
    pd.testing.assert_frame_equal(again.recommend("1"), model.recommend("1"))


def test_an_id_may_be_text_or_a_number(model):
    assert model.predict("10", "3") == model.predict(10, 3.0) != model.predict("11", "3")


def test_an_unknown_id_gets_the_mean_plus_the_known_bias(model):
    ratings, factors = model.ratings, model.factors
    mean = ratings.values.mean()
    user_bias = factors.user_bias[ratings.users.row("10")]
    item_bias = factors.item_bias[ratings.items.row("3")]

    predicted = model.predict(["nobody", "10", "nobody"], ["nothing", "nothing", "3"])

    np.testing.assert_allclose(predicted, [mean, mean + user_bias, mean + item_bias], atol=1e-5)


def test_the_exported_network_predicts_the_same(model, parts):
    import tensorflow as tf

    frame = parts.test.frame
    users, items = [*frame.user, "nobody", "1"], [*frame.item, "1", "nothing"]

    exported = model.to_keras()([tf.constant(users), tf.constant(items)])

    np.testing.assert_allclose(exported, model.predict(users, items), atol=1e-4)


def test_predictions_and_ranges_stay_within_the_scale(model):
    users, items = (rows.ravel() for rows in np.indices((120, 60), dtype=np.int32))
    ids = model.ratings.users.ids[users], model.ratings.items.ids[items]

    predicted, (low, high) = model.predict(*ids), model.predict_range(*ids)

    assert model.factors.predict(users, items).max() > 5
    assert ((low >= 1) & (low <= predicted) & (predicted <= high) & (high <= 5)).all()
    assert (low < high).all()


def test_opposite_camps_are_told_apart_under_awkward_ids_on_a_scale_around_zero(config):
    awkward = ["104000100187", "007", "7", "NA", "0"]
    names = np.array(awkward + [f"user {number}" for number in range(55)])
    users, items = np.nonzero(np.random.default_rng(0).random((60, 40)) < 0.7)
    values = np.where((users + items) % 2, 10.0, -10.0)
    values[-2:] = 0, 0.05
    ratings = read(names[users], items, values)

    model = mfcore.fit(ratings, config)

    assert len(model.factors.user_factors) == 60
    assert ratings.frame.rating.tolist() == values.tolist()
    users, items = (rows.ravel() for rows in np.indices((5, 40)))
    predicted = model.predict(names[users], items)
    np.testing.assert_allclose(predicted, np.where((users + items) % 2, 10, -10), atol=4)
    assert [model.predict(awkward[0], item)[0] for item in range(40)] == predicted[:40].tolist()


def test_random_ratings_written_twice_teach_nothing(config):
    random = np.random.default_rng(0)
    users, items = np.divmod(random.choice(100 * 60, 2_000, replace=False), 60)
    columns = users, items, random.integers(1, 6, 2_000)
    parts = Split(test=0.2).apply(read(*(np.tile(column, 2) for column in columns)))

    model = mfcore.fit(parts.train, config, parts.validation)

    guessing = np.sqrt(np.mean((parts.test.values - parts.train.values.mean()) ** 2))
    assert 0.99 < rmse(model, parts.test) / guessing < 1.1


@pytest.mark.parametrize(
    "columns",
    [
        pytest.param(([1], [1], [3]), id="one rating"),
        pytest.param(([1, 1, 1], [1, 2, 3], [1, 2, 5]), id="one user"),
        pytest.param(([1, 1, 2, 2], [1, 2, 1, 2], [4, 4, 4, 4]), id="one value"),
    ],
)
def test_next_to_no_data_still_gives_numbers(config, columns):
    model = mfcore.fit(Ratings.from_columns(*columns), replace(config, epochs=3))

    assert np.isfinite([model.predict(1, [1, 2]), *model.predict_range(1, [1, 2])]).all()


def test_a_learning_rate_far_too_high_gives_advice_and_no_model(config, parts):
    if config.learning_rate is None:
        assert replace(config, learning_rate=1000.0) == config
        return
    with pytest.raises(DivergedError, match="Lower the learning rate"):
        mfcore.fit(parts.train, replace(config, learning_rate=1000.0))
