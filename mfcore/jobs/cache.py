"""A process's one cache, bounded by the bytes of the arrays and tables that it keeps alive."""

import threading
from collections.abc import Callable, Hashable
from typing import Any, cast
from weakref import WeakValueDictionary

import numpy as np
import pandas as pd

from mfcore.model.memory import usable_bytes

LEAST_BYTES = 64 * 1024**2
_ENTRY_BYTES = 2**16  # for all that isn't an array, and so that small entries can't pile up


class Cache:
    """What was used longest ago goes first."""

    def __init__(self) -> None:
        self._entries: dict[Hashable, Any] = {}
        self._lock = threading.Lock()
        self._making: WeakValueDictionary[Hashable, threading.Lock] = WeakValueDictionary()

    def get[Value](self, key: Hashable, make: Callable[[], Value]) -> Value:
        """Threads that ask for the same key at once wait for the first."""
        with self._lock:
            making = self._making.setdefault(key, threading.Lock())
        with making:
            with self._lock:
                if key in self._entries:
                    self._entries[key] = value = self._entries.pop(key)
                    return cast(Value, value)
            value = make()
            with self._lock:
                self._entries[key] = value
            self.trim()
            return value

    def trim(self, limit: int | None = None) -> None:
        """By default, to thrice the largest entry: a data set, its split and a model."""
        with self._lock:
            sizes = {key: _sizes(value) for key, value in reversed(self._entries.items())}
            largest = max((sum(each.values()) for each in sizes.values()), default=0)
            if limit is None:
                limit = max(
                    LEAST_BYTES, largest + _ENTRY_BYTES, min(3 * largest, usable_bytes() // 3)
                )
            alive: dict[int, int] = {}  # entries share arrays, which count once
            for place, (key, own) in enumerate(sizes.items(), 1):
                alive |= own
                if sum(alive.values()) + place * _ENTRY_BYTES > limit:
                    del self._entries[key]


def _sizes(value: Any) -> dict[int, int]:
    """Of each array and table that it refers to, by identity."""
    sizes, waiting = {}, [value]
    while waiting:
        if id(each := waiting.pop()) in sizes:
            continue
        sizes[id(each)] = 0
        if isinstance(each, np.ndarray | pd.Index):
            sizes[id(each)] = each.nbytes
        elif isinstance(each, pd.DataFrame):
            sizes[id(each)] = 40 * each.size  # asking pandas takes a millisecond
        elif isinstance(each, tuple | dict):
            waiting += [*each.values()] if isinstance(each, dict) else each[:20]
        elif type(each).__module__.startswith("mfcore"):
            waiting += [*getattr(each, "__dict__", {}).values()]
    return sizes
