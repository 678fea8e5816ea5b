"""What each worker loads and compiles while it has nothing to do, so that no click waits."""

from collections.abc import Callable

import numpy as np

from mfcore.data.ratings import Ratings
from mfcore.fitting.loop import fit
from mfcore.jobs.context import Lane
from mfcore.model.config import Config


def _warm_keras() -> None:
    users, items = np.divmod(np.arange(64), 8)
    fit(Ratings.from_columns(users, items, users % 5), Config(method="keras", epochs=1))


WARM_UPS: dict[Lane, list[Callable[[], object]]] = {
    Lane.TRAINING: [_warm_keras],
    Lane.SIDE: [],
}
