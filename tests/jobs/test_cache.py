import weakref
from concurrent.futures import ThreadPoolExecutor

import numpy as np

from mfcore.jobs.cache import LEAST_BYTES, Cache


def test_it_keeps_what_was_used_last_within_its_bytes():
    cache, alive = Cache(), weakref.WeakValueDictionary()
    for key in range(40):
        alive[key] = cache.get(key, lambda: np.zeros(LEAST_BYTES // 10, np.uint8))
        cache.get(0, lambda: None)

    assert sorted(alive) == [0, *range(32, 40)]


def test_entries_that_share_an_array_pay_for_it_once():
    cache, shared = Cache(), np.zeros(LEAST_BYTES // 4, np.uint8)
    for key in range(40):
        cache.get(key, lambda: (shared, "more"))

    assert cache.get(0, lambda: None) is not None


def test_threads_that_ask_at_once_share_one_making():
    cache, made = Cache(), []

    def make():
        made.append(np.sort(np.random.default_rng(0).random(500_000)))

    with ThreadPoolExecutor(4) as threads:
        list(threads.map(lambda _: cache.get("key", make), range(4)))

    assert len(made) == 1
