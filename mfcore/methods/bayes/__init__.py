"""The Bayesian method. Its code is loaded on first use, as SciPy would slow every start."""

from importlib import import_module

from mfcore.data.feedback import Feedback
from mfcore.methods.task import Task
from mfcore.model.registry import Footprint, method


@method(
    "bayes",
    "Most accurate",
    "Bayesian sampling that learns its own regularization.",
    feedback=Feedback.RATINGS,
    defaults={"k": 32, "epochs": 100, "prior": True},
    footprint=Footprint(400, per_rating=48, table_copies=14),
    place=3,
)
def train(task: Task) -> None:
    import_module("mfcore.methods.bayes.chain").train(task)
