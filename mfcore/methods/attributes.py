"""A side file's columns as numbers: genres, year, age, occupation and whatever else it has."""

import numpy as np
import pandas as pd

from mfcore.numerics.arrays import Array, Floats

MOST_ATTRIBUTES = 128
_MOST_LABELS = 32
_FEWEST_ROWS = 3  # a label that fewer rows share teaches nothing about another row
_STEPS = 5


def attributes(table: pd.DataFrame | None) -> list[Floats]:
    """A block of features for each column that tells rows apart. A missing value is all zeros."""
    blocks: list[Floats] = []
    room = MOST_ATTRIBUTES
    for name, column in () if table is None else table.items():
        if name != "title" and room and column.nunique() > 1:
            is_amount = pd.api.types.is_numeric_dtype(column)
            block = (soft_steps(column) if is_amount else _labels(column))[:, :room]
            if block.size:
                blocks.append(block)
                room -= block.shape[1]
    return blocks


def soft_steps(amounts: pd.Series | Array) -> Floats:
    """How near each amount lies to the least, the quartiles and the greatest, by rank."""
    ranks = pd.Series(amounts).rank(pct=True).to_numpy(dtype=np.float32, na_value=np.inf)
    steps = np.arange(_STEPS, dtype=np.float32)
    return np.maximum(1 - np.abs(ranks[:, None] * (_STEPS - 1) - steps), 0)


def _labels(column: pd.Series) -> Floats:
    """A flag for each common label. A cell may hold several, as in "Comedy|Drama"."""
    codes, cells = pd.factorize(column)
    labels = pd.Series(cells).astype(str).str.split("|").explode()
    cell_of_label = labels.index.to_numpy()
    uses = pd.Series(np.bincount(codes[codes >= 0])[cell_of_label]).groupby(labels.to_numpy()).sum()
    common = uses[uses >= _FEWEST_ROWS].nlargest(_MOST_LABELS).index
    # The spare last row is for missing cells, and the spare last column for rare labels.
    flags = np.zeros((len(cells) + 1, len(common) + 1), dtype=np.float32)
    flags[cell_of_label, common.get_indexer(labels)] = 1
    return flags[codes, :-1]
