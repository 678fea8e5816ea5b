"""One ratings file, from its first rows to its ratings."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from mfcore.data.events import NO_TIME, Events, pair_keys
from mfcore.data.feedback import Scale
from mfcore.data.ratings import Ratings, as_written
from mfcore.data.vocabulary import Vocabulary
from mfcore.errors import UserError
from mfcore.numerics.arrays import Array, Rows
from mfcore.reading.choices import Choices, Doubt
from mfcore.reading.columns import Coded, mask
from mfcore.reading.companions import pick_member
from mfcore.reading.entries import Entries, grid_entries, list_entries, row_entries
from mfcore.reading.files import File
from mfcore.reading.grids import Grid, find_grid
from mfcore.reading.ids import number_ids, skip_rows_without_ids
from mfcore.reading.names import meaning
from mfcore.reading.opening import open_table
from mfcore.reading.outline import Outline, Sample, find_outline, ragged_layout
from mfcore.reading.report import Report, on_lines
from mfcore.reading.roles import Roles, find_roles
from mfcore.reading.table import Progress, Table
from mfcore.reading.text import TOO_WIDE, TextTable
from mfcore.reading.values import read_values, weigh_events
from mfcore.text import counted

type Layout = Grid | Roles | str  # the last is "baskets" or "lists"
MOST_LEFT_OUT = 0.1
_FEW_ROWS = 5


@dataclass
class Reader:
    """Each step is kept, so that a page can show how far a reading got before it failed."""

    source: Any
    choices: Choices

    def __post_init__(self) -> None:
        if not isinstance(self.source, pd.DataFrame):
            self.source = File.of(self.source)
        self.report = Report()
        self.doubts: list[Doubt] = []
        self.settled: dict[str, Any] = {}  # how the Choices about values came out
        self.left_out = 0.0  # the share of rows that lack something

    @cached_property
    def file(self) -> File | None:
        """The file that is read: of a zip, one member."""
        if isinstance(self.source, pd.DataFrame):
            return None
        return pick_member(self.source, "ratings", self.choices.member)

    @cached_property
    def table(self) -> Table:
        return open_table(self.file or self.source, self.choices)

    @cached_property
    def outline(self) -> Outline:
        if self._ragged:
            return Outline([], None, self.table.head)
        return find_outline(self.table, self.choices.header)

    @cached_property
    def layout(self) -> Layout:
        if self._ragged:
            return self._ragged
        arguments = self.outline, self.choices, self.doubts
        return find_grid(*arguments) or find_roles(*arguments)

    @cached_property
    def _ragged(self) -> str | None:
        choices, rows = self.choices, self.table.head
        if choices.layout or choices.header or choices.item_column is not None:
            return choices.layout if choices.layout in ("baskets", "lists") else None
        found = ragged_layout(rows) if isinstance(self.table, TextTable) else None
        words = Sample([cell for row in rows for cell in row.cells[:30]])
        is_prose = words.is_text and (
            words.distinct_share > 0.7 or "spaces" in self.table.description
        )
        if is_prose and (found or sum(row.filled < 2 for row in rows) > len(rows) / 2):
            self.doubts.append(
                Doubt("Its lines differ in length, so it may be the wrong file.", "layout")
            )
        return found

    @property
    def sentence(self) -> str:
        """What was understood."""
        layout, label = self.layout, self.outline.label
        name = self.file.name if self.file and self.file.member else None
        start = f"Read {self.table.description}{f' from {name}' if name else ''}"
        if isinstance(layout, str):
            return (
                f"{start}, with {'a basket' if layout == 'baskets' else 'a user and their items'} "
                "on each line."
            )
        if isinstance(layout, Grid):
            rows, columns = ("item", "user") if layout.rows_are_items else ("user", "item")
            others = set(range(self.outline.width)) - {layout.labels, *layout.values}
            unused = f", leaving out {', '.join(map(label, sorted(others)[:8]))}" if others else ""
            return f"{start} as a grid, with a row per {rows} and a column per {columns}{unused}."
        nouns = {"rating": "count" if self._is_named_count else "rating", "event": "kind"}
        roles = [
            f"{nouns.get(role, role)}s in {label(at)}"
            for role, at in layout._asdict().items()
            if at is not None
        ]
        return f"{start}, with {', '.join(roles[:-1])} and {roles[-1]}."

    @property
    def _is_named_count(self) -> bool:
        at = self.layout.rating if isinstance(self.layout, Roles) else None
        return at is not None and meaning(self.outline.names[at]) == "count"

    def read(self, progress: Progress = lambda share: None) -> Ratings:
        """By the best guess. What was no more than that is in `doubts` afterwards."""
        choices, notes = self.choices, self.report.notes
        notes.append(self.sentence)
        entries = self._entries(progress)
        values, feedback, placeholders, order = read_values(
            entries, choices, self._is_named_count, self.doubts
        )
        self.settled |= {"kind": feedback.value, "not_rated": placeholders, "value_order": order}
        if entries.kinds and not feedback.is_explicit:
            weights, self.settled["event_weights"] = weigh_events(entries, choices, self.doubts)
            values = np.where(weights < 0, weights * np.abs(values), weights * values)
        if entries.unit == "row":
            self._doubt_losses(len(entries.kept))
        times = self._times(entries)
        _require_ratings(entries, choices.min_ratings)
        if not (entries.kept.any() and (feedback.is_explicit or (values[entries.kept] > 0).any())):
            raise UserError(
                f"No ratings were found in this file. {' '.join(notes)} "
                "Check that it is the right file, and that the columns have the right roles."
            )
        # With every row kept, the ids are numbered already, and nothing need be copied.
        kept = slice(None) if entries.unit == "row" and entries.kept.all() else entries.kept
        users, user_rows = number_ids(entries.users, kept, "user", notes)
        items, item_rows = number_ids(entries.items, kept, "item", notes)
        events = Events(user_rows, item_rows, values[kept], None if times is None else times[kept])
        titles = entries.titles and _titles(entries.titles, kept, item_rows, len(items))
        ratings = Ratings(
            users, items, *events[:3], Scale(0, 1), feedback, item_table=titles, notes=notes
        )
        ratings = ratings.of_events(events)
        if not ratings:
            raise UserError("Every purchase in this file was returned. Use a longer export.")
        _note_merging(ratings)
        ends = as_written(np.array([ratings.values.min(), ratings.values.max()])).tolist()
        self.settled["scale"] = scale = Scale(
            *map(float, (feedback.is_explicit and choices.scale) or ends)
        )
        return replace(ratings, scale=scale)

    def _entries(self, progress: Progress) -> Entries:
        layout, header = self.layout, ("", "")
        if isinstance(layout, str):
            entries = list_entries(self.table, layout == "lists", self.report, progress)
        elif isinstance(layout, Grid):
            entries = grid_entries(self.table, self.outline, layout, self.report, progress)
        else:
            entries = row_entries(self.table, self.outline, layout, self.report, progress)
            header = self.outline.names[layout.user], self.outline.names[layout.item]
        skip_rows_without_ids(entries, header)
        return entries

    def _doubt_losses(self, entry_count: int) -> None:
        """What was declared, or plainly means "not rated", is no loss."""
        losses = {why: n for why, n in self.report.reasons.items() if why.startswith(_LOSSES)}
        lost = sum(losses.values())
        self.left_out = lost / max(entry_count + losses.get(TOO_WIDE, 0), 1)
        if lost > _FEW_ROWS and self.left_out > MOST_LEFT_OUT:
            why = max(losses, key=losses.__getitem__)
            text = (
                f"{lost:,} rows ({self.left_out:.0%}) would be left out, most often for this: "
                f"{why}."
            )
            self.doubts.append(Doubt(text, "user_column and item_column"))

    def _times(self, entries: Entries) -> Array | None:
        notes = self.report.notes
        if entries.baskets:
            numbers = Vocabulary(entries.baskets.texts.to_pandas())
            ranks = numbers.in_order.get_indexer(numbers.ids)
            return np.where(numbers.ids == "", NO_TIME, ranks)[entries.baskets.codes]
        if entries.times is None:
            # Two bare columns, grouped by user and not sorted within: the order means something.
            users = entries.users.codes
            is_bare = self.layout == Roles(0, 1) and not self.outline.header
            is_sequence = is_bare and (np.diff(users) >= 0).all() and _is_unsorted(entries)
            chosen = self.choices.in_order
            self.settled["in_order"] = bool(is_sequence if chosen is None else chosen)
            if not self.settled["in_order"]:
                return None
            notes.append("Took each user's rows to be in the order of time.")
            return pd.Series(entries.lines).groupby(entries.users.codes).cumcount().to_numpy()
        times = entries.times.finish(self.choices.day_first, notes)
        if count := int(np.count_nonzero(lacking := (times == NO_TIME) & entries.kept)):
            is_most = count > entries.kept.sum() / 2
            outcome = "Times were left out" if is_most else "Splits by time leave them out"
            lines = on_lines(entries.lines[lacking])
            notes.append(f"{counted(count, 'row')} had no readable time ({lines}). {outcome}.")
            return None if is_most else times
        return times


_LOSSES = ("no user", "no item", "the rating is", TOO_WIDE)


def _is_unsorted(entries: Entries) -> bool:
    ids = Vocabulary(entries.items.texts.to_pandas())
    falls = np.diff(ids.in_order.get_indexer(ids.ids)[entries.items.codes]) < 0
    return bool((falls & (np.diff(entries.users.codes) == 0)).any())


def _require_ratings(entries: Entries, least: int) -> None:
    """Skip users and items with too few ratings, until all that are left have enough."""
    if least <= 1:
        return
    keys = pair_keys(entries.users.codes, entries.items.codes)
    pairs = pd.unique(keys[entries.kept])
    while True:
        users, items = np.divmod(pairs, 2**32)
        enough = (np.bincount(users) >= least)[users] & (np.bincount(items) >= least)[items]
        if enough.all():
            break
        pairs = pairs[enough]
    entries.skip(
        ~pd.Index(keys).isin(pairs), f"the user or the item has fewer than {least} ratings"
    )


def _titles(titles: Coded, kept: Array | slice, item_rows: Rows, count: int) -> pd.DataFrame:
    """An item's commonest: some of a shop's lines have a remark in its place."""
    named = pd.DataFrame({"item": item_rows, "title": titles.codes[kept]})
    named = named[mask(pc.not_equal(titles.texts, ""))[named["title"]]].value_counts().reset_index()
    best = named.drop_duplicates("item")
    texts = titles.texts.take(best["title"].to_numpy()).to_pandas().set_axis(best["item"])
    table = pd.DataFrame({"title": texts.reindex(range(count)).to_numpy(), "year": np.nan})
    return table.assign(genres=None).astype({"title": "str", "genres": "str"})


def _note_merging(ratings: Ratings) -> None:
    if (events := ratings.unmerged) is None:
        return
    if ratings.feedback.is_explicit:
        rule = f"the {'last' if ratings.times is None else 'latest'} rating was kept"
        ratings.notes.append(
            f"Merged {counted(len(events.values) - len(ratings), 'row')} with a repeated user and "
            f"item: {rule}."
        )
    elif returns := int(np.count_nonzero(events.values < 0)):
        ratings.notes.append(
            f"Took {counted(returns, 'negative count')} as returns, which cancel the purchase "
            "before."
        )
