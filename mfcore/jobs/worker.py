"""The worker process: `python -m mfcore.jobs.worker HOME LANE SERVER`.

It reads a job's id from its input, does the job, and answers with an empty line. When its
input closes, the server is gone, and so the worker saves what it has and ends.
"""

import gc
import itertools
import logging
import os
import queue
import sys
import threading
import time
from importlib import import_module
from pathlib import Path

from mfcore.compiled import one_blas_thread
from mfcore.errors import UserError
from mfcore.jobs import warming
from mfcore.jobs.context import JobContext, Lane, StoppedError
from mfcore.jobs.processes import GRACE_SECONDS, WARMS_UP
from mfcore.store.home import Store
from mfcore.store.jobs import SHUT_DOWN, State


def main(home: str, lane: str, server: str) -> None:
    answers = os.fdopen(os.dup(sys.stdout.fileno()), "wb", buffering=0)
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())  # a library's print is no answer
    job_ids: queue.Queue[int | None] = queue.Queue()
    closing = threading.Event()
    threading.Thread(target=_listen, args=(job_ids, closing), daemon=True).start()
    one_blas_thread()
    store = Store(Path(home))
    cold, jobs_done = WARMS_UP, itertools.count(1)
    while not closing.is_set():
        if cold and job_ids.empty():
            cold = False
            warming.warm_lane(Lane(lane))
            gc.collect()
            gc.freeze()  # what is loaded stays, so later collections need not look at it
        elif (job_id := job_ids.get()) is not None:
            _do(store, JobContext(store, job_id, server, closing), closing)
            if not closing.is_set():
                answers.write(b"\n")
            _tidy(next(jobs_done))
    store.database.close()
    os._exit(0)  # TensorFlow's own shutdown takes seconds


def _tidy(jobs_done: int) -> None:
    # TensorFlow keeps half a megabyte of each fit. Clearing it makes the next fit start slower.
    if jobs_done % 10 == 0 and (keras := sys.modules.get("keras")):
        keras.backend.clear_session(free_memory=False)
    gc.collect()


def _listen(job_ids: queue.Queue[int | None], closing: threading.Event) -> None:
    for line in sys.stdin.buffer:
        job_ids.put(int(line))
    closing.set()
    job_ids.put(None)
    time.sleep(GRACE_SECONDS)
    os._exit(0)


def _do(store: Store, context: JobContext, closing: threading.Event) -> None:
    job = store.jobs.get(context.job_id)
    state, message, result = State.FAILED, "", None
    try:
        if not store.jobs.begin(job.id):
            return
        module, function = job.task.split(":")
        result = getattr(import_module(module), function)(context, **job.arguments)
        state = State.STOPPED if context.was_stopped else State.FINISHED
    except StoppedError:
        state = State.STOPPED
    except UserError as error:
        message = str(error)
    except MemoryError:
        message = "The computer ran out of memory. Close other programs, or use less data."
    except Exception:
        logging.exception("Job %s failed", job.task)
        message = "This failed through a fault in MF Studio. The terminal shows the details."
    if state is State.STOPPED and closing.is_set():
        state, message = State.INTERRUPTED, SHUT_DOWN
    store.jobs.end(job.id, state, message, result, closing)


if __name__ == "__main__":
    main(*sys.argv[1:])
