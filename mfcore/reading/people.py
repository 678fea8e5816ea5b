"""Attributes of the users, from a users file."""

from dataclasses import replace

import pandas as pd
import pyarrow as pa

from mfcore.data.ratings import Ratings
from mfcore.errors import UserError
from mfcore.reading.names import meaning
from mfcore.reading.numbers import is_missing, to_numbers
from mfcore.reading.side_files import SideFile

_CODES = ("zip", "post", "occupation", "phone")  # written in digits, but not amounts


def with_people(ratings: Ratings, side: SideFile) -> Ratings:
    columns: dict[str, pd.Series] = {}
    for at, name in _names(side).items():
        name = name if name not in columns else f"{name} (column {at + 1})"
        columns[name] = _typed(side.cells[at], name, side.decimal)
    if not columns:
        raise UserError("It holds nothing but ids. It needs columns such as age or country.")
    table = pd.DataFrame(columns).reindex(ratings.users.ids).reset_index(drop=True)
    return replace(ratings, user_table=table)


def _names(side: SideFile) -> dict[int, str]:
    others = side.others
    if not any(side.names) and len(others) == 4:
        # MovieLens has no header, and its editions differ in which of the first two is the age.
        for names in (("age", "gender"), ("gender", "age")):
            if side.cells[others[names.index("gender")]].isin(["M", "F"]).all():
                return dict(zip(others, (*names, "occupation", "zip"), strict=True))
    return {
        at: side.names[at].split(":")[0].lower() or f"column {at + 1}"
        for at in others
        if meaning(side.names[at]) != "id"
    }


def _typed(cells: pd.Series, name: str, decimal: str | None) -> pd.Series:
    distinct = [cell for cell in cells.unique() if not is_missing(cell)]
    is_code = any(word in name for word in _CODES) or cells.str.match("0[0-9]").any()
    if not is_code and any(character.isdigit() for cell in distinct[:20] for character in cell):
        parsed = to_numbers(pa.array(distinct, pa.large_string()), decimal)
        numbers = cells.map(pd.Series(parsed, distinct)).astype(float)
        if numbers.count() >= 0.9 * cells.isin(distinct).sum():
            return numbers
    return cells.where(cells != "")
