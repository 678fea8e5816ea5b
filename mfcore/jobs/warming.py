"""Loading and compiling ahead, so that no click waits.

`python -m mfcore.jobs.warming` fills Numba's disk cache, which takes a while after an install.
It has a process of its own, so that it holds up no job.
"""

import os
import threading
from contextlib import suppress
from importlib import import_module
from typing import BinaryIO

import numpy as np

from mfcore.data.feedback import Feedback
from mfcore.data.ratings import Ratings
from mfcore.data.splits import Split
from mfcore.errors import UserError
from mfcore.evaluation.report_card import report_card
from mfcore.fitting.loop import fit
from mfcore.fitting.warming import warm_method
from mfcore.jobs.context import Lane
from mfcore.jobs.processes import server_pipes
from mfcore.model.config import Config
from mfcore.recommend.taste_map import TasteMap


def warm_pages() -> None:
    """The kernels that the web server runs itself: previews, lists, the map and the report card."""
    warm_method("sgd")
    users, items = np.nonzero(np.random.default_rng(0).random((30, 30)) < 0.5)
    for feedback, method in ((Feedback.RATINGS, "sgd"), (Feedback.COUNTS, "als")):
        ratings = Ratings.from_columns(users, items, 1 + users % 5, feedback=feedback, times=items)
        parts = Split("random" if feedback.is_explicit else "latest").apply(ratings)
        model = fit(parts.train, Config(method=method, epochs=1), parts.validation)
        for user in (0, {0: 5}):
            model.recommend(user)
        TasteMap.of(model.recommender)
        report_card(model, parts)


def warm_lane(lane: Lane) -> None:
    """What a worker does before its first job, if none is waiting."""
    if lane is Lane.TRAINING:
        with suppress(UserError):  # without TensorFlow, a Keras run says so, and the others work
            warm_method("keras")
    for tasks in ("tuning",) if lane is Lane.TRAINING else ("loading", "exporting"):
        import_module(f"mfcore.jobs.{tasks}")


def _end_with_server(orders: BinaryIO) -> None:
    orders.read()
    os._exit(0)


if __name__ == "__main__":
    threading.Thread(target=_end_with_server, args=server_pipes()[:1], daemon=True).start()
    warm_pages()
    warm_method("bayes")
