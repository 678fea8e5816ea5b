"""Loading and compiling ahead, so that no click waits.

`python -m mfcore.jobs.warming` fills Numba's disk cache, which takes a while after an install.
It has a process of its own, so that it holds up no job.
"""

import os
import sys
import threading
from importlib import import_module

import numpy as np

from mfcore.data.ratings import Ratings
from mfcore.fitting.loop import fit
from mfcore.jobs.context import Lane
from mfcore.jobs.lists import warm_lists
from mfcore.model.config import Config


def warm_kernels() -> None:
    _tiny_fit("sgd")
    warm_lists()


def warm_lane(lane: Lane) -> None:
    """What a worker does before its first job, if none is waiting."""
    if lane is Lane.TRAINING:
        _tiny_fit("keras")
    for tasks in ("tuning",) if lane is Lane.TRAINING else ("loading", "exporting"):
        import_module(f"mfcore.jobs.{tasks}")


def _tiny_fit(method: str) -> None:
    users, items = np.divmod(np.arange(64), 8)
    ratings = Ratings.from_columns(users, items, users % 5)
    fit(ratings, Config(method=method, epochs=1), validation=ratings)


def _end_with_server() -> None:
    os.read(sys.stdin.fileno(), 1)
    os._exit(0)


if __name__ == "__main__":
    threading.Thread(target=_end_with_server, daemon=True).start()
    warm_kernels()
