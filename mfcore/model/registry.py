"""The methods on offer. Their modules are named, not imported: one of them needs TensorFlow."""

from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Method:
    label: str
    summary: str
    module: str  # has `train(task: mfcore.methods.task.Task) -> None`
    defaults: dict[str, Any]  # its keys are the settings that the method uses


METHODS = {
    "keras": Method(
        "Keras",
        "A Keras network, trained in mini-batches.",
        "mfcore.methods.keras_fit",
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
        {"k": 32, "epochs": 25, "regularization": 0.04, "learning_rate": 0.1, "biases": True},
    ),
    "bayes": Method(
        "Most accurate",
        "Bayesian sampling that learns its own regularization.",
        "mfcore.methods.bayes",
        {"k": 32, "epochs": 100},
    ),
}

# Plays, clicks and purchases have no rating to predict, so this stands in for every method.
COUNTS_MODULE = "mfcore.methods.counts"
