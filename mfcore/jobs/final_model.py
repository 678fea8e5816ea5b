"""The final model: a run's settings, trained again with nothing held out."""

from dataclasses import replace

from mfcore.errors import UserError
from mfcore.evaluation.run_facts import ALL_RATINGS
from mfcore.jobs.supervisor import Supervisor
from mfcore.jobs.training import start_run
from mfcore.store.runs import Run


def start_final_run(supervisor: Supervisor, source: Run) -> int:
    """No validation part is left to pick an epoch, so it ends at the source's best one."""
    if not source.has_model or source.best_epoch is None:
        raise UserError(f"{source.label} has no model to retrain. Choose a run that has one.")
    config = replace(source.config, epochs=source.best_epoch.number)
    name = f"Final model from {source.label}"
    return start_run(supervisor, source.dataset_id, config, ALL_RATINGS, name)
