"""The Train page's left side: sliders, the button, presets and advanced settings."""

from collections.abc import Callable
from functools import partial
from typing import Any

import streamlit as st

from mfcore.data.splits import Split, available_splits
from mfcore.errors import UserError
from mfcore.model.config import CHOICES, NUMBERS, RECIPE_METHODS, Choice, Config
from mfcore.model.presets import PRESETS
from mfcore.model.registry import LABELS, METHODS, suited_to
from mfcore.ui.access import can_edit
from mfcore.ui.actions import action, controlled, notify
from mfcore.ui.selection import move_sliders, select_run, sliders
from mfcore.ui.session import session, widget_value
from mfcore.ui.settings import CONTROLS, by_control
from mfcore.ui.studio import workspace
from mfcore.ui.text import plain
from mfcore.workspace import Dataset

_LONGER_LABELS = {"k": "K (hidden tastes)"}
_ADVANCED = ("optimizer", "learning_rate", "batch_size", "biases", "prior")


def show(dataset: Dataset) -> tuple[Config, Split]:
    config, split = sliders()
    values = by_control(config, split)
    _show_main(values)
    _show_actions(dataset, config)
    if can_edit() and len(suited_to(dataset.feedback)) > 1:
        _offer_comparison(dataset, split)
    advanced = st.expander("Advanced", key="advanced", on_change="rerun")
    if advanced.open:
        with advanced:
            _show_advanced(values, available_splits(workspace().ratings(dataset.id)))
    return config, split


def train(dataset: Dataset) -> None:
    try:
        select_run(workspace().start_run(dataset.id, *sliders()))
    except UserError as error:
        st.error(plain(error))
        return
    st.rerun()  # so that the sidebar lists the run


def pick_method(method: str) -> None:
    """The Tune page shares this choice."""
    methods = suited_to(METHODS[method].feedback)
    binding = _binding("method", method)
    binding["help"] = " ".join(f"{each.label}: {each.summary}" for each in methods)
    st.segmented_control(
        options=[each.name for each in methods],
        default=method,
        required=True,
        format_func=LABELS.__getitem__,
        width="stretch",
        **binding,
    )


def _show_main(values: dict[str, Any]) -> None:
    pick_method(values["method"])
    _control("k", values)
    _control("epochs", values)
    if values["regularization"] is not None:
        _control("regularization", values)
    else:
        st.select_slider(
            NUMBERS["regularization"].label,
            ["", "Learned from the data", " "],
            "Learned from the data",
            disabled=True,
            help="This method learns its own regularization, so there is nothing to set.",
        )


def _show_actions(dataset: Dataset, config: Config) -> None:
    methods = [None, *(each.name for each in suited_to(dataset.feedback))]
    presets = [name for name, preset in PRESETS.items() if preset.config.method in methods]
    with st.container(horizontal=True):
        clicked = st.button(
            "Train",
            type="primary",
            icon=":material/play_arrow:",
            width="stretch",
            disabled=not can_edit(),
        )
        apply = action(lambda: _apply_preset(widget_value("preset"), config.method))
        st.menu_button("Presets", presets, key="preset", on_click=apply)
    if not can_edit():
        st.caption("This link is for viewing, so it can't train.")
    elif clicked:
        train(dataset)
    for preset in PRESETS.values():
        if preset.config.recipe == config.recipe != "standard":
            st.caption(preset.summary)


def _apply_preset(name: str, method: str) -> None:
    config = PRESETS[name].config
    move_sliders(config if config.method else Config(method=method))


def _offer_comparison(dataset: Dataset, split: Split) -> None:
    if st.button(
        "Compare methods",
        icon=":material/compare_arrows:",
        type="tertiary",
        help="Trains each method with its usual settings on one split, and says which is best.",
    ):
        session().ticked = sorted(workspace().compare_methods(dataset.id, split))
        select_run(session().ticked[0])
        st.switch_page("pages/runs.py")


def _show_advanced(values: dict[str, Any], splits: list[str]) -> None:
    method = values["method"]
    recipes = [
        name for name in CHOICES["recipe"].options if RECIPE_METHODS.get(name, method) == method
    ]
    for name in _ADVANCED:
        if values[name] is not None:
            _control(name, values)
    if len(recipes) > 1:
        _control("recipe", values, recipes)
    _control("seed", values)
    _control("split", values, splits)
    _control("validation", values)
    if values["split"] != "file":
        _control("test", values)
    _control("split_seed", values)


def _control(name: str, values: dict[str, Any], allowed: list[str] | None = None) -> None:
    setting, value = CONTROLS[name], values[name]
    binding = _binding(name, value)
    if isinstance(setting, Choice):
        options, label = allowed or list(setting.options), setting.options.__getitem__
        st.selectbox(options=options, index=options.index(value), format_func=label, **binding)
    elif setting.steps:
        # A tuned or linked value may lie between the steps.
        steps = sorted({*setting.steps, value})
        st.select_slider(options=steps, value=value, format_func=_step_label(name), **binding)
    else:
        low, high = map(int, setting.limits)
        st.number_input(min_value=low, max_value=high, value=value, **binding)


def _step_label(name: str) -> Callable[[float], str]:
    if name in ("validation", "test"):
        return "{:.0%}".format
    return lambda value: "Auto" if name == "batch_size" and not value else f"{value:g}"


def _binding(name: str, value: Any) -> dict[str, Any]:
    setting = CONTROLS[name]
    return {
        "label": _LONGER_LABELS.get(name, setting.label),
        "help": setting.help,
        **controlled(f"setting {name}", value, partial(_change, name), session().data),
    }


def _change(name: str, value: Any) -> None:
    if dropped := session().chosen.settings.change(name, value):
        notify(f"Each method has its own advanced settings. Set back: {', '.join(dropped)}.")
