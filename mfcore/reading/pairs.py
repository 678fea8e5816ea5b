"""A list of user and item pairs to predict for."""

from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from mfcore.data.ratings import Ratings
from mfcore.data.vocabulary import UNKNOWN
from mfcore.errors import UserError
from mfcore.reading.choices import Choices
from mfcore.reading.entries import row_entries
from mfcore.reading.ids import number_ids, skip_rows_without_ids
from mfcore.reading.names import meaning
from mfcore.reading.opening import open_table
from mfcore.reading.outline import Outline, find_outline
from mfcore.reading.report import Report
from mfcore.reading.roles import Roles, find_roles
from mfcore.text import counted


class PairList(NamedTuple):
    frame: pd.DataFrame  # columns user and item, as text
    notes: list[str]


def read_pairs(source: Any, known: Ratings | None = None) -> PairList:
    """Pairs in the file's order, repeats included, from a path, an open file or a DataFrame.

    The ids in `known` settle the order of columns whose names don't.
    """
    table, report = open_table(source, Choices()), Report()
    outline = find_outline(table, None)
    roles = Roles(*find_roles(outline, Choices(), [])[:2])
    if known is not None and meaning(outline.names[roles.user]) != "user":
        swapped = roles.swapped
        if _matches(outline, swapped, known) > 1.5 * _matches(outline, roles, known):
            roles = swapped
            report.notes.append("Took the items to come first, since that is how the ids match.")
        guessed = [outline.header] if outline.header and table.has_header is None else []
        if guessed and _matches(replace(outline, body=guessed), roles, known):
            outline = find_outline(table, False)
    entries = row_entries(table, outline, roles, report, lambda share: None)
    skip_rows_without_ids(entries, (outline.names[roles.user], outline.names[roles.item]))
    if not entries.kept.any():
        raise UserError("No pairs were found. Each row needs a user and an item.")
    columns = {}
    for role, column in (("user", entries.users), ("item", entries.items)):
        vocabulary, rows = number_ids(column, entries.kept, role, report.notes)
        columns[role] = vocabulary.ids.take(rows)
    if known is not None:
        columns["item"] = _titles_as_ids(columns["item"], known, report)
    return PairList(pd.DataFrame(columns), report.notes)


def _titles_as_ids(items: pd.Index, known: Ratings, report: Report) -> pd.Index:
    """A title stands for its item, unless it is also an id or several items have it."""
    is_unique = ~known.titles.duplicated(keep=False)
    places = known.titles[is_unique].get_indexer(items)
    is_title = (places != UNKNOWN) & (known.items.rows(items) == UNKNOWN)
    if not is_title.any():
        return items
    report.notes.append(f"Found the item by its title in {counted(int(is_title.sum()), 'row')}.")
    return items.where(~is_title, known.items.ids[is_unique].take(places))


def _matches(outline: Outline, roles: Roles, known: Ratings) -> int:
    users = known.users.rows([row.cell(roles.user) for row in outline.body])
    items = pd.Index([row.cell(roles.item) for row in outline.body])
    is_item = (known.items.rows(items) != UNKNOWN) | items.isin(known.titles)
    return int(np.count_nonzero(users != UNKNOWN) + np.count_nonzero(is_item))
