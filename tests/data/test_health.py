"""A data set's profile, and what the health check makes of it."""

import numpy as np
import pytest

from mfcore.data.feedback import Feedback
from mfcore.data.health import Level, check_health
from mfcore.data.profile import Profile
from mfcore.data.ratings import Ratings

AT = np.arange(2000)


@pytest.mark.parametrize(
    ("users", "items", "values", "level", "words"),
    [
        (AT // 20, AT % 50, AT % 5, Level.FINE, "A typical user has 20 ratings"),
        (AT, AT % 50, AT % 5, Level.HOPELESS, "too little overlap"),
        (AT // 20, AT % 50, AT * 0 + 4, Level.HOPELESS, "All the ratings are 4"),
        (AT // 20, AT % 50, AT % 20 > 0, Level.WEAK, "(95.0%) are 1"),
        (AT % 1600, AT % 49, AT % 5, Level.WEAK, "Most users (75%) have only one"),
        (AT // 20, AT % 1000, AT % 5, Level.WEAK, "too sparse"),
        (AT[:99] // 9, AT[:99] % 9, AT[:99] % 5, Level.WEAK, "fewer than 1,000"),
    ],
)
def test_the_gravest_finding(users, items, values, level, words):
    profile = Profile.of(Ratings.from_columns(users, items, values))
    finding = check_health(profile, Feedback.RATINGS)[0]
    assert finding.level is level
    assert words in finding.text


def test_counts_are_pointed_out_and_may_all_be_one():
    picks = Ratings.from_columns(AT // 20, AT % 50, AT * 0 + 1, feedback=Feedback.COUNTS)
    remark, verdict = check_health(Profile.of(picks), Feedback.COUNTS)
    assert "counts" in remark.text
    assert verdict.level is Level.FINE


def test_the_charts_data():
    ratings = Ratings.from_columns(list("aaaaab"), list("uvwxyu"), [0.5, 4, 4, 4, 5, 0.05])
    profile = Profile.of(ratings)
    assert profile.values == {"0.05": 1, "0.5": 1, "4": 3, "5": 1}
    assert profile.users.histogram == {"1": 1, "2–4": 0, "5–9": 1}
    assert profile.items.histogram == {"1": 4, "2–4": 1}


@pytest.mark.parametrize("kind", Feedback)
@pytest.mark.parametrize("unit", [1e-4, 1, 1e20])
def test_many_values_make_few_bars_that_hold_them_all(kind, unit):
    bars = Profile.of(Ratings.from_columns(AT, AT, (AT + 1) * unit, feedback=kind)).values
    assert len(bars) <= 20
    assert sum(bars.values()) == len(AT)
