"""One ratings file, from its first rows to its ratings."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from mfcore.data.feedback import Scale
from mfcore.data.ratings import Ratings, as_written
from mfcore.errors import UserError
from mfcore.numerics.arrays import Array
from mfcore.reading.choices import Choices, Question
from mfcore.reading.companions import pick_member
from mfcore.reading.deduplicate import merge_repeats, repeated_keys, require_ratings
from mfcore.reading.entries import Entries, grid_entries, row_entries
from mfcore.reading.files import File
from mfcore.reading.grids import Grid, find_grid
from mfcore.reading.ids import number_ids, skip_rows_without_ids
from mfcore.reading.names import meaning
from mfcore.reading.opening import open_table
from mfcore.reading.outline import Outline, find_outline
from mfcore.reading.report import Report, on_lines
from mfcore.reading.roles import Roles, find_roles
from mfcore.reading.table import Progress, Table
from mfcore.reading.values import read_values
from mfcore.text import counted


@dataclass
class Reader:
    """Each step is kept, so that a page can show how far a reading got before it failed."""

    source: Any
    choices: Choices

    def __post_init__(self) -> None:
        if not isinstance(self.source, pd.DataFrame):
            self.source = File.of(self.source)
        self.report = Report()
        self.placeholders: tuple[float, ...] = ()

    @cached_property
    def file(self) -> File | None:
        """The file that is read: of a zip, one member."""
        if isinstance(self.source, pd.DataFrame):
            return None
        return pick_member(self.source, "ratings", self.choices.member)

    @cached_property
    def table(self) -> Table:
        return open_table(self.file or self.source, self.choices)

    @property
    def opened_table(self) -> Table | None:
        """The table if it has been opened, without a second try at one that could not be."""
        return vars(self).get("table")

    @cached_property
    def outline(self) -> Outline:
        return find_outline(self.table, self.choices.header)

    @cached_property
    def layout(self) -> Grid | Roles:
        return find_grid(self.outline, self.choices) or find_roles(self.outline, self.choices)

    @property
    def sentence(self) -> str:
        """What was understood."""
        layout, label = self.layout, self.outline.label
        name = self.file.name if self.file and self.file.member else None
        start = f"Read {self.table.description}{f' from {name}' if name else ''}"
        if isinstance(layout, Grid):
            rows, columns = ("item", "user") if layout.rows_are_items else ("user", "item")
            others = set(range(self.outline.width)) - {layout.labels, *layout.values}
            unused = f", leaving out {', '.join(map(label, sorted(others)[:8]))}" if others else ""
            return f"{start} as a grid, with a row per {rows} and a column per {columns}{unused}."
        roles = [
            f"{role}s in {label(at)}" for role, at in layout._asdict().items() if at is not None
        ]
        return f"{start}, with {', '.join(roles[:-1])} and {roles[-1]}."

    def read(self, progress: Progress = lambda share: None) -> Ratings:
        layout, names, notes = self.layout, self.outline.names, self.report.notes
        self._ask_about_picks()
        notes.append(self.sentence)
        if isinstance(layout, Grid):
            entries = grid_entries(self.table, self.outline, layout, self.report, progress)
            skip_rows_without_ids(entries)
            is_named_count = False
        else:
            entries = row_entries(self.table, self.outline, layout, self.report, progress)
            skip_rows_without_ids(entries, (names[layout.user], names[layout.item]))
            is_named_count = layout.rating is not None and meaning(names[layout.rating]) == "count"
        with ThreadPoolExecutor(1) as helper:
            repeated = helper.submit(repeated_keys, entries)
            values, feedback, self.placeholders = read_values(entries, self.choices, is_named_count)
            times = entries.times.finish(self.choices.day_first, notes) if entries.times else None
        merge_repeats(entries, repeated.result(), values, times, feedback)
        require_ratings(entries, self.choices.min_ratings)
        if not entries.kept.any():
            raise UserError(
                f"No ratings were found in this file. {' '.join(notes)} "
                "Check that it is the right file, and that the columns have the right roles."
            )
        # With every row kept, the ids are numbered already, and nothing need be copied.
        kept = slice(None) if isinstance(layout, Roles) and entries.kept.all() else entries.kept
        seconds = None if times is None else _whole_times(times[kept], entries, kept)
        del times
        users, user_rows = number_ids(entries.users, kept, "user", notes)
        items, item_rows = number_ids(entries.items, kept, "item", notes)
        values = values[kept]
        ends = as_written(np.array([values.min(), values.max()])).tolist()
        scale = Scale(*map(float, (feedback.is_explicit and self.choices.scale) or ends))
        return Ratings(
            users, items, user_rows, item_rows, values, scale, feedback, seconds, notes=notes
        )

    def _ask_about_picks(self) -> None:
        """Any text splits into columns, so two unnamed ones among others prove nothing."""
        layout, outline = self.layout, self.outline
        if isinstance(layout, Grid) or layout.rating is not None:
            return
        is_named = any(meaning(outline.names[at]) for at in (layout.user, layout.item))
        has_others = any(each.cells for at, each in enumerate(outline.samples) if at not in layout)
        is_ragged = sum(row.filled < 2 for row in outline.body) > len(outline.body) / 2
        if (is_ragged or (has_others and not is_named)) and self.choices.rating_column is None:
            raise Question(
                "No column of ratings was found, so this may be the wrong file. Or does each row "
                f"say that a user in {outline.label(layout.user)} picked an item in "
                f"{outline.label(layout.item)}?",
                "rating_column",
                {"Each row is a pick": False},
            )


def _whole_times(seconds: Array, entries: Entries, kept: Array | slice) -> Array | None:
    """A rating is too precious to drop for want of a time."""
    is_missing = np.isnan(seconds)
    if count := int(is_missing.sum()):
        lines = on_lines(entries.lines[kept][is_missing])
        is_most = count > len(seconds) / 2
        outcome = "so times were left out" if is_most else "and was given the file's earliest"
        outcome = outcome if count == 1 else outcome.replace("was", "were")
        entries.report.notes.append(
            f"{counted(count, 'rating')} had no readable time ({lines}), {outcome}."
        )
        if is_most:
            return None
        seconds[is_missing] = np.nanmin(seconds)
    whole = seconds.view(np.int64)
    whole[:] = seconds  # in place: this is the largest array of all
    return whole
