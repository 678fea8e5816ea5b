"""How settings and splits are put into words, on pages and in reports alike."""

from mfcore.data.splits import SPLIT_LABELS, Split
from mfcore.model.config import CHOICES, SETTINGS, Choice, Config
from mfcore.text import counted


def run_settings(config: Config, brief: bool = False) -> str:
    """Such as "Keras, K 32, 20 epochs, regularization 0.05"."""
    choice = "method" if config.recipe == "standard" else "recipe"
    words = [CHOICES[choice].options[getattr(config, choice)], f"K {config.k}"]
    if not brief:
        words.append(counted(config.epochs, "epoch"))
        if config.regularization is not None:
            words.append(f"regularization {config.regularization:g}")
    return ", ".join(words)


def split_words(split: Split) -> str:
    """Such as "At random, 10% validation, 10% test, seed 0"."""
    if split.holds_nothing_out:
        return "None: trained on all ratings"
    test = [] if split.by == "file" else [f"{split.test:.0%} test"]
    shares = [f"{split.validation:.0%} validation", *test]
    return ", ".join([SPLIT_LABELS[split.by], *shares, f"seed {split.seed}"])


def settings_by_label(config: Config, split: Split) -> dict[str, str]:
    """Only those that the method uses."""
    words: dict[str, str] = {}
    for name, value in config.used().items():
        setting = SETTINGS[name]
        if isinstance(setting, Choice):
            words[setting.label] = setting.options[value]
        else:
            words[setting.label] = "Auto" if name == "batch_size" and not value else f"{value:.10g}"
    return words | {"Split": split_words(split)}
