"""What newer data has changed, in words."""

from mfcore.evaluation.scores import Scores
from mfcore.store.datasets import Dataset


def changes_in_words(
    label: str, before: Dataset, now: Dataset, old: Scores | None, new: Scores | None
) -> str:
    rows = [each.event_count or each.rating_count for each in (before, now)]
    text = (
        f"Since {label}, the data has gone from {rows[0]:,} rows to {rows[1]:,}, from "
        f"{before.user_count:,} users to {now.user_count:,}, and from {before.item_count:,} items "
        f"to {now.item_count:,}."
    )
    metric = now.metric
    if old and new and metric.name in old.model.keys() & new.model.keys():
        first, second = (metric.format.format(each.model[metric.name]) for each in (old, new))
        text += f" {metric.label} was {first} and is {second}, on other held-out rows."
    return text
