"""A run's settings and split in words, for the Runs page and the report."""

from mfcore.data.ratings import Kind
from mfcore.data.splits import SPLIT_LABELS, Split
from mfcore.evaluation.wording import COUNTS_METHOD
from mfcore.model.config import SETTINGS, Choice, Config

ALL_RATINGS = Split(validation=0.0, test=0.0)
_USED_FOR_COUNTS = ("k", "epochs", "regularization", "seed")


def holds_nothing_out(split: Split) -> bool:
    return split.by != "file" and not split.validation and not split.test


def split_words(split: Split) -> str:
    """Such as "At random, 10% validation, 10% test, seed 0"."""
    if holds_nothing_out(split):
        return "None: trained on all ratings"
    test = [] if split.by == "file" else [f"{split.test:.0%} test"]
    shares = [f"{split.validation:.0%} validation", *test]
    return ", ".join([SPLIT_LABELS[split.by], *shares, f"seed {split.seed}"])


def settings_by_label(config: Config, split: Split, kind: Kind) -> dict[str, str]:
    """Only those that the method uses."""
    words: dict[str, str] = {}
    for name, value in config.used().items():
        setting = SETTINGS[name]
        if kind is Kind.COUNTS and name not in _USED_FOR_COUNTS:
            words.setdefault("Method", COUNTS_METHOD)
        elif isinstance(setting, Choice):
            words[setting.label] = setting.options[value]
        else:
            words[setting.label] = "Auto" if name == "batch_size" and not value else f"{value:.10g}"
    return words | {"Split": split_words(split)}
