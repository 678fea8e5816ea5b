"""Columns as codes into their distinct texts, so that each text is examined only once."""

import unicodedata
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mfcore.arrays import Array, Rows
from mfcore.data.vocabulary import id_text

_PENDING_TEXTS = 8_000_000


class Coded(NamedTuple):
    codes: Rows
    texts: pa.Array

    def at(self, positions: Array) -> pa.Array:
        return self.texts.take(self.codes[positions])

    def respelled(self, texts: pa.Array) -> "Coded":
        """With other spellings of the texts, of which some may now be the same."""
        merged = texts.dictionary_encode()
        if len(merged.dictionary) == len(texts):
            return Coded(self.codes, texts)
        return Coded(merged.indices.to_numpy()[self.codes], merged.dictionary)


class Coder:
    """Gathers a column block by block. Texts are numbered in order of first appearance."""

    def __init__(self) -> None:
        self._texts = pa.array([], pa.large_string())
        self._codes: list[Rows] = []
        self._pending: list[Coded] = []

    def add(self, cells: pa.Array) -> None:
        if not (pa.types.is_primitive(cells.type) or pa.types.is_string(cells.type)):
            cells = as_text(cells)
        encoded = cells.dictionary_encode(null_encoding="encode")
        self._pending.append(Coded(encoded.indices.to_numpy(), as_text(encoded.dictionary)))
        if sum(len(block.texts) for block in self._pending) > _PENDING_TEXTS + len(self._texts):
            self._unify()

    def finish(self) -> Coded:
        self._unify()
        codes, self._codes = np.concatenate([np.empty(0, np.int32), *self._codes]), []
        return Coded(codes, self._texts).respelled(tidy(self._texts))

    def _unify(self) -> None:
        texts = pa.concat_arrays([self._texts, *(block.texts for block in self._pending)])
        unified, start = texts.dictionary_encode(), len(self._texts)
        renumbered = unified.indices.to_numpy()
        while self._pending:
            block = self._pending.pop(0)
            self._codes.append(renumbered[start:].take(block.codes))
            start += len(block.texts)
        self._texts = unified.dictionary


def as_text(cells: pa.Array) -> pa.Array:
    """Cells of any type as a person would type them: 12.0 as 12, and nothing for a missing one."""
    if pa.types.is_dictionary(cells.type):
        return as_text(cells.dictionary).take(cells.indices).fill_null("")
    try:
        texts = cells.cast(pa.large_string())
    except pa.ArrowException:  # lists, records and raw bytes
        return pa.array([_spelled(cell) for cell in cells.to_pylist()], pa.large_string())
    if pa.types.is_floating(cells.type):
        is_long = pc.match_substring(texts, "e+").fill_null(False)
        spelled = [_spelled(cell) for cell in cells.filter(is_long).to_pylist()]
        texts = pc.replace_with_mask(texts, is_long, pa.array(spelled, pa.large_string()))
    return texts.fill_null("")


def _spelled(cell: object) -> str:
    if isinstance(cell, list):
        return "|".join(map(_spelled, cell))
    if isinstance(cell, bytes):
        return cell.hex()
    return "" if cell is None else id_text(cell)


def tidy(texts: pa.Array) -> pa.Array:
    """Without differences that nobody can see: padding, and how an accent or space is stored."""
    if not pc.all(pc.string_is_ascii(texts), min_count=0).as_py():
        texts = pc.replace_substring(_composed(texts), "\xa0", " ")
    return pc.utf8_trim(pc.utf8_trim_whitespace(texts), "\u200b")


def _composed(texts: pa.Array) -> pa.Array:
    # Arrow's utf8_normalize leaves NFC text decomposed.
    return pa.array([unicodedata.normalize("NFC", text) for text in texts.to_pylist()], texts.type)


def mask(flags: pa.Array) -> Array:
    return np.asarray(flags.to_numpy(zero_copy_only=False))
