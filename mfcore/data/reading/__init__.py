"""Turning files as people save them into ratings."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from mfcore.data.ratings import Kind, Ratings
from mfcore.data.vocabulary import Vocabulary

_GENRES = (
    "unknown Action Adventure Animation Children's Comedy Crime Documentary Drama Fantasy "
    "Film-Noir Horror Musical Mystery Romance Sci-Fi Thriller War Western"
).split()


def read_ratings(source: Any, users: Any = None, items: Any = None) -> Ratings:
    """Read ratings from a path or a DataFrame, with optional users and titles files."""
    table = _table(source)
    values = table.iloc[:, 2].astype(float) if table.shape[1] > 2 else np.ones(len(table))
    ratings = Ratings.from_columns(
        table.iloc[:, 0],
        table.iloc[:, 1],
        values,
        kind=Kind.COUNTS if values.max() > 1000 or table.shape[1] == 2 else Kind.RATINGS,
        times=np.array(table.iloc[:, 3].astype("int64")) if table.shape[1] > 3 else None,
    )
    if items is not None:
        side = _table(items, "latin-1" if "artists" not in str(items) else "utf-8")
        side = side.set_index(side.columns[0])
        titles = pd.DataFrame({"title": side.iloc[:, 0]})
        titles["year"] = titles["title"].str.extract(r"\((\d{4})\)\s*$")[0].astype(float)
        titles["genres"] = side.iloc[:, 1] if side.shape[1] == 2 else None
        if side.shape[1] == 23:
            flags = side.iloc[:, 4:].to_numpy() == "1"
            titles["genres"] = ["|".join(np.array(_GENRES)[row]) for row in flags]
        ids = ratings.items.ids.append(titles.index.difference(ratings.items.ids, sort=False))
        titles = titles.reindex(ids).reset_index(drop=True).astype({"genres": "str"})
        ratings = replace(ratings, items=Vocabulary(ids), item_table=titles)
    if users is not None:
        side = _table(users).set_axis(["id", "age", "gender", "occupation", "zip"], axis=1)
        side = side.set_index("id").astype({"age": float}).reindex(ratings.users.ids)
        ratings = replace(ratings, user_table=side.reset_index(drop=True))
    return ratings


def _table(source: Any, encoding: str = "utf-8") -> pd.DataFrame:
    if isinstance(source, pd.DataFrame):
        return source
    import gzip  # noqa: PLC0415
    import io  # noqa: PLC0415

    raw = Path(source).read_bytes()
    text = (gzip.decompress(raw) if raw[:2] == b"\x1f\x8b" else raw).decode(encoding)
    text = text.replace("::", "\t")
    first = text[:500].splitlines()[0]
    separator = next(each for each in "\t,| " if each in first and (each != "," or "|" not in first))
    return pd.read_csv(
        io.StringIO(text),
        sep=separator,
        dtype="str",
        header=None if first[0].isdigit() else 0,
        quoting=0 if separator == "," else 3,
    )
