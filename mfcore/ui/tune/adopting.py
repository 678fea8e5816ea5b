"""Taking a trial's settings over to the Train page."""

import streamlit as st

from mfcore.jobs.training import start_run
from mfcore.store.searches import Search, Trial
from mfcore.ui import selection, settings, studio
from mfcore.ui.access import can_edit


def move_sliders(search: Search, trial: Trial) -> None:
    settings.apply(studio.ratings(search.dataset_id), trial.config(search.plan), search.plan.split)


def train_button(label: str, search: Search, trial: Trial) -> None:
    if can_edit() and st.button(label, icon=":material/model_training:"):
        config, split = trial.config(search.plan), search.plan.split
        move_sliders(search, trial)
        selection.select_run(start_run(studio.supervisor(), search.dataset_id, config, split))
        st.switch_page("pages/train.py")
