"""Results in plain words: a run's verdict, its lists, and its standing among other runs."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum

import pandas as pd

from mfcore.data.feedback import Feedback, Scale
from mfcore.evaluation.comparison import FEWEST_USERS, Standing
from mfcore.evaluation.diagnosis import Diagnosis, diagnose
from mfcore.evaluation.scores import Scores
from mfcore.fitting.scoring import Epoch, best_epoch
from mfcore.model.config import Config
from mfcore.text import counted


class Fit(StrEnum):
    GOOD = "A good fit"
    OVERFIT = "Overfit"
    UNDERFIT = "Underfit"
    COLLAPSED = "Collapsed"
    DIVERGED = "Diverged"
    UNCHECKED = "Not checked"


_SAME_ORDER = (
    "shrank every taste to nearly zero, so predicted ratings put the items in the same order for "
    "everyone"
)
_LITTLE = "Its tastes add little or nothing to {rival}."
_SPARSE = "there may be too little per user to learn tastes from."
_CONSTRAINED = "It is too constrained to fit even its training ratings."
_VERDICTS = {
    Diagnosis.LEVELLED_OFF: (
        Fit.GOOD,
        "The validation score has levelled off without turning worse.",
    ),
    Diagnosis.TURNED_WORSE: (
        Fit.OVERFIT,
        "After epoch {best} it was memorizing the training ratings and getting worse on new ones, "
        "so epoch {best} is the one kept. {tighten}",
    ),
    Diagnosis.MEMORIZED: (Fit.OVERFIT, f"{_LITTLE} Raise Regularization. Failing that, {_SPARSE}"),
    Diagnosis.STILL_IMPROVING: (
        Fit.UNDERFIT,
        "It was still improving when it ended. Continue it, or raise Epochs.",
    ),
    Diagnosis.LEARNED_LITTLE: (Fit.UNDERFIT, f"{_LITTLE} {{loosen}} Failing that, {_SPARSE}"),
    Diagnosis.TOO_PENALIZED: (Fit.UNDERFIT, f"{_CONSTRAINED} Lower Regularization."),
    Diagnosis.TOO_FEW_TASTES: (Fit.UNDERFIT, f"{_CONSTRAINED} Raise K."),
    Diagnosis.COLLAPSED: (Fit.COLLAPSED, f"The penalty {_SAME_ORDER}. Lower Regularization."),
    Diagnosis.DIVERGED: (
        Fit.DIVERGED,
        "Its steps were so large that the errors grew without limit. Lower Learning rate, under "
        "Advanced, to a tenth and train again.",
    ),
    Diagnosis.UNCHECKED: (
        Fit.UNCHECKED,
        "With no validation part, over- and underfitting can't be seen.",
    ),
}
_TEXTBOOK = (
    f"This recipe penalizes the whole of each table on every batch, which {_SAME_ORDER}. Choose "
    "the Recommended preset, whose penalty is per rating."
)
CONTENDERS = {
    "model": "This model",
    "biases": "Biases only",
    "average": "Guess the average",
    "picks": "Top picks",
    "popular": "Most popular",
    "recent": "Popular lately",
    "again": "Their own most chosen",
}


@dataclass(frozen=True)
class Verdict:
    headline: str
    fit: Fit
    advice: str


def fit_of(diagnosis: Diagnosis) -> Fit:
    return _VERDICTS[diagnosis][0]


def verdict_of(
    config: Config, history: Sequence[Epoch], scores: Scores | None, scale: Scale
) -> Verdict:
    """`scores` is None for a run that diverged."""
    fit, advice = _VERDICTS[diagnose(config, history, scores)]
    if scores is None:
        return Verdict("This run has no usable model.", fit, advice)
    if fit is Fit.COLLAPSED and config.recipe == "textbook":
        advice = _TEXTBOOK
    tunable = config.regularization is not None
    advice = advice.format(
        best=best_epoch(history).number,
        rival="biases alone" if "biases" in scores.guides else "popularity",
        tighten="Raise Regularization, or lower K." if tunable else "Lower K.",
        loosen="Lower Regularization or raise K." if tunable else "Raise K.",
    )
    return Verdict(headline(scores, scale), fit, advice)


def headline(scores: Scores, scale: Scale) -> str:
    own, rivals = scores.model, scores.baselines
    if "mae" in own:
        return (
            f"Typically off by {own['mae']:.2f} {scale.unit}, "
            f"{_compared(own['mae'], rivals['average']['mae'])} guessing the average."
        )
    if "hit_rate" in own:
        ours, other = in_ten_or_hundred(own["hit_rate"], rivals["popular"]["hit_rate"])
        return (
            f"For {ours} users, its ten best matches hold something new that they went on to "
            f"choose; the most popular items do for {other}."
        )
    if "ndcg" in own:  # stored without a hit rate
        return (
            f"Its ten best matches score {own['ndcg']:.3f} out of 1 on held-out choices (nDCG@10), "
            f"against {rivals['popular']['ndcg']:.3f} for offering everyone the most popular items."
        )
    if scores.part is None:
        return "Trained on all the ratings, so it has no test score."
    if not scores.count:
        return "No score yet: there is no validation part, and previews leave the test part alone."
    return "No score: too little is held out to judge its lists by."


def in_ten_or_hundred(*shares: float) -> list[str]:
    tenths = [round(10 * share) for share in shares]
    if len(set(tenths)) == len(shares) and 0 not in tenths and 10 not in tenths:
        return [f"{count} in 10" for count in tenths]
    return [f"{100 * share:.0f} in 100" for share in shares]


def _compared(error: float, baseline: float) -> str:
    gain = 1 - error / baseline if baseline else 0.0
    if abs(gain) < 0.005:
        return "level with"
    return f"{gain:.0%} closer than" if gain > 0 else f"{-gain:.0%} further off than"


def labelled(table: pd.DataFrame, feedback: Feedback) -> pd.DataFrame:
    """A score table whose rows have the names that people read."""
    return table.replace({"name": CONTENDERS | {"factors": feedback.words.best_first}})


def lists_headline(lists: pd.DataFrame) -> str:
    if lists.empty:
        return "Nobody liked a held-out item, so there is nothing to test the lists against."
    picks, rival = lists.iloc[0], strongest_simple(lists)
    if why := too_little(picks):
        return f"There is too little to judge the lists by: {why}."
    return (
        f"Its top tens find {picks['recall']:.0%} of what people went on to like, against "
        f"{rival['recall']:.0%} for {SIMPLE_LISTS[rival['name']]}."
    )


SIMPLE_LISTS = {
    "popular": "the most popular items",
    "recent": "what was popular lately",
    "again": "what each had chosen most often",
}
_FEWEST_ITEMS = 30


def strongest_simple(lists: pd.DataFrame) -> pd.Series:
    return lists[lists["name"].isin(SIMPLE_LISTS)].nlargest(1, "ndcg").iloc[0]


def too_little(row: pd.Series) -> str:
    """Why a row of a score table proves nothing, if it doesn't."""
    if 0 < row["items"] < _FEWEST_ITEMS:
        return (
            f"with only {counted(int(row['items']), 'item')}, any list of ten finds much of what "
            "they like"
        )
    if row["users"] < FEWEST_USERS:
        return f"only {counted(int(row['users']), 'user')} can be checked"
    return ""


def conclusion(ranked: list[Standing], names: dict[int, str]) -> str:
    leader, *others = ranked
    best = names[leader.run_id]
    close = [names[other.run_id] for other in others if not other.is_real]
    if not any(other.behind or other.margin for other in others):
        return "These runs score exactly the same."
    if len(others) == 1:
        other = others[0]
        lead = f"{best} is ahead of {names[other.run_id]} by {gap_text(other)}"
        return f"{lead}, but that could be noise." if close else f"{lead}. The difference is real."
    if not close:
        return f"{best} is the best of these {len(ranked)}, and its lead over each is real."
    if len(close) == len(others):
        return f"{best} is ahead, but the differences could all be noise."
    return f"{best} is ahead. Its lead over {' and '.join(close)} could be noise; the rest is real."


def gap_text(standing: Standing) -> str:
    share = f" ({standing.behind / standing.score:.1%})" if standing.score else ""
    return f"{standing.behind:.2g}{share}" if standing.behind >= 1e-4 else "less than 0.0001"
