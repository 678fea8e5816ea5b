"""The worker process: `python -m mfcore.jobs.worker HOME LANE SERVER [warm]`.

It reads a job's id from its input, does the job, and answers with how it ended, as a line of
JSON. When its input closes, the server is gone, and so the worker saves what it has and ends.
"""

import gc
import itertools
import logging
import os
import queue
import sys
import threading
import time
from contextlib import suppress
from importlib import import_module
from pathlib import Path
from typing import BinaryIO, get_type_hints

import msgspec

from mfcore.errors import explanation
from mfcore.jobs import warming
from mfcore.jobs.cache import LEAST_BYTES
from mfcore.jobs.context import JobContext, Lane, StoppedError
from mfcore.jobs.derived import Derived
from mfcore.jobs.processes import GRACE_SECONDS, server_pipes
from mfcore.numerics.compiled import one_blas_thread
from mfcore.records import encode
from mfcore.store.home import Store
from mfcore.store.jobs import SHUT_DOWN, Exit, State


def main(home: str, lane: str, server: str, warm: str = "") -> None:
    orders, answers = server_pipes()
    job_ids: queue.Queue[int | None] = queue.Queue()
    closing = threading.Event()
    threading.Thread(target=_listen, args=(orders, job_ids, closing), daemon=True).start()
    one_blas_thread()
    derived = Derived(Store(Path(home)), must_keep=True)
    jobs_done = itertools.count(1)
    while not closing.is_set():
        if warm and job_ids.empty():
            warm = ""
            warming.warm_lane(Lane(lane))
            gc.collect()
            gc.freeze()  # what is loaded stays, so later collections need not look at it
        elif (job_id := job_ids.get()) is not None:
            outcome = _do(JobContext(derived, job_id, server, closing))
            if outcome.state is State.STOPPED and closing.is_set():
                outcome = Exit(State.INTERRUPTED, SHUT_DOWN)
            with suppress(OSError):  # the server is gone
                answers.write(encode(outcome).encode() + b"\n")
                answers.flush()
            derived.cache.trim(LEAST_BYTES)  # an idle worker holds no large data set
            _tidy(next(jobs_done))
    derived.store.database.close()
    os._exit(0)  # TensorFlow's own shutdown takes seconds


def _tidy(jobs_done: int) -> None:
    # TensorFlow keeps half a megabyte of each fit. Clearing it makes the next fit start slower.
    if jobs_done % 10 == 0 and (keras := sys.modules.get("keras")):
        keras.backend.clear_session(free_memory=False)
    gc.collect()


def _listen(orders: BinaryIO, job_ids: queue.Queue[int | None], closing: threading.Event) -> None:
    for line in orders:
        job_ids.put(int(line))
    closing.set()
    job_ids.put(None)
    time.sleep(GRACE_SECONDS)
    os._exit(0)


def _do(context: JobContext) -> Exit:
    try:
        job = context.store.jobs.get(context.job_id)
        if not context.store.jobs.begin(job.id):
            return Exit(State.STOPPED)
        module, function = job.task.split(":")
        task = getattr(import_module(module), function)
        kinds = get_type_hints(task)
        arguments = {
            name: msgspec.convert(job.arguments[name], kinds[name]) for name in job.arguments
        }
        result = task(context, **arguments)
    except StoppedError:
        return Exit(State.STOPPED)
    except Exception as error:
        if message := explanation(error):
            return Exit(State.FAILED, message)
        logging.exception("A job failed")
        return Exit(
            State.FAILED,
            "This failed through a fault in MF Studio. The terminal shows the details.",
        )
    return Exit(State.STOPPED if context.was_stopped else State.FINISHED, result=result)


if __name__ == "__main__":
    main(*sys.argv[1:])
