"""One file that a run can be exported as."""

import hashlib
from dataclasses import dataclass, field
from typing import Any

from mfcore.jobs.context import Lane, Task
from mfcore.jobs.exporting import (
    export_bundle,
    export_model,
    export_pairs,
    export_picks,
    export_report,
)
from mfcore.store.datasets import Dataset
from mfcore.store.runs import Run

_TASKS: dict[str, tuple[Task, Lane]] = {
    "report": (export_report, Lane.SIDE),
    "top picks": (export_picks, Lane.SIDE),
    "model": (export_model, Lane.SIDE),
    "predictions": (export_pairs, Lane.SIDE),
    "bundle": (export_bundle, Lane.TRAINING),  # that lane's worker has TensorFlow loaded already
}


@dataclass(frozen=True)
class Export:
    dataset: Dataset
    run: Run
    what: str  # such as "report"
    suffix: str
    options: dict[str, Any] = field(default_factory=dict)

    @property
    def name(self) -> str:
        """Follows from all that the file says, so a refresh finds it and a change remakes it."""
        run = self.run
        says = (
            run.key,
            run.name,
            run.note,
            self.dataset.name,
            self.dataset.edition,
            self.what,
            self.options,
        )
        return f"{hashlib.sha256(repr(says).encode()).hexdigest()[:20]}.{self.suffix}"

    @property
    def work(self) -> tuple[Task, Lane, dict[str, Any]]:
        return *_TASKS[self.what], {"run_id": self.run.id, "name": self.name, **self.options}
