"""How our Numba code is compiled and spread over cores."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba

Function = TypeVar("Function", bound=Callable[..., Any])


def kernel(function: Function) -> Function:
    """Compile on first use, cache on disk, and release the GIL while running."""
    return cast(Function, numba.njit(cache=True, nogil=True, fastmath=_FAST_MATH)(function))


# Everything but "no NaN" and "no infinity": divergence must stay detectable.
_FAST_MATH = {"reassoc", "contract", "arcp", "nsz", "afn"}
