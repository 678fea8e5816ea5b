"""A visitor's training settings: those that they have moved from the defaults."""

import json
from contextlib import suppress
from dataclasses import asdict, dataclass, field, replace
from typing import Any

from mfcore.data.ratings import Ratings
from mfcore.data.splits import SPLIT_LABELS, Split, available_splits
from mfcore.errors import UserError
from mfcore.model.config import NUMBERS, RECIPE_METHODS, SETTINGS, Choice, Config, Number
from mfcore.model.presets import PRESETS
from mfcore.model.registry import suited_to

_SHARE: dict[str, Any] = {"limits": (0, 0.45), "steps": (0.0, 0.05, 0.1, 0.15, 0.2, 0.25, 0.3, 0.4)}
_SPLIT_FIELDS = {"split": "by", "validation": "validation", "test": "test", "split_seed": "seed"}
# K, epochs and regularization mean the same in every method, so those sliders stay put.
_OF_ONE_METHOD = ("recipe", "optimizer", "learning_rate", "batch_size", "biases")

CONTROLS: dict[str, Number | Choice] = {
    **SETTINGS,
    "split": Choice(
        "Split", "Which ratings are held out of training, to measure the model on.", SPLIT_LABELS
    ),
    "validation": Number(
        "Validation share", "Held out to pick the best epoch and to guide your tuning.", **_SHARE
    ),
    "test": Number("Test share", "Held out for the final score only.", **_SHARE),
    "split_seed": Number(
        "Split seed",
        "Runs can be compared only on the same split.",
        NUMBERS["seed"].limits,
        whole=True,
    ),
}


@dataclass
class Settings:
    given: dict[str, Any] = field(default_factory=dict)  # by the names of CONTROLS
    previewed: bool = False  # from a control's move until a run is started or picked

    @classmethod
    def parse(cls, texts: dict[str, str]) -> Settings:
        given = {}
        for name in texts.keys() & CONTROLS.keys():
            value = texts[name]
            with suppress(ValueError):
                value = json.loads(value[:40])
            with suppress(UserError):
                given[name] = CONTROLS[name].checked(name, value)
        return cls(given, "preview" in texts)

    def texts(self) -> dict[str, str]:
        given = self.given | ({"preview": 1} if self.previewed else {})
        return {name: str(value).lower() for name, value in given.items()}

    def settled(self, ratings: Ratings, for_tuning: bool = False) -> tuple[Config, Split]:
        """Without whatever doesn't suit these ratings."""
        given, methods = dict(self.given), [each.name for each in suited_to(ratings.feedback)]
        method = given["method"] = given["method"] if given.get("method") in methods else methods[0]
        if RECIPE_METHODS.get(given.get("recipe", "")) != method:
            given.pop("recipe", None)
        elif for_tuning:  # the tutorials are there to be run as written, and the ranges don't suit
            given = {
                name: given[name] for name in given.keys() & {"method", "seed", *_SPLIT_FIELDS}
            }
        if given.get("split") not in available_splits(ratings):
            given.pop("split", None)
        config = Config(**{name: value for name, value in given.items() if name in SETTINGS})
        split = {field: given[name] for name, field in _SPLIT_FIELDS.items() if name in given}
        return config, replace(_usual_split(ratings, config.recipe), **split)

    def move_to(self, ratings: Ratings, config: Config, split: Split | None) -> None:
        config, usual_split = (
            config.for_feedback(ratings.feedback),
            _usual_split(ratings, config.recipe),
        )
        usual = by_control(Config(method=config.method), usual_split)
        usual["method"] = suited_to(ratings.feedback)[0].name
        wanted = by_control(config, split or usual_split)
        self.given = {name: value for name, value in wanted.items() if value != usual[name]}
        self.previewed = True

    def change(self, name: str, value: Any) -> list[str]:
        """Returns the labels of any other controls that this sets back."""
        dropped = [each for each in _OF_ONE_METHOD if name == "method" and each in self.given]
        kept = {other: each for other, each in self.given.items() if other not in dropped}
        self.given, self.previewed = kept | {name: value}, True
        return [CONTROLS[each].label for each in dropped]


def by_control(config: Config, split: Split) -> dict[str, Any]:
    return asdict(config) | {name: getattr(split, field) for name, field in _SPLIT_FIELDS.items()}


def _usual_split(ratings: Ratings, recipe: str) -> Split:
    """A recipe's split comes and goes with the recipe."""
    preset = next(each for each in PRESETS.values() if each.config.recipe == recipe)
    return replace(preset.split, by=available_splits(ratings)[0])
