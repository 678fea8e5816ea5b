"""The Keras method. Its code is loaded on first use, as it needs TensorFlow."""

from importlib import import_module

from mfcore.data.feedback import Feedback
from mfcore.methods.task import Task
from mfcore.model.registry import Footprint, method


@method(
    "keras",
    "Keras",
    "A Keras network, trained in mini-batches.",
    feedback=Feedback.RATINGS,
    defaults={"k": 32, "epochs": 20, "regularization": 0.05, "learning_rate": 0.015}
    | {"optimizer": "adam", "batch_size": 0, "biases": True, "prior": True},
    footprint=Footprint(1000, per_rating=56, table_copies=15),
    place=1,
    uses_tensorflow=True,
)
def train(task: Task) -> None:
    import_module("mfcore.methods.keras.fit").train(task)
