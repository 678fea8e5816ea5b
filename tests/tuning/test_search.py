"""Optuna's search and its trials, in this process."""

from dataclasses import replace
from itertools import islice

import numpy as np
import pytest

from mfcore import Config, UserError, fit
from mfcore.data.feedback import Feedback
from mfcore.data.splits import Part, Parts, Split
from mfcore.jobs.tuning import tuning_folds
from mfcore.model.config import NUMBERS
from mfcore.present import tuning as wording
from mfcore.tuning.plans import Ending, Plan, Trial
from mfcore.tuning.search import importances, search_trials
from mfcore.tuning.trials import best_trial, run_trial
from tests.samples import small_ratings

POOR = Config(method="sgd", k=1, regularization=0.4)
PARTS = Split().apply(small_ratings())


def never():
    return False


def folds_of(parts=PARTS, count=1):
    return tuning_folds(parts, Plan(POOR, Split(), count))


def search(count, parts=PARTS, start=POOR, folds=1, earlier=()):
    return list(islice(search_trials(folds_of(parts, folds), start, list(earlier), never), count))


def turned_upside_down(part):
    values = np.where(PARTS.labels == part, 6 - PARTS.ratings.values, PARTS.ratings.values)
    return Parts(replace(PARTS.ratings, values=values), PARTS.labels)


@pytest.fixture(scope="module")
def trials():
    return search(30)


def test_it_starts_from_the_given_settings_and_improves_on_them(trials):
    assert trials[0].config(Plan(POOR, Split())) == POOR
    assert best_trial(trials).score < 0.8 * trials[0].score
    assert "% better than" in wording.search_headline(trials, Plan(POOR, Split()))


def test_it_keeps_to_the_ranges_of_config(trials):
    for name in ("k", "epochs", "regularization", "learning_rate"):
        low, high = NUMBERS[name].search
        assert all(low <= trial.settings[name] <= high for trial in trials[1:])


def test_hopeless_trials_are_dropped_and_never_win(trials):
    assert any(trial.ending is Ending.DROPPED for trial in trials)
    lucky = Trial({}, Ending.DROPPED, [0.0])
    assert best_trial([*trials, lucky]) is best_trial(trials)


def test_training_the_winner_gives_its_score(trials):
    best = best_trial(trials)
    model = fit(PARTS.train, best.config(Plan(POOR, Split())), PARTS.validation)
    assert model.best_epoch.validation_rmse == best.score


@pytest.mark.parametrize("folds", [1, 3])
def test_other_test_ratings_give_the_same_trials_and_winner(folds):
    original = search(12, folds=folds)
    assert search(12, turned_upside_down(Part.TEST), folds=folds) == original
    assert search(12, turned_upside_down(Part.VALIDATION), folds=folds) != original


def test_a_resumed_search_tries_new_settings():
    first = search(4)
    tried = [trial.settings for trial in first]
    assert all(trial.settings not in tried for trial in search(4, earlier=first))


def test_a_start_outside_the_ranges_that_diverges_is_only_a_bad_first_trial():
    trials = search(12, start=Config(method="sgd", learning_rate=1000.0))
    assert trials[0].ending is Ending.DIVERGED
    assert np.isfinite(best_trial(trials).score)
    assert "starting settings diverged" in wording.search_headline(trials, Plan(POOR, Split()))


def test_a_stopped_trial_is_not_kept():
    assert list(search_trials(folds_of(), POOR, [], lambda: True)) == []


@pytest.mark.parametrize(
    ("method", "kind", "names"),
    [
        ("keras", Feedback.RATINGS, {"k", "epochs", "regularization", "learning_rate"}),
        ("bayes", Feedback.RATINGS, {"k", "epochs"}),
        ("als", Feedback.COUNTS, {"k", "epochs", "regularization"}),
    ],
)
def test_each_method_is_searched_over_the_settings_it_uses(method, kind, names):
    parts = Parts(replace(PARTS.ratings, feedback=kind), PARTS.labels)
    trials = search(2, parts, Config(method=method, epochs=10))
    assert [set(trial.settings) for trial in trials] == [names, names]
    choose = max if kind is Feedback.COUNTS else min
    assert best_trial(trials).score == choose(trial.score for trial in trials) > 0


def test_every_rating_outside_the_test_part_is_checked_on_once():
    def pairs(ratings):
        return list(zip(ratings.user_rows.tolist(), ratings.item_rows.tolist(), strict=True))

    allowed = sorted(pairs(PARTS.train) + pairs(PARTS.validation))
    folds = [(background.ratings, held_out) for background, held_out in folds_of(count=5)]
    assert sorted(pair for _, held_out in folds for pair in pairs(held_out)) == allowed
    assert all(sorted(pairs(train) + pairs(held_out)) == allowed for train, held_out in folds)


def test_cross_validation_gives_the_mean_and_spread_of_its_folds():
    folds = folds_of(count=3)
    trial = run_trial(folds, POOR, {}, never)
    scores = [
        fit(each.ratings, POOR, held_out).best_epoch.validation_rmse for each, held_out in folds
    ]
    assert (trial.score, trial.spread) == pytest.approx((np.mean(scores), np.std(scores, ddof=1)))


def test_fold_agreement_compares_fold_by_fold():
    trials = [Trial({}, Ending.FINISHED, losses) for losses in ([1, 2, 3], [0.5, 1.5, 3.1])]
    assert "in 2 of 3 folds, by 0.3000" in wording.fold_agreement(trials)


def test_without_a_validation_part_only_cross_validation_works():
    parts = Split(validation=0.0).apply(PARTS.ratings)
    with pytest.raises(UserError, match="Turn on cross-validation"):
        folds_of(parts)
    assert search(1, parts, folds=3)[0].spread > 0


@pytest.mark.parametrize("cause", ["k", "learning_rate"])
def test_importances_find_the_one_setting_that_matters(cause):
    random = np.random.default_rng(0)
    trials = []
    for _ in range(60):
        settings = {
            name: (int if setting.whole else float)(np.exp(random.uniform(*np.log(setting.search))))
            for name, setting in NUMBERS.items()
            if setting.search
        }
        trials.append(Trial(settings, Ending.FINISHED, [settings[cause]]))
    shares = importances(POOR, trials)
    assert shares[cause] > 0.5
    assert sum(shares.values()) == pytest.approx(1)
    assert importances(POOR, trials[:5]) == {}
