"""Instant previews: fits quick enough to redo, in the server, whenever a slider is released."""

from dataclasses import dataclass

import streamlit as st

from mfcore.charts.curves import Ghost
from mfcore.data.ratings import Kind
from mfcore.data.splits import Split
from mfcore.evaluation.scores import Scorer, Scores
from mfcore.fitting.judges import Epoch
from mfcore.fitting.loop import DivergedError, Training
from mfcore.model.config import Config
from mfcore.store.datasets import Dataset
from mfcore.store.runs import Run
from mfcore.ui import selection, studio
from mfcore.ui.access import can_edit

# Ratings × epochs × K that two cores get through in about a third of a second.
_MOST_WORK = 1.6e9
_RATINGS_PER_ID = 20  # what a user's or an item's row costs an epoch, in ratings
_EPOCHS_OF_OVERHEAD = 10  # splitting, baselines and scoring


@dataclass(frozen=True)
class Preview:
    history: list[Epoch]
    scores: Scores | None  # None if it diverged


def is_offered(dataset: Dataset, config: Config) -> bool:
    return config.method == "sgd" and dataset.kind is Kind.RATINGS and can_edit()


def is_quick(dataset: Dataset, config: Config) -> bool:
    size = dataset.rating_count + _RATINGS_PER_ID * (dataset.user_count + dataset.item_count)
    return size * (config.epochs + _EPOCHS_OF_OVERHEAD) * max(config.k, 32) <= _MOST_WORK


def is_wanted(run: Run | None) -> bool:
    return run is None or (selection.wants_preview() and not run.state.active)


def latest(dataset: Dataset, config: Config, split: Split) -> tuple[Preview, Ghost | None]:
    """The preview for these settings, and this visitor's one before it."""
    key = dataset.id, config, split
    shown = st.session_state.setdefault("previews", {})
    if key not in shown:
        shown = {earlier: shown[earlier] for earlier in list(shown)[-1:] if earlier[0] == key[0]}
    shown[key] = shown.pop(key, None) or _fit(dataset.id, config, split)
    st.session_state["previews"] = shown
    before, *after = shown.values()
    return shown[key], Ghost("Previous settings", before.history) if after else None


def _fit(dataset_id: str, config: Config, split: Split) -> Preview:
    parts = studio.parts(dataset_id, split)
    training = Training(parts.train, config, parts.validation)
    try:
        training.run(on_epoch=lambda epoch: None)
    except DivergedError:
        return Preview(training.history, None)
    return Preview(training.history, _scorer(dataset_id, split).score(training.model()))


@st.cache_resource(max_entries=2, show_spinner=False)
def _scorer(dataset_id: str, split: Split) -> Scorer:
    # Sliders are a way of tuning, so a preview must not show the test score.
    return Scorer(studio.parts(dataset_id, split), use_test=False)
