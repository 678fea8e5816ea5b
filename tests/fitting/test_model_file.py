import dataclasses
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import mfcore
from mfcore.data.feedback import Feedback
from tests.export.samples import USERS, awkward_ratings

ALONE = """
import sys
sys.modules.update(dict.fromkeys(["tensorflow", "keras", "streamlit", "sqlite3", "mfcore.store"]))
import mfcore
print(*mfcore.load(sys.argv[1]).recommend("007")["item"])
"""


def fitted(method="sgd"):
    feedback = Feedback.COUNTS if method == "als" else Feedback.RATINGS
    parts = mfcore.Split().apply(replace(awkward_ratings(), feedback=feedback))
    config = mfcore.Config(method=method, k=4, epochs=4)
    return mfcore.fit(parts.train, config, parts.validation).hiding(parts.ratings)


@pytest.fixture
def saved(tmp_path):
    fitted().save(tmp_path / "가게.mfmodel")
    return tmp_path / "가게.mfmodel"


@pytest.mark.parametrize("method", ["sgd", "bayes", "als"])
def test_a_loaded_model_answers_as_the_saved_one(tmp_path, method):
    model = fitted(method)
    model.save(tmp_path / "model")

    loaded, items = mfcore.load(tmp_path / "model"), [*map(str, range(1, 61)), "none"]

    assert (loaded.config, loaded.history) == (model.config, model.history)
    for user in (*USERS, "nobody"):
        np.testing.assert_array_equal(loaded.predict(user, items), model.predict(user, items))
        pd.testing.assert_frame_equal(loaded.recommend(user, 60), model.recommend(user, 60))
    for ask in (
        lambda each: each.recommend({"1": 5, "2": 1}, genres="<u>Drama</u>", years=(2000, 2000)),
        lambda each: each.similar("3"),
        lambda each: each.items_to_rate(),
    ):
        pd.testing.assert_frame_equal(ask(loaded), ask(model))
    if method != "als":
        ranges = (each.predict_range("007", items) for each in (loaded, model))
        np.testing.assert_array_equal(*ranges)


def test_it_lists_without_tensorflow_streamlit_or_the_store(saved):
    printed = subprocess.check_output([sys.executable, "-c", ALONE, saved], text=True)

    assert printed.split() == fitted().recommend("007")["item"].tolist()


def test_a_model_can_t_be_changed():
    with pytest.raises(dataclasses.FrozenInstanceError):
        fitted().history = ()


def test_any_damage_is_refused_or_harmless(saved):
    content, expected = saved.read_bytes(), mfcore.load(saved).recommend("007")
    refusals = 0
    for place in np.random.default_rng(0).integers(len(content), size=60):
        flipped = content[:place] + bytes([content[place] ^ 0x55]) + content[place + 1 :]
        for damaged in (content[:place], flipped):
            saved.write_bytes(damaged)
            try:
                pd.testing.assert_frame_equal(mfcore.load(saved).recommend("007"), expected)
            except mfcore.UserError as error:
                refusals += "is damaged" in str(error)

    assert refusals > 110


def test_a_newer_file_and_a_missing_one_are_explained(saved):
    with saved.open("wb") as file:
        np.savez(file, mfmodel=99)

    with pytest.raises(mfcore.UserError, match=r"newer MF Studio \(format 99"):
        mfcore.load(saved)
    with pytest.raises(mfcore.UserError, match="Check the path"):
        mfcore.load(saved.with_name("absent"))
    with pytest.raises(mfcore.UserError, match="can't be written"):
        fitted().save(saved / "within a file")


def test_a_file_of_the_first_format_opens_for_good():
    """It was fitted to the first 40 customers of the generated shop. Never write it again."""
    model = mfcore.load(Path(__file__).with_name("format-1.mfmodel"))

    assert model.recommend("C1001", 3)["item"].tolist() == ["P204", "P212", "POST"]
    assert model.predict("C1001", "P101") == pytest.approx([0.2021], abs=1e-4)
