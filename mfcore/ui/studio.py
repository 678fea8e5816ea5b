"""What all visitors share: the store, the workers, and what is held in memory."""

import shutil
import tempfile
import threading
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import streamlit as st

from mfcore.data.demo import DEMO_NAME, generate_demo
from mfcore.data.ratings import Ratings
from mfcore.data.splits import Parts, Split
from mfcore.errors import UserError
from mfcore.fitting.model import Model
from mfcore.jobs.supervisor import Supervisor
from mfcore.recommend.catalogue import Catalogue
from mfcore.recommend.taste_map import TasteMap
from mfcore.store.datasets import Dataset
from mfcore.store.files import StoreError, cannot_write
from mfcore.store.home import Store, default_home
from mfcore.store.runs import Run

DEMO_ID = "demo"
_NEARLY_FULL = 2**20
_opening, _generating = threading.Lock(), threading.Lock()


@dataclass(frozen=True)
class _Studio:
    supervisor: Supervisor
    trouble: str = ""  # why the user's own store is not fully in use
    stand_in: tempfile.TemporaryDirectory[str] | None = None


@cache
def _open() -> _Studio:
    try:
        own = _started(default_home())
    except StoreError as error:
        stand_in = tempfile.TemporaryDirectory(prefix="mf-studio-", ignore_cleanup_errors=True)
        trouble = f"{error} Until then you are working in a temporary store, lost on exit."
        return _Studio(_started(Path(stand_in.name)), trouble, stand_in)
    if own.store.database.read_only:
        return _Studio(
            own,
            f"The store in {own.store.home} is read-only. You can browse it, but to save "
            "anything new, make it writable or set MF_STUDIO_HOME to another folder.",
        )
    return _Studio(own)


def _started(home: Path) -> Supervisor:
    started = Supervisor(Store(home))
    try:
        started.start()
    except OSError as error:
        raise cannot_write(error.strerror) from error
    return started


def _studio() -> _Studio:
    with _opening:
        return _open()


def supervisor() -> Supervisor:
    return _studio().supervisor


def store() -> Store:
    return supervisor().store


def store_trouble() -> str:
    if not (trouble := _studio().trouble) and shutil.disk_usage(store().home).free < _NEARLY_FULL:
        return (
            f"The disk that holds {store().home} is full. You can browse what is stored, but "
            "free some space before you load or train anything."
        )
    return trouble


def demo() -> Dataset:
    """The built-in demo, generated and stored if it isn't there."""
    datasets = store().datasets
    with _generating:
        stored = next((dataset for dataset in datasets.all() if dataset.id == DEMO_ID), None)
        return stored or datasets.add(generate_demo(), DEMO_NAME, {"source": "demo"}, DEMO_ID)


def fill_if_empty() -> None:
    """Done while the browser is still loading. The first page reports any trouble."""
    with suppress(StoreError):
        if not store().datasets.all():
            demo()


@st.cache_resource(max_entries=3, show_spinner="Opening the ratings")
def ratings(dataset_id: str) -> Ratings:
    return store().datasets.ratings(dataset_id)


@st.cache_resource(max_entries=3, show_spinner="Splitting the ratings")
def parts(dataset_id: str, split: Split) -> Parts:
    return store().datasets.parts(dataset_id, ratings(dataset_id), split)


def model(run: Run) -> Model:
    """The run's model, shared between visitors: don't change it."""
    return _model(run_key(run), store().runs.has_ranking(run), run)


def run_key(run: Run) -> str:
    """Changes whenever the run's model does: the key for anything cached from it."""
    return f"{run.id}-{run.checkpoint}"


@st.cache_resource(max_entries=4, show_spinner="Opening the model")
def _model(key: str, with_ranking: bool, _run: Run) -> Model:
    return store().runs.model(_run, parts(_run.dataset_id, _run.split))


def taste_map(run: Run) -> TasteMap:
    return _taste_map(run_key(run), model(run))


@st.cache_resource(max_entries=8, show_spinner="Drawing the map")
def _taste_map(key: str, _model: Model) -> TasteMap:
    return TasteMap.of(_model.recommender)


@st.cache_resource(max_entries=3, show_spinner=False)
def catalogue(dataset_id: str) -> Catalogue:
    """Of the whole data set, for searching where no run's lists are needed."""
    return Catalogue(ratings(dataset_id))


def open_ahead(run: Run) -> None:
    """Open a run and draw its map while the visitor reads another page."""
    if run.has_model and not run.state.active:
        arguments = run_key(run), store().runs.has_ranking(run), run
        threading.Thread(target=_open_quietly, args=arguments, daemon=True).start()


# Cached so that it is done once, and so that the cached calls within it draw no spinner.
@st.cache_resource(max_entries=4, show_spinner=False)
def _open_quietly(key: str, with_ranking: bool, _run: Run) -> None:
    with suppress(UserError):  # the page that needs the run reports it
        parts(_run.dataset_id, _run.split)
        if with_ranking:
            opened = _model(key, with_ranking, _run)
            opened.recommend(opened.ratings.users.ids[0])
            _taste_map(key, opened)
