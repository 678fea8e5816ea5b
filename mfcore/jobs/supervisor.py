"""The server's side of the workers: starting them, feeding them, and outliving their deaths."""

import logging
import secrets
import threading
import time
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress
from importlib import import_module
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from mfcore.jobs.context import Lane, Task, task_name
from mfcore.jobs.processes import WARMS_UP, Process, dismiss, spawn
from mfcore.store.files import StoreError
from mfcore.store.home import Store
from mfcore.store.jobs import State

_POLL_SECONDS = 0.2
_WARMING = "mfcore.jobs.warming"  # named, because the tasks that it imports import this module
# The first page is drawn sooner if it doesn't share the cores with starting workers.
_START_DELAY = {Lane.TRAINING: 1.5, Lane.SIDE: 4.0}
# How long a job may ignore a stop. Training has a checkpoint to write; other work has not.
_PATIENCE_SECONDS = {Lane.TRAINING: 60.0, Lane.SIDE: 0.6}
_WORKER_DIED = (
    "The worker process ended unexpectedly, perhaps because the computer ran out of memory."
)


class Supervisor:
    """Runs the jobs that this server queues. Other servers on the same store run their own."""

    def __init__(self, store: Store) -> None:
        self.store = store
        self._name = secrets.token_hex(6)
        self._presence = self._presence_of(self._name)
        self._closing = threading.Event()
        self._lanes = {lane: _LaneKeeper(store, lane, self._name, self._closing) for lane in Lane}

    def start(self) -> None:
        """Clear up after servers that died, then start the workers."""
        if self.store.database.read_only:
            return
        with FileLock(self.store.home / "servers" / "starting"):
            self._presence.acquire()
            if not self._clear_dead_servers():
                self.store.sweep()
        for keeper in self._lanes.values():
            keeper.start()
        threading.Thread(target=self._watch_other_servers, daemon=True).start()
        if WARMS_UP:
            threading.Thread(target=self._compile_ahead, daemon=True).start()

    def submit(self, task: Task, lane: Lane, **arguments: Any) -> int:
        """Queue `task(context, **arguments)`; the arguments and the result must suit JSON."""
        job_id = self.store.jobs.add(task_name(task), arguments, lane, self._name)
        self._lanes[lane].wake.set()
        return job_id

    def close(self) -> None:
        self._closing.set()
        if self._presence.is_locked:
            for keeper in self._lanes.values():
                keeper.wake.set()
            for keeper in self._lanes.values():
                keeper.join()
            with suppress(StoreError):  # the next start does this too
                self.store.jobs.abandon(self._name)
            self._presence.release()

    def _presence_of(self, server: str) -> FileLock:
        """A lock that its server holds for life, and that the system frees when it dies."""
        path = self.store.home / "servers" / f"{server}.lock"
        return FileLock(path, timeout=0, thread_local=False)

    def _clear_dead_servers(self) -> bool:
        """Returns whether any other server is alive."""
        locks = {path.stem for path in self.store.home.glob("servers/*.lock")}
        others_alive = False
        for server in locks.union(self.store.jobs.busy_servers()) - {self._name}:
            presence = self._presence_of(server)
            try:
                with presence:
                    self.store.jobs.abandon(server)
                Path(presence.lock_file).unlink(missing_ok=True)
            except Timeout:
                others_alive = True
        return others_alive

    def _compile_ahead(self) -> None:
        if not self._closing.wait(_START_DELAY[Lane.SIDE]):
            with spawn(_WARMING, niceness=19) as compiler:
                compiler.wait()
            import_module(_WARMING).warm_pages()  # by now only loaded from the cache

    def _watch_other_servers(self) -> None:
        while not self._closing.wait(2.0):
            with suppress(StoreError, OSError), FileLock(self.store.home / "servers" / "starting"):
                self._clear_dead_servers()


class _LaneKeeper(threading.Thread):
    """Keeps one worker alive and hands it the lane's jobs in order."""

    def __init__(self, store: Store, lane: Lane, server: str, closing: threading.Event) -> None:
        super().__init__(daemon=True, name=f"{lane} lane")
        self._store, self._lane, self._server, self._closing = store, lane, server, closing
        self._listener = ThreadPoolExecutor(1)
        self.wake = threading.Event()

    def run(self) -> None:
        self.wake.wait(_START_DELAY[self._lane])
        while not self._closing.is_set():
            with spawn(
                "mfcore.jobs.worker", str(self._store.home), self._lane, self._server
            ) as worker:
                while not self._closing.is_set() and worker.poll() is None:
                    self._take_turn(worker)
                dismiss(worker)
            self._closing.wait(_POLL_SECONDS)

    def _take_turn(self, worker: Process) -> None:
        self.wake.clear()
        try:
            job_id = self._store.jobs.next_queued(self._lane, self._server)
            if job_id is None:
                self.wake.wait(_POLL_SECONDS)
            else:
                self._see_through(worker, job_id)
        except StoreError as error:
            logging.warning("%s", error)
            self._closing.wait(1.0)

    def _see_through(self, worker: Process, job_id: int) -> None:
        assert worker.stdin is not None and worker.stdout is not None
        jobs = self._store.jobs
        with suppress(OSError):  # a dead worker shows below, as a missing answer
            worker.stdin.write(b"%d\n" % job_id)
        answer = self._listener.submit(worker.stdout.readline)
        deadline = float("inf")
        while not wait([answer], _POLL_SECONDS).done:
            if self._closing.is_set():
                return
            if jobs.stop_requested(job_id) and jobs.get(job_id).state is State.RUNNING:
                deadline = min(deadline, time.monotonic() + _PATIENCE_SECONDS[self._lane])
            if time.monotonic() > deadline:
                worker.kill()
        if answer.result():
            return
        worker.wait()
        stopped = jobs.stop_requested(job_id)
        ending = (State.STOPPED, "") if stopped else (State.INTERRUPTED, _WORKER_DIED)
        jobs.end(job_id, *ending, None, self._closing)
