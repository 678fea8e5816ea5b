"""What a task is given in the worker. A task is `def task(context, **arguments) -> result`."""

import sys
import threading
import time
from collections.abc import Callable
from enum import StrEnum
from importlib import import_module
from typing import Any

from mfcore.data.splits import Parts, Split
from mfcore.errors import NO_TENSORFLOW
from mfcore.jobs.derived import Derived
from mfcore.model.config import Config
from mfcore.model.registry import METHODS
from mfcore.store.jobs import Progress

type Task = Callable[..., Any]
_REPORT_SECONDS = 0.05


class Lane(StrEnum):
    """Each lane has one worker, so that a long fit never holds up a file."""

    TRAINING = "training"
    SIDE = "side"


class StoppedError(Exception):
    """Ends a task that has nothing to keep when it is stopped."""


def task_name(task: Task) -> str:
    return f"{task.__module__}:{task.__name__}"


class JobContext:
    def __init__(
        self, derived: Derived, job_id: int, server: str, closing: threading.Event
    ) -> None:
        self.derived, self.store, self.job_id = derived, derived.store, job_id
        self._server, self._closing = server, closing
        self._reported = self._asked = 0.0
        self._stop = False

    def report(self, fraction: float, text: str, **details: Any) -> None:
        """Tell the pages how far the work is. Cheap to call often: most calls are dropped."""
        if time.monotonic() - self._reported >= _REPORT_SECONDS:
            self.report_now(fraction, text, **details)
            self._reported = time.monotonic()

    def report_now(self, fraction: float, text: str, **details: Any) -> None:
        self.store.jobs.report(self.job_id, Progress(fraction, text, **details))

    def should_stop(self) -> bool:
        """Cheap to call often, from any thread."""
        if not self._stop and time.monotonic() - self._asked >= _REPORT_SECONDS:
            self._asked = time.monotonic()
            self._stop = self._closing.is_set() or self.store.jobs.stop_requested(self.job_id)
        return self._stop

    @property
    def was_stopped(self) -> bool:
        """Whether the task has been told to stop."""
        return self._stop

    def step(self, fraction: float, text: str) -> None:
        """Report, and give up here if a stop was requested."""
        self.report(fraction, text)
        if self.should_stop():
            raise StoppedError

    def load_tensorflow(self) -> None:
        """On a processor that it wasn't built for, this ends the worker with no error to catch."""
        if "mfcore.model.network" not in sys.modules:
            self.report_now(0.0, "Loading TensorFlow", if_lost=NO_TENSORFLOW)
            import_module("mfcore.model.network")

    def prepare(self, dataset_id: str, split: Split, config: Config) -> Parts:
        """For training. From here on, the split's held-out ratings stay the same ones."""
        if METHODS[config.method].uses_tensorflow:
            self.load_tensorflow()
        self.report_now(0.0, "Preparing the ratings")
        parts = self.derived.parts(dataset_id, split)
        self.store.datasets.keep_parts(dataset_id, parts, split)
        return parts

    def submit(self, task: Task, lane: Lane, **arguments: Any) -> int:
        """Queue follow-up work."""
        return self.store.jobs.add(task_name(task), arguments, lane, self._server)
