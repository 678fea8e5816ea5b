"""One lane's worker, from the server's side: feeding it, and outliving its deaths and hangs."""

import logging
import threading
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import suppress

from mfcore.jobs.context import Lane
from mfcore.jobs.processes import WARMS_UP, Process, cpu_seconds, dismiss, spawn
from mfcore.records import decode
from mfcore.store.files import StoreError
from mfcore.store.home import Store
from mfcore.store.jobs import SHUT_DOWN, Exit, Progress, State

# The first page is drawn sooner if it doesn't share the cores with starting workers.
START_DELAY = {Lane.TRAINING: 1.5, Lane.SIDE: 4.0}
# A worker with a job that gets no work done for this long hangs. A slow disk takes less.
SILENT_SECONDS = 60.0
_LEAST_WORK = 0.25  # CPU seconds; waiting threads use a little too
_POLL_SECONDS = 0.2
# How long a job may ignore a stop. Training has a checkpoint to write; other work has not.
_PATIENCE_SECONDS = {Lane.TRAINING: 60.0, Lane.SIDE: 0.6}
_KILLED = -9  # as by Linux and macOS when memory runs out
_SILENT = "The worker process stopped responding, and has been replaced."
_NO_START = (
    "The worker process could not start, twice. The terminal may show why. Restart MF Studio, "
    "and if that doesn't help, install it again."
)


class LaneKeeper(threading.Thread):
    """Hands the lane's jobs to a worker in order, and records how each ended."""

    def __init__(self, store: Store, lane: Lane, server: str, closing: threading.Event) -> None:
        super().__init__(daemon=True, name=f"{lane} lane")
        self._store, self._lane, self._server, self._closing = store, lane, server, closing
        self._listener = ThreadPoolExecutor(1)
        self._worker: Process | None = None
        # Off once a worker is lost outside a job: loading TensorFlow ahead may be what ended it.
        self._warms_up = WARMS_UP
        self.wake = threading.Event()
        self.trouble = ""  # why the store can't be told that a job has ended

    def run(self) -> None:
        self.wake.wait(START_DELAY[self._lane])
        while not self._closing.is_set():
            self.wake.clear()
            try:
                self._take_turn()
            except Exception:
                logging.exception("The %s lane failed, and tries again", self._lane)
                self._let_go()
                self._closing.wait(1.0)
        self._let_go()

    def _take_turn(self) -> None:
        if self._worker and self._worker.poll() is not None:
            logging.warning("The %s worker ended while it had no job.", self._lane)
            self._warms_up = False
            self._let_go()
        if (job_id := self._store.jobs.next_queued(self._lane, self._server)) is not None:
            outcome = self._attempt(job_id) or self._attempt(job_id)
            self._record(job_id, outcome or Exit(State.FAILED, _NO_START))
            return
        if self._warms_up:
            self._hire()
        self.wake.wait(_POLL_SECONDS)

    def _hire(self) -> Process:
        arguments = str(self._store.home), self._lane, self._server, "warm" * self._warms_up
        self._worker = self._worker or spawn("mfcore.jobs.worker", *arguments)
        return self._worker

    def _let_go(self) -> None:
        if worker := self._worker:
            self._worker = None
            dismiss(worker)

    def _attempt(self, job_id: int) -> Exit | None:
        """None if the worker never began the job."""
        jobs, hangs, code = self._store.jobs, False, None
        with suppress(OSError):  # it can't be started, or is dead already
            worker = self._hire()
            assert worker.stdin is not None and worker.stdout is not None
            worker.stdin.write(b"%d\n" % job_id)
            answer = self._listener.submit(worker.stdout.readline)
            hangs = self._hangs(worker, job_id, answer)
            if (line := answer.result()).endswith(b"\n"):
                return decode(line, Exit)
            code = worker.wait()
        self._let_go()
        job = jobs.get(job_id)
        if self._closing.is_set():
            return Exit(State.INTERRUPTED, SHUT_DOWN)
        if job.stop_requested:
            return Exit(State.STOPPED)
        if job.state is State.QUEUED:
            logging.warning("The %s worker did not become ready, and is replaced.", self._lane)
            self._warms_up = False
            with suppress(StoreError):
                jobs.report(job_id, Progress(text="The worker didn't start. Starting another"))
            return None
        if cause := job.progress.if_lost:
            return Exit(State.FAILED, cause)
        return Exit(State.INTERRUPTED, _SILENT if hangs else _death(code))

    def _hangs(self, worker: Process, job_id: int, answer: Future[bytes]) -> bool:
        """Wait until the worker has answered or ended, ending it if need be.

        Time is counted in polls, so that a laptop's sleep is no silence.
        """
        jobs, worked, silent, ignored = self._store.jobs, 0.0, 0.0, 0.0
        while not wait([answer], _POLL_SECONDS).done:
            if self._closing.is_set():
                self._let_go()
            if jobs.stop_requested(job_id) and jobs.get(job_id).state is State.RUNNING:
                ignored += _POLL_SECONDS
            silent += _POLL_SECONDS
            # Listing a process's children is slow, so this looks only now and then.
            if round(silent / _POLL_SECONDS) % 10 == 0:
                if abs((seconds := cpu_seconds(worker)) - worked) >= _LEAST_WORK:
                    worked, silent = seconds, 0.0
                elif silent >= SILENT_SECONDS:
                    worker.kill()
                    return True
            if ignored > _PATIENCE_SECONDS[self._lane]:
                worker.kill()
        return False

    def _record(self, job_id: int, outcome: Exit) -> None:
        """On a full disk, this waits for room."""
        while True:
            try:
                self._store.jobs.end(job_id, outcome)
                break
            except StoreError as error:
                self.trouble = str(error)
            if self._closing.wait(0.5):
                break
        self.trouble = ""


def _death(code: int | None) -> str:
    cause = ", perhaps because the computer ran out of memory" if code == _KILLED else ""
    return f"The worker process ended unexpectedly{cause or f' (exit code {code})'}."
