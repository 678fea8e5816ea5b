"""A run's result in plain words. Advice rests on the validation part alone."""

from dataclasses import dataclass
from enum import StrEnum

from mfcore.data.ratings import Scale
from mfcore.evaluation.scores import Scores
from mfcore.evaluation.wording import rating_unit
from mfcore.fitting.judges import Epoch, best_epoch
from mfcore.model.config import Config

_OVERFIT_RISE = 0.005  # of the best validation score
_STILL_FALLING = 0.002  # over the last fifth of the epochs
_RANKING_WOBBLE = 5  # nDCG moves that much more from epoch to epoch than RMSE does
_COLLAPSED_TASTES = 0.0005  # smaller than any method's random start
_FAINT_TASTES = 0.02
_NARROW_GAP = 0.05  # between train and validation error
_SLIGHT_GAIN = 0.01  # over biases alone


class Fit(StrEnum):
    GOOD = "A good fit"
    OVERFIT = "Overfit"
    UNDERFIT = "Underfit"
    COLLAPSED = "Collapsed"
    DIVERGED = "Diverged"
    UNCHECKED = "Not checked"


@dataclass(frozen=True)
class Verdict:
    headline: str
    fit: Fit
    advice: str


def verdict_of(
    config: Config, history: list[Epoch], scores: Scores | None, scale: Scale
) -> Verdict:
    """`scores` is None for a run that diverged."""
    if scores is None:
        return Verdict(
            "This run has no usable model.",
            Fit.DIVERGED,
            "Its steps were so large that the errors grew without limit. Lower Learning rate, "
            "under Advanced, to a tenth and train again.",
        )
    return Verdict(_headline(scores, scale), *_diagnosis(config, history, scores))


def _headline(scores: Scores, scale: Scale) -> str:
    if scores.ndcg is not None and scores.popular_ndcg is not None:
        return (
            f"Its ten best matches score {scores.ndcg:.3f} out of 1 on held-out picks (nDCG@10), "
            f"against {scores.popular_ndcg:.3f} for offering everyone the most popular items."
        )
    if scores.part is None:
        return "Trained on all the ratings, so it has no test score."
    if not scores.count:
        return "No score yet: there is no validation part, and previews leave the test part alone."
    if scores.mae is None or scores.average_mae is None or scores.biases_mae is None:
        return "No score: too little is held out to judge its lists by."
    return (
        f"Typically off by {scores.mae:.2f} {rating_unit(scale)}: "
        f"{_compared(scores.mae, scores.average_mae)} guessing the average, and "
        f"{_compared(scores.mae, scores.biases_mae)} biases alone."
    )


def _compared(error: float, baseline: float) -> str:
    gain = 1 - error / baseline if baseline else 0.0
    if abs(gain) < 0.005:
        return "level with"
    return f"{gain:.0%} closer than" if gain > 0 else f"{-gain:.0%} further off than"


def _diagnosis(config: Config, history: list[Epoch], scores: Scores) -> tuple[Fit, str]:
    best, last = best_epoch(history), history[-1]
    if best.loss is None or last.loss is None:
        return Fit.UNCHECKED, "With no validation part, over- and underfitting can't be seen."
    tunable = config.regularization is not None
    if _collapsed(config, scores):
        return Fit.COLLAPSED, _collapse_advice(config)
    unit = abs(best.loss) * (1 if best.validation_ndcg is None else _RANKING_WOBBLE)
    if last.loss - best.loss > _OVERFIT_RISE * unit:
        return Fit.OVERFIT, (
            f"After epoch {best.number} it was memorizing the training ratings and getting worse "
            f"on new ones, so epoch {best.number} is the one kept. "
            + ("Raise Regularization, or lower K." if tunable else "Lower K.")
        )
    earlier = history[max(0, len(history) - 1 - max(1, len(history) // 5))].loss or last.loss
    if len(history) == 1 or earlier - last.loss > _STILL_FALLING * unit:
        return Fit.UNDERFIT, "It was still improving when it ended. Continue it, or raise Epochs."
    if best.validation_rmse and best.train_rmse and scores.validation_biases_rmse:
        gain = 1 - best.validation_rmse / scores.validation_biases_rmse
        gap = 1 - best.train_rmse / best.validation_rmse
        if gain < _SLIGHT_GAIN:
            return _little_gain(config, gap)
        if gap < _NARROW_GAP and (remedy := _looser(config)):
            return Fit.UNDERFIT, f"It is too constrained to fit even its training ratings. {remedy}"
    return Fit.GOOD, "The validation score has levelled off without turning worse."


def _looser(config: Config) -> str:
    """Which slider holds the model back, if one is stricter than its default."""
    usual = Config(method=config.method)
    if config.regularization and config.regularization > usual.regularization:
        return "Lower Regularization."
    return "Raise K." if config.k < usual.k / 2 else ""


def _collapsed(config: Config, scores: Scores) -> bool:
    if scores.taste_share is None or not config.regularization:
        return False
    heavy = config.regularization > 2 * Config(method=config.method).regularization
    return scores.taste_share < (_FAINT_TASTES if heavy else _COLLAPSED_TASTES)


def _collapse_advice(config: Config) -> str:
    effect = "shrank every taste to nearly zero, so predicted ratings put the items in the same "
    effect += "order for everyone."
    if config.recipe == "textbook":
        return (
            f"This recipe penalizes the whole of each table on every batch, which {effect} "
            "Choose the Recommended preset, whose penalty is per rating."
        )
    return f"The penalty {effect} Lower Regularization."


def _little_gain(config: Config, gap: float) -> tuple[Fit, str]:
    opening = "Its tastes add little or nothing to biases alone. "
    sparse = "there may be too few ratings per user to learn tastes from."
    if config.regularization is None:
        return Fit.UNDERFIT, opening + sparse.capitalize()
    if gap < _NARROW_GAP:
        return Fit.UNDERFIT, f"{opening}Lower Regularization or raise K. Failing that, {sparse}"
    return Fit.OVERFIT, f"{opening}Raise Regularization. Failing that, {sparse}"
