"""Adding a later export to the ratings."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from mfcore.data.events import NO_TIME, Events
from mfcore.data.feedback import Scale
from mfcore.data.ratings import Ratings, as_written
from mfcore.errors import UserError
from mfcore.reading.choices import Choices, Question
from mfcore.reading.reader import Reader
from mfcore.reading.report import Report
from mfcore.reading.roles import Roles
from mfcore.text import counted, quoted

_FORGOTTEN: dict[str, Any] = dict.fromkeys(("member", "sheet", "encoding", "separator"))


def with_newer_file(ratings: Ratings, first: Reader, source: Any) -> tuple[Ratings, Report]:
    """It is read as the `first` was. A row that was there already counts once."""
    if first.layout == "baskets":
        raise UserError("Baskets without customers can't be matched. Join the two files instead.")
    reader = Reader(source, _as_before(first, source))
    newer = reader.read()
    if (newer.times is None, newer.is_dated) != (ratings.times is None, ratings.is_dated):
        raise UserError("Only one of the two files has times. Export both in the same way.")
    joined, events = ratings.widened(newer)
    if events.item_rows.min() >= len(ratings.items):
        raise UserError("It shares no items with the data. Check that it is the right file.")
    is_old = _are_among(events, ratings.log, ratings.is_dated)
    if not (ratings.is_dated or ratings.feedback.is_explicit):
        is_old &= _do_overlap(first.choices, is_old, len(ratings.log.values))
    events = events.take(~is_old)
    if events.times is not None and ratings.times is not None and not ratings.is_dated:
        later = events.times + ratings.log.times.max() + 1  # type: ignore[union-attr]
        events = events._replace(times=np.where(events.times == NO_TIME, NO_TIME, later))
    news = [
        counted(len(own) - len(old), f"new {noun}")
        for noun, own, old in (
            ("user", joined.users, ratings.users),
            ("item", joined.items, ratings.items),
        )
    ]
    reader.report.notes[:] = [
        note for note in reader.report.notes[1:] if note not in first.report.notes
    ]
    added = (
        f"Added {counted(len(events.values), 'row')}, with {' and '.join(news)}. "
        f"It overlaps the earlier data by {counted(int(is_old.sum()), 'row')}, counted once."
    )
    reader.report.notes.insert(0, added)
    joined = joined.of_events(ratings.log.joined(events))
    if not joined.feedback.is_explicit:
        joined = replace(
            joined,
            scale=Scale(*as_written(np.array([joined.values.min(), joined.values.max()])).tolist()),
        )
    return joined, reader.report


def _as_before(first: Reader, source: Any) -> Choices:
    """Columns go by their names, as they may have moved."""
    settled = {name: each for name, each in first.settled.items() if name != "scale"}
    choices = replace(first.choices, **_FORGOTTEN | settled, min_ratings=1)
    if not isinstance(first.layout, Roles):
        return replace(choices, layout="lists" if first.layout == "lists" else "wide")
    columns: dict[str, Any] = {f"{role}_column": at for role, at in first.layout._asdict().items()}
    if first.outline.header:
        names = [name.casefold() for name in Reader(source, Choices(layout="long")).outline.names]
        for keyword, at in columns.items():
            if at is not None and (name := first.outline.names[at]):
                if name.casefold() not in names:
                    raise UserError(
                        f"It has no column {quoted(name)}. Export it with the same columns as "
                        "before."
                    )
                columns[keyword] = names.index(name.casefold())
    columns = {keyword: False if at is None else at for keyword, at in columns.items()}
    return replace(choices, layout="long", swap=False, **columns)


def _are_among(events: Events, old: Events, by_time: bool) -> np.ndarray:
    """Equal rows within one file are separate events, so each is matched once."""

    def numbered(some: Events) -> pd.DataFrame:
        times = {"time": some.times} if by_time else {}
        table = pd.DataFrame({"pair": some.keys, "value": some.values} | times)
        return table.assign(turn=table.groupby([*table]).cumcount())

    near = old.take(pd.Index(old.keys).isin(events.keys))
    return np.array(
        numbered(events).merge(numbered(near), "left", indicator=True)["_merge"] == "both"
    )


def _do_overlap(choices: Choices, is_old: np.ndarray, old_count: int) -> bool:
    if choices.overlaps is None and 0 < is_old.sum() < old_count:
        raise Question(
            f"The newer file has {counted(int(is_old.sum()), 'row')} like earlier ones. Without "
            "dates, they could be the same events or new ones.",
            "overlaps",
            {"They are new: add them": False, "They are the same: count them once": True},
        )
    return choices.overlaps is not False
