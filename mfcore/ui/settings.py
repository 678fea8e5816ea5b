"""A visitor's training settings: those that differ from the defaults, kept in the address."""

import json
from contextlib import suppress
from dataclasses import asdict, replace
from typing import Any

from mfcore.data.ratings import Ratings
from mfcore.data.splits import SPLIT_LABELS, Split, available_splits
from mfcore.errors import UserError
from mfcore.model.config import NUMBERS, RECIPE_METHODS, SETTINGS, Choice, Config, Number
from mfcore.model.presets import PRESETS
from mfcore.ui import address, selection
from mfcore.ui.actions import notify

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


def current(ratings: Ratings) -> tuple[Config, Split]:
    """What the Train page's controls show. A value that makes no sense counts as not given."""
    return _settled(ratings, _given())


def for_tuning(ratings: Ratings) -> tuple[Config, Split]:
    """The tutorials' recipes are there to be run as written, and the ranges don't suit them."""
    given = _given()
    if given.get("recipe", "standard") != "standard":
        given = {name: given[name] for name in given.keys() & {"method", "seed", *_SPLIT_FIELDS}}
    return _settled(ratings, given)


def by_control(config: Config, split: Split) -> dict[str, Any]:
    return asdict(config) | {name: getattr(split, field) for name, field in _SPLIT_FIELDS.items()}


def apply(ratings: Ratings, config: Config, split: Split | None = None) -> None:
    """Move the Train page's controls there, from any page. The split is the usual one if None."""
    usual_split = _usual_split(ratings, config.recipe)
    usual = by_control(Config(method=config.method), usual_split) | {"method": Config().method}
    for name, value in by_control(config, split or usual_split).items():
        _store(name, value if value != usual[name] else None)
    address.write()


def change(name: str, value: Any) -> None:
    if name == "method":
        dropped = [CONTROLS[other].label for other in _OF_ONE_METHOD if other in stored()]
        for other in _OF_ONE_METHOD:
            _store(other, None)
        if dropped:
            notify(f"Each method has its own advanced settings. Set back: {', '.join(dropped)}.")
    _store(name, value)


def _given() -> dict[str, Any]:
    values: dict[str, Any] = {}
    for name, text in stored().items():
        with suppress(UserError):
            values[name] = CONTROLS[name].checked(name, _parsed(text))
    method = values.get("method", Config().method)
    if RECIPE_METHODS.get(values.get("recipe", ""), method) != method:
        del values["recipe"]
    return values


def _settled(ratings: Ratings, given: dict[str, Any]) -> tuple[Config, Split]:
    config = Config(**{name: value for name, value in given.items() if name in SETTINGS})
    split = {field: given[name] for name, field in _SPLIT_FIELDS.items() if name in given}
    if split.get("by") not in available_splits(ratings):
        split.pop("by", None)
    return config, replace(_usual_split(ratings, config.recipe), **split)


def _usual_split(ratings: Ratings, recipe: str) -> Split:
    """A recipe's split comes and goes with the recipe."""
    preset = next(each for each in PRESETS.values() if each.config.recipe == recipe)
    return replace(preset.split, by=available_splits(ratings)[0])


def stored() -> dict[str, str]:
    return address.kept("settings", CONTROLS)


def _store(name: str, value: Any) -> None:
    selection.select_preview()
    if value is None:
        stored().pop(name, None)
    else:
        stored()[name] = value if isinstance(value, str) else json.dumps(value)


def _parsed(text: str) -> Any:
    try:
        return json.loads(text[:40])
    except ValueError:
        return text
