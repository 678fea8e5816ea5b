"""Finding good settings with Optuna. Its study is rebuilt from the stored trials on each start."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import optuna
from optuna.distributions import BaseDistribution, FloatDistribution, IntDistribution
from optuna.trial import TrialState

from mfcore.model.config import NUMBERS, Config
from mfcore.tuning.plans import Ending, Trial
from mfcore.tuning.space import MOST_TRIALS, tunable
from mfcore.tuning.trials import Folds, run_trial

# With fewer, which setting seems to matter is chance.
_ENOUGH_FOR_IMPORTANCE = 10
_RANDOM_TRIALS = 6

optuna.logging.set_verbosity(optuna.logging.WARNING)


def search_trials(
    folds: Folds, start: Config, earlier: list[Trial], should_stop: Callable[[], bool]
) -> Iterator[Trial]:
    """The trials that follow `earlier`, until stopped. The very first is `start` itself."""
    space = _space(start)
    study = optuna.create_study(
        # A resumed search must not draw the same settings again.
        sampler=optuna.samplers.TPESampler(
            seed=start.seed + len(earlier), n_startup_trials=_RANDOM_TRIALS, multivariate=True
        ),
        pruner=optuna.pruners.PercentilePruner(75.0, n_startup_trials=3),
    )
    if not earlier:
        first = run_trial(folds, start, {name: getattr(start, name) for name in space}, should_stop)
        if first is None:
            return
        yield first
        earlier = [first]
    study.add_trials([_remembered(trial, space) for trial in earlier if _within(trial, space)])
    for _ in range(len(earlier), MOST_TRIALS):
        asked = study.ask(space)
        settings = {name: _rounded(value) for name, value in asked.params.items()}
        trial = run_trial(folds, start, settings, should_stop, partial(_is_hopeless, asked))
        if trial is None:
            return
        if trial.ending is Ending.FINISHED:
            study.tell(asked, trial.loss)
        else:
            study.tell(asked, state=TrialState.PRUNED)
        yield trial


def importances(start: Config, trials: list[Trial]) -> dict[str, float]:
    """Each setting's share in what sets the best trials apart (PED-ANOVA), largest first.

    Empty if there are too few trials to tell.
    """
    space = _space(start)
    # Dropped and diverged trials count too: they show what goes wrong.
    judged = [
        optuna.trial.create_trial(params=trial.settings, distributions=space, value=trial.loss)
        for trial in trials
        if _within(trial, space)
    ]
    if len(judged) < _ENOUGH_FOR_IMPORTANCE or len({trial.value for trial in judged}) < 3:
        return {}
    study = optuna.create_study()
    study.add_trials(judged)
    # The best trials against the whole range, not against all trials, which crowd round the
    # best values of what matters. The usual best tenth is too few to be steady.
    evaluator = optuna.importance.PedAnovaImportanceEvaluator(
        target_quantile=0.3, evaluate_on_local=False
    )
    shares = optuna.importance.get_param_importances(study, evaluator=evaluator)
    return {name: float(share) for name, share in shares.items()}


def _space(start: Config) -> dict[str, BaseDistribution]:
    return {
        name: IntDistribution(int(low), int(high), log=True)
        if NUMBERS[name].whole
        else FloatDistribution(low, high, log=True)
        for name, (low, high) in tunable(start).items()
    }


def _within(trial: Trial, space: dict[str, Any]) -> bool:
    """The sliders reach further than the search does, so the first trial may lie outside."""
    return all(span.low <= trial.settings[name] <= span.high for name, span in space.items())


def _remembered(trial: Trial, space: dict[str, BaseDistribution]) -> optuna.trial.FrozenTrial:
    finished = trial.ending is Ending.FINISHED
    return optuna.trial.create_trial(
        state=TrialState.COMPLETE if finished else TrialState.PRUNED,
        value=trial.loss if finished else None,
        params=trial.settings,
        distributions=space,
        intermediate_values=dict(enumerate(trial.checks)),
    )


def _is_hopeless(asked: optuna.Trial, check: int, loss: float) -> bool:
    asked.report(loss, check)
    return asked.should_prune()


def _rounded(value: float) -> float:
    """Two digits, so that the winner reads well on a slider."""
    return value if isinstance(value, int) else float(f"{value:.2g}")
