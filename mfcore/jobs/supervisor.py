"""A server's jobs: its lanes, and clearing up after other servers that died."""

import secrets
import threading
from contextlib import suppress
from importlib import import_module
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from mfcore.jobs.context import Lane, Task, task_name
from mfcore.jobs.lanes import START_DELAY, LaneKeeper
from mfcore.jobs.processes import WARMS_UP, spawn
from mfcore.store.files import StoreError
from mfcore.store.home import Store

_WARMING = "mfcore.jobs.warming"  # named, because the tasks that it imports import this module


class Supervisor:
    """Runs the jobs that this server queues. Other servers on the same store run their own."""

    def __init__(self, store: Store) -> None:
        self.store = store
        self._name = secrets.token_hex(6)
        self._presence = self._presence_of(self._name)
        self._closing = threading.Event()
        self._lanes = {lane: LaneKeeper(store, lane, self._name, self._closing) for lane in Lane}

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

    @property
    def trouble(self) -> str:
        """Why work that has ended can't be recorded yet, if any has."""
        return max(keeper.trouble for keeper in self._lanes.values())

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
        # Beside the loading of TensorFlow, so that a first run finds its kernels compiled.
        if not self._closing.wait(START_DELAY[Lane.TRAINING]):
            with spawn(_WARMING, niceness=19) as compiler:
                compiler.wait()
            import_module(_WARMING).warm_pages()  # by now only loaded from the cache

    def _watch_other_servers(self) -> None:
        while not self._closing.wait(2.0):
            with suppress(StoreError, OSError), FileLock(self.store.home / "servers" / "starting"):
                self._clear_dead_servers()
