"""How settings and amounts are put into words, on pages and in reports alike."""

from mfcore.data.ratings import Kind, Scale
from mfcore.data.reading.report import counted as counted
from mfcore.model.config import CHOICES, Config

COUNTS_METHOD = "Counts model"  # which stands in for whichever method was chosen


def run_settings(config: Config, kind: Kind, brief: bool = False) -> str:
    """Such as "Keras, K 32, 20 epochs, regularization 0.05"."""
    choice = "method" if config.recipe == "standard" else "recipe"
    method = CHOICES[choice].options[getattr(config, choice)]
    words = [COUNTS_METHOD if kind is Kind.COUNTS else method, f"K {config.k}"]
    if not brief:
        words.append(counted(config.epochs, "epoch"))
        if config.regularization is not None:
            words.append(f"regularization {config.regularization:g}")
    return ", ".join(words)


def rating_unit(scale: Scale) -> str:
    return "stars" if scale.high == 5 and scale.low >= 0 else "points"
