"""How our Numba code is compiled and spread over cores."""

import hashlib
import os
import sys
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import cache, lru_cache
from pathlib import Path
from typing import Any, cast

import numba
import platformdirs
from threadpoolctl import ThreadpoolController

# Follows the process's CPU affinity, or NUMBA_NUM_THREADS where that is set.
CORES: int = numba.config.NUMBA_NUM_THREADS  # type: ignore[attr-defined]

# Everything but "no NaN" and "no infinity": divergence must stay detectable.
FAST_MATH = ("reassoc", "contract", "arcp", "nsz", "afn")

# Is told the share of some work that is done, and what is being done. It may raise to stop it.
type Step = Callable[[float, str], None]

_helpers = ThreadPoolExecutor(max(CORES - 1, 1), thread_name_prefix="mfcore")


def kernel[Function: Callable[..., Any]](function: Function) -> Function:
    """Compile on first use, cache on disk, and release the GIL while running."""
    compiled = numba.njit(nogil=True, fastmath=set(FAST_MATH), error_model="numpy")(function)
    if folder := _cache_folder():
        config: Any = numba.config
        usual, config.CACHE_DIR = config.CACHE_DIR, str(folder)
        compiled.enable_caching()
        config.CACHE_DIR = usual
    return cast(Function, compiled)


def compiled_sources() -> dict[Path, bytes]:
    """The files that machine code is made from. A kernel takes its constants from these alone."""
    sources = {path: path.read_bytes() for path in sorted(Path(__file__).parents[1].rglob("*.py"))}
    return {path: code for path, code in sources.items() if b"@kernel" in code or b"numba" in code}


@cache
def _cache_folder() -> Path | None:
    """Named after all compiled sources: Numba looks only at a kernel's own file, not its callees'.

    Where no folder can be written, each process compiles for itself.
    """
    version = hashlib.sha256(b"".join(compiled_sources().values())).hexdigest()[:12]
    usual = platformdirs.user_cache_path("mf-studio", False)
    for root in filter(None, [os.getenv("NUMBA_CACHE_DIR"), usual, os.getenv("MF_STUDIO_HOME")]):
        with suppress(OSError):
            folder = Path(root, "compiled", version).expanduser()
            folder.mkdir(parents=True, exist_ok=True)
            if os.access(folder, os.W_OK):
                return folder
    return None


def unwatched(share: float, text: str) -> None:
    """The `Step` of work that nobody follows."""


def one_blas_thread() -> Any:
    """From now on, or for a `with` block.

    After each product, BLAS's own threads spin for a while, on cores that ours and a browser need.
    """
    return _thread_pools(len(sys.modules)).limit(limits=1, user_api="blas")


@lru_cache(maxsize=1)
def _thread_pools(modules_loaded: int) -> ThreadpoolController:
    """Finding them takes milliseconds, and only an import brings a new one."""
    return ThreadpoolController()


def in_parallel[Result](work: Callable[[int], Result], parts: int) -> list[Result]:
    """`[work(0), ..., work(parts - 1)]`, on all cores. `work` should mostly run in a kernel.

    Cut the work by the size of the data, never by CORES, and no result depends on the machine.
    Unlike Numba's own `parallel=True`, this may be nested and called from several threads at
    once: the caller works too, and never waits for a helper that is busy elsewhere.
    """
    results: list[Any] = [None] * parts
    unclaimed = iter(range(parts))

    def drain() -> None:
        for part in unclaimed:
            results[part] = work(part)

    helping = [_helpers.submit(drain) for _ in range(min(CORES, parts) - 1)]
    try:
        drain()
    finally:
        for helper in helping:
            if not helper.cancel():
                helper.result()
    return results


def in_slices[Result](work: Callable[[slice], Result], count: int, size: int) -> list[Result]:
    """`in_parallel` over consecutive slices of `range(count)`, each at most `size` long."""
    parts = -(-count // size)
    return in_parallel(
        lambda part: work(slice(count * part // parts, count * (part + 1) // parts)), parts
    )
