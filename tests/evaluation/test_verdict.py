"""Real fits on the demo data, each of which should get one verdict."""

from dataclasses import replace

import pytest

from mfcore import Config, fit
from mfcore.data.demo import generate_demo
from mfcore.data.splits import Part, Parts, Split
from mfcore.present.verdict import Fit, verdict_of
from tests.samples import scores_of


@pytest.fixture(scope="module")
def parts():
    return Split().apply(generate_demo())


def verdict(parts, config):
    model = fit(parts.train, config, parts.validation)
    return verdict_of(model.config, model.history, scores_of(model, parts), parts.ratings.scale)


@pytest.mark.parametrize(
    ("settings", "expected", "advice"),
    [
        ({}, Fit.GOOD, "levelled off"),
        ({"method": "sgd"}, Fit.GOOD, "levelled off"),
        ({"method": "bayes"}, Fit.GOOD, "levelled off"),
        ({"regularization": 0.0, "k": 64}, Fit.OVERFIT, "Raise Regularization"),
        ({"epochs": 5}, Fit.UNDERFIT, "raise Epochs"),
        ({"regularization": 1.0}, Fit.COLLAPSED, "Lower Regularization"),
        ({"k": 1, "epochs": 60}, Fit.UNDERFIT, "Raise K"),
    ],
)
def test_the_verdict_names_the_slider_to_move(parts, settings, expected, advice):
    given = verdict(parts, Config(**settings))

    assert given.fit is expected
    assert advice in given.advice
    assert given.headline.startswith("Typically off by 0.")


def test_the_test_part_changes_the_score_but_not_the_advice(parts):
    changed = replace(parts.ratings, values=parts.ratings.values.copy())
    changed.values[parts.labels == Part.TEST] = 1
    config = Config(method="sgd")

    honest, other = verdict(parts, config), verdict(Parts(changed, parts.labels), config)

    assert honest.headline != other.headline
    assert (honest.fit, honest.advice) == (other.fit, other.advice)


def test_a_fit_on_all_ratings_claims_no_score():
    given = verdict(Split(validation=0, test=0).apply(generate_demo()), Config(method="sgd"))

    assert given.fit is Fit.UNCHECKED
    assert "no test score" in given.headline
