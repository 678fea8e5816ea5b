"""A visitor's training settings: those that differ from the defaults, kept in the address."""

import json
from contextlib import suppress
from dataclasses import asdict
from typing import Any

import streamlit as st

from mfcore.data.ratings import Ratings
from mfcore.data.splits import SPLIT_LABELS, Split, available_splits
from mfcore.errors import UserError
from mfcore.model.config import NUMBERS, SETTINGS, Choice, Config, Number
from mfcore.ui import address

_SHARE: dict[str, Any] = {"limits": (0, 0.45), "steps": (0.0, 0.05, 0.1, 0.15, 0.2, 0.25, 0.3, 0.4)}
_SPLIT_FIELDS = {"split": "by", "validation": "validation", "test": "test", "split_seed": "seed"}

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
    values: dict[str, Any] = {}
    for name, text in stored().items():
        with suppress(UserError):
            values[name] = CONTROLS[name].checked(name, _parsed(text))
    split = {field: values.pop(name) for name, field in _SPLIT_FIELDS.items() if name in values}
    if split.get("by") not in (ways := available_splits(ratings)):
        split["by"] = ways[0]
    try:
        return Config(**values), Split(**split)
    except UserError:  # a recipe of another method
        del values["recipe"]
        return Config(**values), Split(**split)


def by_control(config: Config, split: Split) -> dict[str, Any]:
    return asdict(config) | {name: getattr(split, field) for name, field in _SPLIT_FIELDS.items()}


def apply(config: Config, split: Split | None = None) -> None:
    """Move the Train page's controls there. May be called from any page."""
    defaults = by_control(Config(method=config.method), Split())
    defaults |= {"method": Config().method, "split": None if "split" in stored() else Split().by}
    for name, value in by_control(config, split or Split()).items():
        if split or name not in _SPLIT_FIELDS:
            _store(name, value if value != defaults[name] else None)
    address.write()


def change(name: str, value: Any) -> None:
    if name == "method":  # one method's good values are poor ones for another
        for other in SETTINGS.keys() - {"seed"}:
            _store(other, None)
    _store(name, value)


def take_change() -> bool:
    """Whether a control has moved since this was last asked."""
    return bool(st.session_state.pop("settings changed", False))


def stored() -> dict[str, str]:
    return address.kept("settings", CONTROLS)


def _store(name: str, value: Any) -> None:
    st.session_state["settings changed"] = True
    if value is None:
        stored().pop(name, None)
    else:
        stored()[name] = value if isinstance(value, str) else json.dumps(value)


def _parsed(text: str) -> Any:
    try:
        return json.loads(text[:40])
    except ValueError:
        return text
