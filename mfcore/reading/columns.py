"""Columns as codes into their distinct texts, so that each text is examined only once."""

import unicodedata
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from mfcore.data.vocabulary import id_text
from mfcore.numerics.arrays import Array, Rows

_PENDING_CELLS = 1_000_000
_SMALL = 2**24


class Coded(NamedTuple):
    codes: Rows
    texts: pa.Array

    def at(self, positions: Array) -> pa.Array:
        return self.texts.take(self.codes[positions])

    def respelled(self, texts: pa.Array) -> Coded:
        """With other spellings of the texts, of which some may now be the same."""
        merged = texts.dictionary_encode()
        if len(merged.dictionary) == len(texts):
            return Coded(self.codes, texts)
        return Coded(merged.indices.to_numpy()[self.codes], merged.dictionary)


class Growing:
    """An array that is filled block by block. Joining the blocks at the end would need it twice."""

    def __init__(self, dtype: type, expected: int = 0) -> None:
        self._array: Array = np.empty(expected, dtype)
        self.size = 0

    def add(self, block: Array) -> None:
        start, self.size = self.size, self.size + len(block)
        if self.size > len(self._array):
            filled, self._array = self._array[:start], np.empty(2 * self.size, self._array.dtype)
            self._array[:start] = filled
        self._array[start : self.size] = block

    def finish(self) -> Array:
        return self._array[: self.size]


class Coder:
    """Gathers a column block by block. Texts are numbered in order of first appearance."""

    def __init__(self, expected: int = 0) -> None:
        self._distinct: list[pa.Array] = []
        self._codes = Growing(np.int32, expected)
        self._pending: list[pa.Array] = []
        # While all the cells are small whole numbers, each is looked up here: its code plus one.
        # That is four times as quick as hashing them.
        self._by_number: Rows | None = np.zeros(_SMALL, np.int32)

    def add(self, cells: pa.Array) -> None:
        """All blocks have one type. Numbers stay numbers until the distinct ones are known."""
        if not len(cells):
            return
        is_plain = pa.types.is_primitive(cells.type) or pa.types.is_large_string(cells.type)
        cells = cells if is_plain else as_text(cells)
        if self._by_number is not None and (numbers := _small_numbers(cells)) is not None:
            self._look_up(numbers, self._by_number, cells.type)
            return
        self._by_number = None
        self._pending.append(cells)
        if sum(map(len, self._pending)) > _PENDING_CELLS + 4 * sum(map(len, self._distinct)):
            self._hash_pending()

    def finish(self) -> Coded:
        self._hash_pending()
        texts = pa.concat_arrays([pa.array([], pa.large_string()), *map(as_text, self._distinct)])
        return Coded(self._codes.finish(), texts).respelled(tidy(texts))

    def _look_up(self, numbers: Rows, table: Rows, cell_type: pa.DataType) -> None:
        codes = table.take(numbers)
        if len(places := np.flatnonzero(codes == 0)):
            order, new = pd.factorize(numbers[places])
            first = sum(map(len, self._distinct)) + 1
            table[new], codes[places] = first + np.arange(len(new)), first + order
            self._distinct.append(pa.array(new).cast(cell_type))
        self._codes.add(codes - 1)

    def _hash_pending(self) -> None:
        """The known values go in front, so that they keep their numbers."""
        pending, self._pending = self._pending, []
        if pending:
            encoded = pa.chunked_array(self._distinct + pending).dictionary_encode("encode").chunks
            for chunk in encoded[len(self._distinct) :]:
                self._codes.add(chunk.indices.to_numpy())
            self._distinct = [encoded[-1].dictionary]


def _small_numbers(cells: pa.Array) -> Rows | None:
    """The cells as numbers, unless that would lose anything, as it would of 007."""
    is_text = pa.types.is_large_string(cells.type)
    if not (is_text or pa.types.is_integer(cells.type)):
        return None
    try:
        cells[:1].cast(pa.int32())  # a cast that fails is slow, so try it on a little first
        numbers = cells.cast(pa.int32()).to_numpy()
    except pa.ArrowInvalid:
        return None
    if is_text:
        _, offsets, letters = cells.buffers()
        starts = np.frombuffer(offsets, np.int64)[cells.offset :][: len(cells)]
        doubtful = cells.filter(np.frombuffer(letters, np.uint8).take(starts) <= ord("0"))
        if pc.any(pc.not_equal(doubtful, "0")).as_py():
            return None
    return numbers if numbers.min() >= 0 and numbers.max() < _SMALL else None


def as_text(cells: pa.Array) -> pa.Array:
    """Cells of any type as a person would type them: 12.0 as 12, and nothing for a missing one."""
    if pa.types.is_large_string(cells.type) and not cells.null_count:
        return cells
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
