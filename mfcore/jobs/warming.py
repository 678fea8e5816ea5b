"""Loading and compiling ahead, so that no click waits.

`python -m mfcore.jobs.warming` fills Numba's disk cache, which takes a while after an install.
It has a process of its own, so that it holds up no job.
"""

import os
import sys
import threading
from importlib import import_module

from mfcore.fitting.warming import warm_method
from mfcore.jobs.context import Lane
from mfcore.jobs.lists import warm_lists


def warm_pages() -> None:
    """The kernels that the web server runs itself."""
    warm_method("sgd")
    warm_lists()


def warm_lane(lane: Lane) -> None:
    """What a worker does before its first job, if none is waiting."""
    if lane is Lane.TRAINING:
        warm_method("keras")
    for tasks in ("tuning",) if lane is Lane.TRAINING else ("loading", "exporting"):
        import_module(f"mfcore.jobs.{tasks}")


def _end_with_server() -> None:
    os.read(sys.stdin.fileno(), 1)
    os._exit(0)


if __name__ == "__main__":
    threading.Thread(target=_end_with_server, daemon=True).start()
    warm_pages()
    warm_method("bayes")
