"""The settings controls, drawn from Config's table. Their values live in the address bar."""

from contextlib import suppress
from dataclasses import asdict
from typing import Any

import streamlit as st

from mfcore.data.ratings import Ratings
from mfcore.data.splits import SPLIT_LABELS, Split, available_splits
from mfcore.errors import UserError
from mfcore.model.config import CHOICES, NUMBERS, RECIPE_METHODS, Config

_SPLIT_KEYS = {"by": "split", "validation": "validation", "test": "test", "seed": "split_seed"}
_SHARES = (0.0, 0.05, 0.1, 0.15, 0.2, 0.25, 0.3, 0.4)
_UNUSED = "Learned"


def apply(config: Config, split: Split | None = None) -> None:
    """Move the Train page's controls there. May be called from any page."""
    pending = config.used()
    if split:
        pending |= {_SPLIT_KEYS[name]: value for name, value in asdict(split).items()}
    st.session_state["pending settings"] = pending
    _note_change()


def current(ratings: Ratings) -> tuple[Config, Split]:
    """What the Train page's controls last showed, for other pages."""
    ways = available_splits(ratings)
    config, split = st.session_state.get("settings", (Config(), Split(ways[0])))
    return config, split if split.by in ways else Split(ways[0])


def take_change() -> bool:
    """Whether a control has moved since this was last asked."""
    return bool(st.session_state.pop("settings changed", False))


def main_controls() -> dict[str, Any]:
    st.session_state.update(st.session_state.pop("pending settings", {}))
    setting = CHOICES["method"]
    method = st.segmented_control(
        setting.label,
        setting.options,
        default=Config().method,
        required=True,
        format_func=setting.options.__getitem__,
        width="stretch",
        **_binding("method", setting.help, _reset_for_method),
    )
    defaults = Config(method=method)
    values = {"method": method, **{name: _slider(name, defaults) for name in ("k", "epochs")}}
    if defaults.regularization is not None:
        return values | {"regularization": _slider("regularization", defaults)}
    st.select_slider(
        NUMBERS["regularization"].label,
        ["", _UNUSED, " "],
        _UNUSED,
        disabled=True,
        help="This method learns its own regularization from the data.",
    )
    return values


def advanced_controls(main: dict[str, Any], ratings: Ratings) -> tuple[Config, Split]:
    defaults = Config(method=main["method"])
    values = dict(main)
    for name in ("optimizer", "learning_rate", "batch_size", "biases", "recipe"):
        if getattr(defaults, name) is not None:
            values[name] = (_slider if name in NUMBERS else _choice)(name, defaults)
    values["seed"] = _seed("seed", NUMBERS["seed"].label, NUMBERS["seed"].help)
    st.session_state["settings"] = Config(**values), _split_controls(ratings)
    return st.session_state["settings"]


def _split_controls(ratings: Ratings) -> Split:
    by = st.selectbox(
        "Split",
        available_splits(ratings),
        format_func=SPLIT_LABELS.__getitem__,
        **_binding("split", "Which ratings are held out of training, to measure the model on."),
    )
    validation = _share("validation", "Held out to pick the best epoch and to guide your tuning.")
    test = 0.0 if by == "file" else _share("test", "Held out for the final score only.")
    seed = _seed("split_seed", "Split seed", "Runs can be compared only on the same split.")
    return Split(by, validation, test, seed)


def _share(name: str, help_text: str) -> float:
    return st.select_slider(
        f"{name.capitalize()} share",
        sorted({*_SHARES, st.session_state.get(name, 0.0)}),
        getattr(Split(), name),
        format_func="{:.0%}".format,
        **_binding(name, help_text),
    )


def _seed(key: str, label: str, help_text: str) -> int:
    low, high = NUMBERS["seed"].limits
    return st.number_input(label, int(low), int(high), 0, **_binding(key, help_text))


def _slider(name: str, defaults: Config) -> Any:
    setting, default = NUMBERS[name], getattr(defaults, name)
    # A tuned or linked value may lie between the steps.
    options = {*setting.steps, default, st.session_state.get(name, default)}
    with suppress(KeyError, ValueError, UserError):
        options.add(setting.checked(name, (int if setting.whole else float)(st.query_params[name])))
    return st.select_slider(
        setting.label,
        sorted(options),
        default,
        format_func=lambda value: "Auto" if name == "batch_size" and not value else f"{value:g}",
        **_binding(name, setting.help),
    )


def _choice(name: str, defaults: Config) -> Any:
    setting, default = CHOICES[name], getattr(defaults, name)
    options = [
        option
        for option in setting.options
        if name != "recipe" or RECIPE_METHODS.get(option, defaults.method) == defaults.method
    ]
    return st.selectbox(
        setting.label,
        options,
        options.index(default),
        format_func=setting.options.__getitem__,
        **_binding(name, setting.help),
    )


def _note_change() -> None:
    st.session_state["settings changed"] = True


def _binding(key: str, help_text: str, on_change: Any = _note_change) -> dict[str, Any]:
    return {"key": key, "help": help_text, "bind": "query-params", "on_change": on_change}


def _reset_for_method() -> None:
    """One method's good values are poor ones for another."""
    kept = {name: st.session_state[name] for name in ("method", "seed")}
    apply(Config(**kept))
