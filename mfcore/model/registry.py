"""The methods on offer. Their modules are named, not imported: one of them needs TensorFlow."""

from dataclasses import dataclass
from typing import Any, NamedTuple

_MB = 1024**2


class Footprint(NamedTuple):
    """A method's peak memory, as `python -m benchmarks.large_fits` finds it, rounded up."""

    fixed: int  # bytes
    per_rating: int  # bytes, with the ratings themselves and their split
    table_copies: int  # of the users' and items' K float32 values
    direction_copies: int = 0  # of their float32 places in who rated what


@dataclass(frozen=True)
class Method:
    label: str
    summary: str
    module: str  # has `train(task: mfcore.methods.task.Task) -> None`
    footprint: Footprint
    defaults: dict[str, Any]  # its keys are the settings that the method uses


METHODS = {
    "keras": Method(
        "Keras",
        "A Keras network, trained in mini-batches.",
        "mfcore.methods.keras_fit",
        Footprint(1000 * _MB, per_rating=56, table_copies=15),
        {
            "k": 32,
            "epochs": 20,
            "regularization": 0.05,
            "learning_rate": 0.01,
            "optimizer": "adam",
            "batch_size": 0,
            "biases": True,
        },
    ),
    "sgd": Method(
        "Instant",
        "One rating at a time, compiled. Quick enough to follow the sliders.",
        "mfcore.methods.sgd",
        Footprint(350 * _MB, per_rating=44, table_copies=5),
        {"k": 32, "epochs": 25, "regularization": 0.04, "learning_rate": 0.1, "biases": True},
    ),
    "bayes": Method(
        "Most accurate",
        "Bayesian sampling that learns its own regularization.",
        "mfcore.methods.bayes",
        Footprint(400 * _MB, per_rating=48, table_copies=14, direction_copies=5),
        {"k": 32, "epochs": 100},
    ),
}

# Plays, clicks and purchases have no rating to predict, so this stands in for every method.
COUNTS_MODULE = "mfcore.methods.counts"
