"""The Train page's left side: sliders, the button, presets and advanced settings."""

import streamlit as st

from mfcore.data.ratings import Kind
from mfcore.data.splits import Split
from mfcore.errors import UserError
from mfcore.jobs.training import start_run
from mfcore.model.config import Config
from mfcore.model.presets import PRESETS
from mfcore.store.datasets import Dataset
from mfcore.ui import selection, settings, studio
from mfcore.ui.access import can_edit
from mfcore.ui.text import plain


def show(dataset: Dataset) -> tuple[Config, Split]:
    main = settings.main_controls()
    actions = st.container()
    with st.expander("Advanced"):
        config, split = settings.advanced_controls(main, studio.ratings(dataset.id))
    with actions:
        with st.container(horizontal=True):
            clicked = st.button(
                "Train",
                type="primary",
                icon=":material/play_arrow:",
                width="stretch",
                disabled=not can_edit(),
            )
            st.menu_button(
                "Presets",
                list(PRESETS),
                key="preset",
                on_click=_apply_preset,
            )
        if not can_edit():
            st.caption("This link is for viewing, so it can't train.")
        elif clicked:
            train(dataset, config, split)
        for preset in PRESETS.values():
            if preset.config.recipe == config.recipe != "standard":
                st.caption(preset.summary)
        if dataset.kind is Kind.COUNTS:
            st.caption("These are counts, not ratings: every method learns what people pick.")
    return config, split


def train(dataset: Dataset, config: Config, split: Split) -> None:
    try:
        selection.select_run(start_run(studio.supervisor(), dataset.id, config, split))
    except UserError as error:
        st.error(plain(error))
        return
    st.session_state.pop("previewing over", None)
    st.rerun()  # so that the sidebar lists the run


def _apply_preset() -> None:
    preset = PRESETS[st.session_state["preset"]]
    settings.apply(preset.config, preset.split)
