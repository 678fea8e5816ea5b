"""Whether a fit is good, overfit or underfit, and why. It rests on the validation part alone."""

from collections.abc import Sequence
from enum import StrEnum, auto

from mfcore.evaluation.scores import Scores
from mfcore.fitting.scoring import Epoch, best_epoch
from mfcore.metrics.metric import METRICS, Lists
from mfcore.model.config import Config

_OVERFIT_RISE = 0.005  # of the best validation score
_STILL_FALLING = 0.002  # over the last fifth of the epochs
_RANKING_WOBBLE = 5  # nDCG moves that much more from epoch to epoch than RMSE does
_COLLAPSED_TASTES = 0.0005  # smaller than any method's random start
_FAINT_TASTES = 0.02
_NARROW_GAP = 0.05  # between train and validation error
_SLIGHT_GAIN = 0.01  # over the strongest baseline


class Diagnosis(StrEnum):
    LEVELLED_OFF = auto()
    TURNED_WORSE = auto()
    MEMORIZED = auto()  # with next to no gain over the baseline
    STILL_IMPROVING = auto()
    LEARNED_LITTLE = auto()
    TOO_PENALIZED = auto()
    TOO_FEW_TASTES = auto()
    COLLAPSED = auto()
    DIVERGED = auto()
    UNCHECKED = auto()


def diagnose(config: Config, history: Sequence[Epoch], scores: Scores | None) -> Diagnosis:
    """`scores` is None for a fit that diverged."""
    if scores is None:
        return Diagnosis.DIVERGED
    best, last, usual = best_epoch(history), history[-1], Config(method=config.method)
    if best.loss is None or last.loss is None:
        return Diagnosis.UNCHECKED
    metric = METRICS[best.metric]
    penalty = (config.regularization or 0) / (usual.regularization or 1)
    faint = _FAINT_TASTES if penalty > 2 or config.recipe == "textbook" else _COLLAPSED_TASTES
    if penalty and scores.taste_share is not None and scores.taste_share < faint:
        return Diagnosis.COLLAPSED
    unit = abs(best.loss) * (_RANKING_WOBBLE if metric.judges is Lists else 1)
    if last.loss - best.loss > _OVERFIT_RISE * unit:
        return Diagnosis.TURNED_WORSE
    earlier = history[max(0, len(history) - 1 - max(1, len(history) // 5))].loss or last.loss
    if len(history) == 1 or earlier - last.loss > _STILL_FALLING * unit:
        return Diagnosis.STILL_IMPROVING
    gap = 1 - best.train / best.validation if best.train and best.validation else 0.0
    rival = min(map(metric.loss, scores.guides.values()), default=None)
    if rival and rival - best.loss < _SLIGHT_GAIN * abs(rival):
        is_loose = gap >= _NARROW_GAP and config.regularization is not None
        return Diagnosis.MEMORIZED if is_loose else Diagnosis.LEARNED_LITTLE
    if best.train and gap < _NARROW_GAP and (penalty > 1 or config.k < usual.k / 2):
        return Diagnosis.TOO_PENALIZED if penalty > 1 else Diagnosis.TOO_FEW_TASTES
    return Diagnosis.LEVELLED_OFF
