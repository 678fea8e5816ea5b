"""The store, the workers and what is held in memory, as pages see them."""

import secrets
import shutil
import tempfile
import threading
import time
from collections.abc import Callable, Hashable
from contextlib import AbstractContextManager, nullcontext, suppress
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import msgspec

from mfcore.data.demo import DEMOS
from mfcore.data.splits import Split
from mfcore.errors import UserError
from mfcore.evaluation.scores import Scores
from mfcore.fitting.loop import DivergedError, Training
from mfcore.fitting.scoring import Epoch
from mfcore.jobs import loading
from mfcore.jobs.context import Lane, task_name
from mfcore.jobs.derived import Derived, Need
from mfcore.jobs.loading import Outcome
from mfcore.jobs.requests import Request
from mfcore.jobs.supervisor import Supervisor
from mfcore.jobs.training import derive, train
from mfcore.jobs.tuning import tune
from mfcore.model.config import Config
from mfcore.model.memory import Size, check_memory
from mfcore.model.registry import suited_to
from mfcore.reading.files import readable
from mfcore.store.datasets import Dataset, Origin, Source
from mfcore.store.files import StoreError, cannot_write, writing
from mfcore.store.home import Store, default_home
from mfcore.store.jobs import Job, State
from mfcore.store.runs import Run
from mfcore.tuning.plans import Plan
from mfcore.workspace.costs import is_quick
from mfcore.workspace.exports import Export

_NEARLY_FULL = 2**20
_CLICK_SECONDS = 2.0  # a quick run can end between the two halves of a double click


class Preview(NamedTuple):
    history: list[Epoch]
    scores: Scores | None  # None if it diverged


class Workspace(Derived):
    """Shared by all visitors. Slow work is done `with waiting(what is being done)`."""

    def __init__(
        self, store: Store, waiting: Callable[[str], AbstractContextManager[object]] = nullcontext
    ) -> None:
        super().__init__(store)
        self.datasets, self.runs, self.searches = store.datasets, store.runs, store.searches
        self.jobs, self.is_read_only = store.jobs, store.database.read_only
        self.supervisor, self._waiting = Supervisor(store), waiting
        self._stand_in: tuple[tempfile.TemporaryDirectory[str], StoreError] | None = None
        self._thread, self._generating = threading.local(), threading.Lock()
        try:
            self.supervisor.start()
        except OSError as error:
            raise cannot_write(error.strerror) from error

    @classmethod
    def open(cls, waiting: Callable[[str], AbstractContextManager[object]]) -> Workspace:
        """The user's own store or, if that can't be opened, a temporary one."""
        try:
            return cls(Store(default_home()), waiting)
        except StoreError as error:
            folder = tempfile.TemporaryDirectory(prefix="mf-studio-", ignore_cleanup_errors=True)
            stand_in = cls(Store(Path(folder.name)), waiting)
            stand_in._stand_in = folder, error
            return stand_in

    def close(self) -> None:
        self.supervisor.close()

    def trouble(self) -> str:
        """Why the user's own store is not fully in use, if it isn't."""
        if self._stand_in:
            cause = self._stand_in[1]
            return f"{cause} Until then you are working in a temporary store, lost on exit."
        if self.is_read_only:
            return (
                f"The store in {self.store.home} is read-only. You can browse it, but to save "
                "anything new, make it writable or set MF_STUDIO_HOME to another folder."
            )
        if shutil.disk_usage(self.store.home).free < _NEARLY_FULL:
            return (
                f"The disk that holds {self.store.home} is full. You can browse what is stored, "
                "but free some space before you load or train anything."
            )
        return ""

    def demo(self, which: str = "demo") -> Dataset:
        """A built-in demo, generated and stored if it isn't there."""
        with self._generating:
            stored = next((each for each in self.datasets.all() if each.id == which), None)
            name, generate = DEMOS[which]
            return stored or self.datasets.add(generate(), name, Origin(which), which)

    def keep_upload(self, name: str, content: bytes) -> Source:
        # Under a name of our own: the upload's name is the user's text, and never part of a path.
        path = self.store.scratch / f"{secrets.token_hex(8)}.upload"
        with writing(path) as copy:
            copy.write(content)
        return Source(readable(name), str(path))

    def load(self, request: Request) -> Outcome | int:
        """What came of it, or else the job that is at it."""
        if is_quick(request):
            return loading.load(self.store, request)
        return self.supervisor.submit(loading.load_task, Lane.SIDE, request=request)

    def active_loads(self) -> list[int]:
        return [job.id for job in self.jobs.active() if job.task == task_name(loading.load_task)]

    def ended_load(self, job_id: int) -> tuple[Request, Outcome] | None:
        if not (job := self.jobs.find(job_id)) or "request" not in job.arguments:
            return None
        problem = "Loading was stopped." if job.state is State.STOPPED else job.message
        problem += " Load the file again." * (job.state is State.INTERRUPTED)
        ended = job.arguments["request"], job.result or {"problem": problem}
        return msgspec.convert(ended, tuple[Request, Outcome])

    def start_run(
        self,
        dataset_id: str,
        config: Config,
        split: Split,
        name: str = "",
        source: Run | None = None,
    ) -> int:
        """Queue a run and return its id. A second click finds the run of the first."""
        dataset = self.datasets.get(dataset_id)
        config = config.for_feedback(dataset.feedback)
        check_memory(config, Size(dataset.rating_count, dataset.user_count, dataset.item_count))
        with self.store.database.transaction():
            for run in self.runs.all(dataset_id):
                just_ended = (
                    run.state is State.FINISHED and time.time() - run.created < _CLICK_SECONDS
                )
                if (run.state.active or just_ended) and (run.config, run.split) == (config, split):
                    return run.id
            run_id = self.runs.add(dataset_id, config, split, name, source.id if source else None)
            self._train(self.runs.get(run_id), config)
        return run_id

    def compare_methods(self, dataset_id: str, split: Split) -> list[int]:
        """A run of each method that suits the data, with its defaults, the quickest first."""
        if split.holds_nothing_out:
            raise UserError("Nothing is held out to compare on. Raise Validation share.")
        methods = suited_to(self.datasets.get(dataset_id).feedback)
        with self.store.database.transaction():
            return [
                self.start_run(dataset_id, Config(method=each.name), split, each.label)
                for each in sorted(methods, key=lambda each: not each.is_instant)
            ]

    def start_final_run(self, source: Run) -> int:
        """Again with nothing held out. No epoch can be picked then, so it ends at the best one."""
        if not source.has_model or source.best_epoch is None:
            raise UserError(f"{source.label} has no model to retrain. Choose a run that has one.")
        config, split = (
            replace(source.config, epochs=source.best_epoch.number),
            Split("random", 0, 0),
        )
        return self.start_run(
            source.dataset_id, config, split, f"Final model from {source.label}", source
        )

    def predecessor(self, dataset: Dataset, run: Run | None = None) -> Run | None:
        """The newest run from before newer data was added, or that with this run's settings."""
        runs = self.runs.all(dataset.origin.extends) if dataset.origin.extends else []
        alike = (
            each for each in runs if not run or (each.config, each.split) == (run.config, run.split)
        )
        return next((each for each in alike if each.is_settled), None)

    def continue_run(self, run_id: int, more_epochs: int) -> None:
        with self.store.database.transaction():
            run = self.runs.get(run_id)
            if run.why_not_continued:
                raise UserError(run.why_not_continued)
            if not run.state.active:
                self._train(run, replace(run.config, epochs=run.epochs_done + more_epochs))

    def _train(self, run: Run, config: Config) -> None:
        # A slow report card waits until it is asked for, so as not to hold up other work.
        has_card = not run.split.holds_nothing_out and self.is_quick(Need.CARD, run.dataset_id)
        then = Need.CARD if has_card else Need.LISTS
        job_id = self.supervisor.submit(train, Lane.TRAINING, run_id=run.id, then=then)
        self.runs.assign(run.id, job_id, config)

    def start_search(self, dataset_id: str, plan: Plan, seconds: float = 0.0) -> int:
        """Queue a search and return its id. A second click finds the search of the first."""
        plan = replace(
            plan, config=plan.config.for_feedback(self.datasets.get(dataset_id).feedback)
        )
        with self.store.database.transaction():
            for search in self.searches.all(dataset_id):
                if search.state.active and search.plan == plan:
                    return search.id
            search_id = self.searches.add(dataset_id, plan)
            self.resume_search(search_id, seconds)
        return search_id

    def resume_search(self, search_id: int, seconds: float) -> None:
        """Go on from the last stored trial, until the search has taken `seconds` in all."""
        with self.store.database.transaction():
            if not self.searches.get(search_id).state.active:
                job_id = self.supervisor.submit(tune, Lane.TRAINING, search_id=search_id)
                self.searches.assign(search_id, job_id, seconds)

    def is_quick(self, work: Need | Config, dataset_id: str) -> bool:
        return is_quick(work, self.datasets.get(dataset_id))

    def preview(self, dataset_id: str, config: Config, split: Split) -> Preview:
        """A fit on the spot. Sliders are a way of tuning, so it never looks at the test part."""

        def fit() -> Preview:
            parts = self.parts(dataset_id, split)
            training = Training(self.background(dataset_id, split), config, parts.validation)
            try:
                training.run(on_epoch=lambda epoch: None)
            except DivergedError:
                return Preview(training.history, None)
            scores = self.scorer(dataset_id, split, use_test=False).score(training.factors)
            withheld = Scores("test") if parts.test and not parts.validation else None
            return Preview(training.history, withheld or scores)

        return self._cached("Training a preview", self._key(dataset_id, config, split), fit)

    def pending(self, run: Run, need: Need, retry: bool = False) -> Job | None:
        """The job that must end well first. None if it is at hand, or quick to make on the spot."""
        if self.is_read_only or self.file(run, need).exists():
            return None
        if self.is_quick(need, run.dataset_id):
            return self.pending(run, Need.LISTS, retry) if need is Need.CARD else None
        work = {"run_id": run.id, "checkpoint": run.checkpoint, "need": need}
        job = self.jobs.latest(task_name(derive), work)
        if job is None or job.state is State.FINISHED or retry:
            job = self.jobs.get(self.supervisor.submit(derive, Lane.SIDE, **work))
        return job

    def start_export(self, export: Export) -> None:
        task, lane, arguments = export.work
        self.supervisor.submit(task, lane, **arguments)

    def export_job(self, export: Export) -> Job | None:
        task, _, arguments = export.work
        return self.jobs.latest(task_name(task), arguments)

    def open_ahead(self, run: Run) -> None:
        """Open a run and draw its map while the visitor reads another page."""
        has_lists = self.file(run, Need.LISTS).exists()

        def open_all() -> None:
            with suppress(UserError):  # the page that needs the run reports it
                self.parts(run.dataset_id, run.split)
                model = self.model(run)
                if model.ratings.feedback.is_explicit:
                    model.recommend(model.ratings.users.ids[0], order="rating")
                if has_lists:
                    model.recommend(model.ratings.users.ids[0])
                    self.taste_map(run)
                if has_lists and self.is_quick(Need.CARD, run.dataset_id):
                    self.user_groups(run)
                    model.audience(model.ratings.items.ids[0])

        def open_once() -> None:
            self._thread.is_waiting = True  # and nobody is to be told
            self.cache.get(("ahead", run.key, has_lists), open_all)

        if run.is_settled:
            threading.Thread(target=open_once, daemon=True).start()

    def _cached[Value](self, doing: str, key: Hashable, make: Callable[[], Value]) -> Value:
        def announced() -> Value:
            if getattr(self._thread, "is_waiting", False):
                return make()
            self._thread.is_waiting = True
            try:
                with self._waiting(doing):
                    return make()
            finally:
                self._thread.is_waiting = False

        return super()._cached(doing, key, announced)
