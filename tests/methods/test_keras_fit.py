import itertools
import json
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest

import mfcore
from mfcore.data.ratings import Ratings
from mfcore.data.splits import Split
from mfcore.fitting.loop import Training
from mfcore.model.factors import Factors
from mfcore.model.presets import PRESETS
from mfcore.model.summary import network_summary
from mfcore.present.verdict import Fit, verdict_of
from tests.samples import scores_of, small_ratings

PLAIN_KERAS = """
import json, sys
import keras, tensorflow as tf
users, items = json.load(sys.stdin)
network = keras.saving.load_model(sys.argv[1])
print(json.dumps(network([tf.constant(users), tf.constant(items)]).numpy().tolist()))
assert "mfcore" not in sys.modules
"""


def test_importing_mfcore_loads_neither_tensorflow_nor_streamlit():
    check = "import sys, mfcore; assert not {'tensorflow', 'keras', 'streamlit'} & set(sys.modules)"
    subprocess.run([sys.executable, "-c", check], check=True)


def test_the_saved_network_predicts_the_same_in_plain_keras(tmp_path):
    frame = small_ratings().frame
    frame["item"] = frame["item"].replace({"1": "기생충", "2": "[UNK]", "3": "a\nb", "4": "a b"})
    ratings = Ratings.from_columns(frame.user, frame.item, frame.rating)
    model = mfcore.fit(ratings, mfcore.Config(epochs=30, learning_rate=0.05))
    users, items = [*frame.user, "nobody", "1", "nobody"], [*frame.item, "5", "nothing", "nothing"]
    model.to_keras().save(tmp_path / "model.keras")

    answer = subprocess.run(
        [sys.executable, "-I", "-c", PLAIN_KERAS, "model.keras"],
        input=json.dumps([users, items]),
        cwd=tmp_path,
        capture_output=True,
        text=True,
    )

    assert answer.returncode == 0, answer.stderr
    np.testing.assert_allclose(json.loads(answer.stdout), model.predict(users, items), atol=1e-4)


@pytest.mark.parametrize(
    "settings",
    [
        {"optimizer": "adamax", "learning_rate": 0.05},
        {"optimizer": "sgd", "learning_rate": 3.0},
        {"biases": False, "learning_rate": 0.05},
        {"batch_size": 64},
    ],
)
def test_each_advanced_setting_learns_the_tastes(settings):
    parts = Split().apply(small_ratings())
    config = mfcore.Config(k=4, epochs=30, **settings)

    model = mfcore.fit(parts.train, config, parts.validation)

    scores = scores_of(model, parts)
    assert scores.model["rmse"] < 0.85 * scores.baselines["biases"]["rmse"]
    assert model.factors.user_bias.any() == model.config.biases


@pytest.mark.parametrize("steps_into_the_epoch", [1, 9])
def test_a_stop_within_an_epoch_changes_nothing_once_continued(steps_into_the_epoch):
    parts, config = Split().apply(small_ratings()), mfcore.Config(epochs=4)
    stopped, asked = Training(parts.train, config, parts.validation), itertools.count()

    stopped.run(
        should_stop=lambda: len(stopped.history) == 2 and next(asked) > steps_into_the_epoch
    )
    continued = Training(parts.train, config, parts.validation, stopped.checkpoint())
    continued.run()

    assert len(stopped.history) == 2
    unbroken = mfcore.fit(parts.train, config, parts.validation)
    assert [epoch.loss for epoch in continued.history] == pytest.approx(
        [epoch.loss for epoch in unbroken.history], abs=1e-6
    )


def test_the_summary_counts_the_parameters_that_keras_counts():
    ratings = small_ratings()
    model = mfcore.fit(ratings, mfcore.Config(method="sgd", k=5))

    # The exported tables each have one more row, for unknown ids.
    summary = network_summary(model.config, len(ratings.users) + 1, len(ratings.items) + 1)

    assert summary["Parameters"].sum() == model.to_keras().count_params()


def test_the_textbook_preset_collapses_as_the_tutorial_does(real_data):
    preset = PRESETS["Textbook Keras"]
    parts = preset.split.apply(mfcore.read_ratings(real_data / "ml-100k" / "u.data"))
    config = replace(preset.config, epochs=28)  # of 60, which end at 1.10

    model = mfcore.fit(parts.train, config, parts.validation)

    assert model.history[-1].validation_rmse == pytest.approx(1.11, abs=0.02)
    verdict = verdict_of(config, model.history, scores_of(model, parts), parts.ratings.scale)
    assert verdict.fit is Fit.COLLAPSED
    assert "whole of each table" in verdict.advice


def test_chunks_give_the_network_s_own_predictions_and_gradients():
    import tensorflow as tf

    from mfcore.methods.keras.chunked import CHUNK, Chunked
    from mfcore.model.network import keras, predicted_offset

    random = np.random.default_rng(0)
    tables = {
        name: random.normal(size=(50, 3) if "factors" in name else 50).astype(np.float32)
        for name in Factors._fields[1:]
    }
    inputs = [keras.Input(shape=(), dtype="int32") for _ in range(2)]
    network = keras.Model(inputs, predicted_offset(*inputs, tables))
    rows = list(tf.constant(random.integers(50, size=(2, 2 * CHUNK + 7)), tf.int32))

    def outcome(model):
        with tf.GradientTape() as tape:
            loss = tf.reduce_mean(tf.square(predicted := model(rows)))
        return predicted, *map(tf.convert_to_tensor, tape.gradient(loss, model.trainable_variables))

    for own, chunked in zip(outcome(network), outcome(Chunked(network)), strict=True):
        np.testing.assert_allclose(chunked, own, atol=1e-5)
