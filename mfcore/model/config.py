"""The settings of a fit. This one table drives the sliders, the stored run and the tuner."""

import math
from dataclasses import asdict, dataclass, replace
from numbers import Integral, Real
from typing import Any

from mfcore.data.feedback import Feedback
from mfcore.errors import UserError
from mfcore.model.registry import LABELS, METHODS, suited_to


@dataclass(frozen=True)
class Number:
    label: str
    help: str
    limits: tuple[float, float]  # what Config accepts
    steps: tuple[float, ...] = ()  # what a slider offers
    search: tuple[float, float] | None = None  # what the tuner tries, on a log scale
    whole: bool = False

    def checked(self, name: str, value: Any) -> float:
        low, high = self.limits
        right_type = isinstance(value, Integral if self.whole else Real)
        if isinstance(value, bool) or not right_type or not low <= value <= high:
            what = "a whole number" if self.whole else "a number"
            raise UserError(f"{name} must be {what} from {low:,} to {high:,}, not {value!r}.")
        return int(value) if self.whole else float(value)


@dataclass(frozen=True)
class Choice:
    label: str
    help: str
    options: dict[Any, str]  # each value with its label

    def checked(self, name: str, value: Any) -> Any:
        wanted = value.lower() if isinstance(value, str) else value
        for option in self.options:
            if option == wanted:
                return option
        allowed = ", ".join(map(repr, self.options))
        raise UserError(f"{name} must be one of {allowed}, not {value!r}.")


def _decades(first: int, last: int, digits: tuple[float, ...]) -> tuple[float, ...]:
    values = (float(f"{digit}e{power}") for power in range(first, last) for digit in digits)
    return (*values, math.pow(10, last))


NUMBERS = {
    "k": Number(
        "K",
        "How many hidden tastes describe each user and item. More can capture finer "
        "preferences, but can also memorize noise.",
        limits=(1, 1024),
        steps=(1, 2, 3, 4, 6, 8, 10, 12, 16, 20, 24, 32, 40, 48, 64, 80, 100, 128, 160, 200, 256),
        search=(1, 128),
        whole=True,
    ),
    "epochs": Number(
        "Epochs",
        "How many times training reads through the ratings. The best epoch is kept, so too "
        "many only costs time.",
        limits=(1, 100_000),
        steps=(1, 2, 3, 5, 8, 10, 12, 15, 20, 25, 30, 40, 50, 60, 80, 100, 150, 200, 300, 500),
        search=(10, 100),
        whole=True,
    ),
    "regularization": Number(
        "Regularization",
        "How strongly tastes are held back. Too little memorizes the training "
        "ratings; too much gives everyone the same list.",
        limits=(0, 1000),
        steps=(0.0, 0.001, 0.002, 0.005, *_decades(-2, 0, (1, 1.2, 1.5, 2, 3, 4, 5, 6, 7, 8, 9))),
        search=(0.005, 0.3),
    ),
    "learning_rate": Number(
        "Learning rate",
        "The size of each learning step. Too small is slow; too large overshoots.",
        limits=(1e-9, 1_000_000),
        steps=_decades(-4, 1, (1, 1.5, 2, 3, 4, 5, 7)),
        search=(0.002, 0.3),
    ),
    "batch_size": Number(
        "Batch size",
        "How many ratings each learning step looks at. Larger is quicker per epoch. "
        "Auto suits it to the size of the data.",
        limits=(0, 2**24),  # 0 is Auto
        steps=(0, *(2**power for power in range(5, 18))),
        whole=True,
    ),
    "seed": Number(
        "Seed",
        "Fixes the random start, so that the same settings give the same result.",
        limits=(0, 2**31 - 1),
        whole=True,
    ),
}

CHOICES = {
    "method": Choice("Method", "How the model is fitted.", LABELS),
    "optimizer": Choice(
        "Optimizer",
        "The rule that turns errors into learning steps.",
        {"adam": "Adam", "adamax": "Adamax", "sgd": "SGD"},
    ),
    "biases": Choice(
        "Biases",
        "Learn that some users rate everything higher, and that some items please everyone.",
        {True: "On", False: "Off"},
    ),
    "prior": Choice(
        "Learn from look-alikes",
        "Regularization pulls each user and item towards those like it, going by who rated what. "
        "Off, it pulls towards zero, as in the textbooks, which is less accurate.",
        {True: "On", False: "Off"},
    ),
    "recipe": Choice(
        "Recipe",
        "Textbook Keras penalizes whole tables on every batch. Plain factorization has no "
        "average to start from. Both work on the raw rating scale.",
        {"standard": "Standard", "textbook": "Textbook Keras", "plain": "Plain factorization"},
    ),
}

SETTINGS: dict[str, Number | Choice] = {**CHOICES, **NUMBERS}
RECIPE_METHODS = {"textbook": "keras", "plain": "sgd"}

_DEFAULT: Any = None


@dataclass(frozen=True, kw_only=True)
class Config:
    """Settings for `fit`. One left out takes the method's default, or None if it is unused.

    Without a method, `fit` takes the default one for its data, and the rest wait for that.
    """

    method: str = _DEFAULT
    k: int = _DEFAULT
    epochs: int = _DEFAULT
    regularization: float = _DEFAULT
    learning_rate: float = _DEFAULT
    optimizer: str = _DEFAULT
    batch_size: int = _DEFAULT
    biases: bool = _DEFAULT
    prior: bool = _DEFAULT
    recipe: str = "standard"
    seed: int = 0

    def __post_init__(self) -> None:
        values: dict[str, Any] = {"recipe": "standard", "seed": 0}
        values |= {name: SETTINGS[name].checked(name, each) for name, each in self.used().items()}
        needed = RECIPE_METHODS.get(values["recipe"])
        if needed and values.setdefault("method", needed) != needed:
            raise UserError(f"The {values['recipe']} recipe needs method={needed!r}.")
        if "method" in values:
            defaults = METHODS[values["method"]].defaults
            used = values.keys() & {"method", "recipe", "seed", *defaults}
            values = defaults | {name: values[name] for name in used}
        if needed:  # a tutorial is run as written
            values.pop("prior", None)
        for name in SETTINGS:
            object.__setattr__(self, name, values.get(name))

    def used(self) -> dict[str, Any]:
        """The settings that this method uses; `Config(**config.used())` is `config`."""
        return {name: value for name, value in asdict(self).items() if value is not None}

    def for_feedback(self, feedback: Feedback) -> Config:
        """With a method that suits it."""
        names = [each.name for each in suited_to(feedback)]
        if self.method not in (None, *names):
            raise UserError(
                f"The method {self.method!r} fits {METHODS[self.method].feedback}, and these are "
                f"{feedback}. Use method={' or '.join(map(repr, names))}, or leave it out."
            )
        return self if self.method else replace(self, method=names[0])
