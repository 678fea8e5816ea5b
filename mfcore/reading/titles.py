"""Titles, years and genres from a titles file."""

from dataclasses import replace

import pandas as pd

from mfcore.data.ratings import Ratings
from mfcore.data.vocabulary import Vocabulary
from mfcore.errors import UserError
from mfcore.reading.names import column_meaning
from mfcore.reading.side_files import SideFile

# What the 19 unnamed flags at the end of a MovieLens u.item file stand for.
_FLAG_GENRES = (
    *("unknown", "Action", "Adventure", "Animation", "Children's", "Comedy", "Crime"),
    *("Documentary", "Drama", "Fantasy", "Film-Noir", "Horror", "Musical", "Mystery"),
    *("Romance", "Sci-Fi", "Thriller", "War", "Western"),
)
_NO_GENRE = ["", "unknown", "(no genres listed)", "\\N"]


def with_titles(ratings: Ratings, side: SideFile) -> Ratings:
    """Items that only the titles file has come after the rated ones."""
    title_column = _title_column(side)
    titles = side.cells[title_column]
    table = pd.DataFrame(
        {
            "title": titles.where(titles != ""),
            "year": _years(side, titles),
            "genres": _genres(side, title_column),
        }
    )
    ids = ratings.items.ids.append(table.index.difference(ratings.items.ids, sort=False))
    table = table.reindex(ids).reset_index(drop=True)
    return replace(ratings, items=Vocabulary(ids), item_table=table)


def _title_column(side: SideFile) -> int:
    named = column_meaning(side.names, "title", "name")
    if named is not None:
        return named
    genres = column_meaning(side.names, "genres")
    texts = [at for at in side.others if side.samples[at].is_text and at != genres]
    # The ids may be the titles, in a file that adds only genres or years.
    has_named_details = genres is not None or column_meaning(side.names, "year") is not None
    if not texts and not has_named_details:
        raise UserError("It has no column of titles. It needs each item's id and its title.")
    distinct = [at for at in texts if side.samples[at].distinct_share > 0.5]
    return next(iter(distinct + texts), side.id_column)


def _years(side: SideFile, titles: pd.Series) -> pd.Series:
    years = titles.str.extract(r"\(([12][0-9]{3})[-–0-9]*\)\W*$")[0].astype(float)
    column = column_meaning(side.names, "year", "time")
    is_named = column is not None
    if column is None:
        column = next((at for at in side.others if _holds_years(side, at)), None)
    if column is None:
        return years
    stated = side.cells[column].str.extract(r"\b((?:1[0-9]|20)[0-9]{2})")[0].astype(float)
    return stated.fillna(years) if is_named else years.fillna(stated)


def _holds_years(side: SideFile, column: int) -> bool:
    sample = side.samples[column]
    are_years = sample.is_numeric and all(1800 <= number <= 2100 for number in sample.numbers)
    return are_years or sample.is_dates


def _genres(side: SideFile, title_column: int) -> pd.Series:
    column = column_meaning(side.names, "genres")
    if column is None and not any(side.names):
        column = next((at for at in side.others if at != title_column and _lists(side, at)), None)
    lists = _flagged_genres(side) if column is None else side.cells[column]
    is_spaced = column is not None and side.names[column].endswith(":token_seq")  # RecBole
    pattern = r"\s+" if is_spaced else r"[|,;]"
    distinct = pd.Series(lists.unique(), dtype="str")
    cleaned = distinct.str.split(pattern, regex=True).map(_joined)
    return lists.map(dict(zip(distinct, cleaned, strict=True))).astype("str")


def _joined(genres: list[str]) -> str | None:
    bare = (genre.strip(" []'\"") for genre in genres)
    return "|".join(genre for genre in bare if genre not in _NO_GENRE) or None


def _lists(side: SideFile, column: int) -> bool:
    sample = side.samples[column]
    return sample.is_text and not any("://" in cell or len(cell) > 150 for cell in sample.cells)


def _flagged_genres(side: SideFile) -> pd.Series:
    """From one column of 0 and 1 for each genre."""
    cells = side.cells
    flags = [at for at in cells if at != side.id_column and cells[at].isin(["0", "1"]).all()]
    names = [side.names[at] for at in flags]
    if not any(names) and len(flags) == len(_FLAG_GENRES):
        names = list(_FLAG_GENRES)
    lists = pd.Series("", index=cells.index, dtype="str")
    if len(flags) > 1:
        for at, name in zip(flags, names, strict=True):
            lists = lists.where(cells[at] == "0", lists + f"|{name}")
    return lists
