"""A search's results in plain words."""

import statistics
from typing import Any

from mfcore.metrics.metric import METRICS, Metric
from mfcore.model.config import NUMBERS
from mfcore.model.registry import METHODS
from mfcore.present.verdict import Fit, fit_of
from mfcore.text import counted
from mfcore.tuning.plans import Ending, Plan, Trial
from mfcore.tuning.space import tunable
from mfcore.tuning.trials import best_trial

_SLIGHT_GAIN = 0.001
_STEADY_IMPORTANCE = 40  # trials


def metric_of(plan: Plan) -> Metric:
    return METRICS[METHODS[plan.config.method].feedback.metric]


def setting_name(name: str) -> str:
    """As it is written within a sentence."""
    label = NUMBERS[name].label
    return label.lower() if len(label) > 1 else label


def settings_text(settings: dict[str, Any]) -> str:
    """Such as "K 32, regularization 0.05"."""
    names = [name for name in NUMBERS if name in settings]
    return ", ".join(f"{setting_name(name)} {settings[name]:g}" for name in names)


def held_settings(plan: Plan) -> str:
    """Those that a grid doesn't vary."""
    names = tunable(plan.config).keys() - plan.grid.keys()
    return settings_text({name: getattr(plan.config, name) for name in names})


def score_text(trial: Trial) -> str:
    return f"{trial.score:.4f}" + ("" if trial.spread is None else f" ± {trial.spread:.4f}")


def search_headline(trials: list[Trial], plan: Plan) -> str:
    best = best_trial(trials)
    if best is None:
        return "No trial has given a usable model yet."
    first, score = trials[0], f"validation {metric_of(plan).label} {score_text(best)}"
    if best is first:
        return f"Nothing has beaten your starting settings, at {score}."
    if first.ending is Ending.DIVERGED:
        return f"The best settings reach {score}. Your starting settings diverged."
    gain = (first.loss - best.loss) / (first.score or 1.0)
    size = "barely" if gain < _SLIGHT_GAIN else f"{gain:.1%}"
    return (
        f"The best settings reach {score}: {size} better than the {first.score:.4f} of your "
        "starting settings."
    )


def trial_tally(trials: list[Trial]) -> str:
    endings = [trial.ending for trial in trials]
    early = [
        f"{endings.count(ending)} {ending.lower()}"
        for ending in (Ending.DROPPED, Ending.DIVERGED)
        if ending in endings
    ]
    tally = f"{counted(len(trials), 'trial')} in {trials[-1].elapsed:.0f} s"
    return f"{tally} ({', '.join(early)})" if early else tally


def fold_agreement(trials: list[Trial]) -> str:
    """Whether the winner's lead holds fold by fold. Empty without cross-validation."""
    best = best_trial(trials)
    if best is None or best.spread is None:
        return ""
    meaning = "± is the standard deviation between the folds."
    if best is trials[0] or trials[0].ending is not Ending.FINISHED:
        return meaning
    gains = [old - new for old, new in zip(trials[0].fold_losses, best.fold_losses, strict=True)]
    return (
        f"{meaning} The best settings beat your starting ones in {sum(g > 0 for g in gains)} of "
        f"{len(gains)} folds, by {statistics.fmean(gains):.4f} ± {statistics.stdev(gains):.4f}."
    )


def importance_headline(importances: dict[str, float], trial_count: int) -> str:
    most, *_, least = sorted(importances, key=importances.__getitem__, reverse=True)
    headline = f"{NUMBERS[most].label} mattered most, and {setting_name(least)} least"
    if trial_count < _STEADY_IMPORTANCE:
        return f"{headline}, as far as {trial_count} trials can tell."
    return f"{headline}."


def grid_headline(trials: list[Trial], plan: Plan) -> str:
    best = best_trial(trials)
    if best is None:
        return "Every fit diverged. Lower Learning rate on the Train page, and try again."
    worst = max(trial.loss for trial in trials if trial.ending is Ending.FINISHED)
    return (
        f"Best at {settings_text(best.settings)}: validation {metric_of(plan).label} "
        f"{score_text(best)}, against {abs(worst):.4f} at the worst."
    )


_MEANINGS = {
    Fit.GOOD: "its validation score levelled off without turning worse.",
    Fit.UNDERFIT: "held back so much, or stopped so soon, that it misses real tastes.",
    Fit.OVERFIT: "so free that it memorizes the training ratings, and does worse on new ones.",
    Fit.COLLAPSED: "the penalty shrank every taste to nearly zero.",
    Fit.DIVERGED: "its errors grew without limit.",
    Fit.UNCHECKED: "an earlier release kept only its score. Start it again for a verdict.",
}


def fit_meanings(trials: list[Trial]) -> str:
    present = {fit_of(trial.diagnosis) for trial in trials}
    return " ".join(f"**{name}:** {text}" for name, text in _MEANINGS.items() if name in present)
