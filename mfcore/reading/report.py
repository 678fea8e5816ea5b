"""The account of a reading: what was assumed, and every row that was left out."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import pandas as pd

from mfcore.text import counted

LISTED_PER_REASON = 1_000_000
_LINES_IN_A_NOTE = 5


@dataclass
class Report:
    notes: list[str] = field(default_factory=list)
    skipped_count: int = 0
    _listed: list[pd.DataFrame] = field(default_factory=list)
    reasons: Counter[str] = field(default_factory=Counter)

    def skip(self, reason: str, lines: Any, contents: Any, count: int, unit: str = "row") -> None:
        """Note that `count` rows were left out. The lines and contents are of the first ones."""
        if count:
            self.notes.append(f"Skipped {counted(count, unit)} ({on_lines(lines)}): {reason}.")
            self.skipped_count += count
            self.reasons[reason] += count
            self._listed.append(
                pd.DataFrame({"line": lines, "reason": reason, "content": contents})
            )

    def include(self, other: Report, name: str) -> None:
        """Take over the report on another file, such as the titles file."""
        self.notes += [f"{name}: {note}" for note in other.notes]
        self.skipped_count += other.skipped_count
        self._listed += [rows.assign(reason=f"{name}: " + rows["reason"]) for rows in other._listed]

    def exclude(self, name: str) -> None:
        """Undo `include`."""
        self.notes = [note for note in self.notes if not note.startswith(f"{name}: ")]
        rows = self.skipped
        are_its = rows["reason"].astype("str").str.startswith(f"{name}: ")
        self.skipped_count -= int(are_its.sum())
        self._listed = [rows[~are_its]] if self.skipped_count else []

    @property
    def skipped(self) -> pd.DataFrame:
        """Columns line, reason and content."""
        if not self._listed:
            return pd.DataFrame(columns=["line", "reason", "content"])
        return pd.concat(self._listed).sort_values("line", kind="stable", ignore_index=True)


def on_lines(lines: Sequence[int] | Any) -> str:
    distinct = pd.unique(pd.Series(lines[:10_000]))
    shown = ", ".join(str(line) for line in distinct[:_LINES_IN_A_NOTE])
    more = " and more" if len(distinct) > _LINES_IN_A_NOTE else ""
    return f"line{'' if len(distinct) == 1 else 's'} {shown}{more}"
