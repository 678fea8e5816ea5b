"""The data set, run and settings that one visitor is looking at, as the store has them now."""

import streamlit as st

from mfcore.data.splits import Split
from mfcore.model.config import Config
from mfcore.present.settings import run_settings
from mfcore.ui.actions import notify, pick
from mfcore.ui.session import session
from mfcore.ui.studio import workspace
from mfcore.workspace import RUN_DELETED, Dataset, Run


def select_dataset(dataset_id: str) -> None:
    session().data = dataset_id


def select_demo(which: str) -> None:
    select_dataset(workspace().demo(which).id)


def select_run(run_id: int) -> None:
    select_dataset(workspace().runs.get(run_id).dataset_id)
    session().chosen.run, session().chosen.settings.previewed = run_id, False


def current_dataset() -> Dataset:
    """The chosen one; at first, the one that was last added or trained on, or else the demo."""
    visit, runs = session(), workspace().runs
    datasets = {each.id: each for each in workspace().datasets.all() or [workspace().demo()]}
    if visit.data in datasets:
        return datasets[visit.data]
    successors = [each.id for each in datasets.values() if visit.data in each.origin.replaces]
    if visit.data and not successors:
        notify("That data set has been deleted, so another is shown.")
    uses = [(each.created, each.id) for each in datasets.values()]
    uses += [(run.created, run.dataset_id) for run in runs.all()[:1]]
    linked = visit.chosen.run and runs.find(visit.chosen.run)
    found = next(iter(successors), linked.dataset_id if linked else max(uses)[1])
    if not visit.data:  # the address named no data set, so the rest of it is meant for this one
        visit.by_dataset[found] = visit.chosen
    visit.data = found
    return datasets[found]


def current_run() -> Run | None:
    """The chosen run of the current data set, or else its newest."""
    dataset, chosen = current_dataset(), session().chosen
    run = workspace().runs.find(chosen.run) if chosen.run else None
    if run is None or run.dataset_id != dataset.id:
        if chosen.run:
            notify(RUN_DELETED)
        run = next(iter(workspace().runs.all(dataset.id)), None)
        chosen.run = run.id if run else None
    return run


def sliders(for_tuning: bool = False) -> tuple[Config, Split]:
    """What the Train page's controls show."""
    return session().chosen.settings.settled(workspace().ratings(session().data), for_tuning)


def move_sliders(config: Config, split: Split | None = None) -> None:
    """From any page. Without a split, the usual one."""
    session().chosen.settings.move_to(workspace().ratings(session().data), config, split)


def sidebar_pickers() -> None:
    dataset, run = current_dataset(), current_run()
    with st.sidebar:
        # The current ones are added, as another tab may just have deleted them.
        names = {each.id: each.name for each in [*workspace().datasets.all(), dataset]}
        pick("Data set", names, dataset.id, select_dataset)
        if run:
            runs = [*workspace().runs.all(dataset.id), run]
            briefs = {
                each.id: run_settings(each.config, True).removeprefix(f"{each.label}, ")
                for each in runs
            }
            labels = {each.id: f"{each.label} · {briefs[each.id]}" for each in runs}
            pick("Run", labels, run.id, select_run)
