"""The table of all runs, and which of them are ticked. The address names the ticked ones."""

from typing import Any

import pandas as pd
import streamlit as st

from mfcore.data.ratings import Kind
from mfcore.evaluation.run_facts import holds_nothing_out, split_words
from mfcore.evaluation.wording import counted, run_settings
from mfcore.store.datasets import Dataset
from mfcore.store.jobs import State
from mfcore.store.runs import Run
from mfcore.ui import address, selection, studio
from mfcore.ui.text import plain

_TABLE = "runs-table"
_VISIBLE_ROWS = 6


def show() -> list[Run]:
    """Returns the ticked runs, oldest first; with none ticked, the current one."""
    runs, current = studio.store().runs.all(), selection.current_run()
    if not runs:
        st.info("There are no runs yet. Every model that you train is listed here, to compare.")
        st.page_link("pages/train.py", label="Go to Train", icon=":material/model_training:")
        st.stop()
    st.markdown(
        f"**{plain(_lead(runs, current))}** Tick one to see it, or several to compare.",
        help="By keyboard: move to a row with the arrows, and press Shift and Space.",
    )
    named = set(_ticks().get("ticked", "").split("."))
    ticked = [run for run in runs if str(run.id) in named]
    if len(ticked) == 1:  # a single tick follows the sidebar
        ticked = [current] if current else []
    _show_table(runs, {run.id for run in ticked})
    return ticked[::-1] or ([current] if current else [])


def tick(run_ids: list[int]) -> None:
    _ticks().clear()
    if run_ids:
        _ticks()["ticked"] = ".".join(map(str, sorted(run_ids)))
    if len(run_ids) == 1 and studio.store().runs.find(run_ids[0]):
        selection.select_run(run_ids[0])


def _ticks() -> dict[str, str]:
    return address.kept("runs", ("ticked",))


def _lead(runs: list[Run], current: Run | None) -> str:
    total = f"{counted(len(runs), 'run')}."
    peers = [run for run in runs if current and are_comparable([run, current])]
    losses = {
        run.id: (run.best_epoch.loss, run.id, run.label)
        for run in peers
        if run.has_model and run.best_epoch and run.best_epoch.loss is not None
    }
    if len(losses) < 2:
        return total
    _, _, leader = min(losses.values())
    among = "" if len(peers) == len(runs) else f" of the {len(peers):,} on this data and split"
    return f"{total} {leader} has the best validation score{among}."


def are_comparable(runs: list[Run]) -> bool:
    """Whether they were all judged on the same held-out ratings."""
    return len({(run.dataset_id, run.split) for run in runs}) == 1


def _show_table(runs: list[Run], ticked: set[int]) -> None:
    run_ids = [run.id for run in runs]
    rows = [row for row, run_id in enumerate(run_ids) if run_id in ticked]
    # The table knows only positions, and they shift as runs come and go.
    if sorted(_ticked_rows()) != rows:
        st.session_state[_TABLE] = {"selection": {"rows": rows}}
    st.dataframe(
        _table(runs),
        hide_index=True,
        height="auto" if len(runs) <= _VISIBLE_ROWS else 33 * (_VISIBLE_ROWS + 1) + 18,
        column_config=_columns(),
        placeholder="",
        key=_TABLE,
        on_select=lambda: tick([run_ids[row] for row in _ticked_rows() if row < len(run_ids)]),
        alt="All runs, newest first",
    )


def _ticked_rows() -> list[int]:
    return list(st.session_state.get(_TABLE, {}).get("selection", {}).get("rows", []))


def _table(runs: list[Run]) -> pd.DataFrame:
    """Without the columns that would be empty, or the same throughout."""
    datasets = {dataset.id: dataset for dataset in studio.store().datasets.all()}
    table = pd.DataFrame([_row(run, datasets.get(run.dataset_id)) for run in runs])
    table["Started"] = pd.to_datetime(table["Started"], unit="s", utc=True)
    distinct = {"Data": len({run.dataset_id for run in runs}), "Split": table["Split"].nunique()}
    uniform = [name for name, count in distinct.items() if count == 1]
    return table.drop(columns=uniform).dropna(axis="columns", how="all")


def _row(run: Run, dataset: Dataset | None) -> dict[str, Any]:
    best = run.best_epoch if run.has_model else None
    is_counts = dataset is not None and dataset.kind is Kind.COUNTS
    test = run.scores if run.scores and run.scores.part == "test" else None
    return {
        "Run": run.label,
        "Status": _status(run),
        "Validation RMSE": best and best.validation_rmse,
        "Test RMSE": test and test.rmse,
        "Validation nDCG": best and best.validation_ndcg,
        "Test nDCG": test and test.ndcg,
        "Data": dataset and dataset.name,
        "Settings": dataset and run_settings(run.config, dataset.kind, brief=True),
        "Epochs": run.config.epochs,
        "Regularization": run.config.regularization,
        "Time": run.last_epoch and run.last_epoch.seconds,
        "Learning rate": None if is_counts else run.config.learning_rate,
        "Started": run.created,
        "Split": split_words(run.split),
        "Note": run.note or None,
    }


def _status(run: Run) -> str | None:
    if run.diverged:
        return "Diverged"
    if run.state is not State.FINISHED:
        return run.state.capitalize()
    return "Final: no test score" if holds_nothing_out(run.split) else None


def _columns() -> dict[str, Any]:
    config = st.column_config
    measures = {
        "RMSE": "The typical miss, with big misses counting extra. Lower is better.",
        "nDCG": "How well the top-ten lists find held-out picks, from 0 to 1. Higher is better.",
    }
    parts = {"Validation": "Choose between runs by this.", "Test": "The final score."}
    scores = {
        f"{part} {measure}": config.NumberColumn(format="%.4f", help=f"{meaning} {use}")
        for measure, meaning in measures.items()
        for part, use in parts.items()
    }
    return scores | {
        "Run": config.TextColumn(pinned=True),
        "Regularization": config.NumberColumn(format="%.3g"),
        "Learning rate": config.NumberColumn(format="%.3g"),
        "Time": config.NumberColumn(format="%.2f s", help="How long training took."),
        "Started": config.DatetimeColumn(format="distance"),
    }
