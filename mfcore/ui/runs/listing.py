"""The table of all runs, and which of them are ticked. The address names the ticked ones."""

from collections import defaultdict
from typing import Any

import pandas as pd
import streamlit as st

from mfcore.data.feedback import Feedback
from mfcore.metrics.metric import METRICS
from mfcore.present.settings import run_settings, split_words
from mfcore.text import counted, shortened
from mfcore.ui.actions import controlled
from mfcore.ui.selection import current_run, select_run
from mfcore.ui.session import session
from mfcore.ui.studio import workspace
from mfcore.ui.text import plain
from mfcore.workspace import Dataset, Run, State

_MAIN_METRICS = [METRICS[feedback.metric] for feedback in Feedback]
_USES = {"Validation": "Choose between runs by this.", "Test": "The final score."}
_VISIBLE_ROWS = 6


def show() -> list[Run]:
    """Returns the ticked runs, oldest first; with none ticked, the current one."""
    runs, current = workspace().runs.all(), current_run()
    if not runs:
        st.info("There are no runs yet. Every model that you train is listed here, to compare.")
        st.page_link("pages/train.py", label="Go to Train", icon=":material/model_training:")
        st.stop()
    contests = _contests(runs)
    st.markdown(
        f"**{plain(_lead(runs, contests, current))}** Tick one to see it, or several to compare.",
        help="By keyboard: move to a row with the arrows, and press Shift and Space.",
    )
    ticked = [run for run in runs if run.id in session().ticked]
    if len(ticked) == 1:  # a single tick follows the sidebar
        ticked = [current] if current else []
    _show_table(runs, {run.id for run in ticked}, {each[0].id for each in contests})
    return ticked[::-1] or ([current] if current else [])


def tick(run_ids: list[int]) -> None:
    session().ticked = sorted(run_ids)
    if len(run_ids) == 1:
        select_run(run_ids[0])


def _contests(runs: list[Run]) -> list[list[Run]]:
    """Runs with the same validation part, the best first, wherever there are two or more."""
    parts = {(run.dataset_id, run.split): run for run in runs}
    names = {key: workspace().held_out(run, "validation") for key, run in parts.items()}
    contests = defaultdict(list)
    for run in runs:
        if run.has_model and run.best_epoch and run.best_epoch.loss is not None:
            contests[names[run.dataset_id, run.split]].append((run.best_epoch.loss, run.id, run))
    return [[run for *_, run in sorted(each)] for each in contests.values() if len(each) > 1]


def _lead(runs: list[Run], contests: list[list[Run]], current: Run | None) -> str:
    total = f"{counted(len(runs), 'run')}."
    peers = next((each for each in contests if current in each), None)
    if peers is None:
        return total
    among = "" if len(peers) == len(runs) else f" of the {len(peers):,} on this data and split"
    return f"{total} {peers[0].label} has the best validation score{among}."


def _show_table(runs: list[Run], ticked: set[int], best: set[int]) -> None:
    run_ids = [run.id for run in runs]
    # The table knows only places, which shift as runs come and go.
    binding = controlled(
        "runs-table",
        ticked,
        lambda ids: tick(list(ids)),
        run_ids,
        lambda state: {run_ids[row] for row in state["selection"]["rows"]},
    )
    st.dataframe(
        _table(runs, best),
        hide_index=True,
        height="auto" if len(runs) <= _VISIBLE_ROWS else 33 * (_VISIBLE_ROWS + 1) + 18,
        column_config=_columns(),
        placeholder="",
        key=binding["key"],
        on_select=binding["on_change"],
        selection_default={"selection": {"rows": [run_ids.index(each) for each in ticked]}},
        alt="All runs, newest first",
    )


def _table(runs: list[Run], best: set[int]) -> pd.DataFrame:
    """Without the columns that would be empty, or the same throughout."""
    datasets = {dataset.id: dataset for dataset in workspace().datasets.all()}
    table = pd.DataFrame([_row(run, datasets.get(run.dataset_id)) for run in runs])
    table["Run"] = [f"★ {run.label}" if run.id in best else run.label for run in runs]
    distinct = {"Data": len({run.dataset_id for run in runs}), "Split": table["Split"].nunique()}
    uniform = [name for name, count in distinct.items() if count == 1]
    return table.drop(columns=uniform).dropna(axis="columns", how="all")


def _row(run: Run, dataset: Dataset | None) -> dict[str, Any]:
    best = run.best_epoch if run.has_model else None
    metric = dataset.metric if dataset else METRICS["rmse"]
    test = run.scores.model if run.scores and run.scores.part == "test" else {}
    return {
        "Run": None,
        "Status": _status(run),
        "Validation": best and best.validation,
        "Test": test.get(metric.name),
        "Measure": metric.label,
        "Data": dataset and shortened(dataset.name, 24),
        "Settings": run_settings(run.config),
        "Time": run.last_epoch and run.last_epoch.seconds,
        "Split": split_words(run.split),
        "Note": run.note or None,
    }


def _status(run: Run) -> str | None:
    if run.diverged:
        return "Diverged"
    if run.state is not State.FINISHED:
        return run.state.capitalize()
    return "Final: no test score" if run.split.holds_nothing_out else None


def _columns() -> dict[str, Any]:
    config = st.column_config
    meanings = " ".join(f"{each.axis_title}: {each.meaning}" for each in _MAIN_METRICS)
    scores = {
        part: config.NumberColumn(format="%.4f", help=f"{use} {meanings}")
        for part, use in _USES.items()
    }
    return scores | {
        "Run": config.TextColumn(
            width=150, pinned=True, help="★ has the best validation score on its data and split."
        ),
        "Time": config.NumberColumn(format="%.2f s", help="How long training took."),
    }
