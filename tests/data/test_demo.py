import numpy as np
import pandas as pd

from mfcore import Config, fit
from mfcore.data.demo import generate_demo
from mfcore.data.splits import Split
from tests.samples import scores_of


def test_the_demo_is_repeatable_and_says_that_it_is_generated():
    demo = generate_demo()

    pd.testing.assert_frame_equal(demo.frame, generate_demo().frame)
    assert "generated" in demo.notes[0]
    assert 95_000 < len(demo) < 105_000
    assert not demo.frame.duplicated(["user", "item"]).any()
    assert demo.titles.is_unique
    assert demo.item_table.notna().all(axis=None)


def test_the_demo_has_a_long_tail_and_tastes_to_learn():
    demo = generate_demo()
    parts = Split().apply(demo)

    scores = scores_of(fit(parts.train, Config(method="sgd"), parts.validation), parts)

    assert np.sort(demo.per_item)[-len(demo.items) // 5 :].sum() > len(demo) / 2
    assert scores.model["rmse"] < 0.95 * scores.baselines["biases"]["rmse"]
