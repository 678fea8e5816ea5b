"""How settings and amounts are put into words, on pages and in reports alike."""

from mfcore.data.ratings import Scale
from mfcore.data.reading.report import counted as counted
from mfcore.model.config import CHOICES, Config


def run_settings(config: Config, brief: bool = False) -> str:
    """Such as "Keras, K 32, 20 epochs, regularization 0.05"."""
    kind = "method" if config.recipe == "standard" else "recipe"
    words = [CHOICES[kind].options[getattr(config, kind)], f"K {config.k}"]
    if not brief:
        words.append(counted(config.epochs, "epoch"))
        if config.regularization is not None:
            words.append(f"regularization {config.regularization:g}")
    return ", ".join(words)


def rating_unit(scale: Scale) -> str:
    return "stars" if scale.high == 5 and scale.low >= 0 else "points"
