"""The method for plays, clicks and purchases, which stands in for whichever one was chosen.

P[u] · Q[i] is a match score: near 1 for what a user picks, near 0 for the rest. There is no
mean, bias or learning rate. `mfcore.methods.picking` has the objective and the update.
"""

import numpy as np

from mfcore.compiled import one_blas_thread
from mfcore.data.ratings import Ratings, Scale
from mfcore.methods.picking import Picks, Strengths, half_step, starting_items
from mfcore.methods.task import Snapshot, Task
from mfcore.model.config import Config
from mfcore.model.factors import Factors

MATCH_SCALE = Scale(0.0, 1.0)
# The usual K is small enough to do part of the penalty's work.
_PENALTY_SHARE = 0.55


def train(task: Task) -> None:
    with one_blas_thread():
        _alternate(task)


def _alternate(task: Task) -> None:
    ratings, config = task.ratings, task.config
    picks, strengths = Picks.of(ratings), strengths_for(ratings, config)
    no_biases = [np.zeros(len(side), dtype=np.float32) for side in (ratings.users, ratings.items)]
    if task.state:
        users = task.state["user_factors"]
    else:
        start = starting_items(len(ratings.items), config.k, config.seed)
        users = half_step(picks.by_user, start, strengths)
    for _ in task.epochs:
        items = half_step(picks.by_item, users, strengths)
        users = half_step(picks.by_user, items, strengths)
        factors = Factors(0.0, no_biases[0], no_biases[1], users, items)
        if not task.report(Snapshot(factors, {"user_factors": users}.copy)):
            return


def strengths_for(ratings: Ratings, config: Config) -> Strengths:
    """Each method's default regularization stands for the penalty that suits the data."""
    usual = Config(method=config.method).regularization
    relative = config.regularization / usual if usual else 1.0
    return Strengths.suiting(ratings, _PENALTY_SHARE * relative)
