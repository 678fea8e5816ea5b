"""Named starting points: the defaults, and the two recipes that tutorials teach."""

from dataclasses import dataclass, field

from mfcore.data.splits import Split
from mfcore.model.config import Config


@dataclass(frozen=True)
class Preset:
    summary: str
    config: Config
    split: Split = field(default_factory=Split)


PRESETS = {
    "Recommended": Preset("Settings that work well on most data.", Config()),
    "Textbook Keras": Preset(
        "A well-known tutorial, as written, with its own 80/20 split. Its penalty is so strong "
        "that all tastes vanish.",
        Config(
            recipe="textbook",
            k=200,
            epochs=60,
            regularization=0.01,
            optimizer="sgd",
            learning_rate=0.01,
            batch_size=256,
        ),
        Split(validation=0.2, test=0.0, seed=2024),
    ),
    "Plain factorization": Preset(
        "The bare idea: two thin tables, with no average, biases or penalty.",
        Config(
            method="sgd",
            recipe="plain",
            k=20,
            epochs=40,
            regularization=0.0,
            learning_rate=0.005,
            biases=False,
        ),
    ),
}
