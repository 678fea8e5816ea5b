"""What a search sets out to try, and what came of each try."""

import statistics
from dataclasses import dataclass, field, replace
from enum import StrEnum
from typing import Any

from mfcore.data.splits import Split
from mfcore.evaluation.diagnosis import Diagnosis
from mfcore.model.config import Config


@dataclass(frozen=True)
class Plan:
    config: Config  # where it starts, and the settings that it leaves alone
    split: Split
    folds: int = 1  # 1 scores on the validation part; more cross-validates
    # The values of one or two settings, to try in every combination. Empty lets Optuna choose.
    grid: dict[str, list[Any]] = field(default_factory=dict)


class Ending(StrEnum):
    FINISHED = "Finished"
    DROPPED = "Dropped early"
    DIVERGED = "Diverged"


@dataclass(frozen=True)
class Trial:
    """One try of some settings. Losses are `Epoch.loss`: the RMSE, or minus the nDCG@10."""

    settings: dict[str, Any]  # those that differ from trial to trial
    ending: Ending
    fold_losses: list[float] = field(default_factory=list)  # each at its best epoch
    last_loss: float | None = None  # these two at the last epoch, averaged over the folds
    train_score: float | None = None
    checks: list[float] = field(default_factory=list)  # the losses that the pruner saw
    elapsed: float = 0.0  # the search's seconds when this ended, without its pauses
    diagnosis: Diagnosis = Diagnosis.UNCHECKED  # on the first fold, as the Train page would give it

    @property
    def loss(self) -> float:
        return statistics.fmean(self.fold_losses) if self.fold_losses else float("inf")

    @property
    def score(self) -> float:
        """The RMSE or the nDCG@10."""
        return abs(self.loss)

    @property
    def spread(self) -> float | None:
        """The standard deviation between folds."""
        return statistics.stdev(self.fold_losses) if len(self.fold_losses) > 1 else None

    def config(self, plan: Plan) -> Config:
        return replace(plan.config, **self.settings)
