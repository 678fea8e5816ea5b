"""Inline or in a worker? Quick work is done before a worker could even hand it over."""

from mfcore.jobs.derived import Need
from mfcore.jobs.requests import Request, are_small_text
from mfcore.metrics.metric import Lists
from mfcore.model.config import Config
from mfcore.store.datasets import Dataset

_RATINGS_PER_ID = 20  # what a user's or an item's row costs an epoch, in ratings
_EPOCHS_OF_OVERHEAD = 10  # splitting, baselines and scoring


def is_quick(work: Need | Config | Request, dataset: Dataset | None = None) -> bool:
    """Of one thing that a run's page needs, of a preview with some settings, or of a load."""
    if isinstance(work, Request):
        return not work.edition and are_small_text(work.all_files())
    assert dataset is not None
    ratings = dataset.rating_count
    if isinstance(work, Config):  # a third of a second, so that it can follow a slider
        size = ratings + _RATINGS_PER_ID * (dataset.user_count + dataset.item_count)
        return size * (work.epochs + _EPOCHS_OF_OVERHEAD) * max(work.k, 32) <= 1.6e9
    if work is Need.BACKTEST:
        return ratings <= 5_000
    if work is Need.CARD:  # given the lists
        return ratings <= 1_500_000 and dataset.item_count <= 20_000 and dataset.user_count <= 7_000
    scores_lists = work is Need.LISTS or dataset.metric.judges is Lists
    return ratings <= (150_000 if scores_lists else 5_000_000)
