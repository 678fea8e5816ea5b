"""The data set, run and user that one visitor is looking at. The address bar names all three."""

from typing import Any

import streamlit as st

from mfcore.evaluation.wording import run_settings
from mfcore.store.datasets import Dataset
from mfcore.store.runs import RUN_DELETED, Run
from mfcore.ui import address, studio
from mfcore.ui.actions import notify
from mfcore.ui.controlled import controlled
from mfcore.ui.text import plain


def _chosen() -> dict[str, str]:
    return address.kept("selection", ("data", "run", "user", "preview"))


def select_dataset(dataset_id: str) -> None:
    """Also moves to that data set's newest run."""
    if _chosen().get("data") != dataset_id:
        _chosen().clear()
        _chosen()["data"] = dataset_id


def select_run(run_id: int) -> None:
    select_dataset(studio.store().runs.get(run_id).dataset_id)
    _chosen()["run"] = str(run_id)
    _chosen().pop("preview", None)


def select_preview() -> None:
    """The Train page follows the sliders from now until a run is started or picked."""
    _chosen()["preview"] = "1"


def wants_preview() -> bool:
    return "preview" in _chosen()


def select_user(user: str) -> None:
    _chosen()["user"] = user
    address.write()


def chosen_user() -> str | None:
    return _chosen().get("user")


def current_dataset() -> Dataset:
    """The chosen one; at first, the one that was last added or trained on, or else the demo."""
    store = studio.store()
    datasets = {dataset.id: dataset for dataset in store.datasets.all()}
    for dataset in datasets.values():
        if _chosen().get("data") in dataset.origin.get("replaces", ()):
            _chosen()["data"] = dataset.id
    if _chosen().get("data") not in datasets:
        if _chosen().pop("data", None):
            notify("That data set has been deleted, so another is shown.")
        if run := _chosen_run():
            _chosen()["data"] = run.dataset_id
        else:
            datasets = datasets or {studio.DEMO_ID: studio.demo()}
            uses = [(dataset.created, dataset.id) for dataset in datasets.values()]
            uses += [(run.created, run.dataset_id) for run in store.runs.all()[:1]]
            _chosen()["data"] = max(uses)[1]
    return datasets[_chosen()["data"]]


def current_run() -> Run | None:
    """The chosen run of the current data set, or else its newest."""
    dataset = current_dataset()
    run = _chosen_run()
    if run is None or run.dataset_id != dataset.id:
        if _chosen().pop("run", None):
            notify(RUN_DELETED)
        run = next(iter(studio.store().runs.all(dataset.id)), None)
        if run:
            _chosen()["run"] = str(run.id)
    return run


def sidebar_pickers() -> None:
    store, dataset, run = studio.store(), current_dataset(), current_run()
    names = {each.id: each.name for each in store.datasets.all()} | {dataset.id: dataset.name}
    _picker("Data set", names, dataset.id, select_dataset)
    if run:
        runs = [*store.runs.all(dataset.id), run]  # another tab may just have deleted it
        labels = {
            run.id: f"{run.label} · {run_settings(run.config, dataset.kind, brief=True)}"
            for run in runs
        }
        _picker("Run", labels, run.id, select_run)


def run_caption(run: Run) -> None:
    """Says which run a page is about, for when the sidebar is closed."""
    dataset = studio.store().datasets.get(run.dataset_id)
    st.caption(plain(f"{run.label} on {dataset.name} · {run_settings(run.config, dataset.kind)}"))


def _picker(label: str, labels: dict[Any, str], current: Any, choose: Any) -> None:
    distinct = _distinct(labels)
    st.sidebar.selectbox(
        label,
        labels,
        list(labels).index(current),
        distinct.__getitem__,
        **controlled(f"{label} picker", current, choose, distinct),
    )


def _distinct(labels: dict[Any, str]) -> dict[Any, str]:
    """A select box tells its options apart by their labels."""
    seen: dict[str, int] = {}
    distinct = {}
    for option, label in reversed(labels.items()):
        seen[label] = seen.get(label, 0) + 1
        distinct[option] = label if seen[label] == 1 else f"{label} ({seen[label]})"
    return distinct


def _chosen_run() -> Run | None:
    run_id = address.number(_chosen().get("run"))
    return None if run_id is None else studio.store().runs.find(run_id)
