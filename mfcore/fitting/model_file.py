"""A model as one file: a NumPy zip of arrays, one of which is a JSON header."""

import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from mfcore.data.events import Events
from mfcore.data.feedback import Feedback, Scale
from mfcore.data.ratings import Ratings
from mfcore.data.vocabulary import Vocabulary
from mfcore.errors import UserError
from mfcore.fitting.intervals import Intervals
from mfcore.fitting.scoring import Epoch
from mfcore.model.config import Config
from mfcore.model.factors import Factors
from mfcore.numerics.arrays import NamedArrays
from mfcore.recommend.background import Background
from mfcore.records import atomic, decode, encode

FORMAT = 1
type Contents = tuple[Config, Background, Factors, tuple[Epoch, ...], Intervals | None]


@dataclass(frozen=True)
class _Header:
    config: dict[str, Any]
    history: tuple[Epoch, ...]
    feedback: Feedback
    scale: Scale
    has_gaps: bool
    users: list[str]
    items: list[str]
    item_table: dict[str, list[Any]] | None
    arrays: list[str]  # the zip's own list of them has no checksum


def write(path: str | os.PathLike[str], contents: Contents) -> None:
    config, background, factors, history, intervals = contents
    ratings, table = background.ratings, background.ratings.item_table
    groups = {
        "factors": factors.arrays(),
        "intervals": intervals._asdict() if intervals else {},
        "ranker": background.ranker(),
        "train": {name: each for name, each in ratings.log._asdict().items() if each is not None},
        "rules": {} if ratings.allowed is None else {"allowed": ratings.allowed},
        "known": {} if background.known is ratings else background.known.pairs._asdict(),
    }
    arrays = {f"{group}.{name}": each[name] for group, each in groups.items() for name in each}
    header = _Header(
        *(config.used(), history, ratings.feedback, Scale(*map(float, ratings.scale))),
        ratings.has_gaps,
        *(ratings.users.ids.tolist(), ratings.items.ids.tolist()),
        None if table is None else table.to_dict("list"),
        list(arrays),
    )
    text = np.frombuffer(encode(header).encode(), np.uint8)
    try:
        with atomic(Path(path).expanduser()) as file:
            np.savez(file, allow_pickle=False, mfmodel=FORMAT, header=text, **arrays)
    except OSError as error:
        raise UserError(
            f"{path} can't be written: {error.strerror}. Choose another place."
        ) from None


def read(path: str | os.PathLike[str]) -> Contents:
    try:
        file = Path(path).expanduser().open("rb")
    except OSError as error:
        raise UserError(f"{path} can't be read: {error.strerror}. Check the path.") from None
    try:
        with file, np.load(file, allow_pickle=False) as archive:
            if (version := int(archive["mfmodel"])) <= FORMAT:
                return _contents(dict(archive))
    except MemoryError:
        raise
    except Exception as error:  # each array has a checksum, but damage shows in many ways
        raise UserError(
            f"{path} is damaged, or is not a saved MF Studio model. Save or copy it again."
        ) from error
    raise UserError(
        f"{path} was saved by a newer MF Studio (format {version}; this one reads up to {FORMAT}). "
        "Upgrade MF Studio to open it."
    )


def _contents(arrays: NamedArrays) -> Contents:
    def group(prefix: str) -> NamedArrays:
        names = (name for name in arrays if name.startswith(f"{prefix}."))
        return {name.removeprefix(f"{prefix}."): arrays[name] for name in names}

    header: _Header = decode(arrays["header"].tobytes(), _Header)
    if arrays.keys() != {"mfmodel", "header", *header.arrays}:
        raise ValueError("Arrays are missing")
    users, items = Vocabulary(header.users), Vocabulary(header.items)
    table = None if header.item_table is None else pd.DataFrame(header.item_table)
    factors, signals = Factors.of_arrays(group("factors")), group("ranker")

    def ratings(name: str) -> Ratings:
        pairs = Events(**group(name))
        # Kernels don't check their bounds.
        for rows, ids, tastes in zip(pairs[:2], (users, items), factors[3:], strict=True):
            if not 0 <= rows.min() <= rows.max() < len(ids) == len(tastes):
                raise ValueError("The tables don't fit the ids")
        facts: dict[str, Any] = {"item_table": table, "has_gaps": header.has_gaps, **group("rules")}
        return Ratings(users, items, *pairs[:3], header.scale, header.feedback, **facts).of_events(
            pairs
        )

    background = Background(
        ratings("train"),
        ratings("known") if group("known") else None,
        lambda name, compute: signals if name == "ranker" else compute(),
    )
    intervals = Intervals(**group("intervals")) if group("intervals") else None
    return Config(**header.config), background, factors, header.history, intervals
