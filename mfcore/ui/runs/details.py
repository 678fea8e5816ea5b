"""One run: its verdict, its name and note, and what can be done with it."""

import streamlit as st

from mfcore.present.charts.curves import learning_curves
from mfcore.present.settings import settings_by_label
from mfcore.present.verdict import verdict_of
from mfcore.text import counted
from mfcore.ui.access import can_edit
from mfcore.ui.actions import action
from mfcore.ui.runs import deleting, listing
from mfcore.ui.studio import workspace
from mfcore.ui.text import plain
from mfcore.ui.waiting import follow_job
from mfcore.ui.widgets import show_chart
from mfcore.workspace import Run


def show(run: Run) -> None:
    store = workspace()
    dataset, history = store.datasets.get(run.dataset_id), store.runs.history(run.id)
    with st.container(horizontal=True, vertical_alignment="center"):
        st.header(plain(run.label), anchor=False)
        if can_edit():
            _show_actions(run)
    if run.state.active and run.job_id is not None:
        follow_job(run.job_id)
    elif run.scores or run.diverged:
        st.markdown(plain(verdict_of(run.config, history, run.scores, dataset.scale).headline))
    else:
        st.markdown(plain(f"It ended before it had learned anything. {run.message}"))
    if run.note:
        st.text(run.note)
    curves, facts = st.columns([3, 2], gap="large")
    with curves:
        if history and not run.state.active:
            figure = learning_curves(
                history, dataset.metric, len(history), run.scores.guides if run.scores else {}
            )
            show_chart(figure, f"Learning curves, up to {history[-1]}")
    with facts:
        settings = {"Data": dataset.name} | settings_by_label(run.config, run.split)
        st.table(
            {label: plain(value) for label, value in settings.items()},
            border="horizontal",
            alt="The run's settings",
        )


def _show_actions(run: Run) -> None:
    st.button("Name and note", icon=":material/edit:", type="tertiary", on_click=_edit, args=(run,))
    deleting.show_button([run])
    if run.has_model and run.best_epoch and not run.split.holds_nothing_out:
        st.button(
            "Retrain on everything",
            type="primary",
            icon=":material/workspace_premium:",
            disabled=run.state.active,
            help="Makes the final model: these settings, for the "
            f"{counted(run.best_epoch.number, 'epoch')} that did best here, learning from the "
            "held-out ratings too. Nothing is left to test it on, so it has no test score.",
            on_click=action(lambda: listing.tick([workspace().start_final_run(run)])),
        )


@st.dialog("Name and note")
def _edit(run: Run) -> None:
    with st.form("name and note", border=False):
        name = st.text_input("Name", run.name, max_chars=200, placeholder=f"Run {run.id}")
        note = st.text_area("Note", run.note, max_chars=2_000, help="The report shows this too.")
        if st.form_submit_button("Save", type="primary"):
            runs = workspace().runs
            # Only what was changed here, so that an edit made in another tab stands.
            if name != run.name:
                runs.rename(run.id, name.strip())
            if note != run.note:
                runs.annotate(run.id, note.strip())
            st.rerun()
